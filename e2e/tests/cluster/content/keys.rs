//! A config service can miss a key for good, and then serves the app to anybody. config-operator must not let that happen.

use e2e::{Test, eventually, server};

use super::support::app;
use crate::resources::environment;

fn wait_protected(t: &Test, id: &str) {
    let config_service = t.config_service("dev").http;
    eventually(&format!("the key of {id} to be enforced"), || {
        config_service.try_get(&format!("/configs/{id}/default/application"))?.with_status(401)
    });
}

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
fn a_key_that_mysql_is_slow_to_commit_is_enforced() {
    let t = Test::new("keys-slow");
    let database = t.database("db");
    environment(&t, "dev", "").wait_ready();
    database
        .sql("USE <db>_ApolloEnvironment_dev; CREATE TRIGGER slow AFTER INSERT ON AccessKey FOR EACH ROW DO SLEEP(5)");
    app(&t, "orders", "").wait_ready();
    wait_protected(&t, "orders");
}
