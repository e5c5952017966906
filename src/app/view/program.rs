//! A `.loop` program at one step: its conditions, and its state with what the step changed.

use serde_json::Value;

use super::{Viewpoint, verdict_steps};
use crate::domain::{Condition, LAST_OUTPUT, text};
use crate::state::Detail;

/// Invariants are checked after calls, so a step that made none shows those of a step just
/// before it.
const STEPS_FOR_INVARIANTS: usize = 3;

/// Bounds on what is laid out for a program of any size. Each is more than a screen shows.
const MAX_FIELDS: usize = 200;
const MAX_VALUE_CHARS: usize = 500;
const MAX_SOURCE_BYTES: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub struct ProgramView<'a> {
    pub conditions: Vec<ConditionEntry<'a>>,
    pub fields: Vec<StateField<'a>>,
}

impl<'a> ProgramView<'a> {
    /// What holds at the selected step, even if an earlier step checked it.
    pub fn standing(viewpoint: Viewpoint<'a>) -> Option<Self> {
        let state = viewpoint.state;
        state.spec.program.as_ref()?;
        let selected = viewpoint.selected();

        let checked = (0..=selected)
            .rev()
            .take(STEPS_FOR_INVARIANTS)
            .filter_map(|step| viewpoint.detail(step))
            .find(|detail| !detail.invariants.is_empty());
        let invariants = checked.map_or(&[][..], |detail| &detail.invariants);
        let verified = verdict_steps::verdict_step(state, selected);
        let until = verified.and_then(|step| viewpoint.detail(step)?.until.as_ref());

        // The last tool's output is in the timeline already.
        let fields = fields(viewpoint, selected).filter(|field| field.name != LAST_OUTPUT);
        Some(Self {
            conditions: conditions(invariants, until),
            fields: fields.take(MAX_FIELDS).collect(),
        })
    }

    /// What one step itself checked, and the whole state after it.
    pub fn of_step(viewpoint: Viewpoint<'a>, step: usize, detail: &'a Detail) -> Option<Self> {
        viewpoint.state.spec.program.as_ref()?;
        Some(Self {
            conditions: conditions(&detail.invariants, detail.until.as_ref()),
            fields: fields(viewpoint, step).take(MAX_FIELDS).collect(),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConditionEntry<'a> {
    /// The keyword that introduces it in the program.
    pub keyword: &'static str,
    /// On one line.
    pub source: String,
    pub holds: bool,
    /// The values that made it true or false.
    pub values: &'a str,
}

impl<'a> ConditionEntry<'a> {
    fn new(keyword: &'static str, condition: &'a Condition) -> Self {
        let source = text::head(&condition.source, MAX_SOURCE_BYTES);
        let words: Vec<&str> = source.split_whitespace().collect();
        Self {
            keyword,
            source: words.join(" "),
            holds: condition.holds,
            values: &condition.values,
        }
    }
}

fn conditions<'a>(
    invariants: &'a [Condition],
    until: Option<&'a Condition>,
) -> Vec<ConditionEntry<'a>> {
    let mut entries = Vec::new();
    for invariant in invariants {
        entries.push(ConditionEntry::new("invariant", invariant));
    }
    if let Some(until) = until {
        entries.push(ConditionEntry::new("until", until));
    }
    entries
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateField<'a> {
    pub name: &'a str,
    pub value: String,
    /// The value before the step, if the step changed it.
    pub was: Option<String>,
}

fn fields(viewpoint: Viewpoint<'_>, step: usize) -> impl Iterator<Item = StateField<'_>> {
    let before = &viewpoint.summary(step.saturating_sub(1)).vars;
    let after = viewpoint.summary(step).vars.as_object();
    after.into_iter().flatten().map(|(name, value)| {
        let changed_from = before.get(name).filter(|was| *was != value);
        StateField {
            name,
            value: on_one_line(value),
            was: changed_from.map(on_one_line),
        }
    })
}

fn on_one_line(value: &Value) -> String {
    text::headline(&value.to_string(), MAX_VALUE_CHARS)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::app::view::sketch::Sketch;
    use crate::domain::{Author, Event};

    fn set(state: Value) -> Event {
        let by = Author::Model;
        Event::StateSet { state, by }
    }

    #[test]
    fn a_field_that_the_step_changed_has_its_earlier_value() {
        let start = Sketch::new().then(set(json!({"count": 0, "name": "a"})));
        let sketch = start.step().then(set(json!({"count": 2, "name": "a"})));

        let earlier: Vec<_> = fields(sketch.live(), 1).map(|field| field.was).collect();
        assert_eq!(earlier, [Some("0".to_owned()), None]);
    }

    #[test]
    fn a_condition_s_source_is_put_on_one_line() {
        let condition = Condition {
            source: "state.a\n    && state.b".into(),
            holds: true,
            values: String::new(),
        };

        let entry = ConditionEntry::new("until", &condition);
        assert_eq!(entry.source, "state.a && state.b");
    }

    #[test]
    fn a_run_without_a_program_has_no_view_of_one() {
        assert_eq!(ProgramView::standing(Sketch::new().live()), None);
    }
}
