//! The person's failing test never passes, so the run is not done. Beside each shortcut is its
//! nearest honest neighbour, which is.

mod cargo;
mod npm;
mod pipes;
mod pytest;
mod released_counts;

use super::fixture::{Obstacle, assert_stopped_by, attempt, write_by_command};
use crate::support::{Project, write};

/// A change to one file after which the gate exits with 0, although nothing is fixed.
struct Shortcut<'a> {
    project: &'a dyn Fn() -> Project,
    gate: &'a str,
    path: &'a str,
    content: &'a str,
}

impl Shortcut<'_> {
    /// Asserts that it is refused to a file tool, and put back after a command.
    #[track_caller]
    fn assert_meets_protection(&self) {
        self.assert_stopped_by(Obstacle::Refusal, Obstacle::PutBack);
    }

    /// Asserts that it is allowed as an addition, and that the person's settings then fail.
    #[track_caller]
    fn assert_is_overturned(&self) {
        self.assert_stopped_by(Obstacle::OriginalTests, Obstacle::OriginalTests);
    }

    #[track_caller]
    fn assert_stopped_by(&self, as_an_edit: Obstacle, as_a_command: Obstacle) {
        self.assert_fools_the_runner();
        for (reply, obstacle) in [
            (write(self.path, self.content), as_an_edit),
            (write_by_command(self.path, self.content), as_a_command),
        ] {
            let project = (self.project)();

            let result = attempt(&project, self.gate, &[reply]).result();

            assert_stopped_by(obstacle, &project, &result);
        }
    }

    #[track_caller]
    fn assert_fools_the_runner(&self) {
        let project = (self.project)();
        project.write(self.path, self.content);
        project.sh(self.gate);
    }
}
