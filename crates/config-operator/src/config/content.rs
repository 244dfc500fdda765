//! Gathers the keys and values that a spec lists, and checks that Apollo can hold them. Nothing in this module does I/O,
//! and no message quotes a value.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    fmt,
};

use apollo_api::{ConfigSource, ConfigSourceRef, ConfigSpec, NamespaceFormat, Problem, reason};
use apollo_client::Values;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use serde::de::IgnoredAny;
use serde_saphyr::granit_parser::{Event, Parser};

use crate::report::list_keys;

/// The length of Apollo's column for keys.
const KEY_LENGTH_LIMIT: usize = 128;
const KEY_COUNT_LIMIT: usize = 5000;
const TOTAL_MIB_LIMIT: usize = 4;

/// A ConfigMap or a Secret that `dataFrom` names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SourceName {
    ConfigMap(String),
    Secret(String),
}

/// The keys and values of a ConfigMap or a Secret.
#[derive(Clone, Default)]
pub struct SourceData(pub BTreeMap<String, Vec<u8>>);

/// All that a spec lists, from itself and from its sources.
#[derive(Default)]
pub struct Content {
    pub values: Values,
    /// The keys whose values come from a Secret.
    pub secret_keys: BTreeSet<String>,
}

impl SourceName {
    /// Returns the sources of a spec, each once.
    pub fn all(spec: &ConfigSpec) -> BTreeSet<Self> {
        spec.data_from.iter().flatten().filter_map(Self::of).map(|(name, _)| name).collect()
    }

    fn of(source: &ConfigSource) -> Option<(Self, &ConfigSourceRef)> {
        let config_map = source.config_map_ref.as_ref().map(|it| (Self::ConfigMap(it.name.clone()), it));
        config_map.or_else(|| source.secret_ref.as_ref().map(|it| (Self::Secret(it.name.clone()), it)))
    }

    fn not_found(&self) -> Problem {
        let reason =
            if matches!(self, Self::Secret(_)) { reason::SECRET_NOT_FOUND } else { reason::CONFIG_MAP_NOT_FOUND };
        Problem::new(reason, format!("{self} does not exist. Create it, or remove it from spec.dataFrom."))
    }
}

impl fmt::Display for SourceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ConfigMap(name) => write!(f, "ConfigMap {name}"),
            Self::Secret(name) => write!(f, "Secret {name}"),
        }
    }
}

impl From<ConfigMap> for SourceData {
    fn from(source: ConfigMap) -> Self {
        let text = source.data.into_iter().flatten().map(|(key, value)| (key, value.into_bytes()));
        Self(text.chain(source.binary_data.into_iter().flatten().map(|(key, value)| (key, value.0))).collect())
    }
}

impl From<Secret> for SourceData {
    fn from(source: Secret) -> Self {
        let text = source.string_data.into_iter().flatten().map(|(key, value)| (key, value.into_bytes()));
        Self(source.data.into_iter().flatten().map(|(key, value)| (key, value.0)).chain(text).collect())
    }
}

