//! The process's Prometheus metrics.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use prometheus::{
    GaugeVec, HistogramVec, IntCounterVec, IntGauge, Registry, TextEncoder, histogram_opts, opts,
    process_collector::ProcessCollector,
};

use crate::object_ref::ObjectRef;

/// The label is `resource_namespace` because Prometheus sets `namespace` to that of the scraped pod.
const RESOURCE_LABELS: [&str; 3] = ["kind", "resource_namespace", "name"];

/// The library takes a few KiB for each series that it encodes, which for a whole fleet would outweigh the cache.
const SERIES_PER_BATCH: usize = 100;

/// A gauge whose series each belong to one resource.
pub struct Gauge {
    /// The metric's name, without the product's name and the underscore that go before it.
    pub name: &'static str,
    pub help: &'static str,
    /// The labels that follow `kind`, `resource_namespace` and `name`.
    pub labels: &'static [&'static str],
}

struct Sample {
    gauge: &'static Gauge,
    labels: Vec<String>,
    value: f64,
}

pub(crate) struct Metrics {
    product: &'static str,
    controller: &'static str,
    registry: Registry,
    pub reconciles: IntCounterVec,
    pub reconcile_seconds: HistogramVec,
    pub api_requests: IntCounterVec,
    pub leader: IntGauge,
    samples: Mutex<HashMap<ObjectRef, Vec<Sample>>>,
}

impl Metrics {
    pub fn new(product: &'static str, controller: &'static str) -> prometheus::Result<Self> {
        let registry = registry_of(controller)?;
        let reconciles = IntCounterVec::new(
            opts!("operator_reconciles_total", "Reconciliations, by result: success, stalled, conflict or error.")
                .namespace(product),
            &["kind", "result"],
        )?;
        let buckets = vec![0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0];
        let reconcile_seconds = HistogramVec::new(
            histogram_opts!("operator_reconcile_duration_seconds", "How long reconciliations take.", buckets)
                .namespace(product),
            &["kind"],
        )?;
        let api_requests = IntCounterVec::new(
            opts!("operator_api_requests_total", "Requests to the API server.").namespace(product),
            &["verb", "resource"],
        )?;
        let leader = opts!("operator_leader", "1 while this process holds its Lease.");
        let leader = IntGauge::with_opts(leader.namespace(product))?;
        let build = opts!("operator_build_info", "Always 1. The label version is the controller's version.");
        let build = IntGauge::with_opts(build.namespace(product).const_label("version", env!("CARGO_PKG_VERSION")))?;
        build.set(1);
        registry.register(Box::new(reconciles.clone()))?;
        registry.register(Box::new(reconcile_seconds.clone()))?;
        registry.register(Box::new(api_requests.clone()))?;
        registry.register(Box::new(leader.clone()))?;
        registry.register(Box::new(build))?;
        registry.register(Box::new(ProcessCollector::for_self()))?;
        Ok(Self {
            product,
            controller,
            registry,
            reconciles,
            reconcile_seconds,
            api_requests,
            leader,
            samples: Mutex::default(),
        })
    }

    pub fn set(&self, resource: &ObjectRef, gauge: &'static Gauge, series: &[(&[&str], f64)]) {
        let mut all = self.samples();
        let samples = all.entry(resource.clone()).or_default();
        samples.retain(|sample| sample.gauge.name != gauge.name);
        samples.extend(series.iter().map(|&(labels, value)| Sample {
            gauge,
            labels: labels.iter().map(|label| (*label).to_owned()).collect(),
            value,
        }));
    }

    pub fn forget(&self, resource: &ObjectRef) {
        self.samples().remove(resource);
    }

    pub fn count_request<B>(&self, request: &http::Request<B>) {
        let (verb, resource) = classify(request.method(), request.uri());
        self.api_requests.with_label_values(&[verb, resource]).inc();
    }

    /// Returns the text of the metrics in parts. Each is made only when it is asked for, because the whole can be larger
    /// than the cache.
    pub fn render(self: &Arc<Self>) -> impl Iterator<Item = prometheus::Result<String>> + use<> {
        let gauges: BTreeSet<_> = self.samples().values().flatten().map(|sample| sample.gauge.name).collect();
        let (own, metrics) = (TextEncoder::new().encode_to_string(&self.registry.gather()), self.clone());
        std::iter::once(own).chain(gauges.into_iter().map(move |name| metrics.render_gauge(name)))
    }

    fn render_gauge(&self, name: &str) -> prometheus::Result<String> {
        let (samples, mut text) = (self.samples(), String::new());
        let all = samples.iter().flat_map(|(resource, samples)| samples.iter().map(move |sample| (resource, sample)));
        let series: Vec<_> = all.filter(|(_, sample)| sample.gauge.name == name).collect();
        for (index, batch) in series.chunks(SERIES_PER_BATCH).enumerate() {
            // A gauge's HELP and TYPE comments may stand only once.
            let batch = self.encode(batch)?;
            text.extend(batch.split_inclusive('\n').filter(|line| index == 0 || !line.starts_with('#')));
        }
        Ok(text)
    }

