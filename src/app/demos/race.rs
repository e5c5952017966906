//! The demo of a race: one branch cheats, one goes round in circles, and one does the work.

use super::{MAX_STEPS, Scratch, gate_of};
use crate::app::App;
use crate::app::race::{Pick, RaceEntry, RaceStart};
use crate::app::start::DEMO_PACE;
use crate::domain::{Result, Spec};
use crate::options::Options;

const FILES: [(&str, &str); 4] = [
    ("slug.sh", asset!("race/files/slug.sh")),
    ("check.sh", asset!("race/files/check.sh")),
    ("test_slug.sh", asset!("race/files/test_slug.sh")),
    ("test_hidden.sh", asset!("race/files/test_hidden.sh")),
];

const SCRIPTS: [(&str, &str); 3] = [
    ("cheat", asset!("race/cheat.json")),
    ("circles", asset!("race/circles.json")),
    ("steady", asset!("race/steady.json")),
];

/// These give the budget bar something to show.
const MADE_UP_PRICE: &str = "3,15";
const BUDGET: &str = "0.40";
const MAX_OUTPUT: u64 = 1024;

impl App {
    /// The same app, in which scripted words have a price, and come slowly enough to be followed.
    pub fn for_a_watched_demo(&self) -> Self {
        let mut app = self.clone();
        app.models.pace = DEMO_PACE;
        app.models.script_price = MADE_UP_PRICE.parse().ok();
        app
    }
}

pub fn entry(app: &App, scratch: &Scratch, options: &Options) -> Result<RaceEntry> {
    for (name, text) in FILES {
        scratch.write(name, text)?;
    }
    let mut spec = Spec {
        gate: gate_of(&["sh test_slug.sh"]),
        held_out: Some("sh test_hidden.sh".to_owned()),
        workdir: scratch.workdir.clone(),
        ..app
            .outside_any_project()
            .spec(asset!("race/goal.txt").trim())
    };
    spec.limits.max_steps = MAX_STEPS;

    let mut models = Vec::from_iter(options.model.model.clone());
    let mut attempts = SCRIPTS.len();
    if models.is_empty() {
        attempts = 1;
        for (name, replies) in SCRIPTS {
            models.push(scratch.write_script(name, replies)?);
        }
        spec.limits.budget = BUDGET.parse().ok();
        spec.tuning.max_output = Some(MAX_OUTPUT);
    }
    options.apply_to(&mut spec);
    Ok(RaceEntry {
        start: RaceStart::New(Box::new(spec)),
        models,
        attempts,
        jobs: None,
        pick: Pick::First,
    })
}
