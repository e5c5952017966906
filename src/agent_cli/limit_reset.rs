//! When a plan's limit lifts, as a CLI says it.

use std::time::Duration;

use jiff::civil::{DateTime, Time};
use jiff::{Span, SpanRelativeTo, Timestamp, ToSpan, ZonedDateTime};

/// A plan has a weekly limit. A later time is likelier a misreading.
const LONGEST_WAIT: Duration = Duration::from_hours(8 * 24);

/// From a time in seconds since 1970.
pub fn at_epoch_second(second: i64) -> Option<Duration> {
    until(Timestamp::from_second(second).ok()?, Timestamp::now())
}

/// From words in lower case, such as "try again in 2 hours 5 minutes" or "try again at 3:42 pm".
pub fn told_in(words: &str, now: &ZonedDateTime) -> Option<Duration> {
    let (_, when) = words.split_once("try again ")?;
    let when = when.split(". ").next()?.trim().trim_end_matches('.');
    let reset = match when.split_once(' ')? {
        ("in", span) => {
            let span: Span = span.parse().ok()?;
            let wait = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
            now.checked_add(wait).ok()?
        }
        ("at", time) => next_time_on_the_clock(time, now)?,
        _ => return None,
    };
    until(reset.timestamp(), now.timestamp())
}

/// A later day is named, as in "jan 3rd, 2027 3:42 pm". The time is that of this machine.
fn next_time_on_the_clock(words: &str, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    let Ok(time) = Time::strptime("%I:%M %p", words) else {
        let endings = ["st,", "nd,", "rd,", "th,"].into_iter();
        let words = endings.fold(words.to_owned(), |words, it| words.replace(it, ","));
        let reset = DateTime::strptime("%b %d, %Y %I:%M %p", words).ok()?;
        return reset.to_zoned_datetime(now.time_zone().clone()).ok();
    };
    // It gives no seconds, so the limit may hold to the end of that minute.
    let today = now
        .with()
        .time(time)
        .build()
        .ok()?
        .checked_add(1.minute())
        .ok()?;
    if today > *now {
        Some(today)
    } else {
        today.tomorrow().ok()
    }
}

fn until(reset: Timestamp, now: Timestamp) -> Option<Duration> {
    let wait = Duration::try_from(reset.duration_since(now)).unwrap_or_default();
    (wait <= LONGEST_WAIT).then_some(wait)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_a_time_of_day_and_a_date_are_read() {
        let noon: ZonedDateTime = "2027-01-01T12:00[UTC]".parse().unwrap();
        for (words, minutes) in [
            (
                "or try again in 1 day 2 hours 5 minutes.",
                Some(26 * 60 + 5),
            ),
            ("try again at 3:42 pm.", Some(3 * 60 + 43)),
            ("try again at 11:00 am.", Some(23 * 60 + 1)),
            ("try again at jan 3rd, 2027 1:00 pm.", Some(49 * 60)),
            ("try again in 300 days.", None),
            ("try again later.", None),
        ] {
            assert_eq!(
                told_in(words, &noon),
                minutes.map(Duration::from_mins),
                "{words}"
            );
        }
    }
}
