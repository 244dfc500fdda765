//! Times a backup beside `mysqldump | gzip` and a restore beside `gunzip | mysql`, and measures their memory:
//! `make bench-backup`.
//!
//! Each measured step is this program run again, so that it has a process of its own.

#![allow(clippy::unwrap_used)]

use std::{
    os::unix::process::CommandExt,
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use apollo_archive::{BackupRequest, DUMP_SCRIPT, RestoreRequest, Storage, back_up, restore};
use apollo_schema::{ApplyOptions, Database, DatabaseKind, MigrationPhase, Settings, Target, apply, testing::Server};
use mysql_async::prelude::Queryable;

const SERVER: &str = "mysql-8.4";
const ROUNDS: usize = 3;
const WAIT: Duration = Duration::from_secs(60);
const BARE_DUMP: &str = "mysqldump --no-defaults -h \"$MYSQL_HOST\" -P \"$MYSQL_PORT\" -u root --single-transaction \
                         --hex-blob --no-tablespaces \"$MYSQL_DATABASE\"";
const CLIENT: &str = "mysql --no-defaults -h \"$MYSQL_HOST\" -P \"$MYSQL_PORT\" -u root";
const BACKUP: &str = "rm -rf exchange a.*; mkdir exchange; sh -c \"$DUMP\" - exchange & \"$BENCH\" backup";

struct Measured {
    seconds: f64,
    peak_mebibytes: u64,
}

/// The sums over all rounds of one kind of work, ours beside the bare tools'.
#[derive(Clone, Copy, Default)]
struct Comparison {
    bare_seconds: f64,
    our_seconds: f64,
    peak_mebibytes: u64,
}

impl Comparison {
    fn add(&mut self, bare: Measured, ours: Measured) {
        self.bare_seconds += bare.seconds;
        self.our_seconds += ours.seconds;
        self.peak_mebibytes = self.peak_mebibytes.max(ours.peak_mebibytes);
    }

    fn ratio(self) -> f64 {
        self.our_seconds / self.bare_seconds
    }
}

#[tokio::main]
async fn main() {
    let storage = || Storage::folder(".", "the folder").unwrap();
    let (file, kind, source) = ("a.sql.gz".to_owned(), DatabaseKind::Config, "bench".to_owned());
    match std::env::args().nth(1).as_deref() {
        Some("backup") => {
            let trigger = "Manual".into();
            let request = BackupRequest { file, kind, env: None, database_id: None, source, trigger, wait: WAIT };
            back_up(&Settings::from_env().unwrap(), Path::new("exchange"), &storage(), &request).await.unwrap();
        }
        Some("restore") => {
            tracing_subscriber::fmt().with_writer(std::fs::File::create("restore.log").unwrap()).init();
            let mut db = Database::connect(&Settings::from_env().unwrap()).await.unwrap();
            let request = RestoreRequest { file, sha256: None, kind, source, replaces: None, wait: WAIT };
            restore(&mut db, &storage(), &request).await.unwrap();
        }
        _ => compare().await,
    }
}

async fn compare() {
    let server = Server::start_untuned(SERVER);
    let mut db = Database::connect(&server.settings("bench")).await.unwrap();
    let target = Target::new(DatabaseKind::Config, "2.5".parse().unwrap()).unwrap();
    apply(&mut db, target, &ApplyOptions::new(MigrationPhase::All), &|_| {}).await.unwrap();
    db.unlock().await.unwrap();
    let folder = tempfile::tempdir().unwrap();
    let step = |name: &str, script: &str| measure(&server, folder.path(), name, script);
    let rounds = std::env::var("BENCH_ROUNDS").map_or(ROUNDS, |rounds| rounds.parse().unwrap());
    let mut results = Vec::new();
    for (mebibytes, rounds) in [(128, 1), (1024, rounds)] {
        grow(&mut db, mebibytes).await;
        println!("{mebibytes} MiB of releases");
        let [mut backups, mut restores] = [Comparison::default(); 2];
        for _ in 0..rounds {
            backups.add(step("mysqldump | gzip", &format!("{BARE_DUMP} | gzip >bare.gz")), step("backup", BACKUP));
            clear_copy(&mut db).await;
            let bare = step("gunzip | mysql", &format!("gunzip <bare.gz | {CLIENT} copy"));
            clear_copy(&mut db).await;
            let ours = step("restore", "MYSQL_DATABASE=copy \"$BENCH\" restore");
            let log = std::fs::read_to_string(folder.path().join("restore.log")).unwrap();
            assert!(ours.seconds < 20.0 || log.contains("MiB so far"), "a long restore logged no progress: {log}");
            let rows: Option<u64> = db.conn().query_first("SELECT COUNT(*) FROM copy.`Release`").await.unwrap();
            assert_eq!(rows, Some(mebibytes * 64));
            restores.add(bare, ours);
        }
        let [ours, bare] = ["a.sql.gz", "bare.gz"].map(|file| folder.path().join(file).metadata().unwrap().len() >> 20);
        println!("  the backup takes {:.2} times as long, and the restore {:.2}", backups.ratio(), restores.ratio());
        println!("  the file has {ours} MiB, and gzip's {bare} MiB");
        results.push([backups, restores]);
    }
    for (index, (name, target)) in [("backup", 1.0), ("restore", 0.8)].into_iter().enumerate() {
        let (small, large) = (results[0][index], results[1][index]);
        assert!(large.peak_mebibytes <= small.peak_mebibytes + 4, "the {name}'s memory grows with the data");
        assert!(large.ratio() <= target, "the {name} misses its target of {target} times");
    }
}

/// Leaves an empty database to restore into, and no binary log to fill the disk.
async fn clear_copy(db: &mut Database) {
    for statement in ["DROP DATABASE IF EXISTS copy", "CREATE DATABASE copy", "RESET BINARY LOGS AND GTIDS"] {
        db.conn().query_drop(statement).await.unwrap();
    }
}

/// Releases of 16 KiB of JSON. They repeat only far beyond the compressor's window.
async fn grow(db: &mut Database, mebibytes: u64) {
    let conn = db.conn();
    conn.query_drop("SET SESSION sql_log_bin = 0").await.unwrap();
    let mut rows: u64 = conn.query_first("SELECT COUNT(*) FROM `Release`").await.unwrap().unwrap();
    while rows < 256 {
        let entry = |n| {
            format!("\"service.pool{n}.endpoint\":\"https://host-{:08x}.example.com:8443/v1\"", rand::random::<u32>())
        };
        let mut json = format!("{{{}", (0..300).map(entry).collect::<Vec<_>>().join(","));
        json.truncate(16 << 10);
        conn.exec_drop("INSERT INTO `Release` (ReleaseKey, Configurations) VALUES (UUID(), ?)", (json,)).await.unwrap();
        rows += 1;
    }
    while rows < mebibytes * 64 {
        let copy = "INSERT INTO `Release` (ReleaseKey, Configurations) \
                    SELECT UUID(), Configurations FROM `Release` WHERE Id <= 256";
        conn.query_drop(copy).await.unwrap();
        rows += 256;
    }
}

fn measure(server: &Server, folder: &Path, name: &str, script: &str) -> Measured {
    let programs = Path::new(server.client().get_program()).parent().unwrap().to_owned();
    let started = Instant::now();
    let mut shell = Command::new("bash")
        .args([
            "-eo",
            "pipefail",
            "-c",
            &format!("TIMEFORMAT='%U %S'; {{ time {{ {script}; wait; }} 2>&3; }} 3>&2 2>cpu"),
        ])
        .current_dir(folder)
        .env("LC_ALL", "C")
        .env("PATH", format!("{}:/usr/bin:/bin", programs.display()))
        .env("BENCH", std::env::current_exe().unwrap())
        .envs([("DUMP", DUMP_SCRIPT), ("MYSQL_HOST", "127.0.0.1"), ("MYSQL_USER", "root"), ("MYSQL_DATABASE", "bench")])
        .env("MYSQL_PORT", server.port().to_string())
        .process_group(0)
        .spawn()
        .unwrap();
    let mut peaks = [("bench_backup", 0), ("mysqldump", 0)];
    while shell.try_wait().unwrap().is_none() {
        note_peaks(shell.id(), &mut peaks);
        std::thread::sleep(Duration::from_millis(50));
    }
    assert!(shell.wait().unwrap().success(), "{name} failed");
    let [ours, tool] = peaks.map(|(_, kibibytes)| kibibytes >> 10);
    let seconds = started.elapsed().as_secs_f64();
    // Other work on the machine disturbs this less than it does the clock. The server's share is not in it.
    let cpu = std::fs::read_to_string(folder.join("cpu")).unwrap();
    let cpu: f64 = cpu.split_whitespace().map(|part| part.parse::<f64>().unwrap()).sum();
    println!("  {name:28} {seconds:6.1} s, {cpu:5.1} s of CPU, peak {ours} MiB ours and {tool} MiB mysqldump");
    Measured { seconds, peak_mebibytes: ours }
}

/// Reads the highest resident size so far of a process and its descendants, by name.
fn note_peaks(process: u32, peaks: &mut [(&str, u64)]) {
    let read = |file: &str| std::fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default();
    let status = read("status");
    let field = |name| status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
    for (_, peak) in peaks.iter_mut().filter(|(name, _)| field("Name:") == Some(name)) {
        *peak = field("VmHWM:").and_then(|size| size.parse().ok()).unwrap_or(0).max(*peak);
    }
    for child in read(&format!("task/{process}/children")).split_whitespace() {
        note_peaks(child.parse().unwrap(), peaks);
    }
}
