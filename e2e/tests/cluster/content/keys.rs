//! A running config service can miss a key or a public namespace for good. config-operator must not let that happen.

use e2e::{Server, Test, eventually, server};

use super::support::{app, wait_protected};
use crate::resources::environment;

#[test]
fn before_2_5_no_two_keys_are_written_in_one_second() {
    if server().lacks(&["2.1.0"]) {
        return;
    }
    let t = Test::new("keys-together");
    let database = t.database("db");
    environment(&t, "dev", "version: 2.1.0").wait_ready();
    let ids = Vec::from_iter((0..12).map(|number| format!("app{number}")));
    let apps = Vec::from_iter(ids.iter().map(|id| app(&t, id, "")));
    for (resource, id) in apps.iter().zip(&ids) {
        resource.wait_ready();
        wait_protected(&t, id);
    }
    let seconds = "SELECT COUNT(DISTINCT DataChange_LastTime) FROM <db>_ApolloEnvironment_dev.AccessKey";
    assert_eq!(database.value(seconds), "12");
}

#[test]
fn what_mysql_is_slow_to_commit_is_not_missed() {
    let t = Test::new("keys-slow");
    let database = t.database("db");
    environment(&t, "dev", "").wait_ready();
    let delay = |table: &str, seconds: &str| {
        let trigger = format!("CREATE TRIGGER slow_{table} AFTER INSERT ON {table} FOR EACH ROW DO SLEEP({seconds})");
        database.sql(&format!("USE <db>_ApolloEnvironment_dev; {trigger}"));
    };
    let count = |rows: &str| database.value(&format!("SELECT COUNT(*) FROM <db>_ApolloEnvironment_dev.{rows}"));

    delay("AppNamespace", "IF(NEW.IsPublic, 5, 0)");
    app(&t, "shared", "namespaces: [{name: common, public: true}], accessKey: {enabled: false}");
    eventually("the first app", || (count("App") == "1").then_some(()).ok_or("there is none".into()));
    app(&t, "later", "accessKey: {enabled: false}").wait_ready();
    assert_eq!(count("AppNamespace WHERE IsPublic"), "1", "a namespace with a higher id was committed first");

    delay("AccessKey", "IF(NEW.AppId = 'unanswered', 33, 5)");
    app(&t, "slow", "").wait_ready();
    wait_protected(&t, "slow");
    if *server() == Server::StandIn {
        return e2e::skip("real Apollo for a write that goes on after its client has given up, and runs without that");
    }
    app(&t, "unanswered", "").wait_ready();
    wait_protected(&t, "unanswered");
}
