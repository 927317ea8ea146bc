//! What goes to a service in headers and in its URL. It counts as secret from then on, since the service may echo it.

use base64::prelude::{BASE64_STANDARD, Engine};
use covary_guard::secrets;
use percent_encoding::percent_decode_str;

/// These say what a message is, and not who sends it.
const PUBLIC_HEADERS: [&str; 3] = ["accept", "content-", "user-agent"];

fn keep_secret(value: &str) {
    secrets::add("secret", value);
    secrets::add("secret", &percent_decode_str(value).decode_utf8_lossy());
}

pub fn note_query(query: &str) {
    for (name, value) in query.split('&').map(|pair| pair.split_once('=').unwrap_or(("", pair))) {
        secrets::add(name, value);
        secrets::add(name, &percent_decode_str(&value.replace('+', " ")).decode_utf8_lossy());
    }
}

/// The value of `Authorization` for the `user:password` of a URL.
pub fn basic(credentials: &str) -> String {
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let token = BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(&format!("{user}:{password}"))));
    [user, password, &token].into_iter().for_each(keep_secret);
    format!("Basic {token}")
}

/// Replaces `${NAME}` and `$NAME` from the environment. Any other `$` stays.
pub fn header_value(header: &str, template: &str) -> Result<String, String> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_name = |name: &str| name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_word);
    let mut pieces = template.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = match piece.strip_prefix('{') {
            Some(braced) => braced
                .split_once('}')
                .filter(|(name, _)| is_name(name))
                .ok_or("has a `${` that is not of the form `${NAME}`")?,
            None => piece.split_at(piece.find(|c| !is_word(c)).unwrap_or(piece.len())),
        };
        if !is_name(name) {
            text.extend(["$", piece]);
            continue;
        }
        let value = std::env::var_os(name).ok_or(format!("needs the variable {name}, which is not set"))?;
        let value = value.to_str().map(str::trim).filter(|value| !value.contains(char::is_control));
        let value =
            value.ok_or(format!("needs the variable {name}, which has a character that is not allowed"))?;
        keep_secret(value);
        text.extend([value, rest]);
    }
    if !PUBLIC_HEADERS.iter().any(|start| header.to_lowercase().starts_with(start)) {
        secrets::add(header, &text);
        // A cookie has several values.
        text.split(';')
            .filter_map(|part| part.split_once('='))
            .for_each(|(name, value)| secrets::add(name, value));
    }
    Ok(text)
}

/// The start of an answer. It is cut last, so that no part of a secret is left.
pub fn excerpt(answer: &[u8]) -> String {
    super::answer::excerpt(secrets::hide(&String::from_utf8_lossy(answer)).as_bytes())
}
