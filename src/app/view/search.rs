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

/// One of the things that were said or printed in a step, whole.
pub struct LogEntry {
    pub label: &'static str,
    pub text: String,
}

/// A step's [`log`], with a blank line between the entries.
pub fn step_text(detail: &Detail) -> String {
    let texts: Vec<String> = log(detail).into_iter().map(|entry| entry.text).collect();
    texts.join("\n\n")
}

/// A step's thoughts, calls, verdict, remarks and patches.
pub fn log(detail: &Detail) -> Vec<LogEntry> {
    let mut entries = Vec::new();
    let mut add = |label, text| entries.push(LogEntry { label, text });
    if let Some(reply) = &detail.reply {
        add("thought", reply.thought());
    }
    for inner in &detail.inner {
        add(inner.kind.label(), inner.text.clone());
    }
    for made in &detail.calls {
        let call = &made.call;
        let output = made.whole.as_deref().or(made.output.as_deref());
        let output = output.unwrap_or_default();
        add(
            "tool",
            format!("{} {}\n{output}", call.name, call.arguments),
        );
    }
    for stage in detail.verdict.iter().flat_map(|verdict| &verdict.stages) {
        let output = text::plain(&stage.output);
        add("verdict", format!("{}\n{output}", stage.name));
    }
    for remark in &detail.remarks {
        add("remark", format!("{} {}", remark.label, remark.text));
    }
    for (_author, change) in &detail.changes {
        add("patch", change.patch.clone());
    }
    entries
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
