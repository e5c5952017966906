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

    let (place, fix) = if launcher.has_container() {
        let fix = "mend that command; it runs as you, and can write only the workdir and $HOME, \
                   so system packages belong in the image";
        ("container", fix)
    } else {
        let fix = "mend that command; --carry brings ignored files that it needs";
        ("copy", fix)
    };
    let printed = Secrets::from_env().scrub(&text::plain(&output.text));
    let end = text::tail(printed.trim_end(), OUTPUT_BYTES_SHOWN);
    let cause = format!("--setup failed in the {place} ({how}):\n{end}");
    Err(Error::input(output.with_hindrance(cause)).help(fix))
}
