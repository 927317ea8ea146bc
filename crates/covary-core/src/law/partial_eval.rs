//! Evaluates what rests on a law's inputs alone, and leaves the rest as a term.

use super::builtins;
use super::compile::{Law, Shape};
use super::eval::{Eval, Evaluator, Stop, fail, gather};
use super::expr::{Clause, Comprehension, Expr};
use super::verdict::{Judged, Owner, Verdict, judge};
use crate::export::{Case, Form, Margin, Term, Written};
use crate::runner::{Memo, Runner};
use crate::space::{data_args, scene};
use crate::value::{Call, Callee, Op, SPREAD, SeqKind, Text, Value};

/// The case that a law makes of these inputs, which must be consistent with it.
pub fn partially_evaluate(
    law: &Law,
    inputs: &[Value],
    owner: Owner,
    memo: &mut Memo,
    runner: &mut dyn Runner,
) -> Written<Case> {
    loop {
        match judge(law, inputs, owner, memo) {
            Judged::Pending => {}
            Judged::Trial(trial) if trial.verdict == Verdict::Consistent => {
                let mut evaluator = Evaluator::new(owner, memo, inputs, law.local_count);
                evaluator.tolerance = law.tolerance(owner.catalog);
                evaluator.stated = Some(&law.stated);
                match (Reducer { evaluator, items: vec![None; law.local_count], depth: 0 }).case(law) {
                    Ok(case) => return Ok(case),
                    Err(Stop::Pending) => {}
                    Err(Stop::Undetermined(why)) => return Err(why),
                    Err(_) => return Err("a part of it that `check` passes over has no value".into()),
                }
            }
            _ => return Err("it gave another verdict when its input was tried again".into()),
        }
        memo.fetch(runner);
    }
}

struct Reducer<'a> {
    evaluator: Evaluator<'a>,
    /// For each local, its term if it stands for any item of a result.
    items: Vec<Option<Term>>,
    /// How many comprehensions over results are open.
    depth: usize,
}

fn truth(form: Form, parts: Vec<Term>) -> Term {
    Term { value: Value::Bool(true), form, parts }
}

/// Whether it is built by code, which may come to keep its fields differently.
fn is_live(value: &Value) -> bool {
    matches!(value, Value::Object(_)) && data_args(value).is_none()
}

