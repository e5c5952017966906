//! A run's findings and its tokens, in the words that the page and the screen share.

use strum::IntoEnumIterator;

use crate::domain::{text, units};
use crate::explain::{Charge, Finding, OwnTestRun, Profile, SourceKind, WindowAtStep};

const NOTABLE_SHARE: f64 = 0.2;

/// One line of the profile.
pub struct ChargeRow {
    pub tokens: String,
    /// Of all tokens, from 0 to 1.
    pub share: f64,
    pub source: String,
    pub kind: SourceKind,
    pub step: Option<usize>,
    /// Where it came from, and how often it was sent.
    pub history: String,
}

/// One column of the chart of the window, which stands for one or more steps.
#[derive(Clone, Copy)]
pub struct WindowColumn {
    /// The largest of their requests.
    pub largest: WindowAtStep,
    pub was_masked: bool,
    pub missed_the_cache: bool,
}

/// The few that a person should hear of first: the gravest, and of those the earliest.
pub fn gravest(findings: &[Finding], count: usize) -> Vec<&Finding> {
    let mut ranked: Vec<&Finding> = findings.iter().collect();
    ranked.sort_by_key(|finding| (finding.kind, finding.step));
    ranked.truncate(count);
    ranked
}

pub fn finding_line(finding: &Finding) -> String {
    format!("step {}: {}", finding.step, finding.sentence)
}

pub fn tokens_heading(profile: &Profile) -> String {
    let total = units::count(total_of(profile));
    if profile.is_estimated {
        format!("about {total} tokens in all, estimated")
    } else {
        format!("{total} tokens in all, as the provider counted; each share is an estimate")
    }
}

pub fn charge_rows(profile: &Profile) -> impl Iterator<Item = ChargeRow> {
    let total = total_of(profile).max(1) as f64;
    profile.charges.iter().map(move |charge| ChargeRow {
        tokens: format!("~{}", units::count(charge.tokens)),
        share: charge.tokens as f64 / total,
        source: text::plain(&charge.source),
        kind: charge.kind,
        step: charge.step,
        history: history_of(charge),
    })
}

/// `None` unless one piece has taken so much that it is worth a line.
pub fn costliest_line(profile: &Profile) -> Option<String> {
    let row = charge_rows(profile).next()?;
    let is_notable = row.share >= NOTABLE_SHARE && row.kind != SourceKind::Opening;
    is_notable.then(|| {
        format!(
            "{:.0}% of the tokens: {}, {}",
            row.share * 100.0,
            row.source,
            row.history
        )
    })
}

pub fn test_run_line(run: &OwnTestRun) -> String {
    let passed = run
        .passed
        .map_or(String::new(), |count| format!(", {count} passed"));
    format!(
        "step {}: {} failed{passed}  {}",
        run.step, run.failed, run.command
    )
}

/// At most `width` columns.
pub fn window_columns(profile: &Profile, width: usize) -> Vec<WindowColumn> {
    let steps_in_a_column = profile.windows.len().div_ceil(width.max(1)).max(1);
    let column_of = |steps: &[WindowAtStep]| {
        let largest = steps
            .iter()
            .max_by(|one, other| size_of(one).total_cmp(&size_of(other)))?;
        Some(WindowColumn {
            largest: *largest,
            was_masked: steps.iter().any(|it| it.was_masked),
            missed_the_cache: steps.iter().any(|it| it.missed_the_cache),
        })
    };
    profile
        .windows
        .chunks(steps_in_a_column)
        .filter_map(column_of)
        .collect()
}

pub fn size_of(window: &WindowAtStep) -> f32 {
    window.tokens.iter().sum()
}

/// What a stack of a window's tokens has at this height, with the opening at the bottom.
pub fn kind_at(window: &WindowAtStep, height: f32) -> Option<SourceKind> {
    let mut top = 0.0;
    SourceKind::iter().find(|kind| {
        top += window.tokens[*kind as usize];
        height < top
    })
}

pub fn kind_name(kind: SourceKind) -> &'static str {
    match kind {
        SourceKind::Opening => "opening",
        SourceKind::Observation => "observations",
        SourceKind::Verdict => "verdicts",
        SourceKind::Reply => "replies",
        SourceKind::Other => "other",
    }
}

fn total_of(profile: &Profile) -> u64 {
    profile.charges.iter().map(|charge| charge.tokens).sum()
}

fn history_of(charge: &Charge) -> String {
    let step = charge.step.map(|step| format!("step {step}"));
    let sent = match charge.requests {
        0 => None,
        1 => Some("sent once".to_owned()),
        requests => Some(format!("sent {requests} times")),
    };
    Vec::from_iter(step.into_iter().chain(sent)).join(", ")
}
