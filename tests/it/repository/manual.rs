//! What the manual and the examples show really works.

use std::fs;
use std::path::PathBuf;

use regex::Regex;

use crate::support::{Project, RunResult, read_repository_file, repository_path, shows};

/// The blocks of a page that are fenced as this language.
fn code_blocks(page: &str, language: &str) -> Vec<String> {
    let page = read_repository_file(page);
    page.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().to_owned())
        .collect()
}

fn files_with_extension(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(repository_path(folder)).unwrap();
    entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect()
}

fn replay_example(name: &str) -> RunResult {
    let trace = repository_path(&format!("examples/{name}.trace.json"));
    Project::empty().spinloop("replay").arg(trace).result()
}

#[test]
fn the_tour_s_trace_replays_and_says_that_it_is_scripted() {
    let result = replay_example("tour");

    assert!(result.done);
    assert!(result.scripted);
}

#[test]
fn the_real_model_s_trace_replays_and_is_not_scripted() {
    let result = replay_example("ollama");

    assert!(result.done);
    assert!(!result.scripted);
}

#[test]
fn every_example_program_checks() {
    let programs = files_with_extension("examples", "loop");
    assert!(programs.len() >= 4);

    for program in programs {
        Project::empty().spinloop("check").arg(program).succeeds();
    }
}

#[test]
fn every_program_in_the_manual_checks() {
    let programs = code_blocks("docs/language.md", "loop");
    assert!(programs.len() >= 2);

    for program in programs {
        let project = Project::with(&[("p.loop", &program)]);
        project.spinloop("check p.loop").succeeds();
    }
}

#[test]
fn the_manual_s_config_loads() {
    let project = Project::empty();
    project.write_config(&code_blocks("docs/models.md", "toml")[0]);

    project.spinloop("runs").succeeds();
}

/// The code without all that rustfmt may add or take away when it breaks lines.
fn without_layout(code: &str) -> String {
    code.replace([' ', '\n', ',', ';', '{', '}'], "")
}

#[test]
fn the_manual_s_backend_is_the_one_that_is_compiled() {
    let compiled = read_repository_file("src/model/example.rs");

    let shown = &code_blocks("docs/adding-a-backend.md", "rust")[0];

    shows(without_layout(&compiled), &without_layout(shown));
}

#[test]
fn every_link_in_the_manual_leads_to_a_file() {
    // A link with a colon leaves the repository, and what follows a `#` is no part of the path.
    let link = Regex::new(r"\]\(([^)#:]+)[)#]").unwrap();
    let mut pages = files_with_extension("docs", "md");
    pages.push(repository_path("README.md"));

    for page in pages {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = page.parent().unwrap().join(&found[1]);

            assert!(target.exists(), "{page:?} links to {}", &found[1]);
        }
    }
}

#[test]
fn every_source_file_that_the_manual_names_exists() {
    let source_path = Regex::new(r"`((?:src|tests)/[\w/.-]+)`").unwrap();
    let mut named = Vec::new();
    for page in files_with_extension("docs", "md") {
        let text = fs::read_to_string(page).unwrap();
        named.extend(source_path.captures_iter(&text).map(|it| it[1].to_owned()));
    }
    assert!(named.len() >= 20);

    named.retain(|path| !repository_path(path).exists());

    assert!(named.is_empty(), "{named:?}");
}
