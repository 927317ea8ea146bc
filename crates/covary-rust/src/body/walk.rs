//! The state of a walk through one function.

use std::collections::HashMap;
use std::ops::Range;

use covary_core::mutation::{Diagnosis, Operator};
use covary_core::names::short_id;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Block, Signature};

use super::variables::Variable;
use super::{Body, Change, Mark, Node, Shape};
use crate::cfg::Cfg;

pub const CONST: &str = "const";
pub const LOGGING: &str = "logging";
pub const PRAGMA: &str = "pragma";
pub const TOO_DEEP: &str = "too_deep";

pub struct Walker<'a> {
    pub text: &'a str,
    pub cfg: &'a Cfg<'a>,
    pub body: Body,
    pub within: Within,
    pub variables: Vec<Variable>,
    /// What may be returned in place of a result.
    pub defaults: Vec<String>,
    /// The body's tokens, each with its place.
    pub words: Vec<(usize, &'a str)>,
    /// Whether a pattern may borrow what it matches.
    pub has_ref: bool,
    occurrences: HashMap<String, usize>,
}

/// What holds for everything in the code at hand.
#[derive(Clone, Default)]
pub struct Within {
    pub node: Option<usize>,
    pub anchor: usize,
    pub mark: Mark,
    pub depth: usize,
    pub muted: Option<&'static str>,
    pub is_error_path: bool,
    /// No switch may be put here.
    pub is_sealed: bool,
    /// Nor any other call.
    pub is_silent: bool,
}

/// What is done with an expression.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Value,
    /// Borrowed for a moment, as by a comparison.
    Read,
    Matched,
    Receiver,
    Borrowed,
    Assigned,
    /// The cast decides the type of a literal, and would not do so through a switch.
    Cast,
}

/// What the compiler's lints would refuse of a changed number.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Care {
    #[default]
    None,
    NotZero,
    NotMore,
    Fixed,
}

/// Where one expression stands.
#[derive(Clone, Copy, Default)]
pub struct At {
    pub role: Role,
    pub care: Care,
    /// What replaces it must bind this tightly.
    pub binds: u8,
    pub is_scope: bool,
    pub is_else: bool,
    pub is_signed: bool,
    /// It is an operand of arithmetic that the compiler works out.
    pub is_folded: bool,
    /// Its type is `()`.
    pub is_unit: bool,
    pub ends_function: bool,
    pub ends_loop: bool,
}

impl At {
    pub fn role(role: Role, binds: u8) -> Self {
        Self { role, binds, ..Self::default() }
    }

    pub fn scope() -> Self {
        Self { is_scope: true, ..Self::default() }
    }

    /// For a branch that gives the expression its value.
    pub fn branch(self) -> Self {
        Self {
            is_unit: self.is_unit,
            ends_function: self.ends_function,
            ends_loop: self.ends_loop,
            ..Self::scope()
        }
    }
}

impl<'a> Walker<'a> {
    pub fn new(text: &'a str, signature: &Signature, block: &Block, cfg: &'a Cfg<'a>) -> Self {
        let mut head = Vec::new();
        let mut words = Vec::new();
        flatten(text, signature.to_token_stream(), &mut head);
        flatten(text, block.to_token_stream(), &mut words);
        let all: Vec<&str> = head.iter().chain(&words).map(|(_, word)| *word).collect();
        let result = signature.output.span().byte_range();
        let is_opaque = head.iter().any(|(place, word)| *word == "impl" && result.contains(place));
        let body = Body {
            range: signature.span().byte_range().start..block.brace_token.span.close().byte_range().end,
            digest: short_id(&[&all.join(" ")]),
            is_unique: is_opaque
                || words.iter().any(|(_, word)| matches!(*word, "impl" | "no_mangle" | "macro_export")),
            ..Body::default()
        };
        let (within, variables, defaults, occurrences) = Default::default();
        Self {
            text,
            cfg,
            body,
            within,
            variables,
            defaults,
            has_ref: all.contains(&"ref"),
            words,
            occurrences,
        }
    }

    /// Undoes afterwards whatever `work` does to `within`.
    pub fn nested(&mut self, work: impl FnOnce(&mut Self)) {
        let outer = self.within.clone();
        work(self);
        self.within = outer;
    }

    /// Forgets afterwards the variables that `work` declares.
    pub fn scoped(&mut self, work: impl FnOnce(&mut Self)) {
        let known = self.variables.len();
        self.nested(work);
        self.variables.truncate(known);
    }

