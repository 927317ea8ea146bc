//! The questions that rows ask of a target.

use crate::catalog::{Collection, Kind, Type};
use crate::infer::law_builder::LawBuilder;
use crate::names::{last_part, words};
use crate::value::Op;

/// A class or a method that speaks of these does not mean to be quite like the built-in collection.
const DEPARTURES: [&str; 24] = [
    "cache",
    "evict",
    "expir",
    "sorted",
    "multi",
    "insensitive",
    "normali",
    "default",
    "unique",
    "bidirection",
    "invert",
    "limit",
    "bounded",
    "maxlen",
    "unlike",
    "instead",
    "convert",
    "interval",
    "range",
    "count",
    "lazy",
    "nested",
    "chain",
    "wrap",
];
/// A sentence with one of these states something only for some calls, or asks it of the caller.
const HEDGES: [&str; 16] = [
    "if", "when", "unless", "whether", "must", "should", "assumes", "assume", "assumed", "expects",
    "optional", "default", "param", "true", "may", "except",
];
const NEGATIONS: [&str; 5] = ["not", "no", "non", "never", "t"];

impl LawBuilder<'_> {
    pub(super) fn is(&self, op: Op) -> bool {
        self.target.kind == Kind::Operator(op)
    }

    /// Whether it is this operator, and answers yes or no.
    pub(super) fn decides(&self, op: Op) -> bool {
        self.is(op) && self.profile.returns == Type::Bool
    }

    /// Whether its class defines this operator too. A comparison that builds an object, as a query's does, is none.
    pub(super) fn has(&self, op: Op) -> bool {
        let builds = |id| {
            op.is_comparison() && self.profiles.get(&id).is_some_and(|own| own.returns.class().is_some())
        };
        self.derives(op)
            || self
                .world
                .catalog
                .operator(op, self.target.class.as_deref(), None)
                .is_some_and(|id| !builds(id))
    }

    /// Whether the language has written this operator for its class.
    pub(super) fn derives(&self, op: Op) -> bool {
        let class = self.target.class.as_ref().and_then(|class| self.world.catalog.class(class));
        class.is_some_and(|own| own.operators.contains(&op))
    }

    /// Whether it is a method of one of these names, with so many arguments.
    pub(super) fn is_method(&self, names: &[&str], arguments: usize) -> bool {
        self.target.has_receiver()
            && names.contains(&self.target.name())
            && self.params().count() == arguments + 1
    }

    /// Whether it says with -1, 0 or 1 how its object compares with another of the class.
    pub(super) fn ranks(&self) -> bool {
        self.is_method(&["cmp", "partial_cmp"], 1) && self.ty(0) == self.ty(1)
    }

    pub(super) fn has_member(&self, name: &str) -> bool {
        self.target.class.as_ref().is_some_and(|class| self.world.catalog.member(class, name).is_some())
    }

    /// Whether it is named as reading text, and nothing says that it passes over what it does not understand.
    pub(super) fn parses(&self) -> bool {
        let doc = self.target.doc.to_lowercase();
        let is_text = |ty: &Type| matches!(ty, Type::Str(..));
        matches!(self.target.name(), "from_str" | "from_string" | "parse" | "decode")
            && !self.target.has_receiver()
            && self.views(0).iter().any(is_text)
            && self.passes_no_option()
            && !["prefix", "ignor", "lenient", "fuzzy", "search", "remain", "rest of"]
                .iter()
                .any(|word| doc.contains(word))
    }

    /// Whether its objects can be listed, and are not used up by that.
    pub(super) fn can_list(&self) -> bool {
        let class = self.target.class.as_deref().unwrap_or_default();
        let catalog = self.world.catalog;
        (self.has(Op::Iter) || catalog.collection(class).is_some())
            && catalog.member(class, "__next__").is_none()
    }

    pub(super) fn collection(&self) -> Option<Collection> {
        self.world.catalog.collection(self.target.class.as_deref()?).filter(|_| self.target.has_receiver())
    }

    /// Whether it is one of these methods of such a collection, with so many arguments, and nothing says that it differs.
    pub(super) fn is_member(&self, kind: Collection, names: &[&str], arguments: usize) -> bool {
        let class = self.target.class.as_deref().unwrap_or_default();
        let says_otherwise = || {
            let lineage = self.world.catalog.lineage(class);
            let texts = lineage.iter().flat_map(|own| [last_part(&own.path), summary(&own.doc)]);
            let text = String::from_iter(texts.chain([summary(&self.target.doc)])).to_lowercase();
            DEPARTURES.iter().any(|word| text.contains(word))
        };
        self.collection() == Some(kind)
            && names.contains(&self.target.name())
            && self.params().count() == arguments + 1
            && !says_otherwise()
    }

    /// The same for one that changes the collection.
    pub(super) fn is_step(&self, kind: Collection, names: &[&str], arguments: usize) -> bool {
        self.profile.changes_first && self.is_member(kind, names, arguments)
    }

    pub(super) fn passes_no_option(&self) -> bool {
        let is_option = |param: usize| self.target.params[param].optional && param > 0;
        !self.params().any(is_option)
    }

    /// What follows one of these phrases, in a sentence of its docs that states it outright.
    pub(super) fn stated(&self, phrases: &[&str]) -> Option<String> {
        let doc =
            self.target.doc.to_lowercase().replace(":param", "\n\nparam").replace(":return", "\n\nreturn");
        let sentences =
            doc.split("\n\n").flat_map(|part| part.split_inclusive(". ")).flat_map(|part| part.split(".\n"));
        let mut sentences = sentences.filter(|own| !own.contains(">>>")).map(words);
        sentences.find_map(|all| {
            let sentence = format!(" {} ", all.join(" "));
            let (before, after) =
                phrases.iter().find_map(|phrase| sentence.split_once(&format!(" {phrase} ")))?;
            let is_denied = before.split(' ').any(|word| NEGATIONS.contains(&word));
            (!is_denied && !all.iter().any(|word| HEDGES.contains(&word.as_str()))).then(|| after.to_owned())
        })
    }

    /// Whether its docs state one of these phrases of the call without options.
    pub(super) fn says(&self, phrases: &[&str]) -> bool {
        self.passes_no_option() && self.stated(phrases).is_some()
    }

    pub fn is_named(&self, meanings: &[&str]) -> bool {
        words(self.target.name()).iter().any(|word| meanings.contains(&word.as_str()))
    }

    /// How many of the parameters in play take such a value.
    pub(super) fn count(&self, test: fn(&Type) -> bool) -> usize {
        self.params().filter(|param| self.views(*param).iter().any(test)).count()
    }
}

/// The first paragraph.
fn summary(doc: &str) -> &str {
    doc.trim_start().split("\n\n").next().unwrap_or_default()
}
