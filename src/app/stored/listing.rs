//! The stored runs as a tree of forks, with the words that a list shows for each.

use super::Tally;
use super::going::is_going;
use crate::app::report::{self, Spent};
use crate::domain::{text, units};
use crate::host::Dirs;
use crate::store::{self, Summary};

/// Deeper forks are indented no further, so that they leave room for their columns.
const MAX_INDENT: usize = 4;
/// What is left of a wide terminal's line after the other columns.
const GOAL_WIDTH: usize = 70;

/// A stored run, and how many ancestors it has in the list.
pub struct ListedRun {
    pub summary: Summary,
    depth: usize,
}

/// Every run, each fork below its parent. The family with the newest run comes first.
pub fn tree(dirs: &Dirs) -> Vec<ListedRun> {
    tree_of(store::list(dirs))
}

/// Like [`tree`], for some runs, the newest first.
pub fn tree_of(mut unlisted: Vec<Summary>) -> Vec<ListedRun> {
    let mut listed = Vec::new();
    while !unlisted.is_empty() {
        let root = unlisted.remove(root_of_first(&unlisted));
        list_family(root, 0, &mut unlisted, &mut listed);
    }
    listed
}

/// What these runs have spent together, unless that is nothing.
pub fn spent_in_all(runs: &[ListedRun]) -> Option<Spent> {
    let tally: Tally = runs.iter().map(|run| &run.summary).collect();
    (!tally.cost.is_zero()).then(|| tally.spent())
}

/// What a run has spent itself, as far as its summary can tell.
pub fn own_spend(run: &Summary) -> Spent {
    match run.own_cost {
        Some(cost) if cost.is_zero() && !run.priced => Spent::Free,
        Some(cost) => Spent::Exactly(cost),
        None => Spent::Unknown,
    }
}

/// The place of the first run's earliest ancestor.
fn root_of_first(runs: &[Summary]) -> usize {
    let mut place = 0;
    // Edited journals could name each other as parents, so the climb has a bound.
    for _ in 1..runs.len() {
        match runs.iter().position(|run| is_child(&runs[place], &run.run)) {
            Some(parent) => place = parent,
            None => break,
        }
    }
    place
}

/// Lists a run and then its descendants. `unlisted` is newest first, and forks come oldest first.
fn list_family(
    summary: Summary,
    depth: usize,
    unlisted: &mut Vec<Summary>,
    listed: &mut Vec<ListedRun>,
) {
    let id = summary.run.clone();
    listed.push(ListedRun { summary, depth });
    while let Some(place) = unlisted.iter().rposition(|run| is_child(run, &id)) {
        let child = unlisted.remove(place);
        list_family(child, depth + 1, unlisted, listed);
    }
}

fn is_child(run: &Summary, parent_id: &str) -> bool {
    let parent = run.parent.as_ref();
    parent.is_some_and(|parent| parent.run == parent_id)
}

impl ListedRun {
    /// A process drives it, or it waits for a hooked agent.
    pub fn is_going(&self) -> bool {
        is_going(&self.summary)
    }

    /// Its id. A fork's is indented, and followed by the step that it parted at.
    pub fn label(&self) -> String {
        let id = &self.summary.run;
        match &self.summary.parent {
            Some(parent) if self.depth > 0 => {
                let indent = "  ".repeat(MAX_INDENT.min(self.depth - 1));
                format!("{indent}└ {id} @{}", parent.step)
            }
            _ => id.clone(),
        }
    }

    /// Its status, steps, cost, age and goal, aligned with those of every other run.
    pub fn columns(&self) -> String {
        let run = &self.summary;
        let status = match run.reason {
            Some(reason) => reason.name(),
            None if self.is_going() => "live",
            None => "interrupted",
        };
        let steps = units::plural(run.steps, "step");
        let cost = own_spend(run).to_string();
        let age = report::age(run.updated);
        let race = run
            .race
            .as_ref()
            .map_or(String::new(), |id| format!("{id}: "));
        let goal = text::headline(&(race + &run.goal), GOAL_WIDTH);
        format!("{status:<15}{steps:>9}{cost:>9}{age:>9}  {goal}")
    }
}
