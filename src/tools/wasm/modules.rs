//! The code of a run's WebAssembly tools. A run that has none loads nothing.

use std::collections::HashMap;
use std::path::Path;

use super::job::{Exited, Failure, Job};
use super::runtime::{self, Command};
use super::{helper, javascript};
use crate::domain::{Error, FileAccess, Helper, HelperKind, Result, Spec};
use crate::host::Dirs;
use crate::tools::ToolContext;
use crate::tools::built_in::offers_javascript;

/// A module's memory, where `[resources]` does not limit it.
const DEFAULT_MEMORY_MIB: u64 = 256;

pub struct Modules {
    quickjs: Option<Command>,
    /// The helpers, each by its hash.
    commands: HashMap<String, Command>,
    scripts: HashMap<String, String>,
    memory_mib: u64,
}

/// Whether any tool of the run is a module.
pub fn uses_modules(spec: &Spec) -> bool {
    offers_javascript(spec) || spec.helpers().next().is_some()
}

impl Modules {
    /// `quickjs` is where that module is, if the run turns out to need it.
    pub fn load(spec: &Spec, dirs: &Dirs, quickjs: &Path) -> Result<Self> {
        let mut modules = Self {
            quickjs: None,
            commands: HashMap::new(),
            scripts: HashMap::new(),
            memory_mib: spec.sandbox.memory_mib.unwrap_or(DEFAULT_MEMORY_MIB),
        };
        if !uses_modules(spec) {
            return Ok(modules);
        }
        runtime::check_is_built_in()?;
        for helper in spec.helpers() {
            let doing = format!("cannot use the helper {}", helper.path.display());
            modules.add(helper, dirs).map_err(|it| it.context(doing))?;
        }
        if offers_javascript(spec) || !modules.scripts.is_empty() {
            modules.quickjs = Some(javascript::load_quickjs(quickjs)?);
        }
        Ok(modules)
    }

    fn add(&mut self, helper: &Helper, dirs: &Dirs) -> Result<()> {
        let contents = helper::pinned_contents(helper, dirs)?;
        let hash = helper.sha256.clone();
        match helper.kind {
            HelperKind::Wasm => {
                self.commands.insert(hash, Command::compile(&contents)?);
            }
            HelperKind::Script => {
                let source = String::from_utf8_lossy(&contents).into_owned();
                self.scripts.insert(hash, source);
            }
        }
        Ok(())
    }

    /// Runs a helper of the spec, with `input` on its standard input.
    pub async fn run_helper(
        &self,
        helper: &Helper,
        input: String,
        context: &ToolContext<'_>,
    ) -> Result<Result<Exited, Failure>> {
        let name = helper.path.file_name().unwrap_or_default();
        let name = name.to_string_lossy();
        let mut job = self.job(helper.files, context);
        job.input = input.into_bytes();
        match helper.kind {
            HelperKind::Wasm => {
                job.arguments.push(name.into_owned());
                loaded(self.commands.get(&helper.sha256))?.run(job).await
            }
            HelperKind::Script => {
                let source = loaded(self.scripts.get(&helper.sha256))?;
                let quickjs = loaded(self.quickjs.as_ref())?;
                javascript::run(quickjs, &name, source, context.checkpointed, job).await
            }
        }
    }

    /// Runs JavaScript that the model has written.
    pub async fn run_javascript(
        &self,
        source: &str,
        access: FileAccess,
        context: &ToolContext<'_>,
    ) -> Result<Result<Exited, Failure>> {
        let job = self.job(access, context);
        let quickjs = loaded(self.quickjs.as_ref())?;
        javascript::run(quickjs, "code.js", source, context.checkpointed, job).await
    }

    pub fn has_scripts(&self) -> bool {
        self.quickjs.is_some()
    }

    fn job<'run>(&self, access: FileAccess, context: &ToolContext<'run>) -> Job<'run> {
        Job {
            arguments: Vec::new(),
            input: Vec::new(),
            attachments: Vec::new(),
            workdir: context.files,
            access,
            time_limit: context.time_limit,
            memory_mib: self.memory_mib,
        }
    }
}

/// The tools and the modules come from one spec, so only a fault of ours can make this fail.
fn loaded<Code>(code: Option<Code>) -> Result<Code> {
    code.ok_or_else(|| Error::failed("a tool's module was never loaded"))
}
