//! Arithmetic on the timestamps of Kubernetes objects and of status.

use std::time::Duration;

use k8s_openapi::{apimachinery::pkg::apis::meta::v1::Time, jiff::Timestamp};

/// Returns the seconds from `time` until `now`, or zero if there is no time.
pub fn seconds_since(time: Option<&Time>, now: Timestamp) -> i64 {
    time.map_or(0, |time| now.duration_since(time.0).as_secs())
}

/// Like [`seconds_since`], for a time that status stores as text.
pub fn seconds_since_text(time: Option<&str>, now: Timestamp) -> i64 {
    seconds_since(time.and_then(|time| time.parse().ok()).map(Time).as_ref(), now)
}

/// Returns what is left of a wait of `seconds` after `elapsed` seconds, or nothing once the wait is over.
pub fn time_left(seconds: i64, elapsed: i64) -> Option<Duration> {
    u64::try_from(seconds - elapsed).ok().filter(|left| *left > 0).map(Duration::from_secs)
}
