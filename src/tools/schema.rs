//! Checks a call's arguments against its tool's JSON schema.
//!
//! Whatever can be read in only one way is forgiven, since a refusal costs the model a step.

use serde_json::{Map, Number, Value};

use crate::domain::{ToolDef, json};

/// One argument alone fits too many tools to say which was meant.
const FEWEST_TELLING_ARGUMENTS: usize = 2;

/// One parameter of a tool, as its schema describes it.
pub struct Parameter<'tool> {
    pub name: &'tool str,
    /// `None` when the schema allows several types, and then the value is not checked.
    json_type: Option<&'tool str>,
    is_required: bool,
}

/// Returns the arguments with each under its proper name and of its proper type.
///
/// `other_names` are accepted for the parameters too, by position.
pub fn check(
    tool: &ToolDef,
    arguments: &Value,
    other_names: &[&str],
) -> Result<Map<String, Value>, String> {
    let mut fields = object(tool, arguments)?;
    for (position, parameter) in parameters(tool).iter().enumerate() {
        let name = parameter.name;
        let under_other_name = other_names
            .get(position)
            .and_then(|other| fields.get(*other));
        let value = fields.get(name).or(under_other_name);
        let Some(value) = value.filter(|value| !value.is_null()) else {
            if parameter.is_required {
                return Err(with_usage(tool, &format!("`{name}` is missing")));
            }
            continue;
        };
        let Some(json_type) = parameter.json_type else {
            continue;
        };
        let Some(value) = coerce(value, json_type) else {
            let problem = format!("`{name}` is not of type {json_type}");
            return Err(with_usage(tool, &problem));
        };
        fields.insert(name.to_owned(), value);
    }
    Ok(fields)
}

/// Checks only that the arguments are an object.
pub fn object(tool: &ToolDef, arguments: &Value) -> Result<Map<String, Value>, String> {
    let Value::Object(fields) = arguments else {
        let problem = "the arguments are not a valid JSON object";
        return Err(with_usage(tool, problem));
    };
    Ok(fields.clone())
}

/// Whether the arguments are just this tool's required ones, and enough of them to tell.
pub fn fits_exactly(tool: &ToolDef, arguments: &Value) -> bool {
    let Value::Object(given) = arguments else {
        return false;
    };
    let mut required = parameters(tool);
    required.retain(|parameter| parameter.is_required);
    given.len() >= FEWEST_TELLING_ARGUMENTS
        && given.len() == required.len()
        && required
            .iter()
            .all(|parameter| given.contains_key(parameter.name))
}

/// Such as `read_file(path, offset?, limit?)`.
pub fn signature(tool: &ToolDef) -> String {
    let mut names = Vec::new();
    for parameter in parameters(tool) {
        let mark = if parameter.is_required { "" } else { "?" };
        names.push(format!("{}{mark}", parameter.name));
    }
    format!("{}({})", tool.name, names.join(", "))
}

/// The tool's parameters, in the order of its schema.
pub fn parameters(tool: &ToolDef) -> Vec<Parameter<'_>> {
    let Some(properties) = tool.parameters["properties"].as_object() else {
        return Vec::new();
    };
    let required = json::list(&tool.parameters["required"]);
    let mut parameters = Vec::new();
    for (name, schema) in properties {
        parameters.push(Parameter {
            name,
            json_type: schema["type"].as_str(),
            is_required: required.iter().any(|required| required == name),
        });
    }
    parameters
}

/// A problem, followed by what a correct call looks like.
fn with_usage(tool: &ToolDef, problem: &str) -> String {
    format!("{problem}. Call {} with {}", signature(tool), usage(tool))
}

/// Such as `{"path": <string>, "limit": <integer>}`.
pub fn usage(tool: &ToolDef) -> String {
    let mut fields = Vec::new();
    for parameter in parameters(tool) {
        let json_type = parameter.json_type.unwrap_or("value");
        fields.push(format!("\"{}\": <{json_type}>", parameter.name));
    }
    format!("{{{}}}", fields.join(", "))
}

/// Whether arguments that fit one definition fit the `original` too, by their names and types.
pub fn can_stand_for(tool: &ToolDef, original: &ToolDef) -> bool {
    let (given, wanted) = (parameters(tool), parameters(original));
    let fits = |given: &Parameter, wanted: &Parameter| {
        let types = (given.json_type, wanted.json_type);
        let is_of_its_type = matches!(types, (_, None) | (Some("integer"), Some("number")));
        given.name == wanted.name && (is_of_its_type || types.0 == types.1)
    };
    let is_known = |one: &Parameter| wanted.iter().any(|other| fits(one, other));
    let is_given = |other: &Parameter| given.iter().any(|one| fits(one, other));
    // A tool that names no parameter may take any.
    wanted.is_empty()
        || (given.iter().all(is_known) && wanted.iter().filter(|it| it.is_required).all(is_given))
}

/// The value as this type, if it can mean nothing else.
fn coerce(value: &Value, json_type: &str) -> Option<Value> {
    match (json_type, value) {
        ("string", Value::String(_))
        | ("boolean", Value::Bool(_))
        | ("number", Value::Number(_))
        | ("array", Value::Array(_))
        | ("object", Value::Object(_)) => Some(value.clone()),
        ("string", Value::Number(_) | Value::Bool(_)) => Some(Value::String(value.to_string())),
        ("integer", Value::Number(number)) => whole_number(number),
        // Models often put quotes around a number, an array or an object.
        (_, Value::String(text)) => match serde_json::from_str(text) {
            Ok(Value::String(_)) | Err(_) => None,
            Ok(unquoted) => coerce(&unquoted, json_type),
        },
        _ => None,
    }
}

fn whole_number(number: &Number) -> Option<Value> {
    if !number.is_f64() {
        return Some(Value::Number(number.clone()));
    }
    let float = number.as_f64()?;
    if float.fract() == 0.0 {
        Some(Value::from(float as i64))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn head() -> ToolDef {
        ToolDef {
            name: "head".to_owned(),
            description: String::new(),
            parameters: json!({
                "properties": {"file": {"type": "string"}, "lines": {"type": "integer"}},
                "required": ["file"],
            }),
        }
    }

    #[test]
    fn a_value_that_can_mean_only_one_thing_is_converted() {
        assert_eq!(coerce(&json!("3"), "integer"), Some(json!(3)));
        assert_eq!(coerce(&json!(3.0), "integer"), Some(json!(3)));
        assert_eq!(coerce(&json!(3), "string"), Some(json!("3")));
        assert_eq!(coerce(&json!("[1]"), "array"), Some(json!([1])));
    }

    #[test]
    fn a_value_that_would_have_to_be_guessed_is_not() {
        assert_eq!(coerce(&json!(3.5), "integer"), None);
        assert_eq!(coerce(&json!("three"), "integer"), None);
        assert_eq!(coerce(&json!([1]), "string"), None);
    }

    #[test]
    fn a_missing_argument_is_answered_with_a_correct_call() {
        let refusal = check(&head(), &json!({"lines": 3}), &[]).unwrap_err();

        assert_eq!(
            refusal,
            "`file` is missing. \
             Call head(file, lines?) with {\"file\": <string>, \"lines\": <integer>}"
        );
    }

    #[test]
    fn an_argument_may_come_under_its_other_name() {
        let fields = check(&head(), &json!({"path": "a"}), &["path"]).unwrap();

        assert_eq!(fields["file"], "a");
    }
}
