//! One run: a namespace with controllers of its own. Many go side by side.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::time::Instant;

use e2e::faults::{Controllers, History};
use e2e::{Database, MySql, StoppedOperator, Test, announce};

use super::invariants;
use super::state::State;

/// The cluster, with its installed operators stopped.
pub struct Stage {
    _stopped: [StoppedOperator; 3],
    test: Test,
    /// For how long no controller may write at the end of a run.
    quiet_seconds: u64,
}

impl Stage {
    /// `None` if the test is skipped.
    pub fn take(quiet_seconds: u64) -> Option<Self> {
        if e2e::faults::lacks_local_cluster() {
            return None;
        }
        let test = Test::exclusive("faults");
        Some(Self { _stopped: Controllers::NAMES.map(|name| test.stop_operator(name)), test, quiet_seconds })
    }

    /// A run on the shared MySQL.
    pub fn run(&self) -> Run {
        self.run_on(|t| t.database("db"))
    }

    /// A run on a MySQL of its own, which keeps what it has committed when it is killed.
    pub fn run_with_own_mysql(&self) -> Run {
        self.run_on(|t| MySql::private(t, "mysql", &["--innodb-flush-log-at-trx-commit=2"], &[]).account(t, "db"))
    }

    fn run_on(&self, account: impl Fn(&Test) -> Database) -> Run {
        let t = self.test.beside("run");
        let database = account(&t);
        let history = History::start(&t, invariants::KINDS);
        Run { controllers: Controllers::start(&t), history, database, t, quiet_seconds: self.quiet_seconds }
    }
}

pub struct Run {
    pub controllers: Controllers,
    pub history: History,
    pub database: Database,
    pub t: Test,
    quiet_seconds: u64,
}

impl Run {
    /// The state once the faults have stopped, and every controller has caught up and gone quiet.
    pub fn at_rest(&self) -> State {
        self.controllers.suffer(Default::default());
        self.controllers.wait_quiet(super::SHORT_QUIET);
        State::of_everything(self)
    }

    /// Checks what must always hold, and returns the faults that struck.
    pub fn finish(&self) -> BTreeMap<String, usize> {
        self.controllers.suffer(Default::default());
        self.controllers.wait_quiet(self.quiet_seconds);
        invariants::check(self);
        let injected = self.controllers.injected();
        if !injected.is_empty() {
            announce(&format!("injected {injected:?}"));
        }
        injected
    }
}

/// Works on `width` named cases at a time, and fails once all have been tried. `APOLLO_SOAK_ONLY` picks among them.
pub fn try_all<C: Send, R: Send>(
    width: usize,
    cases: Vec<(String, C)>,
    work: impl Fn(C) -> R + Sync,
) -> Vec<(String, R)> {
    let only = std::env::var("APOLLO_SOAK_ONLY").unwrap_or_default();
    let is_picked = |name: &str| name == UNDISTURBED || only.split(',').any(|part| name.contains(part));
    let (picked, skipped): (Vec<_>, Vec<_>) = cases.into_iter().partition(|(name, _)| is_picked(name));
    if !skipped.is_empty() {
        announce(&format!("SKIPPED {} cases for APOLLO_SOAK_ONLY", skipped.len()));
    }
    let (queue, results) = (Mutex::new(picked.into_iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..width {
            scope.spawn(|| {
                while let Some((name, case)) = next() {
                    let start = Instant::now();
                    let result = catch_unwind(AssertUnwindSafe(|| work(case))).ok();
                    announce(&format!(
                        "{name}: {} in {:.0?}",
                        if result.is_some() { "ended" } else { "FAILED" },
                        start.elapsed()
                    ));
                    results.lock().unwrap().push((name, result));
                }
            });
        }
    });
    let results = results.into_inner().unwrap();
    let failed: Vec<_> = results.iter().filter(|(_, result)| result.is_none()).map(|(name, _)| name).collect();
    assert!(failed.is_empty(), "these failed: {failed:?}");
    results.into_iter().filter_map(|(name, result)| Some((name, result?))).collect()
}

/// The name of the case that the others are compared with.
pub const UNDISTURBED: &str = "undisturbed";
