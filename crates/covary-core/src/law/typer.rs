//! Works out what each variable of a law ranges over, and which targets it calls.

use super::compile::{LawError, LawKind, Shape, Spec, Variable};
use super::expr::{Arguments, Expr, Span};
use super::resolve::{Resolver, check_signature};
use crate::catalog::{Bounds, Catalog, Inputs, Kind, Passing, Target, TargetId, Type};
use crate::names::{did_you_mean, last_part};
use crate::value::{Callee, Op};

/// The type of a variable named `seed`.
pub const SEEDS: Type = Type::Int(Bounds::new(0.0, 999_999.0));

/// Built-ins whose result is of the class of their first argument.
const KEEP_CLASS: [&str; 4] = ["put", "translate", "rotate", "scale"];

/// What `node` is a changed copy of, or else `node` itself.
fn origin(node: &Expr) -> &Expr {
    match node {
        Expr::Builtin(builtin, args) if KEEP_CLASS.contains(&builtin.name) => {
            args.first().map_or(node, origin)
        }
        _ => node,
    }
}

pub fn is_plain(node: &Expr) -> bool {
    match node {
        Expr::Variable(_) | Expr::Literal(_) | Expr::Call(Callee::Constant(_) | Callee::Lambda(_), _) => true,
        Expr::Starred(inner) => is_plain(inner),
        Expr::Seq(..) | Expr::Dict(_) => {
            !node.any(&|part| !matches!(part, Expr::Seq(..) | Expr::Dict(_) | Expr::Literal(_)))
        }
        _ => false,
    }
}

pub struct Typer<'a> {
    pub catalog: &'a Catalog,
    pub module: &'a str,
    pub variables: Vec<Variable>,
}

