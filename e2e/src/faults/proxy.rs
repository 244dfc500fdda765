//! What stands between one controller and the API server.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use http::{Method, StatusCode, header};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::process::Process;

/// What the controllers suffer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Faults {
    /// When each controller is killed.
    pub crashes: Crashes,
    /// Of 100 requests or watch events, how many go wrong.
    pub percent: u64,
    /// Decides which, and how.
    pub seed: u64,
}

/// A controller is killed once the API server has accepted a write, and before it hears so.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Crashes {
    /// It is not.
    #[default]
    Never,
    /// After this write, counting from 1.
    AfterWrite(usize),
    /// After each.
    AfterEveryWrite,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    /// The API server never sees the request.
    Refused(u16),
    /// It acts, and the connection breaks.
    LostReply,
    /// It acts, and a gateway answers 504.
    TimedOut,
    /// The answer is out of date when it arrives.
    LateReply,
    /// This event is late, and with it all that follow.
    LaggingWatch,
    DroppedWatch,
    ExpiredWatch,
}

use Fault::*;

const OF_WRITES: &[Fault] = &[Refused(409), Refused(429), Refused(500), Refused(503), LostReply, TimedOut, LateReply];
const OF_READS: &[Fault] = &[Refused(429), Refused(500), Refused(503), LostReply, LateReply];
/// Mostly lag: a watch that fails often backs off, and then tests nothing.
const OF_EVENTS: &[Fault] = &[LaggingWatch, LaggingWatch, LaggingWatch, LaggingWatch, DroppedWatch, ExpiredWatch];
const DELAY: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct Ledger {
    pub faults: Faults,
    /// Those that the API server accepted, Leases aside.
    pub writes: Vec<String>,
    /// How many of them were made before `faults` was set.
    pub earlier_writes: usize,
    /// Of any sort and with any answer, Leases, watches and missing kinds aside; and the last of them.
    pub requests: (usize, String),
    pub injected: BTreeMap<String, usize>,
    turns: BTreeMap<String, u64>,
}

pub struct Proxy {
    pub name: &'static str,
    pub upstream: kube::Client,
    pub process: Mutex<Process>,
    pub ledger: Mutex<Ledger>,
    /// One write at a time, so that "the fifth" has a meaning.
    pub writing: tokio::sync::Mutex<()>,
}

pub async fn serve(State(proxy): State<Arc<Proxy>>, request: Request) -> Response {
    // A task of its own: what a controller has sent goes on without it.
    tokio::spawn(proxy.answer(request)).await.ok().flatten().unwrap_or_else(broken_connection)
}

impl Proxy {
    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap()
    }

    pub fn process(&self) -> MutexGuard<'_, Process> {
        self.process.lock().unwrap()
    }

    async fn answer(self: Arc<Self>, request: Request) -> Option<Response> {
        let life = self.process().kills;
        let (mut head, body) = request.into_parts();
        head.headers.remove(header::HOST);
        let (method, path) = (head.method.clone(), head.uri.path().to_owned());
        let is_watch = head.uri.query().is_some_and(|query| query.contains("watch=true"));
        let request = http::Request::from_parts(head, to_bytes(body, usize::MAX).await.ok()?.into());
        let mut within_namespace = path.split('/').skip_while(|part| *part != "namespaces").skip(2);
        let resource = within_namespace.next().unwrap_or_default();

        // A kind that the cluster lacks is asked for again, ever more rarely. The test of PodMonitors counts those.
        if !is_watch && !["leases", "podmonitors"].contains(&resource) {
            let mut ledger = self.ledger();
            ledger.requests = (ledger.requests.0 + 1, format!("{method} {path}"));
        }
        let fault = self.draw(format!("{method} {resource}"), if method == Method::GET { OF_READS } else { OF_WRITES });
        if let Some(Refused(code)) = fault {
            return Some(refusal(code));
        }
        let reply = if method == Method::GET || resource == "leases" {
            self.upstream.send(request).await.ok()?
        } else {
            let _turn = self.writing.lock().await;
            if self.process().kills != life {
                return None;
            }
            let reply = self.upstream.send(request).await.ok()?;
            if reply.status().is_success() {
                self.note_write(format!("{method} {resource}/{}", within_namespace.collect::<Vec<_>>().join("/")));
            }
            reply
        };
        match fault {
            Some(LostReply) => return None,
            Some(TimedOut) => return Some(refusal(504)),
            Some(LateReply) => sleep(DELAY).await,
            _ => {}
        }
        let is_watch = is_watch && reply.status().is_success();
        Some(reply.map(Body::new).map(|body| if is_watch { self.relay(body, resource) } else { body }))
    }

    fn note_write(&self, write: String) {
        let mut ledger = self.ledger();
        ledger.writes.push(write);
        let crashes = [Crashes::AfterEveryWrite, Crashes::AfterWrite(ledger.writes.len() - ledger.earlier_writes)];
        if crashes.contains(&ledger.faults.crashes) {
            self.process().kill();
            *ledger.injected.entry("Crash".into()).or_default() += 1;
        }
    }

    /// Passes on the events of a watch, which are one a line.
    fn relay(self: Arc<Self>, events: Body, resource: &str) -> Body {
        let subject = format!("event of {resource}");
        let lines = stream::unfold(Some((events.into_data_stream(), Vec::new())), move |state| {
            let (proxy, subject) = (self.clone(), subject.clone());
            async move {
                let (mut chunks, mut line) = state?;
                let end = loop {
                    match line.iter().position(|byte| *byte == b'\n') {
                        Some(end) => break end,
                        None => line.extend_from_slice(&chunks.next().await?.ok()?),
                    }
                };
                let rest = line.split_off(end + 1);
                match proxy.draw(subject, OF_EVENTS) {
                    Some(DroppedWatch) => return Some((Err(std::io::Error::other("dropped")), None)),
                    Some(ExpiredWatch) => {
                        let expired = json!({"type": "ERROR", "object": status(410)});
                        return Some((Ok(format!("{expired}\n").into_bytes()), None));
                    }
                    Some(_) => sleep(DELAY).await,
                    None => {}
                }
                Some((Ok(line), Some((chunks, rest))))
            }
        });
        Body::from_stream(lines)
    }

    /// With one seed, the nth request of a sort always meets the same fate, however the others interleave with it.
    fn draw(&self, sort: String, choices: &[Fault]) -> Option<Fault> {
        let (mut ledger, mut hasher) = (self.ledger(), DefaultHasher::new());
        (ledger.faults.seed, self.name, &sort).hash(&mut hasher);
        let turn = ledger.turns.entry(sort).or_default();
        *turn += 1;
        turn.hash(&mut hasher);
        let dice = hasher.finish();
        let fault = (dice % 100 < ledger.faults.percent).then(|| choices[(dice / 100) as usize % choices.len()])?;
        *ledger.injected.entry(format!("{fault:?}")).or_default() += 1;
        Some(fault)
    }
}

fn status(code: u16) -> Value {
    let reason = match code {
        409 => "Conflict",
        410 => "Expired",
        429 => "TooManyRequests",
        503 => "ServiceUnavailable",
        504 => "Timeout",
        _ => "InternalError",
    };
    json!({"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": "injected"})
}

fn refusal(code: u16) -> Response {
    (StatusCode::from_u16(code).unwrap(), axum::Json(status(code))).into_response()
}

fn broken_connection() -> Response {
    Response::new(Body::from_stream(stream::iter([Err::<Bytes, _>(std::io::Error::other("broken"))])))
}
