//! Random sequences of spec changes: whatever went before, the workloads end as the last accepted spec gives them.
//!
//! Every count is 0, so no pod starts. Each sequence ends at one of a few random destinations, and is compared with a
//! resource that never had another spec.

use std::sync::LazyLock;

use e2e::faults::Faults;
use e2e::{Object, Value, condition, eventually, items, json};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::run::Run;
use super::state::State;

static FIELDS: LazyLock<Value> = LazyLock::new(|| serde_saphyr::from_str(include_str!("fields.yaml")).unwrap());

pub struct Lane {
    pub kind: &'static str,
    pub destinations: usize,
    pub sequences: usize,
    pub faults: Faults,
}

impl Lane {
    /// One resource goes through all of the lane's sequences, each starting where the last one ended.
    pub fn walk(&self, run: &Run) {
        let mut random = StdRng::seed_from_u64(self.faults.seed);
        let destinations: Vec<_> = (0..self.destinations).map(|n| self.destination(run, n, &mut random)).collect();
        run.controllers.suffer(self.faults);
        let mut spec = self.plain(run);
        for sequence in 0..self.sequences {
            let mut steps = Vec::new();
            let mut apply = |spec: &Value| {
                steps.push(spec.to_string());
                self.apply(run, "walker", spec)
            };
            for _ in 0..random.random_range(2..=5) {
                let is_valid = random.random_ratio(4, 5);
                let mut next = spec.clone();
                for _ in 0..if is_valid { 4 } else { 1 } {
                    self.change(&mut next, is_valid, &mut random);
                }
                let resource = apply(&next);
                // The others arrive while the operator is still at work.
                if random.random_ratio(1, 2) {
                    resource
                        .wait("to be seen", |it| it["status"]["observedGeneration"] == it["metadata"]["generation"]);
                }
                if is_valid {
                    spec = next;
                }
            }
            let (destination, expected) = destinations.choose(&mut random).unwrap();
            spec = destination.clone();
            wait_accepted(&apply(&spec));
            if random.random_ratio(1, 3) {
                let mut invalid = spec.clone();
                self.change(&mut invalid, false, &mut random);
                apply(&invalid).wait_condition("Stalled", "True", "");
            }
            eventually(&format!("sequence {sequence} to end as its spec would alone"), || {
                let found = State::of_workloads(run, self.kind, "walker");
                found.compare(expected).map_err(|difference| format!("{difference}\nafter\n{}", steps.join("\n")))
            });
        }
        wait_accepted(&self.apply(run, "walker", &spec));
        run.finish();
        e2e::announce(&format!("{} sequences of an {} passed", self.sequences, self.kind));
    }

    fn destination(&self, run: &Run, number: usize, random: &mut StdRng) -> (Value, State) {
        let (name, mut spec) = (format!("alone{number}x"), self.plain(run));
        // The first has few settings, so that sequences which end there must remove what they added.
        for _ in 0..if number == 0 { 2 } else { 30 } {
            self.change(&mut spec, true, random);
        }
        wait_accepted(&self.apply(run, &name, &spec));
        run.controllers.wait_quiet(1);
        (spec, State::of_workloads(run, self.kind, &name))
    }

    fn plain(&self, run: &Run) -> Value {
        let mut spec = json!({"version": "2.5.2", "mysql": {"secretRef": "db", "database": run.database.name("all")}});
        let counts: &[&str] = if self.is_portal() { &["count"] } else { &["configServiceCount", "adminServiceCount"] };
        counts.iter().for_each(|count| spec[count] = 0.into());
        spec
    }

    fn change(&self, spec: &mut Value, is_valid: bool, random: &mut StdRng) {
        let (tables, workloads, exposed): (&[&str], &[&str], &[&str]) = match self.is_portal() {
            true => (&["valid", "portal"], &["portal"], &[""]),
            false => (&["valid"], &["configService", "adminService"], &["", "adminService"]),
        };
        let tables = if is_valid { tables } else { &["invalid"] };
        let fields: Vec<_> = tables.iter().flat_map(|table| FIELDS[table].as_object().unwrap()).collect();
        let (path, values) = fields.choose(random).unwrap();
        let path = path
            .replace("workload", workloads.choose(random).unwrap())
            .replace("exposed", exposed.choose(random).unwrap());
        let parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
        let (field, parents) = parts.split_last().unwrap();
        let parent = parents.iter().fold(spec, |value, part| &mut value[part]);
        parent[field] = items(values).choose(random).unwrap().clone();
        parent.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    }

    fn apply(&self, run: &Run, name: &str, spec: &Value) -> Object {
        run.t.apply_json(json!({"kind": self.kind, "metadata": {"name": name}, "spec": spec}))
    }

    fn is_portal(&self) -> bool {
        self.kind == "ApolloPortal"
    }
}

/// Apollo 2.3 gets no Ingress for its admin service, and all else that its spec asks for.
fn wait_accepted(resource: &Object) {
    resource.wait("its spec to be accepted", |it| {
        let (ready, status) = (condition(it, "Ready"), &it["status"]);
        let asked = e2e::text(&it["spec"]["version"]).trim_start_matches('v');
        ready["observedGeneration"] == it["metadata"]["generation"]
            && (ready["status"] == "True" || condition(it, "Stalled")["reason"] == "AdminServiceUnprotected")
            && status["requestedVersion"] == asked
    });
}
