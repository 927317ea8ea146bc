//! What a row of the tables is, and how it becomes proposals.

use crate::catalog::Type;
use crate::document::Grounds;
use crate::infer::law_builder::{Change, LawBuilder, Proposal};
use crate::value::print::{atom, fill};

/// How much a maintainer cares for a promised law that holds.
const WORTH: i32 = 76;

type Applies = fn(&LawBuilder) -> bool;

pub struct Promise {
    pub name: &'static str,
    grounds: Grounds,
    applies: Applies,
    law: Claim,
    when: Option<&'static str>,
    cases: fn(&LawBuilder) -> Vec<Case>,
    is_check: bool,
    is_tentative: bool,
    /// Rows with one mark are taken to fail for one fault, in whichever member of a class.
    mark: Option<&'static str>,
}

enum Claim {
    /// `{call}` is the target's call, and `{a}`, `{x}` and `{y}` are its first three arguments. `{b}` and `{c}` are further
    /// values like `{a}`, and `{x2}` and `{y2}` like those. `$name` is a built-in.
    Written(&'static str),
    /// One that another family proposes, by its topic and its effect. A `*`, or else the end, stands for any text.
    Proposed(&'static str, &'static str),
}

/// One use of a row: texts for its further holes, and types for variables.
#[derive(Default)]
pub struct Case {
    pub holes: Vec<(&'static str, String)>,
    pub given: Vec<(String, Type)>,
}

impl Case {
    pub fn of<const N: usize>(holes: [(&'static str, String); N]) -> Self {
        Self { holes: holes.into(), given: vec![] }
    }

    pub fn given(mut self, name: &str, ty: &Type) -> Self {
        self.given.push((name.into(), ty.clone()));
        self
    }
}

pub const fn written(grounds: Grounds, name: &'static str, law: &'static str, applies: Applies) -> Promise {
    let cases = |_: &LawBuilder| vec![Case::default()];
    Promise {
        name,
        grounds,
        applies,
        law: Claim::Written(law),
        when: None,
        cases,
        is_check: false,
        is_tentative: false,
        mark: None,
    }
}

pub const fn proposed(
    grounds: Grounds,
    name: &'static str,
    (topic, effect): (&'static str, &'static str),
    applies: Applies,
) -> Promise {
    Promise { law: Claim::Proposed(topic, effect), ..written(grounds, name, "", applies) }
}

impl Promise {
    pub const fn when(self, condition: &'static str) -> Self {
        Self { when: Some(condition), ..self }
    }

    pub const fn for_each(self, cases: fn(&LawBuilder) -> Vec<Case>) -> Self {
        Self { cases, ..self }
    }

    /// It is looked at for a fault, and never saved.
    pub const fn unsaved(self) -> Self {
        Self { is_check: true, ..self }
    }

    /// The signs of it may mislead, so it must hold on some inputs to be a suspect on others.
    pub const fn tentative(self) -> Self {
        Self { is_tentative: true, ..self }
    }

    pub const fn marked(self, mark: &'static str) -> Self {
        Self { mark: Some(mark), ..self }
    }

    pub fn propose(&self, builder: &LawBuilder) {
        if !(self.applies)(builder) {
            return;
        }
        let promise = |proposal: &mut Proposal| {
            proposal.promise = Some(self.grounds);
            proposal.is_tentative = self.is_tentative;
            let mark = self
                .mark
                .zip(builder.target.class.as_ref())
                .map(|(mark, class)| format!("{mark} of {class}"));
            proposal.mark = mark.or(proposal.mark.take());
        };
        match self.law {
            Claim::Proposed(topic, effect) => builder.amend(|own| {
                let (start, end) = topic.split_once('*').unwrap_or((topic, ""));
                let is_topic = own.topic.starts_with(start) && own.topic.ends_with(end);
                if is_topic && own.effect == effect && own.part.is_empty() {
                    own.spec.name = self.name.into();
                    promise(own);
                }
            }),
            Claim::Written(law) if builder.passes_no_option() => {
                for (number, case) in (self.cases)(builder).into_iter().enumerate() {
                    let (change, law) = self.filled(law, case, number, builder);
                    builder.state(change.with(promise), "promised", law);
                }
            }
            Claim::Written(_) => {}
        }
    }

    fn filled(&self, law: &str, case: Case, number: usize, builder: &LawBuilder) -> (Change, String) {
        let own: Vec<(&str, &str)> = case.holes.iter().map(|(hole, text)| (*hole, &**text)).collect();
        let law = fill(law, &own);
        let when = self.when.map(|when| fill(when, &own));
        let mut change =
            Change::new(format!("promise-{}-{number}", self.name.replace(' ', "-")), self.name, WORTH);
        let mut holes = vec![("{call}", atom(&builder.result(&[])))];
        let names = [&["{a}", "{b}", "{c}"][..], &["{x}", "{x2}"], &["{y}", "{y2}"]];
        for (param, names) in builder.params().zip(names) {
            holes.push((names[0], builder.name(param).to_owned()));
            for (hole, count) in names.iter().zip(1..).skip(1) {
                let variable = builder.fresh(&format!("{}{count}", builder.name(param)));
                if law.contains(hole) || when.as_ref().is_some_and(|when| when.contains(hole)) {
                    change = change.given(&variable, builder.ty(param));
                }
                holes.push((hole, variable));
            }
        }
        holes.extend([("{m}", builder.fresh("member")), ("{i}", builder.fresh("i"))]);
        let holes: Vec<(&str, &str)> = holes.iter().map(|(hole, text)| (*hole, &**text)).collect();
        let change =
            case.given.iter().fold(change, |change, (name, ty)| change.given(name, ty)).with(|own| {
                own.spec.when = when.map(|when| fill(&when, &holes));
                own.is_check = self.is_check;
                own.spec.discard_refused = self.is_check;
            });
        (change, fill(&law, &holes))
    }
}
