//! Parses and checks the values of flags. An error says what to give instead, and clap names the flag.

use std::time::Duration;

use apollo_api::{ConfigPolicy, Version, text};

use crate::schema::matches;

pub fn dns_label(name: &str) -> Result<String, &'static str> {
    let is_valid = name.len() <= 63 && matches(text::LABEL_PATTERN, name);
    is_valid.then(|| name.to_owned()).ok_or("use at most 63 lower-case letters, digits and inner hyphens")
}

pub fn registry(address: &str) -> Result<String, &'static str> {
    let address = address.trim_end_matches('/');
    let is_valid = matches(text::IMAGE_PATTERN, address) && !address.contains("://");
    is_valid.then(|| address.to_owned()).ok_or("give a host and path with no scheme, such as registry.example.com/a")
}

pub fn image(name: &str) -> Result<String, &'static str> {
    let is_valid = matches(text::IMAGE_PATTERN, name) && !name.contains("://");
    is_valid.then(|| name.to_owned()).ok_or("give an image, such as registry.example.com/a/db-migrator:0.1.0")
}

pub fn version(text: &str) -> Result<Version, String> {
    let request = apollo_api::VersionInput::from(text).parse(false);
    request.map(|request| request.newest()).map_err(|problem| problem.message)
}

pub fn policy(text: &str) -> Result<ConfigPolicy, &'static str> {
    let all = [ConfigPolicy::Merge, ConfigPolicy::Enforce, ConfigPolicy::Seed, ConfigPolicy::Observe];
    all.into_iter().find(|it| format!("{it:?}").eq_ignore_ascii_case(text)).ok_or("use Merge, Enforce, Seed or Observe")
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let span = text.parse::<k8s_openapi::jiff::SignedDuration>().ok().filter(|span| span.is_positive());
    span.map(|span| span.unsigned_abs()).ok_or("give a length of time with its unit, such as 90s, 10m or 1h30m")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_needs_a_unit() {
        assert_eq!(["90s", "1h30m"].map(|text| duration(text).unwrap().as_secs()), [90, 5400]);
        assert!(["90", "-1s", "0s", "soon"].iter().all(|text| duration(text).is_err()));
    }
}
