//! What runs have spent and solved, by day, by model and by project.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::app::stored::Tally;
use crate::domain::ModelSpec;
use crate::store::Summary;

const DAY_MS: u64 = 24 * 60 * 60 * 1000;
/// Without a filter by age, the days go back this far.
const USUAL_DAYS: usize = 14;
/// Fewer days show no trend, and more have no room.
const FEWEST_DAYS: usize = 7;
const MOST_DAYS: usize = 90;

pub struct Sums {
    pub all: Tally,
    /// Up to today, without a gap.
    pub by_day: Vec<DaySum>,
    /// In these two, what has cost most comes first.
    pub by_model: Vec<(ModelSpec, Tally)>,
    pub by_project: Vec<(PathBuf, Tally)>,
}

/// A run counts for the day of its last event, by this machine's clock.
pub struct DaySum {
    pub day: Date,
    pub tally: Tally,
}

impl Sums {
    pub fn of(runs: &[&Summary], max_age_ms: Option<u64>, now_ms: u64) -> Self {
        let days = max_age_ms.map_or(USUAL_DAYS, |ms| ms.div_ceil(DAY_MS) as usize);
        let by_model = dearest_first(runs, |run| run.model.as_str());
        let by_model = by_model.into_iter().map(|(name, it)| (name.into(), it));
        Self {
            all: runs.iter().copied().collect(),
            by_day: by_day(runs, days.clamp(FEWEST_DAYS, MOST_DAYS), now_ms),
            by_model: by_model.collect(),
            by_project: dearest_first(runs, |run| run.home().to_owned()),
        }
    }
}

fn by_day(runs: &[&Summary], days: usize, now_ms: u64) -> Vec<DaySum> {
    let zone = TimeZone::system();
    let day_of = |ms: u64| {
        let moment = Timestamp::from_millisecond(ms.try_into().ok()?).ok()?;
        Some(zone.to_datetime(moment).date())
    };
    let mut tallies = grouped(runs, |run| day_of(run.updated));

    let backwards = std::iter::successors(day_of(now_ms), |day| day.yesterday().ok());
    let mut sums = Vec::new();
    for day in backwards.take(days) {
        let tally = tallies.remove(&Some(day)).unwrap_or_default();
        sums.push(DaySum { day, tally });
    }
    sums.reverse();
    sums
}

fn dearest_first<'a, Key: Ord>(
    runs: &[&'a Summary],
    key: impl Fn(&'a Summary) -> Key,
) -> Vec<(Key, Tally)> {
    let mut tallies = Vec::from_iter(grouped(runs, key));
    tallies.sort_by_key(|(_, tally)| Reverse((tally.cost, tally.runs)));
    tallies
}

fn grouped<'a, Key: Ord>(
    runs: &[&'a Summary],
    key: impl Fn(&'a Summary) -> Key,
) -> BTreeMap<Key, Tally> {
    let mut tallies = BTreeMap::<Key, Tally>::new();
    for run in runs {
        tallies.entry(key(run)).or_default().add(run);
    }
    tallies
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;

    const NOW_MS: u64 = 1_800_000_000_000;

    fn run(model: &str, cost: &str, days_ago: u64) -> Summary {
        Summary {
            model: model.into(),
            updated: NOW_MS - days_ago * DAY_MS,
            ..Summary::of(&Sketch::new().step().paid(cost).state, 0)
        }
    }

    #[test]
    fn the_days_have_no_gap_and_leave_older_runs_to_the_other_sums() {
        let runs = [run("a", "1", 0), run("b", "2", 2), run("b", "4", 30)];

        let sums = Sums::of(&Vec::from_iter(&runs), None, NOW_MS);

        let costs = Vec::from_iter(sums.by_day.iter().map(|it| it.tally.cost.exact()));
        assert_eq!(costs.len(), USUAL_DAYS);
        assert_eq!(costs[USUAL_DAYS - 4..], ["0", "2", "0", "1"]);
        assert_eq!(sums.all.cost.exact(), "7");
        let (dearest, tally) = &sums.by_model[0];
        assert_eq!((dearest.as_str(), tally.runs), ("b", 2));
    }
}
