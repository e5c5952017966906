//! All that was said and printed, in order, to follow or to search.

use std::ops::RangeInclusive;

use maud::{Markup, html};
use regex::{Regex, RegexBuilder};

use super::RunPage;
use crate::app::view::StepName;
use crate::app::view::search::{self, LogEntry};
use crate::domain::{Context, Result, text};
use crate::web::address::RunView;
use crate::web::page::parts::{Room, Text};
use crate::web::page::without_secrets;

/// A page ends once it has this many steps, or has searched that many.
const MAX_STEPS_SHOWN: usize = 50;
const MAX_STEPS_SEARCHED: usize = 5000;
/// What one step may take.
const ROOM_FOR_A_STEP: usize = 32 << 10;
const MAX_MATCHES_IN_AN_ENTRY: usize = 20;
/// Of a long line, this much is shown on either side of what was found.
const BYTES_AROUND_A_MATCH: usize = 160;

impl RunPage<'_> {
    /// The latest steps up to `until`, or with `words` the lines of them that hold those.
    pub(super) fn log(&self, words: &str, until: Option<usize>) -> Result<Markup> {
        let last = until.unwrap_or(usize::MAX).min(self.viewpoint.state.step());
        let pattern = pattern_for(words)?;
        let mut shown = Vec::new();
        let mut first = last;
        for step in (0..=last).rev().take(MAX_STEPS_SEARCHED) {
            first = step;
            shown.extend(self.log_of(step, pattern.as_ref(), Room(ROOM_FOR_A_STEP))?);
            if shown.len() == MAX_STEPS_SHOWN {
                break;
            }
        }

        let up_to = |until| {
            let words = words.to_owned();
            self.link(&RunView::Log { words, until })
        };
        let follows = self.viewpoint.is_live && until.is_none();
        Ok(html! {
            section #log-view .card.log {
                header {
                    form action=(self.link(&RunView::LOG)) role="search" data-as-you-type {
                        input type="search" name="q" value=(words) placeholder="Search the log"
                            aria-label="Search the log" data-key="/";
                    }
                    span.dim { "steps " (first) " to " (last) }
                    @if follows { span.pill.accent { "following" } }
                    @if until.is_some() { a.button href=(up_to(None)) { "Latest" } }
                }
                div.list data-follows[until.is_none()] {
                    @if first > 0 {
                        a #earlier .more href=(up_to(Some(first - 1))) { "Earlier steps" }
                    }
                    @if shown.is_empty() { p #nothing .dim { "Nothing in these steps fits that." } }
                    @for step in shown.into_iter().rev() { (step) }
                }
            }
        })
    }

    /// For a report, in which the browser does the searching. Each step has this much room.
    pub fn whole_log(&self, steps: RangeInclusive<usize>, room: usize) -> Result<Markup> {
        Ok(html! {
            section.card.log {
                @for step in steps {
                    @if let Some(entries) = self.log_of(step, None, Room(room))? { (entries) }
                }
            }
        })
    }

    /// `None` for a step that has nothing to show.
    fn log_of(
        &self,
        step: usize,
        pattern: Option<&Regex>,
        mut room: Room,
    ) -> Result<Option<Markup>> {
        let mut entries = Vec::new();
        for LogEntry { label, text } in search::log(&self.feed.reader().detail(step)?) {
            let lines = match pattern {
                _ if room.is_used_up() => break,
                Some(pattern) => matching_lines(&text, pattern),
                None => html! { (Text(room.take(text.trim_end()))) },
            };
            if !lines.0.is_empty() {
                entries.push(html! { div { dt.dim { (label) } dd { pre { (lines) } } } });
            }
        }
        Ok((!entries.is_empty()).then(|| {
            html! {
                section id={ "log-" (step) } {
                    h3 { a href=(self.link_to_step(step)) { (StepName(step)) } }
                    dl.phases { @for entry in entries { (entry) } }
                }
            }
        }))
    }
}

fn pattern_for(words: &str) -> Result<Option<Regex>> {
    if words.trim().is_empty() {
        return Ok(None);
    }
    let mut pattern = RegexBuilder::new(&regex::escape(words));
    let built = pattern.case_insensitive(true).build();
    built.map(Some).or_input("that cannot be searched for")
}

fn matching_lines(text: &str, pattern: &Regex) -> Markup {
    if !pattern.is_match(text) {
        return html! {};
    }
    // A mark in the middle of a secret would hide it from the scrubbing of the whole page.
    let text = without_secrets(&text::plain(text));
    let matches = text
        .lines()
        .filter_map(|line| Some((line, pattern.find(line)?)));
    html! {
        @for (line, found) in matches.take(MAX_MATCHES_IN_AN_ENTRY) {
            (text::tail(&line[..found.start()], BYTES_AROUND_A_MATCH))
            mark { (found.as_str()) }
            (text::head(&line[found.end()..], BYTES_AROUND_A_MATCH)) "\n"
        }
    }
}
