//! Judges one input against one law.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::builtins;
use super::builtins::Witnessed;
use super::compile::{Law, LawKind, Shape, Variable};
use super::eval::{Eval, Evaluator, Stop, fail};
use super::expr::Expr;
use crate::catalog::{Catalog, Fit, Inputs, TargetId};
use crate::domain::Domain;
use crate::runner::Memo;
use crate::value::{Call, Op, Outcome, Value, Want};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Consistent,
    FalseInvariance,
    FalseSensitivity,
    WrongDirection,
    WrongValue,
    Crashed,
    Undetermined,
}

impl Verdict {
    pub fn violates(self) -> bool {
        !matches!(self, Self::Consistent | Self::Undetermined)
    }
}

/// Why an input made no trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Discard {
    When,
    Misfit,
    IdenticalCalls,
    WitnessAlreadySo,
    Refused,
    OutOfRange,
    Skipped,
    Capped,
    Unsupported,
}

impl Discard {
    pub fn describe(self) -> &'static str {
        match self {
            Self::When => "`when` was false",
            Self::Misfit => "an argument did not fit its type",
            Self::IdenticalCalls => "both sides made identical calls",
            Self::WitnessAlreadySo => "the witness was already as declared",
            Self::Refused => "the target refused the input",
            Self::OutOfRange => "a number overflowed",
            Self::Skipped => "earlier calls hung or died",
            Self::Capped => "the cap on calls was reached",
            Self::Unsupported => "a call reached code that cannot run here",
        }
    }
}

/// The target that a law belongs to, and how strictly it is judged.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub catalog: &'a Catalog,
    pub id: TargetId,
    pub domain: &'a Domain,
    /// Whether tolerances are tightened, so that an admitted law has room to spare, and snapshots settle equality.
    pub gating: bool,
}

impl Owner<'_> {
    /// Whether a call of any target raised what counts as a refusal in this one's laws.
    pub fn is_refusal(&self, seen: &Observed) -> bool {
        let Outcome::Raised(error) = &seen.outcome else { return false };
        let own = &self.catalog.targets[self.id];
        let called = seen.target.map_or(own, |id| &self.catalog.targets[id]);
        // What is listed for a target without arguments says nothing about those of another.
        let is_bad_argument = !own.takes_arguments()
            && called.takes_arguments()
            && error.is_one_of(&self.catalog.errors.refusals);
        is_bad_argument || self.domain.is_refusal(error, called, self.catalog)
    }
}

#[derive(Clone, Debug)]
pub struct Observed {
    pub call: Arc<Call>,
    pub target: Option<TargetId>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug)]
pub struct Trial {
    pub verdict: Verdict,
    /// One for each of the law's variables.
    pub inputs: Vec<Value>,
    pub source_call: Option<Observed>,
    /// The right side, and the calls it made.
    pub source: Option<Value>,
    pub source_calls: Vec<Observed>,
    /// The left side, and the calls it made.
    pub follow_up: Option<Value>,
    pub follow_up_calls: Vec<Observed>,
    /// The call that raised, hung or died.
    pub crash: Option<Observed>,
    /// Why the trial is undetermined.
    pub reason: Option<String>,
    /// The [`Memo::scale`] that it was judged at.
    pub scale: f64,
}

impl Trial {
    pub fn calls(&self) -> impl Iterator<Item = &Observed> {
        self.source_call.iter().chain(&self.source_calls).chain(&self.follow_up_calls).chain(&self.crash)
    }

    /// The different calls of this target that it made, the source call first.
    pub fn calls_of(&self, id: TargetId) -> Vec<&Observed> {
        let mut own: Vec<&Observed> = Vec::new();
        for seen in self.calls().filter(|seen| seen.target == Some(id)) {
            own.extend(own.iter().all(|other| other.call != seen.call).then_some(seen));
        }
        own
    }

    /// What a target of one argument was given in the follow-up.
    pub fn follow_up_input(&self, id: TargetId) -> Option<&Value> {
        self.calls_of(id).get(1).filter(|seen| seen.call.args.len() == 1).map(|seen| &seen.call.args[0])
    }

    /// Whether it was the source call itself that crashed.
    pub fn source_crashed(&self) -> bool {
        self.crash.as_ref().zip(self.source_call.as_ref()).is_some_and(|(crash, source)| {
            crash.call == source.call || matches!(source.outcome, Outcome::Raised(_))
        })
    }

