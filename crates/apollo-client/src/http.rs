//! Sends one request, and reads a reply that is bounded in size and in time.

use std::time::Duration;

use http::{Method, Request, StatusCode, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    error::{Error, ErrorKind, REPLY_LIMIT, Result},
    held_request,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
pub(crate) const READ_TIMEOUT: Duration = Duration::from_secs(10);
/// A write gets longer, because Apollo goes on with one that its client has given up on.
pub(crate) const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
/// Tomcat closes an idle connection after 20 seconds at the earliest, and a write that meets that close would be in doubt.
const IDLE_TIMEOUT: Duration = Duration::from_secs(15);
const MESSAGE_LIMIT: usize = 200;
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// A pool of connections. Clones share it.
#[derive(Clone)]
pub struct Http(Client<HttpConnector, String>);

/// A request that has yet to be sent.
pub(crate) struct Call {
    pub method: Method,
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub json: Option<String>,
    pub timeout: Duration,
}

impl Default for Http {
    fn default() -> Self {
        let mut connector = HttpConnector::new();
        connector.set_connect_timeout(Some(CONNECT_TIMEOUT));
        connector.set_nodelay(true);
        let mut builder = Client::builder(TokioExecutor::new());
        builder.pool_timer(TokioTimer::new()).pool_idle_timeout(IDLE_TIMEOUT).pool_max_idle_per_host(32);
        Self(builder.build(connector))
    }
}

impl Http {
    /// Returns the parsed body of the reply. It is `None` for an empty body, with which Apollo says that there is no such
    /// thing, and for the status 304.
    pub(crate) async fn send<T: DeserializeOwned>(&self, call: &Call) -> Result<Option<T>> {
        call.finish(self.exchange(call)).await
    }

    async fn exchange(&self, call: &Call) -> Result<(StatusCode, Vec<u8>), ErrorKind> {
        let reply = self.0.request(call.request()?).await;
        let reply =
            reply.map_err(|error| if error.is_connect() { ErrorKind::Unreachable } else { ErrorKind::NoAnswer })?;
        let status = reply.status();
        match Limited::new(reply.into_body(), REPLY_LIMIT).collect().await {
            Ok(body) => Ok((status, body.to_bytes().into())),
            Err(error) if error.is::<LengthLimitError>() => Err(ErrorKind::TooLarge),
            Err(_) => Err(ErrorKind::NoAnswer),
        }
    }
}

impl Call {
    /// Starts a GET. Each segment of the path and each value of the query is escaped.
    pub fn get(base: &str, path: &[&str], query: &[(&str, &str)]) -> Self {
        let path: String =
            path.iter().map(|segment| format!("/{}", utf8_percent_encode(segment, ESCAPED_IN_PATH))).collect();
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
        let url = format!("{base}{path}{}{query}", if query.is_empty() { "" } else { "?" });
        Self { method: Method::GET, url, headers: Vec::new(), json: None, timeout: READ_TIMEOUT }
    }

    /// Does what [`Http::send`] does, for a GET that the server holds open.
    pub async fn send_and_wait<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.finish(async { held_request::exchange(self.request()?, CONNECT_TIMEOUT).await }).await
    }

    fn request(&self) -> Result<Request<String>, ErrorKind> {
        let mut request =
            Request::builder().method(&self.method).uri(&self.url).header(header::ACCEPT, "application/json");
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        if self.json.is_some() {
            request = request.header(header::CONTENT_TYPE, "application/json;charset=UTF-8");
        }
        request.body(self.json.clone().unwrap_or_default()).map_err(|_| ErrorKind::NotSent)
    }

    async fn finish<T: DeserializeOwned>(
        &self,
        exchange: impl Future<Output = Result<(StatusCode, Vec<u8>), ErrorKind>>,
    ) -> Result<Option<T>> {
        let reply = tokio::time::timeout(self.timeout, Box::pin(exchange)).await.unwrap_or(Err(ErrorKind::NoAnswer));
        let parsed = reply.and_then(|(status, body)| match status {
            StatusCode::OK | StatusCode::NOT_MODIFIED if body.is_empty() => Ok(None),
            // serde's message is dropped, because it may quote a value.
            StatusCode::OK => serde_json::from_slice(&body).map_err(|_| ErrorKind::Malformed),
            _ => Err(ErrorKind::Status { code: status.as_u16(), message: refusal(status, &body) }),
        });
        parsed.map_err(|kind| self.error(kind))
    }

    /// The URL from its path on, exactly as it is sent.
    pub fn path_and_query(&self) -> &str {
        let after_scheme = self.url.split_once("://").map_or(self.url.as_str(), |(_, rest)| rest);
        after_scheme.find('/').map_or("/", |start| &after_scheme[start..])
    }

    pub fn error(&self, kind: ErrorKind) -> Error {
        let path = self.path_and_query().split('?').next().unwrap_or_default();
        Error { method: self.method.clone(), path: path.into(), kind }
    }
}

