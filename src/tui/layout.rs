//! Text and boxes that stay inside their space. Everything from outside passes through here before it is drawn.

use ansi_to_tui::IntoText;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding, Widget};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::Theme;
use crate::domain::text;

/// Terminals disagree on the width of emoji joined or varied by these, which would shift the rest of the line.
const WIDTH_CHANGERS: [char; 2] = ['\u{fe0f}', '\u{200d}'];

pub fn safe(text: &str) -> String {
    text::plain(text).replace(WIDTH_CHANGERS, "")
}

/// One line of at most `width` columns.
pub fn clipped(text: &str, width: usize) -> String {
    shortened(
        &safe(text::head(text, width * 8 + 64)).replace('\n', " "),
        width,
    )
}

fn shortened(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut used = 1;
    let fits = |glyph: &&str| {
        used += glyph.width();
        used <= width
    };
    text.graphemes(true)
        .take_while(fits)
        .chain((width > 0).then_some("…"))
        .collect()
}

pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(clipped(text.as_ref(), 600), style)
}

/// `left` and `right` at the two ends of a line. The left gives way.
pub fn spread(left: Vec<Span<'static>>, right: Vec<Span<'static>>, width: usize) -> Line<'static> {
    let taken: usize = right.iter().map(Span::width).sum();
    let (mut room, mut spans) = (
        width.saturating_sub(taken + usize::from(taken > 0)),
        Vec::new(),
    );
    for part in left {
        let part = Span::styled(shortened(&part.content, room), part.style);
        room -= part.width().min(room);
        spans.push(part);
    }
    spans.push(" ".repeat(room + usize::from(taken > 0)).into());
    Line::from([spans, right].concat())
}

pub fn wrap(text: &str, width: usize, style: Style) -> Vec<Line<'static>> {
    safe(text)
        .lines()
        .flat_map(|line| wrap_line(Line::from(Span::styled(line.to_owned(), style)), width))
        .collect()
}

/// A command's output, with its colours and none of its other sequences.
pub fn coloured(output: &str) -> Vec<Line<'static>> {
    let output = text::coloured(output).replace(WIDTH_CHANGERS, "");
    let mut lines = output.into_text().map_or_else(
        |_| {
            safe(&output)
                .lines()
                .map(|line| line.to_owned().into())
                .collect()
        },
        |text| text.lines,
    );
    for span in lines.iter_mut().flat_map(|line| &mut line.spans) {
        // A reset means the theme's own colours, and not the terminal's.
        let own = |colour: Option<Color>| colour.filter(|colour| *colour != Color::Reset);
        span.style = Style {
            fg: own(span.style.fg),
            bg: own(span.style.bg),
            ..Style::new().add_modifier(span.style.add_modifier - Modifier::HIDDEN)
        };
    }
    lines
}

/// Breaks at spaces where it can, and keeps each part's style.
pub fn wrap_line(line: Line<'static>, width: usize) -> Vec<Line<'static>> {
    let width = width.max(2);
    if line.width() <= width {
        return vec![line];
    }
    let (mut lines, mut used) = (vec![Line::default()], 0);
    let mut put = |piece: &str, style: Style, needs: usize| {
        if used + needs > width && used > 0 {
            lines.push(Line::default());
            used = 0;
        }
        used += piece.width();
        if let Some(last) = lines.last_mut() {
            match last.spans.last_mut().filter(|span| span.style == style) {
                Some(span) => span.content.to_mut().push_str(piece),
                None => last.spans.push(Span::styled(piece.to_owned(), style)),
            }
        }
    };
    for span in &line.spans {
        for word in span.content.split_inclusive(' ') {
            match word.trim_end().width() {
                needs if needs <= width => put(word, span.style, needs),
                _ => word
                    .graphemes(true)
                    .for_each(|glyph| put(glyph, span.style, glyph.width())),
            }
        }
    }
    lines
}

pub fn lines(lines: impl IntoIterator<Item = Line<'static>>, area: Rect, buffer: &mut Buffer) {
    area.rows()
        .zip(lines)
        .for_each(|(row, line)| line.render(row, buffer));
}

/// Draws a pane's frame, and returns the room inside it.
pub fn frame(title: Line<'static>, style: Style, area: Rect, buffer: &mut Buffer) -> Rect {
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(style)
        .title(title)
        .padding(Padding::horizontal(1));
    let inner = block.inner(area);
    block.render(area, buffer);
    inner
}

pub fn title(words: &str, style: Style) -> Line<'static> {
    Line::from(span(
        format!(" {words} "),
        Style::new().not_dim().patch(style),
    ))
}

