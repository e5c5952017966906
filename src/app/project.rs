//! `spinloop.toml`: the options that a team shares, which count once the person trusts them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;

use super::{App, Trust};
use crate::domain::{Context, Error, PROJECT_FILE, Result, text};
use crate::host::{self, Dirs};
use crate::options::{McpOptions, Options};

/// Far more than anyone writes by hand, or would read before trusting it.
const MAX_FILE_MIB: u64 = 1;

/// These say where the person's code and keys are sent, at what price, and what runs scripts.
const PERSONAL_KEYS: [&str; 7] = [
    "quickjs",
    "endpoints",
    "providers",
    "prices",
    "price",
    "pass_env",
    "ollama",
];

#[derive(Clone, Debug)]
pub struct ProjectFile {
    pub path: PathBuf,
    pub text: String,
    pub(super) options: Options,
    pub(super) default_model: Option<String>,
}

impl ProjectFile {
    /// The file in a workdir that the person has named. Without one it is the nearest above the
    /// current folder, within its repository.
    pub fn find(workdir: Option<&Path>) -> Result<Option<Self>> {
        // A workdir that does not exist is refused later, in better words.
        let Ok(start) = workdir.unwrap_or(Path::new(".")).canonicalize() else {
            return Ok(None);
        };
        let root = host::project_root(&start).filter(|root| workdir.is_none() || *root == start);
        root.map(Self::read).transpose()
    }

    fn read(root: &Path) -> Result<Self> {
        let path = root.join(PROJECT_FILE);
        let text = host::fs::read_text(&path, "the project's file", MAX_FILE_MIB)?;
        let mut options = parse(&text).map_err(|error| error.context(path.display()))?;
        // Its commands and paths are written for its own folder.
        options.place.workdir = Some(root.to_owned());
        options.instructions = options.instructions.map(|file| root.join(file));
        for path in options
            .place
            .allow_write
            .iter_mut()
            .chain(&mut options.mcp.mcp)
        {
            *path = root.join(&path);
        }
        let models = options
            .model
            .model
            .iter_mut()
            .chain(&mut options.gate.judge_model);
        for model in models.chain(&mut options.settings.next_model) {
            if let Some(script) = model.strip_prefix("script:") {
                *model = format!("script:{}", root.join(script).display());
            }
        }
        Ok(Self {
            default_model: options.model.model.take(),
            path,
            text,
            options,
        })
    }

    pub fn trust(&self, dirs: &Dirs) -> Trust {
        Trust::of(&self.path, &self.text, dirs)
    }

    /// Trusts the present contents, in this folder only.
    pub fn accept(&self, dirs: &Dirs) -> Result<()> {
        Trust::give(&self.path, &self.text, dirs)
    }
}

impl App {
    /// The same app, with a project's options over the config's. The caller has seen to its trust.
    pub fn in_project(&self, project: ProjectFile) -> Self {
        Self {
            project: Some(project),
            ..self.clone()
        }
    }

    /// For a run that has nothing to do with the current folder, such as a demo.
    pub(super) fn outside_any_project(&self) -> Self {
        let mut app = self.clone();
        app.project = None;
        // The person's image is for their own projects, and may lack what a demo runs.
        app.config.options.place.container = None;
        app.config.options.mcp = McpOptions::default();
        app.project_servers = None;
        app
    }
}

fn parse(text: &str) -> Result<Options> {
    let keys: HashMap<String, IgnoredAny> = toml::from_str(text).or_input("it is broken")?;
    let known = Options::keys();
    let Some(key) = keys.keys().filter(|key| !known.contains(key)).min() else {
        return Options::from_toml(text).or_input("it is broken");
    };
    if PERSONAL_KEYS.contains(&key.as_str()) {
        let cause = format!("a project cannot set `{key}`");
        return Err(Error::input(cause).help("that is for each person's flags and config"));
    }
    let fix = match text::nearest(key, known.iter().map(String::as_str)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the keys are {}", known.join(", ")),
    };
    Err(Error::input(format!("there is no key `{key}`")).help(fix))
}
