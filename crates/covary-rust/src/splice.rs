//! Puts text into text, and remembers where it went.

use std::ops::Range;

use proc_macro2::{Group, Literal, TokenStream, TokenTree};
use syn::Lit;

/// What a stretch of the woven text is. Functions and changes are given by their places.
#[derive(Clone)]
pub enum Label {
    Piece(usize, String),
    Function(usize),
    Switch(Vec<usize>),
    Arm(usize, usize),
}

pub type Regions = Vec<(Range<usize>, Label)>;

#[derive(Clone, Default)]
pub struct Insert {
    pub range: Range<usize>,
    pub open: String,
    pub close: String,
    /// Whether the text in `range` is dropped.
    pub cuts: bool,
    pub label: Option<Label>,
    /// By their bytes in `close`.
    pub parts: Regions,
}

impl Insert {
    pub fn at(place: usize, text: impl Into<String>) -> Self {
        Self::around(place..place, text, "")
    }

    pub fn around(range: Range<usize>, open: impl Into<String>, close: impl Into<String>) -> Self {
        Self { range, open: open.into(), close: close.into(), ..Self::default() }
    }

    pub fn instead(range: Range<usize>, text: &str) -> Self {
        Self { cuts: true, ..Self::around(range, text, "") }
    }

    pub fn labelled(self, label: Label) -> Self {
        Self { label: Some(label), ..self }
    }
}

/// The inserts must nest. Of two with one range, the earlier is the outer.
pub fn splice(text: &str, range: Range<usize>, inserts: &[Insert]) -> (String, Regions) {
    let mut events = Vec::with_capacity(2 * inserts.len());
    for (place, Insert { range, .. }) in inserts.iter().enumerate() {
        if range.is_empty() {
            events.extend([
                ((range.start, 1, place, 0), place, true),
                ((range.start, 1, place, 1), place, false),
            ]);
        } else {
            events.extend([
                ((range.start, 2, !range.end, place), place, true),
                ((range.end, 0, !range.start, !place), place, false),
            ]);
        }
    }
    events.sort_unstable();
    let mut out = String::new();
    let mut regions = Regions::new();
    let mut cursor = range.start;
    let mut starts = vec![0; inserts.len()];
    for ((position, ..), place, opens) in events {
        let insert = &inserts[place];
        out.push_str(&text[cursor.min(position)..position]);
        cursor = cursor.max(if insert.cuts { insert.range.end } else { position });
        if opens {
            starts[place] = out.len();
            out.push_str(&insert.open);
        } else {
            let base = out.len();
            regions.extend(
                insert.parts.iter().map(|(part, label)| (base + part.start..base + part.end, label.clone())),
            );
            out.push_str(&insert.close);
            regions.extend(insert.label.clone().map(|label| (starts[place]..out.len(), label)));
        }
    }
    out.push_str(&text[cursor..range.end]);
    (out, regions)
}

/// The same code without line breaks.
pub fn one_line(code: String) -> String {
    if !code.contains('\n') {
        return code;
    }
    code.parse().map_or(code, |tokens| escaped(tokens).to_string())
}

fn escaped(tokens: TokenStream) -> TokenStream {
    let escape = |token| match token {
        TokenTree::Group(group) => Group::new(group.delimiter(), escaped(group.stream())).into(),
        TokenTree::Literal(own) if own.to_string().contains('\n') => match Lit::new(own.clone()) {
            Lit::Str(text) => Literal::string(&text.value().replace("\r\n", "\n")).into(),
            Lit::ByteStr(bytes) => Literal::byte_string(&bytes.value()).into(),
            Lit::CStr(text) => Literal::c_string(&text.value()).into(),
            _ => own.into(),
        },
        other => other,
    };
    tokens.into_iter().map(escape).collect()
}
