//! What there is to probe and to mutate in one function, as plain data.

mod branches;
mod constants;
mod defaults;
mod expressions;
mod macros;
mod operators;
mod statements;
mod syntax;
mod variables;
mod walk;

use std::ops::Range;

use covary_core::mutation::{Diagnosis, Operator};
use covary_core::value::Value;

use self::walk::Walker;
use crate::cfg::Cfg;
use crate::splice::Insert;

pub use self::constants::literal;
pub use self::walk::PRAGMA;

/// The letters of a probe's text.
const MAX_TEXT: usize = 60;

/// The node that is the whole of the function's body.
pub(super) const WHOLE: usize = 0;

#[derive(Default)]
pub struct Body {
    /// From the signature to the closing brace.
    pub(super) range: Range<usize>,
    pub(super) digest: String,
    /// Whether copies of the body may fail to compile side by side.
    pub(super) is_unique: bool,
    /// Each comes after those that contain it.
    pub(super) nodes: Vec<Node>,
    pub(super) changes: Vec<Change>,
    pub(super) anchors: Vec<String>,
    /// Each one's bytes, and whether it has no blocks of its own.
    pub(super) statements: Vec<(Range<usize>, bool)>,
    pub(super) constants: Vec<(usize, Value)>,
    /// Where functions start, and where the bodies of loops do.
    pub(super) entries: Vec<usize>,
    pub(super) turns: Vec<usize>,
    /// What each is about, and its outcome.
    pub(super) probes: Vec<(Range<usize>, Option<String>)>,
    /// Each with the probe whose number stands for `#` in its text.
    pub(super) probing: Vec<(usize, Insert)>,
}

/// How a switch between the original and its mutants is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Expression,
    Statements,
    /// Before a function's tail, with arms that return.
    Exit,
}

pub(super) struct Node {
    pub range: Range<usize>,
    pub parent: Option<usize>,
    /// `None` if no switch can stand in its place.
    pub shape: Option<Shape>,
    /// Whether the temporaries in it are dropped at its end.
    pub is_scope: bool,
    /// Whether a switch in its place would drop a temporary too early.
    pub leaks: bool,
}

/// Code that runs whole or not at all, so that its start can record coverage for the sites in it.
#[derive(Clone, Default)]
pub(super) struct Mark {
    pub range: Range<usize>,
    /// `None` for a statement, before which another can simply be put.
    pub shape: Option<Shape>,
}

pub(super) struct Change {
    pub range: Range<usize>,
    pub replacement: String,
    pub operator: Operator,
    pub gap: Diagnosis,
    pub proof: Option<&'static str>,
    /// Why it is left out.
    pub muted: Option<&'static str>,
    pub anchor: usize,
    pub node: usize,
    pub mark: Mark,
}

impl Body {
    /// `text` is that of the whole file.
    pub fn of(
        text: &str,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        block: &syn::Block,
        cfg: &Cfg,
    ) -> Self {
        let mut walker = Walker::new(text, signature, block, cfg);
        walker.function(attributes, signature, block);
        walker.body.changes.sort_by_key(|change| change.node);
        walker.body
    }

    /// The nodes that may hold the change's switch, best first.
    pub(super) fn hosts(&self, change: usize) -> Vec<usize> {
        let around = std::iter::successors(Some(self.changes[change].node), |node| self.nodes[*node].parent);
        let able = around.filter(|node| self.nodes[*node].shape.is_some());
        let mut exact = able.clone().filter(|node| !self.nodes[*node].leaks);
        let first = exact.next();
        let statement = exact.find(|node| self.nodes[*node].shape == Some(Shape::Statements));
        let last_resort = able.take(1).find(|node| self.nodes[*node].leaks);
        let mut hosts: Vec<usize> =
            [first, statement, Some(WHOLE), last_resort].into_iter().flatten().collect();
        hosts.dedup();
        hosts
    }
}

pub(super) fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// As the text of a probe.
pub fn shortened(code: &str) -> String {
    let line = code.lines().next().unwrap_or_default().trim();
    line.char_indices().nth(MAX_TEXT).map_or(line.into(), |(end, _)| format!("{}...", &line[..end]))
}
