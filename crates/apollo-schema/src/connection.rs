//! The working connection and the lock that it holds.

use std::{
    net::IpAddr,
    time::{Duration, Instant},
};

use mysql_async::{Conn, DriverError, IoError, OptsBuilder, SslOpts, prelude::Queryable};
use sha2::{Digest, Sha256};
use tokio::time::timeout;

use crate::{
    Error, OnProgress, Progress, Result, Settings, TlsMode,
    error::code,
    fetch::Fetch,
    sql::{self, ident, literal},
};

/// One session with one database, which need not exist yet.
pub struct Database {
    conn: Conn,
    settings: Settings,
    exists: bool,
    locked: bool,
}

/// As an SQL literal. Lock names have 64 characters at most, and a server may ignore the case of database names.
pub(crate) fn lock_name(database: &str) -> String {
    let digest = Sha256::digest(database.to_lowercase());
    literal(&format!("apollo_operator:{}", hex::encode(&digest[..20])))
}

impl Database {
    /// Logs in and selects the database if it is there. Creates nothing.
    pub async fn connect(settings: &Settings) -> Result<Self> {
        settings.validate()?;
        let addresses = resolve(settings).await?;
        let seconds = settings.connect_timeout.as_secs_f32();
        let conn = timeout(settings.connect_timeout, log_in(settings, &addresses))
            .await
            .map_err(|_| Error::Unreachable {
                address: settings.address(),
                detail: format!("no answer within {seconds} s"),
            })?
            .map_err(|error| classify(settings, &error))?;
        let mut db = Database { conn, settings: settings.clone(), exists: false, locked: false };
        db.select().await?;
        Ok(db)
    }

    pub fn name(&self) -> &str {
        &self.settings.database
    }

    pub fn exists(&self) -> bool {
        self.exists
    }

    /// The session: utf8mb4, UTC, strict, autocommit, and waiting one second for a metadata lock.
    pub fn conn(&mut self) -> &mut Conn {
        &mut self.conn
    }

    /// Selects the database unless it is missing. Another session may create it at any time.
    pub(crate) async fn select(&mut self) -> Result<()> {
        if !self.exists {
            match self.conn.query_drop(format!("USE {}", ident(self.name()))).await {
                Ok(()) => self.exists = true,
                Err(error) if code::of(&error) == Some(code::UNKNOWN_DATABASE) => {}
                Err(error) => return Err(self.unavailable(error)),
            }
        }
        Ok(())
    }

    pub async fn create_if_missing(&mut self) -> Result<()> {
        if !self.exists {
            self.conn.query_drop(create_database(self.name())).await.map_err(|error| self.unavailable(error))?;
        }
        self.select().await
    }

    fn unavailable(&self, error: mysql_async::Error) -> Error {
        match error {
            mysql_async::Error::Server(error) => {
                Error::DatabaseUnavailable { database: self.name().to_owned(), detail: error.message }
            }
            other => other.into(),
        }
    }

    /// Takes the database's lock, which migrators and backups share, until [`Database::unlock`] or the session's end.
    ///
    /// The server keeps a dead client's lock until its last statement ends, so nobody plans while that DDL runs.
    pub async fn lock(&mut self, wait: Duration, on_progress: OnProgress<'_>) -> Result<()> {
        let started = Instant::now();
        let mut patience = 0;
        while !self.locked {
            let got: Option<Option<i64>> =
                self.conn.fetch_first(format!("SELECT GET_LOCK({}, {patience})", lock_name(self.name()))).await?;
            self.locked = got.flatten() == Some(1);
            if !self.locked {
                let (database, seconds) = (self.name().to_owned(), started.elapsed().as_secs());
                if started.elapsed() >= wait {
                    return Err(Error::Locked { database, seconds });
                }
                on_progress(&Progress::WaitingForLock { database, seconds });
                patience = wait.saturating_sub(started.elapsed()).as_secs().clamp(1, 10);
            }
        }
        self.select().await
    }

    pub async fn unlock(&mut self) -> Result<()> {
        self.conn.query_drop(format!("DO RELEASE_LOCK({})", lock_name(self.name()))).await?;
        self.locked = false;
        Ok(())
    }

    pub(crate) fn holds_lock(&self) -> bool {
        self.locked
    }

    /// Another session with the server on which this one holds the lock, if the account and any proxy allow it.
    pub(crate) async fn second_session(&self) -> Option<Self> {
        let mut second = Self::connect(&self.settings).await.ok()?;
        let holder = second.conn.fetch_first(format!("SELECT IS_USED_LOCK({})", lock_name(self.name()))).await;
        if holder.is_ok_and(|holder| holder == Some(Some(u64::from(self.conn.id())))) {
            return Some(second);
        }
        second.close().await;
        None
    }

    /// Ends the session, and with it the lock.
    pub async fn close(self) {
        // The server cleans up after a broken connection just the same.
        let _ = self.conn.disconnect().await;
    }
}

pub(crate) fn create_database(name: &str) -> String {
    format!("CREATE DATABASE IF NOT EXISTS {} DEFAULT CHARACTER SET utf8mb4", ident(name))
}

