//! The first line of a journal, which says who may read the rest.
//!
//! The first release ignores fields that it does not know. Given a run that requires a container,
//! it would see no requirement and resume the run on the host. It does refuse any version above 1,
//! so such a run's header says version 2. Every other journal stays at version 1, which the first
//! release goes on opening.

use std::path::Path;

use serde_json::{Value, json};

use crate::domain::{Error, FORMAT_VERSION, Result, json};

pub const JOURNAL_FORMAT: &str = "spinloop-journal";
pub const TRACE_FORMAT: &str = "spinloop-trace";

/// No header comes near this size, so a large file of another kind is not read to find one.
pub const MAX_HEADER_BYTES: u64 = 4096;

/// The version of a journal whose run has requirements. Its events are those of version 1.
const VERSION_WITH_REQUIREMENTS: u64 = 2;

/// What a journal says about itself before its events. A trace opens with the same fields.
#[derive(Debug)]
pub struct JournalHeader {
    pub run: String,
    pub has_requirements: bool,
}

impl JournalHeader {
    /// The header for a run that `requires` these things, with its line end.
    pub(super) fn line(run: &str, requires: &[String]) -> String {
        let mut fields = json!({"format": JOURNAL_FORMAT, "version": FORMAT_VERSION, "run": run});
        if !requires.is_empty() {
            fields["version"] = VERSION_WITH_REQUIREMENTS.into();
            fields["requires"] = requires.into();
        }
        format!("{fields}\n")
    }

    /// Reads the header of the file at `path`, and refuses a version that we cannot read.
    pub fn from_fields(fields: &Value, path: &Path) -> Result<Self> {
        let path = path.display();
        let has_requirements = !json::list(&fields["requires"]).is_empty();
        match fields["version"].as_u64() {
            Some(1..=FORMAT_VERSION) => {}
            Some(VERSION_WITH_REQUIREMENTS) if has_requirements => {}
            Some(0) | None => {
                return Err(Error::input(format!("{path} has no valid format version")));
            }
            Some(newer) => {
                let message = format!(
                    "{path} has format version {newer}, which is newer than this spinloop-tui \
                     reads ({FORMAT_VERSION})"
                );
                return Err(Error::input(message).help("upgrade spinloop-tui"));
            }
        }
        Ok(Self {
            run: json::text(&fields["run"]).to_owned(),
            has_requirements,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(requires: &[String]) -> Value {
        serde_json::from_str(&JournalHeader::line("abc", requires)).unwrap()
    }

    fn read(fields: &Value) -> Result<JournalHeader> {
        JournalHeader::from_fields(fields, Path::new("events.jsonl"))
    }

    #[test]
    fn an_ordinary_run_has_the_header_of_the_first_release() {
        assert_eq!(
            JournalHeader::line("abc", &[]),
            "{\"format\":\"spinloop-journal\",\"version\":1,\"run\":\"abc\"}\n"
        );
    }

    #[test]
    fn a_run_with_requirements_has_a_version_that_the_first_release_refuses_and_we_read() {
        let header = written(&["container".into()]);

        assert_eq!(header["version"], 2);
        assert_eq!(read(&header).unwrap().run, "abc");
    }

    #[test]
    fn any_other_version_is_refused() {
        for header in [
            json!({"version": 2}),
            json!({"version": 3, "requires": ["container"]}),
            json!({"version": 0}),
            json!({"version": "1"}),
        ] {
            assert!(read(&header).unwrap_err().is_bad_input(), "{header}");
        }
        assert!(read(&written(&[])).is_ok());
    }
}
