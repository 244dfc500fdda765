//! Patterns and helpers for text that ends up in Apollo's settings or in the names of objects.
//!
//! Spring expands `${…}` in any value, so addresses and paths have strict patterns. The CRDs enforce these patterns in
//! a spec. A controller that reads such a value from another resource's status must check it again.

use std::sync::LazyLock;

use regex_lite::Regex;
use sha2::{Digest, Sha256};

/// Matches an `http` or `https` URL that has no credentials, query or fragment.
pub const URL_PATTERN: &str = r"^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/*$";
/// Matches the empty string, or an absolute URL path whose segments need no escaping and do not start with a dot.
pub const PATH_PATTERN: &str = r"^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?$";
/// Matches the name of a Kubernetes object, which is a DNS subdomain.
pub const NAME_PATTERN: &str = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";
/// Matches a DNS label, such as the name of a namespace or a port.
pub const LABEL_PATTERN: &str = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$";
/// Matches a DNS name, which may start with the wildcard `*.`.
pub const HOST_PATTERN: &str = r"^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";
/// Matches a key of a Secret.
pub const KEY_PATTERN: &str = r"^[-._a-zA-Z0-9]+$";
/// Matches a container image reference, with or without a tag or digest.
pub const IMAGE_PATTERN: &str = r"^[A-Za-z0-9\[][A-Za-z0-9._:/@+\[\]-]*$";
/// Matches the name of an Apollo environment, such as `PRO`.
pub const ENV_PATTERN: &str = r"^[A-Za-z0-9][A-Za-z0-9_-]*$";
/// Matches an app id, or the name of an Apollo cluster or namespace.
pub const APOLLO_NAME_PATTERN: &str = r"^[A-Za-z0-9_-][A-Za-z0-9_.-]*$";
/// Matches one line of text that contains no `${`, which Spring would expand as a placeholder.
pub const PLAIN_PATTERN: &str = r"^([^$\r\n]|\$+[^${\r\n])*\$*$";

/// Returns whether `text` matches [`URL_PATTERN`], and so is safe to put in Apollo's settings.
pub fn is_url(text: &str) -> bool {
    static URL: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(URL_PATTERN).ok());
    URL.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

/// Returns whether `text` matches a pattern in which each `*` stands for any run of characters.
pub fn matches_wildcard(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1))).is_some()
}

/// Removes the trailing slashes from a URL or a path, because Apollo expects none.
pub fn without_trailing_slash(text: &str) -> &str {
    text.trim_end_matches('/')
}

/// Returns the first ten hexadecimal digits of the SHA-256 hash of `data`, for use in names and revisions. The result
/// must never change, because the names of existing children depend on it. Never publish the digest of an unsalted
/// secret, because it would let anybody test guesses of that secret.
pub fn digest(data: impl AsRef<[u8]>) -> String {
    hex::encode(&Sha256::digest(data.as_ref())[..5])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_leave_no_room_for_placeholders_or_lists() {
        for good in ["http://a.b.svc:8080", "https://x.example.com/apollo/", "http://[fd00::1]:80/a"] {
            assert!(is_url(good), "{good}");
        }
        for bad in ["", "a.b", "http://${X}", "http://a,http://b", "http://u:p@a", "http://a/\"", "http://a\n"] {
            assert!(!is_url(bad), "{bad}");
        }
    }

    #[test]
    fn plain_text_may_have_dollars_but_no_placeholder() {
        let plain = Regex::new(PLAIN_PATTERN).unwrap();
        for good in ["", "$", "a$$b", "(uid={0})", "$(x)", "a$"] {
            assert!(plain.is_match(good), "{good}");
        }
        for bad in ["${x}", "a$${x}", "a\nb"] {
            assert!(!plain.is_match(bad), "{bad}");
        }
    }

    #[test]
    fn the_digest_never_changes_because_child_names_depend_on_it() {
        assert_eq!(digest("abc"), "ba7816bf8f");
    }
}
