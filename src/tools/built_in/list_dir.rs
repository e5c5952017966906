//! `list_dir`: the names in one folder.

use std::sync::Arc;

use async_trait::async_trait;

use super::BuiltIn;
use crate::domain::{Result, Type};
use crate::tools::arguments::Arguments;
use crate::tools::tool::{Behaviour, Callable, Observation, ToolContext};
use crate::tools::unreadable::unreadable;
use crate::workspace::Confined;

pub fn tool() -> BuiltIn {
    let behaviour = Behaviour::Reads(Arc::new(ListDir));
    BuiltIn::new("list_dir", "List a folder.", behaviour).optional("path", Type::String)
}

struct ListDir;

#[async_trait]
impl Callable for ListDir {
    async fn call(&self, arguments: &Arguments, context: &ToolContext<'_>) -> Result<Observation> {
        Ok(list(context.files, &arguments.text("path")))
    }
}

fn list(files: &Confined, path: &str) -> Observation {
    match files.list(&files.resolve(path)?) {
        Ok(names) if names.is_empty() => Ok("(empty folder)".to_owned()),
        Ok(names) => Ok(names.join("\n")),
        Err(cause) => Err(unreadable(path, &cause)),
    }
}
