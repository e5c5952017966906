//! Confines a child with Landlock: where it may write, what it may not read, and whether it has TCP.
//!
//! The rules are applied on a throwaway thread that spawns the child, so our own threads stay free.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::domain::Sandbox;

/// Credentials under the home folder that a confined command cannot read.
const CREDENTIALS: [&str; 13] = [
    ".ssh",
    ".aws",
    ".azure",
    ".gnupg",
    ".kube",
    ".docker",
    ".netrc",
    ".git-credentials",
    ".config/gcloud",
    ".config/gh",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".local/share/opencode/auth.json",
];

#[derive(Clone, Debug)]
pub struct Confinement {
    pub writable: Vec<PathBuf>,
    pub network: bool,
    /// Agent CLIs reach their login through local sockets.
    pub local_sockets: bool,
    hidden: Vec<PathBuf>,
    temp: PathBuf,
    settings: Sandbox,
}

impl Confinement {
    pub fn new(settings: &Sandbox, workdir: &Path, temp: &Path, data: &Path) -> Self {
        let credentials = super::home()
            .into_iter()
            .flat_map(|home| CREDENTIALS.map(|name| home.join(name)));
        Self {
            writable: [workdir.to_owned(), temp.to_owned()]
                .into_iter()
                .chain(settings.allow_write.clone())
                .collect(),
            network: settings.allow_net,
            local_sockets: settings.allow_net,
            hidden: credentials
                .chain([data.to_owned()])
                .filter_map(|path| path.canonicalize().ok())
                .collect(),
            temp: temp.to_owned(),
            settings: settings.clone(),
        }
    }

    /// What this confinement cannot enforce here, or `None` when it can enforce nothing.
    pub fn gaps(&self) -> Option<Vec<String>> {
        let mut gaps: Vec<String> = platform::gaps()?.into_iter().map(String::from).collect();
        let exposed = self
            .hidden
            .iter()
            .filter(|hidden| self.writable.iter().any(|open| hidden.starts_with(open)));
        gaps.extend(
            exposed.map(|path| format!("{}, which lies in a writable folder", path.display())),
        );
        Some(gaps)
    }

    /// Points tools' scratch files and caches at the folder that they may write.
    pub(super) fn env(&self) -> Vec<(&'static str, PathBuf)> {
        let places = [
            ("TMPDIR", ""),
            ("GOCACHE", "go-build"),
            ("npm_config_logs_dir", "npm-logs"),
        ];
        places
            .map(|(name, folder)| (name, self.temp.join(folder).components().collect()))
            .into()
    }

    /// A command prefix that sets the configured resource limits.
    pub(super) fn limit_prefix(&self) -> Vec<OsString> {
        let Sandbox {
            memory_mib,
            cpu_seconds,
            open_files,
            ..
        } = self.settings;
        let limits = [
            ("d", memory_mib.map(|mib| mib.saturating_mul(1024))),
            ("t", cpu_seconds),
            ("n", open_files),
        ];
        let script: String = limits
            .iter()
            .filter_map(|(flag, n)| Some(format!("ulimit -{flag} {} && ", (*n)?)))
            .collect();
        match script.is_empty() {
            true => Vec::new(),
            false => vec![
                "/bin/sh".into(),
                "-c".into(),
                format!("{script}exec \"$@\"").into(),
                "sh".into(),
            ],
        }
    }

    pub(super) fn enter<T: Send>(
        &self,
        spawn: impl FnOnce() -> io::Result<T> + Send,
    ) -> io::Result<T> {
        std::thread::scope(|scope| {
            scope
                .spawn(|| platform::restrict(self).and_then(|()| spawn()))
                .join()
        })
        .unwrap_or_else(|_| Err(io::Error::other("the sandbox could not be set up")))
    }
}

/// Names the flag that lifts a denial which shows in a confined command's output.
pub fn denial_hint(output: &str) -> Option<&'static str> {
    let lower = output.to_lowercase();
    let denied = [
        "permission denied",
        "eacces",
        "operation not permitted",
        "couldn't connect",
        "failed to connect",
    ];
    denied.iter().any(|sign| lower.contains(sign)).then_some(
        "note: this ran in the sandbox, which allows writes only in the workdir and $TMPDIR, and no TCP. \
         A person can lift that with --allow-write DIR or --allow-net.",
    )
}

#[cfg(target_os = "linux")]
mod platform {
    use landlock::{
        ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr,
        RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, path_beneath_rules,
    };

    use super::{Confinement, Path, PathBuf, io};

    pub fn gaps() -> Option<Vec<&'static str>> {
        let strict = || Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        strict().handle_access(AccessFs::WriteFile).ok()?;
        let features = [
            (
                strict().handle_access(AccessFs::Truncate).is_ok(),
                "truncating files",
            ),
            (
                strict().handle_access(AccessNet::ConnectTcp).is_ok(),
                "TCP connections",
            ),
            (
                strict().scope(Scope::Signal).is_ok(),
                "signals to other processes",
            ),
            (
                strict().handle_access(AccessFs::ResolveUnix).is_ok(),
                "local sockets",
            ),
        ];
        Some(
            features
                .into_iter()
                .filter(|(enforced, _)| !enforced)
                .map(|(_, gap)| gap)
                .collect(),
        )
    }

    pub fn restrict(confinement: &Confinement) -> io::Result<()> {
        match apply(confinement).map_err(io::Error::other)? {
            RulesetStatus::NotEnforced => {
                Err(io::Error::other("this kernel does not enforce Landlock"))
            }
            _ => Ok(()),
        }
    }

    fn apply(confinement: &Confinement) -> Result<RulesetStatus, RulesetError> {
        let all = AccessFs::from_all(if confinement.local_sockets {
            ABI::V5
        } else {
            ABI::V9
        });
        let mut ruleset = Ruleset::default()
            .handle_access(all)?
            .scope(Scope::Signal)?;
        if !confinement.network {
            ruleset = ruleset.handle_access(AccessNet::ConnectTcp | AccessNet::BindTcp)?;
        }
        if !confinement.local_sockets {
            ruleset = ruleset.scope(Scope::AbstractUnixSocket)?;
        }
        let mut readable = Vec::new();
        everything_but(Path::new("/"), &confinement.hidden, &mut readable);
        let devices = ["/dev/null", "/dev/zero", "/dev/full", "/dev/ptmx"];
        let status = ruleset
            .create()?
            .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
            .add_rules(path_beneath_rules(
                readable,
                AccessFs::ReadFile | AccessFs::Execute,
            ))?
            .add_rules(path_beneath_rules(devices, all))?
            .add_rules(path_beneath_rules(&confinement.writable, all))?
            .restrict_self()?;
        Ok(status.ruleset)
    }

    /// Landlock only grants, so a path is hidden by granting everything beside it.
    fn everything_but(path: &Path, hidden: &[PathBuf], granted: &mut Vec<PathBuf>) {
        if !hidden.iter().any(|hidden| hidden.starts_with(path)) {
            granted.push(path.to_owned());
        } else if !hidden.iter().any(|hidden| hidden == path) {
            for entry in std::fs::read_dir(path).into_iter().flatten().flatten() {
                if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
                    everything_but(&entry.path(), hidden, granted);
                }
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    pub fn gaps() -> Option<Vec<&'static str>> {
        None
    }

    pub fn restrict(_: &super::Confinement) -> std::io::Result<()> {
        Err(std::io::Error::other(
            "commands can be confined only on Linux",
        ))
    }
}
