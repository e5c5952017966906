//! The built-in demos. Each runs the real engine in a scratch folder; without a model its replies are scripted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::{App, Launch};
use crate::Loop;
use crate::domain::{Check, Context, Error, Judge, Ratchet, Result, Spec, text};
use crate::host::{self, Job, JobKind, Plain, Runner};

macro_rules! asset {
    ($path:expr) => {
        include_str!(concat!("../../assets/demos/", $path))
    };
}

/// Each demo's name and what it shows.
pub const DEMOS: [(&str, &str); 4] = [
    (
        "tour",
        "a wrong turn, a blocked cheat and a false \"done\"; needs only sh",
    ),
    (
        "iterate_code",
        "fix a Python project under ruff, mypy and pytest",
    ),
    ("iterate_writing", "draft a notice until a judge accepts it"),
    (
        "label_inbox",
        "label three emails; small enough for a tiny model",
    ),
];

pub const EXAMPLES: [(&str, &str); 4] = [
    (
        "fix_tests.loop",
        include_str!("../../examples/fix_tests.loop"),
    ),
    (
        "migrate_client.loop",
        include_str!("../../examples/migrate_client.loop"),
    ),
    (
        "raise_coverage.loop",
        include_str!("../../examples/raise_coverage.loop"),
    ),
    (
        "tally_receipts.loop",
        include_str!("../../examples/tally_receipts.loop"),
    ),
];

/// Sets a demo up. `progress` hears of anything slow.
pub fn prepare(
    app: &App,
    name: &str,
    model: Option<String>,
    progress: &mut dyn FnMut(&str),
) -> Result<Launch> {
    if DEMOS.iter().all(|(known, _)| *known != name) {
        return Err(
            Error::input(format!("there is no demo `{name}`")).help(format!(
                "use {}",
                text::some_of(DEMOS.map(|demo| demo.0), 9)
            )),
        );
    }
    let scratch = tempfile::TempDir::with_prefix("spinloop-")
        .or_failed("cannot create a scratch folder")?
        .keep();
    let workdir = scratch.join(name);
    host::fs::private_dir(&workdir)?;
    let put = |file: &str, text: &str| host::fs::write_whole(&workdir.join(file), text.as_bytes());
    let script = |file: &str, text: &str| {
        host::fs::write_whole(&scratch.join(file), text.as_bytes())
            .map(|()| crate::domain::ModelSpec::of_script(&scratch.join(file)).to_string())
    };
    let commands = |commands: &[&str]| {
        commands
            .iter()
            .map(|command| Check::Command(command.to_string()))
            .collect()
    };
    let mut closures = Default::default();
    let (mut spec, replies) = match name {
        "tour" => {
            put("calc.sh", asset!("tour/files/calc.sh"))?;
            put("test_calc.sh", asset!("tour/files/test_calc.sh"))?;
            let (gate, ratchet) = (commands(&["sh test_calc.sh"]), Some(Ratchet::Strict));
            (
                Spec {
                    gate,
                    ratchet,
                    ..app.spec(asset!("tour/goal.txt").trim())
                },
                asset!("tour/script.json"),
            )
        }
        "iterate_code" => {
            put("inventory.py", asset!("iterate_code/files/inventory.py"))?;
            put(
                "test_inventory.py",
                asset!("iterate_code/files/test_inventory.py"),
            )?;
            let (gate, bin_dir) = (
                commands(&["ruff check .", "mypy .", "pytest -q"]),
                Some(python_tools(app, progress)?),
            );
            (
                Spec {
                    gate,
                    bin_dir,
                    ..app.spec(asset!("iterate_code/goal.txt").trim())
                },
                asset!("iterate_code/script.json"),
            )
        }
        "iterate_writing" => {
            put("notes.md", asset!("iterate_writing/files/notes.md"))?;
            let judge_model = model
                .is_none()
                .then(|| script("judge.json", asset!("iterate_writing/judge.json")))
                .transpose()?;
            let judge = Some(Judge {
                rubric: asset!("iterate_writing/rubric.txt").trim().into(),
                model: judge_model,
            });
            (
                Spec {
                    judge,
                    ..app.spec(asset!("iterate_writing/goal.txt").trim())
                },
                asset!("iterate_writing/script.json"),
            )
        }
        _ => {
            let mut parts = label_inbox().parts;
            app.config.apply(&mut parts.spec);
            closures = parts.closures;
            (parts.spec, asset!("label_inbox/script.json"))
        }
    };
    spec.model = model.map_or_else(|| script(&format!("{name}.json"), replies), Ok)?;
    spec.limits.max_steps = 25;
    Ok(Launch {
        closures,
        demo: true,
        ..Spec { workdir, ..spec }.into()
    })
}

