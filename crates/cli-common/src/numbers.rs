//! Parsers for the numbers that flags take.

use std::time::Duration;

use tickloom::limits;

/// The longest round trip or jitter that can be asked for.
const MAX_DELAY_MS: f64 = 5_000.0;

/// A number from `least` to `most`.
pub fn within(text: &str, least: f64, most: f64) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| format!("expected a number from {least} to {most}"))
}

/// A time in seconds, no longer than a match can be.
pub fn seconds(text: &str) -> Result<Duration, String> {
    let number = text.strip_suffix('s').unwrap_or(text);
    within(number, 0.0, limits::MATCH_LENGTH.as_secs_f64()).map(Duration::from_secs_f64)
}

/// A delay in milliseconds.
pub fn milliseconds(text: &str) -> Result<Duration, String> {
    let number = text.strip_suffix("ms").unwrap_or(text);
    within(number, 0.0, MAX_DELAY_MS).map(|ms| Duration::from_micros((ms * 1e3).round() as u64))
}

/// A share of packets in percent. A link that loses nearly all of them never starts a match.
pub fn loss(text: &str) -> Result<f64, String> {
    within(text.strip_suffix('%').unwrap_or(text), 0.0, 90.0)
}