impl Content {
    /// `sources` has those of the spec's sources that exist.
    pub fn gather(spec: &ConfigSpec, sources: &BTreeMap<SourceName, SourceData>) -> Result<Self, Problem> {
        let namespace = spec.namespace_name();
        let is_text = NamespaceFormat::of(namespace) != NamespaceFormat::Properties;
        if is_text && spec.data.is_some() {
            return Err(Problem::invalid_spec(format!(
                "Namespace {namespace} holds one text. Use spec.content, not spec.data."
            )));
        }
        if !is_text && spec.content.is_some() {
            return Err(Problem::invalid_spec(format!(
                "Namespace {namespace} holds keys and values. Use spec.data, or a name that ends in a format such as .yaml."
            )));
        }
        let mut content = Self::default();
        for (name, reference) in spec.data_from.iter().flatten().filter_map(SourceName::of) {
            if is_text && reference.item.is_some() {
                return Err(Problem::invalid_spec(format!(
                    "Namespace {namespace} holds one text. Remove `item` from spec.dataFrom."
                )));
            }
            let SourceData(data) = sources.get(&name).ok_or_else(|| name.not_found())?;
            let text_key =
                is_text.then(|| if data.len() == 1 { data.keys().next() } else { None }.map_or(namespace, |it| it));
            let only = reference.key.as_deref().or(text_key);
            if let Some(key) = only.filter(|key| !data.contains_key(*key)) {
                return Err(invalid(format!("{name} has no key {key}. Add it, or set `key` in spec.dataFrom.")));
            }
            for (key, bytes) in data.iter().filter(|(key, _)| only.is_none_or(|only| only == *key)) {
                let value =
                    str::from_utf8(bytes).map_err(|_| invalid(format!("Key {key} of {name} is not UTF-8 text.")))?;
                let item = if is_text { NamespaceFormat::CONTENT_KEY } else { reference.item.as_ref().unwrap_or(key) };
                content.insert(item, value, matches!(name, SourceName::Secret(_)));
            }
        }
        spec.data.iter().flatten().for_each(|(key, value)| content.insert(key, value, false));
        spec.content.iter().for_each(|text| content.insert(NamespaceFormat::CONTENT_KEY, text, false));
        Ok(content)
    }

    /// Checks the content against Apollo's limits, and against the format of the namespace.
    pub fn validate(&self, namespace: &str, max_value_length: usize) -> Result<(), Problem> {
        let values = &self.values;
        let bytes: usize = values.iter().map(|(key, value)| key.len() + value.len()).sum();
        if values.len() > KEY_COUNT_LIMIT || bytes > TOTAL_MIB_LIMIT << 20 {
            return Err(invalid(format!(
                "The content has {} keys and {bytes} bytes, and the limits are {KEY_COUNT_LIMIT} keys and {TOTAL_MIB_LIMIT} \
                 MiB. Split it into several namespaces.",
                values.len()
            )));
        }
        // Apollo measures text as Java does.
        let length = |text: &str| text.encode_utf16().count();
        let refuse = |is_wrong: &dyn Fn(&str, &str) -> bool, rule: &str| {
            let wrong: Vec<_> = values.iter().filter(|(key, value)| is_wrong(key, value)).map(|(key, _)| key).collect();
            if wrong.is_empty() { Ok(()) } else { Err(invalid(format!("{rule}. Correct {}.", list_keys(wrong)))) }
        };
        refuse(
            &|key, _| key.trim().is_empty() || key.contains(char::is_control),
            "A key must be one line that is not blank",
        )?;
        refuse(&|key, _| length(key) > KEY_LENGTH_LIMIT, &format!("A key may have {KEY_LENGTH_LIMIT} characters"))?;
        let rule = format!(
            "A value may have {max_value_length} UTF-16 units, as the environment's content.maxValueLength says"
        );
        refuse(&|_, value| length(value) > max_value_length, &rule)?;
        require_distinct(values.keys(), |_| true)?;
        let text = values.get(NamespaceFormat::CONTENT_KEY).map_or("", |text| text.trim_start_matches('\u{feff}'));
        match syntax_error(NamespaceFormat::of(namespace), text) {
            Some(place) => Err(invalid(format!("The content of {namespace} is malformed{place}."))),
            None => Ok(()),
        }
    }

    fn insert(&mut self, key: &str, value: &str, is_secret: bool) {
        self.values.insert(key.into(), value.into());
        if is_secret {
            self.secret_keys.insert(key.into())
        } else {
            self.secret_keys.remove(key)
        };
    }
}

