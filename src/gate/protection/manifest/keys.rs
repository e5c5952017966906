//! Which keys of each manifest decide what the gate checks.

use serde_json::Value;

use super::{Key, Manifest};
use crate::gate::protection::reach::Reach;

/// A key's names, each of which may end in `*`. All that is under a matching key is protected.
pub type Pattern = Vec<String>;

/// A table that one tool reads, and the tool if the table counts only where the gate may run it.
type Table = (&'static str, Option<&'static str>);

const PACKAGE: &[Table] = &[
    ("jest", None),
    ("mocha", None),
    ("ava", None),
    ("tap", None),
    ("jasmine", None),
    ("nyc", Some("nyc")),
    ("c8", Some("c8")),
    ("eslintConfig", Some("eslint")),
    ("eslintIgnore", Some("eslint")),
    ("xo", Some("xo")),
    ("standard", Some("standard")),
];

const PYPROJECT: &[Table] = &[
    ("tool.pytest", None),
    ("tool.coverage", Some("cov")),
    ("tool.tox", Some("tox")),
    ("tool.hatch.envs.*.scripts", Some("hatch")),
    ("tool.hatch.envs.hatch-test.default-args", Some("hatch")),
    ("tool.hatch.envs.hatch-test.extra-args", Some("hatch")),
    ("tool.pdm.scripts", Some("pdm")),
    ("tool.poe", Some("poe")),
    ("tool.ruff", Some("ruff")),
    ("tool.mypy", Some("mypy")),
    ("tool.pyright", Some("pyright")),
    ("tool.pylint", Some("pylint")),
];

const PYTHON_INI: &[Table] = &[
    ("pytest", None),
    ("tool:pytest", None),
    ("nosetests", None),
    ("coverage:*", Some("cov")),
    ("tox*", Some("tox")),
    ("testenv*", Some("tox")),
    ("flake8", Some("flake8")),
    ("mypy*", Some("mypy")),
];

const CARGO: &[Table] = &[
    ("package.autotests", None),
    ("test.*", None),
    ("lib.test", None),
    ("lib.doctest", None),
    ("lib.harness", None),
    ("bin.*.test", None),
    ("bin.*.harness", None),
    ("example.*.test", None),
    ("workspace.members", None),
    ("workspace.default-members", None),
    ("workspace.exclude", None),
];

const CARGO_CONFIG: &[Table] = &[("target.*.runner", None), ("alias", Some("cargo"))];

/// `original` is the person's version, as a tree and as text.
pub fn protected(manifest: Manifest, original: &Value, text: &str, reach: &Reach) -> Vec<Pattern> {
    let tables = match manifest {
        Manifest::Package => PACKAGE,
        Manifest::Pyproject => PYPROJECT,
        Manifest::PythonIni => PYTHON_INI,
        Manifest::Cargo => CARGO,
        Manifest::CargoConfig => CARGO_CONFIG,
    };
    let mut patterns = Vec::new();
    for (table, tool) in tables {
        let is_read = match *tool {
            None => true,
            // pytest's own settings can turn coverage on.
            Some("cov") => text.contains("--cov") || reach.may_measure_coverage(),
            Some(tool) => reach.may_run(tool),
        };
        if is_read {
            patterns.push(table.split('.').map(String::from).collect());
        }
    }
    if manifest == Manifest::Package {
        for script in reach.scripts_of(original) {
            patterns.push(vec!["scripts".to_owned(), script]);
        }
    }
    patterns
}

/// The keys of the single settings that a pattern covers. An empty table is one too, since
/// pytest takes the first file that has its table.
pub fn matching(manifest: Manifest, pattern: &[String], tree: &Value) -> Vec<Key> {
    let fields = tree.as_object().into_iter().flatten();
    let (wanted, rest) = match pattern.split_first() {
        Some((wanted, rest)) => (wanted.as_str(), rest),
        // A `[[test]]` stands or falls as a whole.
        None if manifest == Manifest::Cargo || fields.clone().next().is_none() => {
            return vec![Key::new()];
        }
        None => ("*", pattern),
    };
    let mut keys = Vec::new();
    for (name, value) in fields {
        let is_wanted = match wanted.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == wanted,
        };
        if is_wanted {
            for mut key in matching(manifest, rest, value) {
                key.insert(0, name.clone());
                keys.push(key);
            }
        }
    }
    keys
}

/// Whether this difference in a protected table is ordinary work that can hide no test.
pub fn is_harmless(key: &[String], was: Option<&Value>, is: Option<&Value>) -> bool {
    // The table is still there, and each setting in it is judged by itself.
    if was.is_some_and(Value::is_object) && is.is_some_and(Value::is_object) {
        return true;
    }
    match key.last().map(String::as_str) {
        // tox keeps dependencies among its settings.
        Some("deps" | "extras") => key.iter().any(|name| is_of_tox(name)),
        // Declaring a marker selects nothing. But it may be the first key of a new table.
        Some("markers") => was.is_some() && is.is_some(),
        _ => false,
    }
}

fn is_of_tox(table: &str) -> bool {
    table == "tox" || table.starts_with("testenv")
}
