//! An HTTP proxy between one controller and the API server. It counts requests and injects faults.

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

use super::supervisor::Supervisor;

/// The faults that are injected into the controllers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Faults {
    /// When each controller is killed.
    pub crashes: Crashes,
    /// The percentage of requests and watch events that go wrong.
    pub percent: u64,
    /// The percentage of config-operator's writes to Apollo whose reply is lost.
    pub lost_apollo_replies: u64,
    /// The seed that decides which of them go wrong, and how.
    pub seed: u64,
}

/// When a controller is killed. The kill comes after the API server has accepted a write, and before the controller
/// gets the reply.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Crashes {
    /// The controller is not killed.
    #[default]
    Never,
    /// The controller is killed after this write, counting from 1.
    AfterWrite(usize),
    /// The controller is killed after every write.
    AfterEveryWrite,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    /// The API server never sees the request.
    Refused(u16),
    /// The API server carries out the request, but the connection breaks.
    LostReply,
    /// The API server carries out the request, but a gateway answers 504.
    TimedOut,
    /// The answer is out of date when it arrives.
    LateReply,
    /// One event of a watch is late, which also delays the events behind it.
    LaggingWatch,
    DroppedWatch,
    ExpiredWatch,
}

use Fault::*;

const OF_WRITES: &[Fault] = &[Refused(409), Refused(429), Refused(500), Refused(503), LostReply, TimedOut, LateReply];
const OF_READS: &[Fault] = &[Refused(429), Refused(500), Refused(503), LostReply, LateReply];
/// Most faults of a watch are delays, because a watch that often fails backs off and then exercises nothing.
const OF_EVENTS: &[Fault] = &[LaggingWatch, LaggingWatch, LaggingWatch, LaggingWatch, DroppedWatch, ExpiredWatch];
const DELAY: Duration = Duration::from_millis(1500);

/// The faults that a proxy is set to inject, and what it has seen so far.
#[derive(Default)]
pub struct ProxyState {
    pub faults: Faults,
    /// How many writes the API server has accepted, not counting those to Leases.
    pub writes: usize,
    /// How many of those writes were made before `faults` was set.
    pub earlier_writes: usize,
    /// How many requests the controller has made, whatever their answers, and the last of them. Watches, requests for
    /// Leases and lists of optional kinds are not counted.
    pub requests: (usize, String),
    /// How often each fault has been injected.
    pub injected: BTreeMap<String, usize>,
    /// How many requests and events of each category have come by.
    seen: BTreeMap<String, u64>,
}

impl ProxyState {
    /// Returns a random number. For a given seed, the nth request of a category always gets the same one, however other
    /// requests interleave with it.
    fn roll(&mut self, controller: &str, category: String) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.faults.seed, controller, &category).hash(&mut hasher);
        let count = self.seen.entry(category).or_default();
        *count += 1;
        count.hash(&mut hasher);
        hasher.finish()
    }
}

pub struct Proxy {
    pub name: &'static str,
    pub upstream: kube::Client,
    pub supervisor: Mutex<Supervisor>,
    pub state: Mutex<ProxyState>,
    /// Lets one write through at a time, so that the writes have a definite order.
    pub writing: tokio::sync::Mutex<()>,
}

pub async fn serve(State(proxy): State<Arc<Proxy>>, request: Request) -> Response {
    // The request gets a task of its own, so that it is still carried out if the controller dies meanwhile.
    tokio::spawn(proxy.answer(request)).await.ok().flatten().unwrap_or_else(broken_connection)
}

