//! Evaluates a resolved law. It never blocks: a call whose outcome is not yet known is noted in the memo, and
//! evaluation reports that it is pending.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::expr::{Arguments, Clause, Comprehension, Expr};
use super::misfit::DeadEnd;
use super::origins::Origins;
use super::verdict::{Discard, Observed, Owner};
use super::{arithmetic, builtins, spatial};
use crate::catalog::{Container, Inputs, TargetId, Tolerance, TrialPolicy, Type};
use crate::runner::Memo;
use crate::space::scene;
use crate::value::{
    CALL, Call, Callee, Grid, MAX_RECIPE_DEPTH, Object, Op, Outcome, SPREAD, Text, Value, Want,
};

/// Steps that one trial may take, counting every member that a built-in touches.
const MAX_STEPS: usize = 2_000_000;
/// Members, characters or bytes in one value that a law builds.
pub const MAX_SIZE: usize = 200_000;

/// Why evaluation gave no value.
#[derive(Clone, Debug)]
pub enum Stop {
    Pending,
    Discard(Discard),
    Crashed(Observed),
    Undetermined(String),
}

pub type Eval<T = Value> = Result<T, Stop>;

pub fn fail<T>(why: impl Into<String>) -> Eval<T> {
    Err(Stop::Undetermined(why.into()))
}

pub fn too_many_steps() -> String {
    format!("the law took more than the limit of {MAX_STEPS} steps")
}

impl Stop {
    /// Of two reasons to stop, the one that the order of verdicts puts first.
    pub fn or(self, other: Stop) -> Stop {
        let rank = |stop: &Stop| match stop {
            Stop::Pending => 0,
            Stop::Discard(_) => 1,
            Stop::Crashed(_) => 2,
            Stop::Undetermined(_) => 3,
        };
        if rank(&other) < rank(&self) { other } else { self }
    }
}

/// Collects results without stopping at the first that is missing, so that one round asks for every call.
pub fn gather<T>(results: impl Iterator<Item = Eval<T>>) -> Eval<Vec<T>> {
    let mut values = Vec::with_capacity(results.size_hint().0);
    let mut stopped = None::<Stop>;
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(stop) => stopped = Some(stopped.map_or(stop.clone(), |earlier| earlier.or(stop))),
        }
    }
    stopped.map_or(Ok(values), Err)
}

pub struct Evaluator<'a> {
    pub owner: Owner<'a>,
    memo: &'a mut Memo,
    inputs: &'a [Value],
    locals: Vec<Value>,
    steps: usize,
    pub tolerance: Option<Tolerance>,
    pub discard_refused: bool,
    /// The largest number passed to a target, by which the default tolerance scales.
    pub magnitude: f64,
    /// The calls of targets so far.
    pub log: Vec<Observed>,
    origins: Origins,
    /// What the relation files give as the types of the parameters of the law's callees.
    pub(super) stated: Option<&'a BTreeMap<(TargetId, usize), Type>>,
    /// Whether the law's own `given` has led outside its target's domain, which then has no say in this trial.
    pub(super) is_beyond_domain: bool,
    /// Why the input was discarded, if that is wanted.
    pub(super) dead_ends: Option<Vec<DeadEnd>>,
    /// While the cells of grids are compared, whether those have single precision.
    pub(super) in_grid: Option<bool>,
}

impl<'a> Evaluator<'a> {
    pub fn new(owner: Owner<'a>, memo: &'a mut Memo, inputs: &'a [Value], local_count: usize) -> Self {
        let locals = vec![Value::None; local_count];
        Self {
            owner,
            memo,
            inputs,
            locals,
            steps: 0,
            tolerance: None,
            discard_refused: false,
            magnitude: 1.0,
            log: vec![],
            origins: Origins::default(),
            stated: None,
            is_beyond_domain: false,
            dead_ends: None,
            in_grid: None,
        }
    }

    pub fn policy(&self) -> &TrialPolicy {
        &self.owner.catalog.targets[self.owner.id].policy
    }

    pub fn result_scale(&self) -> f64 {
        self.memo.scale()
    }

