//! Tells a denial from a job's output, since nothing else reports one.

use super::Confinement;
use crate::host::{Hindrance, Output};

/// What programs print, in lower case, when they may not write.
const SIGNS_OF_DENIAL: &[&str] = &[
    "permission denied",
    "operation not permitted",
    "read-only file system",
    "eacces",
    "erofs",
];

/// Many say no more than this, when it was a connection.
const SIGNS_OF_NO_NETWORK: &[&str] = &[
    "couldn't connect",
    "failed to connect",
    "network is unreachable",
    "could not resolve host",
    "temporary failure in name resolution",
    "eai_again",
];

/// `confinement` is asked only if the output seems to show one.
pub(super) fn in_output(
    output: &Output,
    confinement: impl FnOnce() -> Option<Confinement>,
) -> Option<Hindrance> {
    let printed = format!("{}{}", output.text, output.stderr).to_lowercase();
    let shows = |signs: &[&str]| signs.iter().any(|sign| printed.contains(sign));
    let may_not_write = shows(SIGNS_OF_DENIAL);
    if !may_not_write && !shows(SIGNS_OF_NO_NETWORK) {
        return None;
    }
    let confinement = confinement()?;
    if !may_not_write && confinement.has_network {
        return None;
    }

    let scratch = confinement.scratch;
    let mut hint =
        format!("this ran in the sandbox, which allows writes only in the workdir and {scratch}");
    if confinement.guards_git {
        hint += ", none in .git";
    }
    if confinement.has_network {
        hint += ". A person can lift that with --allow-write DIR.";
    } else {
        hint += ", and no network. A person can lift that with --allow-write DIR or --allow-net.";
    }
    Some(Hindrance::Denied { hint })
}
