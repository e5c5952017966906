//! The gate at the selected step: its stages, the measure over time, the failing tests, and a program's conditions.

use ratatui::text::Line;
use serde_json::Value;

use super::RunScreen;
use super::loaded::{grade_step, verdict_steps};
use crate::domain::{
    Condition, FailedTest, LAST_OUTPUT, StageKind, StageResult, Verdict, text, units,
};
use crate::state::RunState;
use crate::tui::Theme;
use crate::tui::layout::{self, span};

const MAX_FAILURES: usize = 100;

pub fn lines(screen: &RunScreen, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let (state, selected) = (screen.state(), screen.selected());
    let (now, before) = verdict_steps(state, selected);
    let verdict_at = |step: Option<usize>| screen.loaded.get(step?)?.verdict.as_ref();
    let verdict = verdict_at(now);

    let stages = verdict
        .iter()
        .flat_map(|verdict| &verdict.stages)
        .filter(|stage| stage.kind != StageKind::Until || state.spec.program.is_none());
    let mut lines: Vec<_> = stages
        .clone()
        .map(|stage| stage_line(stage, width, theme))
        .collect();
    let reviews = [
        (state.spec.judge.is_some(), "judge"),
        (state.spec.human_gate, "review"),
    ]
    .into_iter()
    .filter(|(set, _)| *set)
    .map(|(_, name)| name);
    let unreached = state
        .spec
        .commands()
        .chain(reviews)
        .filter(|name| stages.clone().all(|stage| stage.name != *name));
    lines.extend(unreached.map(|name| {
        layout::spread(
            vec![span(format!("○ {name}"), theme.dim)],
            vec![span(
                if verdict.is_some() {
                    "not reached"
                } else {
                    "no result yet"
                },
                theme.dim,
            )],
            width,
        )
    }));
    if verdict.is_none() && !state.spec.has_gate() {
        let words = if state.spec.origin.is_some() {
            "This trace has no verdicts: nothing here is verified."
        } else {
            "No gate: nothing checks this work. Give one with --verify."
        };
        lines.extend(layout::wrap(words, width, theme.warn));
    }
    lines.extend(history(state, selected, now, width, theme));
    if let Some(round) = state.gate.round().filter(|_| screen.cursor.is_none()) {
        lines.push(
            span(
                format!(
                    "red team: round {}, {} of {} clean",
                    round.number, round.clean, state.spec.red_team
                ),
                theme.accent,
            )
            .into(),
        );
    }
    if let Some(grade) =
        grade_step(state, selected).and_then(|step| screen.loaded.get(step)?.report.as_ref())
    {
        lines.push(span("the watcher's grade", theme.accent).into());
        lines.extend(layout::wrap(text::head(grade, 6000), width, theme.text));
    }
    if let Some(verdict) = verdict {
        lines.extend(findings(
            verdict,
            verdict_at(before).filter(|_| now == Some(selected)),
            width,
            theme,
        ));
    }
    if state.spec.program.is_some() {
        let checked = (0..=selected)
            .rev()
            .take(3)
            .filter_map(|step| screen.loaded.get(step))
            .find(|detail| !detail.invariants.is_empty());
        let until = now.and_then(|step| screen.loaded.get(step)?.until.as_ref());
        let conditions = checked
            .iter()
            .flat_map(|detail| &detail.invariants)
            .map(|it| ("invariant", it))
            .chain(until.map(|it| ("until", it)));
        lines.extend(
            conditions.flat_map(|(kind, condition)| condition_lines(kind, condition, width, theme)),
        );
        lines.extend(
            state_lines(state, selected, false, theme)
                .into_iter()
                .map(|line| layout::spread(line.spans, vec![], width)),
        );
    }
    lines
}

