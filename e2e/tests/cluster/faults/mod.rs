//! Runs that are disturbed must end as one that is not. See docs/reliability.md.
//!
//! The tests here are `make soak`. [`quick`] is the part that `make test` runs.

mod invariants;
mod mishaps;
mod run;
mod sequences;
mod state;
mod story;

use e2e::faults::{Crashes, Faults};

use mishaps::{Mishap, Moment};
use run::{Stage, UNDISTURBED, try_all};
use sequences::Lane;
use state::State;
use story::CHAPTERS;

/// Longer than the ten seconds after which db-migrator looks again at unfinished work.
const LONG_QUIET: u64 = 12;
/// Longer than the two seconds for which the operators let each other's changes gather.
const SHORT_QUIET: u64 = 4;
const KINDS: [&str; 2] = ["ApolloEnvironment", "ApolloPortal"];

enum Case {
    Story(Faults),
    Mishap(Mishap, Moment),
    Sequences(Lane),
}

/// The states after each chapter, and the most writes that one controller made in one of them.
type Ending = (Vec<State>, usize);

pub fn quick() {
    let Some(stage) = Stage::take(SHORT_QUIET) else { return };
    let lane = |kind| Lane { kind, destinations: 2, sequences: 3, faults: Faults { percent: 3, ..Faults::default() } };
    let crashing = Faults { crashes: Crashes::AfterEveryWrite, ..Faults::default() };
    let mut cases = vec![undisturbed(), ("every write".into(), Case::Story(crashing))];
    cases.extend(KINDS.map(|kind| (format!("sequences of an {kind}"), Case::Sequences(lane(kind)))));
    compare(&play(&stage, cases.len(), cases));
}

#[test]
#[ignore = "make soak"]
fn a_crash_after_each_write_in_turn() {
    let Some(stage) = Stage::take(LONG_QUIET) else { return };
    let crashing = |name: String, crashes| (name, Case::Story(Faults { crashes, ..Faults::default() }));
    let mut endings = play(&stage, 2, vec![undisturbed(), crashing("every write".into(), Crashes::AfterEveryWrite)]);
    compare(&endings);
    let writes = endings.iter().map(|(_, (_, writes))| *writes).max().unwrap();
    let cases = (1..=writes).map(|n| crashing(format!("write {n:02}"), Crashes::AfterWrite(n)));
    endings.extend(play(&stage, width(), cases.collect()));
    compare(&endings);
}

#[test]
#[ignore = "make soak"]
fn an_unreliable_api_server() {
    let Some(stage) = Stage::take(LONG_QUIET) else { return };
    let storm = |seed| (format!("seed {seed}"), Case::Story(Faults { percent: 15, seed, ..Faults::default() }));
    compare(&play(&stage, width(), [undisturbed()].into_iter().chain(seeds(8).map(storm)).collect()));
}

#[test]
#[ignore = "make soak"]
fn mishaps_in_mid_upgrade() {
    use {Mishap::*, Moment::*};

    let Some(stage) = Stage::take(LONG_QUIET) else { return };
    let case = |mishap, moment| (format!("{mishap:?} at {moment:?}"), Case::Mishap(mishap, moment));
    let mut cases = vec![undisturbed()];
    for moment in [Contract, Expand, Rollout] {
        let of_jobs = [MySqlKilled, JobDeleted, JobEvicted].into_iter().filter(|_| moment != Rollout);
        let of_resources = [StatusWiped, ResourceRecreated, VersionChangedBack, VersionChangedAgain];
        cases.extend(of_resources.into_iter().chain(of_jobs).map(|mishap| case(mishap, moment)));
    }
    let mut endings = play(&stage, width(), cases);
    compare(&endings);
    // These would disturb any other run.
    endings.extend(play(&stage, 1, [Expand, Rollout, Contract].map(|moment| case(ApiServerRestarted, moment)).into()));
    compare(&endings);
}

#[test]
#[ignore = "make soak"]
fn five_hundred_random_sequences_of_spec_changes() {
    let Some(stage) = Stage::take(LONG_QUIET) else { return };
    let case = |seed: u64| {
        // The last two of every ten lanes also have an unreliable API server.
        let faults = Faults { percent: if seed % 10 < 8 { 0 } else { 3 }, seed, ..Faults::default() };
        let lane = Lane { kind: KINDS[seed as usize % 2], destinations: 4, sequences: 50, faults };
        (format!("seed {seed}"), Case::Sequences(lane))
    };
    play(&stage, width(), seeds(10).map(case).collect());
}

fn play(stage: &Stage, width: usize, cases: Vec<(String, Case)>) -> Vec<(String, Ending)> {
    try_all(width, cases, |case| match case {
        Case::Story(faults) => tell(stage, faults),
        Case::Mishap(mishap, moment) => {
            let run = if mishap == Mishap::MySqlKilled { stage.run_with_own_mysql() } else { stage.run() };
            story::install(&run);
            let installed = run.at_rest();
            mishaps::upgrade_with(&run, mishap, moment);
            story::upgraded(&run);
            run.finish();
            (vec![installed, State::of_everything(&run)], 0)
        }
        Case::Sequences(lane) => {
            lane.walk(&stage.run());
            Ending::default()
        }
    })
}

fn tell(stage: &Stage, faults: Faults) -> Ending {
    let (run, mut states, mut writes) = (stage.run(), Vec::new(), 0);
    for chapter in CHAPTERS {
        run.controllers.suffer(faults);
        chapter(&run);
        // Clearing up goes on after a chapter's end shows.
        if faults.percent == 0 {
            run.controllers.wait_quiet(SHORT_QUIET);
        }
        writes = writes.max(run.controllers.most_writes());
        states.push(run.at_rest());
    }
    let injected = run.finish();
    assert!(faults.percent == 0 || injected.len() > 1, "hardly a fault struck: {injected:?}");
    // A run may make fewer writes than the one that they were counted in.
    if let Crashes::AfterWrite(write) = faults.crashes
        && injected.is_empty()
    {
        e2e::announce(&format!("no controller got as far as write {write}"));
    }
    assert!(faults.crashes != Crashes::AfterEveryWrite || injected["Crash"] >= writes);
    (states, writes)
}

fn compare(endings: &[(String, Ending)]) {
    let (_, (expected, _)) = endings.iter().find(|(name, _)| name == UNDISTURBED).unwrap();
    let mut differences = String::new();
    for (name, (states, _)) in endings {
        for (chapter, (found, expected)) in states.iter().zip(expected).enumerate() {
            differences
                .extend(found.compare(expected).err().map(|lines| format!("\n{name}, chapter {chapter}:{lines}")));
        }
    }
    assert!(differences.is_empty(), "not as the undisturbed run:{differences}");
    e2e::announce(&format!(
        "{} runs ended alike",
        endings.iter().filter(|(_, (states, _))| !states.is_empty()).count()
    ));
}

fn undisturbed() -> (String, Case) {
    (UNDISTURBED.into(), Case::Story(Faults::default()))
}

fn seeds(count: u64) -> std::ops::Range<u64> {
    let first = setting("APOLLO_SOAK_SEED").unwrap_or(0);
    first..first + count
}

fn width() -> usize {
    setting("APOLLO_SOAK_RUNS").unwrap_or(4).max(1) as usize
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}
