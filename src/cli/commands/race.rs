//! `race`: several attempts at once, under one budget, of which the gate picks the winner.

use std::num::NonZeroUsize;

use clap::{ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::app::App;
use crate::app::race::{Pick, RaceEntry, RaceStart};
use crate::cli::exit::Exit;
use crate::cli::goal::GoalFlags;
use crate::cli::project::TrustFlag;
use crate::cli::{launch, race};
use crate::domain::{Context, Parent, Result};
use crate::options::Options;
use crate::store;

pub const EXAMPLE: &str =
    r#"race "Make the tests pass." --verify "pytest -q" -m ollama:qwen3 --attempts 4"#;

#[derive(Args)]
#[command(mut_arg("goal", |goal| goal.required_unless_present("from")))]
pub struct RaceFlags {
    #[command(flatten)]
    goal: GoalFlags,

    /// Branches for each model
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Race")]
    attempts: NonZeroUsize,

    /// Branches that work at once, in the order of the models [default: all]
    #[arg(long, value_name = "N", help_heading = "Race")]
    jobs: Option<NonZeroUsize>,

    /// The winner among those that are done; `first` cancels the rest
    #[arg(long, default_value = "first", help_heading = "Race")]
    pick: Pick,

    /// Start each branch from a step of this run; a goal is then a message to the models
    #[arg(long, value_name = "RUN", requires = "at", help_heading = "Race")]
    from: Option<String>,

    /// That step
    #[arg(long, value_name = "STEP", requires = "from", help_heading = "Race")]
    at: Option<usize>,

    #[command(flatten)]
    contest: Contest,

    #[command(flatten)]
    trust: TrustFlag,
}

/// A run's options, with `--model` given any number of times.
struct Contest {
    models: Vec<String>,
    options: Options,
}

impl RaceFlags {
    pub fn execute(self, app: &App) -> Result<Exit> {
        let Contest { models, options } = self.contest;
        let output = options.output.clone();
        let (app, start) = match self.from.zip(self.at) {
            Some((run, step)) => {
                let here = options.place.workdir.clone().unwrap_or(".".into());
                let here = here.canonicalize().or_input("the workdir cannot be used")?;
                let run = store::resolve(&app.dirs, &run, &here)?;
                let start = RaceStart::Step {
                    parent: Parent { run, step },
                    message: self.goal.words()?,
                    options: Box::new(options),
                };
                (app.clone(), start)
            }
            None => {
                let app = self.trust.enter_project_of(app, &options)?;
                let mut spec = self.goal.spec(&app)?;
                options.apply_to(&mut spec);
                options.check_alerts_can_fire(&spec)?;
                app.fetch_image(&spec, &mut launch::show_progress)?;
                (app, RaceStart::New(Box::new(spec)))
            }
        };
        let entry = RaceEntry {
            start,
            models,
            attempts: self.attempts.get(),
            jobs: self.jobs.map(NonZeroUsize::get),
            pick: self.pick,
        };
        race::follow(&app, &output, || app.enter_race(entry))
    }
}

impl Args for Contest {
    fn augment_args(command: Command) -> Command {
        Options::augment_args(command).mut_arg("model", |model| {
            model
                .action(ArgAction::Append)
                .help("A model that takes part; repeatable, cheap ones first")
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Contest {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let models = matches.get_many::<String>("model").into_iter().flatten();
        Ok(Self {
            models: models.cloned().collect(),
            options: Options::from_arg_matches(matches)?,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
