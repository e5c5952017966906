//! Keeps a run's findings and token profile up to date, without keeping its screen waiting.
//!
//! A viewer only skims the journal, and an analysis needs all of it. So it reads the same file for
//! itself: a little at once, and more than that on another thread.

use std::panic::resume_unwind;
use std::thread::JoinHandle;

use crate::app::view::explanation::costliest_line;
use crate::domain::Result;
use crate::explain::{Analysis, Explanation, Finding};
use crate::store::Reader;

/// This takes a few milliseconds.
const MAX_BYTES_AT_ONCE: u64 = 512 << 10;

#[derive(Default)]
pub struct Explainer {
    /// `None` before the first look, and while the other thread has it.
    reading: Option<Box<Reading>>,
    away: Option<JoinHandle<(Box<Reading>, Result<bool>)>>,
    findings: Vec<Finding>,
    /// Worked out only for a run that has ended.
    costliest: Option<String>,
}

struct Reading {
    reader: Reader,
    analysis: Analysis,
}

impl Explainer {
    /// Follows `viewed` as far as it can without waiting, and says whether there is news.
    pub fn follow(&mut self, viewed: &Reader) -> Result<bool> {
        let mut has_news = false;
        if let Some(thread) = self.away.take_if(|thread| thread.is_finished()) {
            let (reading, read) = thread.join().unwrap_or_else(|panic| resume_unwind(panic));
            self.reading = Some(reading);
            has_news = read?;
        }
        if self.away.is_some() {
            return Ok(false);
        }
        let mut reading = match self.reading.take() {
            Some(reading) => reading,
            None => Reading::of(viewed)?,
        };
        if reading.reader.bytes_behind(viewed) > MAX_BYTES_AT_ONCE {
            self.away = Some(std::thread::spawn(move || {
                let read = reading.advance();
                (reading, read)
            }));
            return Ok(has_news);
        }
        let reading = self.reading.insert(reading);
        has_news |= reading.advance()?;
        if has_news {
            let state = reading.reader.state();
            self.findings = reading.analysis.findings(state);
            let profile = state.ending.as_ref().map(|_| reading.explanation().profile);
            self.costliest = profile.as_ref().and_then(costliest_line);
        }
        Ok(has_news)
    }

    /// For a file that has been converted anew. The findings stay until there are newer ones.
    pub fn start_over(&mut self) {
        (self.reading, self.away) = (None, None);
    }

    /// Those known so far, in the order of their steps.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub fn costliest(&self) -> Option<&str> {
        self.costliest.as_deref()
    }

    /// `None` while the journal is being read.
    pub fn explanation(&self) -> Option<Explanation> {
        self.reading.as_deref().map(Reading::explanation)
    }
}

/// Reads all of a record, however long that takes.
pub fn explain(viewed: &Reader) -> Result<Explanation> {
    let mut reading = Reading::of(viewed)?;
    reading.advance()?;
    Ok(reading.explanation())
}

impl Reading {
    fn of(viewed: &Reader) -> Result<Box<Self>> {
        Ok(Box::new(Self {
            reader: viewed.anew()?,
            analysis: Analysis::default(),
        }))
    }

    fn advance(&mut self) -> Result<bool> {
        self.reader
            .advance_with(|record, state| self.analysis.apply(record, state))
    }

    fn explanation(&self) -> Explanation {
        self.analysis.explanation(self.reader.state())
    }
}
