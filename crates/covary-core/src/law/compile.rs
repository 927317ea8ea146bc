//! Turns a relation as written into a typed law with an owner and a postcondition.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::expr::{Expr, Span};
use super::intake::Intake;
use super::parse::parse;
use super::resolve::{Namespace, Resolver};
use super::typer::{Typer, is_plain};
use crate::catalog::{Catalog, Symbol, TargetId, Tolerance, Type};
use crate::names::{did_you_mean, short_id};
use crate::space::scene;
use crate::value::Op;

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
    /// The share of the trials that may violate it.
    pub max_rate: Option<f64>,
    /// Names for libraries and helpers, and their dotted paths.
    pub imports: Vec<(String, String)>,
    /// The owner, where it is not to be chosen by the usual rule.
    pub target: Option<String>,
}

/// Which text of a [`Spec`] an error is in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SpecField {
    #[default]
    Law,
    When,
    Let(String),
    Given(String),
    Target,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LawError {
    pub message: String,
    pub help: Option<String>,
    pub part: SpecField,
    /// Bytes of that part's text.
    pub span: Span,
}

impl LawError {
    pub fn new(message: impl Into<String>, span: Span) -> Self {
        Self { message: message.into(), help: None, part: SpecField::Law, span }
    }

    pub fn help(self, help: Option<String>) -> Self {
        Self { help, ..self }
    }