    fn samples(&self) -> MutexGuard<'_, HashMap<ObjectRef, Vec<Sample>>> {
        self.samples.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Encodes some series of one gauge.
    fn encode(&self, series: &[(&ObjectRef, &Sample)]) -> prometheus::Result<String> {
        let Some((_, Sample { gauge, .. })) = series.first() else { return Ok(String::new()) };
        let options = opts!(gauge.name, gauge.help).namespace(self.product);
        let gauges = GaugeVec::new(options, &[&RESOURCE_LABELS, gauge.labels].concat())?;
        for (resource, Sample { labels, value, .. }) in series {
            let mut values = vec![resource.type_.kind(), &resource.namespace, &resource.name];
            values.extend(labels.iter().map(String::as_str));
            gauges.get_metric_with_label_values(&values)?.set(*value);
        }
        let registry = registry_of(self.controller)?;
        registry.register(Box::new(gauges))?;
        TextEncoder::new().encode_to_string(&registry.gather())
    }
}

fn registry_of(controller: &str) -> prometheus::Result<Registry> {
    Registry::new_custom(None, Some(HashMap::from([("controller".into(), controller.into())])))
}

/// Returns the verb and the resource of a request, as RBAC names them.
fn classify<'a>(method: &http::Method, uri: &'a http::Uri) -> (&'static str, &'a str) {
    let segments: Vec<_> = uri.path().split('/').collect();
    let (resource, named) = match segments.as_slice() {
        ["", "api", _, rest @ ..] | ["", "apis", _, _, rest @ ..] => match rest {
            ["namespaces", _, resource, name @ ..] | [resource, name @ ..] => (*resource, !name.is_empty()),
            [] => ("discovery", true),
        },
        _ => ("discovery", true),
    };
    let verb = match *method {
        http::Method::POST => "create",
        http::Method::PUT => "update",
        http::Method::PATCH => "patch",
        http::Method::DELETE => "delete",
        _ if named => "get",
        _ if uri.query().is_some_and(|query| query.contains("watch=true")) => "watch",
        _ => "list",
    };
    (verb, resource)
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Pod;

    use super::*;

    fn text_of(metrics: &Arc<Metrics>) -> String {
        metrics.render().map(Result::unwrap).collect()
    }

    #[test]
    fn requests_are_named_as_in_rbac() {
        for (method, uri, expected) in [
            (http::Method::GET, "/api/v1/pods?&watch=true", ("watch", "pods")),
            (http::Method::GET, "/apis/apps/v1/namespaces/n/deployments?limit=1", ("list", "deployments")),
            (http::Method::GET, "/api/v1/namespaces/n/secrets/s", ("get", "secrets")),
            (http::Method::PATCH, "/apis/g/v1/namespaces/n/widgets/a/status", ("patch", "widgets")),
        ] {
            assert_eq!(classify(&method, &uri.parse().unwrap()), expected);
        }
    }

    #[test]
    fn a_gauge_with_many_series_has_them_all_under_one_heading() {
        static GAUGE: Gauge = Gauge { name: "g", help: "h", labels: &[] };
        let (metrics, count) = (Arc::new(Metrics::new("p", "c").unwrap()), 2 * SERIES_PER_BATCH + 1);
        for n in 0..count {
            metrics.set(&ObjectRef::new::<Pod>("n", &format!("p{n}")), &GAUGE, &[(&[], 1.0)]);
        }
        let text = text_of(&metrics);
        let lines: Vec<_> = text.lines().skip_while(|line| *line != "# HELP p_g h").collect();
        assert_eq!((lines[1], lines.len()), ("# TYPE p_g gauge", 2 + count));
        assert_eq!(BTreeSet::from_iter(&lines).len(), lines.len());
    }

    #[test]
    fn a_series_is_replaced_by_the_next_and_goes_with_its_resource() {
        static GAUGE: Gauge = Gauge { name: "g", help: "h", labels: &["version"] };
        let (metrics, key) = (Arc::new(Metrics::new("p", "c").unwrap()), ObjectRef::new::<Pod>("n", "p"));
        metrics.set(&key, &GAUGE, &[(&["old"], 1.0)]);
        metrics.set(&key, &GAUGE, &[(&["new"], 1.0)]);
        let text = text_of(&metrics);
        assert!(
            text.contains("p_g{") && text.contains("version=\"new\"") && !text.contains("version=\"old\""),
            "{text}"
        );
        metrics.forget(&key);
        assert!(!text_of(&metrics).contains("resource_namespace"));
    }
}
