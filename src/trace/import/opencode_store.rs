//! Finds sessions in OpenCode's database, which holds those of every project.
//!
//! A session is named as if the database were a folder: `opencode.db/ses_ID`.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde_json::Value;

use super::converter::TraceOrigin;
use super::opencode::{self, OpenCodeMessage};
use super::step::{Aside, ForeignTranscript};
use super::{source, sqlite};
use crate::domain::{Error, LogFailure, Result, units};
use crate::store::Reader;

const TABLES: &str = "
    SELECT name FROM sqlite_master
    WHERE type = ?1 AND name IN ('session', 'message', 'part')";

/// That of the given folder if it has one, and otherwise that of any.
const LATEST_SESSION: &str = "
    SELECT id FROM session WHERE parent_id IS NULL
    ORDER BY directory = ?1 DESC, time_updated DESC LIMIT 1";

/// Each with the parts of its first message.
const SESSIONS_IN_FOLDER: &str = "
    WITH newest AS (
        SELECT id, time_updated FROM session WHERE directory = ?1 AND parent_id IS NULL
        ORDER BY time_updated DESC LIMIT 200
    )
    SELECT newest.id, CAST(newest.time_updated AS TEXT), part.data
    FROM newest JOIN part ON part.message_id = (
        SELECT id FROM message WHERE session_id = newest.id ORDER BY time_created, id LIMIT 1
    )
    ORDER BY newest.id, part.id";

/// A row for each part. A sub-agent has a session of its own, which names its parent.
const MESSAGES_OF_SESSION: &str = "
    WITH RECURSIVE family(id) AS (
        SELECT ?1 UNION SELECT session.id FROM session JOIN family ON parent_id = family.id
    )
    SELECT message.id, message.session_id, message.data, part.data
    FROM message LEFT JOIN part ON part.message_id = message.id
    WHERE message.session_id IN family
    ORDER BY message.time_created, message.id, part.id";

pub struct SessionName {
    database: PathBuf,
    /// `None` stands for the latest.
    id: Option<String>,
}

impl SessionName {
    /// `None` unless the path is that of a database, or of a session in one.
    pub fn of(path: &Path) -> Option<Self> {
        if sqlite::is_database(path) {
            let database = path.to_owned();
            return Some(Self { database, id: None });
        }
        let database = path.parent().filter(|parent| sqlite::is_database(parent))?;
        Some(Self {
            database: database.to_owned(),
            id: Some(path.file_name()?.to_string_lossy().into_owned()),
        })
    }

    pub fn convert(&self) -> Result<Reader> {
        let id = self.resolve()?;
        let mut transcript = self.read_session(&id)?;
        let path = self.database.join(id);
        if self.id.is_none() {
            let remark = format!("this is the latest session, {}", path.display());
            transcript.opening.push(Aside::Remark(remark));
        }
        super::write(TraceOrigin::OpenCode, transcript, &path)
    }

    pub fn read(&self) -> Result<ForeignTranscript> {
        self.read_session(&self.resolve()?)
    }

    /// When the database was last written. Its length says little, because its log is reused.
    pub fn revision(&self) -> Option<u64> {
        let log = sqlite::log_of(&self.database).metadata();
        let meta = log.or_else(|_| self.database.metadata());
        let written = meta.or_log("date a database")?.modified().ok()?;
        Some(units::millis(written.duration_since(UNIX_EPOCH).ok()?))
    }

    fn resolve(&self) -> Result<String> {
        if sqlite::select::<1>(&self.database, TABLES, "table")?.len() < 3 {
            return Err(Error::input("it is a database, and not OpenCode's"));
        }
        if let Some(id) = &self.id {
            return Ok(id.clone());
        }
        let here = std::env::current_dir().unwrap_or_default();
        match sqlite::select(&self.database, LATEST_SESSION, &here.to_string_lossy())?.pop() {
            Some([id]) => Ok(id),
            None => Err(Error::input("it holds no session")),
        }
    }

    fn read_session(&self, id: &str) -> Result<ForeignTranscript> {
        let rows = sqlite::select::<4>(&self.database, MESSAGES_OF_SESSION, id)?;
        if rows.is_empty() {
            return Err(Error::input(format!(
                "there are no messages in a session {id}"
            )));
        }
        let mut transcript = ForeignTranscript::default();
        for rows in rows.chunk_by(|[message, ..], [next, ..]| message == next) {
            let [_, session, info, _] = &rows[0];
            let parts: Vec<_> = rows.iter().filter_map(|[.., part]| parse(part)).collect();
            let message = OpenCodeMessage {
                info: &parse(info).unwrap_or_default(),
                parts: &parts,
                is_sub_agent_s: session != id,
            };
            message.add_to(&mut transcript);
        }
        Ok(transcript)
    }
}

pub struct ListedSession {
    pub path: PathBuf,
    /// The person's first words.
    pub opening: String,
    /// Milliseconds since 1970.
    pub updated: u64,
}

/// The newest sessions that took place in `workdir`, without those of sub-agents.
pub fn sessions_in(database: &Path, workdir: &Path) -> Result<Vec<ListedSession>> {
    let rows = sqlite::select::<3>(database, SESSIONS_IN_FOLDER, &workdir.to_string_lossy())?;
    let mut sessions = Vec::new();
    for rows in rows.chunk_by(|[session, ..], [next, ..]| session == next) {
        let [id, updated, _] = &rows[0];
        let parts: Vec<_> = rows.iter().filter_map(|[.., part]| parse(part)).collect();
        sessions.push(ListedSession {
            path: database.join(id),
            opening: opencode::typed_words(&parts),
            updated: updated.parse().unwrap_or(0),
        });
    }
    Ok(sessions)
}

fn parse(json: &str) -> Option<Value> {
    source::parse_line(&mut json.as_bytes().to_vec())
}
