//! Online migrations, which block no writer of a large table.

use std::time::Duration;

use apollo_schema::{ApplyOptions, Database, DatabaseKind, Error, MigrationPhase, ProblemKind, testing::Server};
use mysql_async::prelude::Queryable;

use crate::{
    commands::{json, text},
    site::{Site, servers, target},
    upgrades::storage_id,
};

const TO: &str = "--kind config --to 2.5.2";

/// `Release` is large by its rows, and `Commit` by its bytes.
async fn site_with_large_tables<'a>(server: &'a Server, release: &str) -> Site<'a> {
    let mut site = Site::at(server, DatabaseKind::Config, release).await;
    let releases: Vec<_> = (0..5100).map(|n| format!("('key-{n}', '{{}}', {})", u8::from(n % 10 == 0))).collect();
    let commits = vec!["(REPEAT('x', 100000))"; 50];
    site.run(&format!(
        "INSERT INTO `Release` (ReleaseKey, Configurations, IsDeleted) VALUES {}; \
         INSERT INTO Commit (ChangeSets) VALUES {}; ANALYZE TABLE Commit",
        releases.join(","),
        commits.join(","),
    ))
    .await;
    site
}

#[tokio::test]
async fn large_tables_get_their_keys_and_stay_wide_until_blocking_is_allowed() {
    for server in servers() {
        let mut site = site_with_large_tables(server, "1.9.2").await;
        let (rows, release) = (site.rows().await, storage_id(&mut site, "Release").await);
        let (_, plan) = json(&site.settings, &format!("plan {TO} --online")).await;
        let blocking = plan["steps"].as_array().unwrap().iter().filter(|step| step["blocksWriters"] == true);
        let blocked: Vec<_> = blocking.map(|step| step["table"].as_str().unwrap()).collect();
        assert_eq!(blocked, ["App", "Namespace", "AccessKey"], "{}", server.name());

        let (_, expanded) = text(&site.settings, &format!("apply {TO} --online")).await;
        assert!(expanded.contains("--phase contract --online"), "{expanded}");
        let (code, applied) = json(&site.settings, &format!("apply {TO} --online --phase contract")).await;
        let left_out = applied["leftOut"].as_array().unwrap();
        assert_eq!((code, left_out.len(), &applied["contractPending"]), (0, 2, &false.into()), "{applied}");
        let largest = left_out[0].as_str().unwrap();
        let parts = ["Commit (", " MiB), narrowing AppId, ClusterName, NamespaceName", "blockingChanges: Allow"];
        assert!(parts.iter().all(|part| largest.contains(part)), "{largest}");
        let wide = ["commit.", "commit index", "release.", "release index AppId_"];
        site.assert_is("2.5.2", &wide, "online").await;
        assert_eq!(site.range().await, "2.0-2.5");
        if server.name() != "mysql-5.7" {
            assert_eq!(storage_id(&mut site, "Release").await, release, "{} rebuilt Release", server.name());
        }
        let (code, verified) = text(&site.settings, &format!("verify {TO} --online")).await;
        assert!(code == 0 && !verified.contains("pending"), "{verified}");
        assert_eq!(text(&site.settings, &format!("verify {TO}")).await.0, 3);

        site.apply("2.5.2", MigrationPhase::Contract).await;
        site.assert_is("2.5.2", &[], "after the changes that were left").await;
        site.assert_kept(&rows, "online").await;
        site.remove().await;
    }
}

#[tokio::test]
async fn a_copy_that_apollo_needs_stops_the_upgrade_and_the_plan_gives_its_disk_space() {
    for server in servers() {
        let mut site = site_with_large_tables(server, "1.8.2").await;
        let (shape, online) = (site.shape().await, target(site.kind, "2.5.2").with_online(true));
        let options = ApplyOptions::new(MigrationPhase::Expand);
        let Err(Error::Blocked(problems)) = apollo_schema::apply(&mut site.db, online, &options, &|_| {}).await else {
            panic!("{} copied a large table", server.name())
        };
        let found: Vec<_> = problems.iter().map(|problem| (problem.kind, problem.table.as_deref())).collect();
        assert_eq!(found, ["Commit", "Release"].map(|table| (ProblemKind::BlockingChange, Some(table))));
        assert_eq!(site.shape().await, shape);

        let plan = site.plan("2.5.2").await;
        let steps = plan.steps(MigrationPhase::Expand);
        let copy = steps.iter().find(|step| step.summary.starts_with("Commit")).unwrap();
        assert!(copy.blocks_writers && (5_000_000..15_000_000).contains(&copy.disk_bytes), "{copy:?}");
        let promise = format!("Reads go on. Needs about {} MiB of free disk,", copy.disk_bytes.div_ceil(1 << 20));
        assert!(plan.sql_by_phase().contains(&promise));
        site.remove().await;
    }
}

#[tokio::test]
async fn a_statement_behind_a_long_transaction_is_cancelled_without_the_servers_own_limit() {
    for server in servers() {
        let mut site = Site::at(server, DatabaseKind::Config, "2.2.0").await;
        let mut transaction = Database::connect(&site.settings).await.unwrap();
        transaction.conn().query_drop("BEGIN; SELECT * FROM Cluster").await.unwrap();
        let mut migrator =
            Database::connect(&site.account("SELECT, INSERT, UPDATE, CREATE, ALTER").await).await.unwrap();
        migrator.conn().query_drop("SET lock_wait_timeout = 3600").await.unwrap();
        let online = target(site.kind, "2.3.0").with_online(true);
        let options = ApplyOptions { wait: Duration::ZERO, ..ApplyOptions::new(MigrationPhase::Expand) };

        let attempt = apollo_schema::apply(&mut migrator, online, &options, &|_| {});
        let outcome = tokio::time::timeout(Duration::from_secs(60), attempt).await.expect("nothing cancelled the wait");
        assert!(matches!(outcome, Err(Error::TableBusy { .. })), "{}: {outcome:?}", server.name());
        transaction.close().await;
        let options = ApplyOptions::new(MigrationPhase::Expand);
        apollo_schema::apply(&mut migrator, online, &options, &|_| {}).await.unwrap();
        site.assert_is("2.3.0", &[], "after the transaction").await;
    }
}
