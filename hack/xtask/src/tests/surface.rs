//! All that users can come to rely on, as named facts in the words of JSON Schema.

use std::collections::BTreeMap;

use apollo_workload::items;
use clap::{Arg, Command};
use regex_lite::Regex;
use serde_json::{Value, json};

use crate::{
    Release, chart,
    controller::CONTROLLERS,
    files, objects,
    schema::{self, fields, text},
};

pub type Surface = BTreeMap<String, Value>;

/// Names that no crate offers as a list: what they are, their file, and how to find them there.
const NAMES_IN_SOURCE: [(&str, &str, &str); 3] = [
    ("condition", "crates/apollo-api/src/condition.rs", r#"pub const \w+: &str = "(.+)";"#),
    ("key", "crates/apollo-api/src/keys.rs", r#"pub const \w+: &str = "(.+)";"#),
    ("variable", "crates/apollo-schema/src/settings.rs", r#"(?:required|optional)\("(MYSQL_\w+)"\)"#),
];

pub fn current() -> Surface {
    let mut surface = Surface::new();
    for crd in objects::crds().unwrap() {
        let (names, kind) = (&crd["spec"]["names"], schema::kind(&crd));
        let aliases = [&names["plural"], &names["singular"]].into_iter();
        let aliases: Vec<_> = aliases.chain(items(&names["shortNames"])).chain(items(&names["categories"])).collect();
        let subresources = crd["spec"]["versions"][0]["subresources"].as_object().unwrap().keys();
        surface.insert(format!("kind {kind}"), json!({"names": aliases, "subresources": Vec::from_iter(subresources)}));
        for version in items(&crd["spec"]["versions"]).iter().filter(|version| version["served"] == true) {
            let name = format!("version {}/{} of {kind}", text(&crd["spec"]["group"]), text(&version["name"]));
            surface.insert(name, json!({"scope": crd["spec"]["scope"]}));
        }
        add_schema(&mut surface, &format!("field {kind}"), schema::root(&crd));
    }
    add_schema(&mut surface, "chart values", &chart::values_schema(&Release::local()));
    for controller in &CONTROLLERS {
        add_command(&mut surface, controller.name, &(controller.command)());
        surface.insert(format!("selector {}", controller.name), json!({"const": objects::labels(controller)}));
    }
    add_command(&mut surface, "kubectl-apollo", &kubectl_apollo::command());
    surface.extend(apollo_api::reason::all().map(|reason| (format!("reason {reason}"), json!({}))));
    for (what, file, pattern) in NAMES_IN_SOURCE {
        let (source, pattern) = (super::read(file), Regex::new(pattern).unwrap());
        surface.extend(pattern.captures_iter(&source).map(|found| (format!("{what} {}", &found[1]), json!({}))));
    }
    surface.extend(metrics().into_iter().map(|(name, facts)| (format!("metric {name}"), facts)));
    surface
}

pub fn add_schema(surface: &mut Surface, path: &str, schema: &Value) {
    let mut facts = schema.as_object().unwrap().clone();
    facts.retain(|keyword, _| !["description", "properties", "items", "$schema"].contains(&keyword.as_str()));
    if path.starts_with("chart") {
        // A chart's defaults may move.
        facts.remove("default");
    }
    if let Some(rules) = facts.get_mut("x-kubernetes-validations") {
        *rules = items(rules).iter().map(|rule| text(&rule["rule"])).collect();
    }
    if schema["additionalProperties"].is_object() {
        facts.remove("additionalProperties");
        add_schema(surface, &format!("{path}.*"), &schema["additionalProperties"]);
    }
    if schema["items"].is_object() {
        add_schema(surface, &format!("{path}[]"), &schema["items"]);
    }
    for (name, field) in fields(schema) {
        add_schema(surface, &format!("{path}.{name}"), field);
    }
    surface.insert(path.into(), facts.into());
}

pub fn add_command(surface: &mut Surface, path: &str, command: &Command) {
    let name = |arg: &Arg| match arg.get_long() {
        Some(long) => format!("--{long}"),
        None => format!("<{}>", arg.get_id()),
    };
    let required: Vec<_> = command.get_arguments().filter(|arg| arg.is_required_set()).map(name).collect();
    let aliases: Vec<_> = command.get_all_aliases().collect();
    surface.insert(format!("command {path}"), without_empty_lists(json!({"required": required, "names": aliases})));
    for arg in command.get_arguments() {
        let short = arg.get_short().map(|short| format!("-{short}"));
        let names: Vec<_> = short.into_iter().chain(arg.get_env().map(|name| name.display().to_string())).collect();
        let choices: Vec<_> = arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        let mut facts = without_empty_lists(json!({"names": names, "enum": choices}));
        if let Some([least, most]) = range(arg) {
            (facts["minimum"], facts["maximum"]) = (least.into(), most.into());
        }
        surface.insert(format!("flag {path} {}", name(arg)), facts);
    }
    for subcommand in command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set()) {
        add_command(surface, &format!("{path} {}", subcommand.get_name()), subcommand);
    }
}

/// The ends of the numbers that a flag takes, as far as 32 bits go. Clap does not tell, so they are tried.
fn range(arg: &Arg) -> Option<[i64; 2]> {
    let probe = Command::new("probe").arg(Arg::new("n").long("n").value_parser(arg.get_value_parser().clone()));
    let takes = |number: i64| probe.clone().try_get_matches_from(["probe", &format!("--n={number}")]).is_ok();
    let default: i64 = arg.get_default_values().first()?.to_str()?.parse().ok()?;
    Some([-1 << 32, 1 << 32].map(|mut outside: i64| {
        let mut inside = default;
        while inside.abs_diff(outside) > 1 {
            let middle = inside.midpoint(outside);
            if takes(middle) { inside = middle } else { outside = middle }
        }
        inside
    }))
}

fn without_empty_lists(mut facts: Value) -> Value {
    facts.as_object_mut().unwrap().retain(|_, list| !items(list).is_empty());
    facts
}

/// Each metric's type and own labels, read from its declaration: a running controller shows only those that have a
/// series.
pub fn metrics() -> BTreeMap<String, Value> {
    let opening = r"Gauge \{\s*name: |Gauge::new\(|(?:Counter\w*::\w+\(\s*|histogram_)?opts!\(";
    let declaration = Regex::new(&format!(r#"({opening})\s*"(apollo_[a-z_]+)"(?s:(.*?));\n"#)).unwrap();
    let label = Regex::new(r#""([a-z_]+)""#).unwrap();
    let sources = files::read(&files::root(), "crates").unwrap().into_iter().filter(|(name, _)| name.ends_with(".rs"));
    let source: String = sources.map(|(_, text)| text).collect();
    let facts = |opening: &str, rest: &str| {
        let type_ = ["counter", "histogram"].into_iter().find(|type_| opening.to_lowercase().starts_with(type_));
        let labels: Vec<_> = label.captures_iter(rest).map(|found| found[1].to_owned()).collect();
        json!({"labels": labels, "type": type_.unwrap_or("gauge")})
    };
    declaration.captures_iter(&source).map(|found| (found[2].to_owned(), facts(&found[1], &found[3]))).collect()
}
