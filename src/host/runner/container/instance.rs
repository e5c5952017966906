//! One container, from its start to its removal.
//!
//! It lives for as long as we hold its standard input open, so it cannot outlive us, even after
//! `kill -9`.

use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::{ChildStdout, Stdio};

use super::blueprint::Blueprint;
use super::client::Client;
use super::engine::Engine;
use crate::domain::{Error, LogFailure, Result};

const KEEPER: &str = include_str!("keeper.sh");
/// The keeper's last line.
const READY: &[u8] = b"ready";

/// Dropping it ends all that runs inside, and waits for that.
pub(super) struct Instance {
    pub name: String,
    pub engine: Engine,
    /// What was on its `PATH` when it started, in that order.
    pub programs: Vec<PathBuf>,
    /// The `docker run` that is attached to the keeper.
    client: Client,
}

impl Instance {
    pub fn start(blueprint: &Blueprint) -> Result<Self> {
        let image = blueprint.image;
        let name = format!("spinloop-{:016x}", fastrand::u64(..));
        let mut command = image.engine.command();
        command.args(["run", "--name", &name]);
        command.args(blueprint.options()?);
        command.args([&image.name, "-c", &super::without_comments(KEEPER)]);
        command.stdin(Stdio::piped());
        log::debug!("starting a container: {command:?}");

        let started = Client::start(command).and_then(|client| {
            let mut instance = Self {
                name,
                engine: image.engine.clone(),
                programs: Vec::new(),
                client,
            };
            instance.await_keeper()?;
            Ok(instance)
        });
        started.map_err(|cause| {
            let (engine, image) = (image.engine.name, &image.name);
            Error::input(format!(
                "{engine} cannot start a container of `{image}`: {cause}"
            ))
            .help(
                "the image needs /bin/sh, the engine must see this machine's files, \
                 and [resources] must leave it room",
            )
        })
    }

    pub fn is_open(&mut self) -> bool {
        !self.client.has_exited()
    }

    /// Ends all that runs inside but the keeper. It fails unless the container is alive.
    pub fn sweep(&self) -> io::Result<()> {
        let script = "kill -9 -1 2>/dev/null; echo swept";
        let answer = self
            .engine
            .run(&["exec", &self.name, "/bin/sh", "-c", script])?;
        if answer.trim() == "swept" {
            Ok(())
        } else {
            Err(io::ErrorKind::UnexpectedEof.into())
        }
    }

    fn await_keeper(&mut self) -> io::Result<()> {
        match self.client.read_within_patience(read_programs)? {
            Some(programs) => self.programs = programs,
            None => return Err(self.client.complaint()),
        }
        Ok(())
    }
}

/// `None` if the keeper never got to say that it is ready.
fn read_programs(stdout: ChildStdout) -> io::Result<Option<Vec<PathBuf>>> {
    let mut programs = Vec::new();
    for line in BufReader::new(stdout).split(b'\n') {
        let line = line?;
        if line == READY {
            return Ok(Some(programs));
        }
        programs.push(String::from_utf8_lossy(&line).into_owned().into());
    }
    Ok(None)
}

impl Drop for Instance {
    fn drop(&mut self) {
        // Closing the input would end it too, but not if it is paused, and we could not tell when.
        let removed = self.engine.run(&["rm", "--force", "--volumes", &self.name]);
        removed.or_log("remove a container");
    }
}
