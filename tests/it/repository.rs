//! What the repository promises: its layers, its public names, its stored formats and its manual.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::*;

fn file(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

fn text(path: &str) -> String {
    fs::read_to_string(file(path)).unwrap()
}

fn sources(module: &str) -> Vec<String> {
    let files = ignore::Walk::new(file(&format!("src/{module}")))
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|end| end == "rs"));
    files
        .map(|entry| fs::read_to_string(entry.path()).unwrap())
        .collect()
}

#[test]
fn a_module_imports_only_from_the_layers_above_it() {
    let manual = text("docs/architecture.md");
    let cells = manual
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let rows: Vec<Vec<_>> = cells
        .map(|cell| {
            cell.split([',', '`', ' '])
                .filter(|name| !name.is_empty())
                .collect()
        })
        .collect();
    let row_of = |module: &str| rows.iter().position(|row| row.contains(&module));
    let imports = regex::Regex::new(r"crate::(\w+|\{[^}]*\})").unwrap();
    for module in fs::read_dir(file("src"))
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().is_dir())
    {
        let module = module.file_name().into_string().unwrap();
        let own = row_of(&module)
            .unwrap_or_else(|| panic!("docs/architecture.md does not list {module}"));
        for import in sources(&module)
            .iter()
            .flat_map(|source| imports.captures_iter(source))
        {
            for used in import[1]
                .split(['{', '}', ',', ' '])
                .filter(|used| *used != module)
            {
                assert!(
                    row_of(used).is_none_or(|row| row < own),
                    "{module} imports {used}"
                );
            }
        }
    }
}

/// This snapshot may grow. Nothing may leave it.
#[test]
fn the_public_names_are_pinned() {
    let public =
        regex::Regex::new(r"(?m)^pub use .*;|^ *pub (?:async )?(?:fn|enum|struct|trait) \w+")
            .unwrap();
    let outcome = text("src/state/outcome.rs");
    let sources = [
        text("src/lib.rs"),
        text("src/api/mod.rs"),
        text("src/api/gate.rs"),
        outcome[outcome.find("impl Outcome").unwrap()..].to_owned(),
    ];
    let names: Vec<_> = sources
        .iter()
        .flat_map(|source| public.find_iter(source))
        .map(|name| name.as_str().trim())
        .collect();
    insta::assert_snapshot!(names.join("\n"));
    let _ = (
        spinloop::Loop::<spinloop::Endless>::print_steps,
        spinloop::Loop::<spinloop::Stoppable>::screen,
        spinloop::Error::is_bad_input,
    );
}

#[test]
fn what_format_1_stored_still_opens_restores_and_goes_on() {
    let (project, frozen) = (Project::with(&[]), file("tests/fixtures/format-1"));
    let expected: serde_json::Value =
        serde_json::from_str::<serde_json::Value>(&text("tests/fixtures/format-1/trace.json"))
            .unwrap()["result"]
            .clone();
    assert_eq!(
        project.json(&["replay", &format!("{frozen}/trace.json")]),
        expected
    );

    // A store is found by its workdir's path, which is the one thing that cannot be frozen.
    project.run(&[say("Hello.")], &[]);
    let workdir = project.path("").canonicalize().unwrap();
    project.sh(&format!("cp -r '{frozen}/objects' ../data/checkpoints/*/store.git; cp '{frozen}/config.toml' ../data; cp -r '{frozen}/files/.' ."));
    project.write(
        &project.journal_path(&expected),
        text("tests/fixtures/format-1/events.jsonl")
            .replace(r#""/tmp/format-1/work""#, &json!(workdir).to_string()),
    );
    let replayed = project.cli(&["replay", id(&expected), "--json"]);
    assert_eq!((replayed.result(), &*replayed.err), (expected.clone(), ""));

    project.cli(&["restore", id(&expected), "--at", "0"]);
    assert_eq!(project.read("todo.txt"), "a\nb\n");
    let fork = project.json(&[
        "fork",
        id(&expected),
        "--at",
        "2",
        "-m",
        &project.script(&[todo("")]),
    ]);
    assert_eq!(
        (&fork["done"], &fork["state"]["tries"]),
        (&json!(true), &json!(1))
    );
}

#[test]
fn the_example_traces_replay_and_say_what_they_are() {
    let project = Project::with(&[]);
    let [tour, real] = ["tour", "ollama"]
        .map(|name| project.json(&["replay", &file(&format!("examples/{name}.trace.json"))]));
    assert_eq!(
        [
            &tour["done"],
            &tour["scripted"],
            &real["done"],
            &real["scripted"]
        ],
        [&json!(true), &json!(true), &json!(true), &json!(null)]
    );
}

#[test]
fn the_manual_s_backend_is_the_one_that_is_compiled() {
    let example = text("src/model/example.rs");
    shows(
        text("docs/adding-a-backend.md"),
        example[example.find("/// An invented").unwrap()..example.find("#[test]").unwrap()].trim(),
    );
}

#[test]
fn the_manual_s_config_loads_and_its_links_lead_somewhere() {
    let models = text("docs/models.md");
    let config = models
        .split("```toml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    assert_eq!(
        Project::with(&[("../data/config.toml", config)])
            .cli(&["runs"])
            .code,
        0
    );

    let link = regex::Regex::new(r"\]\(([^)#:]+)[)#]").unwrap();
    for page in fs::read_dir(file("docs"))
        .unwrap()
        .flatten()
        .map(|page| page.path())
        .chain([file("README.md").into()])
    {
        for target in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            assert!(
                page.parent()
                    .unwrap_or(Path::new(""))
                    .join(&target[1])
                    .exists(),
                "{} links to {}",
                page.display(),
                &target[1]
            );
        }
    }
}