    pub fn within(self, part: SpecField) -> Self {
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
    /// The targets that it calls. Where the text does not show an object's class, those that it may call.
    pub callees: BTreeSet<TargetId>,
    /// The paths that it reads from a variable, as they would be in a scene.
    pub paths: Vec<String>,
    /// Whether it says something of the same calls twice over, and so has no follow-up.
    pub is_property: bool,
    pub(super) shape: Shape,
    pub(super) when: Option<Expr>,
    pub(super) source_call: Option<Expr>,
    pub(super) intake: Intake,
    /// What the relation files give as the types of its callees' parameters.
    pub(super) stated: BTreeMap<(TargetId, usize), Type>,
    /// Whether it is the scene after the source call that is wanted, so that the call need not be made twice.
    pub(super) looks_after: bool,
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
            let text = &found[0];
            let name = found.get(1).map_or("", |name| name.as_str());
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
            .map(|text| parse(text).map_err(|error| error.within(SpecField::When)))
            .transpose()?;
        let lets = spec.lets.iter().map(|(name, text)| {
            Ok((name.clone(), parse(text).map_err(|error| error.within(SpecField::Let(name.clone())))?))
        });
        let lets = lets.collect::<Result<Vec<_>, LawError>>()?;

        let mut resolver = Resolver::new(catalog, Namespace { module, imports: &spec.imports }, &lets);
        spec.given.iter().for_each(|(name, _)| resolver.declare(name));
        [&tree]
            .into_iter()
            .chain(lets.iter().map(|(_, body)| body))
            .for_each(|tree| resolver.declare_parameters(tree));
        let tree = resolver.resolve(&tree)?;
        resolver.part = SpecField::When;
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
        let mut written: Vec<_> =
            calls.iter().filter(|(_, id)| !catalog.targets[*id].file.is_empty()).collect();
        if let Some(name) = &spec.target {
            let owner = named_owner(name, module, written.iter().map(|(_, id)| *id), catalog)?;
            written.retain(|(_, id)| *id == owner);
        }
        let rank = |(node, id): &&&(&Expr, TargetId)| {
            let is_source = node.children().into_iter().all(is_plain);
            // A call without arguments, such as `separator()`, has no input to offer.
            (!catalog.targets[*id].implicit, is_source, is_source && !node.children().is_empty())
        };
        let Some(&&(source, owner)) = written.iter().max_by_key(rank) else {
            return Err(typer.unknown_variable(&resolver, &spec).unwrap_or_else(|| {
                let what =
                    if module.is_empty() { "no target".into() } else { format!("nothing in `{module}`") };
                LawError::new(format!("the law calls {what}"), 0..spec.law.len())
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
                .within(SpecField::Given(name.clone()))
                .help(help));
        }

        let kind = typer.kind_of(&shape);
        let is_property = shape.is_property(&typer);
        let intake = Intake::find(&nodes, source, owner, &typer);
        when.iter().for_each(|when| when.walk(&mut |node| nodes.push(node)));
        let callees = nodes.iter().flat_map(|node| typer.may_call(node)).collect();
        // Where the law asks whether that call is accepted, a refusal is an answer.
        let is_in_question =
            nodes.iter().any(|node| matches!(node, Expr::Accepts(call) if std::ptr::eq(&**call, source)));
        let source_call = Some(source.clone())
            .filter(|call| !is_in_question && !call.any(&|part| matches!(part, Expr::Local(_))));
        let paths = nodes
            .iter()
            .filter_map(|node| node.path_in_variable())
            .map(|path| scene::rooted(&path))
            .collect();
        let is_after_source =
            |node: &&Expr| matches!(node, Expr::After(call, None) if std::ptr::eq(&**call, source));
        let looks_after = catalog.targets[owner].scene.is_some() && nodes.iter().any(is_after_source);
        let variables = typer.variables;
        let local_count = resolver.local_count;
        Ok(Self {
            spec,
            module: module.into(),
            owner,
            kind,
            variables,
            callees,
            paths,
            is_property,
            shape,
            when,
            source_call,
            intake,
            stated: BTreeMap::new(),
            looks_after,
            local_count,
        })
    }

    pub fn literals(&self) -> Vec<crate::value::Value> {
        self.shape.parts().into_iter().chain(&self.when).flat_map(Expr::literals).collect()
    }

    /// Its own, or else its target's.
    pub fn tolerance(&self, catalog: &Catalog) -> Option<Tolerance> {
        self.spec.tolerance.or(catalog.targets[self.owner].tolerance)
    }

    /// Whether it is a comparison, as opposed to a claim about members or any other.
    pub fn compares_sides(&self) -> bool {
        matches!(self.shape, Shape::Compare(..))
    }

    /// How the follow-up has to compare with the source.
    pub fn comparison(&self) -> Option<Op> {
        if let Shape::Compare(op, ..) = self.shape { Some(op) } else { None }
    }

    pub fn is_conjunction(&self) -> bool {
        matches!(self.shape, Shape::Predicate(Expr::And(_)))
    }

    /// Whether all it says is that two sides differ.
    pub fn is_inequality(&self) -> bool {
        matches!(self.shape, Shape::Compare(Op::Ne, ..))
    }

    pub fn id(&self) -> String {
        self.spec.id(&self.module)
    }
}

/// The target called `name`, among those that the law calls.
fn named_owner(
    name: &str,
    module: &str,
    called: impl Iterator<Item = TargetId>,
    catalog: &Catalog,
) -> Result<TargetId, LawError> {
    let called = BTreeSet::from_iter(called);
    let meant = match catalog.resolve(module, name.strip_suffix(".__init__").unwrap_or(name)) {
        Some(Symbol::Target(id)) => Some(id),
        Some(Symbol::Class(class)) => catalog.function(&class),
        _ => called.iter().copied().find(|id| catalog.targets[*id].name() == name),
    };
    meant.filter(|id| called.contains(id)).ok_or_else(|| {
        let names =
            Vec::from_iter(called.iter().map(|id| catalog.name_in(module, &catalog.targets[*id].path)));
        LawError::new(format!("the law does not call a target `{name}`"), 0..name.len())
            .within(SpecField::Target)
            .help((!names.is_empty()).then(|| format!("it calls {}", names.join(", "))))
    })
}

impl Shape {
    pub(super) fn parts(&self) -> Vec<&Expr> {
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
