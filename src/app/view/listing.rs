//! The order of the timeline's entries, once steps are folded or filtered out.
//!
//! An entry is a range of steps: one step, or a fold. The selected step always has an entry of its
//! own, and so does each step of the fold that it lies in.

use std::ops::RangeInclusive;

use super::filter::FilteredSteps;
use super::{Viewpoint, folds};

pub struct Listing<'a> {
    viewpoint: Viewpoint<'a>,
    filtered: Option<&'a FilteredSteps>,
    unfolded: RangeInclusive<usize>,
}

impl<'a> Listing<'a> {
    pub fn of(viewpoint: Viewpoint<'a>, filtered: Option<&'a FilteredSteps>) -> Self {
        Self {
            viewpoint,
            filtered,
            unfolded: folds::around(viewpoint, viewpoint.selected()),
        }
    }

    /// The entry above the one that starts at `step`.
    pub fn before(&self, step: usize) -> Option<RangeInclusive<usize>> {
        let previous = match self.filtered {
            Some(filtered) => filtered.before(step),
            None => step.checked_sub(1),
        };
        self.entry_of(previous?)
    }

    /// The entry below the one that ends at `step`.
    pub fn after(&self, step: usize) -> Option<RangeInclusive<usize>> {
        match self.filtered {
            Some(filtered) => self.entry_of(filtered.after(step)?),
            None => self.entry_of(step + 1),
        }
    }

    /// How many steps there are to list above `first`, and how many below `last`.
    pub fn steps_outside(&self, first: usize, last: usize) -> (usize, usize) {
        match self.filtered {
            Some(filtered) => {
                let below = filtered.count() - filtered.count_before(last + 1);
                (filtered.count_before(first), below)
            }
            None => (first, self.viewpoint.state.step() - last),
        }
    }

    fn entry_of(&self, step: usize) -> Option<RangeInclusive<usize>> {
        if step > self.viewpoint.state.step() {
            None
        // Whoever filters for reads wants to see them.
        } else if self.filtered.is_some() || self.unfolded.contains(&step) {
            Some(step..=step)
        } else {
            Some(folds::around(self.viewpoint, step))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;

    #[test]
    fn a_fold_is_open_while_the_cursor_is_in_it() {
        let mut sketch = Sketch::new();
        for _ in 0..3 {
            sketch = sketch.step().asked_to_read(&["a"]);
        }

        assert_eq!(Listing::of(sketch.at(0), None).after(0), Some(1..=3));
        assert_eq!(Listing::of(sketch.at(1), None).after(1), Some(2..=2));
        assert_eq!(Listing::of(sketch.at(3), None).after(3), None);
    }
}
