//! The two steps of setting Ollama up that we can take for a person who asks: start it, and pull a
//! first model.

use std::time::{Duration, Instant};

use crate::app::App;
use crate::domain::{Context, Error, Result};
use crate::host;
use crate::model::{Obstacle, ollama};

/// The model that [`pull_first`] downloads.
pub const FIRST_PULL: &str = ollama::FIRST_MODEL;

/// A server looks for graphics cards before it answers, which can take many seconds.
const START_PATIENCE: Duration = Duration::from_secs(30);
/// Short enough that a person does not notice it.
const ASKING_INTERVAL: Duration = Duration::from_millis(200);

/// Starts a server that stays after we have gone, and waits until it answers.
pub fn start_ollama(app: &App) -> Result<()> {
    let mut server =
        host::start_detached("ollama", "serve").or_failed("cannot run `ollama serve`")?;
    let started = Instant::now();
    while !ollama_answers(app)? {
        let has_exited = matches!(server.try_wait(), Ok(Some(_)));
        if has_exited || started.elapsed() > START_PATIENCE {
            return Err(Error::failed("Ollama did not start")
                .help("run `ollama serve` in another terminal to see why"));
        }
        std::thread::sleep(ASKING_INTERVAL);
    }
    Ok(())
}

fn ollama_answers(app: &App) -> Result<bool> {
    host::block_on(async {
        match ollama::PROVIDER.models(&app.models.endpoints).await {
            Ok(_) => Ok(true),
            Err(why) => Ok(why.obstacle == Obstacle::NoModels),
        }
    })
}

/// Downloads [`FIRST_PULL`]. `progress` hears the status, and the fraction done if that is known.
pub fn pull_first(app: &App, progress: &mut dyn FnMut(&str, Option<f64>)) -> Result<()> {
    host::block_on(ollama::pull(&app.models.endpoints, FIRST_PULL, progress))
}
