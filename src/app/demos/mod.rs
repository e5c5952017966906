//! The built-in demos, and the example programs.
//!
//! A demo runs the real engine in a scratch folder, so it never touches the person's files. Without
//! a model its replies are scripted, and nothing else is faked.

/// The text of a file in `assets/demos`, built into the binary.
macro_rules! asset {
    ($path:literal) => {
        include_str!(concat!("../../../assets/demos/", $path))
    };
}

mod examples;
mod label_inbox;
mod python_tools;
mod race;

use std::path::PathBuf;

pub use examples::EXAMPLES;

use super::race::RaceEntry;
use super::{App, Launch};
use crate::domain::{Check, Context, Error, Judge, ModelSpec, Ratchet, Result, Spec};
use crate::engine::Closures;
use crate::host;
use crate::options::Options;

/// Enough for every script, and soon over if a small model goes round in circles.
const MAX_STEPS: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Demo {
    Tour,
    IterateCode,
    IterateWriting,
    LabelInbox,
    Race,
}

pub enum PreparedDemo {
    Run(Box<Launch>),
    Race(Box<RaceEntry>),
}

impl Demo {
    pub const ALL: [Self; 5] = [
        Self::Tour,
        Self::IterateCode,
        Self::IterateWriting,
        Self::LabelInbox,
        Self::Race,
    ];

    pub fn named(name: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|demo| demo.name() == name);
        known.ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::input(format!("there is no demo `{name}`")).help(format!("use {names}"))
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Tour => "tour",
            Self::IterateCode => "iterate_code",
            Self::IterateWriting => "iterate_writing",
            Self::LabelInbox => "label_inbox",
            Self::Race => "race",
        }
    }

    /// What it shows, in a few words.
    pub fn about(self) -> &'static str {
        match self {
            Self::Tour => "a wrong turn, a blocked cheat and a false \"done\"; needs only sh",
            Self::IterateCode => "fix a Python project under ruff, mypy and pytest",
            Self::IterateWriting => "draft a notice until a judge accepts it",
            Self::LabelInbox => "label three emails; small enough for a tiny model",
            Self::Race => "three branches under one budget, where the cheat loses",
        }
    }

    /// These tell a story of mistakes that a real model may not make, so a default model or the
    /// picker's choice is not for them.
    pub fn is_always_scripted(self) -> bool {
        matches!(self, Self::Tour | Self::Race)
    }

    /// Sets the demo up for a model, or else for its script. `progress` hears of anything slow.
    pub fn prepare(
        self,
        app: &App,
        model: Option<String>,
        progress: &mut dyn FnMut(&str),
    ) -> Result<PreparedDemo> {
        let mut options = Options::default();
        options.model.model = model;
        self.prepare_with(app, &options, progress)
    }

    /// Like [`Self::prepare`], with any options laid over the demo's own.
    pub fn prepare_with(
        self,
        app: &App,
        options: &Options,
        progress: &mut dyn FnMut(&str),
    ) -> Result<PreparedDemo> {
        let scratch = Scratch::create(self)?;
        let mut closures = Closures::default();
        let (mut spec, replies) = match self {
            Self::Tour => (tour(app, &scratch)?, asset!("tour/script.json")),
            Self::IterateCode => (
                iterate_code(app, &scratch, progress)?,
                asset!("iterate_code/script.json"),
            ),
            Self::IterateWriting => (
                iterate_writing(app, &scratch)?,
                asset!("iterate_writing/script.json"),
            ),
            Self::LabelInbox => (
                label_inbox::spec(app, &mut closures),
                asset!("label_inbox/script.json"),
            ),
            Self::Race => {
                let entry = race::entry(app, &scratch, options)?;
                return Ok(PreparedDemo::Race(Box::new(entry)));
            }
        };
        if options.model.model.is_none() {
            spec.model = scratch.write_script(self.name(), replies)?;
            if let Some(judge) = &mut spec.judge {
                let verdicts = asset!("iterate_writing/judge.json");
                judge.model = Some(scratch.write_script("judge", verdicts)?);
            }
        }
        spec.workdir = scratch.workdir;
        spec.limits.max_steps = MAX_STEPS;
        options.apply_to(&mut spec);
        Ok(PreparedDemo::Run(Box::new(Launch {
            closures,
            is_demo: true,
            ..Launch::from(spec)
        })))
    }
}

fn tour(app: &App, scratch: &Scratch) -> Result<Spec> {
    scratch.write("calc.sh", asset!("tour/files/calc.sh"))?;
    scratch.write("test_calc.sh", asset!("tour/files/test_calc.sh"))?;
    Ok(Spec {
        gate: gate_of(&["sh test_calc.sh"]),
        // The wrong turn is a single step, which a patient ratchet would let stand.
        ratchet: Some(Ratchet::Strict),
        ..app
            .outside_any_project()
            .spec(asset!("tour/goal.txt").trim())
    })
}

fn iterate_code(app: &App, scratch: &Scratch, progress: &mut dyn FnMut(&str)) -> Result<Spec> {
    let code = asset!("iterate_code/files/inventory.py");
    let tests = asset!("iterate_code/files/test_inventory.py");
    scratch.write("inventory.py", code)?;
    scratch.write("test_inventory.py", tests)?;
    Ok(Spec {
        gate: gate_of(&["ruff check .", "mypy .", "pytest -q"]),
        bin_dir: Some(python_tools::install(&app.dirs, progress)?),
        ..app
            .outside_any_project()
            .spec(asset!("iterate_code/goal.txt").trim())
    })
}

fn iterate_writing(app: &App, scratch: &Scratch) -> Result<Spec> {
    scratch.write("notes.md", asset!("iterate_writing/files/notes.md"))?;
    Ok(Spec {
        judge: Some(Judge {
            rubric: asset!("iterate_writing/rubric.txt").trim().to_owned(),
            model: None,
        }),
        ..app
            .outside_any_project()
            .spec(asset!("iterate_writing/goal.txt").trim())
    })
}

fn gate_of(commands: &[&str]) -> Vec<Check> {
    let commands = commands.iter().map(|command| (*command).to_owned());
    commands.map(Check::Command).collect()
}

/// A demo's folder. It outlives the process, so that the run can be restored, resumed and forked.
struct Scratch {
    root: PathBuf,
    workdir: PathBuf,
}

impl Scratch {
    fn create(demo: Demo) -> Result<Self> {
        let root = tempfile::TempDir::with_prefix("spinloop-")
            .or_failed("cannot create a scratch folder")?
            .keep();
        let workdir = root.join(demo.name());
        host::fs::private_dir(&workdir)?;
        Ok(Self { root, workdir })
    }

    /// Writes one of the files that the loop works on.
    fn write(&self, name: &str, text: &str) -> Result<()> {
        host::fs::write_whole(&self.workdir.join(name), text.as_bytes())
    }

    /// Writes scripted replies beside the workdir, and returns the model that plays them.
    fn write_script(&self, name: &str, replies: &str) -> Result<String> {
        let path = self.root.join(format!("{name}.json"));
        host::fs::write_whole(&path, replies.as_bytes())?;
        Ok(ModelSpec::of_script(&path).to_string())
    }
}
