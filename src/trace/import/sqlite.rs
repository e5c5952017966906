//! Asks another program's SQLite database a question, and changes nothing in it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::domain::{Error, Result};

const MAGIC: &[u8; 16] = b"SQLite format 3\0";

pub fn is_database(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    // Opening a pipe would wait for its writer.
    path.is_file()
        && File::open(path).is_ok_and(|mut file| file.read_exact(&mut start).is_ok())
        && start == *MAGIC
}

/// Where the latest changes are while a program has the database open.
pub fn log_of(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// The rows for a query with one parameter. Its columns have to be text, and a null reads as empty.
#[cfg(feature = "tui")]
pub fn select<const N: usize>(path: &Path, sql: &str, parameter: &str) -> Result<Vec<[String; N]>> {
    use rusqlite::{Connection, OpenFlags};

    let query = || -> rusqlite::Result<_> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(address(path), flags)?;
        let mut statement = connection.prepare(sql)?;
        let rows = statement.query_map([parameter], |row| {
            Ok(std::array::from_fn(|column| {
                row.get(column).unwrap_or_default()
            }))
        })?;
        rows.collect()
    };
    query().map_err(Error::input)
}

/// Only the front ends open traces, and a program that uses the engine may link its own SQLite.
#[cfg(not(feature = "tui"))]
pub fn select<const N: usize>(_: &Path, _: &str, _: &str) -> Result<Vec<[String; N]>> {
    Err(Error::input("this build reads no databases"))
}

/// Even to read, SQLite would leave a log beside a database that has none. Then nobody has it
/// open, and it can be read as a plain file.
fn address(path: &Path) -> String {
    let mut address = "file:".to_owned();
    for byte in path.as_os_str().as_encoded_bytes() {
        address += &format!("%{byte:02X}");
    }
    if !log_of(path).exists() {
        address += "?immutable=1";
    }
    address
}
