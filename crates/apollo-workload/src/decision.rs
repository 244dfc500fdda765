//! Decides which version and connection the pods may run. Only a change of these two waits for the database.

use std::collections::BTreeMap;

use apollo_api::{
    CommonSpec, CommonStatus, Condition, ConditionStatus, DatabaseStatus, Line, Mysql, Problem, SchemaPolicy, Version,
    VersionRequest,
    condition::{self, DATABASE_READY},
    reason, text,
};
use operator_kit::Outcome;
use serde_json::json;

use crate::{
    release::{Accepted, is_pinned},
    server::Server,
};

/// The release that a resource's spec asks for, and what its status says about the database.
pub struct ReleaseRequest<'a> {
    pub spec: &'a CommonSpec,
    pub generation: Option<i64>,
    pub status: &'a CommonStatus,
    pub servers: &'a [&'a Server],
    /// The images that go with `status.version`, if status has recorded them.
    pub last_images: Option<&'a BTreeMap<String, String>>,
    /// Why the current spec cannot be applied, if `spec` is the last accepted one in its place. The version then stays
    /// as it is, because its owner may no longer want the one in `spec`.
    pub spec_problem: Option<&'a Problem>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The release to run. There is none until the database has been ready once.
    pub accepted: Option<Accepted>,
    /// Why the accepted release is not yet the one that the spec asks for.
    pub obstacle: Option<Outcome>,
}

