//! Understands a call that is made in the words of another agent's tools.
//!
//! Models are trained on those, and a refusal costs them a step. Only what can mean one thing is
//! translated, and the model is told of each liberty, as of each argument that does nothing.

use serde_json::{Map, Value};

use super::arguments::ArgumentBinding;
use super::built_in::{BuiltIn, built_in};
use super::schema;
use super::tool::Tool;
use crate::domain::{Call, Effect, text};

/// Arguments that would have limited or redirected a change, so that it is unsafe without them.
const SAFEGUARDS: &[&str] = &[
    "append",
    "cwd",
    "workdir",
    "directory",
    "dry_run",
    "line",
    "start_line",
    "end_line",
    "insert_line",
    "offset",
    "mode",
];

/// What other agents' `read_file` takes in place of a number of lines.
const LAST_LINE: &[&str] = &["end_line", "line_end", "to_line", "end"];

/// What a model puts in place of a name can be of any length.
const MAX_QUOTED_NAME: usize = 40;

/// A call in our own words.
pub struct Translation {
    pub arguments: Value,
    /// For the end of the observation.
    pub remarks: Vec<String>,
}

/// Whether two names differ at most as `old_string` and `oldString` do.
pub fn is_same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let letters = name.chars().filter(|letter| !matches!(letter, '_' | '-'));
        letters.map(|letter| letter.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

/// The built-in tool that does this tool's work, unless a closure or a program's body does.
pub fn built_in_behind(tool: &Tool) -> Option<BuiltIn> {
    let is_built_in = matches!(tool.binding, ArgumentBinding::ByPosition { .. });
    built_in(&tool.definition.name).filter(|_| is_built_in)
}

/// The error is what the model is told.
pub fn translate(call: &Call, tool: &Tool) -> Result<Translation, String> {
    let mut remarks = Vec::new();
    if call.name != tool.definition.name {
        remarks.push(taken_for(&call.name, &tool.definition.name));
    }
    let Value::Object(mut fields) = call.arguments.clone() else {
        let arguments = call.arguments.clone();
        return Ok(Translation { arguments, remarks });
    };
    let parameters = schema::parameters(&tool.definition);
    let mut known: Vec<&str> = parameters.iter().map(|it| it.name).collect();

    if let Some(built_in) = built_in_behind(tool) {
        for (position, name) in known.iter().enumerate() {
            let means_it = |given: &str| built_in.parameter_goes_by(position, given);
            remarks.extend(rename(&mut fields, name, &known, means_it)?);
        }
        remarks.extend(reshape(&mut fields, built_in.name));
        known.extend(built_in.parameter_names().iter().take(parameters.len()));
    }
    // A closure and a program's state are handed every argument, and judge them for themselves.
    if let ArgumentBinding::ByPosition { .. } | ArgumentBinding::Typed(_) = tool.binding {
        remarks.extend(account_for_unknown(&fields, &known, tool)?);
    }
    let arguments = Value::Object(fields);
    Ok(Translation { arguments, remarks })
}

fn rename(
    fields: &mut Map<String, Value>,
    name: &str,
    taken: &[&str],
    means_it: impl Fn(&str) -> bool,
) -> Result<Vec<String>, String> {
    let mut others: Vec<String> = fields.keys().cloned().collect();
    others.retain(|given| !taken.contains(&given.as_str()) && means_it(given));
    let mut remarks = Vec::new();
    for given in others {
        let Some(value) = fields.shift_remove(&given).filter(|it| !it.is_null()) else {
            continue;
        };
        if fields
            .get(name)
            .is_some_and(|it| !it.is_null() && *it != value)
        {
            return Err(format!("`{given}` and `{name}` differ; give only `{name}`"));
        }
        fields.insert(name.to_owned(), value);
        remarks.push(taken_for(&given, name));
    }
    Ok(remarks)
}

/// Values that come in another form than ours.
fn reshape(fields: &mut Map<String, Value>, tool: &str) -> Option<String> {
    match tool {
        "read_file" => last_line_to_limit(fields),
        "write_file" => json_to_text(fields),
        "shell" => words_to_command(fields),
        _ => None,
    }
}

fn last_line_to_limit(fields: &mut Map<String, Value>) -> Option<String> {
    let is_last_line = |given: &&String| LAST_LINE.iter().any(|name| is_same_name(given, name));
    let given = fields.keys().find(is_last_line)?.clone();
    let number = |name: &str| match fields.get(name)? {
        Value::String(quoted) => quoted.parse().ok(),
        value => value.as_u64(),
    };
    if number("limit").is_some() {
        return None;
    }
    let first = number("offset").unwrap_or(1).max(1);
    let limit = number(&given)?.checked_sub(first)? + 1;
    fields.shift_remove(&given);
    fields.insert("limit".to_owned(), limit.into());
    Some(format!("`{given}` was taken for `limit` {limit}"))
}

fn json_to_text(fields: &mut Map<String, Value>) -> Option<String> {
    let is_json_file = fields.get("path")?.as_str()?.contains(".json");
    let content = fields.get_mut("content")?;
    // In any other file, a list may as well be its lines.
    if !(content.is_object() || (content.is_array() && is_json_file)) {
        return None;
    }
    *content = format!("{content:#}\n").into();
    Some("`content` was written as JSON".to_owned())
}

fn words_to_command(fields: &mut Map<String, Value>) -> Option<String> {
    let command = fields.get_mut("command")?;
    let words: Option<Vec<&str>> = command.as_array()?.iter().map(Value::as_str).collect();
    *command = match words?[..] {
        [line] => line.into(),
        ref words => shlex::try_join(words.iter().copied()).ok()?.into(),
    };
    Some("the list in `command` was taken for its words".to_owned())
}

fn account_for_unknown(
    fields: &Map<String, Value>,
    known: &[&str],
    tool: &Tool,
) -> Result<Vec<String>, String> {
    let signature = schema::signature(&tool.definition);
    let mut remarks = Vec::new();
    for (given, value) in fields {
        if known.contains(&given.as_str()) || value.is_null() {
            continue;
        }
        let is_a_safeguard = SAFEGUARDS.iter().any(|name| is_same_name(given, name));
        let given = text::headline(given, MAX_QUOTED_NAME);
        if is_a_safeguard && !asks_for_the_usual(value) && tool.behaviour.effect() != Effect::Reads
        {
            return Err(format!(
                "there is no argument `{given}`, so nothing was done. Call {signature}"
            ));
        }
        remarks.push(format!("`{given}` was ignored, as {signature} has none"));
    }
    Ok(remarks)
}

fn asks_for_the_usual(value: &Value) -> bool {
    *value == false || matches!(value.as_str(), Some("" | "." | "w" | "overwrite"))
}

fn taken_for(given: &str, name: &str) -> String {
    let given = text::headline(given, MAX_QUOTED_NAME);
    format!("`{given}` was taken for `{name}`")
}
