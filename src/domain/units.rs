//! Durations and counts, as people write and read them.

/// Parses `90`, `45s`, `1h30m` or `7d` into milliseconds.
pub fn parse_duration(text: &str) -> Result<u64, String> {
    let seconds = text.trim().parse::<f64>().ok().or_else(|| {
        let span: jiff::Span = text.trim().parse().ok()?;
        span.total(jiff::SpanTotal::from(jiff::Unit::Second).days_are_24_hours())
            .ok()
    });
    match seconds {
        Some(seconds) if (0.0..1e10).contains(&seconds) => Ok((seconds * 1000.0).round() as u64),
        _ => Err(format!(
            "`{text}` is not a length of time; write it like 45s, 30m, 1h30m or 7d"
        )),
    }
}

/// `0.8s`, `45s`, `2m05s`, `1h30m`.
pub fn duration(ms: u64) -> String {
    match ms / 1000 {
        0..10 => format!("{:.1}s", ms as f64 / 1000.0),
        s @ 10..60 => format!("{s}s"),
        s @ 60..3600 if s % 60 == 0 => format!("{}m", s / 60),
        s @ 60..3600 => format!("{}m{:02}s", s / 60, s % 60),
        s => format!("{}h{:02}m", s / 3600, s / 60 % 60),
    }
}

/// `272`, `1.4k`, `128k`, `1.2M`.
pub fn count(n: u64) -> String {
    match n {
        0..1000 => n.to_string(),
        1000..9950 => format!("{:.1}k", n as f64 / 1e3),
        9950..999_500 => format!("{:.0}k", n as f64 / 1e3),
        _ => format!("{:.1}M", n as f64 / 1e6),
    }
}

/// `1 step`, `3 steps`.
pub fn plural(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}
