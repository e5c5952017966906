//! What a viewer can do to the run that it follows: direct it, end it, resume it or branch from it.

use super::{Feed, Link};
use crate::app::{Branch, BranchKind, Launch, hooked};
use crate::domain::{Change, Directive, Error, Result};
use crate::engine::restore;
use crate::host;
use crate::store::{self, Inbox};

impl Feed {
    /// Passes a directive to the run, wherever it is driven.
    pub fn send(&self, directive: Directive) -> Result<()> {
        let id = &self.state().id;
        if self.state().spec.is_watched() && directive.needs_our_own_loop() {
            let cause = "a watched agent has its own conversation, model and tools";
            return Err(Error::input(cause).help("tell it in its own terminal"));
        }
        match &self.link {
            Link::Own(run) => {
                run.handle.send(directive);
                Ok(())
            }
            Link::Attached { .. } if store::is_live(&self.dirs, id) => {
                Inbox::send(&self.dirs, id, &directive)
            }
            _ => hooked::send_between_turns(&self.dirs, id, directive),
        }
    }

    /// Ends a run of this process, and waits until it has let go of its workdir.
    pub fn close(&mut self) -> Result<()> {
        let closed = Link::Attached { is_going: false };
        let run = match std::mem::replace(&mut self.link, closed) {
            Link::Own(run) => run,
            not_ours => {
                self.link = not_ours;
                return Ok(());
            }
        };
        run.handle.send(Directive::Cancel);
        let final_state = host::block_on(run.finish())?;
        self.reader.advance()?;
        if let Some(ending) = final_state.ending {
            self.reader.assume_ending(ending);
        }
        Ok(())
    }

    /// Refuses to branch from a run that another process drives, or that cannot be rebuilt here.
    pub fn check_can_branch(&self) -> Result<()> {
        if !self.is_stored() {
            return Err(Error::input(
                "a trace file has no checkpoints to go back to",
            ));
        }
        if self.is_live() && !self.is_own() {
            return Err(
                Error::input("the run is still live in another process").help("cancel it first")
            );
        }
        if self.state().spec.is_watched() {
            let cause = "a watched agent keeps its own conversation, which cannot be rewound";
            return Err(Error::input(cause).help("`restore RUN --at STEP` puts its files back"));
        }
        if self.state().spec.uses_closures() {
            return Err(Error::input("a run that uses closures cannot be branched"));
        }
        Ok(())
    }

    /// What going back to after `step` would do to the files as they are now.
    pub fn preview_restore(&self, step: usize) -> Result<Vec<Change>> {
        restore::preview(&self.dirs, self.state(), step)
    }

    /// A launch that goes on with this run from its end.
    pub fn resume(&self) -> Launch {
        self.followed_alike(Launch::resume(&self.state().id))
    }

    /// A launch that branches from this run after `step`, in the same workdir.
    pub fn branch(&self, step: usize, kind: BranchKind) -> Launch {
        let branch = Branch {
            step,
            kind,
            workdir: None,
        };
        self.followed_alike(Launch::branch(&self.state().id, branch))
    }

    /// Has a launch keep this run's breakpoints, and stay a demo if this is one.
    fn followed_alike(&self, mut launch: Launch) -> Launch {
        launch.is_demo = self.is_demo;
        launch.with_breakpoints(self.state().breakpoints.clone())
    }
}
