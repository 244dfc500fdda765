//! Describes changes to an app or to a release, in the manner of a unified diff. Nothing in this module does I/O.

use apollo_api::{KeyDrift, NamespaceFormat};
use apollo_client::{App, Values};
use config_operator::app::AppStep;
use similar::TextDiff;

/// Lists the lines that turn `old` into `new`. A key for which `hides` is true with either value shows neither.
pub fn of_release(namespace: &str, old: &Values, new: &Values, hides: impl Fn(&str, &str) -> bool) -> Vec<String> {
    let mut lines = Vec::new();
    for changed in config_operator::config::drift(old, new) {
        let (key, values) = (&changed.key, [('-', old.get(&changed.key)), ('+', new.get(&changed.key))]);
        let is_hidden = values.iter().any(|(_, value)| value.is_some_and(|value| hides(key, value)));
        let [old, new] = values.map(|(_, value)| value.map_or("", String::as_str));
        if NamespaceFormat::of(namespace) != NamespaceFormat::Properties && !is_hidden && old != new {
            let diff = TextDiff::from_lines(old, new).unified_diff().to_string();
            // A carriage return would otherwise be an invisible difference, and an escape could drive the terminal.
            let visible =
                |it: char| if it.is_control() && it != '\t' { it.escape_default().to_string() } else { it.into() };
            lines.extend(diff.split_terminator('\n').map(|line| line.chars().map(visible).collect()));
        } else {
            let shown = |value: &String| if is_hidden { "(hidden)".into() } else { format!("{value:?}") };
            lines.extend(
                values
                    .iter()
                    .filter_map(|(sign, value)| Some(format!("{sign}{} = {}", key.escape_debug(), shown((*value)?)))),
            );
        }
    }
    lines
}

/// Names the keys that change, without their values.
pub fn summary(drift: &[KeyDrift]) -> String {
    let part = |(difference, verb): (&str, &str)| {
        let keys: Vec<_> =
            drift.iter().filter(|it| it.difference == difference).map(|it| it.key.escape_debug().to_string()).collect();
        (!keys.is_empty()).then(|| format!("{verb} {}", keys.join(", ")))
    };
    let parts: Vec<_> =
        [("Missing", "adds"), ("Changed", "changes"), ("Extra", "removes")].into_iter().filter_map(part).collect();
    if parts.is_empty() { "no change".into() } else { parts.join("; ") }
}

/// `before` is the app as Apollo has it now, if it does.
pub fn of_app(before: Option<&App>, steps: &[AppStep]) -> Vec<String> {
    let details = |app: &App| {
        format!(
            "app {}: {:?}, owner {} <{}>, organization {} ({})",
            app.app_id, app.name, app.owner_name, app.owner_email, app.org_id, app.org_name
        )
    };
    let lines = steps.iter().flat_map(|step| match step {
        AppStep::Create(app) => vec![format!("+app {}", app.app_id)],
        AppStep::Update(app) => {
            before.map(|it| format!("-{}", details(it))).into_iter().chain([format!("+{}", details(app))]).collect()
        }
        AppStep::CreateCluster(name) => vec![format!("+cluster {name}")],
        AppStep::DefineNamespace(it) => {
            vec![format!("+{}namespace {}", if it.is_public { "public " } else { "" }, it.name)]
        }
    });
    lines.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn lines(namespace: &str, old: Value, new: Value) -> String {
        let hides = |_: &str, value: &str| value.contains("secret");
        of_release(namespace, &from_value(old).unwrap(), &from_value(new).unwrap(), hides).join("\n")
    }

    #[test]
    fn keys_and_texts_show_their_changes_and_a_secret_shows_neither_value() {
        let (old, new) =
            (json!({"a": "1", "b": "same", "c": "", "d": "plain"}), json!({"a": "2\n", "b": "same", "d": "secret"}));
        assert_eq!(
            lines("application", old, new),
            "-a = \"1\"\n+a = \"2\\n\"\n-c = \"\"\n-d = (hidden)\n+d = (hidden)"
        );
        let text = |text: &str| json!({"content": text});
        assert_eq!(
            lines("a.yaml", text("a: 1\nb: 2\n"), text("a: 1\nb: 2\r\n")),
            "@@ -1,2 +1,2 @@\n a: 1\n-b: 2\n+b: 2\\r"
        );
        assert_eq!(lines("a.yaml", text("secret"), text("b")), "-content = (hidden)\n+content = (hidden)");
        assert_eq!(lines("a.txt", json!({}), text("")), "+content = \"\"");
    }
}
