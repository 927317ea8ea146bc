//! The plainer claims that would explain why a law holds.

use super::law_builder::LawBuilder;
use crate::catalog::Type;
use crate::value::print::{atom, fill};

#[derive(Clone, Debug)]
pub struct Control {
    pub law: String,
    /// Its further variables, each with its type and the variable whose values it takes, from other inputs.
    pub others: Vec<(String, Type, String)>,
    /// It explains that law if it holds on this share of the inputs.
    pub share: f64,
    pub meaning: &'static str,
}

impl LawBuilder<'_> {
    /// That any other values for these parameters give the same. `access` picks a part of the result, which is `{}`.
    pub fn idle(&self, params: &[(usize, Type)], access: &str) -> Control {
        let other = |param: usize| self.fresh(&format!("any_{}", self.name(param)));
        let edits = Vec::from_iter(params.iter().map(|(param, _)| (*param, other(*param))));
        let pick = |whole: String| fill(access, &[("{}", &atom(&whole))]);
        Control {
            law: self.with_builtins(&format!("{} == {}", pick(self.result(&edits)), pick(self.result(&[])))),
            others: params
                .iter()
                .map(|(param, ty)| (other(*param), ty.clone(), self.name(*param).into()))
                .collect(),
            share: 0.9,
            meaning: "what it changes has next to no say in what it looks at",
        }
    }

    /// That these edits leave this part of the result as it is.
    pub fn unmoved(&self, edits: &[(usize, String)], access: &str) -> Control {
        let pick = |whole: String| fill(access, &[("{}", &atom(&whole))]);
        Control {
            law: self.with_builtins(&format!("{} == {}", pick(self.result(edits)), pick(self.result(&[])))),
            others: vec![],
            share: 1.0,
            meaning: "what it looks at did not change at all",
        }
    }

    /// That this part of the result is the argument itself.
    pub fn echo(&self, param: usize, access: &str) -> Control {
        let part = fill(access, &[("{}", &atom(&self.result(&[])))]);
        Control {
            law: self.with_builtins(&format!("{part} == {}", self.name(param))),
            others: vec![],
            share: 0.8,
            meaning: "what it looks at is nearly always an argument, handed back",
        }
    }
}
