//! Turns a typed function into a tool: a schema for the model, and a function that takes JSON.

use std::fmt::Display;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::domain::{Error, MAX_TOOL_NAME_BYTES, Result, ToolDef};
use crate::tools::ToolFn;

/// Describes a tool that takes an `Arguments`, and refuses one that a provider would.
pub(super) fn definition<Arguments: JsonSchema>(name: &str, description: &str) -> Result<ToolDef> {
    let parameters = schema_of::<Arguments>();
    if !is_plain(name) || parameters["type"] != "object" {
        return Err(Error::input(format!("`{name}` cannot be a tool")).help(
            "name it with ASCII letters, digits and `_`, \
             and have it take a struct with named fields",
        ));
    }
    Ok(ToolDef {
        name: name.to_owned(),
        description: description.to_owned(),
        parameters,
    })
}

/// Has a function take its argument as JSON. The model is told where a wrong one went wrong.
pub(super) fn on_json<Arguments, Success, Failure>(
    mut function: impl FnMut(Arguments) -> Result<Success, Failure> + Send + 'static,
) -> ToolFn
where
    Arguments: DeserializeOwned,
    Success: Display,
    Failure: Display,
{
    Box::new(move |arguments: Value| {
        let arguments = serde_path_to_error::deserialize(arguments)
            .map_err(|wrong| format!("a wrong argument at {wrong}"))?;
        match function(arguments) {
            Ok(output) => Ok(output.to_string()),
            Err(error) => Err(error.to_string()),
        }
    })
}

/// A schema in one piece, because not every provider follows references.
fn schema_of<Arguments: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft07();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let generator = settings.into_generator();
    let mut schema = generator.into_root_schema_for::<Arguments>().to_value();
    // The title is the Rust type's name, which tells the model nothing.
    if let Some(fields) = schema.as_object_mut() {
        fields.shift_remove("title");
    }
    schema
}

fn is_plain(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    (1..=MAX_TOOL_NAME_BYTES).contains(&name.len()) && name.bytes().all(is_allowed)
}
