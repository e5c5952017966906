//! The local sockets that programs on this machine listen on.
//!
//! A read-only mount does not stop a connection to a socket, and behind one may be an SSH agent, a
//! desktop's bus or a container engine. So each is covered up.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;

/// A row for each socket of our network namespace, with its path last if it has one.
const TABLE: &str = "/proc/net/unix";

/// Their real paths.
pub(super) fn open_now() -> BTreeSet<PathBuf> {
    let table = fs::read(TABLE).unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    // A server's path is listed again for each of its connections.
    let listed: BTreeSet<&str> = table.lines().filter_map(path_in).collect();
    let is_a_socket = |path: &PathBuf| path.metadata().is_ok_and(|it| it.file_type().is_socket());
    let real = listed.into_iter().flat_map(fs::canonicalize);
    real.filter(is_a_socket).collect()
}

/// No column before the path holds a slash, and an abstract name begins with `@`.
fn path_in(row: &str) -> Option<&str> {
    let start = row.find(['/', '@'])?;
    Some(&row[start..]).filter(|path| path.starts_with('/'))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::net::UnixListener;

    use super::*;

    #[test]
    fn a_socket_is_found_for_as_long_as_it_is_there() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().canonicalize().unwrap().join("an agent");
        let _listener = UnixListener::bind(&path).unwrap();
        assert!(open_now().contains(&path));

        fs::remove_file(&path).unwrap();

        assert!(!open_now().contains(&path));
    }
}
