//! One run as a viewer sees it: live in this process, attached to another, or replayed.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::domain::{Directive, Ending, Error, Reason, Result};
use crate::engine::{Live, LiveRun};
use crate::host::{self, Dirs};
use crate::state::RunState;
use crate::store::{self, Inbox, Reader};
use crate::trace;

pub struct Feed {
    pub reader: Reader,
    /// Its branches are demos too.
    pub demo: bool,
    dirs: Dirs,
    link: Link,
}

enum Link {
    Own(Box<LiveRun>),
    Attached {
        live: bool,
    },
    Stored,
    /// Another tool's file has to be read again when it grows.
    File {
        path: PathBuf,
        len: u64,
        not_before: Instant,
    },
}

impl Feed {
    pub fn own(dirs: &Dirs, running: LiveRun) -> Result<Self> {
        Ok(Self {
            demo: false,
            reader: Reader::load(&dirs.journal(&running.id))?,
            dirs: dirs.clone(),
            link: Link::Own(Box::new(running)),
        })
    }

    pub(super) fn into_demo(self, demo: bool) -> Self {
        Self { demo, ..self }
    }

    pub fn attach(dirs: &Dirs, id: &str) -> Result<Self> {
        let mut feed = Self {
            demo: false,
            reader: Reader::load(&dirs.journal(id))?,
            dirs: dirs.clone(),
            link: Link::Attached { live: true },
        };
        feed.poll()?;
        Ok(feed)
    }

    /// A file if there is one of that name, and otherwise a stored run. It may not be folded until the first poll.
    pub fn unread(dirs: &Dirs, name: &str, workdir: &Path) -> Result<Self> {
        let (path, dirs) = (PathBuf::from(name), dirs.clone());
        if path.is_file() || name.contains(['/', '.']) {
            let len = path.metadata().map_or(0, |meta| meta.len());
            return Ok(Self {
                demo: false,
                reader: trace::open(&path)?,
                dirs,
                link: Link::File {
                    path,
                    len,
                    not_before: Instant::now(),
                },
            });
        }
        Ok(Self {
            demo: false,
            reader: Reader::open(&dirs.journal(&store::resolve(&dirs, name, workdir)?))?,
            dirs,
            link: Link::Stored,
        })
    }

    pub fn replay(dirs: &Dirs, name: &str, workdir: &Path) -> Result<Self> {
        let mut feed = Self::unread(dirs, name, workdir)?;
        feed.reader.advance()?;
        Ok(feed)
    }

    pub fn state(&self) -> &RunState {
        self.reader.state()
    }

    /// Takes in what has happened, and says whether anything has.
    pub fn poll(&mut self) -> Result<bool> {
        let mut changed = false;
        match &mut self.link {
            Link::Own(running) => {
                // An ending that could not be stored, or a crash of the run's thread, still has to show.
                let ending = running.result().map(|result| match result {
                    Ok(state) => state.ending.clone(),
                    Err(error) => Some(Ending {
                        reason: Reason::Error,
                        evidence: None,
                        detail: error.to_string(),
                    }),
                });
                changed = self.reader.advance()?;
                if let Some(ending) = ending
                    .flatten()
                    .filter(|_| self.reader.state().ending.is_none())
                {
                    self.reader.assume_ending(ending);
                    changed = true;
                }
            }
            Link::Attached { live } => {
                let now = store::is_live(&self.dirs, &self.reader.state().id)
                    || self.reader.state().is_hooked();
                changed = std::mem::replace(live, now) != now;
            }
            Link::File {
                path,
                len,
                not_before,
            } if self.reader.state().spec.origin.is_some() && Instant::now() >= *not_before => {
                let (now, started) = (
                    path.metadata().map_or(*len, |meta| meta.len()),
                    Instant::now(),
                );
                if let Some(Ok(reader)) =
                    (std::mem::replace(len, now) != now).then(|| trace::open(path))
                {
                    (self.reader, changed) = (reader, true);
                    // A large file is read again seldom enough that the screen stays quick.
                    *not_before =
                        Instant::now() + Duration::from_millis(200).max(started.elapsed() * 10);
                }
            }
            Link::Stored | Link::File { .. } => {}
        }
        Ok(self.reader.advance()? || changed)
    }

    /// The run is going, and takes commands.
    pub fn is_live(&self) -> bool {
        self.state().ending.is_none()
            && matches!(self.link, Link::Own(_) | Link::Attached { live: true })
    }

    pub fn is_own(&self) -> bool {
        matches!(self.link, Link::Own(_))
    }

    pub fn is_replay(&self) -> bool {
        matches!(self.link, Link::Stored | Link::File { .. })
    }

    /// Its checkpoints are on this machine.
    pub fn is_stored(&self) -> bool {
        !matches!(self.link, Link::File { .. })
    }

    pub fn live(&self) -> Option<Live> {
        if let Link::Own(running) = &self.link {
            Some(running.handle.live().clone())
        } else {
            None
        }
    }

    pub fn send(&self, command: Directive) -> Result<()> {
        let id = &self.state().id;
        match (&self.link, command) {
            (Link::Own(running), command) => running.handle.send(command),
            (Link::Attached { .. }, command) if store::is_live(&self.dirs, id) => {
                Inbox::send(&self.dirs, id, &command)?
            }
            (_, command) => super::stored::send_to_resting(&self.dirs, id, command)?,
        }
        Ok(())
    }

    /// Ends a run of our own, and waits until it has let go of its workdir.
    pub fn close(&mut self) -> Result<()> {
        if !self.is_own() {
            return Ok(());
        }
        let Link::Own(running) = std::mem::replace(&mut self.link, Link::Attached { live: false })
        else {
            return Ok(());
        };
        running.handle.send(Directive::Cancel);
        let ending = host::block_on(running.finish())?.ending;
        self.reader.advance()?;
        if let Some(ending) = ending {
            self.reader.assume_ending(ending);
        }
        Ok(())
    }

    /// Refuses to branch from a run that another process is driving, or that has no checkpoints here.
    pub fn check_can_branch(&self) -> Result<()> {
        match &self.link {
            Link::File { .. } => Err(Error::input(
                "a trace file has no checkpoints to go back to",
            )),
            Link::Attached { .. } if self.is_live() => {
                Err(Error::input("the run is still live in another process")
                    .help("cancel it first"))
            }
            _ if self.state().spec.uses_closures() => {
                Err(Error::input("a run that uses closures cannot be branched"))
            }
            _ => Ok(()),
        }
    }
}
