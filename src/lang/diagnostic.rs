//! Mistakes and warnings, shown at their place in the source.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::ast::Span;
use crate::domain::text;

/// More are counted but not shown, so that a hopeless file is still refused quickly.
pub const MAX_SHOWN: usize = 50;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub is_error: bool,
    message: String,
    pub(super) span: Span,
    label: String,
}

impl Diagnostic {
    pub(super) fn error(span: &Span, message: impl Into<String>, label: impl Into<String>) -> Self {
        Self {
            is_error: true,
            message: message.into(),
            span: span.clone(),
            label: label.into(),
        }
    }

    pub(super) fn warning(
        span: &Span,
        message: impl Into<String>,
        label: impl Into<String>,
    ) -> Self {
        Self {
            is_error: false,
            ..Self::error(span, message, label)
        }
    }

    pub fn brief(&self) -> String {
        format!("{} ({})", self.message, self.label)
    }
}

pub fn render(name: &str, source: &str, diagnostics: &[Diagnostic]) -> String {
    let one = |diagnostic: &Diagnostic| {
        let level = if diagnostic.is_error {
            Level::ERROR
        } else {
            Level::WARNING
        };
        // Only the lines at fault are handed over, so that the cost does not grow with the file.
        let Span { start, end } = diagnostic.span;
        let from = source[..start].rfind('\n').map_or(0, |at| at + 1);
        let to = source[end..].find('\n').map_or(source.len(), |at| end + at);
        let place = AnnotationKind::Primary
            .span(start - from..end - from)
            .label(text::headline(&diagnostic.label, 300));
        let line = source[..from].matches('\n').count() + 1;
        let snippet = Snippet::source(&source[from..to])
            .line_start(line)
            .path(name)
            .annotation(place);
        Renderer::plain().render(&[level
            .primary_title(text::headline(&diagnostic.message, 300))
            .element(snippet)])
    };
    let mut parts: Vec<String> = diagnostics.iter().take(MAX_SHOWN).map(one).collect();
    if diagnostics.len() > MAX_SHOWN {
        parts.push(format!("and {} more", diagnostics.len() - MAX_SHOWN));
    }
    text::plain(&parts.join("\n\n"))
}
