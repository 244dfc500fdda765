//! Gives an app that `restore-app` creates again the access keys that it had.

use anyhow::Result;
use apollo_client::{AccessKey, AdminService};
use config_operator::app::{ClientKey, DesiredApp, KeyStep, KeyWrite, KeyWriter};

use crate::console;

/// Returns the steps that put the backup's keys in force. Each of those is a secret and its author. There are no steps
/// if somebody has protected the app with another key since.
pub fn plan(backed_up: &[(String, String)], live: &[AccessKey]) -> Vec<KeyStep> {
    let is_backed_up = |key: &AccessKey| backed_up.iter().any(|(secret, _)| *secret == key.secret);
    if live.iter().any(|key| key.is_enforcing() && !is_backed_up(key)) {
        return Vec::new();
    }
    let step = |(secret, author): (String, String)| match live.iter().find(|key| key.secret == secret) {
        Some(key) if key.is_enforcing() => None,
        Some(key) => Some(KeyStep::Enforce(key.id)),
        None => Some(KeyStep::Create(ClientKey { secret, author })),
    };
    backed_up.iter().cloned().filter_map(step).collect()
}

pub async fn apply(admin: &AdminService, app: &DesiredApp, steps: &[KeyStep]) -> Result<()> {
    let writer = KeyWriter::for_command();
    for step in steps.iter().cloned() {
        let written = writer.run(admin, app, step).await;
        // A write that failed may still have put the key in force, and then the next run would not write it again.
        if !matches!(written, Ok(KeyWrite::Safe)) {
            console::warn(format!(
                "the write of an access key was slow or failed, so a running config service may miss that key and serve \
                 {} to anybody. Restart the config service once the app is restored.",
                app.id
            ));
        }
        written?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps_with(live: &[(i64, &str, bool)]) -> Vec<KeyStep> {
        let key = |&(id, secret, enabled): &(i64, &str, bool)| AccessKey {
            id,
            secret: secret.into(),
            enabled,
            ..AccessKey::default()
        };
        plan(&["a", "b"].map(|secret| (secret.into(), "author".into())), &Vec::from_iter(live.iter().map(key)))
    }

    fn create(secret: &str) -> KeyStep {
        KeyStep::Create(ClientKey { secret: secret.into(), author: "author".into() })
    }

    #[test]
    fn missing_and_disabled_keys_are_put_in_force() {
        assert!(steps_with(&[]) == [create("a"), create("b")]);
        assert!(steps_with(&[(1, "a", false), (2, "other", false)]) == [KeyStep::Enforce(1), create("b")]);
    }

    #[test]
    fn a_second_run_restores_the_keys_that_the_first_did_not_reach() {
        assert!(steps_with(&[(1, "a", true)]) == [create("b")]);
    }

    #[test]
    fn old_keys_do_not_come_back_beside_a_newer_one() {
        assert!(steps_with(&[(1, "other", true)]).is_empty());
    }
}
