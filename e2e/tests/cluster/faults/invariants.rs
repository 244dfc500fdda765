//! What must hold at every moment, checked on the history of a run.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use base64::prelude::{BASE64_STANDARD, Engine};
use e2e::faults::{Change, Faults};
use e2e::{Value, announce, has_ended, items, text};

use super::run::Run;

type Version = [u32; 3];

/// Stops the faults, waits for the controllers to go quiet, and checks the run's history. Returns how often each fault
/// was injected.
pub fn check_at_end(run: &Run) -> BTreeMap<String, usize> {
    run.controllers.inject(Faults::default());
    run.controllers.wait_quiet(run.quiet_seconds);
    check_history(run);
    let injected = run.controllers.injected();
    if !injected.is_empty() {
        announce(&format!("injected {injected:?}"));
    }
    injected
}

fn check_history(run: &Run) {
    let (mut cluster, mut secrets, mut public) = (Replay::default(), BTreeSet::new(), Vec::new());
    for change in run.history.changes() {
        if let Err(problem) = cluster.take(&change) {
            let metadata = &change.object["metadata"];
            panic!("{problem}, at version {} of {} in {}", metadata["resourceVersion"], metadata["name"], run.t.name());
        }
        if change.object["kind"] == "Secret" {
            let encoded = ["PASSWORD", "TOKEN"].into_iter().filter_map(|key| change.object["data"][key].as_str());
            let decoded = |value| String::from_utf8(BASE64_STANDARD.decode(value).unwrap()).unwrap();
            secrets.extend(encoded.flat_map(|value| [decoded(value), value.to_owned()]));
            public.push(change.object["metadata"].to_string().into());
        } else {
            public.push(change.text);
        }
    }
    assert!(secrets.contains(&run.database.password) && !cluster.objects.is_empty(), "the history is incomplete");
    let pods = run.t.list("Pod", "app.kubernetes.io/part-of=apollo");
    let pod_logs = pods.iter().filter_map(|pod| run.t.log(text(&pod["metadata"]["name"])).ok());
    public.extend(pod_logs.chain(run.controllers.logs()).map(Into::into));
    for text in &public {
        let bad = |line: &&str| line.contains("panicked") || secrets.iter().any(|secret| line.contains(secret));
        assert_eq!(text.lines().find(bad), None, "a panic, or a secret in the open");
    }
}

/// The namespace as it was at one moment.
#[derive(Default)]
struct Replay {
    /// Deployments, pods and Jobs, by uid.
    objects: HashMap<String, Value>,
    /// The oldest and newest Apollo line that each resource's schema supports, according to its latest status.
    suited: HashMap<String, (Version, Version)>,
    /// The version in each resource's latest spec.
    asked: HashMap<String, Version>,
    /// Whether a resource has been deleted or downgraded. A portal may then be ahead of its environment, because it
    /// waits only for an environment that exists, and cannot prevent a downgrade.
    portal_is_excused: bool,
}

