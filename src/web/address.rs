//! The dashboard's addresses. Nothing in one is ever taken for a path on the disk.

use std::collections::HashMap;
use std::fmt::{self, Display};

use crate::app::view::inspector::{InspectorTab, RequestForm};
use crate::domain::{Error, Result};

const MAX_ID_CHARS: usize = 64;

#[derive(Debug, PartialEq)]
pub enum Address {
    Overview(OverviewQuery),
    Run(Id, RunView),
    Race(Id),
    Compare(Id, Id),
    /// Other tools' histories of a project.
    Histories {
        project: String,
    },
}

/// The name of a run, a race or a history. It has no character that could lead out of a folder.
#[derive(Clone, Debug, PartialEq)]
pub struct Id(String);

/// The overview's form, as it was sent. What is empty lets every run through.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OverviewQuery {
    pub words: String,
    pub project: String,
    pub model: String,
    pub outcome: String,
    pub since: String,
    /// How many of the runs that have ended are passed over.
    pub skip: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RunView {
    /// Without a step it follows the run, and without a tab it shows the step's digest.
    Steps {
        step: Option<usize>,
        tab: Option<(InspectorTab, RequestForm)>,
    },
    Changes,
    Findings,
    /// Without `until` it follows the run.
    Log {
        words: String,
        until: Option<usize>,
    },
}

impl Id {
    pub fn new(text: &str) -> Result<Self> {
        let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        if (1..=MAX_ID_CHARS).contains(&text.len()) && text.chars().all(is_allowed) {
            return Ok(Self(text.to_owned()));
        }
        Err(Error::input("that is not the id of a run"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Address {
    pub fn parse(path: &str, query: &str) -> Result<Self> {
        let pairs = || form_urlencoded::parse(query.as_bytes()).into_owned();
        let query = Query(pairs().collect());
        let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
        Ok(match parts[..] {
            [] => Self::Overview(OverviewQuery {
                words: query.text("q"),
                project: query.text("project"),
                model: query.text("model"),
                outcome: query.text("outcome"),
                since: query.text("since"),
                skip: query.number("skip").unwrap_or(0),
            }),
            ["runs", id, ref rest @ ..] => Self::Run(Id::new(id)?, RunView::parse(rest, &query)?),
            ["races", id] => Self::Race(Id::new(id)?),
            ["compare"] => match &Vec::from_iter(pairs().filter(|it| it.0 == "run"))[..] {
                [(_, left), (_, right)] => Self::Compare(Id::new(left)?, Id::new(right)?),
                _ => return Err(Error::input("it takes two runs to compare").help("tick two")),
            },
            ["histories"] => Self::Histories {
                project: query.text("project"),
            },
            _ => return Err(no_such_page()),
        })
    }
}

impl OverviewQuery {
    pub fn address(&self) -> String {
        let skip = self.skip.to_string();
        with_query(
            "/",
            &[
                ("q", &self.words),
                ("project", &self.project),
                ("model", &self.model),
                ("outcome", &self.outcome),
                ("since", &self.since),
                ("skip", if self.skip > 0 { &skip } else { "" }),
            ],
        )
    }
}

impl RunView {
    pub const LATEST: Self = Self::Steps {
        step: None,
        tab: None,
    };

    pub const LOG: Self = Self::Log {
        words: String::new(),
        until: None,
    };

    pub fn step(step: usize) -> Self {
        Self::Steps {
            step: Some(step),
            tab: None,
        }
    }

    fn parse(parts: &[&str], query: &Query) -> Result<Self> {
        let form = match query.text("form").as_str() {
            "exact" => RequestForm::ExactBytes,
            _ => RequestForm::Outline,
        };
        let tab = query.text("tab").parse().ok().map(|tab| (tab, form));
        Ok(match parts {
            [] => Self::Steps {
                step: query.number("step"),
                tab,
            },
            ["steps", step] => Self::Steps {
                step: Some(step.parse().map_err(|_| no_such_page())?),
                tab,
            },
            ["changes"] => Self::Changes,
            ["findings"] => Self::Findings,
            ["log"] => Self::Log {
                words: query.text("q"),
                until: query.number("until"),
            },
            _ => return Err(no_such_page()),
        })
    }

    pub fn address_in(&self, run: &str) -> String {
        match self {
            Self::Steps { step, tab } => {
                let below = step.map(|step| format!("/steps/{step}"));
                let path = format!("/runs/{run}{}", below.unwrap_or_default());
                let Some((tab, form)) = tab else { return path };
                let form = match form {
                    RequestForm::ExactBytes => "exact",
                    RequestForm::Outline => "",
                };
                let tab = tab.to_string().to_lowercase();
                with_query(&path, &[("tab", &tab), ("form", form)])
            }
            Self::Changes => format!("/runs/{run}/changes"),
            Self::Findings => format!("/runs/{run}/findings"),
            Self::Log { words, until } => {
                let until = until.map(|step| step.to_string()).unwrap_or_default();
                let path = format!("/runs/{run}/log");
                with_query(&path, &[("q", words), ("until", &until)])
            }
        }
    }
}

pub fn of_race(id: &str) -> String {
    format!("/races/{id}")
}

pub fn of_comparison(left: &str, right: &str) -> String {
    with_query("/compare", &[("run", left), ("run", right)])
}

/// Empty values are left out.
fn with_query(path: &str, pairs: &[(&str, &str)]) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.extend_pairs(pairs.iter().filter(|(_, value)| !value.is_empty()));
    match query.finish().as_str() {
        "" => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

fn no_such_page() -> Error {
    Error::input("there is no such page")
}

struct Query(HashMap<String, String>);

impl Query {
    fn text(&self, name: &str) -> String {
        self.0.get(name).cloned().unwrap_or_default()
    }

    fn number(&self, name: &str) -> Option<usize> {
        self.0.get(name)?.trim().parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(address: &str) -> Result<Address> {
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        Address::parse(path, query)
    }

    #[test]
    fn each_view_of_a_run_is_found_again_at_its_address() {
        let exact_request = RunView::Steps {
            step: Some(3),
            tab: Some((InspectorTab::Request, RequestForm::ExactBytes)),
        };
        let search = RunView::Log {
            words: "a&b=#c é".to_owned(),
            until: Some(7),
        };
        let plain = [RunView::LATEST, RunView::Changes, RunView::Findings];

        for view in plain.into_iter().chain([exact_request, search]) {
            let address = view.address_in("3f2a");

            assert_eq!(parsed(&address), Ok(Address::Run(Id("3f2a".into()), view)));
        }
    }

    #[test]
    fn no_path_passes_for_an_id() {
        for address in ["/runs/..", "/runs/%2e%2e", "/compare?run=a&run=..%2Fb"] {
            assert!(parsed(address).is_err(), "{address}");
        }
        assert!(parsed("/compare?run=a&run=history-0b").is_ok());
    }
}