/// Installs ruff, mypy and pytest into a venv of our own, once, and returns its `bin` folder.
fn python_tools(app: &App, progress: &mut dyn FnMut(&str)) -> Result<PathBuf> {
    let (venv, wanted) = (
        app.dirs.data.join("demo-venv"),
        asset!("iterate_code/requirements.txt"),
    );
    let installed = venv.join("installed.txt");
    if std::fs::read_to_string(&installed).is_ok_and(|installed| installed == wanted) {
        return Ok(venv.join("bin"));
    }
    let needs = "install Python 3.10 or later with its venv module, or try `demo tour`";
    let python = host::find_program("python3")
        .ok_or_else(|| Error::input("this demo needs python3").help(needs))?;
    host::fs::private_dir(&app.dirs.data)?;
    let mut run = |program: &Path, arguments: Vec<&str>| {
        let watch = |bytes: &[u8]| progress(&text::headline(&String::from_utf8_lossy(bytes), 100));
        let job = Job::new(JobKind::Setup, program, &app.dirs.data)
            .args(arguments)
            .env("PYTHONUNBUFFERED", "1");
        let output = host::block_on(async {
            let python = Plain.spawn(job).or_failed("cannot run Python")?;
            Ok(python.finish(Duration::from_secs(900), watch).await)
        })?;
        let failure = || {
            Error::failed(format!(
                "ruff, mypy and pytest could not be installed:\n{}",
                text::tail(&output.text, 600)
            ))
            .help(needs)
        };
        if output.succeeded() {
            Ok(())
        } else {
            Err(failure())
        }
    };
    run(&python, vec!["-m", "venv", "demo-venv"])?;
    run(
        &venv.join("bin/python"),
        ["-m", "pip", "install", "--disable-pip-version-check"]
            .into_iter()
            .chain(wanted.lines())
            .collect(),
    )?;
    host::fs::write_whole(&installed, wanted.as_bytes()).map(|()| venv.join("bin"))
}

fn label_inbox() -> Loop<crate::Stoppable> {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Label {
        email: u8,
        label: Kind,
    }
    #[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
    #[serde(rename_all = "lowercase")]
    enum Kind {
        Work,
        Personal,
        Spam,
    }
    let labels = Arc::new(Mutex::new(BTreeMap::new()));
    let given = labels.clone();
    let label = move |Label { email, label }| match email {
        1..=3 => Ok(labels
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(email, label)
            .map_or("labelled", |_| "relabelled")),
        _ => Err("the emails are 1, 2 and 3"),
    };
    let check = move || {
        let given = given.lock().unwrap_or_else(PoisonError::into_inner);
        let wrong: Vec<_> = (1..)
            .zip([Kind::Work, Kind::Spam, Kind::Personal])
            .filter(|(email, kind)| given.get(email) != Some(kind))
            .collect();
        let emails = text::some_of(wrong.iter().map(|(email, _)| email.to_string()), 3);
        if wrong.is_empty() {
            Ok(())
        } else {
            Err(format!(
                "Unlabelled or wrong: email {emails}. SPINLOOP_FAILS={}",
                wrong.len()
            ))
        }
    };
    let mut inbox = Loop::new(asset!("label_inbox/goal.txt").trim())
        .without_file_tools()
        .tool("label", "Give one email its label.", label)
        .verify(check);
    // Labels live in memory, where a revert cannot reach them.
    inbox.parts.spec.ratchet = Some(Ratchet::Off);
    inbox
}
