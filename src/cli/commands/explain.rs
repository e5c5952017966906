//! `explain`: prints what went wrong in a run, and where its tokens went.

use crate::app::report::Report;
use crate::app::view::explanation::{charge_rows, finding_line, test_run_line, tokens_heading};
use crate::app::{App, Feed};
use crate::cli::exit::Exit;
use crate::cli::output::{print, print_json, print_note};
use crate::cli::workdir::WorkdirFlag;
use crate::domain::{Result, text};
use crate::explain::Explanation;
use crate::state::RunState;

// These keep it to a page. `--json` has the rest.
const FINDINGS_SHOWN: usize = 20;
const TEST_RUNS_SHOWN: usize = 5;
const CHARGES_SHOWN: usize = 10;
const SOURCE_CHARS: usize = 56;
const GOAL_CHARS: usize = 100;

#[derive(clap::Args)]
pub struct ExplainFlags {
    /// A run, or a trace file of ours or of another agent
    #[arg(value_name = "RUN|FILE")]
    source: String,

    /// Print all of it, as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl ExplainFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let feed = Feed::replay(&app.dirs, &self.source, &self.workdir.folder()?)?;
        for flaw in feed.flaws() {
            print_note(&flaw);
        }
        let explanation = feed.explain()?;
        if self.json {
            print_json(&explanation)?;
        } else {
            print(&page(feed.state(), &explanation))?;
        }
        Ok(Exit::Done)
    }
}

fn page(state: &RunState, explanation: &Explanation) -> String {
    let report = Report::of(state);
    let mut page = text::headline(&state.spec.goal, GOAL_CHARS) + "\n";
    // Most other agents record no ending, which is nothing to remark on.
    if state.ending.is_some() || state.spec.origin.is_none() {
        page += &format!("{}\n", report.conclusion);
    }
    page += &format!("{}\n\n", report.totals);
    page + &findings(explanation) + &test_runs(explanation) + &tokens(explanation)
}

fn findings(explanation: &Explanation) -> String {
    let findings = &explanation.findings;
    if findings.is_empty() {
        return "No findings.\n".to_owned();
    }
    let mut lines = "Findings\n".to_owned();
    for finding in findings.iter().take(FINDINGS_SHOWN) {
        lines += &format!("  {}\n", finding_line(finding));
        for evidence in &finding.evidence {
            lines += &format!("      {evidence}\n");
        }
    }
    if findings.len() > FINDINGS_SHOWN {
        lines += &format!("  and {} more\n", findings.len() - FINDINGS_SHOWN);
    }
    lines
}

fn test_runs(explanation: &Explanation) -> String {
    let runs = &explanation.own_test_runs;
    let latest = &runs[runs.len().saturating_sub(TEST_RUNS_SHOWN)..];
    if latest.is_empty() {
        return String::new();
    }
    let lines: String = latest
        .iter()
        .map(|run| format!("  {}\n", test_run_line(run)))
        .collect();
    format!("\nThe agent's own test runs\n{lines}")
}

fn tokens(explanation: &Explanation) -> String {
    let profile = &explanation.profile;
    if profile.charges.is_empty() {
        return String::new();
    }
    let mut lines = format!("\nTokens: {}\n", tokens_heading(profile));
    for row in charge_rows(profile).take(CHARGES_SHOWN) {
        let (source, percent) = (text::headline(&row.source, SOURCE_CHARS), row.share * 100.0);
        let line = format!(
            "{:>8} {percent:>3.0}%  {source:<SOURCE_CHARS$}  {}",
            row.tokens, row.history
        );
        lines += &format!("{}\n", line.trim_end());
    }
    lines
}
