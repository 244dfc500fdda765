//! The HTTP server for the liveness probe, the readiness probe and metrics.

use std::{
    convert::Infallible,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
};

use anyhow::Context;
use axum::{
    body::Body,
    response::{IntoResponse, Response},
    serve::Listener,
};
use futures::{TryStreamExt, future, stream};
use http::{Method, Request, StatusCode, header};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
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

/// Serves HTTP/1 only. `axum::serve` would add an HTTP/2 server to each program in which a library has an HTTP/2 client.
pub(crate) async fn serve(mut listener: TcpListener, metrics: Arc<Metrics>, readiness: Arc<Readiness>) {
    loop {
        let (stream, _) = Listener::accept(&mut listener).await;
        let (metrics, readiness) = (metrics.clone(), readiness.clone());
        let service = service_fn(move |request| future::ok::<_, Infallible>(respond(&request, &metrics, &readiness)));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

fn respond(request: &Request<Incoming>, metrics: &Arc<Metrics>, readiness: &Readiness) -> Response {
    if ![Method::GET, Method::HEAD].contains(request.method()) {
        return (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET,HEAD")]).into_response();
    }
    match request.uri().path() {
        "/healthz" => "ok\n".into_response(),
        "/readyz" => match readiness.check(Instant::now()) {
            Ok(()) => "ok\n".into_response(),
            Err(cause) => (StatusCode::SERVICE_UNAVAILABLE, cause).into_response(),
        },
        "/metrics" => {
            let parts =
                stream::iter(metrics.render()).inspect_err(|error| tracing::error!(%error, "cannot encode a metric"));
            ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], Body::from_stream(parts)).into_response()
        }
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

#[cfg(test)]
mod tests {
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt},
        net::TcpStream,
    };

    use super::*;

    #[tokio::test]
    async fn each_path_is_answered_while_another_client_stays_silent() {
        let listener = listen(Some((Ipv4Addr::LOCALHOST, 0).into())).await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(serve(listener, Metrics::new("p", "c").unwrap().into(), Readiness::new(Vec::new()).into()));
        let _silent = TcpStream::connect(address).await.unwrap();
        for (request, status, ending) in [
            ("GET /healthz", "200", "\r\n\r\nok\n"),
            ("GET /healthz?verbose", "200", "\r\n\r\nok\n"),
            ("HEAD /healthz", "200", "\r\n\r\n"),
            ("GET /readyz", "503", "the Lease cannot be read\n"),
            ("GET /metrics", "200", "\n\r\n0\r\n\r\n"),
            ("POST /metrics", "405", "\r\n\r\n"),
            ("GET /other", "404", "\r\n\r\n"),
        ] {
            let (mut stream, mut answer) = (TcpStream::connect(address).await.unwrap(), String::new());
            stream.write_all(format!("{request} HTTP/1.1\r\nconnection: close\r\n\r\n").as_bytes()).await.unwrap();
            stream.read_to_string(&mut answer).await.unwrap();
            assert!(
                answer.starts_with(&format!("HTTP/1.1 {status}")) && answer.ends_with(ending),
                "{request}: {answer}"
            );
        }
    }
}
