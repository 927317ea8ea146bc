//! Working with identifiers: suggestions, words, and ids.

pub fn last_part(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// Whether a law can use this text as a name.
pub fn is_name(text: &str) -> bool {
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_plain
        && !text.starts_with("__")
        && ruff_python_parser::parse_expression(text).is_ok_and(|own| own.expr().is_name_expr())
}

/// The words of some code that may be names.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The known name that `name` is most likely a typo of.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = name.to_lowercase();
    let allowed = name.chars().count().div_ceil(3);
    known
        .into_iter()
        .filter(|other| *other != name)
        .map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other))
        .filter(|(distance, other)| {
            let abbreviates =
                name.len().min(other.len()) >= 3 && (other.starts_with(name) || name.starts_with(other));
            (*distance <= allowed && *distance < name.chars().count()) || abbreviates
        })
        .min()
        .map(|(_, other)| other)
}

pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(name, known).map(|other| format!("did you mean `{other}`?"))
}

/// The lower-case words of a snake_case or CamelCase name.
pub fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower = false;
    for letter in name.chars() {
        if !letter.is_alphanumeric() || (letter.is_uppercase() && after_lower) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
        after_lower = letter.is_lowercase();
    }
    words.retain(|word| !word.is_empty());
    words
}

/// A short hash of `parts` that is the same on every machine and in every release.
pub fn short_id(parts: &[&str]) -> String {
    stable_hash(parts).to_hex()[..10].to_owned()
}

pub fn stable_hash(parts: &[&str]) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part.as_bytes()).update(&[0]);
    }
    hasher.finalize()
}

/// `1 trial`, `2 trials`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Two texts, cut to `most` characters round where they part.
pub fn around_difference(texts: [String; 2], most: usize) -> [String; 2] {
    let alike = texts[0].chars().zip(texts[1].chars()).take_while(|(a, b)| a == b).count();
    let fits = texts.iter().all(|text| text.chars().count() <= most);
    let skipped = if !fits && alike > most / 2 { alike - most / 4 } else { 0 };
    texts.map(|text| {
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        let kept = String::from_iter(text.chars().skip(skipped).take(most));
        format!("{}{kept}{}", dots(skipped > 0), dots(text.chars().count() > skipped + most))
    })
}
