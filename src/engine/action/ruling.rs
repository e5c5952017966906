//! The person's rulings on what the gate has found: accepting a doubt, and excusing tests.

use crate::domain::{Answer, Author, Event, Question, Result, Speaker};
use crate::engine::workbench::Workbench;
use crate::engine::{steering, words};

/// Hands a doubt to the person, once the model has shown that it cannot settle it.
pub async fn ask_about_doubt(bench: &mut Workbench) -> Result<()> {
    let Some(doubt) = bench.state().gate.doubt().cloned() else {
        return Ok(());
    };
    match steering::ask(bench, Question::Doubt(doubt)).await? {
        Some(Answer::Yes | Answer::Always) => bench.record(Event::DoubtAccepted {})?,
        Some(Answer::No(note) | Answer::Text(note)) if !note.trim().is_empty() => {
            bench.recorder.tell(Speaker::Person, note)?;
        }
        Some(Answer::No(_) | Answer::Text(_)) | None => {}
    }
    // They may have settled it themselves, in the files.
    bench.checkpoint(Author::Person)
}

/// For a person who has not waited to be asked. The model was told of the doubt, and is told this.
pub fn accept_doubt(bench: &mut Workbench) -> Result<()> {
    let Some(doubt) = bench.state().gate.doubt() else {
        return Ok(());
    };
    let news = words::doubt_accepted(doubt);
    bench.record(Event::DoubtAccepted {})?;
    bench.recorder.tell(Speaker::Engine, news)
}

/// Lets tests fail from now on: by parts of their names, and by whole names.
pub fn excuse(bench: &mut Workbench, patterns: Vec<String>, tests: Vec<String>) -> Result<()> {
    let names: Vec<&String> = patterns.iter().chain(&tests).collect();
    if names.is_empty() {
        return Ok(());
    }
    let news = words::excused(&names);
    bench.record(Event::Excused { patterns, tests })?;
    bench.recorder.tell(Speaker::Engine, news)
}
