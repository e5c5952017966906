//! What an agent CLI needs to work inside a run's container, where the person's login is not.

use super::AgentCli;
use crate::domain::{Error, Result, Spec};
use crate::host;

pub fn missing_from(image: &str, cli: &AgentCli) -> Error {
    let (name, install) = (cli.name, cli.install_help());
    Error::input(format!("the image `{image}` has no `{name}` on its PATH"))
        .help(format!("{install} in the image or in --setup"))
}

/// Refuses an agent that could only fail, and would first retry for minutes.
pub fn check_can_reach_its_model(cli: &AgentCli, run: &Spec) -> Result<()> {
    let name = cli.name;
    if !run.sandbox.allow_net {
        let cause = format!("{name} cannot reach its model from a container without a network");
        return Err(Error::input(cause).help("add --allow-net, and --pass-env with its key"));
    }
    if !run
        .sandbox
        .pass_env
        .iter()
        .any(|it| host::var(it).is_some())
    {
        let cause = format!("{name} has no key in the container, and your login stays outside");
        return Err(Error::input(cause).help(
            "set the variable that it takes a key or a token from, and name it with --pass-env",
        ));
    }
    Ok(())
}