async fn resolve(settings: &Settings) -> Result<Vec<IpAddr>> {
    let not_found = |detail: String| Error::HostNotFound { host: settings.host.clone(), detail };
    let found = timeout(settings.connect_timeout, tokio::net::lookup_host((settings.bare_host(), settings.port)))
        .await
        .map_err(|_| not_found("the lookup timed out".to_owned()))?
        .map_err(|error| not_found(error.to_string()))?;
    Ok(found.map(|address| address.ip()).collect())
}

async fn log_in(settings: &Settings, addresses: &[IpAddr]) -> mysql_async::Result<Conn> {
    let open = |tls: Option<SslOpts>| {
        let mut setup = sql::SESSION.to_vec();
        // The session holds the lock even while it is idle, and its checks read whole tables.
        setup.push("SET SESSION wait_timeout = 86400, sql_select_limit = 18446744073709551615, sql_big_selects = 1");
        Conn::new(
            OptsBuilder::default()
                .ip_or_hostname(settings.bare_host())
                .resolved_ips(Some(addresses))
                .tcp_port(settings.port)
                .prefer_socket(false)
                .tcp_keepalive(Some(Duration::from_secs(30)))
                .user(Some(&settings.user))
                .pass(Some(&settings.password))
                .ssl_opts(tls)
                .setup(setup),
        )
    };
    let unverified = SslOpts::default().with_danger_accept_invalid_certs(true);
    let verified = match &settings.ca_pem {
        Some(pem) => SslOpts::default().with_disable_built_in_roots(true).with_root_certs(vec![pem.clone().into()]),
        None => SslOpts::default(),
    };
    let mut conn = match settings.tls {
        TlsMode::Disabled => open(None).await,
        TlsMode::Preferred => match open(Some(unverified)).await {
            Err(error) if is_tls_failure(&error) || is_hang_up(&error) => open(None).await,
            other => other,
        },
        TlsMode::Required => open(Some(unverified)).await,
        TlsMode::VerifyCA => match open(Some(verified.clone().with_danger_skip_domain_validation(true))).await {
            // The driver forgives a wrong name only if the error's text has the word below, which rustls no longer
            // writes. It does quote the name that it expected. The chain is verified again, and before the name.
            Err(error) if error.to_string().contains("not valid for name") => {
                let any_name = verified.with_danger_skip_domain_validation(true);
                open(Some(any_name.with_danger_tls_hostname_override(Some("NotValidForName.invalid")))).await
            }
            other => other,
        },
        TlsMode::VerifyIdentity => open(Some(verified)).await,
    }?;
    // A server-wide limit would cut a long check or ALTER short. Each kind of server knows one of these names.
    for limit in ["max_execution_time", "max_statement_time"] {
        match conn.query_drop(format!("SET SESSION {limit} = 0")).await {
            Ok(()) => break,
            Err(mysql_async::Error::Server(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(conn)
}

fn is_tls_failure(error: &mysql_async::Error) -> bool {
    match error {
        mysql_async::Error::Io(IoError::Tls(_))
        | mysql_async::Error::Driver(DriverError::NoClientSslFlagFromServer) => true,
        mysql_async::Error::Io(IoError::Io(error)) => {
            error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>())
                || error.to_string().contains("tls handshake")
        }
        _ => false,
    }
}

/// Old servers close the connection when they share no protocol version with us.
fn is_hang_up(error: &mysql_async::Error) -> bool {
    matches!(error, mysql_async::Error::Io(IoError::Io(error)) if error.kind() == std::io::ErrorKind::ConnectionReset)
}

fn classify(settings: &Settings, error: &mysql_async::Error) -> Error {
    let address = settings.address();
    let detail = match error {
        mysql_async::Error::Server(error) => error.message.clone(),
        mysql_async::Error::Io(IoError::Io(error)) => error.to_string(),
        mysql_async::Error::Driver(error) => error.to_string(),
        other => other.to_string(),
    };
    let unsupported_login = matches!(
        error,
        mysql_async::Error::Driver(
            DriverError::UnknownAuthPlugin { .. }
                | DriverError::CleartextPluginDisabled
                | DriverError::MysqlOldPasswordDisabled
        )
    );
    let rejected = matches!(
        code::of(error),
        Some(
            code::LOGIN_DENIED
                | code::LOGIN_DENIED_WITHOUT_PASSWORD
                | code::HOST_DENIED
                | code::PASSWORD_MUST_CHANGE
                | code::PASSWORD_EXPIRED
                | code::ACCOUNT_LOCKED
                | code::ACCOUNT_BLOCKED
                | code::MARIADB_ACCOUNT_LOCKED
        )
    );
    if is_tls_failure(error) || code::of(error) == Some(code::TLS_REQUIRED) {
        Error::Tls { address, detail }
    } else if rejected || unsupported_login {
        Error::LoginRejected { address, user: settings.user.clone(), detail }
    } else {
        Error::Unreachable { address, detail }
    }
}
