//! Whole stories of a database, played through the state machine with made-up verdicts.

use std::time::Duration;

use apollo_api::{ConditionStatus, DatabaseStatus, reason};
use serde_json::json;

use super::{
    desired::UpgradeStep::{Contract, Expand},
    machine::DatabaseAction::{AwaitChange, CancelJob, Poll, RequeueAfter, StartJob},
    simulation::{IN_A_DAY, RUNNING, Simulation, failure, usable},
};
use crate::{
    job::state::ActiveState,
    protocol::migration::{DatabaseInfo, Verdict},
};

#[test]
fn one_job_settles_a_database() {
    let mut db = Simulation::new();
    assert_eq!(db.condition(), (ConditionStatus::Unknown, reason::MIGRATING.into()));
    assert_eq!(db.run(usable("a", "2.0", None)).request.in_use, None);
    db.edit(json!({"spec": {"version": "2.5.1", "configServiceCount": 3, "mysql": {"contract": "Auto"}}}));
    assert_eq!((db.action(), db.condition()), (IN_A_DAY, (ConditionStatus::True, reason::SCHEMA_CURRENT.into())));
    db.edit(json!({"spec": {"version": "1.0.0"}}));
    assert_eq!((db.action(), db.condition().0), (AwaitChange, ConditionStatus::Unknown));
}

#[test]
fn a_daily_inspection_changes_only_the_warnings() {
    let mut db = Simulation::expanded(true, &["2.5.2"]);
    let before = db.status.database.clone();
    db.now = 86_400;
    let found = DatabaseInfo { id: Some("a".into()), warnings: vec!["Ids run out.".into()], ..DatabaseInfo::default() };
    assert!(db.run(Verdict { found: Some(found), ..Verdict::default() }).request.inspect_only);
    assert!(db.message().ends_with("Ids run out.") && db.action() == IN_A_DAY, "{}", db.message());
    let (warnings, last_job) = (None, before.last_job.clone());
    assert_eq!(DatabaseStatus { warnings, last_job, ..db.status.database }, before);
}

#[test]
fn a_database_whose_collation_is_unknown_is_inspected_soon() {
    let mut db = Simulation::expanded(true, &["2.5.2"]);
    db.status.database.case_sensitive_names = None;
    db.now = 300;
    assert!(db.run(usable("a", "2.0", None)).request.inspect_only);
    assert_eq!((db.status.database.case_sensitive_names, db.action()), (Some(false), IN_A_DAY));
}

#[test]
fn an_early_inspection_that_fails_is_not_repeated_for_a_day() {
    let mut db = Simulation::expanded(true, &["2.5.2"]);
    db.status.database.case_sensitive_names = None;
    db.now = 300;
    assert!(db.run(Verdict::new(Some(false), reason::DATABASE_CHANGED, "It is empty.")).request.inspect_only);
    assert_eq!(db.action(), IN_A_DAY);
}

#[test]
fn an_upgrade_without_a_backup_is_not_held_against_the_next_database() {
    let mut db = Simulation::new();
    db.run(Verdict { altered_schema: true, ..usable("a", "2.0", None) });
    db.secret = "new password";
    db.run(usable("a", "2.0", None));
    assert_eq!(db.status.database.upgraded_without_backup.as_deref(), Some("2.5"));
    db.secret = "new server";
    db.edit(json!({"spec": {"mysql": {"replaces": "a"}}}));
    db.run(usable("b", "2.0", None));
    assert_eq!(db.status.database.upgraded_without_backup, None);
}

#[test]
fn a_failed_inspection_is_one_warning_until_an_inspection_succeeds() {
    let mut db = Simulation::expanded(true, &["2.5.2"]);
    for day in 1..=2 {
        db.now = day * 86_400;
        db.run(Verdict::new(Some(false), reason::DATABASE_CHANGED, format!("It is empty on day {day}.")));
        let expected = format!("The last daily inspection failed. It is empty on day {day}.");
        assert!(db.message().ends_with(&expected) && db.action() == IN_A_DAY, "{}", db.message());
        assert_eq!(db.status.database.warnings, Some(vec![expected]));
    }
    db.now = 3 * 86_400;
    let found = DatabaseInfo { id: Some("a".into()), ..DatabaseInfo::default() };
    db.run(Verdict { found: Some(found), ..Verdict::default() });
    assert_eq!(db.status.database.warnings, None);
}

#[test]
fn a_verdict_that_was_reached_for_own_images_does_not_hold_for_an_official_one() {
    let images = |config: Option<&str>, admin: Option<&str>| json!({"spec": {"configService": {"image": config}, "adminService": {"image": admin}}});
    let mut db = Simulation::new();
    db.edit(images(Some("mine"), Some("mine")));
    assert!(db.run(usable("a", "2.0", None)).request.has_own_image);
    assert_eq!(db.action(), IN_A_DAY);
    db.edit(images(Some("mine"), None));
    assert!(!db.run(usable("a", "2.0", None)).request.has_own_image);
    db.edit(images(Some("mine"), Some("mine")));
    assert_eq!(db.action(), IN_A_DAY, "what suits the official images needs no new check");
}