/// Refuses two keys that MySQL takes for one, if either of them `matters`. The portal could then edit neither.
pub fn require_distinct<'a>(
    keys: impl Iterator<Item = &'a String>,
    matters: impl Fn(&str) -> bool,
) -> Result<(), Problem> {
    let mut seen = HashMap::new();
    for key in keys {
        if let Some(twin) =
            seen.insert(key.trim_end_matches(' ').to_lowercase(), key).filter(|it| matters(it) || matters(key))
        {
            return Err(invalid(format!(
                "The keys {twin:?} and {key:?} differ only in case or in trailing spaces, and Apollo takes them for one. \
                 Keep one of them."
            )));
        }
    }
    Ok(())
}

/// Says where a text breaks the rules of its format. The parsers' own messages are left out, because they quote the text.
fn syntax_error(format: NamespaceFormat, text: &str) -> Option<String> {
    match format {
        NamespaceFormat::Json if !text.is_empty() => {
            let error = serde_json::from_str::<IgnoredAny>(text).err()?;
            Some(format!(" JSON, at line {}, column {}", error.line(), error.column()))
        }
        NamespaceFormat::Yaml | NamespaceFormat::Yml => yaml_error(text),
        _ => None,
    }
}

/// Reads the parser's events, so no alias is expanded and no scalar is given a type. Apollo's Java client also refuses a
/// key that a mapping has twice.
fn yaml_error(text: &str) -> Option<String> {
    // For each open collection: the keys of a mapping, and how many nodes it has had.
    let (mut parser, mut open) = (Parser::new_from_str(text), Vec::<(Option<HashSet<_>>, usize)>::new());
    while let Some(next) = parser.next_event() {
        let (event, span) = match next {
            Ok(event) => event,
            Err(error) => return Some(format!(" YAML, at line {}", error.marker().line())),
        };
        let is_node =
            matches!(event, Event::Scalar(..) | Event::Alias(_) | Event::MappingStart(..) | Event::SequenceStart(..));
        let keys = open.last_mut().filter(|_| is_node).and_then(|(keys, nodes)| {
            *nodes += 1;
            keys.as_mut().filter(|_| *nodes % 2 == 1)
        });
        match event {
            Event::Scalar(key, ..) if key != "<<" && keys.is_some_and(|keys| !keys.insert(key.clone())) => {
                return Some(format!(" YAML, which repeats a key at line {}", span.start.line()));
            }
            Event::MappingStart(..) => open.push((Some(HashSet::new()), 0)),
            Event::SequenceStart(..) => open.push((None, 0)),
            Event::MappingEnd | Event::SequenceEnd => drop(open.pop()),
            Event::StreamEnd => break,
            _ => {}
        }
    }
    None
}

