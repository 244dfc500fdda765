//! The HTTP server for the liveness probe, the readiness probe and metrics.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
};

use anyhow::Context;
use axum::{Router, body::Body, http::StatusCode, routing::get};
use futures::{TryStreamExt, stream};
use tokio::{net::TcpListener, time::Instant};

use crate::{metrics::Metrics, readiness::Readiness};

const HTTP_PORT: u16 = 8080;

pub(crate) async fn listen(address: Option<SocketAddr>) -> anyhow::Result<TcpListener> {
    let listener = match address {
        Some(address) => TcpListener::bind(address).await,
        // An IPv6 socket takes IPv4 too, but not every node has IPv6.
        None => {
            let every_address =
                [SocketAddr::from((Ipv6Addr::UNSPECIFIED, HTTP_PORT)), (Ipv4Addr::UNSPECIFIED, HTTP_PORT).into()];
            TcpListener::bind(&every_address[..]).await
        }
    };
    listener.context("cannot listen for probes and metrics; see --http-address")
}

pub(crate) async fn serve(listener: TcpListener, metrics: Arc<Metrics>, readiness: Arc<Readiness>) {
    let readiness = move || async move {
        readiness.check(Instant::now()).map(|()| "ok\n").map_err(|cause| (StatusCode::SERVICE_UNAVAILABLE, cause))
    };
    let scrape = move || async move {
        let parts =
            stream::iter(metrics.render()).inspect_err(|error| tracing::error!(%error, "cannot encode a metric"));
        ([(http::header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], Body::from_stream(parts))
    };
    let routes = Router::new()
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/readyz", get(readiness))
        .route("/metrics", get(scrape));
    if let Err(error) = axum::serve(listener, routes).await {
        tracing::error!(%error, "the HTTP server failed");
    }
}
