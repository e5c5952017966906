//! Runs `--setup`, in a working copy or in a container.

use crate::domain::{Error, Result, Spec, text};
use crate::host::{Completion, Dirs, JobKind, Launcher, Secrets, container};

/// The end of a failed command's output, which says why.
const OUTPUT_BYTES_SHOWN: usize = 2000;

/// Gives a new run's containers an empty home folder, and has the set-up fill it.
pub async fn set_up_container(spec: &Spec, dirs: &Dirs) -> Result<()> {
    container::empty_home(spec, dirs)?;
    run_setup(spec, dirs).await
}

pub async fn run_setup(spec: &Spec, dirs: &Dirs) -> Result<()> {
    let Some(command) = &spec.furnishing.setup else {
        return Ok(());
    };
    let launcher = Launcher::for_setup(spec, dirs);
    launcher.start()?;
    let job = launcher.check_job(JobKind::Setup, command);
    let output = launcher.run(job, spec.verify_timeout(), |_| {}).await?;
    let how = match output.completion {
        Completion::Exited(0) => return Ok(()),
        Completion::Exited(code) => format!("exit {code}"),
        Completion::TimedOut => "timed out".to_owned(),
    };

    let place = if launcher.has_container() {
        "container"
    } else {
        "copy"
    };
    let printed = Secrets::from_env().scrub(&text::plain(&output.text));
    let end = text::tail(printed.trim_end(), OUTPUT_BYTES_SHOWN);
    let cause = format!("--setup failed in the {place} ({how}):\n{end}");
    let mut refusal = Error::input(cause);
    if let Some(limit) = output.hindrance.as_ref().filter(|it| it.is_a_limit()) {
        refusal = refusal.help(limit);
    }
    if launcher.has_container() {
        refusal = refusal.help(fix_in_a_container(end));
    }
    if spec.copy.is_some() {
        refusal = refusal.help("mend that command; --carry brings ignored files that it needs");
    }
    Err(refusal)
}

fn fix_in_a_container(printed: &str) -> &'static str {
    // Pip installs for the user where it must, unless the image's Python is a virtual environment.
    if printed.contains("Read-only file system") && printed.contains("site-packages") {
        "the image's Python is read-only; begin with `python3 -m venv ~/.local && hash -r &&`"
    } else {
        "it runs as you, and can write only the workdir and $HOME, \
         so system packages belong in the image"
    }
}
