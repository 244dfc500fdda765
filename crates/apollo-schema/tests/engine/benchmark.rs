//! Times `db-migrator` from 1.9.2 to 2.5.2 beside a baseline that applies each release's changes in turn.
//! Also times a purge of the same database.
//!
//! `make bench-schema` and `make bench-purge` run them. docs/performance.md explains their settings.

use std::{
    collections::BTreeMap,
    process::{Command, Stdio},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::{Duration, Instant},
};

use apollo_schema::{Database, DatabaseKind, Settings, testing::Server};
use mysql_async::prelude::Queryable;
use tokio::time::sleep;

use crate::{catalogue::Catalogue, commands::variables, site::Site, upgrades::storage_id};

const MOST_MEMORY_KIB: u64 = 32 << 10;
/// The engine and the baseline take turns and the median is reported, because a virtual machine's speed can halve
/// between two runs.
const ROUNDS: &str = "3";
const LONGEST_ONLINE_STALL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
struct Mode {
    name: &'static str,
    is_online: bool,
    /// The target for its share of the baseline's time.
    most_percent: f64,
}

const ONLINE: Mode = Mode { name: "online", is_online: true, most_percent: 100.0 / 3.0 };
const BLOCKING: Mode = Mode { name: "blocking", is_online: false, most_percent: 50.0 };

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes minutes: make bench-schema"]
async fn upgrade_of_a_large_database() {
    let migrator = std::env::var("DB_MIGRATOR").expect("DB_MIGRATOR names the db-migrator binary");
    let (scale, rounds): (u32, usize) =
        (setting("BENCH_SCALE", "1").parse().unwrap(), setting("BENCH_ROUNDS", ROUNDS).parse().unwrap());
    let server = Server::start_untuned(&setting("BENCH_SERVER", "mysql-8.4"));
    let modes = setting("BENCH_MODES", "online,blocking");
    let modes: Vec<_> =
        [ONLINE, BLOCKING].into_iter().filter(|mode| modes.split(',').any(|it| it == mode.name)).collect();
    assert!(!modes.is_empty(), "BENCH_MODES must name online, blocking or both");
    wait_behind_a_long_transaction(&server, &migrator).await;
    if scale > 1 {
        for mode in modes {
            time_migrator(&server, &migrator, scale, mode).await;
        }
        return;
    }
    let mut shares = vec![Vec::new(); modes.len()];
    for _ in 0..rounds {
        let baseline = time_baseline(&server).await;
        for (mode, shares) in modes.iter().zip(&mut shares) {
            shares.push(100.0 * time_migrator(&server, &migrator, scale, *mode).await.div_duration_f64(baseline));
        }
    }
    let mut is_met = true;
    for (Mode { name, most_percent, .. }, mut shares) in modes.into_iter().zip(shares) {
        shares.sort_by(f64::total_cmp);
        let median = shares[rounds / 2];
        println!("{name}: {median:.1}% of the baseline's time (target {most_percent:.1}%), the median of {shares:.1?}");
        is_met &= median <= most_percent;
    }
    assert!(is_met);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes minutes: make bench-purge"]
async fn purge_of_a_large_database() {
    let migrator = std::env::var("DB_MIGRATOR").expect("DB_MIGRATOR names the db-migrator binary");
    let server = Server::start_untuned(&setting("BENCH_SERVER", "mysql-8.4"));
    let mut site = large_site(&server, setting("BENCH_SCALE", "1").parse().unwrap()).await;
    let (settings, before, mut peak_kib) = (site.settings.clone(), site.count("`Release`").await, 0);
    // A row is old only from the second after it was written.
    sleep(Duration::from_secs(1)).await;
    let arguments = ["purge", "--kind", "config", "--keep-days", "0", "--keep-releases", "2"];
    let work = async { peak_kib = run_migrator(&migrator, &settings, &arguments).await };
    let (_, stall) = measure("purge", &settings, work).await;
    let left = site.count("`Release` WHERE AppId LIKE 'app-%'").await;
    println!("purge: {} of {before} releases deleted, peak memory {:.1} MiB", before - left, peak_kib as f64 / 1024.0);
    // Of the 14,000 namespaces, a tenth have only deleted releases.
    assert_eq!(left, 2 * 12_600);
    assert!(stall <= LONGEST_ONLINE_STALL && peak_kib < MOST_MEMORY_KIB);
}

fn setting(name: &str, default: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| default.to_owned())
}

