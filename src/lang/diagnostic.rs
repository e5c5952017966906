//! Errors and warnings, and how they are shown at their place in the source.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::ast::SourceSpan;
use crate::domain::text;

/// More are counted but not shown, so that a hopeless file is still refused quickly.
const MAX_SHOWN: usize = 50;
/// A message may quote a name from the source, and a name may be of any length.
const MAX_MESSAGE_CHARS: usize = 300;

pub struct Diagnostic {
    severity: Severity,
    span: SourceSpan,
    /// What is wrong.
    message: String,
    /// The words beside the place, which mostly say what to type.
    label: String,
}

/// In the order of a report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Severity {
    Error,
    Warning,
}

impl Diagnostic {
    pub(super) fn error(
        span: &SourceSpan,
        message: impl Into<String>,
        label: impl Into<String>,
    ) -> Self {
        Self {
            severity: Severity::Error,
            span: span.clone(),
            message: message.into(),
            label: label.into(),
        }
    }

    /// One line, without the source.
    pub(super) fn brief(&self) -> String {
        format!("{} ({})", self.message, self.label)
    }

    fn with_source(&self, file_name: &str, source: &str) -> String {
        // Only the lines at fault are handed over, so that the cost does not grow with the file.
        let lines = whole_lines(source, &self.span);
        let first_line = source[..lines.start].matches('\n').count() + 1;
        let place = AnnotationKind::Primary
            .span(self.span.start - lines.start..self.span.end - lines.start)
            .label(text::headline(&self.label, MAX_MESSAGE_CHARS));
        let snippet = Snippet::source(&source[lines])
            .line_start(first_line)
            .path(file_name)
            .annotation(place);

        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let title = level.primary_title(text::headline(&self.message, MAX_MESSAGE_CHARS));
        Renderer::plain().render(&[title.element(snippet)])
    }
}

/// All that has been found so far. Checking goes on after an error, so that one run shows them all.
#[derive(Default)]
pub(super) struct Diagnostics {
    found: Vec<Diagnostic>,
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.found.push(diagnostic);
    }

    pub fn error(
        &mut self,
        span: &SourceSpan,
        message: impl Into<String>,
        label: impl Into<String>,
    ) {
        self.push(Diagnostic::error(span, message, label));
    }

    pub fn warning(
        &mut self,
        span: &SourceSpan,
        message: impl Into<String>,
        label: impl Into<String>,
    ) {
        self.push(Diagnostic {
            severity: Severity::Warning,
            ..Diagnostic::error(span, message, label)
        });
    }

    pub fn has_errors(&self) -> bool {
        self.found
            .iter()
            .any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Whether there are already as many as a report shows.
    pub fn is_full(&self) -> bool {
        self.found.len() >= MAX_SHOWN
    }

    /// All of them on one line, as they were found.
    pub fn brief(&self) -> String {
        let briefs: Vec<String> = self.found.iter().map(Diagnostic::brief).collect();
        briefs.join("; ")
    }

    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.found
            .sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.span.start));
        self.found
    }
}

pub(super) fn report(file_name: &str, source: &str, diagnostics: &[Diagnostic]) -> String {
    let mut paragraphs = Vec::new();
    for diagnostic in diagnostics.iter().take(MAX_SHOWN) {
        paragraphs.push(diagnostic.with_source(file_name, source));
    }
    if diagnostics.len() > MAX_SHOWN {
        paragraphs.push(format!("and {} more", diagnostics.len() - MAX_SHOWN));
    }
    // The source may hold escape sequences, which must not reach a terminal.
    text::plain(&paragraphs.join("\n\n"))
}

/// The span, widened to the start of its first line and the end of its last.
fn whole_lines(source: &str, span: &SourceSpan) -> SourceSpan {
    let start = match source[..span.start].rfind('\n') {
        Some(line_break) => line_break + 1,
        None => 0,
    };
    let end = match source[span.end..].find('\n') {
        Some(distance) => span.end + distance,
        None => source.len(),
    };
    start..end
}
