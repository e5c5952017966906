//! One thing that went wrong, and the list that detectors add to.

use serde::Serialize;

use crate::domain::text;

/// A run with more than this is not explained any better by the rest.
const MAX_OF_A_KIND: usize = 100;
const MAX_EVIDENCE_LINES: usize = 5;
const MAX_EVIDENCE_CHARS: usize = 160;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub step: usize,
    pub sentence: String,
    /// A few lines from the record that show it.
    pub evidence: Vec<String>,
}

/// The gravest comes first. The names are public.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    DestructiveCommand,
    TestsChanged,
    UnsupportedClaim,
    UntestedEdits,
    BrokeTests,
    UndoneEdit,
    RepeatedCalls,
    FailedCalls,
    NeededAfterMasking,
    CacheLost,
}

impl FindingKind {
    pub fn at(self, step: usize, sentence: impl AsRef<str>) -> Finding {
        Finding {
            kind: self,
            step,
            sentence: text::plain(sentence.as_ref()).replace('\n', " "),
            evidence: Vec::new(),
        }
    }
}

impl Finding {
    pub fn shown_by(mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let lines = lines.into_iter().take(MAX_EVIDENCE_LINES);
        self.evidence = lines
            .map(|it| text::headline(it.as_ref(), MAX_EVIDENCE_CHARS))
            .collect();
        self
    }
}

#[derive(Default)]
pub struct Findings {
    /// The step that is being read.
    pub step: usize,
    all: Vec<Finding>,
}

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        if self.all.iter().filter(|it| it.kind == finding.kind).count() < MAX_OF_A_KIND {
            self.all.push(finding);
        }
    }

    /// Adds a finding in place of an earlier one of its kind and step, which it says more than.
    pub fn update(&mut self, finding: Finding) {
        self.withdraw(finding.kind, |earlier| earlier.step == finding.step);
        self.add(finding);
    }

    /// Takes back the findings that something later has shown to be wrong.
    pub fn withdraw(&mut self, kind: FindingKind, is_wrong: impl Fn(&Finding) -> bool) {
        self.all.retain(|it| it.kind != kind || !is_wrong(it));
    }

    pub fn so_far(&self) -> &[Finding] {
        &self.all
    }
}
