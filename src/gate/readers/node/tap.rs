//! Node's `tap` reporter, which up to Node 22 is the default outside a terminal.

use super::{Outcome, Status};
use crate::gate::readers::tap::point::{self, Point};

pub fn outcomes(text: &str) -> Vec<Outcome<'_>> {
    // Another runner may have spoken TAP before.
    let start = text.rfind("\nTAP version ").unwrap_or(0);
    point::all(&text[start..]).iter().map(outcome).collect()
}

fn outcome<'a>(point: &Point<'a>) -> Outcome<'a> {
    let status = match point.excuse {
        Some(reason) => Status::Skipped { reason },
        None if point.is_ok => Status::Passed,
        None => Status::Failed,
    };
    let is_from_subtests = point.field("failureType") == Some("subtestsFailed");
    let error = if is_from_subtests {
        None
    } else {
        point.field("error")
    };
    Outcome {
        indent: point.indent,
        title: point.title.clone(),
        status,
        is_suite: point.field("type") == Some("suite"),
        error: error.unwrap_or_default().to_owned(),
        trace: point.text,
    }
}
