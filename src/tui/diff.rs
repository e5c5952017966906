//! A set of patches to scroll through. Colours and changed words are worked out only for the visible rows.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use similar::{ChangeTag, TextDiff};

use super::highlight::Highlighter;
use super::layout::{self, span};
use super::{Theme, keys};
use crate::domain::{Change, text, units};

/// The file list names this many before the patches start.
const MAX_LISTED: usize = 8;

/// Passing over a step lays out no more than this. The rest waits until someone scrolls.
const FIRST_ROWS: usize = 400;

#[derive(Default)]
pub struct Diff {
    /// Each with a word on who made it, when that was not the model.
    changes: Vec<(&'static str, Change)>,
    rows: Vec<Row>,
    /// Only the first rows have been laid out.
    is_partial: bool,
    top: usize,
    left: usize,
    height: usize,
}

enum Row {
    Listed(usize),
    Words(String),
    File(usize),
    /// `partner` is the row that this one replaces or is replaced by.
    Code {
        change: usize,
        bytes: Range<usize>,
        number: usize,
        partner: Option<usize>,
    },
}

impl Diff {
    pub fn new(changes: Vec<(&'static str, Change)>) -> Self {
        let mut diff = Self {
            changes,
            ..Self::default()
        };
        diff.lay_out(FIRST_ROWS);
        diff
    }

    fn lay_out(&mut self, most: usize) {
        self.rows.clear();
        let count = self.changes.len();
        if count > 1 {
            self.rows
                .extend((0..count.min(MAX_LISTED)).map(Row::Listed));
            self.rows.extend((count > MAX_LISTED).then(|| {
                Row::Words(format!(
                    "and {}",
                    units::plural(count - MAX_LISTED, "more file")
                ))
            }));
        }
        for change in 0..count {
            self.rows
                .extend((count > 1).then(|| Row::Words(String::new())));
            self.rows.push(Row::File(change));
            self.index(change, most);
        }
        self.is_partial = self
            .changes
            .iter()
            .map(|(_, change)| change.patch.len())
            .sum::<usize>()
            > most;
    }

    pub fn of(changes: Vec<Change>) -> Self {
        Self::new(changes.into_iter().map(|change| ("", change)).collect())
    }

    fn index(&mut self, change: usize, most: usize) {
        let (mut old, mut new, mut at, mut removed) = (1, 1, 0, 0..0);
        for line in self.changes[change]
            .1
            .patch
            .split_inclusive('\n')
            .take(most.saturating_sub(self.rows.len()))
        {
            let (bytes, row) = (
                at..at + line.trim_end_matches(['\n', '\r']).len(),
                self.rows.len(),
            );
            at += line.len();
            let (number, partner) = match line.as_bytes()[0] {
                b'@' => {
                    let start = |sign| {
                        line.split(' ').find_map(|part| {
                            part.strip_prefix(sign)?
                                .split(',')
                                .next()?
                                .parse::<u32>()
                                .ok()
                        })
                    };
                    (old, new, removed) = (
                        start('-').unwrap_or(1) as usize,
                        start('+').unwrap_or(1) as usize,
                        0..0,
                    );
                    self.rows
                        .extend((bytes.start > 0).then(|| Row::Words("   ···".into())));
                    continue;
                }
                b'-' => {
                    removed = if removed.end == row {
                        removed.start
                    } else {
                        row
                    }..row + 1;
                    old += 1;
                    (old - 1, None)
                }
                b'+' => {
                    new += 1;
                    (new - 1, removed.next())
                }
                b' ' => {
                    (old, new, removed) = (old + 1, new + 1, 0..0);
                    (new - 1, None)
                }
                _ => {
                    self.rows.push(Row::Words(text::headline(
                        line.trim_start_matches('\\'),
                        100,
                    )));
                    continue;
                }
            };
            if let Some(Row::Code {
                partner: theirs, ..
            }) = partner.and_then(|partner| self.rows.get_mut(partner))
            {
                *theirs = Some(row);
            }
            self.rows.push(Row::Code {
                change,
                bytes,
                number,
                partner,
            });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn patch(&self) -> String {
        self.changes
            .iter()
            .map(|(_, change)| change.unified())
            .collect()
    }

    pub fn scroll(&mut self, key: &str) {
        if self.is_partial {
            self.lay_out(usize::MAX);
        }
        match key {
            "right" | "l" => self.left = (self.left + 16).min(4000),
            "left" | "h" => self.left = self.left.saturating_sub(16),
            _ => {
                self.top = keys::moved(
                    key,
                    self.top,
                    self.rows.len().saturating_sub(self.height),
                    self.height,
                )
                .unwrap_or(self.top)
            }
        }
    }

    /// Keeps the place when the same step's diff has grown.
    pub fn scrolled_like(mut self, other: &Self) -> Self {
        if other.top > 0 {
            self.lay_out(usize::MAX);
        }
        Self {
            top: other.top,
            left: other.left,
            ..self
        }
    }

    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        theme: &Theme,
        highlighter: &mut Highlighter,
    ) {
        // A short pane gives up leading context, so that it opens on the first change.
        if std::mem::replace(&mut self.height, area.height as usize) == 0
            && self.top == 0
            && self.changes.len() == 1
        {
            let first = self
                .rows
                .iter()
                .take(6)
                .position(|row| self.source(row, 0).0 != " ")
                .unwrap_or(0);
            self.rows.drain(
                1..(first + 3)
                    .saturating_sub(self.height)
                    .clamp(1, first.max(1)),
            );
        }
        self.top = self.top.min(self.rows.len().saturating_sub(self.height));
        let file = |change: usize, style| {
            let (
                by,
                Change {
                    path,
                    added,
                    removed,
                    before,
                    after,
                    ..
                },
            ) = &self.changes[change];
            let state = [
                (before.is_none() && after.is_some(), "  new"),
                (before.is_some() && after.is_none(), "  deleted"),
            ];
            let state = state
                .iter()
                .find(|(applies, _)| *applies)
                .map_or("", |(_, words)| words);
            let counts = vec![
                span(format!("+{added}"), theme.pass),
                span(format!(" -{removed}"), theme.fail),
            ];
            layout::spread(
                vec![
                    span(path, style),
                    span(state, theme.dim),
                    span(format!("  {by}"), theme.warn),
                ],
                counts,
                area.width as usize,
            )
        };
        let line = |row: &Row| match row {
            Row::Listed(change) => file(*change, theme.text),
            Row::File(change) => file(*change, theme.strong),
            Row::Words(words) => span(words, theme.dim).into(),
            Row::Code { .. } => self.code(row, area.width as usize, theme, highlighter),
        };
        layout::lines(
            self.rows[self.top..]
                .iter()
                .take(self.height)
                .map(line)
                .collect::<Vec<_>>(),
            area,
            buffer,
        );
        layout::scrollbar(area, buffer, self.top, self.rows.len(), theme);
    }

    /// A row's sign and as much of its text as could be seen.
    fn source(&self, row: &Row, width: usize) -> (&str, String) {
        let Row::Code { change, bytes, .. } = row else {
            return (" ", String::new());
        };
        let (sign, code) = self.changes[*change].1.patch[bytes.clone()].split_at(1);
        (
            sign,
            layout::safe(text::head(code, 4 * (self.left + width))),
        )
    }

    fn code(
        &self,
        row: &Row,
        width: usize,
        theme: &Theme,
        highlighter: &mut Highlighter,
    ) -> Line<'static> {
        let Row::Code {
            change,
            number,
            partner,
            ..
        } = row
        else {
            return Line::default();
        };
        let (sign, code) = self.source(row, width);
        let (base, marked) = match sign {
            "+" => (theme.added, theme.added_word),
            "-" => (theme.removed, theme.removed_word),
            _ => (ratatui::style::Style::new(), theme.text),
        };
        let words = partner
            .map(|partner| changed_words(&code, &self.source(&self.rows[partner], width).1))
            .unwrap_or_default();
        // Without a background to carry the sign, the line's own colour has to.
        let stretches = if sign == " " || base.bg.is_some() {
            highlighter.stretches(&self.changes[*change].1.path, &code)
        } else {
            &[]
        };
        let mut spans = vec![
            Span::styled(format!("{number:>4} "), theme.dim),
            Span::styled(format!("{sign} "), base),
        ];
        for (at, glyph) in code.char_indices().skip(self.left).take(width) {
            let class = stretches[..stretches.partition_point(|(start, _)| *start <= at)]
                .last()
                .and_then(|(_, class)| *class);
            let style = class.map_or(base, |class| base.patch(class(theme)));
            let style = if words.iter().any(|word| word.contains(&at)) {
                style.patch(marked)
            } else {
                style
            };
            match spans.last_mut().filter(|last| last.style == style) {
                Some(last) => last.content.to_mut().push(glyph),
                None => spans.push(Span::styled(glyph.to_string(), style)),
            }
        }
        spans.push(Span::styled(" ".repeat(width), base));
        Line::from(spans)
    }
}

/// The parts of `line` that `other` lacks, unless the two have little in common.
fn changed_words(line: &str, other: &str) -> Vec<Range<usize>> {
    fn tokens(line: &str) -> Vec<&str> {
        unicode_segmentation::UnicodeSegmentation::split_word_bounds(line)
            .take(200)
            .collect()
    }
    let (ours, theirs) = (tokens(line), tokens(other));
    let (diff, mut at, mut words) = (TextDiff::from_slices(&ours, &theirs), 0, Vec::new());
    for change in diff
        .iter_all_changes()
        .filter(|change| change.tag() != ChangeTag::Insert)
    {
        let end = at + change.value().len();
        words.extend((change.tag() == ChangeTag::Delete).then_some(at..end));
        at = end;
    }
    let changed: usize = words.iter().map(Range::len).sum();
    if changed * 2 > line.trim().len() {
        Vec::new()
    } else {
        words
    }
}