    pub fn is_past_limit(&self) -> bool {
        self.reason.as_ref().is_some_and(|reason| *reason == super::eval::too_many_steps())
    }

    pub fn is_costly(&self) -> bool {
        self.crash.as_ref().is_some_and(|crash| crash.outcome.is_costly())
    }
}

#[derive(Clone, Debug)]
pub enum Judged {
    /// The memo now wants more calls.
    Pending,
    Discarded(Discard),
    Trial(Box<Trial>),
}

pub fn judge(law: &Law, inputs: &[Value], owner: Owner, memo: &mut Memo) -> Judged {
    judge_with(law, inputs, &mut Evaluator::new(owner, memo, inputs, law.local_count))
}

pub(super) fn judge_with<'a>(law: &'a Law, inputs: &[Value], evaluator: &mut Evaluator<'a>) -> Judged {
    evaluator.tolerance = law.tolerance(evaluator.owner.catalog);
    evaluator.stated = Some(&law.stated);
    evaluator.discard_refused = law.spec.discard_refused;
    evaluator.is_beyond_domain = is_beyond_domain(law, inputs, evaluator.owner);
    let mut trial = Trial {
        verdict: Verdict::Undetermined,
        inputs: vec![],
        source_call: None,
        source: None,
        source_calls: vec![],
        follow_up: None,
        follow_up_calls: vec![],
        crash: None,
        reason: None,
        scale: evaluator.result_scale(),
    };
    let decided = match decide(law, evaluator, &mut trial) {
        Err(crash @ Stop::Crashed(_)) => Err(law.intake.excuse(evaluator).unwrap_or(crash)),
        other => other,
    };
    match decided {
        Ok(verdict) => trial.verdict = verdict,
        Err(Stop::Pending) => return Judged::Pending,
        Err(Stop::Discard(why)) => return Judged::Discarded(why),
        Err(Stop::Crashed(call)) => (trial.verdict, trial.crash) = (Verdict::Crashed, Some(call)),
        Err(Stop::Undetermined(why)) => trial.reason = Some(why),
    }
    trial.inputs = inputs.to_vec();
    Judged::Trial(trial.into())
}

fn is_beyond_domain(law: &Law, inputs: &[Value], owner: Owner) -> bool {
    let target = &owner.catalog.targets[owner.id];
    let stated = law.variables.iter().zip(inputs).filter(|(own, _)| own.given.is_some() && !own.one_of_many);
    let mut passed =
        stated.filter_map(|(own, value)| Some((own.param.filter(|(id, _)| *id == owner.id)?.1, value)));
    // Arguments that a law puts together itself, as in `f([a, b])`, are what its author means too.
    let is_argument = |own: &Variable| {
        own.pooled && own.param.is_some_and(|(_, at)| at >= usize::from(target.has_receiver()))
    };
    let builds_its_own = target.policy.inputs == Inputs::Generated
        && target.takes_arguments()
        && !law.variables.iter().any(is_argument)
        && law.variables.iter().any(|own| own.param.is_none());
    builds_its_own
        || passed.any(|(param, value)| {
            !owner.domain.limit(target, param).admits(value, Fit::Argument, owner.catalog)
        })
}

fn decide(law: &Law, evaluator: &mut Evaluator, trial: &mut Trial) -> Eval<Verdict> {
    // A condition that calls the target may trip over an input that the source call would refuse.
    let condition = law.when.as_ref().map_or(Ok(true), |when| evaluator.test(when));
    match condition {
        Ok(false) => return Err(Stop::Discard(Discard::When)),
        Err(stop @ (Stop::Pending | Stop::Discard(_))) => return Err(stop),
        _ => trial.source_call = source_call(law, evaluator)?,
    }
    condition?;
    evaluator.log.clear();
    let (left, right) = match &law.shape {
        Shape::Predicate(whole) => return predicate(whole, law.is_property, evaluator, trial),
        Shape::Compare(_, left, right) | Shape::Subset(left, right) => (left, right),
        Shape::Witness { follow_up, source, .. } => (follow_up, source),
    };
    let source = evaluator.eval(right);
    trial.source_calls = std::mem::take(&mut evaluator.log);
    let follow_up = evaluator.eval(left);
    trial.follow_up_calls = std::mem::take(&mut evaluator.log);
    trial.source = source.as_ref().ok().cloned();
    trial.follow_up = follow_up.as_ref().ok().cloned();

    let unanswered =
        trial.calls().any(|seen| matches!(seen.outcome, Outcome::Effect(_) | Outcome::Unavailable(_)));
    let identical =
        !unanswered && !law.is_property && same_calls(&trial.source_calls, &trial.follow_up_calls);
    let sides = super::eval::gather([source, follow_up].into_iter());
    let sides = match sides {
        Err(stop @ (Stop::Pending | Stop::Discard(_))) => return Err(stop),
        // Sides that stop at the same failed call may have been about to differ.
        Ok(_) if identical => return Err(Stop::Discard(Discard::IdenticalCalls)),
        other => other?,
    };
    postcondition(law, evaluator, trial, &sides[1], &sides[0])
}

