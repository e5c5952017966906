//! Asks the kernel what Landlock can enforce, and has it enforce a job's rules.
//!
//! An older kernel enforces the rules that it knows, and [`gaps`] names the rest.

use std::path::{Path, PathBuf};
use std::{fs, io};

use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, path_beneath_rules,
};

use super::Rules;

/// Devices that ordinary programs open for writing, and through which no file can be harmed. The
/// last two are the ends of a new pseudo-terminal.
const DEVICES: &[&str] = &[
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/ptmx",
    "/dev/pts",
];

pub(super) fn is_available() -> bool {
    probe().handle_access(AccessFs::WriteFile).is_ok()
}

/// What this kernel is too old to deny.
pub(super) fn gaps() -> Vec<String> {
    let mut gaps = Vec::new();
    if probe().handle_access(AccessFs::Truncate).is_err() {
        gaps.push("truncating files".to_owned());
    }
    if probe().handle_access(AccessNet::ConnectTcp).is_err() {
        gaps.push("TCP connections".to_owned());
    }
    if probe().scope(Scope::Signal).is_err() {
        gaps.push("signals to other processes".to_owned());
    }
    if probe().handle_access(AccessFs::ResolveUnix).is_err() {
        gaps.push("local sockets".to_owned());
    }
    gaps
}

/// A ruleset that refuses what the kernel cannot enforce, where another would pass over it.
fn probe() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

pub(super) fn restrict_this_thread(rules: &Rules) -> io::Result<()> {
    let status = enforce(rules).map_err(io::Error::other)?;
    if status == RulesetStatus::NotEnforced {
        return Err(io::Error::other("this kernel does not enforce Landlock"));
    }
    Ok(())
}

fn enforce(rules: &Rules) -> Result<RulesetStatus, RulesetError> {
    let everything = governed_file_access(rules);
    let mut ruleset = Ruleset::default()
        .handle_access(everything)?
        .scope(Scope::Signal)?;
    if !rules.has_network {
        ruleset = ruleset
            .handle_access(AccessNet::ConnectTcp | AccessNet::BindTcp)?
            .scope(Scope::AbstractUnixSocket)?;
    }

    let readable = everything_but(&rules.hidden, Path::new("/"));
    let read_and_run = AccessFs::ReadFile | AccessFs::Execute;
    let restriction = ruleset
        .create()?
        // A right reaches all that lies below, so `/` cannot be listed without the hidden folders.
        .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(readable, read_and_run))?
        .add_rules(path_beneath_rules(DEVICES, everything))?
        .add_rules(path_beneath_rules(&rules.writable, everything))?
        .restrict_self()?;
    Ok(restriction.ruleset)
}

/// The kinds of file access that are denied unless a rule grants them.
fn governed_file_access(rules: &Rules) -> BitFlags<AccessFs> {
    if rules.has_network {
        // This version does not govern connecting to a socket by its path.
        AccessFs::from_all(ABI::V5)
    } else {
        AccessFs::from_all(ABI::V9)
    }
}

/// The paths that together cover `root` without the `hidden` ones.
///
/// Landlock only grants, so a path is hidden by granting everything beside it.
fn everything_but(hidden: &[PathBuf], root: &Path) -> Vec<PathBuf> {
    if hidden.iter().any(|path| path == root) {
        return Vec::new();
    }
    if !hidden.iter().any(|path| path.starts_with(root)) {
        return vec![root.to_owned()];
    }
    let Ok(entries) = fs::read_dir(root) else {
        return Vec::new();
    };
    let mut granted = Vec::new();
    for entry in entries.flatten() {
        // Granting a link would grant its target, which may be hidden.
        if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
            granted.extend(everything_but(hidden, &entry.path()));
        }
    }
    granted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_hidden_by_granting_its_neighbours_and_no_link_to_it() {
        let home = tempfile::tempdir().unwrap();
        let secret = home.path().join(".config/gh");
        let neighbour = home.path().join(".config/git");
        fs::create_dir_all(&secret).unwrap();
        fs::create_dir_all(&neighbour).unwrap();
        std::os::unix::fs::symlink(&secret, home.path().join("link")).unwrap();

        assert_eq!(everything_but(&[secret], home.path()), [neighbour]);
    }
}
