//! `run_javascript`: code that the model writes, which runs in WebAssembly and so needs no consent.

use std::sync::Arc;

use async_trait::async_trait;

use super::BuiltIn;
use crate::domain::{FileAccess, Result, Spec, Type, text};
use crate::tools::arguments::Arguments;
use crate::tools::tool::{Behaviour, Sandboxed, ToolContext};
use crate::tools::wasm::Exited;
use crate::tools::{Draft, Drafted};

pub const NAME: &str = "run_javascript";

const WITH_FILES: &str = "Run JavaScript to count, parse or transform files, and see what it \
    prints. It runs in strict mode and is not Node.js: there are no packages, network or \
    commands. Use print(value), readFile(path) -> UTF-8 text, writeFile(path, text), \
    removeFile(path), renameFile(from, to), and listFiles(folder) -> the paths of the files \
    below it that git does not ignore. None is async. If the code throws, no file is changed.";
const WITHOUT_FILES: &str = "Run JavaScript, and see what it prints with print(value). It \
    runs in strict mode and is not Node.js: there are no packages, files, network or commands.";

/// The report of a call names this many changed files, and counts the rest.
const PATHS_NAMED: usize = 20;

pub fn tool() -> BuiltIn {
    granted(FileAccess::Write, WITH_FILES)
}

/// For a loop that has no file tools.
pub fn without_files() -> BuiltIn {
    granted(FileAccess::None, WITHOUT_FILES)
}

fn granted(access: FileAccess, description: &'static str) -> BuiltIn {
    let behaviour = Behaviour::Sandboxed(access, Arc::new(RunJavaScript { access }));
    BuiltIn::new(NAME, description, behaviour)
        .known_elsewhere_as(&["javascript", "js", "run_js", "execute_javascript"])
        .required("code", Type::String)
        .or_given_as(&["script", "source", "javascript"])
}

/// Whether the run has this tool: by `--scripts`, or in a program by its declaration.
pub fn offers_javascript(spec: &Spec) -> bool {
    let is_asked_for = match &spec.program {
        Some(program) => {
            let mut tools = program.tools.iter();
            tools.any(|tool| tool.name == NAME && !tool.has_body())
        }
        None => spec.scripts,
    };
    is_asked_for && !spec.is_closure(NAME)
}

struct RunJavaScript {
    access: FileAccess,
}

#[async_trait]
impl Sandboxed for RunJavaScript {
    async fn call(&self, arguments: &Arguments, context: &ToolContext<'_>) -> Result<Drafted> {
        let code = arguments.text("code");
        let modules = context.modules;
        Ok(
            match modules.run_javascript(&code, self.access, context).await? {
                Ok(exited) if exited.status == 0 => succeeded(exited),
                Ok(exited) => Err(exited.complaint()).into(),
                Err(failure) => Err(failure.to_string()).into(),
            },
        )
    }
}

fn succeeded(exited: Exited) -> Drafted {
    let mut lines = vec![exited.printed.to_string()];
    lines.extend(report("wrote", &exited.drafts, |it| it.contents.is_some()));
    lines.extend(report("removed", &exited.drafts, |it| {
        it.contents.is_none()
    }));
    lines.retain(|line| !line.is_empty());
    if lines.is_empty() {
        lines.push("(it printed nothing; use print)".to_owned());
    }
    Drafted {
        observation: Ok(lines.join("\n")),
        drafts: exited.drafts,
    }
}

fn report(verb: &str, drafts: &[Draft], is_meant: fn(&&Draft) -> bool) -> Option<String> {
    let paths: Vec<&String> = drafts.iter().filter(is_meant).map(|it| &it.path).collect();
    (!paths.is_empty()).then(|| format!("[{verb} {}]", text::some_of(paths, PATHS_NAMED)))
}
