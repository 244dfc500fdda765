//! The `promote` command, which prints the ApolloConfigs that carry an app's releases to its next environment.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use apollo_api::{ApolloApp, ApolloConfig, ConfigPolicy, NamespaceFormat, text::matches_wildcard};
use apollo_client::Values;
use config_operator::config::{self, Content, DesiredConfig, Record};
use serde_json::json;

use super::{
    admin::{Admin, environment_of},
    changes,
    existing::Existing,
    manifests::{Manifests, set_values},
    secrets::looks_secret,
    snapshot::Snapshot,
    sources::Sources,
};
use crate::{cli::PromoteArgs, cluster::Cluster, console, environments, object_ref::ObjectRef};

pub async fn promote(cluster: &Cluster, args: &PromoteArgs) -> Result<()> {
    let app = cluster.get_custom::<ApolloApp>(&cluster.namespace, &args.app).await?;
    let app = app.with_context(|| format!("namespace {} has no ApolloApp {}", cluster.namespace, args.app))?;
    let from = match args.from.contains('/') {
        true => environments::find(cluster, Some(&args.from)).await?,
        false => environment_of(cluster, &app, Some(&args.from)).await?,
    };
    let to = environment_of(cluster, &app, Some(&args.to)).await?;
    if ObjectRef::from_obj(&from) == ObjectRef::from_obj(&to) {
        bail!("--from and --to are the same environment");
    }
    let (from, to, app_id) = (Admin::connect(cluster, from).await?, Admin::connect(cluster, to).await?, app.app_id()?);
    let source = from.app(app_id).await?.with_context(|| format!("{} has no app {app_id}", from.env))?;
    let mut source = Snapshot::read(&from, source).await?;
    source.keep_only(&args.namespace_names)?;
    if source.releases.is_empty() {
        bail!("app {app_id} has no release in {}", from.env);
    }

    let mut manifests = Manifests::new(ConfigPolicy::Merge, false, Existing::read(cluster).await?);
    let has_key =
        |pattern: &&String| source.releases.values().flat_map(Values::keys).any(|key| matches_wildcard(pattern, key));
    for pattern in args.keep.iter().chain(&args.carry).filter(|pattern| !has_key(pattern)) {
        console::warn(format!("no key in {} matches {pattern}.", from.env));
    }
    let mut is_anything_kept = false;
    for (path, released) in source.releases {
        let existing = manifests.existing().config_for(&args.app, &to.env, &path).cloned();
        let mut config = manifests.config_for(&args.app, &to.env, &path);
        config.metadata.namespace = Some(cluster.namespace.clone());
        // What the next environment takes from its own ConfigMaps and Secrets stays its own, and no Secret's value travels.
        let own = Sources::default().content(cluster, &config).await?;
        let mut held_back = from_sources(&config, &own);
        held_back.extend(match manifests.existing().config_for(&args.app, &from.env, &path) {
            Some(origin) if !args.from.contains('/') => {
                Vec::from_iter(Sources::default().content(cluster, origin).await?.secret_keys)
            }
            _ => manifests.existing().keys_from_secrets(&from.env, &path),
        });
        let (values, kept) = promoted(args, released, &inline_values(&config), &held_back);
        if !kept.is_empty() {
            console::note(format!("notice: not carried over in {path}: {}.", kept.join(", ")));
            is_anything_kept = true;
        }
        set_values(&mut config.spec, values);
        if existing.is_some() || !inline_values(&config).is_empty() {
            report(cluster, &to, app_id, &config, existing.as_ref()).await?;
            manifests.push(json!(config));
        }
    }
    if is_anything_kept {
        console::note(
            "notice: a key stays behind if --keep names it, if it comes from a Secret or from the next environment's \
             dataFrom, or if it looks secret. In the last case, --carry KEY takes it along. A whole text has the key `content`.",
        );
    }
    manifests.warnings.iter().for_each(console::warn);
    console::print_objects(&manifests.objects, args.output)
}

/// The values that are written in a spec itself.
fn inline_values(config: &ApolloConfig) -> Values {
    let text = config.spec.content.clone().map(|text| (NamespaceFormat::CONTENT_KEY.to_owned(), text));
    config.spec.data.clone().into_iter().flatten().chain(text).collect()
}

fn from_sources(config: &ApolloConfig, content: &Content) -> BTreeSet<String> {
    let inline = inline_values(config);
    content.values.keys().filter(|key| !inline.contains_key(*key)).cloned().collect()
}

/// Returns the values for the next environment's spec, and the keys of `released` that were not carried over. A key that
/// is not carried over keeps the value that the spec has now, if it has one.
fn promoted(args: &PromoteArgs, released: Values, now: &Values, held_back: &BTreeSet<String>) -> (Values, Vec<String>) {
    let is_in = |patterns: &[String], key: &str| patterns.iter().any(|pattern| matches_wildcard(pattern, key));
    let stays = |(key, value): &(String, String)| {
        held_back.contains(key) || is_in(&args.keep, key) || (looks_secret(key, value) && !is_in(&args.carry, key))
    };
    let (kept, mut values): (Values, Values) = released.into_iter().partition(stays);
    for (key, value) in now.clone().into_iter().filter(|entry| kept.contains_key(&entry.0) || stays(entry)) {
        values.insert(key, value);
    }
    (values, kept.into_keys().collect())
}

/// Tells the reviewer what applying a config would change.
async fn report(
    cluster: &Cluster,
    to: &Admin,
    app_id: &str,
    config: &ApolloConfig,
    existing: Option<&ApolloConfig>,
) -> Result<()> {
    let desired = DesiredConfig::new(config, app_id, Sources::default().content(cluster, config).await?.values);
    let record = Record::of(existing.and_then(|it| it.status.as_ref()), &to.env, &desired.path);
    match config::observe(to, &desired, &record).await {
        Err(config_operator::SyncError::Problem(problem)) => {
            console::warn(format!("in {}: {}", to.env, problem.message))
        }
        observed => {
            let observed = observed?;
            let drift = config::drift(observed.published(), &config::plan(&desired, &record, &observed).target);
            console::note(format!("{} in {}: {}.", desired.path, to.env, changes::summary(&drift)));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::from_value;

    use super::*;
    use crate::cli::OutputFormat;

    #[test]
    fn secrets_and_kept_keys_stay_in_their_own_environment() {
        let args = PromoteArgs {
            app: String::new(),
            from: String::new(),
            to: String::new(),
            namespace_names: Vec::new(),
            keep: vec!["db.*".into()],
            carry: vec!["token.ttl".into()],
            output: OutputFormat::Yaml,
        };
        let released = json!({"timeout": "5", "db.host": "dev", "db.pool": "1", "password": "dev", "licence": "dev", "token.ttl": "60"});
        let now = json!({"timeout": "9", "db.host": "pro", "db.replica": "pro", "retired": "x"});
        let (values, kept) =
            promoted(&args, from_value(released).unwrap(), &from_value(now).unwrap(), &["licence".into()].into());
        assert_eq!(json!(values), json!({"timeout": "5", "db.host": "pro", "db.replica": "pro", "token.ttl": "60"}));
        assert_eq!(kept, ["db.host", "db.pool", "licence", "password"]);
    }
}
