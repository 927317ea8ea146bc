//! The law language: text to tree, tree to typed law, and law to verdict.

mod arithmetic;
mod builtins;
mod compare;
mod compile;
mod condition;
mod derive;
mod eval;
mod expr;
mod grids;
mod intake;
mod lambda;
mod literal;
mod misfit;
mod narrowing;
mod origins;
mod outline;
mod parse;
mod partial_eval;
mod reach;
mod resolve;
mod spatial;
mod type_text;
mod typer;
mod verdict;

pub use builtins::names as builtin_names;
pub use compare::agree;
pub use compile::{Law, LawError, LawKind, Spec, SpecField, Variable};
pub use condition::Condition;
pub use derive::{Derived, derive};
pub use literal::{integer as parse_integer, made_by as value_made_by, parse_call, parse_value};
pub use misfit::{DeadEnd, inputs_lines, why_discarded};
pub use partial_eval::partially_evaluate;
pub use resolve::Namespace;
pub use type_text::{parse_hint, parse_type, write_type};
pub use typer::SEEDS;
pub use verdict::{
    Discard, Judged, Observed, Owner, Planned, Trial, Verdict, judge, plan_source_call, unrelated_pair_holds,
};
