//! The `import` command, which converts values of the `apollo-service` and `apollo-portal` Helm charts to resources.

mod database;
mod portal;
mod release;
mod server;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, Result, bail};
use apollo_api::{ApolloEnvironment, ApolloPortal, Version, canonical_env, text::ENV_PATTERN};
use apollo_workload::Role;
use serde_json::Value;

use self::release::Release;
use crate::{cli::ImportArgs, console, flag_values, object_ref::ObjectRef, schema, yaml::File};

/// The environment that the command line names for a values file, if any, and that file.
type Input = (Option<String>, File);

pub fn import(namespace: &str, args: &ImportArgs) -> Result<()> {
    let read = |argument: &String| {
        let named = argument.split_once('=').filter(|(env, _)| schema::matches(ENV_PATTERN, env));
        let (env, path) = named.map_or((None, argument.as_str()), |(env, path)| (Some(canonical_env(env)), path));
        Ok((env, File::read(Path::new(path))?))
    };
    let inputs = args.filename.iter().map(read).collect::<Result<Vec<Input>>>()?;
    let (objects, warnings) = convert(&inputs, namespace, &args.name, args.apollo_version)?;
    warnings.iter().for_each(console::warn);
    console::print_objects(&objects, args.output)
}

fn convert(
    inputs: &[Input],
    namespace: &str,
    name: &str,
    version: Option<Version>,
) -> Result<(Vec<Value>, Vec<String>)> {
    let (mut services, mut portals) = (Vec::new(), Vec::new());
    for (env, file) in inputs {
        let root = file.only_map()?;
        match (root.get("configdb").is_some(), root.get("portaldb").is_some(), env) {
            (true, false, _) => services.push((env, file, root)),
            (false, true, None) => portals.push((file, root)),
            (false, true, Some(env)) => bail!("{} holds a portal's values, so it takes no {env}=", file.name),
            _ => bail!(
                "{} must have either configdb (chart apollo-service) or portaldb (chart apollo-portal)",
                file.name
            ),
        }
    }
    if let [(first, _), (second, _), ..] = portals.as_slice() {
        bail!("{} and {} both hold a portal's values. Give one file for each release", first.name, second.name);
    }
    let listed = portals.first().and_then(|(_, root)| root.get("config")?.get("envs")?.text());
    let (mut releases, mut envs, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for (given, file, root) in &services {
        let env = match (given, listed.filter(|listed| schema::matches(ENV_PATTERN, listed))) {
            (Some(env), _) => env.clone(),
            (None, Some(only)) if services.len() == 1 => canonical_env(only),
            (None, None) if inputs.len() == 1 => {
                warnings.push(format!(
                    "{0} is taken to be DEV, which cannot change later. For another, give -f PRO={0}",
                    file.name
                ));
                "DEV".into()
            }
            _ => bail!("{0} does not say which environment it is. Give it as, for example, -f PRO={0}", file.name),
        };
        if envs.contains(&env) {
            bail!(
                "two files are for environment {env}. Give one for each release; `helm get values RELEASE` merges its files"
            );
        }
        let target = ObjectRef::namespaced::<ApolloEnvironment>(namespace, &portal::environment_name(name, &env));
        let mut release = Release::new(file, root, target);
        release.set_unchecked("env", env.as_str().into());
        carry_shared_values(&mut release, &[Role::Config, Role::Admin], "configdb", version)?;
        releases.push(release);
        envs.push(env);
    }
    for (file, root) in portals {
        let mut release = Release::new(file, root, ObjectRef::namespaced::<ApolloPortal>(namespace, name));
        carry_shared_values(&mut release, &[Role::Portal], "portaldb", version)?;
        portal::carry_environments(&mut release, &envs);
        portal::carry_login(&mut release);
        releases.push(release);
    }
    let mut objects = Vec::new();
    for (converted, release_warnings) in releases.into_iter().map(Release::finish) {
        objects.extend(converted);
        warnings.extend(release_warnings);
    }
    Ok((objects, warnings))
}

/// Converts the values that both charts have: the version, the database, and the settings of each server.
fn carry_shared_values(release: &mut Release, roles: &[Role], database: &str, fallback: Option<Version>) -> Result<()> {
    let file = release.file;
    let mut versions = Vec::new();
    for role in roles {
        let path = format!("{}image.tag", server::prefix(*role));
        let tagged = release.take(&path).and_then(|tag| flag_values::version(tag.text()).ok());
        // The version is never guessed, because a guess that is too new would upgrade the database.
        versions.push(tagged.or(fallback).with_context(|| {
            let name = &file.name;
            format!("{name}: {path} is missing, or names no supported version. Give --apollo-version; `helm list` shows it as APP VERSION")
        })?);
    }
    versions.dedup();
    let [version] = versions.as_slice() else {
        bail!(
            "{}: the config service and the admin service differ in version. Bring them to the same version first",
            file.name
        );
    };
    release.set_unchecked("version", version.to_string().into());
    if let Some(cause) = release.validation_error() {
        bail!("{}: {cause}", file.name);
    }
    database::carry(release, database)?;
    roles.iter().try_for_each(|role| server::carry(release, *role))
}
