//! Turns what Apollo serves into the keys and values of a mirror's target. Nothing in this module does I/O.

use apollo_api::{MirrorLayout, NamespaceFormat, Problem, reason};
use apollo_client::Values;

use crate::report::list_keys;

/// The most that Kubernetes lets a ConfigMap or a Secret hold.
pub const TARGET_LIMIT: usize = 1 << 20;

/// Adds one namespace to the target's data. A key that an earlier namespace has set keeps its value.
pub fn add(data: &mut Values, layout: MirrorLayout, namespace: &str, mut values: Values) -> Result<(), Problem> {
    let entries = match (NamespaceFormat::of(namespace), layout) {
        (NamespaceFormat::Properties, MirrorLayout::Keys) => values,
        (NamespaceFormat::Properties, MirrorLayout::Files) => {
            [(format!("{namespace}.properties"), properties(&values))].into()
        }
        _ => [(namespace.into(), values.remove(NamespaceFormat::CONTENT_KEY).unwrap_or_default())].into(),
    };
    let refused: Vec<_> = entries.keys().filter(|key| !is_valid_key(key)).collect();
    if !refused.is_empty() {
        let message = format!(
            "Kubernetes allows only letters, digits, `-`, `_` and `.` in a key, and namespace {namespace} has {}. Set \
             spec.target.layout to Files.",
            list_keys(refused)
        );
        return Err(Problem::new(reason::INVALID_CONTENT, message));
    }
    for (key, value) in entries {
        data.entry(key).or_insert(value);
    }
    if data.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>() > TARGET_LIMIT {
        let message = format!(
            "With namespace {namespace}, the content is larger than the 1 MiB that a ConfigMap or a Secret can hold. Give \
             the namespaces a mirror each."
        );
        return Err(Problem::new(reason::TOO_LARGE, message));
    }
    Ok(())
}

fn is_valid_key(key: &str) -> bool {
    let is_plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    is_plain && (1..=253).contains(&key.len()) && key != "." && !key.starts_with("..")
}

/// Writes the format of Java's `Properties`, in UTF-8 as Apollo does, and escapes only what a reader would misread.
fn properties(values: &Values) -> String {
    let mut text = String::new();
    for (key, value) in values {
        escape(key, |_, character| " =:#!".contains(character), &mut text);
        text.push('=');
        escape(value, |position, character| position == 0 && character == ' ', &mut text);
        text.push('\n');
    }
    text
}

fn escape(text: &str, is_special: impl Fn(usize, char) -> bool, out: &mut String) {
    for (position, character) in text.char_indices() {
        match character {
            '\n' => out.push_str(r"\n"),
            '\r' => out.push_str(r"\r"),
            '\t' => out.push_str(r"\t"),
            _ if character.is_control() => out.push_str(&format!(r"\u{:04x}", u32::from(character))),
            _ if character == '\\' || is_special(position, character) => out.extend(['\\', character]),
            _ => out.push(character),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn laid_out(layout: MirrorLayout, namespaces: &[(&str, Value)]) -> Result<Value, String> {
        let mut data = Values::new();
        for (name, values) in namespaces {
            add(&mut data, layout, name, from_value(values.clone()).unwrap()).map_err(|problem| problem.reason)?;
        }
        Ok(json!(data))
    }

    #[test]
    fn files_keep_every_value_exact() {
        let items = json!({"#a b=c:": " 中😀 ${x}=#\\\r\n\t\u{c} ", "empty": "", "n": "007"});
        let found =
            laid_out(MirrorLayout::Files, &[("application", items), ("db.yaml", json!({"content": "a: 1\r\n"}))]);
        let file = "\\#a\\ b\\=c\\:=\\ 中😀 ${x}=#\\\\\\r\\n\\t\\u000c \nempty=\nn=007\n";
        assert_eq!(found, Ok(json!({"application.properties": file, "db.yaml": "a: 1\r\n"})));
    }

    #[test]
    fn the_first_namespace_with_a_key_wins() {
        let namespaces = [("a", json!({"k": ""})), ("b", json!({"k": "2", "l": "3"})), ("c.json", json!({}))];
        assert_eq!(laid_out(MirrorLayout::Keys, &namespaces), Ok(json!({"k": "", "l": "3", "c.json": ""})));
    }

    #[test]
    fn what_a_target_cannot_hold_is_refused() {
        for key in ["list[0]", "..data", "中"] {
            assert_eq!(laid_out(MirrorLayout::Keys, &[("a", json!({key: ""}))]), Err(reason::INVALID_CONTENT.into()));
        }
        let of_size =
            |size: usize| laid_out(MirrorLayout::Keys, &[("a", json!({"k": "v".repeat(size - 1)}))]).map(drop);
        assert_eq!([TARGET_LIMIT, TARGET_LIMIT + 1].map(of_size), [Ok(()), Err(reason::TOO_LARGE.into())]);
    }
}
