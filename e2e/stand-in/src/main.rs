//! A stand-in for Apollo's three servers, for tests where real Apollo is not at hand. It is not Apollo.
//!
//! `STAND_IN_SERVICE` (`apollo-configservice`, `apollo-adminservice` or `apollo-portal`) and `STAND_IN_VERSION` say
//! what it plays. It reads Apollo's settings, writes Apollo's paths and tables, and serves what it takes to log in,
//! publish a key and receive it. Version 2.5.98 crashes at start, as a broken release would. Without
//! `STAND_IN_SERVICE` it is a [sample app](sample_app).
//!
//! It is stricter than Apollo in that it exits at start, rather than misbehaving later, on:
//! - `${` in a setting that it reads, which Spring would try to expand;
//! - a missing `github` or `kubernetes` profile, or a missing table or column;
//! - a `caching_sha2_password` login with neither TLS nor `allowPublicKeyRetrieval`.
//!
//! Its portal also answers 500 to every login that another release line stored, which Apollo does only for some lines.
//!
//! It does less than Apollo in that it speaks LDAP only without TLS, follows an OIDC login only as far as the redirect
//! to the provider, has no HTTPS client, reads only JKS trust stores, has no gray releases, and knows only the roles to
//! edit and publish a namespace.

mod access;
mod admin_service;
mod config_service;
mod database;
mod jdbc;
mod metrics;
mod portal;
mod release_messages;
mod releases;
mod sample_app;
mod schema;
mod server;
mod settings;
mod trust_store;
mod web;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::database::Database;
use crate::server::Server;
use crate::settings::{Service, Settings, Version};

const BROKEN_RELEASE: Version = (2, 5, 98);

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    #[allow(deprecated, reason = "ring lacks only post-quantum key exchange")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let run = async {
        match std::env::var("STAND_IN_SERVICE") {
            Ok(_) => run_server().await,
            Err(_) => sample_app::run().await,
        }
    };
    match run.await {
        // What a JVM gives when SIGTERM ends it.
        Ok(()) => ExitCode::from(143),
        Err(error) => {
            println!("Application run failed: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run_server() -> Result<()> {
    let settings = Settings::new(std::env::vars())?;
    let (service, (major, minor, patch)) = (settings.service, settings.version);
    let identity = format!("{} {major}.{minor}.{patch}", service.name());
    println!("This is a STAND-IN for {identity}, made for tests. It is not Apollo.");
    ensure!(settings.version != BROKEN_RELEASE, "this version plays a broken release");
    write_files(&settings, &identity)?;
    check_profiles(&settings)?;

    let database = Database::connect(&settings).await?;
    schema::check(&database, service, settings.version).await?;
    let server = Arc::new(Server { settings, database });
    server.read_server_config().await?;
    tokio::spawn(server.clone().keep_reading_server_config());

    let routes = match service {
        Service::Config => config_service::routes(server.clone()).await?,
        Service::Admin => admin_service::routes(server.clone())?,
        Service::Portal => portal::routes(server.clone()).await?,
    };
    web::serve_apollo(server, routes, identity).await
}

/// Apollo needs both folders, whatever its logging settings.
fn write_files(settings: &Settings, identity: &str) -> Result<()> {
    let logs = match settings.get("LOG_DIR")? {
        Some(folder) if settings.version >= (2, 5, 0) => PathBuf::from(folder),
        _ if settings.version >= (2, 2, 0) => "/opt/logs".into(),
        _ => format!("/opt/logs/{}", settings.service.app_id()).into(),
    };
    let name = settings.service.name();
    for (folder, file) in [(logs, format!("{name}.log")), ("/tmp".into(), format!("{name}.stand-in"))] {
        let written = fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(file), identity));
        written.with_context(|| format!("cannot write to {}", folder.display()))?;
    }
    Ok(())
}

fn check_profiles(settings: &Settings) -> Result<()> {
    ensure!(settings.has_profile("github"), "without the profile github, connections are not switched to utf8mb4");
    if settings.service != Service::Portal {
        ensure!(settings.has_profile("kubernetes"), "without the profile kubernetes, Apollo looks for Eureka");
        ensure!(!settings.has_profile("auth"), "the profile auth would put this service behind a login");
    } else if ["auth", "ldap", "oidc"].iter().filter(|profile| settings.has_profile(profile)).count() > 1 {
        bail!("the profiles auth, ldap and oidc exclude each other");
    }
    Ok(())
}
