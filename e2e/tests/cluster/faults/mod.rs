//! A run that is disturbed must end in the same state as one that is not. See docs/reliability.md.
//!
//! The tests here are `make soak`. [`quick`] is the part that `make test` runs.

mod cases;
mod content;
mod invariants;
mod mishaps;
mod mistakes;
mod run;
mod scenario;
mod sequences;
mod state;

use e2e::faults::{Crashes, Faults};

use cases::{Case, compare, run_cases, undisturbed};
use mishaps::{Mishap, Moment};
use mistakes::Mistake;
use run::{LONG_QUIET, SHORT_QUIET, Testbed};
use sequences::Sequences;

const KINDS: [&str; 2] = ["ApolloEnvironment", "ApolloPortal"];

pub fn quick() {
    let Some(testbed) = Testbed::new(SHORT_QUIET) else { return };
    let faults = Faults { percent: 3, ..Faults::default() };
    let sequences = |kind| Case::Sequences(Sequences { kind, final_specs: 2, count: 3, faults });
    let mut cases = vec![undisturbed(), crashing("every write".into(), Crashes::AfterEveryWrite)];
    cases.extend(KINDS.map(|kind| (format!("sequences of an {kind}"), sequences(kind))));
    compare(&run_cases(&testbed, cases.len(), cases));
}

#[test]
#[ignore = "make soak"]
fn a_crash_after_each_write_in_turn() {
    let Some(testbed) = Testbed::new(LONG_QUIET) else { return };
    let mut outcomes =
        run_cases(&testbed, 2, vec![undisturbed(), crashing("every write".into(), Crashes::AfterEveryWrite)]);
    compare(&outcomes);
    let writes = outcomes.iter().map(|(_, outcome)| outcome.most_writes).max().unwrap();
    let cases = (1..=writes).map(|n| crashing(format!("write {n:02}"), Crashes::AfterWrite(n)));
    outcomes.extend(run_cases(&testbed, concurrency(), cases.collect()));
    compare(&outcomes);
}

#[test]
#[ignore = "make soak"]
fn an_unreliable_api_server() {
    let Some(testbed) = Testbed::new(LONG_QUIET) else { return };
    let case = |seed| (format!("seed {seed}"), Case::Scenario(Faults { percent: 15, seed, ..Faults::default() }));
    compare(&run_cases(&testbed, concurrency(), seeds(8).map(case).chain([undisturbed()]).collect()));
}

#[test]
#[ignore = "make soak"]
fn mishaps_in_mid_upgrade() {
    use {Mishap::*, Mistake::*, Moment::*};

    let Some(testbed) = Testbed::new(LONG_QUIET) else { return };
    let case = |mishap, moment| (format!("{mishap:?} at {moment:?}"), Case::Mishap(mishap, moment));
    let mut cases = vec![undisturbed()];
    for moment in [Contract, Expand, Rollout] {
        let of_jobs = [MySqlKilled, JobDeleted, JobEvicted].into_iter().filter(|_| moment != Rollout);
        let of_resources = [StatusWiped, ResourceRecreated, VersionChangedBack, VersionChangedAgain];
        cases.extend(of_resources.into_iter().chain(of_jobs).map(|mishap| case(mishap, moment)));
    }
    for moment in [Contract, Expand] {
        let mistakes = [TypoAndServicesDeleted, DeploymentsDeleted, DatabaseMistyped, PasswordMistyped, TwinApplied];
        cases.extend(mistakes.map(|mistake| case(Human(mistake), moment)));
    }
    // After these, only an upgrade that has its contract ahead of it ends with a backup, as the undisturbed one does.
    cases.extend([BackupsRecreated, BackupClaimDeleted].map(|mistake| case(Human(mistake), Expand)));
    let mut outcomes = run_cases(&testbed, concurrency(), cases);
    compare(&outcomes);
    // A restart of the API server would disturb every other run, so these run one at a time.
    let restarts = [Expand, Rollout, Contract].map(|moment| case(ApiServerRestarted, moment));
    outcomes.extend(run_cases(&testbed, 1, restarts.into()));
    compare(&outcomes);
}

#[test]
#[ignore = "make soak"]
fn five_hundred_random_sequences_of_spec_changes() {
    let Some(testbed) = Testbed::new(LONG_QUIET) else { return };
    let case = |seed: u64| {
        // The last two of every ten seeds also have an unreliable API server.
        let faults = Faults { percent: if seed % 10 < 8 { 0 } else { 3 }, seed, ..Faults::default() };
        let sequences = Sequences { kind: KINDS[seed as usize % 2], final_specs: 4, count: 50, faults };
        (format!("seed {seed}"), Case::Sequences(sequences))
    };
    // The seeds with an unreliable API server take longest, so they start first.
    run_cases(&testbed, concurrency(), seeds(10).rev().map(case).collect());
}

fn crashing(name: String, crashes: Crashes) -> (String, Case) {
    (name, Case::Scenario(Faults { crashes, ..Faults::default() }))
}

fn seeds(count: u64) -> std::ops::Range<u64> {
    let first = setting("APOLLO_SOAK_SEED").unwrap_or(0);
    first..first + count
}

/// How many runs go side by side.
fn concurrency() -> usize {
    setting("APOLLO_SOAK_RUNS").unwrap_or(4).max(1) as usize
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}
