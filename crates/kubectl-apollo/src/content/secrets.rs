//! Guesses which values are secret, from their keys and their form.

use std::sync::LazyLock;

use regex_lite::Regex;

const WORDS: &str =
    "passw(or)?d|passphrase|pwd|secret|token|credential|(private|api|access|signing|encryption)[-_.]?key";

static KEY: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&format!(r"(?i){WORDS}|(^|[-_.])(pass|sk)$")).ok());
/// A private key, a URL with a login, or a setting such as `password: x` inside a longer text.
static VALUE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let login = r"://[^/\s:@]*:[^/\s@]+@|:[^\s@]+@tcp\(";
    let setting = format!(r#"({WORDS}|\bpass|\bsk)s?["']?\s*[:=>]|(name|key)=["'][^"']*({WORDS})"#);
    Regex::new(&format!("(?i)PRIVATE KEY-----|{login}|{setting}")).ok()
});

pub fn looks_secret(key: &str, value: &str) -> bool {
    let matches = |pattern: &Option<Regex>, text| pattern.as_ref().is_none_or(|pattern| pattern.is_match(text));
    !value.is_empty() && (matches(&KEY, key) || matches(&VALUE, value))
}

#[cfg(test)]
mod tests {
    use super::looks_secret;

    #[test]
    fn keys_and_values_both_give_a_secret_away() {
        for (key, value, expected) in [
            ("spring.datasource.Password", "x", true),
            ("oss.accessKeyId", "x", true),
            ("redis.pass", "x", true),
            ("url", "jdbc:mysql://db/shop?user=a&password=b", true),
            ("url", "amqp://guest:guest@queue/", true),
            ("content", "db:\n  api_key: x\n", true),
            ("content", "<db><password>x</password></db>", true),
            ("content", r#"{"clientSecret": "x"}"#, true),
            ("content", r#"<property name="password" value="x"/>"#, true),
            ("content", "db:\n  pass: x\n", true),
            ("dsn", "root:x@tcp(db:3306)/shop", true),
            ("content", "bypass: true\ntask: a", false),
            ("password", "", false),
            ("bypass", "true", false),
            ("url", "https://example.com:8443/a@b", false),
            ("greeting", "Enter your password here", false),
        ] {
            assert_eq!(looks_secret(key, value), expected, "{key}={value}");
        }
    }
}
