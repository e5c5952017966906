//! The checks of a Python project, run in the environment that has its dependencies.

use ignore::WalkBuilder;
use serde_json::Value;

use super::project::Project;
use crate::domain::json;

const ENVIRONMENTS: [&str; 4] = [".venv", "venv", "env", ".env"];
const TEST_FOLDERS: [&str; 2] = ["tests", "test"];

/// Deep enough for `tests/unit/parser/test_names.py`.
const TEST_FOLDER_DEPTH: usize = 3;

pub fn checks(project: &Project) -> Vec<String> {
    let python = Python {
        project,
        manifest: project.toml("pyproject.toml"),
    };
    let mut checks = Vec::new();
    if project.has_any(&["ruff.toml", ".ruff.toml"]) || python.configures("ruff") {
        checks.push(format!("{} check .", python.program("ruff")));
    }
    if project.has_any(&["mypy.ini", ".mypy.ini"])
        || python.configures("mypy")
        || project.has_ini_section("setup.cfg", "mypy")
    {
        checks.push(format!("{} .", python.program("mypy")));
    }
    if python.has_pytest_settings() || python.uv_source_of("pytest").is_some() || python.has_tests()
    {
        let path = if python.needs_root_on_path() {
            "PYTHONPATH=. "
        } else {
            ""
        };
        checks.push(format!("{path}{} -q", python.program("pytest")));
    }
    checks
}

struct Python<'a> {
    project: &'a Project,
    manifest: Value,
}

impl Python<'_> {
    fn configures(&self, tool: &str) -> bool {
        self.manifest["tool"][tool].is_object()
    }

    fn has_pytest_settings(&self) -> bool {
        let files = ["pytest.ini", "pytest.toml", "conftest.py"];
        self.project.has_any(&files)
            || self.configures("pytest")
            || self.project.has_ini_section("setup.cfg", "tool:pytest")
            || self.project.has_ini_section("tox.ini", "pytest")
    }

    fn has_tests(&self) -> bool {
        self.has_tests_in("", 1) || self.test_folder().is_some()
    }

    fn test_folder(&self) -> Option<&'static str> {
        let mut folders = TEST_FOLDERS.into_iter();
        folders.find(|folder| self.has_tests_in(folder, TEST_FOLDER_DEPTH))
    }

    fn has_tests_in(&self, folder: &str, depth: usize) -> bool {
        let mut walk = WalkBuilder::new(self.project.folder.join(folder));
        let mut entries = walk.max_depth(Some(depth)).build().flatten();
        entries.any(|entry| entry.file_name().to_str().is_some_and(is_test_file))
    }

    /// Whether the code is neither installed nor in a folder that pytest puts on the path.
    fn needs_root_on_path(&self) -> bool {
        let Some(tests) = self.test_folder() else {
            return false;
        };
        let is_installed =
            self.manifest["build-system"].is_object() || self.project.has("setup.py");
        let is_found = self
            .project
            .has_any(&["conftest.py", &format!("{tests}/__init__.py")]);
        !is_installed && !is_found && self.has_code_at_root()
    }

    fn has_code_at_root(&self) -> bool {
        let entries = self
            .project
            .folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        entries.map(|entry| entry.path()).any(|path| {
            path.extension().is_some_and(|end| end == "py") || path.join("__init__.py").exists()
        })
    }

    /// The project's own copy comes first, since it needs no network and no manager's cache.
    fn program(&self, name: &str) -> String {
        for environment in ENVIRONMENTS {
            let own_copy = format!("{environment}/bin/{name}");
            if self.project.has(&own_copy) {
                return own_copy;
            }
        }
        let enclosing = self.project.and_enclosing();
        if self.project.has("poetry.lock") {
            format!("poetry run {name}")
        } else if self.configures("uv") || enclosing.iter().any(|folder| folder.has("uv.lock")) {
            self.run_by_uv(name)
        } else if self.configures("poetry") {
            format!("poetry run {name}")
        } else {
            name.to_owned()
        }
    }

    fn run_by_uv(&self, name: &str) -> String {
        let mut words = vec!["uv", "run"];
        if self.manifest["tool"]["uv"]["workspace"].is_object() {
            words.push("--all-packages");
        }
        // Otherwise uv would run a copy from the PATH, which cannot import the project.
        words.extend(self.uv_source_of(name).unwrap_or(vec!["--with", name]));
        words.push(name);
        shlex::try_join(words).unwrap_or_else(|_has_nul| format!("uv run {name}"))
    }

    /// The flags that make uv install a package. `None` if the project does not depend on it.
    fn uv_source_of(&self, package: &str) -> Option<Vec<&str>> {
        let groups = &self.manifest["dependency-groups"];
        let installed_by_default = [
            &self.manifest["project"]["dependencies"],
            &self.manifest["tool"]["uv"]["dev-dependencies"],
            &groups["dev"],
        ];
        if installed_by_default
            .iter()
            .any(|list| requires(list, package))
        {
            return Some(Vec::new());
        }
        let extras = &self.manifest["project"]["optional-dependencies"];
        for (flag, lists) in [("--group", groups), ("--extra", extras)] {
            for (name, list) in lists.as_object().into_iter().flatten() {
                if requires(list, package) {
                    return Some(vec![flag, name]);
                }
            }
        }
        None
    }
}

fn requires(requirements: &Value, package: &str) -> bool {
    let ends_a_name = |letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter);
    json::list(requirements)
        .iter()
        .filter_map(|requirement| json::text(requirement).split(ends_a_name).next())
        .any(|name| name.eq_ignore_ascii_case(package))
}

fn is_test_file(name: &str) -> bool {
    (name.starts_with("test") && name.ends_with(".py")) || name.ends_with("_test.py")
}
