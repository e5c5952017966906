//! One server of a live run. It is started with the run, and again whenever it has been lost.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::model::Tool;
use serde_json::Value;
use tokio::sync::Mutex;

use super::connection::{Connection, Failure};
use super::entry::{self, Entry, Place};
use super::file::Listing;
use super::observation;
use crate::domain::{Error, McpServer, McpTool, Result, Spec, ToolDef, WorkingCopy, text};
use crate::host::{self, Dirs, Launcher, Secrets};
use crate::tools::Observation;
use crate::tools::arguments::Arguments;

/// A short `--tool-timeout` is not meant for a start. The SDK alone waits 10 seconds for an old
/// server that passes over the new greeting in silence.
const LEAST_TIME_TO_START: Duration = Duration::from_secs(20);

const STARTED_AGAIN: &str =
    "[the server was started again or connected anew, and may have lost what it kept in memory]\n";

pub struct Server {
    listing: Listing,
    place: Place,
    disabled_tools: Vec<String>,
    workdir: PathBuf,
    /// Its own, because in the run's container each command ends all that it finds running.
    launcher: Launcher,
    time_limit: Duration,
    /// The variables that its entry names in vain.
    unset: BTreeSet<String>,
    /// The model has called an earlier process of it, and has not been told so yet.
    owes_a_notice: AtomicBool,
    /// `None` until it is started, and once it has been lost.
    connection: Mutex<Option<Connection>>,
}

impl Server {
    /// `None` for one that is left out, with a remark if the person would not expect that.
    pub fn of(
        listing: Listing,
        spec: &Spec,
        dirs: &Dirs,
        remarks: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let (name, file) = (&listing.name, listing.file.display());
        let mut unset = BTreeSet::new();
        let fill = |text: &str| {
            let text = entry::expand(text, |name| std::env::var(name).ok(), &mut unset);
            match &spec.copy {
                Some(copy) => in_the_copy(text, copy),
                None => text,
            }
        };
        let entry = Entry::of(&listing.json, fill)
            .map_err(|error| error.context(format!("the MCP server `{name}` in {file}")))?;
        let (place, disabled_tools) = match entry {
            Entry::Usable {
                place,
                disabled_tools,
            } => (place, disabled_tools),
            Entry::Disabled => return Ok(None),
            Entry::Foreign(transport) => {
                remarks.push(format!(
                    "the MCP server `{name}` is left out: its type is `{transport}`, \
                     and we speak stdio and http"
                ));
                return Ok(None);
            }
        };
        Secrets::add_of_a_server(place.keys());
        let server = Self {
            listing,
            place,
            disabled_tools,
            owes_a_notice: AtomicBool::new(false),
            workdir: spec.workdir.clone(),
            launcher: Launcher::new(spec, dirs),
            time_limit: Duration::from_millis(spec.tool_timeout_ms),
            unset,
            connection: Mutex::default(),
        };
        remarks.extend(server.about_unset_variables());
        Ok(Some(server))
    }

    pub fn name(&self) -> &str {
        &self.listing.name
    }

    /// Gives the tools that it lists.
    pub async fn start(&self) -> Result<Vec<Tool>> {
        let connection = self.connect().await.map_err(|cause| {
            let file = self.listing.file.display();
            let fix = self.about_unset_variables().unwrap_or(format!(
                "correct its entry in {file}, or add \"disabled\": true to it"
            ));
            Error::input(self.fit_to_show(&cause)).help(fix)
        })?;
        let tools = connection.tools.clone();
        *self.connection.lock().await = Some(connection);
        Ok(tools)
    }