/// Names side by side, with the chosen one marked in more than colour.
pub fn tabs(names: impl Iterator<Item = String>, chosen: usize, theme: &Theme) -> Line<'static> {
    let tab = |(at, name): (usize, String)| {
        span(
            format!(" {name} "),
            if at == chosen {
                theme.accent.bold().not_dim().reversed()
            } else {
                theme.dim
            },
        )
    };
    names.enumerate().map(tab).collect()
}

pub fn popup(
    area: Rect,
    buffer: &mut Buffer,
    (width, height): (u16, usize),
    heading: &str,
    style: Style,
    theme: &Theme,
) -> Rect {
    let area = area.centered(
        Constraint::Max(width.min(area.width.saturating_sub(2))),
        Constraint::Max(height.min(1000) as u16),
    );
    Clear.render(area, buffer);
    buffer.set_style(area, theme.text);
    frame(title(heading, style.bold()), style, area, buffer)
}

/// Marks where `shown` rows from `top` lie among `total`, on the right border of the frame around `inner`.
pub fn scrollbar(inner: Rect, buffer: &mut Buffer, top: usize, total: usize, theme: &Theme) {
    let height = inner.height as usize;
    if total > height && height > 0 {
        let size = (height * height / total).max(1);
        let start = (top * (height - size))
            .div_ceil(total - height)
            .min(height - size);
        for row in start..start + size {
            buffer
                .cell_mut((inner.right() + 1, inner.y + row as u16))
                .map(|cell| cell.set_symbol("┃").set_style(theme.accent.not_dim()));
        }
    }
}

/// Keys and what they do. The last two always show; the others as far as they fit.
pub fn footer(hints: &[(&str, &str)], area: Rect, buffer: &mut Buffer, theme: &Theme) {
    let size = |(key, words): &(&str, &str)| key.width() + words.width() + 3;
    let (optional, kept) = hints.split_at(hints.len().saturating_sub(2));
    let mut used: usize = kept.iter().map(size).sum();
    let fits = |hint: &&(&str, &str)| {
        used += size(hint);
        used <= area.width as usize
    };
    let hint = |(key, words): &(&str, &str)| {
        [
            span(format!(" {key}"), theme.accent.bold()),
            span(format!(" {words} "), theme.dim),
        ]
    };
    optional
        .iter()
        .take_while(fits)
        .chain(kept)
        .flat_map(hint)
        .collect::<Line>()
        .render(area, buffer);
}

pub fn badge(theme: &Theme) -> Span<'static> {
    span(" spinloop ", theme.accent.bold().reversed())
}

pub fn gauge(share: f64, width: usize, style: Style, theme: &Theme) -> Vec<Span<'static>> {
    let full = ((share.clamp(0.0, 1.0) * width as f64).ceil() as usize).min(width);
    vec![
        Span::styled("█".repeat(full), style),
        Span::styled("░".repeat(width - full), theme.border),
    ]
}

pub fn bar(value: f64, most: f64) -> &'static str {
    ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"][if most > 0.0 {
        ((value / most * 7.0).ceil() as usize).min(7)
    } else {
        0
    }]
}

/// Marks every place in the frame that reads `query`.
pub fn mark_matches(query: &str, area: Rect, buffer: &mut Buffer) {
    let wanted: Vec<_> = query.graphemes(true).collect();
    for row in area.rows().filter(|_| !wanted.is_empty()) {
        let cells: Vec<_> = row.positions().collect();
        for place in cells.windows(wanted.len()) {
            if place
                .iter()
                .zip(&wanted)
                .all(|(at, glyph)| buffer[*at].symbol().eq_ignore_ascii_case(glyph))
            {
                place.iter().for_each(|at| {
                    buffer[*at]
                        .modifier
                        .insert(Modifier::REVERSED | Modifier::UNDERLINED)
                });
            }
        }
    }
}
