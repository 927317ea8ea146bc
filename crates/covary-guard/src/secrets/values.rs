//! Tells the values that may be secrets from ordinary ones, such as a locale, a path or a version.

use std::path::Path;

/// The words and the parts of words that mark a name as that of a secret.
const SECRET_WORDS: [&str; 9] = ["key", "pass", "pin", "pw", "pwd", "auth", "salt", "sig", "otp"];
const SECRET_PARTS: [&str; 9] = [
    "token",
    "secret",
    "passw",
    "passphrase",
    "credential",
    "apikey",
    "authorization",
    "cookie",
    "signature",
];
/// The starts of names that describe the system or a build.
const ORDINARY_NAMES: [&str; 20] = [
    "LANG",
    "LC_",
    "TZ",
    "TERM",
    "COLORTERM",
    "LS_COLORS",
    "LOGNAME",
    "HOSTNAME",
    "EDITOR",
    "XDG_",
    "PYTHON",
    "PYTEST_",
    "PYENV_",
    "CONDA_",
    "CARGO_",
    "RUST",
    "GITHUB_",
    "RUNNER_",
    "SLURM_",
    "CI_",
];
const SWITCHES: [&str; 7] = ["true", "false", "none", "null", "auto", "enabled", "disabled"];
/// The least bytes of a secret whose name marks it as one, and of any other.
const MIN_NAMED: usize = 4;
const MIN_UNNAMED: usize = 8;
const MAX_WORD: usize = 14;
const MAX_DIGITS: usize = 11;
const SOURCE_ENDINGS: [&str; 3] = ["py", "rs", "cs"];
const COMPILED_ENDINGS: [&str; 7] = ["pyc", "so", "dll", "a", "o", "rlib", "mo"];

pub struct Secret {
    pub text: String,
    /// Whether both its name and its look say so.
    pub is_key: bool,
}

pub fn in_setting(name: &str, value: &str) -> Vec<Secret> {
    let value = value.trim();
    let is_named = names_a_secret(name);
    if let Some((_, address)) = value.split_once("://").filter(|(scheme, _)| is_scheme(scheme)) {
        return in_address(address);
    }
    if let Some((_, credentials)) =
        value.split_once(' ').filter(|(scheme, _)| ["Bearer", "Basic", "Token"].contains(scheme))
    {
        return in_setting("token", credentials);
    }
    let is_ordinary = if is_named {
        value.len() < MIN_NAMED
            || SWITCHES.iter().any(|switch| value.eq_ignore_ascii_case(switch))
            || (value.starts_with('/') && Path::new(value).exists())
            || (name.to_lowercase().contains("tokens") && is_number(value))
    } else {
        value.len() < MIN_UNNAMED
            || name == "USER"
            || ORDINARY_NAMES.iter().any(|start| name.starts_with(start))
            || [is_word, is_number, is_locale, is_path].iter().any(|test| test(value))
    };
    if is_ordinary {
        return vec![];
    }
    let looks_made_up = value.len() >= MIN_UNNAMED && !is_word(value) && !is_number(value);
    vec![Secret { text: value.into(), is_key: is_named && looks_made_up }]
}

/// Of a URL, the host is no secret, but the password is, and a step of the path or an argument may be.
fn in_address(address: &str) -> Vec<Secret> {
    let (credentials, place) = address.rsplit_once('@').unwrap_or(("", address));
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let steps =
        place.split(['/', '?', '&', ';', '#']).skip(1).map(|step| step.split_once('=').unwrap_or(("", step)));
    let parts = [("", user), ("password", password)].into_iter().chain(steps);
    parts.flat_map(|(name, value)| in_setting(name, value)).collect()
}

