//! Keeps text exact in a server-side apply, whose JSON body the API server reads as YAML.

/// Escapes the characters that JSON allows in a string as they are, and that YAML would refuse or take for line breaks.
pub fn escape_for_yaml(request: http::Request<Vec<u8>>) -> http::Request<Vec<u8>> {
    request.map(|json| {
        let mut escaped = String::with_capacity(json.len());
        for character in String::from_utf8_lossy(&json).chars() {
            match character {
                '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                    escaped.push_str(&format!(r"\u{:04x}", u32::from(character)))
                }
                _ => escaped.push(character),
            }
        }
        escaped.into_bytes()
    })
}