impl ReleaseRequest<'_> {
    /// `recorded` is the last accepted release, as the Deployments record it. `hold` returns a reason why an upgrade to
    /// a version must wait even though the database is ready for it.
    pub fn decide(&self, recorded: Option<Accepted>, hold: impl Fn(Version) -> Option<Problem>) -> Decision {
        let mut accepted = recorded.or_else(|| self.accepted_in_status());
        let mut obstacle = None;
        match self.requested_version(accepted.as_ref()) {
            Err(problem) => obstacle = Some(Outcome::Stalled(problem)),
            Ok((request, version)) => {
                let current = accepted.as_ref().map(|accepted| accepted.version);
                if current != Some(version) {
                    let upgrade = current.is_some_and(|current| current < version);
                    obstacle = (self.spec_problem.cloned().map(Outcome::Stalled))
                        .or_else(|| self.database_obstacle_to(version))
                        .or_else(|| hold(version).filter(|_| upgrade).map(Outcome::Reconciling));
                }
                if obstacle.is_none() {
                    accepted = self.accept(accepted, request, version);
                }
            }
        }
        if let Some(accepted) = &mut accepted {
            self.follow_connection(accepted);
        }
        let settled =
            accepted.as_ref().is_some_and(|accepted| accepted.database_settings == Some(self.settings_digest()));
        let spec_problem = self.spec_problem.cloned().map(Outcome::Stalled);
        Decision { obstacle: Outcome::most_severe([spec_problem, obstacle, self.database_obstacle(settled)]), accepted }
    }

    /// Resolves `spec.version`. A release line keeps the patch that was chosen when it was first asked for.
    fn requested_version(&self, accepted: Option<&Accepted>) -> Result<(VersionRequest, Version), Problem> {
        let request = self.spec.requested_version()?;
        let pinned = accepted.filter(|accepted| accepted.requested_version == request.to_string());
        let version = pinned.map_or(request.newest(), |accepted| accepted.version);
        // With an older tag than its version, a server would still be running old code when the schema is contracted.
        let mut tagged = self.servers.iter().filter_map(|server| Some((server.role(), line_in_tag(server.image()?)?)));
        if let Some((role, line)) = tagged.find(|(_, line)| *line != version.line) {
            return Err(Problem::invalid_spec(format!(
                "spec.{}.image is tagged as Apollo {line}, and spec.version is {version}. Change them together, or \
                 leave the tag out so that it follows the version.",
                role.field(),
            )));
        }
        match self.servers.iter().find(|server| server.image().is_none()) {
            Some(server) if !version.released => Err(Problem::new(
                reason::UNSUPPORTED_VERSION,
                format!("Apollo {version} has no official image. Set spec.{}.image.", server.role().field()),
            )),
            _ => Ok((request, version)),
        }
    }

    /// Returns why no pod may be moved to `version` yet, or `None` if the database is ready for it.
    fn database_obstacle_to(&self, version: Version) -> Option<Outcome> {
        let range = self.database().and_then(|database| database.compatible_versions.as_ref());
        let range = range.filter(|_| self.is_managed() && self.is_condition_current() && self.is_range_requested());
        let min = range.and_then(|range| range.min.parse::<Line>().ok());
        if let Some(min) = min.filter(|min| version.line < *min) {
            let message = format!(
                "The database's schema needs Apollo {min} or newer and never moves down, so {version} cannot run on \
                 it. Set spec.version back, or restore an older backup into a new database."
            );
            return Some(Outcome::Stalled(Problem::new(reason::DOWNGRADE_REFUSED, message)));
        }
        let connected = self.database().is_some_and(|database| database.connection_secret.is_some());
        if self.is_confirmed() && connected && self.is_compatible(version) {
            return None;
        }
        let message =
            format!("Waiting for db-migrator to confirm that the database's schema supports Apollo {version}.");
        self.database_obstacle(false).or(Some(Outcome::reconciling(reason::WAITING_FOR_DATABASE, message)))
    }

    fn accept(&self, last: Option<Accepted>, request: VersionRequest, version: Version) -> Option<Accepted> {
        let (requested_version, images) = (request.to_string(), self.images(|_| true));
        Some(match last {
            Some(last) => Accepted { requested_version, version, images, ..last },
            None => Accepted {
                requested_version,
                version,
                images,
                connection_secret: self.database()?.connection_secret.clone()?,
                database_id: None,
                database_settings: None,
            },
        })
    }

    /// db-migrator publishes only connections that work, so a new one is accepted even while a new version waits.
    fn follow_connection(&self, accepted: &mut Accepted) {
        let Some(DatabaseStatus { connection_secret: Some(secret), id, .. }) = self.database() else { return };
        if self.is_compatible(accepted.version) {
            accepted.connection_secret.clone_from(secret);
            accepted.database_id = id.clone().or(accepted.database_id.take());
            if self.is_confirmed() {
                accepted.database_settings = Some(self.settings_digest());
            }
        }
    }

    /// Returns what `DatabaseReady` means for the resource. If the database settings are `settled`, that is, unchanged
    /// since db-migrator confirmed them, a condition from an earlier generation still counts.
    fn database_obstacle(&self, settled: bool) -> Option<Outcome> {
        let waiting = |message: &str| Some(Outcome::reconciling(reason::WAITING_FOR_DATABASE, message));
        match self.database_ready().filter(|_| settled || self.is_condition_current()) {
            None => waiting("Waiting for db-migrator to look at the database. If this lasts, check that it runs."),
            Some(ready) => match ready.status {
                ConditionStatus::True => None,
                ConditionStatus::Unknown => waiting(&ready.message),
                ConditionStatus::False => Some(Outcome::Stalled(ready.problem())),
            },
        }
    }

    /// Rebuilds the record from status, for when every Deployment has been deleted.
    fn accepted_in_status(&self) -> Option<Accepted> {
        let version = self.status.version.as_ref()?.parse().ok().filter(|version| self.is_compatible(*version))?;
        Some(Accepted {
            requested_version: self.status.requested_version.clone()?,
            version,
            images: self.last_images.cloned().unwrap_or_else(|| self.images(|image| !is_pinned(image))),
            connection_secret: self.database()?.connection_secret.clone()?,
            database_id: None,
            database_settings: None,
        })
    }

    fn images(&self, keep: impl Fn(&str) -> bool) -> BTreeMap<String, String> {
        let images = self.servers.iter().filter_map(|server| Some((server.role().component(), server.image()?)));
        images.filter(|(_, image)| keep(image)).map(|(component, image)| (component.into(), image.into())).collect()
    }

    /// Retention is left out, because it has no bearing on whether pods can use the database.
    fn settings_digest(&self) -> String {
        let mysql = self.spec.mysql.clone().and_then(|mut mysql| {
            let is_only_retention = mysql.retention.take().is_some() && mysql == Mysql::default();
            (!is_only_retention).then_some(mysql)
        });
        text::digest(json!([self.spec.mysql_embedded.unwrap_or_default(), mysql]).to_string())
    }

    fn database(&self) -> Option<&DatabaseStatus> {
        self.status.database.as_ref()
    }

    fn database_ready(&self) -> Option<&Condition> {
        condition::find(&self.status.conditions, DATABASE_READY)
    }

    fn is_condition_current(&self) -> bool {
        self.database_ready().is_some_and(|ready| ready.observed_generation == self.generation)
    }

    fn is_confirmed(&self) -> bool {
        let current = self.database().is_some_and(|database| database.observed_generation == self.generation);
        current && self.is_condition_current() && self.database_ready().is_some_and(Condition::is_true)
    }

    /// Whether `compatibleVersions` describes the database that the spec asks for. During a restore or a move it still
    /// describes the database that is being left, and so is no reason to refuse a version.
    fn is_range_requested(&self) -> bool {
        match self.database() {
            Some(DatabaseStatus { requested_connection_secret: Some(requested), compatible_versions_for, .. }) => {
                compatible_versions_for.as_ref() == Some(requested)
            }
            // The first release does not say, and none can say before it has read the spec's Secret.
            _ => {
                let may_restore = self.spec.mysql.as_ref().is_some_and(|mysql| mysql.restore_from.is_some());
                !may_restore || self.database_ready().is_none_or(|ready| ready.status != ConditionStatus::Unknown)
            }
        }
    }

    fn is_managed(&self) -> bool {
        self.spec.schema_policy() != SchemaPolicy::Unmanaged
    }

    fn is_compatible(&self, version: Version) -> bool {
        let range = self.database().and_then(|database| database.compatible_versions.as_ref());
        !self.is_managed() || range.is_some_and(|range| range.contains(version.line))
    }
}

