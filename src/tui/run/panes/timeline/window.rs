//! Which entries of the timeline are in view. An entry is one step, or a fold of several.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

/// The person can see what comes next before the cursor gets there.
const ENTRIES_AHEAD: usize = 2;

pub type Entry = RangeInclusive<usize>;

/// The entries that a window can take in.
pub trait Entries {
    fn before(&self, step: usize) -> Option<Entry>;
    fn after(&self, step: usize) -> Option<Entry>;
    /// How many rows an entry takes while it is closed.
    fn closed_rows(&self, entry: &Entry) -> usize;
}

/// The entries around the selected step. It moves only as far as it must.
pub struct StepWindow {
    pub entries: VecDeque<Entry>,
    pub first: usize,
    pub last: usize,
    /// The rows that are left when every step but the selected one is closed.
    spare_rows: usize,
}

impl StepWindow {
    /// A window of the selected step alone, with the rows that this step leaves free.
    pub fn at(selected: usize, spare_rows: usize) -> Self {
        Self {
            entries: VecDeque::from([selected..=selected]),
            first: selected,
            last: selected,
            spare_rows,
        }
    }

    /// Takes in as many more entries as fit. `earlier_first` was the first step of the last frame.
    pub fn widened(mut self, earlier_first: usize, all: &impl Entries) -> Self {
        for _ in 0..ENTRIES_AHEAD {
            self.reach_down(all);
        }
        while self.first > earlier_first && self.reach_up(all) {}
        while self.reach_down(all) {}
        while self.reach_up(all) {}
        self
    }

    /// Takes in the entry above if there is one and it fits, and says whether it did.
    fn reach_up(&mut self, all: &impl Entries) -> bool {
        match all.before(self.first) {
            Some(entry) if self.take_rows(all.closed_rows(&entry)) => {
                self.first = *entry.start();
                self.entries.push_front(entry);
                true
            }
            _ => false,
        }
    }

    fn reach_down(&mut self, all: &impl Entries) -> bool {
        match all.after(self.last) {
            Some(entry) if self.take_rows(all.closed_rows(&entry)) => {
                self.last = *entry.end();
                self.entries.push_back(entry);
                true
            }
            _ => false,
        }
    }

    /// Takes all of the rows or none, and says which.
    pub fn take_rows(&mut self, rows: usize) -> bool {
        let fits = rows <= self.spare_rows;
        if fits {
            self.spare_rows -= rows;
        }
        fits
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// A run without folds, which counts how often a step is measured.
    struct Steps {
        last: usize,
        measured: Cell<usize>,
    }

    impl Steps {
        fn up_to(last: usize) -> Self {
            let measured = Cell::new(0);
            Self { last, measured }
        }
    }

    impl Entries for Steps {
        fn before(&self, step: usize) -> Option<Entry> {
            step.checked_sub(1).map(|step| step..=step)
        }

        fn after(&self, step: usize) -> Option<Entry> {
            (step < self.last).then_some(step + 1..=step + 1)
        }

        fn closed_rows(&self, _: &Entry) -> usize {
            self.measured.set(self.measured.get() + 1);
            1
        }
    }

    /// The steps in view in a run of 100, with room for nine beside the selected one.
    fn in_view(selected: usize, earlier_first: usize) -> RangeInclusive<usize> {
        let window = StepWindow::at(selected, 9).widened(earlier_first, &Steps::up_to(100));
        window.first..=window.last
    }

    #[test]
    fn the_window_stays_while_the_cursor_moves_inside_it() {
        assert_eq!(in_view(40, 40), 40..=49);
        assert_eq!(in_view(47, 40), 40..=49);
    }

    #[test]
    fn the_window_moves_to_keep_two_steps_after_the_cursor_in_view() {
        assert_eq!(in_view(48, 40), 41..=50);
    }

    #[test]
    fn at_the_end_of_the_run_the_window_fills_upwards() {
        assert_eq!(in_view(100, 99), 91..=100);
    }

    #[test]
    fn only_the_steps_in_and_next_to_the_window_are_measured() {
        let steps = Steps::up_to(100_000);
        StepWindow::at(50_000, 9).widened(0, &steps);

        assert!(steps.measured.get() < 20, "{}", steps.measured.get());
    }
}