impl Typer<'_> {
    /// The class of the object that `node` evaluates to, where the text shows it.
    pub fn class_of(&self, node: &Expr) -> Option<&str> {
        match node {
            Expr::Variable(place) => {
                let variable = &self.variables[*place];
                let declared = variable.param.map(|(id, param)| &self.catalog.targets[id].params[param].ty);
                // Only its use tells what a helper makes.
                let is_telling = |ty: &&Type| {
                    !ty.class().and_then(|own| self.catalog.class(own)).is_some_and(|own| own.is_helper)
                };
                variable.given.as_ref().filter(is_telling).or(declared)?.class()
            }
            Expr::After(call, None) => self.class_of(call.children().first()?),
            Expr::Builtin(builtin, args) if KEEP_CLASS.contains(&builtin.name) => {
                self.class_of(args.first()?)
            }
            Expr::Call(Callee::Function(path) | Callee::Data(path) | Callee::Scene(path), _) => {
                let made = || self.catalog.targets[self.catalog.function(path)?].makes.as_deref();
                self.catalog.class(path).map(|class| &*class.path).or_else(made)
            }
            _ => None,
        }
    }

    pub fn target_of(&self, node: &Expr) -> Option<TargetId> {
        let class = |place: usize| self.class_of(node.children().get(place)?);
        match node {
            Expr::Call(Callee::Function(path), _) => self.catalog.function(path),
            Expr::Call(Callee::Method(name) | Callee::Attribute(name), _) | Expr::Attribute(_, name, _) => {
                self.catalog.member(class(0)?, name).filter(|id| self.catalog.targets[*id].has_receiver())
            }
            Expr::Operator(op, _) => self.catalog.operator(*op, class(0), class(1)),
            _ => None,
        }
    }

    pub fn may_call(&self, node: &Expr) -> Vec<TargetId> {
        let among = |test: &dyn Fn(&Target) -> bool| {
            (0..self.catalog.targets.len()).filter(|id| test(&self.catalog.targets[*id])).collect()
        };
        match (self.target_of(node), node) {
            (Some(id), _) => vec![id],
            (None, Expr::Call(Callee::Method(name), _) | Expr::Attribute(_, name, _)) => {
                among(&|target| target.has_receiver() && target.name() == &**name)
            }
            _ => vec![],
        }
    }

    /// Each variable that `call` passes as it is: its place, the parameter, and whether it is one of many.
    fn passed(&self, call: &Expr, id: TargetId) -> Vec<(usize, usize, bool)> {
        let target = &self.catalog.targets[id];
        let keywords = if let Expr::Call(_, arguments) = call { &arguments.keywords[..] } else { &[] };
        let args = call.children();
        let positional = args[..args.len() - keywords.len()]
            .iter()
            .enumerate()
            .map(|(place, arg)| (*arg, target.param_at(place)));
        let all = positional.chain(keywords.iter().map(|(name, arg)| (arg, target.keyword(name))));
        let mut found = Vec::new();
        for (arg, param) in all {
            let Some(param) = param.filter(|param| *param < target.params.len()) else { continue };
            let variadic = target.params[param].passing == Passing::Variadic;
            match (arg, &arg.children()[..]) {
                (Expr::Variable(place), _) => found.push((*place, param, variadic)),
                (Expr::Starred(_), [Expr::Variable(place)]) if variadic => found.push((*place, param, false)),
                (Expr::Starred(_), _) => break,
                _ => {}
            }
        }
        found
    }

    pub fn type_variables(&mut self, nodes: &[&Expr]) -> Result<(), LawError> {
        self.type_arguments(nodes);
        for node in nodes {
            let (Expr::Call(Callee::Method(name), Arguments { span, .. }) | Expr::Attribute(_, name, span)) =
                node
            else {
                continue;
            };
            let receiver = node.children()[0];
            let is_method = matches!(node, Expr::Call(..));
            match (self.class_of(receiver), if is_method { origin(receiver) } else { receiver }) {
                (Some(class), _) => self.check_member(class, name, span, node)?,
                (None, Expr::Variable(place)) => self.type_receiver(*place, name, span)?,
                _ => {}
            }
        }
        self.type_arguments(nodes);
        for node in nodes {
            match (node, self.target_of(node).map(|id| &self.catalog.targets[id])) {
                (Expr::Call(Callee::Method(name), arguments), Some(target))
                    if target.kind == Kind::Property =>
                {
                    return Err(LawError::new(
                        format!("`{name}` is a property; leave out the brackets"),
                        arguments.span.clone(),
                    ));
                }
                (Expr::Call(Callee::Method(_), arguments), Some(target)) => {
                    check_signature(target, arguments)?
                }
                (Expr::Attribute(_, name, span), Some(target)) if target.kind == Kind::Method => {
                    return Err(LawError::new(format!("`{name}` is a method; call it"), span.clone()));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn type_arguments(&mut self, nodes: &[&Expr]) {
        for node in nodes.iter().rev() {
            let Some(id) = self.target_of(node) else { continue };
            for (place, param, one_of_many) in self.passed(node, id) {
                let typed = |(id, param): (TargetId, usize)| {
                    self.catalog.targets[id].params[param].ty != Type::Unknown
                };
                let variable = &mut self.variables[place];
                if variable.param.is_none_or(|known| !typed(known) && typed((id, param))) {
                    variable.param = Some((id, param));
                    variable.one_of_many = one_of_many;
                }
            }
        }
    }

    /// A variable that is only ever a receiver belongs to the one class that has such a member.
    fn type_receiver(&mut self, place: usize, member: &str, span: &Span) -> Result<(), LawError> {
        let variable = &self.variables[place];
        let given = variable.given.as_ref().map(|ty| ty.class().and_then(|own| self.catalog.class(own)));
        if given.is_some_and(|class| class.is_none_or(|own| !own.is_helper)) || variable.param.is_some() {
            return Ok(());
        }
        let targets = &self.catalog.targets;
        let mut found: Vec<_> = (0..targets.len())
            .filter(|id| targets[*id].has_receiver() && targets[*id].name() == member)
            .collect();
        // A module may be named after a class, which then comes first.
        let inherited = self.catalog.member(self.module, member).filter(|id| targets[*id].has_receiver());
        if let Some(id) = inherited {
            found = vec![id];
            self.variables[place].given =
                (targets[id].class.as_deref() != Some(self.module)).then(|| Type::Object(self.module.into()));
        } else if found.iter().any(|id| targets[*id].module == self.module) {
            found.retain(|id| targets[*id].module == self.module);
        }
        let variable = &self.variables[place];
        match found[..] {
            [] => {}
            [id] => self.variables[place].param = Some((id, 0)),
            [id, ..] => {
                let name = &variable.name;
                let class = last_part(targets[id].class.as_deref().unwrap_or_default());
                let help = format!("say which, as in given = {{ {name} = \"{class}\" }}");
                return Err(LawError::new(format!("several classes have a member `{member}`"), span.clone())
                    .help(Some(help)));
            }
        }
        Ok(())
    }

    fn check_member(&self, class: &str, name: &str, span: &Span, node: &Expr) -> Result<(), LawError> {
        let family: Vec<_> = self
            .catalog
            .descendants(class)
            .iter()
            .map(|child| &**child)
            .chain([class])
            .flat_map(|class| self.catalog.lineage(class))
            .collect();
        let members =
            family.iter().flat_map(|class| &class.targets).map(|id| self.catalog.targets[*id].name());
        let known: Vec<&str> =
            members.chain(family.iter().flat_map(|class| &class.fields).map(String::as_str)).collect();
        let unseen = family.is_empty()
            || family.iter().any(|class| class.open)
            || (name.starts_with('_') && matches!(node, Expr::Attribute(..)));
        if unseen || known.contains(&name) {
            return Ok(());
        }
        Err(LawError::new(format!("`{}` has no member `{name}`", last_part(class)), span.clone())
            .help(did_you_mean(name, known)))
    }

    /// Ties the source call's variables, and those named after its parameters, to the owner's pool.
    pub fn pool(&mut self, source: &Expr, owner: TargetId) {
        for (place, param, one_of_many) in self.passed(source, owner) {
            let variable = &mut self.variables[place];
            if !variable.pooled {
                (variable.param, variable.one_of_many, variable.pooled) =
                    (Some((owner, param)), one_of_many, !one_of_many);
            }
        }
        for place in 0..self.variables.len() {
            let param =
                self.catalog.targets[owner].param(&self.variables[place].name).map(|param| (owner, param));
            if self.variables[place].param.is_none() && self.variables[place].given.is_none() {
                self.variables[place].pooled = param.is_some()
                    && !self.variables.iter().any(|other| other.pooled && other.param == param);
                self.variables[place].param = param;
            }
        }
        if self.catalog.targets[owner].policy.inputs == Inputs::Given {
            self.type_records(owner);
        }
    }

    /// Beside a black box, `other` is a second record and `seed` a seed. The record itself may have any name.
    fn type_records(&mut self, owner: TargetId) {
        let mut has_record = self.variables.iter().any(|variable| variable.pooled);
        for variable in self.variables.iter_mut().filter(|own| own.param.is_none() && own.given.is_none()) {
            match variable.name.as_str() {
                "seed" => variable.given = Some(SEEDS),
                "other" => variable.param = Some((owner, 0)),
                _ if !has_record => {
                    (variable.param, variable.pooled, has_record) = (Some((owner, 0)), true, true)
                }
                _ => {}
            }
        }
    }

    pub fn unknown_variable(&self, resolver: &Resolver, spec: &Spec) -> Option<LawError> {
        let typed = |variable: &&Variable| variable.given.is_some() || variable.param.is_some();
        let place = self.variables.iter().position(|variable| !typed(&variable))?;
        let mention = &resolver.variables[place];
        let in_scope = self.catalog.names_in(self.module);
        let own = self.variables.iter().filter(typed).map(|variable| &variable.name);
        let declared = spec.given.iter().map(|(name, _)| name).chain(spec.lets.iter().map(|(name, _)| name));
        let known = own.chain(declared).chain(&in_scope).map(String::as_str).chain(["True", "False", "None"]);
        let name = &mention.name;
        let help = did_you_mean(name, known).unwrap_or_else(|| {
            format!("if it is a variable, give it a type: given = {{ {name} = \"int\" }}")
        });
        Some(
            LawError::new(format!("unknown name `{name}`"), mention.span.clone())
                .within(mention.part.clone())
                .help(Some(help)),
        )
    }

    pub fn kind_of(&self, shape: &Shape) -> LawKind {
        match shape {
            Shape::Compare(Op::Eq, _, source) if self.is_bare(source) => LawKind::Invariant,
            Shape::Compare(Op::Eq, ..) => LawKind::Equivariant,
            Shape::Compare(..) | Shape::Subset(..) => LawKind::Directional,
            Shape::Witness { .. } => LawKind::Witness,
            Shape::Predicate(_) => LawKind::Predicate,
        }
    }

    /// Whether `node` is inputs, or one call's result or a part of it, with nothing applied.
    fn is_bare(&self, node: &Expr) -> bool {
        let calls = |node: &Expr| node.any(&|part| self.target_of(part).is_some());
        let uses_result = |node: &Expr| node.children().into_iter().any(calls);
        match node {
            Expr::After(..) => true,
            Expr::Attribute(inner, ..) => self.is_bare(inner),
            Expr::Seq(_, parts) => parts.iter().all(is_plain),
            Expr::Operator(Op::Index, parts) if matches!(parts[1], Expr::Literal(_)) => {
                self.is_bare(&parts[0])
            }
            _ => is_plain(node) || (self.target_of(node).is_some() && !uses_result(node)),
        }
    }
}
