//! `list_dir`: the names in one folder.

use std::sync::Arc;

use async_trait::async_trait;

use super::{BuiltIn, OTHER_NAMES_OF_PATH};
use crate::domain::{Result, Type};
use crate::tools::arguments::Arguments;
use crate::tools::paths::{resolve, unreadable};
use crate::tools::tool::{Behaviour, Callable, Observation, ToolContext};
use crate::workspace::Confined;

pub fn tool() -> BuiltIn {
    let behaviour = Behaviour::Reads(Arc::new(ListDir));
    BuiltIn::new("list_dir", "List a folder.", behaviour)
        .known_elsewhere_as(&["ls", "list", "list_directory", "list_files"])
        .optional("path", Type::String)
        .or_given_as(OTHER_NAMES_OF_PATH)
}

struct ListDir;

#[async_trait]
impl Callable for ListDir {
    async fn call(&self, arguments: &Arguments, context: &ToolContext<'_>) -> Result<Observation> {
        Ok(list(context.files, &arguments.text("path")))
    }
}

fn list(files: &Confined, path: &str) -> Observation {
    match files.list(&resolve(files, path)?) {
        Ok(names) if names.is_empty() => Ok("(empty folder)".to_owned()),
        Ok(names) => Ok(names.join("\n")),
        Err(cause) => Err(unreadable(files, path, &cause)),
    }
}
