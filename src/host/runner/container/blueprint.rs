//! The options of `docker run` that make a run's container. All is closed that is not opened here.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use git2::Repository;
use rustix::process::{Resource, getegid, geteuid, getrlimit};

use super::engine::Engine;
use super::home;
use super::image::Image;
use crate::domain::{Context, Result};
use crate::host;
use crate::host::runner::RunSite;
use crate::host::runner::limits::GRACE_SECONDS;
use crate::host::runner::mounts::{Access, Mount, Mounts};

/// Each option is one word, so that none can take another for its value.
const FIXED_OPTIONS: &[&str] = &[
    "--interactive",
    "--rm",
    "--pull=never",
    "--label=spinloop",
    "--read-only",
    "--cap-drop=ALL",
    "--security-opt=no-new-privileges",
    // SELinux would otherwise deny the workdir, unless the person's files were relabelled.
    "--security-opt=label=disable",
    "--no-healthcheck",
    // A crash would otherwise leave its memory in the workdir.
    "--ulimit=core=0",
    // Our keeper is the first process, and has nothing to save when it is stopped.
    "--init=false",
    "--stop-timeout=0",
    "--entrypoint=/bin/sh",
    "--env=TMPDIR=/tmp",
];

/// What an engine gives an image that sets none.
const USUAL_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

pub(super) struct Blueprint<'a> {
    pub site: &'a RunSite,
    pub image: &'a Image,
    pub read_only_git: &'a [PathBuf],
}

impl Blueprint<'_> {
    pub fn options(&self) -> Result<Vec<String>> {
        let image_path = self.image.variable("PATH").unwrap_or(USUAL_PATH);
        let variables = home::variables(&self.site.container_home, image_path, self.has_network());

        let mut options: Vec<String> = FIXED_OPTIONS.iter().copied().map(String::from).collect();
        options.extend(variables.iter().map(|variable| format!("--env={variable}")));
        options.extend(self.namespaces());
        options.extend(self.user()?);
        options.extend(self.git_identity());
        options.extend(self.limits());
        options.extend(self.project_mounts()?);
        options.extend(self.home_mounts()?);
        Ok(options)
    }

    fn has_network(&self) -> bool {
        self.site.settings.allow_net || self.site.is_for_setup
    }

    /// With the network, a container still has its own ports, so a race's branches cannot collide.
    fn namespaces(&self) -> Vec<String> {
        let is_podman = self.image.engine.is_podman;
        let mut options = Vec::new();
        if is_podman {
            options.push("--pid=private".to_owned());
        }
        if !self.has_network() {
            options.push("--network=none".to_owned());
        } else if !is_podman {
            // Podman and Docker Desktop know the person's machine by this name already.
            options.push("--add-host=host.docker.internal:host-gateway".to_owned());
        }
        options
    }

    /// Has what the container writes belong to the person.
    fn user(&self) -> Result<Vec<String>> {
        let engine = &self.image.engine;
        let mut options = Vec::new();
        let mut user = geteuid().as_raw();
        let mut group = getegid().as_raw();
        if engine.is_rootless && engine.is_podman {
            options.push("--userns=keep-id".to_owned());
        } else if engine.is_rootless {
            user = 0;
            group = 0;
        }
        options.push(format!("--user={user}:{group}"));

        // Root often works on another user's files, as in CI or after unpacking an archive.
        let owner = self.site.workdir.metadata().map(|it| it.uid());
        if geteuid().is_root() && owner.is_ok_and(|owner| owner != 0) {
            options.push("--cap-add=DAC_OVERRIDE".to_owned());
            options.push("--cap-add=FOWNER".to_owned());
        }

        // The image does not know this user, and many programs fail for one without a name.
        let name = if user == 0 { "root" } else { "spinloop" };
        let home = home::INSIDE;
        options.push(format!("--env=USER={name}"));
        let passwd = format!("{name}:x:{user}:{group}::{home}:/bin/sh\n");
        options.push(self.file_in_etc("passwd", &passwd)?);
        options.push(self.file_in_etc("group", &format!("{name}:x:{group}:\n"))?);
        Ok(options)
    }

    /// For a container that may commit. The person's own settings of git stay outside.
    fn git_identity(&self) -> Vec<String> {
        let mut options = Vec::new();
        if self.site.has_git_opened()
            && let Ok(repository) = Repository::discover(&self.site.workdir)
            && let Ok(person) = repository.signature()
        {
            let name = String::from_utf8_lossy(person.name_bytes());
            let email = String::from_utf8_lossy(person.email_bytes());
            for role in ["AUTHOR", "COMMITTER"] {
                options.push(format!("--env=GIT_{role}_NAME={name}"));
                options.push(format!("--env=GIT_{role}_EMAIL={email}"));
            }
        }
        options
    }

    /// It is kept beside the home folder, where no command can put a link in its place.
    fn file_in_etc(&self, name: &str, text: &str) -> Result<String> {
        let file = self.site.container_home.with_file_name(name);
        host::fs::write_whole(&file, text.as_bytes())?;
        bind(&file, &Path::new("/etc").join(name), Access::Read)
    }

    fn limits(&self) -> Vec<String> {
        let settings = &self.site.settings;
        let engine = &self.image.engine;
        let mut options = Vec::new();
        // By default no program in it could be run, and builds do run what they put there.
        let mut temp = "--tmpfs=/tmp:exec,mode=1777".to_owned();
        if let Some(mib) = settings.memory_mib.filter(|_| engine.can_limit_memory) {
            options.push(format!("--memory={mib}m"));
            options.push(format!("--memory-swap={mib}m"));
            // Its files count as memory, and must not be able to take it all.
            temp += &format!(",size={}m", mib.div_ceil(2));
        }
        options.push(temp);
        if let Some(count) = settings.processes.filter(|_| engine.can_limit_processes) {
            options.push(format!("--pids-limit={count}"));
        }
        if let Some(seconds) = settings.cpu_seconds {
            let last_resort = seconds.saturating_add(GRACE_SECONDS);
            options.push(format!("--ulimit=cpu={seconds}:{last_resort}"));
        }

        let ceiling = podman_ceiling(engine);
        if let Some(files) = settings.open_files.or(ceiling.open_files) {
            options.push(format!("--ulimit=nofile={files}"));
        }
        if let Some(processes) = ceiling.processes {
            options.push(format!("--ulimit=nproc={processes}"));
        }
        options
    }

    /// Each is in the same place as outside, so a path means the same to a command and to us.
    fn project_mounts(&self) -> Result<Vec<String>> {
        let site = self.site;
        let mut mounts = Mounts::default();
        mounts.add(Access::Read, [site.project.clone()]);
        mounts.add(Access::Read, site.lent.clone());
        mounts.add(Access::Write, site.writable());
        mounts.add(Access::Read, self.read_only_git.to_vec());
        if let Ok(data) = site.data_dir.canonicalize()
            && mounts.show(&data)
        {
            mounts.add(Access::Hidden, [data]);
        }
        mounts.add(Access::Write, [site.temp.path()?.to_owned()]);

        let option = |Mount { path, access }: Mount| bind(&path, &path, access);
        mounts.in_order().into_iter().map(option).collect()
    }

    fn home_mounts(&self) -> Result<Vec<String>> {
        let outside = &self.site.container_home;
        let inside = Path::new(home::INSIDE);
        let option =
            |(part, access): (PathBuf, _)| bind(&outside.join(&part), &inside.join(&part), access);
        let parts = home::parts(outside, self.site.is_for_setup)?;
        parts.into_iter().map(option).collect()
    }
}

