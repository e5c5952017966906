//! Which files the model may not change, because they are what checks its work.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::domain::{Context, Files, Result, Spec};
use crate::state::{Drift, RunState};

const TEST_FOLDERS: [&str; 5] = ["tests", "test", "__tests__", "spec", "testdata"];
const RUNNER_CONFIGS: [&str; 9] = [
    "conftest.py",
    "pytest.ini",
    "pytest.toml",
    "tox.ini",
    "mypy.ini",
    "ruff.toml",
    "nextest.toml",
    "sitecustomize.py",
    "phpunit.xml",
];

pub struct Protection {
    /// The defaults guard a gate's commands, so without one they are off.
    defaults: bool,
    scripts: Vec<String>,
    /// The paths that are named outright, which need watching even when they are ignored.
    pub watched: Vec<String>,
    protect: GlobSet,
    unprotect: GlobSet,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Named by `--protect`: not changed, and not created either.
    Named,
    /// Lines may be added.
    Test,
    /// A runner's settings, or the gate's script.
    Fixed,
}

impl Protection {
    pub fn new(spec: &Spec) -> Result<Self> {
        let program = spec.program.iter();
        let judging = program.flat_map(|program| {
            program.tools.iter().filter(|tool| {
                program
                    .until
                    .iter()
                    .any(|until| until.tools().any(|name| name == tool.name))
            })
        });
        let commands: Vec<_> = spec
            .commands()
            .chain(judging.filter_map(|tool| tool.body.as_deref()))
            .collect();
        let scripts: Vec<_> = commands
            .iter()
            .flat_map(|command| super::commands::scripts(command, &spec.workdir))
            .collect();
        let inside = |patterns: &[String]| -> Vec<String> {
            let below = |pattern: &String| {
                Some(format!(
                    "/{}",
                    std::path::Path::new(pattern)
                        .strip_prefix(&spec.workdir)
                        .ok()?
                        .display()
                ))
            };
            patterns
                .iter()
                .map(|pattern| below(pattern).unwrap_or_else(|| pattern.clone()))
                .collect()
        };
        let (protect, unprotect) = (inside(&spec.protect), inside(&spec.unprotect));
        let named = protect.iter().map(|pattern| {
            pattern
                .trim_start_matches("./")
                .trim_start_matches('/')
                .to_owned()
        });
        let watched = named
            .filter(|path| !path.contains(".."))
            .chain(scripts.clone())
            .collect();
        Ok(Self {
            defaults: !commands.is_empty(),
            scripts,
            watched,
            protect: globs(&protect)?,
            unprotect: globs(&unprotect)?,
        })
    }

    fn kind(&self, path: &str, state: &RunState) -> Option<Kind> {
        match default_kind(path) {
            _ if self.is_lifted(path, state) => None,
            _ if self.protect.is_match(path) => Some(Kind::Named),
            Some(kind) if self.defaults => Some(kind),
            _ => self
                .scripts
                .iter()
                .any(|script| script == path)
                .then_some(Kind::Fixed),
        }
    }

    fn is_lifted(&self, path: &str, state: &RunState) -> bool {
        self.unprotect.is_match(path) || state.released.iter().any(|released| released == path)
    }

    pub fn covers(&self, path: &str, state: &RunState) -> bool {
        self.kind(path, state).is_some()
    }

    /// Whether a file that the person left as `original` may hold `now`.
    pub fn allows(
        &self,
        path: &str,
        original: Option<&[u8]>,
        now: Option<&[u8]>,
        state: &RunState,
    ) -> bool {
        match (self.kind(path, state), original, now) {
            (Some(Kind::Test), Some(original), Some(now)) => only_adds_lines(original, now),
            (None, ..) | (Some(Kind::Test | Kind::Fixed), None, _) => true,
            _ => original == now,
        }
    }

    /// The person has let the model change tests, and it has, so earlier counts no longer bind.
    pub fn tests_were_the_task(&self, state: &RunState) -> bool {
        state
            .files
            .drift()
            .keys()
            .any(|path| self.is_lifted(path, state))
    }

    /// What to swap in so that a green gate is confirmed without the model's additions to it.
    pub fn originals(&self, state: &RunState) -> Files {
        let touched: Vec<_> = state
            .files
            .drift()
            .iter()
            .filter_map(|(path, drift)| Some((path, drift, self.kind(path, state)?)))
            .collect();
        // New settings can switch tests off, and new tests can stand in for the ones that failed.
        let is_new = |drift: &Drift| drift.original.is_none();
        let new_settings = state.protected_files > 0
            && touched
                .iter()
                .any(|(_, drift, kind)| is_new(drift) && *kind == Kind::Fixed);
        let had_failures = state
            .gate
            .expected
            .iter()
            .flatten()
            .any(|tally| tally.failed > 0 && !tally.broken);
        let goes_aside = |path: &str, drift| {
            !is_new(drift) || new_settings || had_failures && is_named_as_test(path)
        };
        let wanted = touched
            .into_iter()
            .filter(|(path, drift, _)| goes_aside(path, drift));
        wanted
            .map(|(path, Drift { original, .. }, _)| (path.clone(), original.clone()))
            .collect()
    }
}

fn default_kind(path: &str) -> Option<Kind> {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let config_stems = [
        "jest.config.",
        "jest.setup.",
        "vitest.config.",
        "vitest.setup.",
        ".mocharc.",
    ];
    if RUNNER_CONFIGS.contains(&name.trim_start_matches('.'))
        || config_stems.iter().any(|start| name.starts_with(start))
    {
        return Some(Kind::Fixed);
    }
    (is_named_as_test(path)
        || folders
            .split('/')
            .any(|folder| TEST_FOLDERS.contains(&folder)))
    .then_some(Kind::Test)
}

fn is_named_as_test(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = name.split('.').next().unwrap_or(name);
    let is_data = [".txt", ".md", ".log", ".json", ".csv"]
        .iter()
        .any(|end| name.ends_with(end));
    let named = stem.starts_with("test_")
        || ["_test", "_tests", "_spec"]
            .iter()
            .any(|end| stem.ends_with(end))
        || [".test.", ".spec."]
            .iter()
            .any(|middle| name.contains(middle))
        || ["test", "tests"].contains(&stem);
    named && !is_data
}

fn only_adds_lines(original: &[u8], now: &[u8]) -> bool {
    let mut now = now.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end);
    let mut kept = original
        .split(|byte| *byte == b'\n')
        .map(<[u8]>::trim_ascii_end)
        .filter(|line| !line.is_empty());
    kept.all(|line| now.any(|candidate| candidate == line))
}

/// As in `.gitignore`, a pattern without a slash matches at any depth, and a folder covers what is in it.
pub fn globs(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for given in patterns {
        let pattern = given.trim_end_matches('/');
        let anchored = pattern.trim_start_matches("./").trim_start_matches('/');
        let pattern = if pattern.contains('/') {
            anchored.to_owned()
        } else {
            format!("**/{pattern}")
        };
        for pattern in [format!("{pattern}/**"), pattern] {
            let glob = GlobBuilder::new(&pattern)
                .literal_separator(true)
                .build()
                .map_err(|error| error.kind().clone());
            set.add(glob.or_input(format_args!(
                "`{given}` is not a glob like tests/** or *.snap"
            ))?);
        }
    }
    set.build().or_input("the globs cannot be combined")
}