/// Returns the release line that an image's tag starts with, if it is a supported one.
fn line_in_tag(image: &str) -> Option<Line> {
    let (_, tag) = image.split('@').next()?.rsplit('/').next()?.split_once(':')?;
    let mut numbers = tag.trim_start_matches('v').split(['.', '-', '_']).map(str::parse);
    Some(Line::new(numbers.next()?.ok()?, numbers.next()?.ok()?)).filter(|line| line.is_supported())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value};

    use super::*;
    use crate::server::tests::server;

    /// db-migrator's status at `generation`.
    fn status(generation: i64, verdict: &str, min: &str, max: &str, secret: &str) -> Value {
        json!({
            "conditions": [{"type": "DatabaseReady", "status": verdict, "reason": "Because", "observedGeneration": generation}],
            "database": {"observedGeneration": generation, "id": "db", "compatibleVersions": {"min": min, "max": max}, "connectionSecret": secret},
        })
    }

    /// Decides at generation 2.
    fn decide(spec: Value, workload: Value, status: Value, recorded: Option<Accepted>) -> Decision {
        let (spec, status) = (from_value(spec).unwrap(), from_value(status).unwrap());
        let server = server(json!({"workload": workload})).unwrap();
        ReleaseRequest {
            spec: &spec,
            generation: Some(2),
            status: &status,
            servers: &[&server],
            last_images: None,
            spec_problem: None,
        }
        .decide(recorded, |_| None)
    }

    fn running(version: &str) -> Option<Accepted> {
        decide(json!({"version": version}), json!({}), status(2, "True", "1.9", "2.5", "old"), None).accepted
    }

    /// The version and Secret to run, and the obstacle.
    fn summary(decision: Decision) -> String {
        let runs = decision.accepted.map_or("nothing".into(), |a| format!("{} on {}", a.version, a.connection_secret));
        match decision.obstacle {
            Some(Outcome::Stalled(problem)) => format!("{runs}, stalled by {}", problem.reason),
            Some(Outcome::Reconciling(problem)) => format!("{runs}, {}", problem.reason),
            _ => runs,
        }
    }

    #[test]
    fn only_a_change_of_version_or_connection_waits() {
        for (version, status, recorded, expected) in [
            ("2.5.2", json!({}), None, "nothing, WaitingForDatabase"),
            ("2.5.2", status(2, "True", "2.0", "2.5", "new"), None, "2.5.2 on new"),
            ("2.4.0", status(1, "True", "2.0", "2.5", "old"), running("2.4.0"), "2.4.0 on old"),
            ("2.5.2", status(1, "True", "2.0", "2.5", "old"), running("2.4.0"), "2.4.0 on old, WaitingForDatabase"),
            ("2.5.2", status(2, "True", "2.0", "2.3", "old"), running("2.3.0"), "2.3.0 on old, WaitingForDatabase"),
            ("2.5.2", status(2, "False", "2.0", "2.3", "new"), running("2.3.0"), "2.3.0 on new, stalled by Because"),
            ("2.4.0", json!({}), running("2.4.0"), "2.4.0 on old, WaitingForDatabase"),
            (
                "9.9",
                status(2, "True", "2.0", "2.5", "new"),
                running("2.4.0"),
                "2.4.0 on new, stalled by UnsupportedVersion",
            ),
            (
                "1.9.2",
                status(2, "True", "2.0", "2.5", "old"),
                running("2.4.0"),
                "2.4.0 on old, stalled by DowngradeRefused",
            ),
            ("2.1.0", status(2, "True", "2.0", "2.5", "old"), running("2.4.0"), "2.1.0 on old"),
            ("1.9.2", status(1, "True", "2.0", "2.5", "new"), running("1.9.2"), "1.9.2 on old"),
        ] {
            assert_eq!(summary(decide(json!({"version": version}), json!({}), status, recorded)), expected);
        }
    }

    #[test]
    fn changed_database_settings_are_not_ready_until_they_are_confirmed() {
        let spec = json!({"version": "2.4.0", "mysql": {"database": "other"}});
        let decision = decide(spec, json!({}), status(1, "True", "2.0", "2.5", "old"), running("2.4.0"));
        assert_eq!(summary(decision), "2.4.0 on old, WaitingForDatabase");
    }

    #[test]
    fn an_edit_of_retention_neither_waits_nor_changes_the_record() {
        let spec = |days: u32| json!({"version": "2.4.0", "mysql": {"retention": {"keepDays": days}}});
        let before = decide(json!({"version": "2.4.0"}), json!({}), status(2, "True", "2.0", "2.5", "old"), None);
        for (generation, days) in [(1, 30), (2, 60)] {
            let status = status(generation, "True", "2.0", "2.5", "old");
            assert_eq!(decide(spec(days), json!({}), status, before.accepted.clone()), before);
        }
    }

    #[test]
    fn with_a_released_migrator_a_downgrade_is_refused_during_a_contract_but_not_a_restore() {
        let going_back = |mysql| {
            let spec = json!({"version": "1.9.2", "mysql": mysql});
            summary(decide(spec, json!({}), status(2, "Unknown", "2.0", "2.5", "old"), running("2.4.0")))
        };
        assert_eq!(going_back(json!({})), "2.4.0 on old, stalled by DowngradeRefused");
        assert_eq!(going_back(json!({"restoreFrom": {"file": "f"}})), "2.4.0 on old, WaitingForDatabase");
    }

    #[test]
    fn a_downgrade_is_refused_only_by_the_range_of_the_requested_connection() {
        for (found_on, requested, expected) in [
            (Some("old"), "old", "2.4.0 on old, stalled by DowngradeRefused"),
            (Some("old"), "new", "2.4.0 on old, WaitingForDatabase"),
            (None, "old", "2.4.0 on old, WaitingForDatabase"),
        ] {
            let mut status = status(2, "Unknown", "2.0", "2.5", "old");
            status["database"]["compatibleVersionsFor"] = json!(found_on);
            status["database"]["requestedConnectionSecret"] = json!(requested);
            let spec = json!({"version": "1.9.2", "mysql": {"restoreFrom": {"file": "f"}}});
            assert_eq!(summary(decide(spec, json!({}), status, running("2.4.0"))), expected);
        }
    }

    #[test]
    fn a_line_keeps_its_patch_until_the_request_changes() {
        let ready = || status(2, "True", "2.0", "2.5", "old");
        let pinned = running("2.5").map(|accepted| Accepted { version: Version::new(2, 5, 0), ..accepted });
        assert_eq!(summary(decide(json!({"version": 2.5}), json!({}), ready(), pinned)), "2.5.0 on old");
        assert_eq!(summary(decide(json!({"version": 2.5}), json!({}), ready(), running("2.5.0"))), "2.5.2 on old");
        let mut status = ready();
        (status["version"], status["requestedVersion"]) = ("2.5.1".into(), "2.5".into());
        assert_eq!(summary(decide(json!({"version": 2.5}), json!({}), status, None)), "2.5.1 on old");
    }

    #[test]
    fn an_image_changed_with_the_version_waits_with_it() {
        let images = |version, max| {
            let status = status(2, "True", "2.0", max, "old");
            decide(json!({"version": version}), json!({"image": "mine:new"}), status, running("2.3.0"))
                .accepted
                .unwrap()
                .images
                .len()
        };
        assert_eq!([images("2.5.2", "2.3"), images("2.5.2", "2.5"), images("2.3.0", "2.3")], [0, 1, 1]);
    }

    #[test]
    fn a_version_does_not_move_without_the_tag_that_names_it() {
        for (image, expected) in [
            ("mirror:5000/config:1.9.2", "1.9.2 on old, stalled by InvalidSpec"),
            ("config:v1.9-patched@sha256:00", "1.9.2 on old, stalled by InvalidSpec"),
            ("config:2.5.1-patched", "2.5.2 on old"),
            ("config:1.0.7", "2.5.2 on old"),
            ("mirror:1.9/config", "2.5.2 on old"),
        ] {
            let (spec, ready) = (json!({"version": "2.5.2"}), status(2, "True", "1.9", "2.5", "old"));
            assert_eq!(summary(decide(spec, json!({"image": image}), ready, running("1.9.2"))), expected, "{image}");
        }
    }

    #[test]
    fn a_snapshot_needs_its_own_image() {
        let snapshot = |workload| {
            summary(decide(json!({"version": "3.0.0-SNAPSHOT"}), workload, status(2, "True", "2.0", "3.0", "s"), None))
        };
        assert_eq!(snapshot(json!({})), "nothing, stalled by UnsupportedVersion");
        assert_eq!(snapshot(json!({"image": "mine"})), "3.0.0-SNAPSHOT on s");
    }
}
