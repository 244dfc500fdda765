//! An HTTP proxy between config-operator and one admin service. It kills the controller after a write, and loses replies.
//!
//! The controller calls only Services, by their names. So it runs with a file `/etc/hosts` of its own, in which the name of
//! the admin service leads to this proxy.

use std::net::Ipv4Addr;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use axum::body::to_bytes;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::Method;
use tokio::net::TcpListener;

use super::proxy::{Proxy, broken_connection};
use crate::cluster::runtime;

const ADMIN_PORT: u16 = 8090;

pub struct AdminProxy {
    host: String,
    listener: TcpListener,
}

impl AdminProxy {
    /// Listens for the calls to an environment's admin service, at its usual port on a loopback address of its own.
    pub fn bind(namespace: &str, environment: &str) -> Self {
        let address = Ipv4Addr::new(127, rand::random_range(1..255), rand::random(), rand::random_range(1..255));
        let listener = runtime().block_on(TcpListener::bind((address, ADMIN_PORT))).unwrap();
        Self { host: format!("{environment}-admin.{namespace}.svc"), listener }
    }

    /// Returns a command that runs `program` so that its calls come here. `hosts` is a file to write.
    pub fn command(&self, program: &str, hosts: &Path) -> Command {
        std::fs::write(hosts, format!("{} {}\n", self.listener.local_addr().unwrap().ip(), self.host)).unwrap();
        let mut command = Command::new("unshare");
        command.args(["--mount", "sh", "-c", r#"mount --bind "$0" /etc/hosts && exec "$1""#]).arg(hosts).arg(program);
        command
    }

    /// `proxy` is the controller's proxy of the API server, whose faults and count of writes this one shares.
    pub async fn serve(self, proxy: Arc<Proxy>) {
        let client =
            reqwest::Client::builder().no_proxy().tls_certs_only([]).pool_max_idle_per_host(0).build().unwrap();
        let handler = async move |request: Request| {
            // The request gets a task of its own, so that it is still carried out if the controller dies meanwhile.
            tokio::spawn(answer(proxy, client, self.host, request))
                .await
                .ok()
                .flatten()
                .unwrap_or_else(broken_connection)
        };
        axum::serve(self.listener, axum::Router::new().fallback(handler)).await.unwrap();
    }
}

async fn answer(proxy: Arc<Proxy>, client: reqwest::Client, host: String, request: Request) -> Option<Response> {
    let (kills, (head, body)) = (proxy.supervisor().kills, request.into_parts());
    let is_write = head.method != Method::GET;
    let request = client.request(head.method, format!("http://{host}:{ADMIN_PORT}{}", head.uri)).headers(head.headers);
    let request = request.body(to_bytes(body, usize::MAX).await.ok()?);
    let _one_at_a_time = proxy.writing.lock().await;
    if proxy.supervisor().kills != kills {
        return None;
    }
    let reply = request.send().await.ok()?;
    let (status, body) = (reply.status(), reply.bytes().await.ok()?);
    if is_write && status.is_success() {
        proxy.count_write();
    }
    (!proxy.loses_reply_of_apollo(is_write)).then(|| (status, body).into_response())
}
