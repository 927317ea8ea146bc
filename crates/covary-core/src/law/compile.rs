//! Turns a relation as written into a typed law with an owner and a postcondition.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::compare::Tolerance;
use super::expr::{Arguments, Expr, Span};
use super::parse::parse;
use super::resolve::{Resolver, check_signature};
use crate::call::Callee;
use crate::catalog::Catalog;
use crate::names::{did_you_mean, last_part, short_id};
use crate::op::Op;
use crate::target::{Kind, Passing, TargetId};
use crate::ty::Type;

/// A relation as a person or the inference wrote it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spec {
    pub name: String,
    pub law: String,
    pub lets: Vec<(String, String)>,
    pub given: Vec<(String, Type)>,
    pub when: Option<String>,
    pub tolerance: Option<Tolerance>,
    /// Whether a follow-up that the target refuses is discarded, rather than a crash.
    pub discard_refused: bool,
}

/// Which text of a [`Spec`] an error is in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Part {
    #[default]
    Law,
    When,
    Let(String),
    Given(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LawError {
    pub message: String,
    pub help: Option<String>,
    pub part: Part,
    /// Bytes of that part's text.
    pub span: Span,
}

impl LawError {
    pub fn new(message: impl Into<String>, span: Span) -> Self {
        Self { message: message.into(), help: None, part: Part::Law, span }
    }

    pub fn help(self, help: Option<String>) -> Self {
        Self { help, ..self }
    }

    pub fn within(self, part: Part) -> Self {
        Self { part, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LawKind {
    Invariant,
    Equivariant,
    Directional,
    Witness,
    Predicate,
}

/// The postcondition. Where it has sides, they are the follow-up and then the source.
#[derive(Clone, Debug)]
pub(super) enum Shape {
    Compare(Op, Expr, Expr),
    Subset(Expr, Expr),
    Witness { adds: bool, follow_up: Expr, source: Expr, member: Expr },
    Predicate(Expr),
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub given: Option<Type>,
    /// The parameter that it takes its type from.
    pub param: Option<(TargetId, usize)>,
    /// Whether it stands for one of the arguments that a variadic parameter collects.
    pub one_of_many: bool,
    /// Whether its value is that parameter's in the owner's pool of source inputs.
    pub pooled: bool,
}

#[derive(Clone, Debug)]
pub struct Law {
    pub spec: Spec,
    pub module: String,
    pub owner: TargetId,
    pub kind: LawKind,
    pub variables: Vec<Variable>,
    pub(super) shape: Shape,
    pub(super) when: Option<Expr>,
    pub(super) source_call: Option<Expr>,
    pub(super) local_count: usize,
}

impl Spec {
    /// Survives renaming the relation, respacing it, and any edit elsewhere.
    pub fn id(&self, module: &str) -> String {
        let mut lets: Vec<_> = self.lets.iter().map(|(name, text)| format!("{name}={text}")).collect();
        lets.sort();
        let texts = [self.law.clone(), lets.join(";"), self.when.clone().unwrap_or_default()]
            .map(|text| without_spacing(&text));
        let mut given: Vec<_> = self
            .given
            .iter()
            .map(|(name, ty)| format!("{name}:{}", super::write_type(ty, &str::to_owned)))
            .collect();
        given.sort();
        short_id(&[module, &texts[0], &texts[1], &texts[2], &given.join(";")])
    }

    /// What two relations share if they make the same claim, whatever their conditions and variable names.
    pub fn claim(&self) -> String {
        let whole =
            self.lets.iter().fold(self.law.clone(), |claim, (name, text)| format!("{claim}; {name}: {text}"));
        let mut names: Vec<String> = Vec::new();
        let number = |found: &regex_lite::Captures| {
            let (text, name) = (&found[0], found.get(1).map_or("", |name| name.as_str()));
            if name.is_empty()
                || found.get(2).is_some()
                || ["and", "or", "not", "in", "is", "if", "else", "for"].contains(&name)
            {
                return text.to_owned();
            }
            let place = names.iter().position(|other| other == name).unwrap_or_else(|| {
                names.push(name.into());
                names.len() - 1
            });
            format!("${place}")
        };
        without_spacing(&TOKEN.replace_all(&whole, number))
    }
}

/// Text, a member, a number or a class; or else a name, with the bracket or sign that shows it is no variable.
static TOKEN: LazyLock<regex_lite::Regex> = LazyLock::new(|| {
    regex_lite::Regex::new(r#"'[^']*'|"[^"]*"|[.0-9A-Z]\w*|([a-z_]\w*)(\(|=[^=])?"#)
        .expect("the pattern is fixed and valid")
});

fn without_spacing(text: &str) -> String {
    let mut open_quote = None;
    let keep = |letter: &char| {
        match open_quote {
            Some(mark) if mark == *letter => open_quote = None,
            None if matches!(letter, '\'' | '"') => open_quote = Some(*letter),
            _ => {}
        }
        open_quote.is_some() || !letter.is_whitespace()
    };
    text.chars().filter(keep).collect()
}

impl Law {
    pub fn compile(spec: Spec, module: &str, catalog: &Catalog) -> Result<Self, LawError> {
        let tree = parse(&spec.law)?;
        let when = spec
            .when
            .as_deref()
            .map(|text| parse(text).map_err(|error| error.within(Part::When)))
            .transpose()?;
        let lets = spec.lets.iter().map(|(name, text)| {
            Ok((name.clone(), parse(text).map_err(|error| error.within(Part::Let(name.clone())))?))
        });
        let lets = lets.collect::<Result<Vec<_>, LawError>>()?;

        let mut resolver = Resolver::new(catalog, module, &lets);
        spec.given.iter().for_each(|(name, _)| resolver.declare(name));
        [&tree]
            .into_iter()
            .chain(lets.iter().map(|(_, body)| body))
            .for_each(|tree| resolver.declare_parameters(tree));
        let tree = resolver.resolve(&tree)?;
        resolver.part = Part::When;
        let when = when.map(|when| resolver.resolve(&when)).transpose()?;

        let variables = resolver.variables.iter().map(|mention| {
            let given = spec.given.iter().find(|(name, _)| *name == mention.name).map(|(_, ty)| ty.clone());
            Variable { name: mention.name.clone(), given, param: None, one_of_many: false, pooled: false }
        });
        let mut typer = Typer { catalog, module, variables: variables.collect() };
        let shape = shape_of(tree);
        let mut nodes = Vec::new();
        shape.parts().into_iter().for_each(|part| part.walk(&mut |node| nodes.push(node)));
        typer.type_variables(&nodes)?;

        let calls: Vec<(&Expr, TargetId)> =
            nodes.iter().filter_map(|node| Some((*node, typer.target_of(node)?))).collect();
        let written: Vec<_> = calls.iter().filter(|(_, id)| !catalog.targets[*id].file.is_empty()).collect();
        let rank = |(node, id): &&&(&Expr, TargetId)| {
            (!catalog.targets[*id].implicit, node.children().into_iter().all(is_plain))
        };
        let Some(&&(source, owner)) = written.iter().max_by_key(rank) else {
            return Err(typer.unknown_variable(&resolver, &spec).unwrap_or_else(|| {
                LawError::new(format!("the law calls nothing in `{module}`"), 0..spec.law.len())
            }));
        };
        typer.pool(source, owner);
        if let Some(error) = typer.unknown_variable(&resolver, &spec) {
            return Err(error);
        }
        if let Some((name, _)) =
            spec.given.iter().find(|(name, _)| !typer.variables.iter().any(|variable| variable.name == *name))
        {
            let help = did_you_mean(name, typer.variables.iter().map(|variable| variable.name.as_str()));
            return Err(LawError::new(format!("the law has no variable `{name}`"), 0..0)
                .within(Part::Given(name.clone()))
                .help(help));
        }

        let kind = typer.kind_of(&shape);
        let source_call =
            Some(source.clone()).filter(|call| !call.any(&|part| matches!(part, Expr::Local(_))));
        let (variables, local_count) = (typer.variables, resolver.local_count);
        Ok(Self {
            spec,
            module: module.into(),
            owner,
            kind,
            variables,
            shape,
            when,
            source_call,
            local_count,
        })
    }

    pub fn id(&self) -> String {
        self.spec.id(&self.module)
    }
}

impl Shape {
    fn parts(&self) -> Vec<&Expr> {
        match self {
            Self::Compare(_, left, right) | Self::Subset(left, right) => vec![left, right],
            Self::Witness { follow_up, source, member, .. } => vec![member, follow_up, source],
            Self::Predicate(whole) => vec![whole],
        }
    }
}

fn shape_of(tree: Expr) -> Shape {
    match (&tree, &tree.children()[..]) {
        (Expr::Operator(op, _), &[left, right]) if op.is_comparison() => {
            Shape::Compare(*op, left.clone(), right.clone())
        }
        (Expr::Builtin(builtin, _), &[left, right]) if builtin.name == "subset" => {
            Shape::Subset(left.clone(), right.clone())
        }
        (Expr::Builtin(builtin, _), &[follow_up, source, member])
            if matches!(builtin.name, "adds" | "removes") =>
        {
            Shape::Witness {
                adds: builtin.name == "adds",
                follow_up: follow_up.clone(),
                source: source.clone(),
                member: member.clone(),
            }
        }
        _ => Shape::Predicate(tree),
    }
}

fn is_plain(node: &Expr) -> bool {
    match node {
        Expr::Variable(_) | Expr::Literal(_) | Expr::Call(Callee::Constant(_), _) => true,
        Expr::Starred(inner) => is_plain(inner),
        Expr::Seq(..) | Expr::Dict(_) => {
            !node.any(&|part| !matches!(part, Expr::Seq(..) | Expr::Dict(_) | Expr::Literal(_)))
        }
        _ => false,
    }
}

/// Works out what each variable ranges over.
struct Typer<'a> {
    catalog: &'a Catalog,
    module: &'a str,
    variables: Vec<Variable>,
}

impl Typer<'_> {
    /// The class of the object that `node` evaluates to, where the text shows it.
    fn class_of(&self, node: &Expr) -> Option<&str> {
        match node {
            Expr::Variable(place) => {
                let variable = &self.variables[*place];
                let declared = variable.param.map(|(id, param)| &self.catalog.targets[id].params[param].ty);
                variable.given.as_ref().or(declared)?.class()
            }
            Expr::After(call, None) => self.class_of(call.children().first()?),
            Expr::Builtin(builtin, args) if builtin.name == "put" => self.class_of(args.first()?),
            Expr::Call(Callee::Function(path), _) => self.catalog.class(path).map(|class| &*class.path),
            _ => None,
        }
    }

    fn target_of(&self, node: &Expr) -> Option<TargetId> {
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

    /// Each variable that `call` passes as it is: its place, the parameter, and whether it is one of many.
    fn passed(&self, call: &Expr, id: TargetId) -> Vec<(usize, usize, bool)> {
        let target = &self.catalog.targets[id];
        let keywords = if let Expr::Call(_, arguments) = call { &arguments.keywords[..] } else { &[] };
        let args = call.children();
        let positional = args[..args.len() - keywords.len()]
            .iter()
            .enumerate()
            .map(|(place, arg)| (*arg, target.param_at(place)));
        let all = positional.chain(keywords.iter().map(|(name, arg)| (arg, target.param(name))));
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

    fn type_variables(&mut self, nodes: &[&Expr]) -> Result<(), LawError> {
        self.type_arguments(nodes);
        for node in nodes {
            let (Expr::Call(Callee::Method(name), Arguments { span, .. }) | Expr::Attribute(_, name, span)) =
                node
            else {
                continue;
            };
            let receiver = node.children()[0];
            match (self.class_of(receiver), receiver) {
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
                    (variable.param, variable.one_of_many) = (Some((id, param)), one_of_many);
                }
            }
        }
    }

    /// A variable that is only ever a receiver belongs to the one class that has such a member.
    fn type_receiver(&mut self, place: usize, member: &str, span: &Span) -> Result<(), LawError> {
        let variable = &self.variables[place];
        if variable.given.is_some() || variable.param.is_some() {
            return Ok(());
        }
        let targets = &self.catalog.targets;
        let mut found: Vec<_> = (0..targets.len())
            .filter(|id| targets[*id].has_receiver() && targets[*id].name() == member)
            .collect();
        if found.iter().any(|id| targets[*id].module == self.module) {
            found.retain(|id| targets[*id].module == self.module);
        }
        match found[..] {
            [] => {}
            [id] => self.variables[place].param = Some((id, 0)),
            [id, ..] => {
                let (name, class) =
                    (&variable.name, last_part(targets[id].class.as_deref().unwrap_or_default()));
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
    fn pool(&mut self, source: &Expr, owner: TargetId) {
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
    }

    fn unknown_variable(&self, resolver: &Resolver, spec: &Spec) -> Option<LawError> {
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

    fn kind_of(&self, shape: &Shape) -> LawKind {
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