impl Proxy {
    pub fn state(&self) -> MutexGuard<'_, ProxyState> {
        self.state.lock().unwrap()
    }

    pub fn supervisor(&self) -> MutexGuard<'_, Supervisor> {
        self.supervisor.lock().unwrap()
    }

    async fn answer(self: Arc<Self>, request: Request) -> Option<Response> {
        let kills = self.supervisor().kills;
        let (mut head, body) = request.into_parts();
        head.headers.remove(header::HOST);
        let (method, path) = (head.method.clone(), head.uri.path().to_owned());
        let is_watch = head.uri.query().is_some_and(|query| query.contains("watch=true"));
        let request = http::Request::from_parts(head, to_bytes(body, usize::MAX).await.ok()?.into());
        let resource = path.split('/').skip_while(|part| *part != "namespaces").nth(2).unwrap_or_default();

        // The cluster lacks the optional kinds, so each operator goes on listing them, in the end every 15 seconds. Two
        // operators that do so never leave a long quiet. The test of PodMonitors checks the rate of these lists.
        let is_optional = ["/podmonitors", "/httproutes", "/gateways"].iter().any(|kind| path.ends_with(kind));
        let lists_missing_kind = method == Method::GET && is_optional;
        if !is_watch && resource != "leases" && !lists_missing_kind {
            let mut state = self.state();
            state.requests = (state.requests.0 + 1, format!("{method} {path}"));
        }
        let fault =
            self.pick_fault(format!("{method} {resource}"), if method == Method::GET { OF_READS } else { OF_WRITES });
        if let Some(Refused(code)) = fault {
            return Some(refusal(code));
        }
        let reply = if method == Method::GET || resource == "leases" {
            self.upstream.send(request).await.ok()?
        } else {
            let _one_at_a_time = self.writing.lock().await;
            if self.supervisor().kills != kills {
                return None;
            }
            let reply = self.upstream.send(request).await.ok()?;
            if reply.status().is_success() {
                self.count_write();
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

    /// Decides whether the reply to a request that Apollo has carried out is lost. Of the reads, a tenth as many are.
    pub fn loses_reply_of_apollo(&self, is_write: bool) -> bool {
        let mut state = self.state();
        let percent = state.faults.lost_apollo_replies / if is_write { 1 } else { 10 };
        let is_lost = state.roll(self.name, format!("Apollo {is_write}")) % 100 < percent;
        if is_lost {
            *state.injected.entry(format!("LostApollo{}", if is_write { "Write" } else { "Read" })).or_default() += 1;
        }
        is_lost
    }

    pub fn count_write(&self) {
        let mut state = self.state();
        state.writes += 1;
        let crashes = [Crashes::AfterEveryWrite, Crashes::AfterWrite(state.writes - state.earlier_writes)];
        if crashes.contains(&state.faults.crashes) {
            self.supervisor().kill();
            *state.injected.entry("Crash".into()).or_default() += 1;
        }
    }

    /// Passes on the events of a watch. The API server sends one event on each line.
    fn relay(self: Arc<Self>, events: Body, resource: &str) -> Body {
        let category = format!("event of {resource}");
        let lines = stream::unfold(Some((events.into_data_stream(), Vec::new())), move |state| {
            let (proxy, category) = (self.clone(), category.clone());
            async move {
                let (mut chunks, mut line) = state?;
                let end = loop {
                    match line.iter().position(|byte| *byte == b'\n') {
                        Some(end) => break end,
                        None => line.extend_from_slice(&chunks.next().await?.ok()?),
                    }
                };
                let rest = line.split_off(end + 1);
                match proxy.pick_fault(category, OF_EVENTS) {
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

    /// Picks the fault for a request or event, if it is to have one.
    fn pick_fault(&self, category: String, choices: &[Fault]) -> Option<Fault> {
        let mut state = self.state();
        let dice = state.roll(self.name, category);
        let fault = (dice % 100 < state.faults.percent).then(|| choices[(dice / 100) as usize % choices.len()])?;
        *state.injected.entry(format!("{fault:?}")).or_default() += 1;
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

pub fn broken_connection() -> Response {
    Response::new(Body::from_stream(stream::iter([Err::<Bytes, _>(std::io::Error::other("broken"))])))
}