    pub fn spend(&mut self, steps: usize) -> Eval<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS { fail(too_many_steps()) } else { Ok(()) }
    }

    /// Accounts for a value of this many parts, before it is built.
    pub fn reserve(&mut self, size: usize) -> Eval<()> {
        if size > MAX_SIZE {
            fail(format!("the law built a value larger than the limit of {MAX_SIZE} parts"))
        } else {
            self.spend(size / 4)
        }
    }

    pub fn eval(&mut self, node: &Expr) -> Eval {
        self.spend(1)?;
        match node {
            Expr::Literal(value) => Ok(value.clone()),
            Expr::Variable(place) => match self.helper_behind(*place) {
                Some(object) => self.built(object),
                None => Ok(self.inputs[*place].clone()),
            },
            Expr::Local(slot) => Ok(self.locals[*slot].clone()),
            Expr::Seq(kind, parts) => {
                let items = self.all(parts)?;
                self.charge(&items)?;
                Ok(Value::seq(*kind, items))
            }
            Expr::Dict(entries) => {
                let flat =
                    gather(entries.iter().flat_map(|(key, value)| [key, value]).map(|part| self.eval(part)))?;
                self.charge(&flat)?;
                Ok(Value::dict(flat.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone()))))
            }
            Expr::Operator(op, parts) => {
                let operands = self.all(parts)?;
                self.operate(*op, operands)
            }
            Expr::Not(inner) => Ok(Value::Bool(!self.test(inner)?)),
            Expr::And(parts) | Expr::Or(parts) => {
                let mut value = Value::None;
                for part in parts {
                    value = self.eval(part)?;
                    if self.truth(&value)? == matches!(node, Expr::Or(_)) {
                        break;
                    }
                }
                Ok(value)
            }
            Expr::If(parts) => {
                let branch = if self.test(&parts[0])? { 1 } else { 2 };
                self.eval(&parts[branch])
            }
            Expr::Slice(parts) => {
                let values = self.all(&parts[..])?;
                arithmetic::slice(self, &values[0], &values[1..])
            }
            Expr::Attribute(..) => self.attributes(node),
            Expr::Comprehension(inner) => self.comprehension(inner),
            Expr::Call(Callee::Method(name), arguments) => {
                let call = self.prepare(&Callee::Method(name.clone()), arguments)?;
                self.method(name, call)
            }
            Expr::Call(callee, arguments) => {
                let call = self.prepare(callee, arguments)?;
                self.call(call)
            }
            Expr::Builtin(builtin, args) => {
                let args = self.all(args)?;
                builtin.apply(self, &args)
            }
            Expr::After(call, param) => self.after(call, param.as_ref()),
            Expr::Accepts(call) => {
                let call = self.as_call(call)?;
                match self.observe(call)? {
                    Observed { outcome: Outcome::Raised(_), .. } => Ok(Value::Bool(false)),
                    seen => self.value_of(seen).map(|_| Value::Bool(true)),
                }
            }
            Expr::Starred(_) => fail("`*` needs a call or a list around it"),
            Expr::Name(..) | Expr::Apply(..) => fail("the law was not resolved"),
        }
    }

    /// The variable's value, if a helper is yet to make that.
    pub fn helper_behind(&self, variable: usize) -> Option<&'a Arc<Object>> {
        match &self.inputs[variable] {
            Value::Object(object) if matches!(object.recipe.callee, Callee::Helper(_)) => Some(object),
            _ => None,
        }
    }

    /// A chain such as `a.b.c`. In a scene, what is left of the chain is one path.
    fn attributes(&mut self, mut node: &Expr) -> Eval {
        let mut names: Vec<&Text> = Vec::new();
        while let Expr::Attribute(owner, name, _) = node {
            names.insert(0, name);
            node = owner;
        }
        let mut value = self.eval(node)?;
        for (place, name) in names.iter().enumerate() {
            if crate::value::is_scene(&value) {
                let path = names[place..].iter().map(|name| &***name).collect::<Vec<_>>().join(".");
                let rooted = scene::rooted(&path);
                let is_property = |object: &Object| self.owner.catalog.member(&object.class, name).is_some();
                if rooted == path || !matches!(&value, Value::Object(object) if is_property(object)) {
                    return self.read_part(&value, &rooted);
                }
            }
            value = self.attribute(value, name)?;
        }
        Ok(value)
    }

    /// Values share their parts, so without this a short law could describe an enormous one.
    fn charge(&mut self, items: &[Value]) -> Eval<()> {
        items.iter().try_for_each(|item| self.spend(item.size()))
    }

    pub fn test(&mut self, node: &Expr) -> Eval<bool> {
        let value = self.eval(node)?;
        self.truth(&value)
    }

    fn all(&mut self, nodes: &[Expr]) -> Eval<Vec<Value>> {
        if !nodes.iter().any(|node| matches!(node, Expr::Starred(_))) {
            return gather(nodes.iter().map(|node| self.eval(node)));
        }
        let groups = gather(nodes.iter().map(|node| match node {
            Expr::Starred(inner) => self.eval(inner).and_then(|value| self.items(&value)),
            _ => self.eval(node).map(|value| vec![value]),
        }))?;
        Ok(groups.concat())
    }

    fn prepare(&mut self, callee: &Callee, arguments: &Arguments) -> Eval<Call> {
        let args = self.all(&arguments.positional);
        let keywords = gather(arguments.keywords.iter().map(|(name, value)| match self.eval(value)? {
            value if &**name != SPREAD => Ok(vec![(name.clone(), value)]),
            Value::Dict(entries) => gather(entries.iter().map(|(key, value)| match key {
                Value::Str(key) => Ok((key.clone(), value.clone())),
                _ => fail("the keys after `**` must be text"),
            })),
            other => fail(format!("`**` needs a dict, not {}", other.type_name())),
        }));
        match (args, keywords) {
            (Ok(args), Ok(keywords)) => Ok(Call::with(callee.clone(), args, keywords.concat(), Want::Result)),
            (Err(first), Err(second)) => Err(first.or(second)),
            (Err(stop), _) | (_, Err(stop)) => Err(stop),
        }
    }

    /// The call that `node` makes, with its arguments evaluated.
    pub fn as_call(&mut self, node: &Expr) -> Eval<Call> {
        match node {
            Expr::Call(callee, arguments) => self.prepare(callee, arguments),
            Expr::Operator(op, parts) => Ok(Call::new(Callee::Operator(*op), self.all(parts)?)),
            Expr::Attribute(owner, name, _) => {
                Ok(Call::new(Callee::Attribute(name.clone()), vec![self.eval(owner)?]))
            }
            _ => fail("expected a call"),
        }
    }

    fn after(&mut self, node: &Expr, param: Option<&Text>) -> Eval {
        let call = self.as_call(node)?;
        let want = self.wanted_after(&call, param)?;
        self.call(call.wanting(want))
    }

    pub fn wanted_after(&self, call: &Call, param: Option<&Text>) -> Eval<Want> {
        let Some(name) =
            param.or(call.keywords.first().map(|(name, _)| name).filter(|_| call.args.is_empty()))
        else {
            return if call.args.is_empty() {
                fail("`after` needs a call with an argument")
            } else {
                Ok(Want::Argument(0, None))
            };
        };
        if call.keywords.iter().any(|(keyword, _)| keyword == name) {
            return Ok(Want::Keyword(name.clone()));
        }
        let target = self.owner.catalog.target_of(call).map(|id| &self.owner.catalog.targets[id]);
        let place = target.and_then(|target| {
            (0..call.args.len()).find(|place| {
                target.param_at(*place).is_some_and(|param| target.params[param].name == **name)
            })
        });
        place.map_or_else(
            || fail(format!("the call passes no argument `{name}`")),
            |place| Ok(Want::Argument(place, Some(name.clone()))),
        )
    }

    /// Whether it is the receiver's, and not a built-in written as a method.
    pub fn is_own_method(&self, name: &str, call: &Call) -> bool {
        let catalog = self.owner.catalog;
        let Value::Object(receiver) = &call.args[0] else { return false };
        let is_foreign = || {
            let is_a_librarys = catalog.foreign_methods.contains(name)
                && !catalog.owns(&receiver.class)
                && Grid::named(&receiver.class) != Some(Grid::Array);
            catalog.has_libraries
                && (is_a_librarys || !call.keywords.is_empty() || builtins::find(name).is_none())
        };
        catalog.target_of(call).is_some() || catalog.library_methods.contains(name) || is_foreign()
    }

    fn method(&mut self, name: &Text, call: Call) -> Eval {
        match builtins::find(name) {
            _ if self.is_own_method(name, &call) => self.call(call),
            // As a method, `sep.join(parts)` has its operands the other way round.
            Some(builtin) if builtin.name == "join" && call.args.len() == 2 => {
                builtin.apply(self, &[call.args[1].clone(), call.args[0].clone()])
            }
            Some(builtin) if call.keywords.is_empty() => builtin.apply(self, &call.args),
            _ => fail(format!("{} has no method `{name}`", call.args[0].type_name())),
        }
    }

    pub fn attribute(&mut self, owner: Value, name: &Text) -> Eval {
        if let Some(field) = scene::field(&owner, name, self.owner.catalog) {
            return Ok(field);
        }
        match &owner {
            Value::Dict(_) => self.operate(Op::Index, vec![owner, Value::Str(name.clone())]),
            Value::Object(object) => match object.field(name) {
                Some(value) if self.owner.catalog.member(&object.class, name).is_none() => Ok(value.clone()),
                _ => self.call(Call::new(Callee::Attribute(name.clone()), vec![owner])),
            },
            _ => fail(format!("{} has no field `{name}`", owner.type_name())),
        }
    }

    pub fn operate(&mut self, op: Op, operands: Vec<Value>) -> Eval {
        match &operands[..] {
            [left, right] if op.is_comparison() => self.compare(op, left, right).map(Value::Bool),
            [Value::Seq(..) | Value::Dict(_), _] if matches!(op, Op::Contains | Op::Index) => {
                arithmetic::binary(self, op, &operands[0], &operands[1])
            }
            // Rust's small numbers come back as bytes.
            [Value::Object(_)] if op == Op::Iter => {
                match self.call(Call::new(Callee::Operator(op), operands))? {
                    bytes @ Value::Bytes(_) => self.items(&bytes).map(Value::list),
                    listed => Ok(listed),
                }
            }
            _ if operands.iter().any(|value| matches!(value, Value::Object(_))) => {
                spatial::operate(op, &operands)
                    .map_or_else(|| self.call(Call::new(Callee::Operator(op), operands)), Ok)
            }
            [value] => arithmetic::unary(self, op, value),
            [left, right] => arithmetic::binary(self, op, left, right),
            _ => fail(format!("`{}` got the wrong number of operands", op.name())),
        }
    }

    pub fn truth(&mut self, value: &Value) -> Eval<bool> {
        Ok(match value {
            Value::None => false,
            Value::Bool(flag) => *flag,
            Value::Int(_) | Value::Float(_) => value.as_f64() != Some(0.0),
            Value::Str(text) => !text.is_empty(),
            Value::Bytes(bytes) => !bytes.is_empty(),
            Value::Seq(_, items) => !items.is_empty(),
            Value::Dict(entries) => !entries.is_empty(),
            Value::Object(_) => self.operate(Op::Bool, vec![value.clone()])? == Value::Bool(true),
        })
    }

    /// What iterating over `value` yields.
    pub fn items(&mut self, value: &Value) -> Eval<Vec<Value>> {
        let items = match value {
            Value::Str(text) => {
                text.chars().map(|letter| Value::str(letter.encode_utf8(&mut [0; 4]))).collect()
            }
            Value::Bytes(bytes) => bytes.iter().map(|byte| Value::int(*byte)).collect(),
            Value::Dict(entries) => entries.iter().map(|(key, _)| key.clone()).collect(),
            Value::Object(object) if object.items().is_none() => {
                match self.operate(Op::Iter, vec![value.clone()])?.members() {
                    Some(items) => items.to_vec(),
                    None => return fail(format!("{} has too many members to list", value.type_name())),
                }
            }
            _ => value.members().map_or_else(
                || fail(format!("{} has no members", value.type_name())),
                |items| Ok(items.to_vec()),
            )?,
        };
        self.spend(items.len())?;
        Ok(items)
    }

    fn comprehension(&mut self, node: &Comprehension) -> Eval {
        let mut results = Vec::new();
        self.unroll(&node.clauses, &node.element, &mut results)?;
        let items = gather(results.into_iter())?;
        self.charge(&items)?;
        Ok(match node.kind {
            Some(kind) => Value::seq(kind, items),
            None => Value::dict(
                items.iter().filter_map(Value::members).map(|pair| (pair[0].clone(), pair[1].clone())),
            ),
        })
    }

    fn unroll(&mut self, clauses: &[Clause], element: &Expr, results: &mut Vec<Eval>) -> Eval<()> {
        let Some((clause, inner)) = clauses.split_first() else {
            results.push(self.eval(element));
            return if results.len() > MAX_SIZE { self.reserve(results.len()) } else { Ok(()) };
        };
        let source = self.eval(&clause.source)?;
        for item in self.items(&source)? {
            self.spend(1)?;
            self.bind(&clause.pattern, item)?;
            match clause.tests.iter().try_fold(true, |kept, test| Ok(kept && self.test(test)?)) {
                Ok(true) => self.unroll(inner, element, results)?,
                Ok(false) => {}
                Err(Stop::Pending) => results.push(Err(Stop::Pending)),
                Err(stop) => return Err(stop),
            }
        }
        Ok(())
    }

    pub fn bind(&mut self, pattern: &Expr, value: Value) -> Eval<()> {
        match pattern {
            Expr::Local(slot) => self.locals[*slot] = value,
            _ => {
                let parts = pattern.children();
                let items = self.items(&value)?;
                if parts.len() != items.len() {
                    return fail(format!("cannot unpack {} values into {} names", items.len(), parts.len()));
                }
                parts.into_iter().zip(items).try_for_each(|(part, item)| self.bind(part, item))?;
            }
        }
        Ok(())
    }

    /// The object with its snapshot, building it if no worker has.
    pub fn built(&mut self, object: &Arc<Object>) -> Eval<Value> {
        if object.state.is_some() || matches!(object.recipe.callee, Callee::Data(_)) {
            return Ok(Value::Object(object.clone()));
        }
        match self.memo.ask(&object.recipe) {
            None => Err(Stop::Pending),
            Some(Outcome::Returned(value)) => Ok(value.clone()),
            Some(Outcome::Unavailable(why)) => fail(why.to_string()),
            Some(outcome) => {
                let seen = Observed { call: object.recipe.clone(), target: None, outcome: outcome.clone() };
                Err(self.discard(Discard::Misfit, &seen))
            }
        }
    }

    pub fn call(&mut self, call: Call) -> Eval {
        if let Some(object) = self.constructed(&call) {
            return Ok(object);
        }
        let seen = self.observe(call)?;
        self.value_of(seen)
    }

    /// Makes the call, unless an argument does not fit its parameter.
    pub fn observe(&mut self, call: Call) -> Eval<Observed> {
        if call.depth() > MAX_RECIPE_DEPTH {
            return fail(format!("an object took more than the limit of {MAX_RECIPE_DEPTH} calls to build"));
        }
        let target = self.owner.catalog.target_of(&call);
        target.map_or(Ok(()), |id| self.check_fit(id, &call))?;
        let call = Arc::new(call);
        let sent = if target.is_some() { self.origins.replaying(&call) } else { call.clone() };
        let outcome = self.memo.ask(&sent).ok_or(Stop::Pending)?.clone();
        if target.is_some() && self.owner.catalog.replays_collections {
            self.origins.note(sent, &outcome);
        }
        let seen = Observed { call, target, outcome };
        if target.is_some() || matches!(&seen.call.callee, Callee::Method(name) if **name == *CALL) {
            // Angles and pixels say nothing about the size of a scene, nor ids and dates about that of an answer.
            let is_given = self.policy().inputs == Inputs::Given;
            for value in seen.call.values().filter(|value| !is_given && !spatial::is_spatial(value)) {
                value.walk(&mut |part| {
                    self.magnitude = self.magnitude.max(part.as_f64().map_or(0.0, f64::abs).min(1e9))
                });
            }
            self.log.push(seen.clone());
        }
        Ok(seen)
    }

    pub fn value_of(&mut self, seen: Observed) -> Eval {
        let builds = matches!(seen.call.callee, Callee::Put(_) | Callee::Function(_) | Callee::Grid(_));
        let is_of_returned_function = matches!(&seen.call.callee, Callee::Method(name) if **name == *CALL);
        match &seen.outcome {
            Outcome::Returned(value) => Ok(value.clone()),
            Outcome::Skipped if self.policy().is_remote => Err(Stop::Discard(Discard::Capped)),
            Outcome::Skipped => Err(Stop::Discard(Discard::Skipped)),
            Outcome::Unsupported(_) => Err(Stop::Discard(Discard::Unsupported)),
            Outcome::Unbuildable(_) => Err(self.discard(Discard::Misfit, &seen)),
            Outcome::Raised(_) if seen.target.is_none() && builds => {
                Err(self.discard(Discard::Misfit, &seen))
            }
            Outcome::Raised(error) if error.is_one_of(&self.owner.catalog.errors.out_of_range) => {
                Err(Stop::Discard(Discard::OutOfRange))
            }
            Outcome::Raised(_) if self.discard_refused && self.owner.is_refusal(&seen) => {
                Err(self.discard(Discard::Refused, &seen))
            }
            Outcome::Raised(_) | Outcome::Hung | Outcome::Died(_) | Outcome::OverBudget
                if seen.target.is_some() || is_of_returned_function =>
            {
                Err(Stop::Crashed(seen))
            }
            Outcome::Unavailable(why) if self.policy().is_remote => fail(why.to_string()),
            other => {
                let call = crate::value::print::Printer(&|path| crate::names::last_part(path).to_owned())
                    .call(&seen.call);
                let whose = if matches!(seen.call.callee, Callee::Helper(_)) { "the helper " } else { "" };
                fail(format!("{whose}{call} {}", other.describe()))
            }
        }
    }

    /// `items` in the same kind of container as `model`.
    pub fn like(&mut self, model: &Value, items: Vec<Value>) -> Eval {
        self.reserve(items.len())?;
        Ok(match model {
            Value::Str(_) if items.iter().all(|item| item.as_str().is_some()) => {
                Value::str(items.iter().filter_map(Value::as_str).collect::<String>())
            }
            Value::Bytes(_) => arithmetic::bytes(&items)?,
            _ => Container::like(model, items),
        })
    }
}
