//! All the words of a step, to copy or to search through.

use crate::domain::{Result, text};
use crate::state::Detail;
use crate::store::Reader;

/// The first of `steps` that holds `query`, in any case. Each step is read from the journal.
pub fn find_step(
    reader: &Reader,
    query: &str,
    steps: impl IntoIterator<Item = usize>,
) -> Result<Option<usize>> {
    let query = query.to_lowercase();
    for step in steps {
        let words = step_text(&reader.detail(step)?);
        if words.to_lowercase().contains(&query) {
            return Ok(Some(step));
        }
    }
    Ok(None)
}

/// A step's thoughts, calls, verdict, remarks and patches, with a blank line between them.
pub fn step_text(detail: &Detail) -> String {
    let mut parts = Vec::new();
    if let Some(reply) = &detail.reply {
        parts.push(reply.thought());
    }
    for inner in &detail.inner {
        parts.push(inner.text.clone());
    }
    for made in &detail.calls {
        let call = &made.call;
        let output = made.whole.as_deref().or(made.output.as_deref());
        let output = output.unwrap_or_default();
        parts.push(format!("{} {}\n{output}", call.name, call.arguments));
    }
    for stage in detail.verdict.iter().flat_map(|verdict| &verdict.stages) {
        parts.push(format!("{}\n{}", stage.name, text::plain(&stage.output)));
    }
    for remark in &detail.remarks {
        parts.push(format!("{} {}", remark.label, remark.text));
    }
    for (_author, change) in &detail.changes {
        parts.push(change.patch.clone());
    }
    parts.join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;
    use crate::domain::CallStatus;

    #[test]
    fn a_step_s_text_holds_its_calls_with_their_output() {
        let asked = Sketch::new().step().asked_to_read(&["log"]);
        let sketch = asked.call_ended(CallStatus::Succeeded, "all quiet");

        let text = step_text(sketch.live().detail(1).unwrap());
        assert_eq!(text.trim(), "read_file {\"path\":\"log\"}\nall quiet");
    }
}
