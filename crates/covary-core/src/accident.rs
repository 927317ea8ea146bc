//! A single call that went wrong, as a suspect.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::catalog::{Catalog, Input, TargetId};
use crate::document::{
    CandidateEntry, CandidateStatus, Claim, Counterexample, Counts, Finding, Grounds, Line, Origin,
};
use crate::evidence::{Paste, listed, to_json};
use crate::law::{LawKind, Spec, Verdict};
use crate::value::print::{Printer, atom};
use crate::value::{Raised, Value};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Accident {
    pub input: Input,
    pub outcome: Mishap,
    pub grounds: Grounds,
    pub plainness: f64,
    /// A call much like it that returned.
    pub neighbour: Option<(Input, Value)>,
    pub trials: Counts,
    pub is_lazy: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Mishap {
    Raised(Raised),
    /// A result that its hint rules out.
    Returned(Value),
    Endless,
}

/// What the errors of one fault have in common, whichever target was called.
pub fn mark_of(error: &Raised, target: TargetId) -> String {
    match &error.site {
        Some(site) => format!("{} at {}", error.class(), site.place),
        None => {
            format!("{} in {target}: {}", error.class(), String::from_iter(error.message.chars().take(12)))
        }
    }
}

impl Accident {
    /// Nothing, if its law is among the `saved` claims.
    pub fn finding(
        &self,
        id: TargetId,
        saved: &[(String, bool)],
        catalog: &Catalog,
        paste: Paste,
    ) -> Option<Finding> {
        let target = &catalog.targets[id];
        let name = |path: &str| catalog.name_in(&target.module, path);
        let printer = Printer(&name);
        let input = target.without_defaults(&self.input);
        let call = Arc::new(target.call(&input));
        let text = printer.call(&call);
        let line = |label: &str, text: String| Line { label: label.into(), text };
        let (title, law, verdict, mark, mut lines) = match &self.outcome {
            Mishap::Endless => (
                "it comes to an end".to_owned(),
                format!("accepts({text})"),
                Verdict::Crashed,
                format!("endless loop of {}", target.id),
                vec![line("source", format!("{text} was still looping when it was stopped"))],
            ),
            Mishap::Returned(result) => (
                "its result fits its hint".to_owned(),
                format!("{} != {}", atom(&text), printer.expr(result)),
                Verdict::WrongValue,
                format!("hint of {}", target.id),
                vec![line("source", format!("{text} = {}", printer.shown(result)))],
            ),
            Mishap::Raised(error) => {
                let what = crate::value::Outcome::Raised(error.clone()).describe();
                let place = error.site.iter().filter(|site| !site.place.is_empty());
                let lines = place.map(|site| line("raised at", site.place.to_string()));
                (
                    format!("it lets no {} escape", error.class()),
                    format!("accepts({text})"),
                    Verdict::Crashed,
                    mark_of(error, id),
                    [line("source", format!("{text} {what}"))].into_iter().chain(lines).collect(),
                )
            }
        };
        lines.extend(self.neighbour.iter().map(|(input, result)| {
            let call = printer.call(&target.call(&target.without_defaults(input)));
            line("whereas", format!("{call} = {}", printer.shown(result)))
        }));
        let spec = Spec { law, ..Spec::default() };
        if saved.iter().any(|(claim, _)| *claim == spec.claim()) {
            return None;
        }
        let arguments = target.params.iter().zip(&input);
        let inputs = arguments
            .filter_map(|(param, value)| Some((param.name.clone(), to_json(value.as_ref()?, &printer))));
        let counterexample = Counterexample {
            verdict,
            inputs: inputs.collect(),
            source: Json::Null,
            follow_up: if let Mishap::Returned(result) = &self.outcome {
                to_json(result, &printer)
            } else {
                Json::Null
            },
            lines,
            paste: Some(paste(&[if self.is_lazy { listed(&call) } else { call }])),
        };
        let claim = Claim {
            id: spec.id(&target.module),
            name: title,
            target: target.id.clone(),
            law: spec.law,
            kind: Some(LawKind::Predicate),
            trials: self.trials,
            counterexample: Some(counterexample),
            ..Claim::default()
        };
        let mut finding =
            Finding::new(CandidateEntry::new(claim, Origin::Inferred, CandidateStatus::Suspect));
        finding.suspect(self.grounds, self.plainness, mark);
        Some(finding)
    }
}
