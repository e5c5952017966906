//! Two runs aligned from where they part, with the difference between their final files.

use std::collections::{BTreeMap, BTreeSet};

use super::{Feed, report};
use crate::domain::{Change, Result, text, units};
use crate::engine::restore;
use crate::host::Dirs;
use crate::state::RunState;
use crate::store::Reader;
use crate::workspace::Objects;

pub struct Comparison {
    /// A label, and a cell for each run.
    pub totals: Vec<[String; 3]>,
    /// The steps that both runs took alike.
    pub shared: usize,
    pub steps: Vec<[String; 3]>,
    /// From the first run's files to the second's.
    pub changes: Vec<Change>,
}

impl Comparison {
    pub fn parting(&self) -> String {
        match (self.shared, self.steps.is_empty()) {
            (_, true) => "they took the same steps".into(),
            (0, false) => "they differ from the first step".into(),
            (shared, false) => format!("they part after step {shared}"),
        }
    }
}

pub fn compare(dirs: &Dirs, left: &Feed, right: &Feed) -> Result<Comparison> {
    let (a, b) = (left.state(), right.state());
    let row =
        |label: &str, cell: &dyn Fn(&RunState) -> String| [label.to_owned(), cell(a), cell(b)];
    let totals = vec![
        row("run", &|state| text::headline(&state.id, 40)),
        row("model", &|state| state.model.label()),
        row("outcome", &|state| {
            state
                .ending
                .as_ref()
                .map_or("no end", |ending| ending.reason.name())
                .to_owned()
        }),
        row("steps", &|state| state.step().to_string()),
        row("failures", &|state| {
            state
                .gate
                .verdict
                .as_ref()
                .map_or("no verdict".into(), |verdict| verdict.summary())
        }),
        row("cost", &|state| report::cost(state, &state.totals)),
        row("tokens", &|state| {
            format!(
                "{} in, {} out",
                units::count(state.totals.usage.input_tokens),
                units::count(state.totals.usage.output_tokens)
            )
        }),
        row("time", &|state| units::duration(state.totals.elapsed_ms)),
    ];
    let said = |reader: &Reader, step| {
        let reply = reader.detail(step).ok()?.reply?;
        Some((
            reply.text,
            reply
                .calls
                .into_iter()
                .map(|call| (call.name, call.arguments))
                .collect::<Vec<_>>(),
        ))
    };
    let shared = (1..=a.step().min(b.step()))
        .take_while(|step| said(&left.reader, *step) == said(&right.reader, *step))
        .count();
    let steps = (shared + 1..=a.step().max(b.step()))
        .map(|step| row(&format!("step {step}"), &|state| cell(state, step)))
        .collect();
    let stored = (left.is_stored() && right.is_stored())
        .then(|| from_checkpoints(dirs, a, b).ok())
        .flatten();
    Ok(Comparison {
        totals,
        shared,
        steps,
        changes: stored.map_or_else(|| from_patches(&left.reader, &right.reader), Ok)?,
    })
}

fn cell(state: &RunState, step: usize) -> String {
    let Some(row) = state.timeline.get(step) else {
        return String::new();
    };
    let verdict = match row.mark.map(|mark| (mark.passed, mark.failures)) {
        _ if row.reverted => "[reverted] ".to_owned(),
        Some((true, _)) => "[passed] ".to_owned(),
        Some((false, Some(failures))) => format!("[{failures} failing] "),
        Some((false, None)) => "[red] ".to_owned(),
        None => String::new(),
    };
    verdict + &row.title
}

fn from_checkpoints(dirs: &Dirs, a: &RunState, b: &RunState) -> Result<Vec<Change>> {
    let (old_store, new_store) = (
        Objects::open(dirs, &a.spec.workdir)?,
        Objects::open(dirs, &b.spec.workdir)?,
    );
    let (old, new) = (
        restore::all_files(&old_store, a, usize::MAX)?,
        restore::all_files(&new_store, b, usize::MAX)?,
    );
    let mut changes = Vec::new();
    for path in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let (before, after) = (
            old.get(path).cloned().flatten(),
            new.get(path).cloned().flatten(),
        );
        if before != after {
            let texts = old_store
                .text(before.as_ref())?
                .zip(new_store.text(after.as_ref())?)
                .unwrap_or_default();
            changes.push(Change {
                before,
                after,
                ..Change::between(path, &texts.0, &texts.1)
            });
        }
    }
    Ok(changes)
}

/// A trace holds only patches, so the lines that they cover are what can be compared.
fn from_patches(left: &Reader, right: &Reader) -> Result<Vec<Change>> {
    let patches = |reader: &Reader| -> Result<BTreeMap<String, String>> {
        let mut by_path = BTreeMap::<String, String>::new();
        for change in run_changes(reader, reader.state().step())? {
            by_path
                .entry(change.path)
                .or_default()
                .push_str(&change.patch);
        }
        Ok(by_path)
    };
    let side = |patch: &str, sign: char| -> String {
        patch
            .lines()
            .filter_map(|line| line.strip_prefix([' ', sign]))
            .flat_map(|line| [line, "\n"])
            .collect()
    };
    let (old, new) = (patches(left)?, patches(right)?);
    let end = |own: &BTreeMap<String, String>, other: &BTreeMap<String, String>, path: &String| {
        own.get(path)
            .map(|patch| side(patch, '+'))
            .or_else(|| other.get(path).map(|patch| side(patch, '-')))
            .unwrap_or_default()
    };
    let paths: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let changes = paths
        .into_iter()
        .map(|path| Change::between(path, &end(&old, &new, path), &end(&new, &old, path)));
    Ok(changes.filter(|change| !change.patch.is_empty()).collect())
}

/// What a run had changed by a step, from its record alone: the net changes at its end, or else the edits in order.
pub fn run_changes(reader: &Reader, step: usize) -> Result<Vec<Change>> {
    const MAX_EDITS: usize = 500;
    if let Some(net) = reader
        .detail(step)?
        .net_changes
        .filter(|_| reader.state().spec.origin.is_none())
    {
        return Ok(net);
    }
    let kept = reader
        .state()
        .timeline
        .iter()
        .enumerate()
        .take(step + 1)
        .filter(|(_, row)| row.edited && !row.reverted);
    let mut changes = Vec::new();
    for (step, _) in kept.take(MAX_EDITS) {
        changes.extend(
            reader
                .detail(step)?
                .changes
                .into_iter()
                .filter(|(by, _)| !by.is_outside())
                .map(|(_, change)| change),
        );
    }
    Ok(changes)
}
