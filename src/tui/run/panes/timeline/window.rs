//! Which steps of the timeline are in view.

/// The person can see what comes next before the cursor gets there.
const STEPS_AHEAD: usize = 2;

/// A range of steps around the selected one. It moves only as far as it must.
#[derive(Debug, PartialEq, Eq)]
pub struct StepWindow {
    pub first: usize,
    pub last: usize,
    /// The rows that are left when every step but the selected one is folded.
    pub spare_rows: usize,
}

impl StepWindow {
    /// A window of the selected step alone, with the rows that this step leaves free.
    pub fn at(selected: usize, spare_rows: usize) -> Self {
        Self {
            first: selected,
            last: selected,
            spare_rows,
        }
    }

    /// Takes in as many more steps as fit. `earlier_first` was the first step of the last frame.
    pub fn widened(
        mut self,
        earlier_first: usize,
        last_of_run: usize,
        folded_rows: impl Fn(usize) -> usize,
    ) -> Self {
        self.reach_down(last_of_run.min(self.last + STEPS_AHEAD), &folded_rows);
        self.reach_up(earlier_first, &folded_rows);
        self.reach_down(last_of_run, &folded_rows);
        self.reach_up(0, &folded_rows);
        self
    }

    fn reach_up(&mut self, step: usize, folded_rows: impl Fn(usize) -> usize) {
        while self.first > step && self.take_rows(folded_rows(self.first - 1)) {
            self.first -= 1;
        }
    }

    fn reach_down(&mut self, step: usize, folded_rows: impl Fn(usize) -> usize) {
        while self.last < step && self.take_rows(folded_rows(self.last + 1)) {
            self.last += 1;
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
    use std::ops::RangeInclusive;

    use super::*;

    /// The steps in view in a run of 100, with room for nine beside the selected one.
    fn in_view(selected: usize, earlier_first: usize) -> RangeInclusive<usize> {
        let window = StepWindow::at(selected, 9).widened(earlier_first, 100, |_| 1);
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
        let measured = Cell::new(0);
        StepWindow::at(50_000, 9).widened(0, 100_000, |_| {
            measured.set(measured.get() + 1);
            1
        });

        assert!(measured.get() < 20, "{}", measured.get());
    }
}