#[test]
fn an_unmanaged_database_is_checked_again_for_another_release_line() {
    let mut db = Simulation::new();
    db.edit(json!({"spec": {"version": "1.0.0", "mysql": {"schemaPolicy": "Unmanaged"}}}));
    // With no line, this is the digest that the first release stored for every version.
    db.run(usable("a", "2.0", None));
    db.edit(json!({"spec": {"version": "2.4.0"}, "status": {"version": "2.4.0"}}));
    assert_eq!(db.action(), IN_A_DAY);
    db.edit(json!({"spec": {"version": "2.5.2"}}));
    assert_eq!(db.run(usable("a", "2.0", None)).request.running_line.unwrap().to_string(), "2.4");
    assert_eq!(db.action(), IN_A_DAY);
}

#[test]
fn a_failure_keeps_the_last_good_connection_and_is_retried_ever_more_rarely() {
    let mut db = Simulation::new();
    db.run(usable("a", "2.0", None));
    db.secret = "mistyped";
    db.run(failure(reason::LOGIN_REJECTED));
    let refused = (ConditionStatus::False, reason::LOGIN_REJECTED.to_owned());
    assert_eq!(db.action(), RequeueAfter(Duration::from_secs(3)));
    for (now, verdict, delay) in [
        (60, failure(reason::LOGIN_REJECTED), 20),
        (90, Verdict::interrupted(), 30),
        (9000, failure(reason::LOGIN_REJECTED), 300),
    ] {
        db.now = now;
        db.start(ActiveState::Starting);
        assert_eq!(db.condition(), refused);
        db.finish(verdict);
        assert_eq!((db.action(), db.condition()), (RequeueAfter(Duration::from_secs(delay)), refused.clone()));
    }
    assert_eq!(db.published(), ["first", "a", "2.0"]);
}

#[test]
fn a_new_password_is_published_while_an_upgrade_is_blocked_but_another_database_is_not() {
    let blocked = |id| Verdict { found: usable(id, "1.9", None).found, ..failure(reason::MIGRATION_BLOCKED) };
    let mut db = Simulation::new();
    db.run(usable("a", "1.9", None));
    db.secret = "rotated";
    assert_eq!(db.run(blocked("a")).request.in_use.unwrap().id.as_deref(), Some("a"));
    assert_eq!(db.published(), ["rotated", "a", "1.9"]);

    db.secret = "moved";
    db.edit(json!({"spec": {"mysql": {"replaces": "a"}}}));
    assert_eq!(db.run(blocked("b")).request.in_use, None);
    assert_eq!(db.published(), ["rotated", "a", "1.9"]);
}

#[test]
fn a_move_that_was_taken_back_is_not_published() {
    let mut db = Simulation::new();
    db.run(usable("a", "2.0", None));
    db.secret = "moved";
    db.start(RUNNING);
    db.secret = "first";
    assert_eq!(db.action(), CancelJob);
    db.finish(usable("b", "2.0", None));
    assert_eq!((db.published(), db.action()), (["first", "a", "2.0"], StartJob(Expand)));
}

#[test]
fn the_contract_waits_for_old_pods_then_for_the_echo() {
    let mut db = Simulation::expanded(false, &["1.9.2", "2.5.2"]);
    assert_eq!((db.action(), db.condition()), (AwaitChange, (ConditionStatus::True, reason::CONTRACT_PENDING.into())));
    for doubt in [json!({"observedGeneration": 1}), json!({"conditions": []}), json!({"serving": {"versions": null}})] {
        db.serve(&["2.5.2"], "1.9");
        db.edit(json!({"status": doubt}));
        assert_eq!(db.action(), AwaitChange, "{doubt}");
    }
    db.serve(&["2.5.2"], "1.9");
    db.raise_min_version();
    assert_eq!((db.published()[2], db.action()), ("2.0", AwaitChange));
    db.serve(&["1.9.2", "2.5.2"], "2.0");
    assert_eq!(db.action(), AwaitChange);
    db.serve(&["2.5.2"], "2.0");
    assert!(db.run(usable("a", "2.0", None)).request.contract);
    assert_eq!((db.action(), db.condition().1), (IN_A_DAY, reason::SCHEMA_CURRENT.into()));
}

#[test]
fn a_version_set_back_stops_a_contract_only_before_it_runs_and_min_falls_only_on_a_verdict() {
    for (state, action) in [(ActiveState::Starting, CancelJob), (RUNNING, Poll)] {
        let mut db = Simulation::expanded(false, &["2.5.2"]);
        db.raise_min_version();
        db.serve(&["2.5.2"], "2.0");
        db.start(state);
        db.edit(json!({"spec": {"version": "1.9.2"}}));
        assert_eq!((db.action(), db.condition().0), (action, ConditionStatus::Unknown));
        db.finish(Verdict::interrupted());
        assert_eq!((db.published()[2], db.action()), ("2.0", StartJob(Expand)));
        db.run(usable("a", "1.9", None));
        assert_eq!(db.published()[2], "1.9");
    }
}