/// Its quoted texts, and unless it is source, what stands after a name or alone on a line.
pub fn in_file(path: &Path, text: &str) -> Vec<Secret> {
    let ends_in =
        |endings: &[&str]| path.extension().is_some_and(|own| endings.iter().any(|ending| own == *ending));
    if ends_in(&COMPILED_ENDINGS) || text.starts_with("\u{7f}ELF") {
        return vec![];
    }
    let is_source = ends_in(&SOURCE_ENDINGS) || text.starts_with("#!");
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    // In these, an apostrophe starts a lifetime or a single letter.
    let quotes: &[char] = if ends_in(&["rs", "cs"]) { &['"'] } else { &['"', '\''] };
    let mut secrets = Vec::new();
    for line in text.split(|letter: char| (letter.is_control() && letter != '\t') || letter == '\u{fffd}') {
        let line = line.trim();
        let quoted = quoted_settings(line, quotes);
        secrets.extend(quoted.iter().flat_map(|(name, value)| in_setting(name, value)));
        let (name, value) = line.split_once(['=', ':']).unwrap_or((&file_name, line));
        if is_source {
            if is_number(value.trim()) {
                secrets.extend(in_setting(name, value));
            } else if is_encoded(line) {
                secrets.extend(in_setting("", line));
            }
        } else if quoted.is_empty() && !line.starts_with(['#', '[']) {
            let value =
                if value.starts_with("//") || value.trim_matches('=').is_empty() { line } else { value };
            secrets.extend(in_setting(name, value.split(" #").next().unwrap_or(value)));
            // A table has values side by side, and `.netrc` has each after its name.
            let words: Vec<&str> = value.split([' ', '\t', ',', ':']).collect();
            let names = [""].into_iter().chain(words.iter().copied());
            secrets.extend(names.zip(&words).flat_map(|(name, word)| in_setting(name, word)));
        }
    }
    secrets
}

/// Each quoted text that is not itself a name, with the name before it.
fn quoted_settings<'a>(line: &'a str, quotes: &[char]) -> Vec<(&'a str, &'a str)> {
    let mut settings = Vec::new();
    let mut name = "";
    let mut rest = line;
    while let Some(start) = rest.find(quotes) {
        // A text may go on in the next line.
        let rest_of_line = (&rest[start + 1..], "");
        let (inside, after) = rest_of_line.0.split_once(&rest[start..=start]).unwrap_or(rest_of_line);
        if rest[..start].contains(char::is_alphabetic) {
            name = &rest[..start];
        }
        if after.trim_start().starts_with([':', '=']) {
            name = inside;
        } else {
            settings.push((name, inside));
        }
        rest = after;
    }
    settings
}

fn names_a_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    name.split(|letter: char| !letter.is_alphabetic()).any(|word| SECRET_WORDS.contains(&word))
        || SECRET_PARTS.iter().any(|part| name.contains(part))
}

/// As a line of a key is, in a text of several lines.
fn is_encoded(line: &str) -> bool {
    line.len() > MAX_WORD
        && line.contains(|letter: char| letter.is_ascii_digit())
        && line.chars().all(|letter| letter.is_ascii_alphanumeric() || "+/=-_".contains(letter))
}

fn is_scheme(text: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_alphabetic() || "+23".contains(letter))
}

fn is_word(text: &str) -> bool {
    let all = |test: fn(char) -> bool| text.chars().skip(1).all(test);
    text.len() <= MAX_WORD
        && text.starts_with(char::is_alphabetic)
        && (all(char::is_lowercase) || all(char::is_uppercase))
}

/// Or a version, a date, or an address and a port.
fn is_number(text: &str) -> bool {
    text.split(['.', ':', '-'])
        .all(|part| part.len() <= MAX_DIGITS && part.bytes().all(|byte| byte.is_ascii_digit()))
        && text.matches('-').count() <= 2
}

/// Or a time zone.
fn is_locale(text: &str) -> bool {
    let name = text.split(['.', '@']).next().unwrap_or(text).as_bytes();
    matches!(name, [b'a'..=b'z', b'a'..=b'z', b'_' | b'-', b'A'..=b'Z', b'A'..=b'Z'])
        || text.split_once('/').is_some_and(|(region, city)| {
            [region]
                .into_iter()
                .chain(city.split('_'))
                .all(|word| is_word(word) && word.starts_with(char::is_uppercase))
        })
}

fn is_path(text: &str) -> bool {
    ["/", "./", "../", "~/"].iter().any(|start| text.starts_with(start)) || Path::new(text).exists()
}
