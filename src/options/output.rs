//! The options that say how one command follows its run.
//!
//! They belong to the process and not to the run, so they reach no spec and no file can set them.

use std::path::PathBuf;

/// Where the run pauses, and what is shown of it.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "tui", derive(clap::Args))]
#[cfg_attr(feature = "tui", command(next_help_heading = "Output"))]
pub struct OutputOptions {
    /// Start paused
    #[cfg_attr(feature = "tui", arg(long, help_heading = "Debugging"))]
    pub paused: bool,

    /// Pause on tool:NAME, path:GLOB, step:N, cost:X, error, regression or a .loop expression;
    /// repeatable
    #[cfg_attr(
        feature = "tui",
        arg(long = "break", value_name = "COND", help_heading = "Debugging")
    )]
    pub breakpoints: Vec<String>,

    /// Print each step on standard error instead of opening the screen
    #[cfg_attr(feature = "tui", arg(long))]
    pub headless: bool,

    /// Print only the result on standard output; implies --headless
    #[cfg_attr(feature = "tui", arg(long))]
    #[cfg_attr(feature = "tui", arg(help_heading = super::COMMON))]
    pub json: bool,

    /// Leave the run going in the background, and print its id
    #[cfg_attr(feature = "tui", arg(long))]
    pub detach: bool,

    /// Without a screen, wait for answers from `attach` or `web --control` instead of ending
    #[cfg_attr(feature = "tui", arg(long))]
    pub attended: bool,

    /// This is the process that `--detach` has started.
    #[cfg_attr(feature = "tui", arg(long, hide = true))]
    pub detached: bool,

    /// Also write the trace to this file
    #[cfg_attr(feature = "tui", arg(long, value_name = "FILE"))]
    pub trace: Option<PathBuf>,
}