/// How a trial would begin.
pub enum Planned {
    /// The memo now wants more calls.
    Pending,
    Discarded,
    /// With its source call, if the law has one.
    Trial(Option<Arc<Call>>),
}

pub fn plan_source_call(law: &Law, inputs: &[Value], owner: Owner, memo: &mut Memo) -> Planned {
    let mut evaluator = Evaluator::new(owner, memo, inputs, law.local_count);
    evaluator.is_beyond_domain = is_beyond_domain(law, inputs, owner);
    let mut plan = || {
        if !law.when.as_ref().map_or(Ok(true), |when| evaluator.test(when))? {
            return Ok(Planned::Discarded);
        }
        Ok(Planned::Trial(unmade_source_call(law, &mut evaluator)?.map(Arc::new)))
    };
    plan().unwrap_or_else(|stop| if let Stop::Pending = stop { Planned::Pending } else { Planned::Discarded })
}

fn unmade_source_call(law: &Law, evaluator: &mut Evaluator) -> Eval<Option<Call>> {
    let Some(node) = &law.source_call else { return Ok(None) };
    let call = evaluator.as_call(node)?;
    Ok(Some(if law.looks_after { call.wanting(Want::Argument(0, None)) } else { call }))
}

/// Makes the source call, and discards the input if the target refuses it.
fn source_call(law: &Law, evaluator: &mut Evaluator) -> Eval<Option<Observed>> {
    let Some(call) = unmade_source_call(law, evaluator)? else { return Ok(None) };
    let seen = evaluator.observe(call)?;
    let Owner { catalog, id, domain, .. } = evaluator.owner;
    if let Outcome::Raised(error) = &seen.outcome {
        let target = &catalog.targets[id];
        let input = target.with_defaults(&target.input_of(&seen.call));
        if domain.examples.iter().any(|example| target.with_defaults(example) == input) {
            return Err(Stop::Crashed(seen));
        }
        if error.is_one_of(&catalog.errors.out_of_range) {
            return Err(Stop::Discard(Discard::OutOfRange));
        } else if evaluator.owner.is_refusal(&seen) {
            return Err(evaluator.discard(Discard::Refused, &seen));
        }
    }
    Ok(Some(seen))
}

fn same_calls(left: &[Observed], right: &[Observed]) -> bool {
    let covers = |a: &[Observed], b: &[Observed]| a.iter().all(|x| b.iter().any(|y| x.call == y.call));
    !left.is_empty() && covers(left, right) && covers(right, left)
}

fn predicate(whole: &Expr, is_property: bool, evaluator: &mut Evaluator, trial: &mut Trial) -> Eval<Verdict> {
    let value = evaluator.eval(whole);
    trial.follow_up_calls = std::mem::take(&mut evaluator.log);
    let calls = &trial.follow_up_calls;
    // With two sides, such as `same_items(f(b), f(a))`, the reports can show both.
    if let (Expr::Builtin(..) | Expr::Operator(..) | Expr::Call(..), [left, right]) =
        (whole, &whole.children()[..])
    {
        trial.follow_up = evaluator.eval(left).ok();
        trial.source = evaluator.eval(right).ok();
    }
    match value? {
        _ if !is_property && calls.len() > 1 && same_calls(&calls[..1], calls) => {
            Err(Stop::Discard(Discard::IdenticalCalls))
        }
        Value::Bool(true) if calls.is_empty() => Err(Stop::Discard(Discard::When)),
        Value::Bool(holds) => Ok(if holds { Verdict::Consistent } else { Verdict::WrongValue }),
        other => fail(format!("the law gave {}, not True or False", other.type_name())),
    }
}