#[derive(Default)]
struct Ceiling {
    open_files: Option<u64>,
    processes: Option<u64>,
}

/// As root, Podman asks for very high limits, and fails where root may not raise its own, as in CI.
fn podman_ceiling(engine: &Engine) -> Ceiling {
    if !engine.is_podman || !geteuid().is_root() {
        return Ceiling::default();
    }
    // It lowers its own limit on processes to this.
    let most_ids = fs::read_to_string("/proc/sys/kernel/pid_max").unwrap_or_default();
    let bounds = [
        most_ids.trim().parse().ok(),
        getrlimit(Resource::Nproc).maximum,
    ];
    Ceiling {
        open_files: getrlimit(Resource::Nofile).maximum,
        processes: bounds.into_iter().flatten().min(),
    }
}

/// Unlike `--volume`, this option refuses a source that is missing, and does not create it as root.
fn bind(outside: &Path, inside: &Path, access: Access) -> Result<String> {
    let source = format!("source={}", outside.display());
    let target = format!("target={}", inside.display());
    let fields: &[&str] = match access {
        Access::Write => &["type=bind", &source, &target],
        Access::Read => &["type=bind", &source, &target, "readonly"],
        Access::Hidden => &["type=tmpfs", &target],
    };
    let line = csv_line(fields).or_failed("cannot describe a mount")?;
    Ok(format!("--mount={line}"))
}

/// A folder's name may hold a comma or a quote.
fn csv_line(fields: &[&str]) -> io::Result<String> {
    let mut line = Vec::new();
    csv::Writer::from_writer(&mut line).write_record(fields)?;
    Ok(String::from_utf8_lossy(line.trim_ascii_end()).into_owned())
}
