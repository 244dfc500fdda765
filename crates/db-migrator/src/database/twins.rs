//! Twins: resources of one cluster that name the same database and, if they are environments, the same `env`.
//!
//! A new twin is refused for as long as its *rivals*, which claimed the database first, are still there. Twins that
//! already run keep running, and hold each other's contract.

use apollo_api::{
    ApolloEnvironment, Condition, ConditionStatus, DatabaseStatus, RivalClaims, Serving, canonical_env,
    condition::DATABASE_SHARED, keys, reason,
};
use apollo_schema::ReleaseLine;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use operator_kit::{Context, Metadata, ObjectRef};
use serde::Deserialize;

use crate::protocol::reason::JobReason;

/// The fields of an environment or a portal that tell which database it uses.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DatabaseUser {
    metadata: ObjectMeta,
    spec: UserSpec,
    status: UserStatus,
}

#[derive(Default, Deserialize)]
struct UserSpec {
    env: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct UserStatus {
    database: DatabaseStatus,
    serving: Serving,
}

/// Another resource that runs on this resource's database.
#[derive(Clone, Debug, Default)]
pub struct Twin {
    /// Its kind, namespace and name.
    pub title: String,
    /// The versions of Apollo that its pods run, if its operator has reported them.
    pub versions: Option<Vec<String>>,
}

impl Twin {
    /// Whether the twin may have a pod that cannot run on a schema whose oldest release line is `min`.
    pub fn may_run_older_than(&self, min: &str) -> bool {
        let (Some(versions), Ok(min)) = (&self.versions, min.parse::<ReleaseLine>()) else { return true };
        !versions.iter().all(|version| version.parse().is_ok_and(|line: ReleaseLine| line >= min))
    }
}

/// The value by which the cache indexes environments and portals: the id of the database that each runs on.
pub fn index(user: DatabaseUser) -> Vec<String> {
    Vec::from_iter(user.status.database.id)
}

/// Returns the twins of the resource that is being reconciled, whose database has this status.
pub fn observe(context: &Context, database: &DatabaseStatus) -> Vec<Twin> {
    let (own, id) = (context.object_ref(), database.id.as_deref());
    let users: Vec<DatabaseUser> = id.map(|id| context.by_index(own.type_, id)).unwrap_or_default();
    let is_own = |user: &DatabaseUser| user.metadata.uid == context.metadata().uid;
    // A copy of a database's files has the same id, but it may serve another `env`, and its claims differ.
    let env = |user: &DatabaseUser| user.spec.env.as_deref().map(canonical_env);
    let others = users.into_iter().filter(|user| !is_own(user));
    let twins = others.filter(|user| context.resource().is_ok_and(|own: DatabaseUser| env(&own) == env(user)));
    let twins = twins.filter(|user| may_share((context.metadata(), database), (&user.metadata, &user.status.database)));
    let twin = |DatabaseUser { metadata, status, .. }| Twin {
        title: ObjectRef::with_type(own.type_, metadata.namespace(), metadata.name()).to_string(),
        versions: status.serving.versions,
    };
    twins.map(twin).collect()
}

/// Whether two resources whose databases have the same id may be on one database. If they are, the one that came later
/// has seen the claim of the other, unless somebody deleted that claim.
fn may_share(one: (&ObjectMeta, &DatabaseStatus), other: (&ObjectMeta, &DatabaseStatus)) -> bool {
    let has_seen = |database: &DatabaseStatus, resource: &ObjectMeta| {
        let name = format!("{}/{}", resource.namespace(), resource.name());
        database.other_claims.as_ref().map(|claims| claims.contains(&name))
    };
    if one.1.address_digest.is_some() && one.1.address_digest == other.1.address_digest {
        return true;
    }
    // `None` is less than `Some(false)`, so the answer is unknown only if neither has looked.
    has_seen(one.1, other.0).max(has_seen(other.1, one.0)).unwrap_or(true)
}

/// Returns the warning `DatabaseShared`, if there is a twin.
pub fn condition(twins: &[Twin]) -> Option<Condition> {
    let (first, more) = twins.split_first()?;
    let more = if more.is_empty() { String::new() } else { format!(", as do {} more", more.len()) };
    let message = format!(
        "{} runs on the same database{more}. The last step of an upgrade waits until all of them have been upgraded. \
         Delete all but one, or give each a database of its own.",
        first.title,
    );
    Some(Condition::new(DATABASE_SHARED, ConditionStatus::True, reason::TWIN_RESOURCE, message))
}

/// Returns those of `rivals` whose environments no longer stand in this one's way.
pub fn departed(context: &Context, rivals: &RivalClaims) -> RivalClaims {
    let has_departed = |name: &&String| {
        // An environment that this controller cannot see may well exist.
        let Some((namespace, name)) = name.split_once('/').filter(|(it, _)| context.watches_namespace(it)) else {
            return false;
        };
        let rival = context.get_ref(&ObjectRef::new::<ApolloEnvironment>(namespace, name));
        rival.is_none_or(|rival| gives_way(&rival, context.metadata(), &rivals.database_id))
    };
    RivalClaims { environments: rivals.environments.iter().filter(has_departed).cloned().collect(), ..rivals.clone() }
}

fn gives_way(rival: &DatabaseUser, own: &ObjectMeta, id: &str) -> bool {
    let (metadata, status) = (&rival.metadata, &rival.status.database);
    let successor = metadata.annotation(keys::HAND_OVER_DATABASE_ANNOTATION).map(str::trim);
    let successor = successor.map(|name| name.split_once('/').unwrap_or((metadata.namespace(), name)));
    let is_moving =
        status.requested_connection_secret.as_ref().is_some_and(|it| Some(it) != status.connection_secret.as_ref());
    let has_moved_away = status.id.as_ref().is_some_and(|theirs| theirs != id) && !is_moving;
    // Two environments that are created again together each find the other's old claim. The older one goes first.
    let last_reason = status.last_job.as_ref().and_then(|job| job.reason.as_deref()).map(JobReason::from);
    let is_refused_too = last_reason == Some(JobReason::DatabaseClaimed) && status.id.as_deref() != Some(id);
    let age = |it: &ObjectMeta| (it.creation_timestamp.clone(), it.namespace.clone(), it.name.clone());
    successor == Some((own.namespace(), own.name())) || has_moved_away || (is_refused_too && age(metadata) > age(own))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    #[test]
    fn two_resources_are_on_copies_if_one_has_looked_and_neither_has_seen_the_others_claim() {
        let may_share = |seen_by_a: Value, seen_by_b: Value| {
            let metadata = |name| from_value::<ObjectMeta>(json!({"namespace": "ns", "name": name})).unwrap();
            let database = |seen| from_value::<DatabaseStatus>(json!({"otherClaims": seen})).unwrap();
            may_share((&metadata("a"), &database(seen_by_a)), (&metadata("b"), &database(seen_by_b)))
        };
        assert!(may_share(Value::Null, Value::Null), "twins from before the claims were listed");
        assert!(may_share(json!([]), json!(["ns/a"])) && may_share(json!(["ns/b"]), Value::Null));
        assert!(!may_share(json!([]), json!(["ns/c"])) && !may_share(Value::Null, json!([])));
    }

    #[test]
    fn a_rival_gives_way_if_it_has_moved_or_handed_over_or_is_refused_and_younger() {
        let own: ObjectMeta = from_value(json!({"namespace": "ns", "name": "m"})).unwrap();
        let gives_way = |name: &str, successor: &str, database: Value| {
            let metadata = json!({"namespace": "ns", "name": name, "annotations": {keys::HAND_OVER_DATABASE_ANNOTATION: successor}});
            gives_way(&from_value(json!({"metadata": metadata, "status": {"database": database}})).unwrap(), &own, "id")
        };
        let on = |id: &str, requested: &str| json!({"id": id, "connectionSecret": "a", "requestedConnectionSecret": requested});
        let refused = json!({"lastJob": {"reason": "DatabaseClaimed"}});
        assert!(!gives_way("z", "", on("id", "a")));
        assert!(!gives_way("z", "", json!({})), "its Job has claimed the database and has not ended yet");
        assert!(gives_way("z", "", on("other", "a")));
        assert!(!gives_way("z", "", on("other", "b")), "it may be moving here");
        assert!(gives_way("z", "ns/m", on("id", "a")) && gives_way("z", "m", on("id", "a")));
        assert!(!gives_way("z", "other/m", on("id", "a")));
        assert!(gives_way("z", "", refused.clone()) && !gives_way("a", "", refused));
    }
}
