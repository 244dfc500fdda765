//! MySQL, with a login that succeeds only where Connector/J's would.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use mysql_async::consts::ColumnType;
use mysql_async::prelude::Queryable;
use mysql_async::{
    Column, Conn, DriverError, Error, OptsBuilder, Params, Pool, PoolConstraints, PoolOpts, Row, SslOpts, TxOpts, Value,
};
use serde_json::json;
use tokio::time::timeout;

use crate::jdbc::{JdbcUrl, SslMode};
use crate::settings::Settings;

/// How long Apollo's pool waits for a connection.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Database {
    pool: Pool,
}

impl Database {
    pub async fn connect(settings: &Settings) -> Result<Self> {
        let url = JdbcUrl::parse(&settings.require("spring.datasource.url")?)?;
        let pool = PoolOpts::new()
            .with_constraints(PoolConstraints::new(2, 10).unwrap_or_default())
            .with_reset_connection(false);
        let options = OptsBuilder::default()
            .ip_or_hostname(&url.host)
            .tcp_port(url.port)
            .prefer_socket(false)
            .db_name(Some(&url.database))
            .user(Some(settings.require("spring.datasource.username")?))
            .pass(Some(settings.require("spring.datasource.password")?))
            .pool_opts(pool);
        let login = timeout(CONNECT_TIMEOUT, negotiate(&url, &options)).await.context("no answer").flatten();
        let tls = login.with_context(|| format!("cannot connect to MySQL at {}:{}", url.host, url.port))?;
        let security = if tls.is_some() { "with" } else { "without" };
        println!("Connected to database {} at {}:{} {security} TLS", url.database, url.host, url.port);
        Ok(Self { pool: Pool::new(options.ssl_opts(tls)) })
    }

    /// The rows of a query with `N` columns, as text.
    pub async fn rows<const N: usize>(&self, sql: &str, params: &[&str]) -> Result<Vec<[String; N]>> {
        let rows: Vec<Row> = self.connection().await?.exec(sql, positional(params)).await?;
        let cells = |row: Row| row.unwrap().into_iter().map(text).collect::<Vec<_>>();
        rows.into_iter().map(|row| cells(row).try_into().map_err(|_| anyhow!("not {N} columns: {sql}"))).collect()
    }

    /// The rows of a query as JSON objects, as Apollo sends them: bits are booleans, and nulls are left out.
    pub async fn objects(&self, sql: &str, params: &[&str]) -> Result<Vec<serde_json::Value>> {
        let rows: Vec<Row> = self.connection().await?.exec(sql, positional(params)).await?;
        let field = |(column, value): (&Column, Value)| {
            let value = match value {
                Value::NULL => return None,
                Value::Bytes(bytes) if column.column_type() == ColumnType::MYSQL_TYPE_BIT => json!(bytes != [0]),
                Value::Int(number) => json!(number),
                Value::UInt(number) => json!(number),
                other => json!(text(other)),
            };
            Some((column.name_str().into_owned(), value))
        };
        Ok(rows.into_iter().map(|row| row.columns().iter().zip(row.unwrap()).filter_map(field).collect()).collect())
    }

    pub async fn row<const N: usize>(&self, sql: &str, params: &[&str]) -> Result<Option<[String; N]>> {
        Ok(self.rows(sql, params).await?.into_iter().next())
    }

    /// Runs statements in one transaction.
    pub async fn write(&self, statements: &[(&str, &[&str])]) -> Result<()> {
        let mut connection = self.connection().await?;
        let mut transaction = connection.start_transaction(TxOpts::new()).await?;
        for (sql, params) in statements {
            transaction.exec_drop(*sql, positional(params)).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// A live connection: like Apollo's pool, this discards the ones that a restart of MySQL has closed.
    async fn connection(&self) -> Result<Conn> {
        let live = async {
            loop {
                let mut connection = self.pool.get_conn().await?;
                if connection.ping().await.is_ok() {
                    return Ok(connection);
                }
                let _ = connection.disconnect().await;
            }
        };
        timeout(CONNECT_TIMEOUT, live).await.context("no connection is available")?
    }
}

/// Logs in once, and returns the TLS settings that did so.
async fn negotiate(url: &JdbcUrl, options: &OptsBuilder) -> Result<Option<SslOpts>> {
    let mode = url.ssl_mode()?;
    let unverified = SslOpts::default().with_danger_accept_invalid_certs(true);
    let mut tls = match mode {
        SslMode::Disabled => None,
        SslMode::Preferred | SslMode::Required => Some(unverified.clone()),
        SslMode::VerifyCa | SslMode::VerifyIdentity => Some(match url.trusted_certificates()? {
            Some(roots) => SslOpts::default()
                .with_disable_built_in_roots(true)
                .with_root_certs(roots.into_iter().map(Into::into).collect()),
            None => SslOpts::default(),
        }),
    };
    let mut connection = loop {
        tls = match Conn::new(options.clone().ssl_opts(tls.clone())).await {
            Ok(connection) => break connection,
            Err(Error::Driver(DriverError::NoClientSslFlagFromServer)) if mode == SslMode::Preferred => None,
            // The name is checked last, so the chain is good. mysql_async's own switch for this has no effect.
            Err(error) if mode == SslMode::VerifyCa && error.to_string().contains("not valid for name") => {
                Some(unverified.clone())
            }
            Err(error) => return Err(error.into()),
        };
    };
    if tls.is_none() && !url.allows_public_key_retrieval() {
        let account: Option<String> = connection.query_first("SHOW CREATE USER CURRENT_USER()").await?;
        ensure!(!account.unwrap_or_default().contains("sha2"), "Public Key Retrieval is not allowed");
    }
    connection.disconnect().await?;
    Ok(tls)
}

fn positional(params: &[&str]) -> Params {
    params.iter().map(|param| Value::from(*param)).collect::<Vec<_>>().into()
}

fn text(value: Value) -> String {
    match value {
        Value::NULL => String::new(),
        Value::Bytes(bytes) => String::from_utf8_lossy(&bytes).into(),
        other => other.as_sql(true),
    }
}