    pub async fn call(&self, tool: &str, arguments: &Arguments) -> Observation {
        let mut slot = self.connection.lock().await;
        if let Some(lost) = slot.take_if(|it| it.is_lost()) {
            lost.close(String::new()).await;
        }
        let connection = match &mut *slot {
            Some(connection) => connection,
            None => {
                let connection = self.connect().await.map_err(|it| self.fit_to_show(&it))?;
                self.note_a_new_start();
                slot.insert(connection)
            }
        };
        let is_new = self.owes_a_notice.swap(false, Ordering::Relaxed);
        let preface = if is_new { STARTED_AGAIN } else { "" };
        let fields = arguments.fields().clone();
        let observation = match connection.call(tool, fields, self.time_limit).await {
            Ok(result) => observation::of(&result),
            Err(Failure::Refused(words)) => Err(words),
            Err(Failure::Lost(mut cause)) => {
                if let Some(lost) = slot.take() {
                    cause = lost.close(cause).await;
                }
                Err(format!(
                    "the MCP server `{}` is lost: {cause}\n\
                     This call may have taken effect. The next one tries the server afresh.",
                    self.name()
                ))
            }
        };
        let shown = |words: String| format!("{preface}{}", self.fit_to_show(&words));
        observation.map(shown).map_err(shown)
    }

    /// Has its next result say that it may not remember the calls before.
    pub fn note_a_new_start(&self) {
        self.owes_a_notice.store(true, Ordering::Relaxed);
    }

    async fn connect(&self) -> Result<Connection, String> {
        let limit = self.time_limit.max(LEAST_TIME_TO_START);
        let opened = Connection::open(&self.place, &self.workdir, &self.launcher, limit).await;
        opened.map_err(|cause| format!("the MCP server `{}` did not start: {cause}", self.name()))
    }

    /// What a run keeps of it. `names` are those that other tools have taken.
    pub fn record(&self, listed: &[Tool], names: &mut BTreeSet<String>) -> McpServer {
        let is_wanted = |tool: &&Tool| self.disabled_tools.iter().all(|it| *it != tool.name);
        let wanted = listed.iter().filter(is_wanted);
        McpServer {
            name: self.listing.name.clone(),
            file: self.listing.file.clone(),
            sha256: self.listing.sha256(),
            is_remote: matches!(self.place, Place::Remote(_)),
            tools: wanted.map(|tool| self.offer(tool, names)).collect(),
        }
    }

    fn offer(&self, tool: &Tool, names: &mut BTreeSet<String>) -> McpTool {
        // Two names that a program would spell alike count as one.
        let is_taken = |name: &str| names.contains(&name.replace('-', "_"));
        let name = McpTool::name_for(&self.listing.name, &tool.name, is_taken);
        names.insert(name.replace('-', "_"));

        // Some providers refuse a schema that names its dialect, or that lacks one of the others.
        let mut schema = (*tool.input_schema).clone();
        schema.shift_remove("$schema");
        schema.entry("type").or_insert("object".into());
        schema
            .entry("properties")
            .or_insert(Value::Object(Default::default()));

        McpTool {
            own_name: tool.name.to_string(),
            definition: ToolDef {
                name,
                description: self.fit_to_show(tool.description.as_deref().unwrap_or_default()),
                parameters: Value::Object(schema),
            },
        }
    }

    fn fit_to_show(&self, words: &str) -> String {
        text::plain_keeping_tabs(&Secrets::from_env().scrub(words))
    }

    fn about_unset_variables(&self) -> Option<String> {
        let variables = Vec::from_iter(self.unset.iter().map(String::as_str)).join(", ");
        let name = &self.listing.name;
        let remark = format!("the entry of the MCP server `{name}` needs {variables} to be set");
        (!self.unset.is_empty()).then_some(remark)
    }
}

/// A server that is told where the project is has to work on the run's copy of it. But a program
/// that is installed in an ignored folder may be only in the original.
fn in_the_copy(text: String, copy: &WorkingCopy) -> String {
    let moved = copy.relocate(&text);
    let is_a_program = |path: &str| host::find_program(path).is_some();
    if moved != text && is_a_program(&text) && !is_a_program(&moved) {
        return text;
    }
    moved
}
