//! `go test -json`, whose events carry the verbose output line by line, with the packages mingled.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::domain::text;
use crate::gate::readers::run::Run;
use crate::gate::readers::{counts, lines};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    /// The compiler's output has none.
    #[serde(default)]
    package: String,
    output: String,
}

pub fn runs(output: &str) -> Vec<Run> {
    if !output.contains(r#""Action":"output""#) {
        return Vec::new();
    }
    let mut lines = lines::split(output);
    lines.retain(|line| line.text.starts_with('{') && line.text.contains(r#""Action":"#));
    let mut by_package: BTreeMap<String, String> = BTreeMap::new();
    for line in &lines {
        if let Ok(event) = serde_json::from_str::<Event>(line.text) {
            *by_package.entry(event.package).or_default() += &event.output;
        }
    }
    let verbose = text::plain(&by_package.into_values().collect::<String>());
    let readings = super::runs(&verbose).into_iter().map(|run| run.reading);
    let Some(mut reading) = counts::sum(readings) else {
        return Vec::new();
    };
    // A trace is a piece of the output, and these were put together here.
    for test in &mut reading.failing {
        test.trace.clear();
    }
    vec![Run::new("go", &lines, reading)]
}
