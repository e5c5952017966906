//! Durations and counts, as people write and read them.

use jiff::{Span, SpanTotal, Unit};

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;

/// About three centuries. Anything longer is a slip, and could overflow a clock.
const MAX_SECONDS: f64 = 1e10;

/// Parses `90`, `45s`, `1h30m` or `7d` into milliseconds. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<u64, String> {
    match parse_seconds(text.trim()) {
        Some(seconds) if (0.0..MAX_SECONDS).contains(&seconds) => {
            Ok((seconds * 1000.0).round() as u64)
        }
        _ => Err(format!(
            "`{text}` is not a length of time; write it like 45s, 30m, 1h30m or 7d"
        )),
    }
}

fn parse_seconds(text: &str) -> Option<f64> {
    if let Ok(seconds) = text.parse() {
        return Some(seconds);
    }
    let span: Span = text.parse().ok()?;
    let in_seconds = SpanTotal::from(Unit::Second).days_are_24_hours();
    span.total(in_seconds).ok()
}

/// A measured time in the journal's unit.
pub fn millis(time: std::time::Duration) -> u64 {
    u64::try_from(time.as_millis()).unwrap_or(u64::MAX)
}

/// `0.8s`, `45s`, `2m`, `2m05s` or `1h30m`. It rounds, so it is for showing and not for storing.
pub fn duration(ms: u64) -> String {
    let seconds = ms / 1000;
    let minutes = seconds / MINUTE;
    match seconds {
        0..10 => format!("{:.1}s", ms as f64 / 1000.0),
        10..MINUTE => format!("{seconds}s"),
        MINUTE..HOUR if seconds.is_multiple_of(MINUTE) => format!("{minutes}m"),
        MINUTE..HOUR => format!("{minutes}m{:02}s", seconds % MINUTE),
        _ => format!("{}h{:02}m", seconds / HOUR, minutes % 60),
    }
}

/// Like [`duration`], but in plain seconds wherever that would round.
pub fn exact_duration(ms: u64) -> String {
    let rounded = duration(ms);
    if parse_duration(&rounded) == Ok(ms) {
        rounded
    } else {
        format!("{}s", ms as f64 / 1000.0)
    }
}

/// `272`, `1.4k`, `128k` or `1.2M`.
pub fn count(number: u64) -> String {
    // Each range ends where rounding would give `10.0k` or `1000k`.
    match number {
        0..1000 => number.to_string(),
        1000..9950 => format!("{:.1}k", number as f64 / 1e3),
        9950..999_500 => format!("{:.0}k", number as f64 / 1e3),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}

/// `1 step` or `3 steps`.
pub fn plural(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_is_seconds_or_has_units() {
        assert_eq!(parse_duration("90"), Ok(90_000));
        assert_eq!(parse_duration("1h59s"), Ok(3_659_000));
        assert_eq!(parse_duration("1d"), Ok(86_400_000));
        for text in ["", "soon", "-1", "NaN", "1e10"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_duration_shows_its_two_largest_units() {
        let shown = [800, 45_000, 120_000, 125_000, 5_459_000].map(duration);

        assert_eq!(shown, ["0.8s", "45s", "2m", "2m05s", "1h30m"]);
    }

    #[test]
    fn a_count_never_rounds_up_into_more_digits() {
        let shown = [999, 9949, 9950, 999_499, 999_500].map(count);

        assert_eq!(shown, ["999", "9.9k", "10k", "999k", "1.0M"]);
    }
}