impl Replay {
    fn take(&mut self, change: &Change) -> Result<(), String> {
        change.broken_rule().map_or(Ok(()), Err)?;
        let (object, kind) = (&change.object, text(&change.object["kind"]));
        let uid = text(&object["metadata"]["uid"]);
        has_not_panicked(object)?;
        match kind {
            "ApolloEnvironment" | "ApolloPortal" => self.take_resource(object, change.is_deleted),
            "Deployment" | "Pod" | "Job" if change.is_deleted => drop(self.objects.remove(uid)),
            "Deployment" | "Pod" | "Job" => {
                let before = self.objects.insert(uid.into(), object.clone());
                let was = before.as_ref().and_then(version_of);
                match version_of(object) {
                    Some(version) if Some(version) != was => self.may_start(object, version, was)?,
                    Some(_) if kind == "Pod" => has_not_refused_the_schema(object)?,
                    None if kind == "Job" && before.is_none() => self.may_contract(object)?,
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn take_resource(&mut self, resource: &Value, is_deleted: bool) {
        let (name, range) =
            (text(&resource["metadata"]["name"]), &resource["status"]["database"]["compatibleVersions"]);
        if let Some(range) = parse(&range["min"]).zip(parse(&range["max"])) {
            self.suited.insert(name.into(), range);
        }
        let asked = parse(&resource["spec"]["version"]).unwrap_or_default();
        let went_down = self.asked.insert(name.into(), asked).is_some_and(|before| before > asked);
        self.portal_is_excused |= went_down || is_deleted;
    }

    /// Checks that a new pod, or a Deployment that is given a version, may run that version at this moment.
    fn may_start(&self, object: &Value, version: Version, was: Option<Version>) -> Result<(), String> {
        let (resource, component) = (label(object, "instance"), label(object, "component"));
        let (suited, line) = (self.suited.get(resource), [version[0], version[1], 0]);
        if !suited.is_some_and(|(min, max)| (*min..=*max).contains(&line)) {
            return Err(format!("{version:?} starts on a schema for {suited:?}"));
        }
        let serving = |resource, component| self.versions(resource, component, false);
        let is_out_of_order = match component {
            "admin" => serving(resource, "config").any(|config| config < version),
            "config" => serving(resource, "admin").any(|admin| admin > version),
            _ => {
                let is_upgrade = was.is_some_and(|was| was < version) && !self.portal_is_excused;
                is_upgrade && serving(super::scenario::ENVIRONMENT, "admin").any(|admin| admin < version)
            }
        };
        if is_out_of_order { Err(format!("{component} goes to {version:?} out of order")) } else { Ok(()) }
    }

    fn may_contract(&self, job: &Value) -> Result<(), String> {
        let ticket = text(&job["metadata"]["annotations"]["k8s.apolloconfig.com/ticket"]);
        let contracts = serde_json::from_str(ticket).is_ok_and(|ticket: Value| ticket["request"]["contract"] == true);
        let components = ["config", "admin", "portal"].into_iter();
        let oldest = components.flat_map(|component| self.versions(label(job, "instance"), component, true)).min();
        match oldest.filter(|oldest| contracts && oldest[0] < 2) {
            Some(oldest) => Err(format!("the contract starts under {oldest:?}")),
            None => Ok(()),
        }
    }

    /// The versions of a service's Deployment, and of those of its pods that have not ended.
    fn versions(
        &self,
        resource: &str,
        component: &str,
        with_terminating: bool,
    ) -> impl Iterator<Item = Version> + use<> {
        let counts = |object: &&Value| {
            (label(object, "instance"), label(object, "component")) == (resource, component)
                && !has_ended(object)
                && (with_terminating || object["metadata"]["deletionTimestamp"].is_null())
        };
        self.objects.values().filter(counts).filter_map(version_of).collect::<Vec<_>>().into_iter()
    }
}

/// Looks for Rust's exit code after a panic. The history keeps that even when a Job and its logs have been deleted.
fn has_not_panicked(pod: &Value) -> Result<(), String> {
    let containers =
        ["containerStatuses", "initContainerStatuses"].into_iter().flat_map(|it| items(&pod["status"][it]));
    let mut states = containers.flat_map(|container| [&container["state"], &container["lastState"]]);
    states.find(|state| state["terminated"]["exitCode"] == 101).map_or(Ok(()), |state| Err(format!("a panic: {state}")))
}

/// The stand-in checks for its version's columns when it starts, which is a check independent of db-migrator's.
fn has_not_refused_the_schema(pod: &Value) -> Result<(), String> {
    let restarted =
        items(&pod["status"]["containerStatuses"]).iter().map(|it| &it["lastState"]["terminated"]["message"]);
    restarted.map(text).find(|log| log.contains("does not suit")).map_or(Ok(()), |log| Err(log.into()))
}

fn version_of(object: &Value) -> Option<Version> {
    let pod = if object["kind"] == "Deployment" { &object["spec"]["template"] } else { object };
    parse(&pod["metadata"]["labels"]["app.kubernetes.io/version"])
}

fn parse(version: &Value) -> Option<Version> {
    let mut parts = text(version).split('.').map(|part| part.parse().ok());
    Some([parts.next()??, parts.next()??, parts.next().flatten().unwrap_or(0)])
}

fn label<'a>(object: &'a Value, name: &str) -> &'a str {
    text(&object["metadata"]["labels"][format!("app.kubernetes.io/{name}")])
}

#[test]
fn bad_histories_are_noticed() {
    use e2e::json;

    let object = |kind: &str, component: &str, version: Option<&str>| {
        json!({"kind": kind, "metadata": {
            "uid": format!("{kind} {component} {version:?}"),
            "labels": {
                "app.kubernetes.io/instance": "e",
                "app.kubernetes.io/component": component,
                "app.kubernetes.io/version": version,
            },
            "annotations": {"k8s.apolloconfig.com/ticket": r#"{"request": {"contract": true}}"#},
        }})
    };
    let after_an_old_config_pod = |last: Value| {
        let database = json!({"compatibleVersions": {"min": "1.9", "max": "2.3"}});
        let resource =
            json!({"kind": "ApolloEnvironment", "metadata": {"name": "e"}, "status": {"database": database}});
        let mut replay = Replay::default();
        let mut history = [resource, object("Pod", "config", Some("1.9.2")), last].into_iter();
        history.try_for_each(|object| replay.take(&Change { object, text: "".into(), is_deleted: false }))
    };
    assert_eq!(after_an_old_config_pod(object("Pod", "config", Some("2.3.0"))), Ok(()));
    for (last, problem) in [
        (object("Pod", "config", Some("2.5.2")), "on a schema"),
        (object("Pod", "admin", Some("2.3.0")), "out of order"),
        (object("Job", "job", None), "contract"),
        (json!({"status": {"containerStatuses": [{"state": {"terminated": {"exitCode": 101}}}]}}), "a panic"),
    ] {
        assert!(after_an_old_config_pod(last).unwrap_err().contains(problem));
    }
}