impl Reducer<'_> {
    fn case(&mut self, law: &Law) -> Eval<Case> {
        let mut guards = Vec::from_iter(law.when.as_ref().map(|when| self.term(when)).transpose()?);
        let claim = match &law.shape {
            Shape::Compare(op, left, right) => {
                let sides = self.terms([left, right])?;
                self.comparison(*op, sides, Value::Bool(true))
            }
            Shape::Subset(left, right) => truth(Form::Function("subset"), self.terms([left, right])?),
            Shape::Predicate(whole) => self.term(whole)?,
            Shape::Witness { adds, follow_up, source, member } => {
                let parts = self.terms([follow_up, source, member])?;
                let has = Term {
                    value: Value::Bool(!adds),
                    ..truth(Form::Operator(Op::Contains), parts[1..].into())
                };
                guards.push(if *adds { truth(Form::Not, vec![has]) } else { has });
                truth(Form::Function(if *adds { "adds" } else { "removes" }), parts)
            }
        };
        if claim.is_known() {
            return fail("it calls nothing on this input");
        }
        guards.retain(|guard| !guard.is_known());
        let bound = |zero: f64| self.evaluator.tolerance_for(zero, 1.0).absolute.unwrap_or(0.0);
        let relative = self.evaluator.tolerance_for(1.0, 1.0).relative;
        Ok(Case {
            guard: if guards.len() > 1 { Some(truth(Form::And, guards)) } else { guards.pop() },
            claim,
            within: law
                .callees
                .iter()
                .filter_map(|id| self.evaluator.owner.catalog.targets[*id].within.clone())
                .collect(),
            margin: Margin { relative, absolute: bound(1.0), at_zero: bound(0.0) },
        })
    }

    /// Scenes are compared part by part, and which parts is known only here.
    fn comparison(&self, op: Op, mut sides: Vec<Term>, value: Value) -> Term {
        if !matches!(op, Op::Eq | Op::Ne) || !sides.iter().all(|side| crate::value::is_scene(&side.value)) {
            return Term { value, form: Form::Operator(op), parts: sides };
        }
        let Owner { catalog, id, .. } = self.evaluator.owner;
        let used = catalog.targets[id].scene.iter().flatten().map(|part| part.path.clone());
        let mut paths: Vec<Text> =
            sides.iter().flat_map(|side| scene::known_paths(&side.value)).chain(used).collect();
        paths.retain(|path| !scene::is_circumstance(path));
        paths.sort();
        paths.dedup();
        sides.extend(paths.into_iter().map(|path| Term::known(Value::Str(path))));
        let same = Term { value: value.clone(), form: Form::Function("same_parts"), parts: sides };
        if op == Op::Eq { same } else { Term { value, form: Form::Not, parts: vec![same] } }
    }

    fn terms<'e>(&mut self, nodes: impl IntoIterator<Item = &'e Expr>) -> Eval<Vec<Term>> {
        let groups = gather(nodes.into_iter().map(|node| {
            let Expr::Starred(inner) = node else { return Ok(vec![self.term(node)?]) };
            match self.term(inner)? {
                whole if whole.is_known() => {
                    Ok(self.evaluator.items(&whole.value)?.into_iter().map(Term::known).collect())
                }
                whole => self.unpacked(&whole),
            }
        }))?;
        Ok(groups.concat())
    }

    fn unpacked(&mut self, whole: &Term) -> Eval<Vec<Term>> {
        if !matches!(whole.value, Value::Seq(SeqKind::Tuple | SeqKind::List, _)) {
            return fail(format!("it unpacks a result that is a {}", whole.value.type_name()));
        }
        let item = |(place, value): (usize, Value)| Term {
            value,
            form: Form::Operator(Op::Index),
            parts: vec![whole.clone(), Term::known(Value::int(place))],
        };
        Ok(self.evaluator.items(&whole.value)?.into_iter().enumerate().map(item).collect())
    }

    fn term(&mut self, node: &Expr) -> Eval<Term> {
        let (form, parts) = match node {
            Expr::Local(slot) if let Some(item) = &self.items[*slot] => return Ok(item.clone()),
            Expr::Variable(place) if let Some(object) = self.evaluator.helper_behind(*place) => (
                Form::Call(object.recipe.clone()),
                object.recipe.values().cloned().map(Term::known).collect(),
            ),
            Expr::Attribute(..) => return self.attributes(node),
            Expr::Comprehension(inner) => return self.comprehension(inner),
            Expr::Call(..) => self.call(node, None)?,
            Expr::After(call, param) => self.call(call, Some(param.as_ref()))?,
            Expr::Accepts(call) => {
                let (form, parts) = self.call(call, None)?;
                (Form::Function("accepts"), vec![Term { value: Value::None, form, parts }])
            }
            Expr::If(parts) => match self.term(&parts[0])? {
                test if test.is_known() => {
                    let branch = if self.evaluator.truth(&test.value)? { 1 } else { 2 };
                    return self.term(&parts[branch]);
                }
                _ => (Form::If, self.terms(&parts[..])?),
            },
            Expr::And(parts) => (Form::And, self.until(parts, false)?),
            Expr::Or(parts) => (Form::Or, self.until(parts, true)?),
            Expr::Not(inner) => (Form::Not, self.terms([&**inner])?),
            Expr::Seq(kind, parts) => (Form::Seq(*kind), self.terms(parts)?),
            Expr::Dict(entries) => {
                let pairs = entries
                    .iter()
                    .map(|(key, value)| Expr::Seq(SeqKind::Tuple, vec![key.clone(), value.clone()]));
                (Form::Function("dict"), vec![self.term(&Expr::Seq(SeqKind::List, pairs.collect()))?])
            }
            Expr::Operator(op, parts) => (Form::Operator(*op), self.terms(parts)?),
            Expr::Slice(parts) => (Form::Slice, self.terms(&parts[..])?),
            Expr::Builtin(builtin, parts) => (Form::Function(builtin.name), self.terms(parts)?),
            _ => (Form::Known, vec![]),
        };
        let calls = self.evaluator.log.len();
        let value = self.evaluator.eval(node)?;
        let asks_object = matches!(form, Form::Operator(_) | Form::Call(_))
            && parts.iter().any(|part| is_live(&part.value))
            && !matches!(value, Value::Object(_));
        Ok(match form {
            // A test uses the user's helpers, as the law does.
            Form::Call(ref call) if matches!(call.callee, Callee::Helper(_)) => Term { value, form, parts },
            _ if parts.iter().all(Term::is_known) && self.evaluator.log.len() == calls && !asks_object => {
                Term::known(value)
            }
            Form::Operator(op) if op.is_comparison() => self.comparison(op, parts, value),
            _ => Term { value, form, parts },
        })
    }

    /// The operands of `and` or `or`, up to one whose truth is known to be `decisive`.
    fn until(&mut self, nodes: &[Expr], decisive: bool) -> Eval<Vec<Term>> {
        let mut parts = Vec::new();
        for node in nodes {
            let part = self.term(node)?;
            let is_last = part.is_known() && self.evaluator.truth(&part.value)? == decisive;
            parts.push(part);
            if is_last {
                break;
            }
        }
        Ok(parts)
    }

    /// `after` is given for `after(node)`, and holds the name of any parameter.
    fn call(&mut self, node: &Expr, after: Option<Option<&Text>>) -> Eval<(Form, Vec<Term>)> {
        let mut parts = self.terms(node.children())?;
        let mut call: Call = self.evaluator.as_call(node)?;
        if matches!(node, Expr::Call(_, arguments) if arguments.keywords.iter().any(|(name, _)| &**name == SPREAD))
        {
            if !parts[call.args.len()..].iter().all(Term::is_known) {
                return fail("it passes a result with `**`");
            }
            parts
                .splice(call.args.len().., call.keywords.iter().map(|(_, value)| Term::known(value.clone())));
        }
        if let Some(param) = after {
            call = call.wanting(self.evaluator.wanted_after(&call, param)?);
        } else if let Callee::Method(name) = &call.callee
            && !self.evaluator.is_own_method(name, &call)
        {
            let builtin =
                builtins::find(name).map_or_else(|| fail(format!("there is no method `{name}`")), Ok)?;
            if builtin.name == "join" {
                parts.reverse();
            }
            return Ok((Form::Function(builtin.name), parts));
        }
        Ok((Form::Call(call.into()), parts))
    }

    fn attributes(&mut self, node: &Expr) -> Eval<Term> {
        let mut names = Vec::<&Text>::new();
        let mut base = node;
        while let Expr::Attribute(owner, name, _) = base {
            names.insert(0, name);
            base = owner;
        }
        let mut term = self.term(base)?;
        for (place, name) in names.iter().enumerate() {
            if crate::value::is_scene(&term.value) {
                let path =
                    scene::rooted(&names[place..].iter().map(|name| &***name).collect::<Vec<_>>().join("."));
                let is_described = term.is_known()
                    && scene::read(&term.value, &path, self.evaluator.owner.catalog).is_some();
                let value = self.evaluator.eval(node)?;
                return Ok(if is_described {
                    Term::known(value)
                } else {
                    Term { value, form: Form::Field(path.into()), parts: vec![term] }
                });
            }
            let value = self.evaluator.attribute(term.value.clone(), name)?;
            term = match &term.value {
                owner if term.is_known() && !is_live(owner) => Term::known(value),
                Value::Dict(_) => Term {
                    value,
                    form: Form::Operator(Op::Index),
                    parts: vec![term, Term::known(Value::str(name))],
                },
                _ => Term { value, form: Form::Field((*name).clone()), parts: vec![term] },
            };
        }
        Ok(term)
    }

    fn comprehension(&mut self, node: &Comprehension) -> Eval<Term> {
        let list = self.unroll(&node.clauses, &node.element)?;
        let name = if node.kind.is_some() { "set" } else { "dict" };
        let items = list.value.members().unwrap_or_default();
        let value = match node.kind {
            Some(SeqKind::List | SeqKind::Tuple) => return Ok(list),
            Some(kind) => Value::seq(kind, items.iter().cloned()),
            None => Value::dict(
                items.iter().filter_map(Value::members).map(|pair| (pair[0].clone(), pair[1].clone())),
            ),
        };
        Ok(if list.is_known() {
            Term::known(value)
        } else {
            Term { value, form: Form::Function(name), parts: vec![list] }
        })
    }

    /// Over what is known, each item is written out. Over a result, the first stands for all.
    fn unroll(&mut self, clauses: &[Clause], element: &Expr) -> Eval<Term> {
        let Some((clause, inner)) = clauses.split_first() else {
            return Ok(listed(vec![self.term(element)?]));
        };
        let source = self.term(&clause.source)?;
        let items = self.evaluator.items(&source.value)?;
        if !source.is_known() {
            return match items.first() {
                Some(first) if inner.is_empty() => self.each(clause, element, source, first.clone()),
                Some(_) => fail("it has a second `for` within one over a result"),
                None => fail("it goes through a result that is empty"),
            };
        }
        let mut all = Vec::new();
        'items: for item in items {
            self.evaluator.bind(&clause.pattern, item)?;
            for test in &clause.tests {
                match self.term(test)? {
                    test if !test.is_known() => return fail("it filters its inputs by a result"),
                    test if !self.evaluator.truth(&test.value)? => continue 'items,
                    _ => {}
                }
            }
            match self.unroll(inner, element)? {
                Term { form: Form::Known, value, .. } => {
                    all.extend(value.members().unwrap_or_default().iter().cloned().map(Term::known))
                }
                Term { form: Form::Seq(_), parts, .. } => all.extend(parts),
                _ => return fail("it has a `for` over a result within another"),
            }
        }
        Ok(listed(all))
    }

    fn each(&mut self, clause: &Clause, element: &Expr, source: Term, first: Value) -> Eval<Term> {
        let whole = Comprehension {
            kind: Some(SeqKind::List),
            element: element.clone(),
            clauses: vec![clause.clone()],
        };
        let value = self.evaluator.eval(&Expr::Comprehension(whole.into()))?;
        let number = self.depth;
        self.bind(&clause.pattern, Term { value: first, form: Form::Item(number), parts: vec![] })?;
        self.depth += 1;
        let parts = self.terms([element].into_iter().chain(&clause.tests));
        self.depth -= 1;
        clause.pattern.walk(&mut |node| {
            if let Expr::Local(slot) = node {
                self.items[*slot] = None;
            }
        });
        Ok(Term { value, form: Form::Each(number), parts: [vec![source], parts?].concat() })
    }

    fn bind(&mut self, pattern: &Expr, item: Term) -> Eval<()> {
        self.evaluator.bind(pattern, item.value.clone())?;
        match pattern {
            Expr::Local(slot) => self.items[*slot] = Some(item),
            _ => {
                for (part, item) in pattern.children().into_iter().zip(self.unpacked(&item)?) {
                    self.bind(part, item)?;
                }
            }
        }
        Ok(())
    }
}

fn listed(parts: Vec<Term>) -> Term {
    let value = Value::list(parts.iter().map(|part| part.value.clone()));
    if parts.iter().all(Term::is_known) {
        Term::known(value)
    } else {
        Term { value, form: Form::Seq(SeqKind::List), parts }
    }
}