fn invalid(message: String) -> Problem {
    Problem::new(reason::INVALID_CONTENT, message)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn content(mut spec: Value) -> Result<Content, Problem> {
        spec["appRef"] = json!({"name": "app"});
        let spec: ConfigSpec = from_value(spec).unwrap();
        let data =
            |pairs: &[(&str, &[u8])]| SourceData(pairs.iter().map(|(k, v)| (k.to_string(), v.to_vec())).collect());
        let sources = BTreeMap::from([
            (SourceName::ConfigMap("shared".into()), data(&[("a", b"1"), ("b", b"1"), ("db.yaml", b"x: 1\r\n")])),
            (SourceName::Secret("db".into()), data(&[("b", b" hidden\n")])),
            (SourceName::Secret("binary".into()), data(&[("b", b"hidden\xff")])),
        ]);
        let content = Content::gather(&spec, &sources)?;
        content.validate(spec.namespace_name(), 20_000).map(|()| content)
    }

    #[test]
    fn later_sources_win_and_values_stay_exact() {
        let from = json!([
            {"configMapRef": {"name": "shared"}},
            {"secretRef": {"name": "db"}},
            {"secretRef": {"name": "db", "key": "b", "item": "list[0]"}},
        ]);
        let found = content(json!({"dataFrom": from, "data": {"a": "007"}})).unwrap();
        assert_eq!(
            json!(found.values),
            json!({"a": "007", "b": " hidden\n", "list[0]": " hidden\n", "db.yaml": "x: 1\r\n"})
        );
        assert_eq!(json!(found.secret_keys), json!(["b", "list[0]"]));
        for (namespace, source, expected) in [("db.yaml", &from[0], "x: 1\r\n"), ("any.txt", &from[1], " hidden\n")] {
            let found = content(json!({"namespaceName": namespace, "dataFrom": [source]})).unwrap();
            assert_eq!(json!(found.values), json!({"content": expected}));
        }
    }

    #[test]
    fn text_as_people_save_it_is_accepted() {
        let yaml = "# note\n---\nlist: [1, .nan, !!str 2]\n? [complex]\n: key\nbase: &b {a: 1}\nuse: {<<: *b, a: 2}\nurl: ${HOST}\n\
                    mode: 0755\nwhen: 2025-01-01\n1: one\n~: none\ncustom: !Thing {a: 1}\nbig: 123456789012345678901234567890\n---\nlist: []\n";
        let bomb = (1..12).fold("a0: &a0 [hidden]\n".to_owned(), |text, n| {
            format!("{text}a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))
        });
        for (namespace, text) in [
            ("a.yaml", yaml),
            ("a.yaml", &bomb),
            ("a.yml", "\u{feff}a: 中\r\n"),
            ("a.yaml", ""),
            ("a.json", "\u{feff}{}\r\n"),
            ("a.json", ""),
        ] {
            assert_eq!(content(json!({"namespaceName": namespace, "content": text})).unwrap().values["content"], text);
        }
        content(json!({"data": {"k".repeat(128): "😀".repeat(10_000)}})).unwrap();
    }

    #[test]
    fn what_apollo_cannot_hold_is_refused_by_key_and_never_by_value() {
        let many: Values = (0..=KEY_COUNT_LIMIT).map(|number| (number.to_string(), "hidden".into())).collect();
        for (spec, expected) in [
            (
                json!({"data": {"long": format!("hidden{}", "😀".repeat(9998))}}),
                r#"20000 UTF-16 units, as the environment's content.maxValueLength says. Correct "long""#,
            ),
            (json!({"data": {"k".repeat(129): "hidden"}}), "128 characters"),
            (json!({"data": {" ": "hidden", "a\nb": "hidden"}}), r#"Correct " ", "a\nb""#),
            (
                json!({"data": {"Timeout": "hidden", "timeout": "hidden"}}),
                r#""Timeout" and "timeout" differ only in case"#,
            ),
            (json!({"data": many}), "5001 keys"),
            (json!({"namespaceName": "a.json", "content": "{\n\"hidden\": }"}), "malformed JSON, at line 2"),
            (json!({"namespaceName": "a.yaml", "content": "a: 1\nb: [hidden"}), "malformed YAML"),
            (json!({"namespaceName": "a.yaml", "content": "a:\n  hidden: 1\n  hidden: 2"}), "repeats a key at line 3"),
            (json!({"namespaceName": "a.yaml", "content": "[".repeat(10_000)}), "malformed YAML"),
            (json!({"namespaceName": "a.yaml", "data": {"a": "hidden"}}), "Use spec.content"),
            (json!({"content": "hidden"}), "Use spec.data"),
            (json!({"dataFrom": [{"secretRef": {"name": "binary"}}]}), "Key b of Secret binary is not UTF-8"),
            (json!({"dataFrom": [{"secretRef": {"name": "shared"}}]}), "Secret shared does not exist"),
            (json!({"namespaceName": "a.xml", "dataFrom": [{"configMapRef": {"name": "shared"}}]}), "has no key a.xml"),
        ] {
            let message = content(spec).err().unwrap_or_else(|| panic!("accepted: {expected}")).message;
            assert!(message.contains(expected) && !message.contains("hidden"), "{message}");
        }
    }
}
