//! A condition on one call of a target, in the law language: on its parameters, and on its `result`.

use super::compile::LawError;
use super::eval::{Evaluator, Stop};
use super::expr::Expr;
use super::parse::parse;
use super::resolve::{Namespace, Resolver};
use super::verdict::Owner;
use crate::catalog::{Catalog, Input, Target};
use crate::names::did_you_mean;
use crate::runner::Memo;
use crate::value::Value;

const RESULT: &str = "result";

#[derive(Clone, Debug)]
pub struct Condition {
    tree: Expr,
    /// The parameter that each variable stands for, or `None` for the result.
    variables: Vec<Option<usize>>,
    local_count: usize,
}

impl Condition {
    pub fn compile<'a>(
        text: &str,
        target: &Target,
        module: impl Into<Namespace<'a>>,
        catalog: &'a Catalog,
    ) -> Result<Self, LawError> {
        let params = target.params.iter().enumerate().map(|(place, param)| (param.name.clone(), Some(place)));
        let receiver = target.has_receiver().then(|| (target.receiver_name(), Some(0)));
        let names: Vec<(String, Option<usize>)> =
            params.chain(receiver).chain([(RESULT.into(), None)]).collect();
        let mut resolver = Resolver::new(catalog, module.into(), &[]);
        names.iter().for_each(|(name, _)| resolver.declare(name));
        let tree = resolver.resolve(&parse(text)?)?;
        let variables = resolver.variables.iter().map(|mention| {
            names.iter().find(|(name, _)| *name == mention.name).map(|(_, param)| *param).ok_or_else(|| {
                let known = || names.iter().map(|(name, _)| name.as_str());
                let help = did_you_mean(&mention.name, known())
                    .unwrap_or(format!("the names here are {}", known().collect::<Vec<_>>().join(", ")));
                LawError::new(format!("unknown name `{}`", mention.name), mention.span.clone())
                    .help(Some(help))
            })
        });
        Ok(Self { variables: variables.collect::<Result<_, _>>()?, tree, local_count: resolver.local_count })
    }

    pub fn reads_result(&self) -> bool {
        self.variables.contains(&None)
    }

    pub fn literals(&self) -> Vec<Value> {
        self.tree.literals()
    }

    /// `None` means that the memo wants more calls. An error says why it has no value.
    pub fn holds(
        &self,
        input: &Input,
        result: Option<&Value>,
        owner: Owner,
        memo: &mut Memo,
    ) -> Option<Result<bool, String>> {
        let value = |param: &Option<usize>| {
            param.map_or(result.cloned(), |param| input[param].clone()).unwrap_or(Value::None)
        };
        let values: Vec<Value> = self.variables.iter().map(value).collect();
        Some(match Evaluator::new(owner, memo, &values, self.local_count).test(&self.tree) {
            Ok(holds) => Ok(holds),
            Err(Stop::Pending) => return None,
            Err(Stop::Undetermined(why)) => Err(why),
            Err(Stop::Crashed(seen)) => Err(format!("a call in it {}", seen.outcome.describe())),
            Err(Stop::Discard(why)) => Err(why.describe().into()),
        })
    }
}
