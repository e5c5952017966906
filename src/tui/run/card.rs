//! The box under the timeline: a question that waits for the person, or how the run ended.

use ratatui::style::Style;
use ratatui::text::Line;

use super::RunScreen;
use crate::app::report;
use crate::domain::{Question, Reason, text};

use crate::tui::Theme;
use crate::tui::layout::{self, span};

pub struct Card {
    pub title: String,
    pub style: Style,
    pub lines: Vec<Line<'static>>,
}

pub fn of(screen: &RunScreen, width: usize, most_lines: usize, theme: &Theme) -> Option<Card> {
    let mut card = screen
        .question()
        .map(|question| asking(screen, question, width, theme))
        .or_else(|| ending(screen, width, most_lines, theme))?;
    let (last, most) = (
        card.lines.len().saturating_sub(1),
        most_lines.saturating_sub(2).max(2),
    );
    if card.lines.len() > most {
        card.lines.splice(
            most - 2..last,
            [span("… there is more; enter shows all of it", theme.warn.bold()).into()],
        );
    }
    Some(card)
}

fn asking(screen: &RunScreen, question: &Question, width: usize, theme: &Theme) -> Card {
    let state = screen.state();
    let (title, words, choices): (_, _, &[_]) = match question {
        Question::Shell(command) => {
            // The person has to see every character of what they allow.
            let visible = |c: char| {
                if c != '\n' && text::plain(&c.to_string()) != c.to_string() {
                    c.escape_default().to_string()
                } else {
                    c.to_string()
                }
            };
            let choices = &[
                ("y", "once, as you"),
                ("a", "always, sandboxed"),
                ("n", "no"),
            ];
            (
                "Run this command?",
                text::head(command, 8000).chars().map(visible).collect(),
                choices,
            )
        }
        Question::Protected(path) => (
            "Change a protected file?",
            format!(
                "{path} checks the model's work. Allow this only if changing it is the task; --unprotect does so in advance."
            ),
            &[("y", "allow changes to it"), ("n", "refuse")],
        ),
        Question::Model(question) => (
            "The model asks",
            text::head(question, 8000).to_owned(),
            &[("m", "answer")],
        ),
        Question::Review => (
            "Ready for your review",
            text::headline(&state.summary.replace(crate::engine::READY, ""), 300),
            &[("y", "approve"), ("n", "reject, with a note")],
        ),
        Question::Limit(reason) => (
            "A limit is reached",
            crate::state::describe_limit(state, *reason),
            &[("y", "raise it and go on"), ("n", "stop here")],
        ),
    };
    let choices = choices.iter().flat_map(|(key, words)| {
        [
            span(key, theme.accent.bold()),
            span(format!(" {words}   "), theme.dim),
        ]
    });
    Card {
        title: title.into(),
        style: theme.warn,
        lines: layout::wrap(&words, width, theme.strong)
            .into_iter()
            .chain([choices.collect()])
            .collect(),
    }
}

fn ending(screen: &RunScreen, width: usize, most_lines: usize, theme: &Theme) -> Option<Card> {
    let state = screen.state();
    let ending = state
        .ending
        .as_ref()
        .filter(|_| screen.cursor.is_none() && !screen.zoomed)?;
    let (glyph, style) = match ending.reason {
        Reason::GoalMet
            if state.proves_little()
                || ending.evidence == Some(crate::domain::Evidence::SelfReported) =>
        {
            ("✓", theme.warn)
        }
        Reason::GoalMet => ("✓", theme.pass),
        Reason::NeedsHuman | Reason::Cancelled => ("■", theme.warn),
        _ => ("✗", theme.fail),
    };
    let report = report::Report::of(state);
    let (title, why) = (&report.conclusion.title, &report.conclusion.explanation);
    let mut lines = layout::wrap(text::head(why.trim(), 1500), width, theme.strong);
    lines.truncate(most_lines.saturating_sub(5).max(1));
    lines.push(span(layout::clipped(&report.totals, width), theme.dim).into());
    if !state.files.drift().is_empty() {
        let files = vec![
            span("changed ", theme.dim),
            span(text::some_of(state.files.drift().keys(), 5), theme.text),
        ];
        lines.push(layout::spread(files, vec![], width));
    }
    let commands = report
        .next
        .iter()
        .map(|next| (next.kind.label(), &next.line))
        .filter(|_| screen.feed.is_stored() && most_lines > 12)
        .skip(1)
        .take(2);
    lines.extend(commands.map(|(purpose, command)| {
        layout::spread(
            vec![
                span(format!("{purpose:<8}"), theme.dim),
                span(command, theme.accent),
            ],
            vec![],
            width,
        )
    }));
    Some(Card {
        title: format!("{glyph} {title}"),
        style,
        lines,
    })
}
