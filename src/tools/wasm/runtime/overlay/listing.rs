//! The files below a folder, for a script's `listFiles`.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Change, Denial, Kind, Overlay, join};

impl Overlay {
    /// The files that are not ignored, or all of them if the folder is itself ignored.
    ///
    /// A `checkpointed` file is listed whatever the rules say by now. Otherwise the model could
    /// satisfy a check by adding the offending file to `.gitignore`.
    pub fn files_below(
        &self,
        folder: &str,
        checkpointed: &[String],
    ) -> Result<BTreeSet<String>, Denial> {
        let Some(in_sight) = self.disk.sight_that_reaches(folder) else {
            return self.all_files_below(folder);
        };
        let mut paths = BTreeSet::from_iter(in_sight);
        for path in checkpointed {
            if !paths.contains(path) && self.is_a_file_in_reach(path) {
                paths.insert(path.clone());
            }
        }
        for (path, change) in &self.changes {
            match change {
                Change::File { .. } => paths.insert(path.clone()),
                Change::Folder | Change::Gone => paths.remove(path),
            };
        }
        paths.retain(|path| Path::new(path).starts_with(folder));
        Ok(paths)
    }

    fn is_a_file_in_reach(&self, path: &str) -> bool {
        !self.disk.is_off_limits(path) && matches!(self.kind(path), Ok(Some(Kind::File)))
    }

    fn all_files_below(&self, folder: &str) -> Result<BTreeSet<String>, Denial> {
        let mut paths = BTreeSet::new();
        let mut unread = vec![folder.to_owned()];
        while let Some(folder) = unread.pop() {
            for (name, kind) in self.list(&folder)? {
                let path = join(&folder, &name);
                if kind == Kind::Folder {
                    unread.push(path);
                } else if kind == Kind::File {
                    paths.insert(path);
                }
            }
        }
        Ok(paths)
    }
}