/// Starts an online upgrade while a transaction holds the metadata locks of the writers' tables for five seconds.
async fn wait_behind_a_long_transaction(server: &Server, migrator: &str) {
    let mut site = Site::at(server, DatabaseKind::Config, "1.9.0").await;
    let settings = site.settings.clone();
    site.run("BEGIN; SELECT * FROM Item, `Release`").await;
    let end_transaction = async {
        sleep(Duration::from_secs(5)).await;
        site.run("COMMIT").await;
    };
    let arguments = ["apply", "--kind", "config", "--to", "2.5.2", "--phase", "expand", "--online"];
    let both = async { tokio::join!(end_transaction, run_migrator(migrator, &settings, &arguments)).0 };
    let (_, stall) = measure("online, behind a long transaction", &settings, both).await;
    assert!(stall <= LONGEST_ONLINE_STALL, "a writer waited {stall:?}");
    site.remove().await;
}

async fn time_baseline(server: &Server) -> Duration {
    let mut site = large_site(server, 1).await;
    let settings = site.settings.clone();
    let script = format!("SET lock_wait_timeout = 600; {}", release_by_release());
    let (time, _) = measure("baseline", &settings, site.run(&script)).await;
    site.assert_is("2.5.2", &["item index IX_key"], "baseline").await;
    site.remove().await;
    time
}

/// Also checks the result, the rebuilds, the memory, and how long an online upgrade holds up writers.
async fn time_migrator(server: &Server, migrator: &str, scale: u32, mode: Mode) -> Duration {
    let mut site = large_site(server, scale).await;
    let (settings, item) = (site.settings.clone(), storage_id(&mut site, "Item").await);
    let mut peak_kib = 0;
    let both_phases = async {
        for phase in ["expand", "contract"] {
            let mut arguments = vec!["apply", "--kind", "config", "--to", "2.5.2", "--phase", phase];
            arguments.extend(mode.is_online.then_some("--online"));
            peak_kib = peak_kib.max(run_migrator(migrator, &settings, &arguments).await);
        }
    };
    let (time, stall) = measure(mode.name, &settings, both_phases).await;
    let left_wide = if mode.is_online { &["release.", "release index AppId_"][..] } else { &[] };
    site.assert_is("2.5.2", left_wide, "benchmark").await;
    assert_eq!(site.count("Item WHERE DeletedAt = -Id").await, u64::from(100_000 * scale));
    // MySQL 5.7 cannot add a column without a rebuild.
    assert!(storage_id(&mut site, "Item").await == item || server.name() == "mysql-5.7", "Item was rebuilt");
    let copies = "apollo_operator_history WHERE statements LIKE 'ALTER TABLE `Release`%MODIFY%'";
    assert_eq!(site.count(copies).await, u64::from(!mode.is_online));
    println!("{}: peak memory {:.1} MiB", mode.name, peak_kib as f64 / 1024.0);
    assert!((1..MOST_MEMORY_KIB).contains(&peak_kib));
    assert!(!mode.is_online || stall <= LONGEST_ONLINE_STALL, "a writer waited {stall:?}");
    site.remove().await;
    time
}

/// A tenth of the rows are soft-deleted.
async fn large_site(server: &Server, scale: u32) -> Site<'_> {
    let mut site = Site::empty(server, DatabaseKind::Config).await;
    let catalogue = Catalogue::read("fresh/config-1.9.0");
    let numbers = (0..10_000).map(|n| format!("({n})")).collect::<Vec<_>>().join(",");
    site.run(&(catalogue.create() + &catalogue.insert_seeds())).await;
    site.run(&format!("SET sql_log_bin = 0; CREATE TEMPORARY TABLE n (n int); INSERT INTO n VALUES {numbers}")).await;
    for batch in 0..100 * scale {
        let numbered = format!("(SELECT n + {batch} * 10000 AS n FROM n) AS numbered");
        site.run(&format!(
            "INSERT INTO Item (NamespaceId, `Key`, `Value`, IsDeleted) \
             SELECT n DIV 50, CONCAT('some.setting.', n), REPEAT(MD5(n), 2), n % 10 = 0 FROM {numbered}"
        ))
        .await;
        if batch < 20 * scale {
            site.run(&format!(
                "INSERT INTO `Release` (ReleaseKey, AppId, NamespaceName, Configurations, IsDeleted) \
                 SELECT CONCAT(20200101000000 + n, '-', LEFT(MD5(n), 16)), CONCAT('app-', n % 2000), \
                 CONCAT('namespace-', n % 7), REPEAT(MD5(n), 30), n % 10 = 0 FROM {numbered}"
            ))
            .await;
        }
    }
    // The loaded rows are flushed first, so that neither the engine nor the baseline is charged for writing them.
    site.run(
        "SET sql_log_bin = 1; FLUSH TABLES Item, `Release` FOR EXPORT; UNLOCK TABLES; ANALYZE TABLE Item, `Release`",
    )
    .await;
    let sizes = "SELECT TABLE_NAME, DATA_LENGTH DIV 1000000 FROM information_schema.TABLES \
                 WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME IN ('Item', 'Release')";
    println!("MB of rows: {:?}", site.query::<(String, u64)>(sizes).await);
    site
}

