//! Reads a file of servers, in the `mcpServers` form that most agents share.

use std::path::{Path, PathBuf};

use jsonc_parser::{ParseOptions, parse_to_serde_value};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::domain::{Context, Error, Result};
use crate::host;

/// Far more than anyone writes by hand.
const MAX_FILE_MIB: u64 = 1;

const EXAMPLE: &str = r#"{"mcpServers": {"git": {"command": "uvx", "args": ["mcp-server-git"]}}}"#;

/// A server as a file has it.
pub struct Listing {
    pub name: String,
    pub file: PathBuf,
    pub json: Value,
}

impl Listing {
    /// It does not depend on the order of the keys, or on the file's layout.
    pub fn sha256(&self) -> String {
        let mut json = self.json.clone();
        json.sort_all_objects();
        host::sha256(json.to_string().as_bytes())
    }
}

#[derive(Deserialize)]
struct Contents {
    /// The other name is that of VS Code.
    #[serde(rename = "mcpServers", alias = "servers")]
    servers: Map<String, Value>,
}

pub fn read(file: &Path) -> Result<Vec<Listing>> {
    let text = host::fs::read_text(file, "the file of MCP servers", MAX_FILE_MIB)?;
    let parsed: Result<Contents, _> = parse_to_serde_value(&text, &ParseOptions::default());
    let contents = parsed
        .or_input(format_args!("{} is broken", file.display()))
        .map_err(|error: Error| error.help(format!("it should look like {EXAMPLE}")))?;

    let listing = |(name, json)| Listing {
        name,
        file: file.to_owned(),
        json,
    };
    Ok(contents.servers.into_iter().map(listing).collect())
}