fn stage_line(stage: &StageResult, width: usize, theme: &Theme) -> Line<'static> {
    let (glyph, style) = if stage.passed {
        ("✓ ", theme.pass)
    } else {
        ("✗ ", theme.fail)
    };
    let passed = stage
        .tally
        .as_ref()
        .filter(|tally| !tally.broken)
        .and_then(|tally| tally.passed);
    let counts = match (stage.passed, passed) {
        (true, None) => String::new(),
        (true, Some(passed)) => format!("{passed} pass"),
        _ if stage.objection.is_some() => "not accepted".into(),
        (false, None | Some(0)) => stage.summary(),
        (false, Some(passed)) => format!("{}, {passed} pass", stage.summary()),
    };
    let time = if stage.kind == StageKind::Command {
        format!(" {:>5}", units::duration(stage.ms))
    } else {
        String::new()
    };
    layout::spread(
        vec![span(glyph, style), span(&stage.name, theme.text)],
        vec![span(counts, style), span(time, theme.dim)],
        width,
    )
}

/// The failure count of each verdict up to the selected step, as far back as fits.
fn history(
    state: &RunState,
    selected: usize,
    standing: Option<usize>,
    width: usize,
    theme: &Theme,
) -> Option<Line<'static>> {
    let steps = std::iter::successors(state.timeline[selected].verdict_step, |step| {
        state.timeline[step.checked_sub(1)?].verdict_step
    });
    let mut rows: Vec<_> = steps
        .take(width.saturating_sub(32).max(4))
        .map(|step| &state.timeline[step])
        .collect();
    rows.reverse();
    let count = |row: &crate::state::StepSummary| {
        row.mark
            .and_then(|mark| mark.failures.or(mark.passed.then_some(0)))
    };
    let (counts, now): (Vec<_>, _) = (
        rows.iter().map(|row| count(row)).collect(),
        count(&state.timeline[standing?]),
    );
    let most = f64::from(
        counts
            .iter()
            .flatten()
            .copied()
            .max()
            .filter(|most| *most > 0)?,
    );
    let shown = |count: Option<&Option<u32>>| {
        count
            .copied()
            .flatten()
            .map_or("?".into(), |count| count.to_string())
    };
    let bars = rows.iter().zip(&counts).map(|(row, count)| match count {
        Some(count) if row.reverted => span(layout::bar(f64::from(*count), most), theme.warn),
        Some(count) => span(
            layout::bar(f64::from(*count), most),
            if *count == 0 { theme.pass } else { theme.fail },
        ),
        None => span("?", theme.warn),
    });
    let first = [
        span("failures ", theme.dim),
        span(format!("{} ", shown(counts.first())), theme.text),
    ];
    let left = first
        .into_iter()
        .chain(bars)
        .chain([span(format!(" {}", shown(Some(&now))), theme.strong)])
        .collect();
    let best = state.timeline[selected].best_step.map(|step| {
        span(
            if step == 0 {
                "best at the start".into()
            } else {
                format!("best at step {step}")
            },
            theme.dim,
        )
    });
    Some(layout::spread(left, best.into_iter().collect(), width))
}

fn failing(verdict: &Verdict) -> &[FailedTest] {
    verdict
        .red()
        .and_then(|stage| stage.tally.as_ref())
        .map_or(&[], |tally| &tally.failing)
}

