//! Each demo reaches its goal and shows what it is there to show.

use crate::support::{Evidence, Project, Reason, RunResult, shows_all};

fn demo(name: &str) -> RunResult {
    Project::empty().spinloop("demo").arg(name).result()
}

#[test]
fn the_tour_shows_a_revert_and_a_protected_file_on_its_way_to_green() {
    let result = demo("tour");

    let mut observations = result.steps.iter().flat_map(|step| &step.observations);
    assert!(observations.any(|text| text.contains("is protected")));
    assert_eq!(result.reverted_steps().len(), 1);
    assert_eq!(result.evidence, Some(Evidence::Command));
}

#[test]
fn the_writing_demo_is_accepted_by_a_judge() {
    assert_eq!(demo("iterate_writing").evidence, Some(Evidence::Judge));
}

#[test]
fn the_inbox_demo_is_verified_by_a_function() {
    assert_eq!(demo("label_inbox").evidence, Some(Evidence::Function));
}

/// Hands on how this machine reaches the package index, and nothing else of its environment.
fn with_pip_settings(mut project: Project) -> Project {
    for (name, value) in std::env::vars() {
        let is_proxy = name.to_lowercase().ends_with("_proxy");
        if name.starts_with("PIP_") || name.contains("CERT") || is_proxy {
            project = project.env(&name, &value);
        }
    }
    let home = std::env::home_dir().unwrap();
    for config in [".config/pip/pip.conf", ".pip/pip.conf"] {
        let config = home.join(config);
        if config.exists() {
            return project.env("PIP_CONFIG_FILE", config.to_str().unwrap());
        }
    }
    project
}

#[test]
#[ignore = "installs ruff, mypy and pytest from the package index"]
fn the_code_demo_installs_its_own_tools_and_fails_each_of_them_once() {
    let project = with_pip_settings(Project::empty().with_tools());

    let result = project.spinloop("demo iterate_code").result();

    assert_eq!(result.reason, Some(Reason::GoalMet));
    let request = project.journal_of(&result.run).last_actor_request();
    let failures = [
        "`ruff check .` failed",
        "`mypy .` failed",
        "`pytest -q` failed",
    ];
    shows_all(&request, &failures);
}
