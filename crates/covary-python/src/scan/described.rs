//! The type that a docstring gives a parameter, in the styles of NumPy, Google and Sphinx.

use super::hints::Hint;

const PLAIN_NAMES: [(&str, &str); 9] = [
    ("string", "str"),
    ("strings", "str"),
    ("integer", "int"),
    ("integers", "int"),
    ("ints", "int"),
    ("floats", "float"),
    ("number", "Number"),
    ("boolean", "bool"),
    ("sequence", "list"),
];

pub fn described(doc: &str, param: &str) -> Hint {
    let text = doc.lines().find_map(|line| type_text(line.trim(), param)).unwrap_or_default();
    let text =
        text.split(", optional").next().unwrap_or_default().split(", default").next().unwrap_or_default();
    let written = text.replace('`', "").split(" or ").map(as_hint).collect::<Vec<_>>().join(" | ");
    ruff_python_parser::parse_expression(&written)
        .map_or(Hint::Absent, |parsed| Hint::read(&parsed.syntax().body))
}

fn type_text<'a>(line: &'a str, param: &str) -> Option<&'a str> {
    let is_param = |name: &str| name.trim().trim_start_matches('*') == param;
    if let Some((name, text)) = line.strip_prefix(":type ").and_then(|rest| rest.split_once(':')) {
        return is_param(name).then_some(text.trim());
    } else if let Some((head, _)) = line.strip_prefix(":param ").and_then(|rest| rest.split_once(':')) {
        return head.rsplit_once(' ').filter(|(_, name)| is_param(name)).map(|(text, _)| text);
    } else if let Some((names, text)) = line.split_once(" : ") {
        return names.split(',').any(is_param).then_some(text);
    }
    let (name, text) = line.split_once("):")?.0.split_once('(')?;
    is_param(name).then_some(text)
}

/// `list of strings` is `list[str]`.
fn as_hint(text: &str) -> String {
    let plain = |word: &str| {
        PLAIN_NAMES.iter().find(|(own, _)| *own == word).map_or(word, |(_, name)| name).to_owned()
    };
    match text.trim().split_once(" of ") {
        Some(("tuple", part)) => format!("tuple[{}, ...]", as_hint(part)),
        Some((whole, part)) => format!("{}[{}]", plain(whole), as_hint(part)),
        None => plain(text.trim()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_style_gives_the_same_type() {
        let expected = format!("{:?}", described("xs : list[str]", "xs"));
        assert!(expected.contains("list") && expected.contains("str"));
        for doc in [
            "Text.\n\n  n, xs : sequence of strings, optional\n",
            "Args:\n    xs (list of str): the words",
            ":param xs: the words\n:type xs: `list of str`",
            ":param list[str] xs: the words",
        ] {
            assert_eq!(format!("{:?}", described(doc, "xs")), expected, "{doc}");
        }
        assert!(matches!(described("xs : whatever you like", "xs"), Hint::Absent));
    }
}