/// Returns the message with which Apollo refuses a request. That of a server error is left out, because it may quote a row.
/// The exception is Apollo's limit on an app's namespaces, a refusal that it sends as a server error.
fn refusal(status: StatusCode, body: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Body {
        message: String,
    }
    let Body { message } = serde_json::from_slice(body).ok()?;
    let is_namespace_limit = message.starts_with("namespace[appId = ") && message.contains("maxCount");
    (status == StatusCode::BAD_REQUEST || is_namespace_limit).then(|| message.chars().take(MESSAGE_LIMIT).collect())
}

/// Takes the status `code` to mean that there is no such thing.
pub(crate) fn absent_on<T>(code: u16, result: Result<Option<T>>) -> Result<Option<T>> {
    result.or_else(|error| if error.status() == Some(code) { Ok(None) } else { Err(error) })
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use super::*;

    /// Returns what a call gets from a server that gives this reply, and then keeps the connection open.
    async fn outcome(reply: String) -> Result<Option<u32>, ErrorKind> {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let base = format!("http://{}", listener.local_addr().unwrap());
        let timeout = Duration::from_secs(if reply.ends_with("unfinished") { 1 } else { 60 });
        std::thread::spawn(move || {
            let (mut client, _) = listener.accept().unwrap();
            assert!(client.read(&mut [0; 1024]).unwrap() > 0);
            client.write_all(reply.as_bytes()).and_then(|()| client.read_to_end(&mut Vec::new()))
        });
        Http::default().send(&Call { timeout, ..Call::get(&base, &["apps"], &[]) }).await.map_err(|error| error.kind)
    }

    #[tokio::test]
    async fn a_reply_is_bounded_and_its_errors_quote_no_value() {
        let reply =
            |status: &str, body: &str| format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        let status = |code, message: Option<&str>| Err(ErrorKind::Status { code, message: message.map(Into::into) });
        for (reply, expected) in [
            (reply("200 OK", "7"), Ok(Some(7))),
            (reply("200 OK", ""), Ok(None)),
            (reply("200 OK", r#""a secret""#), Err(ErrorKind::Malformed)),
            (reply("200 OK", &" ".repeat(REPLY_LIMIT + 1)), Err(ErrorKind::TooLarge)),
            (reply("400 Bad", r#"{"message": "too long"}"#), status(400, Some("too long"))),
            (reply("500 Error", r#"{"message": "Duplicate entry 'a secret'"}"#), status(500, None)),
            (reply("302 Found\r\nLocation: /elsewhere", ""), status(302, None)),
            ("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nunfinished".into(), Err(ErrorKind::NoAnswer)),
        ] {
            assert_eq!(outcome(reply).await, expected);
        }
    }

    #[test]
    fn text_stays_text_in_a_url() {
        let call = Call::get("http://host:1/context", &["apps", "a/../b?c"], &[("name", "x&y=中 +")]);
        assert_eq!(call.path_and_query(), "/context/apps/a%2F..%2Fb%3Fc?name=x%26y%3D%E4%B8%AD+%2B");
    }
}