    pub fn open(&mut self, range: Range<usize>, shape: Option<Shape>, is_scope: bool) {
        let shape = shape.filter(|_| !self.within.is_sealed);
        let parent = self.within.node.replace(self.body.nodes.len());
        self.body.nodes.push(Node { range, parent, shape, is_scope, leaks: false });
    }

    pub fn mark(&mut self, range: Range<usize>, shape: Option<Shape>) {
        if !self.within.is_sealed {
            self.within.mark = Mark { range, shape };
        }
    }

    pub fn mute(&mut self, reason: &'static str) {
        self.within.muted.get_or_insert(reason);
    }

    pub fn silence(&mut self) {
        self.within.is_sealed = true;
        self.within.is_silent = true;
    }

    /// Notes a temporary that the node at hand makes.
    pub fn temporary(&mut self) {
        let mut next = self.within.node;
        while let Some(node) = next.map(|node| &mut self.body.nodes[node]).filter(|node| !node.is_scope) {
            node.leaks = true;
            next = node.parent;
        }
    }

    pub fn words_in(&self, range: &Range<usize>) -> impl Iterator<Item = &'a str> {
        let [first, last] =
            [range.start, range.end].map(|edge| self.words.partition_point(|(place, _)| *place < edge));
        self.words[first..last].iter().map(|(_, word)| *word)
    }

    /// Starts a statement, which is known by its tokens outside braces.
    pub fn anchor(&mut self, range: &Range<usize>) {
        let mut depth = 0;
        let mut own = String::new();
        let mut is_simple = true;
        for word in self.words_in(range) {
            match word {
                "{" => depth += 1,
                "}" => depth -= 1,
                ";" if depth > 0 => is_simple = false,
                _ if depth == 0 && word != "," => own.push_str(word),
                _ => {}
            }
        }
        let opens = self
            .words_in(range)
            .next()
            .is_some_and(|word| matches!(word, "if" | "match" | "for" | "while" | "loop"));
        self.body.statements.push((range.clone(), is_simple && !opens));
        let occurrence = self.occurrences.entry(own.clone()).or_default();
        *occurrence += 1;
        self.within.anchor = self.body.anchors.len();
        self.body.anchors.push(format!("{own}.{occurrence}"));
    }

    /// Adds a mutant of the node at hand.
    pub fn offer(
        &mut self,
        operator: Operator,
        range: Range<usize>,
        replacement: &str,
        proof: Option<&'static str>,
    ) {
        let gap = match operator {
            Operator::ConditionalBoundary => Diagnosis::Boundary,
            _ if self.within.is_error_path => Diagnosis::ErrorPath,
            Operator::ConstantReplacement => Diagnosis::Constant,
            _ => Diagnosis::AssertionGap,
        };
        let replacement = spaced(&self.text[..range.start], replacement, &self.text[range.end..]);
        let Within { node, anchor, muted, .. } = self.within;
        let node = node.unwrap_or_default();
        let mark = self.within.mark.clone();
        self.body.changes.push(Change {
            range,
            replacement,
            operator,
            gap,
            proof,
            muted,
            anchor,
            node,
            mark,
        });
    }
}

fn flatten<'a>(text: &'a str, tokens: TokenStream, words: &mut Vec<(usize, &'a str)>) {
    let word = |range: Range<usize>| (range.start, text.get(range).unwrap_or_default());
    for token in tokens {
        match token {
            TokenTree::Group(group) if group.delimiter() != Delimiter::None => {
                words.push(word(group.span_open().byte_range()));
                flatten(text, group.stream(), words);
                words.push(word(group.span_close().byte_range()));
            }
            other => words.push(word(other.span().byte_range())),
        }
    }
}

/// With a space wherever it would otherwise fuse with a neighbour into one token.
fn spaced(before: &str, middle: &str, after: &str) -> String {
    let gap = |left: &str, right: &str| {
        let both = |is: fn(char) -> bool| left.ends_with(is) && right.starts_with(is);
        let fuses = both(|letter| letter.is_alphanumeric() || "_\"'".contains(letter))
            || both(|letter| "+-*/%&|^<>=!".contains(letter));
        if fuses { " " } else { "" }
    };
    if middle.is_empty() {
        gap(before, after).into()
    } else {
        [gap(before, middle), middle, gap(middle, after)].concat()
    }
}
