//! Short ways to make content, to read it as a client does, and to act as a person would behind the controller's back.

use std::sync::atomic::{AtomicU32, Ordering};

use e2e::{Http, Namespace, Object, Value, eventually, items, json, text};

pub const APPLICATION: &str = "default/namespaces/application";

/// Values that a careless writer, reader or parser would change.
pub fn awkward_values() -> Value {
    json!({
        "chinese": "配置中心", "emoji": "😀👩‍👩‍👧", "lines": "a\r\nb\n\n", "placeholder": "${HOME:x} $(PATH)", "zeros": "007",
        "empty": "", "spaces": "  a\t ", "quotes": "'\"\\ <&> %41+", "yes": "yes", "n": "1e3", "007": "0o7", "date": "2025-01-01",
        "separators": "a\u{85}b\u{2028}c", "list[0].键": "1_000", "<<": "=",
    })
}

/// An app in the environment `dev`, with these further fields of the spec.
#[track_caller]
pub fn app(t: &Namespace, name: &str, spec: &str) -> Object {
    let environment = if spec.contains("apolloEnvRef") { "" } else { "apolloEnvRef: [{name: dev}]," };
    t.apply(&format!("{{kind: ApolloApp, metadata: {{name: {name}}}, spec: {{{environment} {spec}}}}}"))
}

#[track_caller]
pub fn config(t: &Namespace, name: &str, app: &str, mut spec: Value) -> Object {
    spec["appRef"] = json!({"name": app});
    t.apply_json(json!({"kind": "ApolloConfig", "metadata": {"name": name}, "spec": spec}))
}

/// A mirror of the environment `dev`, with these further fields of the spec.
#[track_caller]
pub fn mirror(t: &Namespace, name: &str, spec: &str) -> Object {
    let environment = if spec.contains("apolloEnvRef") { "" } else { "apolloEnvRef: {name: dev}," };
    t.apply(&format!("{{kind: ApolloConfigMirror, metadata: {{name: {name}}}, spec: {{{environment} {spec}}}}}"))
}

/// Has a resource compared with Apollo now, and not only when its timer runs out.
#[track_caller]
pub fn sync(resource: &Object) -> &Object {
    static REQUESTS: AtomicU32 = AtomicU32::new(0);
    let request = REQUESTS.fetch_add(1, Ordering::Relaxed);
    resource.patch(&format!("metadata: {{annotations: {{k8s.apolloconfig.com/sync: '{request}'}}}}"))
}

/// Waits until a resource needs a person for this reason, and returns the message.
#[track_caller]
pub fn stalled(resource: &Object, reason: &str) -> String {
    resource.wait_condition("Stalled", "True", reason)
}

/// An environment's admin service, as a person's portal uses it.
pub struct Admin(pub Http);

impl Admin {
    pub fn of(t: &Namespace, environment: &str) -> Self {
        let spec = t.object("ApolloEnvironment", environment).wait_ready()["spec"].take();
        let http = t.http(&format!("{environment}-admin")).under(text(&spec["adminService"]["http"]["contextPath"]));
        Self(http.header("authorization", &t.secret(&format!("{environment}-admin-token"), "TOKEN")))
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: Value) {
        self.0.try_send(method, path, &body).unwrap().with_status(200).unwrap();
    }

    #[track_caller]
    pub fn create_app(&self, id: &str) {
        let app = json!({"appId": id, "name": "By hand", "orgId": "hq", "orgName": "HQ", "ownerName": "alice",
            "ownerEmail": "alice@example.com", "dataChangeCreatedBy": "alice", "dataChangeLastModifiedBy": "alice"});
        self.send("POST", "/apps", app);
    }

    /// Makes alice's draft in `application`. A null value deletes its key.
    #[track_caller]
    pub fn edit(&self, app: &str, values: Value) {
        let path = format!("/apps/{app}/clusters/{APPLICATION}");
        let (id, existing) = (self.0.get(&path).json()["id"].take(), self.0.get(&format!("{path}/items")).json());
        let mut set =
            json!({"createItems": [], "updateItems": [], "deleteItems": [], "dataChangeLastModifiedBy": "alice"});
        for (key, value) in values.as_object().unwrap() {
            let (list, mut item) = match items(&existing).iter().find(|item| item["key"] == *key) {
                Some(item) => (if value.is_null() { "deleteItems" } else { "updateItems" }, item.clone()),
                None => ("createItems", json!({"namespaceId": id, "key": key, "comment": "by hand"})),
            };
            item["value"] = value.clone();
            set[list].as_array_mut().unwrap().push(item);
        }
        self.send("POST", &format!("{path}/itemset"), set);
    }

    #[track_caller]
    pub fn publish(&self, app: &str, operator: &str) {
        self.send(
            "POST",
            &format!("/apps/{app}/clusters/{APPLICATION}/releases?name=e2e&operator={operator}"),
            json!({}),
        );
    }

    /// Every release of a namespace such as [`APPLICATION`], the newest first.
    #[track_caller]
    pub fn releases(&self, app: &str, namespace: &str) -> Vec<Value> {
        items(&self.0.get(&format!("/apps/{app}/clusters/{namespace}/releases/all?size=100")).json()).to_vec()
    }

    /// The values of the release that is in force.
    #[track_caller]
    pub fn published(&self, app: &str, namespace: &str) -> Value {
        let active = self.releases(app, namespace).into_iter().find(|release| release["isAbandoned"] == false);
        active.map_or(Value::Null, |release| text(&release["configurations"]).parse().unwrap())
    }

    #[track_caller]
    pub fn wait_published(&self, app: &str, expected: &Value) {
        eventually(&format!("app {app} to publish {expected}"), || {
            Some(self.published(app, APPLICATION))
                .filter(|found| found != expected)
                .map_or(Ok(()), |it| Err(it.to_string()))
        });
    }

    #[track_caller]
    pub fn keys(&self, app: &str) -> Vec<Value> {
        let mut keys = items(&self.0.get(&format!("/apps/{app}/accesskeys")).json()).to_vec();
        keys.sort_by_key(|key| key["id"].as_i64());
        keys
    }
}

/// Waits until the config service of `dev` refuses a read of the app that is not signed with a key.
pub fn wait_protected(t: &Namespace, id: &str) {
    let config_service = t.config_service("dev").http;
    eventually(&format!("the key of {id} to be enforced"), || {
        config_service.try_get(&format!("/configs/{id}/default/application"))?.with_status(401)
    });
}