#[test]
fn a_shared_database_waits_for_auto_and_hold_takes_the_announcement_back() {
    let mut db = Simulation::expanded(true, &["2.5.2"]);
    assert_eq!((db.action(), db.condition().1), (IN_A_DAY, reason::CONTRACT_HELD.into()));
    db.edit(json!({"spec": {"mysql": {"contract": "Auto"}}}));
    db.raise_min_version();
    db.edit(json!({"spec": {"mysql": {"contract": "Hold"}}}));
    assert!(!db.run(usable("a", "1.9", Some(true))).request.contract);
    assert_eq!((db.published()[2], db.action()), ("1.9", IN_A_DAY));
}

#[test]
fn a_contract_that_fails_leaves_the_database_usable_and_min_raised() {
    let mut db = Simulation::expanded(false, &["2.5.2"]);
    db.raise_min_version();
    db.serve(&["2.5.2"], "2.0");
    db.run(failure(reason::DATABASE_UNREACHABLE));
    assert_eq!(db.condition(), (ConditionStatus::True, reason::CONTRACT_BLOCKED.into()));
    db.now = 10;
    assert_eq!((db.published()[2], db.action()), ("2.0", StartJob(Contract)));
}

#[test]
fn a_portals_logins_are_cleared_once_and_only_after_its_old_pods() {
    let mut db = Simulation::new();
    db.edit(json!({"kind": "ApolloPortal", "spec": {"version": "2.4.0"}}));
    db.run(usable("a", "2.0", None));
    db.edit(json!({"spec": {"version": "2.5.2"}}));
    db.serve(&["2.4.0"], "2.0");
    assert!(!db.run(usable("a", "2.0", None)).request.clear_logins);
    assert_eq!(db.action(), IN_A_DAY);
    db.serve(&["2.5.2"], "2.0");
    assert!(db.run(usable("a", "2.0", None)).request.clear_logins);
    assert_eq!(db.action(), IN_A_DAY);
}

#[test]
fn status_says_when_the_compatible_versions_are_those_of_a_database_that_is_being_left() {
    let connections = |db: &mut Simulation, requested| {
        db.status.set_connections(&db.resource(), requested);
        let status = db.status.database.clone();
        [status.compatible_versions_for, status.requested_connection_secret].map(Option::unwrap_or_default)
    };
    let mut db = Simulation::new();
    assert_eq!(connections(&mut db, Some("first")), ["", "first"]);
    db.run(usable("a", "2.0", None));
    assert_eq!(connections(&mut db, Some("first")), ["first", "first"]);
    assert_eq!(connections(&mut db, None), ["first", ""]);

    db.edit(json!({"spec": {"version": "1.9.2", "mysql": {"replaces": "a"}}}));
    assert_eq!(connections(&mut db, Some("first")), ["", "first"], "it is replaced at the same address");
    db.secret = "restored";
    assert_eq!(connections(&mut db, Some("restored")), ["first", "restored"]);
    db.run(usable("b", "1.9", None));
    assert_eq!(connections(&mut db, Some("restored")), ["restored", "restored"]);
}

#[test]
fn an_edit_of_something_else_keeps_the_generation_that_names_an_upgrades_backups() {
    let mut db = Simulation::new();
    let desired = db.run(failure(reason::MIGRATION_FAILED)).desired;
    db.status.database.last_job.as_mut().unwrap().since_generation = Some(3);
    assert_eq!(db.status.since_generation(&desired, Some(7)), Some(3));
    db.edit(json!({"spec": {"mysql": {"contract": "Auto"}}}));
    let desired = db.start(RUNNING).desired;
    assert_eq!(db.status.since_generation(&desired, Some(7)), Some(7));
}

#[test]
fn the_condition_names_the_restored_file_only_while_that_database_is_in_use() {
    let mut db = Simulation::new();
    db.status.database.last_restore = Some(apollo_api::LastRestore {
        file: "f.sql".into(),
        snapshot_time: None,
        database_id: Some("a".into()),
        unverified: Some("It has no end mark.".into()),
    });
    db.run(usable("a", "2.0", None));
    assert!(db.message().ends_with("The database was restored from f.sql. It has no end mark."), "{}", db.message());
    db.secret = "other";
    db.run(usable("b", "2.0", None));
    assert_eq!(db.message(), "The schema suits Apollo 2.5.");
}

#[test]
fn the_condition_says_what_was_left_out_of_the_schema_for_as_long_as_it_is() {
    let (mut db, mut verdict) = (Simulation::new(), usable("a", "2.0", None));
    verdict.found.as_mut().unwrap().left_out = vec!["A key is left out.".into()];
    db.run(verdict);
    assert_eq!(db.message(), "The schema suits Apollo 2.5. A key is left out.");
    db.secret = "new login";
    db.run(usable("a", "2.0", None));
    assert_eq!(db.message(), "The schema suits Apollo 2.5.");
}