/// Times the work while two writers each insert five rows a second. Also returns the longest that one of them waited.
async fn measure(name: &str, settings: &Settings, work: impl Future<Output = ()>) -> (Duration, Duration) {
    let is_done = AtomicBool::new(false);
    let writer = async |insert: &str| {
        let mut db = Database::connect(settings).await.unwrap();
        db.conn().query_drop("SET lock_wait_timeout = 3600, innodb_lock_wait_timeout = 3600").await.unwrap();
        let mut longest = Duration::ZERO;
        while !is_done.load(Relaxed) {
            let started = Instant::now();
            db.conn().query_drop(insert).await.unwrap();
            longest = longest.max(started.elapsed());
            sleep(Duration::from_millis(200)).await;
        }
        longest
    };
    let timed = async {
        let started = Instant::now();
        work.await;
        is_done.store(true, Relaxed);
        started.elapsed()
    };
    let (time, item, release) = tokio::join!(
        timed,
        writer("INSERT INTO Item (`Value`) VALUES ('v')"),
        writer("INSERT INTO `Release` (ReleaseKey, Configurations) VALUES (UUID(), '{}')"),
    );
    println!("{name}: {time:.1?}; longest writer stall {item:.1?} on Item, {release:.1?} on Release");
    (time, item.max(release))
}

/// Gives the process's peak resident memory in KiB.
async fn run_migrator(program: &str, settings: &Settings, arguments: &[&str]) -> u64 {
    let mut child =
        Command::new(program).args(arguments).envs(variables(settings)).stdout(Stdio::null()).spawn().unwrap();
    let mut peak = 0;
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let high_water =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
        peak = peak.max(high_water.unwrap_or(0));
        sleep(Duration::from_millis(20)).await;
    }
    assert!(child.wait().unwrap().success());
    peak
}

/// The same kinds of statement in the same order as Apollo's own upgrade scripts, made from the catalogues: each
/// release's changes in turn, a back-fill in one transaction, and an index rebuilt after its column is narrowed.
fn release_by_release() -> String {
    let releases = ["1.9.0", "2.0.0", "2.1.0", "2.2.0", "2.3.0", "2.4.0"]
        .map(|name| Catalogue::read(&format!("fresh/config-{name}")));
    let mut sql = String::new();
    for (old, new) in releases.iter().zip(&releases[1..]) {
        let mut later = BTreeMap::<&str, String>::new();
        for (name, table) in &new.tables {
            let Some(before) = old.tables.get(name) else {
                sql += &table.create(name);
                continue;
            };
            let mut clauses = Vec::new();
            for (previous, column) in table.columns.iter().zip(&table.columns[1..]) {
                match before.column(&column.name) {
                    None => clauses.push(format!("ADD {} AFTER `{}`", column.definition(), previous.name)),
                    Some(was) if was != column => clauses.push(format!("MODIFY {}", column.definition())),
                    Some(_) => {}
                }
            }
            if before.column("DeletedAt").is_none() && table.column("DeletedAt").is_some() {
                if name == "Item" {
                    clauses.push("ADD KEY IX_key (`Key`)".to_owned());
                }
                if name == "Commit" || name == "Release" {
                    *later.entry("1 helper").or_default() +=
                        &format!("ALTER TABLE `{name}` ADD KEY helper (IsDeleted, DeletedAt);");
                    *later.entry("4 tidy").or_default() += &format!("ALTER TABLE `{name}` DROP KEY helper;");
                }
                *later.entry("2 back-fill").or_default() += &format!(
                    "UPDATE `{name}` SET DeletedAt = -Id, DataChange_LastTime = DataChange_LastTime \
                     WHERE IsDeleted = 1 AND DeletedAt = 0;"
                );
            }
            if !clauses.is_empty() {
                sql += &format!("ALTER TABLE `{name}` {};", clauses.join(", "));
            }
            let gone = before.indexes.iter().filter(|index| !table.indexes.contains(index));
            let added = table.indexes.iter().filter(|index| !before.indexes.contains(index));
            let swaps: Vec<_> = gone
                .map(|index| format!("DROP KEY `{}`", index.name))
                .chain(added.map(|index| format!("ADD {}", index.definition())))
                .collect();
            // Apollo's scripts change this index and so rebuild it. Dropping and adding an identical index in one
            // statement would be skipped by the server.
            let is_same_name = swaps.len() > 1 && before.column("DeletedAt").is_some();
            for clause in if is_same_name || swaps.is_empty() { swaps } else { vec![swaps.join(", ")] } {
                *later.entry("3 keys").or_default() += &format!("ALTER TABLE `{name}` {clause};");
            }
        }
        sql.extend(later.into_values());
    }
    sql
}