/// What is wrong, and what the selected step fixed or broke.
fn findings(
    verdict: &Verdict,
    before: Option<&Verdict>,
    width: usize,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let (now, red) = (failing(verdict), verdict.red());
    // A test that was not reached, or code that does not load, has not been fixed.
    let comparable = before.filter(|before| {
        before.stages.len() <= verdict.stages.len()
            && (red.is_none() || verdict.failures().is_some())
    });
    let earlier = comparable.map_or(&[][..], failing);
    let among = |failures: &[FailedTest], failure: &FailedTest| {
        failures.iter().any(|other| other.name == failure.name)
    };
    let short = |failure: &FailedTest| {
        failure
            .name
            .rsplit_once(".py::")
            .map_or(&*failure.name, |(_, name)| name)
            .to_owned()
    };
    let column = now
        .iter()
        .take(MAX_FAILURES)
        .map(|failure| short(failure).chars().count())
        .max()
        .unwrap_or(0)
        .min(width / 2);

    let mut lines = red
        .and_then(|stage| stage.objection.as_ref())
        .map(|objection| layout::wrap(objection, width, theme.warn))
        .unwrap_or_default();
    let same_stage = comparable.is_some_and(|before| before.stages.len() == verdict.stages.len());
    let (broken, still): (Vec<_>, Vec<_>) = now
        .iter()
        .take(MAX_FAILURES)
        .partition(|failure| same_stage && !among(earlier, failure));
    let failure_line = |failure: &FailedTest, tag: &str| {
        let left = vec![
            span("  ✗ ", theme.fail),
            span(format!("{:<column$}  ", short(failure)), theme.text),
            span(&failure.message, theme.dim),
        ];
        layout::spread(left, vec![span(tag, theme.fail.bold())], width)
    };
    // Good news must not push what is still wrong out of the pane.
    let fixed: Vec<_> = earlier
        .iter()
        .filter(|failure| !among(now, failure))
        .collect();
    let shown = if now.is_empty() || fixed.len() <= 3 {
        MAX_FAILURES
    } else {
        2
    };
    let names = fixed
        .iter()
        .take(shown)
        .map(|failure| short(failure))
        .chain((fixed.len() > shown).then(|| format!("and {} more", fixed.len() - shown)));
    lines.extend(broken.iter().map(|failure| failure_line(failure, "broken")));
    lines.extend(names.map(|name| {
        layout::spread(
            vec![span(format!("  ✓ {name}"), theme.pass)],
            vec![span("fixed", theme.pass)],
            width,
        )
    }));
    lines.extend(still.iter().map(|failure| failure_line(failure, "")));
    match red.filter(|_| now.is_empty()) {
        Some(stage) if stage.kind == StageKind::Command => {
            let output = layout::coloured(text::tail(stage.output.trim_end(), 4000));
            lines.extend(
                output[output.len().saturating_sub(12)..]
                    .iter()
                    .map(|line| layout::spread(line.spans.clone(), vec![], width)),
            );
        }
        Some(stage) if stage.kind != StageKind::Until => lines.extend(layout::wrap(
            text::head(&stage.output, 6000),
            width,
            theme.text,
        )),
        _ => {}
    }
    lines
}

pub fn condition_lines(
    kind: &str,
    condition: &Condition,
    width: usize,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let glyph = if condition.holds {
        span("✓ ", theme.pass)
    } else {
        span("✗ ", theme.fail)
    };
    let source = text::head(&condition.source, 2000)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let head = layout::spread(
        vec![
            glyph,
            span(format!("{kind} "), theme.dim),
            span(source, theme.text),
        ],
        vec![],
        width,
    );
    let values = layout::wrap(&condition.values, width.saturating_sub(4), theme.dim)
        .into_iter()
        .map(|line| Line::from([vec!["    ".into()], line.spans].concat()));
    [head].into_iter().chain(values).collect()
}

/// A program's state after a step, with the fields that the step changed marked.
pub fn state_lines(
    state: &RunState,
    step: usize,
    with_last_output: bool,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let before = &state.timeline[step.saturating_sub(1)].vars;
    let shown = |value: &Value| text::headline(&value.to_string(), 500);
    let line =
        |(name, value): (&String, &Value)| match before.get(name).filter(|before| *before != value)
        {
            Some(was) => Line::from(vec![
                span(format!("● {name} "), theme.warn),
                span(shown(value), theme.strong),
                span(format!("  was {}", shown(was)), theme.dim),
            ]),
            None => Line::from(vec![
                span(format!("  {name} "), theme.dim),
                span(shown(value), theme.text),
            ]),
        };
    state.timeline[step]
        .vars
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| with_last_output || *name != LAST_OUTPUT)
        .take(200)
        .map(line)
        .collect()
}
