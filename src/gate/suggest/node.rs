//! The checks of a JavaScript project, run by its own package manager.

use super::project::Project;
use crate::domain::json;

pub fn checks(project: &Project) -> Vec<String> {
    let enclosing = project.and_enclosing();
    let manager = enclosing.iter().find_map(Manager::of);
    let manager = manager.unwrap_or(Manager::Npm);
    let mut checks = Vec::new();
    if project.has("tsconfig.json") {
        checks.push(format!("{} tsc --noEmit", manager.runs_a_program()));
    }
    checks.extend(tests(project, manager).map(String::from));
    checks
}

fn tests(project: &Project, manager: Manager) -> Option<&'static str> {
    let manifest = project.json("package.json");
    let script = json::text(&manifest["scripts"]["test"]);
    // `npm init` writes a script that only complains.
    if !script.is_empty() && !script.contains("no test specified") {
        return Some(manager.runs_the_test_script());
    }
    // Pnpm also keeps its settings in that file.
    let lists_packages = |line: &str| line.starts_with("packages:");
    if project
        .text("pnpm-workspace.yaml")
        .lines()
        .any(lists_packages)
    {
        return Some(Manager::Pnpm.tests_every_workspace());
    }
    if !manifest["workspaces"].is_null() {
        return Some(manager.tests_every_workspace());
    }
    // Bun has a runner of its own, which needs no script.
    (manager == Manager::Bun && manifest.is_object()).then_some("bun test")
}

#[derive(Clone, Copy, PartialEq)]
enum Manager {
    Npm,
    Pnpm,
    Yarn1,
    /// From version 2 on.
    Yarn,
    Bun,
}

impl Manager {
    /// What the manifest says comes before a lock file, which may be left from another manager.
    fn of(project: &Project) -> Option<Self> {
        let manifest = project.json("package.json");
        match json::text(&manifest["packageManager"]).split_once('@') {
            Some(("npm", _)) => Some(Self::Npm),
            Some(("pnpm", _)) => Some(Self::Pnpm),
            Some(("yarn", version)) if version.starts_with("1.") => Some(Self::Yarn1),
            Some(("yarn", _)) => Some(Self::Yarn),
            Some(("bun", _)) => Some(Self::Bun),
            _ => Self::by_its_files(project),
        }
    }

    fn by_its_files(project: &Project) -> Option<Self> {
        let files = [
            ("pnpm-lock.yaml", Self::Pnpm),
            ("pnpm-workspace.yaml", Self::Pnpm),
            ("bun.lock", Self::Bun),
            ("bun.lockb", Self::Bun),
            (".yarnrc.yml", Self::Yarn),
            ("yarn.lock", Self::Yarn1),
            ("package-lock.json", Self::Npm),
        ];
        let found = files.into_iter().find(|(file, _)| project.has(file));
        found.map(|(_, manager)| manager)
    }

    fn runs_a_program(self) -> &'static str {
        match self {
            Self::Npm => "npx",
            Self::Pnpm => "pnpm exec",
            Self::Yarn1 | Self::Yarn => "yarn",
            Self::Bun => "bun run",
        }
    }

    fn runs_the_test_script(self) -> &'static str {
        match self {
            Self::Npm => "npm test",
            Self::Pnpm => "pnpm test",
            Self::Yarn1 | Self::Yarn => "yarn test",
            // `bun test` is Bun's own runner, whatever the script says.
            Self::Bun => "bun run test",
        }
    }

    fn tests_every_workspace(self) -> &'static str {
        match self {
            // The first Yarn stops at a package without tests, and npm can run what it installed.
            Self::Npm | Self::Yarn1 => "npm test --workspaces --if-present",
            // Side by side, each line of output would get a prefix, and could not be read.
            Self::Pnpm => "pnpm -r --workspace-concurrency=1 --no-bail test",
            Self::Yarn => "yarn workspaces foreach -A run test",
            Self::Bun => "bun run --filter '*' test",
        }
    }
}
