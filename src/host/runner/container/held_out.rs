//! The files of a held-out check that lie outside the project. They are often kept there, and
//! without them the check would be red whatever the model did.

use std::path::{Path, PathBuf};

use crate::domain::Spec;
use crate::host::{self, Dirs};

/// What a command names in these is the image's own.
const SYSTEM_FOLDERS: &[&str] = &[
    "/bin", "/dev", "/etc", "/lib", "/lib64", "/opt", "/proc", "/run", "/sbin", "/sys", "/usr",
];

/// The real paths of those that its command names, for a run that has a container.
pub fn held_out_files_outside(spec: &Spec, dirs: &Dirs) -> Vec<PathBuf> {
    let (Some(command), Some(_)) = (&spec.held_out, &spec.sandbox.container) else {
        return Vec::new();
    };
    let mut writable = spec.sandbox.allow_write.clone();
    writable.push(spec.workdir.clone());
    // The loop may have put a link there, to anything.
    let leads_through_writable = |path: &Path| {
        let mut folders = path.ancestors().skip(1).flat_map(Path::canonicalize);
        folders.any(|folder| writable.iter().any(|open| folder.starts_with(open)))
    };
    let private = [
        Some(spec.workdir.clone()),
        host::home(),
        Some(dirs.data.clone()),
    ];
    let holds_too_much = |real: &Path| private.iter().flatten().any(|it| it.starts_with(real));

    let mut files = Vec::new();
    for word in shlex::split(command).unwrap_or_default() {
        let Some(path) = place_of(&word, &spec.workdir) else {
            continue;
        };
        let is_the_image_s = SYSTEM_FOLDERS.iter().any(|it| path.starts_with(it));
        if let Ok(real) = path.canonicalize()
            && !(is_the_image_s || leads_through_writable(&path) || holds_too_much(&real))
            && !writable.contains(&real)
        {
            files.push(real);
        }
    }
    files
}

/// `None` for a word that is no path, or that starts in the workdir.
fn place_of(word: &str, workdir: &Path) -> Option<PathBuf> {
    // A test runner takes the name of a test after that of its file.
    let path = word.split("::").next()?;
    match path.strip_prefix("../") {
        Some(beside) => Some(workdir.parent()?.join(beside)),
        None => path.starts_with('/').then(|| path.into()),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::domain::Container;

    #[test]
    fn a_file_beside_the_project_is_lent_and_nothing_else_that_the_command_names() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        fs::create_dir(root.join("work")).unwrap();
        fs::write(root.join("check.sh"), "").unwrap();
        fs::write(root.join("key"), "").unwrap();
        symlink(root.join("key"), root.join("work/planted")).unwrap();
        let mut spec = Spec {
            workdir: root.join("work"),
            held_out: Some(format!(
                "/bin/sh ../check.sh {0}/work/planted {0} /",
                root.display()
            )),
            ..Spec::default()
        };
        spec.sandbox.container = Container::named("python");

        let lent = held_out_files_outside(&spec, &Dirs::at("/nowhere".into()).unwrap());

        assert_eq!(lent, [root.join("check.sh")]);
    }
}
