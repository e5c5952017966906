//! Replaces and removes files, so that a crash or a full disk leaves the old one whole.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, fchown};
use std::path::Path;
use std::time::{Duration, SystemTime};

use cap_std::fs::{Metadata, MetadataExt, OpenOptions};

use super::Confined;
use crate::domain::LogFailure;
use crate::workspace::spelling::Spellings;
use crate::workspace::stat::LINK_MODE;
use crate::workspace::walk::is_cache;

/// The name of a file while it is being written. One will do, since a workdir has one writer.
pub const DRAFT: &str = ".spinloop-draft";

/// The part of a mode that is not the file's type.
const PERMISSION_BITS: u32 = 0o7777;

/// What a path is to hold.
struct Contents<'a> {
    path: &'a str,
    bytes: &'a [u8],
    mode: u32,
    /// The regular file that is there now.
    replaces: Option<Metadata>,
}

impl Confined {
    /// The files that must go before `path` can be a file: one that stands in place of a folder
    /// above it, one that has its name in another spelling, or those in a folder of its name.
    pub(in crate::workspace) fn obstacles(
        &self,
        path: &str,
        spellings: &mut Spellings,
    ) -> Vec<String> {
        let meta = |path: &str| self.root.join(path).symlink_metadata();
        let listed = spellings.listed_path(&self.root, path);
        let in_place_of_folders: Vec<_> = folders_above(&listed)
            .filter(|folder| meta(folder).is_ok_and(|meta| !meta.is_dir()))
            .map(String::from)
            .collect();
        if !in_place_of_folders.is_empty() {
            return in_place_of_folders;
        }
        match meta(&listed) {
            Ok(meta) if meta.is_dir() => self.all_but_caches_in(&listed),
            Ok(_) if listed != path => vec![listed],
            _ => Vec::new(),
        }
    }

    fn all_but_caches_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.root.join(folder)).or_log("list a folder in the way");
        let mut files = Vec::new();
        for entry in entries.into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{folder}/{name}");
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.push(path);
            } else if !is_cache(&name) {
                files.extend(self.all_but_caches_in(&path));
            }
        }
        files
    }

    /// Puts a file or a link in place, in one move and with the owner of the old one.
    ///
    /// A move would part a hard link from its other names. So a file that still has other names
    /// for its `shared_inode` is written where it is, once a draft has shown that there is room.
    pub(in crate::workspace) fn replace(
        &self,
        path: &str,
        bytes: &[u8],
        mode: u32,
        shared_inode: Option<u64>,
    ) -> io::Result<()> {
        let folder = Path::new(path).parent().unwrap_or(Path::new(""));
        if !folder.as_os_str().is_empty() {
            self.dir.create_dir_all(folder)?;
        }
        let replaces = self.dir.symlink_metadata(path).ok();
        let contents = Contents {
            path,
            bytes,
            mode,
            replaces: replaces.filter(Metadata::is_file),
        };
        let is_shared = |old: &Metadata| old.nlink() > 1 && Some(old.ino()) == shared_inode;
        let stays_in_place = mode != LINK_MODE && contents.replaces.as_ref().is_some_and(is_shared);

        let draft = folder.join(DRAFT);
        self.remove_if_there(&draft)?;
        let replaced = self.write_draft(&draft, &contents).and_then(|()| {
            if stays_in_place {
                self.dir.remove_file(&draft)?;
                contents.write_to(
                    self.dir
                        .open_with(path, OpenOptions::new().write(true))?
                        .into_std(),
                )
            } else {
                self.move_into_place(&draft, path)
            }
        });
        if replaced.is_err() {
            self.remove_if_there(&draft).or_log("remove a draft");
        }
        replaced
    }

    fn write_draft(&self, draft: &Path, contents: &Contents) -> io::Result<()> {
        if contents.mode == LINK_MODE {
            let target = OsStr::from_bytes(contents.bytes);
            return self.dir.symlink_contents(target, draft);
        }
        let file = self.dir.create(draft)?.into_std();
        if let Some(old) = &contents.replaces {
            // Only root may give a file away, and anyone may keep it in a group of their own.
            fchown(&file, None, Some(old.gid())).or_log("keep a file's group");
            fchown(&file, Some(old.uid()), None).or_log("keep a file's owner");
        }
        contents.write_to(file)
    }

    fn move_into_place(&self, draft: &Path, path: &str) -> io::Result<()> {
        // A rename cannot replace a folder, so one that holds nothing but caches goes first.
        let old = self.dir.symlink_metadata(path);
        if old.is_ok_and(|old| old.is_dir()) && self.all_but_caches_in(path).is_empty() {
            self.dir.remove_dir_all(path)?;
        }
        self.dir.rename(draft, &self.dir, path)
    }

    /// Removes a file, and then the folders that this leaves empty, up to one that `must_stay`.
    pub(in crate::workspace) fn remove(
        &self,
        path: &str,
        must_stay: impl Fn(&str) -> bool,
    ) -> io::Result<()> {
        self.remove_if_there(Path::new(path))?;
        for folder in folders_above(path) {
            // Removing a folder fails when something is still in it.
            if must_stay(folder) || self.dir.remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }

    fn remove_if_there(&self, path: &Path) -> io::Result<()> {
        match self.dir.remove_file(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }
}

impl Contents<'_> {
    fn write_to(&self, mut file: File) -> io::Result<()> {
        let length = self.bytes.len() as u64;
        let permissions = Permissions::from_mode(self.mode & PERMISSION_BITS);
        // Someone else's file may be ours to write, while its mode is not ours to set.
        if file.metadata()?.permissions().mode() & PERMISSION_BITS != permissions.mode() {
            file.set_permissions(permissions)?;
        }
        file.write_all(self.bytes)?;
        file.set_len(length)?;

        // Python and mypy take a file of the same size and the same second for unchanged, and
        // would go on using their caches.
        if self.path.ends_with(".py")
            && let Some(old) = self.replaces.as_ref().filter(|old| old.len() == length)
            && let Ok(modified) = old.modified()
        {
            let next_second = modified.into_std() + Duration::from_secs(1);
            file.set_modified(SystemTime::now().max(next_second))
                .or_log("set a file's time");
        }
        Ok(())
    }
}

/// The folders between a path and the workdir, nearest first.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let ancestors = Path::new(path).ancestors().skip(1);
    ancestors
        .filter_map(Path::to_str)
        .filter(|folder| !folder.is_empty())
}