fn postcondition(
    law: &Law,
    evaluator: &mut Evaluator,
    trial: &Trial,
    follow_up: &Value,
    source: &Value,
) -> Eval<Verdict> {
    let subset = |evaluator: &mut Evaluator, part: &Value, whole: &Value| {
        let builtin = builtins::find("subset").map_or_else(|| fail("`subset` is missing"), Ok)?;
        Ok(builtin.apply(evaluator, &[part.clone(), whole.clone()])? == Value::Bool(true))
    };
    Ok(match &law.shape {
        Shape::Compare(op, ..) if evaluator.compare(*op, follow_up, source)? => Verdict::Consistent,
        Shape::Compare(Op::Eq, ..) if law.kind == LawKind::Invariant => Verdict::FalseInvariance,
        Shape::Compare(Op::Ne, ..) => Verdict::FalseSensitivity,
        Shape::Compare(..) if stood_still(evaluator, trial, follow_up)? => Verdict::FalseSensitivity,
        Shape::Compare(Op::Eq, ..) | Shape::Predicate(_) => Verdict::WrongValue,
        Shape::Compare(..) if evaluator.equal(follow_up, source)? => Verdict::FalseSensitivity,
        Shape::Compare(..) => Verdict::WrongDirection,
        Shape::Subset(..) if subset(evaluator, follow_up, source)? => Verdict::Consistent,
        Shape::Subset(..) if subset(evaluator, source, follow_up)? => Verdict::WrongDirection,
        Shape::Subset(..) => Verdict::WrongValue,
        Shape::Witness { adds, member, .. } => {
            let member = evaluator.eval(member)?;
            match builtins::witness(evaluator, *adds, follow_up, source, &member)? {
                Witnessed::AlreadySo => return Err(Stop::Discard(Discard::WitnessAlreadySo)),
                Witnessed::Exactly => Verdict::Consistent,
                Witnessed::Unchanged => Verdict::FalseSensitivity,
                Witnessed::Otherwise => Verdict::WrongValue,
            }
        }
    })
}

/// Whether the follow-up equals the source call's result.
fn stood_still(evaluator: &mut Evaluator, trial: &Trial, follow_up: &Value) -> Eval<bool> {
    let Some(source) = trial
        .source_call
        .as_ref()
        .filter(|source| trial.source_calls.iter().any(|seen| seen.call == source.call))
    else {
        return Ok(false);
    };
    let Some(result) = source.outcome.value() else { return Ok(false) };
    // Where the law looks at a part of each result, whole results that are equal also mean that nothing moved.
    let last = trial.follow_up_calls.last().filter(|seen| {
        seen.call.want == Want::Result && seen.target == source.target && seen.call != source.call
    });
    let whole_unmoved =
        last.and_then(|seen| seen.outcome.value()).is_some_and(|other| other.content() == result.content());
    match evaluator.equal(follow_up, result) {
        Err(Stop::Pending) => Err(Stop::Pending),
        answer => Ok(answer.unwrap_or(false) || (whole_unmoved && trial.follow_up_calls.len() == 1)),
    }
}

/// Whether the postcondition also holds between the follow-up of one trial and the source of another.
/// `None` means that the memo wants more calls.
pub fn unrelated_pair_holds(
    law: &Law,
    follow_up: &Value,
    source: &Value,
    owner: Owner,
    memo: &mut Memo,
) -> Option<bool> {
    let mut evaluator = Evaluator::new(owner, memo, &[], 0);
    evaluator.tolerance = law.tolerance(owner.catalog);
    let pair = [follow_up.clone(), source.clone()];
    let holds = match &law.shape {
        Shape::Compare(op, ..) => evaluator.compare(*op, follow_up, source).map(Value::Bool),
        Shape::Subset(..) => {
            builtins::find("subset").map_or(Ok(Value::None), |subset| subset.apply(&mut evaluator, &pair))
        }
        Shape::Predicate(Expr::Builtin(builtin, _)) => builtin.apply(&mut evaluator, &pair),
        _ => Ok(Value::None),
    };
    match holds {
        Err(Stop::Pending) => None,
        other => Some(other.is_ok_and(|value| value == Value::Bool(true))),
    }
}
