//! Gives every name in a law its meaning: a variable, then the module, then a built-in.

use std::collections::BTreeSet;

use super::builtins;
use super::compile::{LawError, SpecField};
use super::expr::{Arguments, Clause, Comprehension, Expr, Span};
use crate::catalog::{Catalog, Passing, Symbol, Target};
use crate::names::{count, did_you_mean, last_part};
use crate::value::{CALL, Callee, Grid, Op, SPREAD, Text, Value};

/// `let` names are expanded in place, and this bounds what they can expand to.
const MAX_NODES: usize = 20_000;
const MAX_LET_DEPTH: usize = 16;

const PLAIN_TYPES: [&str; 10] =
    ["bool", "int", "float", "str", "bytes", "list", "tuple", "set", "dict", "object"];

type Resolved<T> = Result<T, LawError>;

/// A variable, and where it first appears.
pub struct Mention {
    pub name: String,
    pub part: SpecField,
    pub span: Span,
}

/// Where the names in some text are looked up.
#[derive(Clone, Copy)]
pub struct Namespace<'a> {
    pub module: &'a str,
    /// Further names, and the dotted paths that they stand for.
    pub imports: &'a [(String, String)],
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for Namespace<'a> {
    fn from(module: &'a T) -> Self {
        Self { module: module.as_ref(), imports: &[] }
    }
}

impl Namespace<'_> {
    /// The full path of a dotted name that starts with an import.
    pub fn imported(&self, name: &str) -> Option<String> {
        let (head, tail) = name.split_at(name.find('.').unwrap_or(name.len()));
        self.imports.iter().find(|(alias, _)| alias == head).map(|(_, path)| format!("{path}{tail}"))
    }

    pub fn resolve(&self, name: &str, catalog: &Catalog) -> Option<Symbol> {
        self.imported(name)
            .map_or_else(|| catalog.resolve(self.module, name), |path| catalog.resolve("", &path))
    }
}

pub struct Resolver<'a> {
    catalog: &'a Catalog,
    module: &'a str,
    names: Namespace<'a>,
    /// Whether the text is a value, in which a dotted name can be any library's, since there are no variables.
    is_value: bool,
    /// Names that are variables even if the module defines them.
    declared: BTreeSet<String>,
    lets: &'a [(String, Expr)],
    expanding: Vec<String>,
    locals: Vec<(String, usize)>,
    nodes: usize,
    pub part: SpecField,
    pub variables: Vec<Mention>,
    pub local_count: usize,
}

impl<'a> Resolver<'a> {
    pub fn of_value(catalog: &'a Catalog, names: Namespace<'a>) -> Self {
        Self { is_value: catalog.has_libraries, ..Self::new(catalog, names, &[]) }
    }

    pub fn new(catalog: &'a Catalog, names: Namespace<'a>, lets: &'a [(String, Expr)]) -> Self {
        let (declared, expanding, locals, variables) = Default::default();
        Self {
            catalog,
            module: names.module,
            names,
            is_value: false,
            declared,
            lets,
            expanding,
            locals,
            nodes: 0,
            part: SpecField::Law,
            variables,
            local_count: 0,
        }
    }

    pub fn declare(&mut self, name: &str) {
        self.declared.insert(name.to_owned());
    }

    /// Declares the parameters of every function that `tree` calls.
    pub fn declare_parameters(&mut self, tree: &Expr) {
        tree.walk(&mut |node| {
            let Expr::Apply(function, _) = node else { return };
            let symbol = function.dotted().and_then(|(path, _)| self.catalog.resolve(self.module, &path));
            if let Some(Symbol::Target(id)) = symbol {
                let params = self.catalog.targets[id].params.iter().map(|param| param.name.clone());
                self.declared.extend(params.filter(|name| self.names.imported(name).is_none()));
            }
        });
    }

    pub fn resolve(&mut self, node: &Expr) -> Resolved<Expr> {
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            return Err(self.error(format!("the law expands past the limit of {MAX_NODES} parts"), 0..0));
        }
        Ok(match node {
            Expr::Name(..) | Expr::Attribute(..) if let Some(path) = self.foreign(node)? => {
                Expr::Call(Callee::Constant(path), Arguments::default())
            }
            Expr::Call(Callee::Lambda(_) | Callee::Helper(_), arguments) if !self.catalog.has_libraries => {
                return Err(self.error(
                    "a law about this language cannot use this kind of expression".into(),
                    arguments.span.clone(),
                ));
            }
            Expr::Call(callee, arguments) => Expr::Call(callee.clone(), self.arguments(arguments)?),
            Expr::Name(name, span) => self.name(name, span)?,
            Expr::Attribute(owner, name, span) => match self.global(node) {
                Some(found) => self.value_of(found, node)?,
                None if name.starts_with("__") => {
                    return Err(self.error(format!("a law cannot read `{name}`"), span.clone()));
                }
                None => match node
                    .dotted()
                    .and_then(|(path, _)| builtins::constant(path.strip_prefix("builtin.")?))
                {
                    Some(value) => Expr::Literal(value),
                    None => Expr::Attribute(self.resolve(owner)?.into(), name.clone(), span.clone()),
                },
            },
            Expr::Seq(kind, parts) => Expr::Seq(*kind, self.all(parts)?),
            Expr::Operator(op, parts) if parts.iter().any(|part| self.is_call_of(part, "type")) => {
                let parts = Vec::from_iter(parts.iter().map(|part| self.with_type_names(part)));
                Expr::Operator(*op, self.all(&parts)?)
            }
            Expr::Apply(function, arguments) if self.is_call_of(node, "isinstance") => {
                let mut arguments = arguments.clone();
                arguments.positional.iter_mut().skip(1).for_each(|own| *own = self.with_type_names(own));
                self.apply(function, &arguments)?
            }
            Expr::Apply(function, arguments) => self.apply(function, arguments)?,
            Expr::Operator(op, parts) => Expr::Operator(*op, self.all(parts)?),
            Expr::And(parts) => Expr::And(self.all(parts)?),
            Expr::Or(parts) => Expr::Or(self.all(parts)?),
            Expr::Dict(entries) => Expr::Dict(
                entries
                    .iter()
                    .map(|(k, v)| Ok((self.resolve(k)?, self.resolve(v)?)))
                    .collect::<Resolved<_>>()?,
            ),
            Expr::Starred(inner) => Expr::Starred(self.resolve(inner)?.into()),
            Expr::Not(inner) => Expr::Not(self.resolve(inner)?.into()),
            Expr::If(parts) => Expr::If(self.each(parts)?),
            Expr::Slice(parts) => Expr::Slice(self.each(parts)?),
            Expr::Comprehension(inner) => self.comprehension(inner)?,
            done => done.clone(),
        })
    }

    fn is_call_of(&self, node: &Expr, builtin: &str) -> bool {
        let Expr::Apply(function, _) = node else { return false };
        function.dotted().is_some_and(|(path, _)| {
            path.trim_start_matches("builtin.") == builtin
                && self.names.resolve(&path, self.catalog).is_none()
        })
    }

    /// Where a type is expected, its name is a text.
    fn with_type_names(&self, node: &Expr) -> Expr {
        let is_type = |path: &str| {
            !self.is_variable(path)
                && (PLAIN_TYPES.contains(&path)
                    || matches!(self.names.resolve(path, self.catalog), Some(Symbol::Class(_))))
        };
        match (node, node.dotted()) {
            (_, Some((path, _))) if is_type(&path) => Expr::Literal(Value::str(last_part(&path))),
            (Expr::Seq(kind, parts), _) => {
                Expr::Seq(*kind, parts.iter().map(|own| self.with_type_names(own)).collect())
            }
            _ => node.clone(),
        }
    }

    fn all(&mut self, nodes: &[Expr]) -> Resolved<Vec<Expr>> {
        nodes.iter().map(|node| self.resolve(node)).collect()
    }

    fn each<const N: usize>(&mut self, nodes: &[Expr; N]) -> Resolved<Box<[Expr; N]>> {
        let mut resolved = Box::new(nodes.clone());
        for node in resolved.iter_mut() {
            *node = self.resolve(node)?;
        }
        Ok(resolved)
    }

    fn error(&self, message: String, span: Span) -> LawError {
        LawError::new(message, span).within(self.part.clone())
    }

    fn is_variable(&self, name: &str) -> bool {
        self.declared.contains(name)
            || self.locals.iter().any(|(local, _)| local == name)
            || self.lets.iter().any(|(bound, _)| bound == name)
    }

    /// What a dotted name means in the project, unless it starts with a variable.
    fn global(&self, node: &Expr) -> Option<Symbol> {
        let (path, _) = node.dotted()?;
        let head = path.split('.').next()?;
        if self.is_variable(head) { None } else { self.names.resolve(&path, self.catalog) }
    }

    /// The full path of a dotted name that is left to the target's language to find.
    fn foreign(&self, node: &Expr) -> Resolved<Option<Text>> {
        let Some((path, span)) = node.dotted() else { return Ok(None) };
        let (head, tail) = path.split_once('.').unwrap_or((&path, ""));
        let is_of_library = || {
            let mut owners = path.match_indices('.').map(|(dot, _)| &path[..dot]).chain([&*path]);
            let is_known = |name| self.catalog.resolve(self.module, name).is_some();
            let is_constant = || {
                self.catalog.resolve(self.module, head).is_some_and(|own| matches!(own, Symbol::Constant(_)))
            };
            !tail.is_empty()
                && !head.starts_with(char::is_uppercase)
                && head != "builtin"
                && !is_known(&path)
                && (!owners.any(is_known)
                    || !is_constant() && self.catalog.resolve(self.module, head).is_none())
        };
        let found = match self.names.imported(&path) {
            _ if self.is_variable(head) => None,
            Some(full) => {
                Some(full).filter(|full| !self.is_value || self.catalog.resolve("", full).is_none())
            }
            None => (self.is_value && is_of_library()).then(|| path.clone()),
        };
        match found {
            Some(_) if tail.split('.').any(|part| part.starts_with("__")) => {
                Err(self.error(format!("a law cannot read `{path}`"), span))
            }
            _ => Ok(found.map(Text::from)),
        }
    }

    fn value_of(&self, symbol: Symbol, node: &Expr) -> Resolved<Expr> {
        let (path, span) = node.dotted().unwrap_or_default();
        match symbol {
            Symbol::Constant(path) => Ok(Expr::Call(Callee::Constant(path), Arguments::default())),
            Symbol::Class(path) if self.is_value => {
                Ok(Expr::Call(Callee::Constant(path), Arguments::default()))
            }
            Symbol::Target(id) if self.is_value => {
                Ok(Expr::Call(Callee::Constant(self.catalog.targets[id].path.clone()), Arguments::default()))
            }
            _ => Err(self.error(format!("`{path}` is not a value; call it"), span)),
        }
    }

    fn name(&mut self, name: &str, span: &Span) -> Resolved<Expr> {
        if let Some((_, slot)) = self.locals.iter().rev().find(|(local, _)| local == name) {
            return Ok(Expr::Local(*slot));
        }
        if let Some((_, body)) = self.lets.iter().find(|(bound, _)| bound == name) {
            return self.expand(name, body, span);
        }
        if !self.is_variable(name) {
            let symbol = self.names.resolve(name, self.catalog);
            if let Some(symbol) = symbol.filter(|own| self.is_value || matches!(own, Symbol::Constant(_))) {
                return self.value_of(symbol, &Expr::Name(name.into(), span.clone()));
            }
            if let Some(value) = builtins::constant(name) {
                return Ok(Expr::Literal(value));
            }
        }
        let known = self.variables.iter().position(|variable| variable.name == name);
        Ok(Expr::Variable(known.unwrap_or_else(|| {
            self.variables.push(Mention { name: name.into(), part: self.part.clone(), span: span.clone() });
            self.variables.len() - 1
        })))
    }

    fn expand(&mut self, name: &str, body: &Expr, span: &Span) -> Resolved<Expr> {
        if self.expanding.iter().any(|open| open == name) {
            return Err(self.error(format!("`{name}` is defined in terms of itself"), span.clone()));
        }
        if self.expanding.len() >= MAX_LET_DEPTH {
            return Err(self
                .error(format!("`let` names nest deeper than the limit of {MAX_LET_DEPTH}"), span.clone()));
        }
        self.expanding.push(name.into());
        let outer = (
            std::mem::take(&mut self.locals),
            std::mem::replace(&mut self.part, SpecField::Let(name.into())),
        );
        let resolved = self.resolve(body);
        (self.locals, self.part) = outer;
        self.expanding.pop();
        resolved
    }

    fn comprehension(&mut self, node: &Comprehension) -> Resolved<Expr> {
        let outer = self.locals.len();
        let mut clauses = Vec::new();
        for clause in &node.clauses {
            let source = self.resolve(&clause.source)?;
            clauses.push(Clause {
                source,
                pattern: self.bind(&clause.pattern)?,
                tests: self.all(&clause.tests)?,
            });
        }
        let element = self.resolve(&node.element)?;
        self.locals.truncate(outer);
        Ok(Expr::Comprehension(Box::new(Comprehension { kind: node.kind, element, clauses })))
    }

    fn bind(&mut self, pattern: &Expr) -> Resolved<Expr> {
        match pattern {
            Expr::Name(name, _) => {
                self.locals.push((name.clone(), self.local_count));
                self.local_count += 1;
                Ok(Expr::Local(self.local_count - 1))
            }
            Expr::Seq(kind, parts) => {
                Ok(Expr::Seq(*kind, parts.iter().map(|part| self.bind(part)).collect::<Resolved<_>>()?))
            }
            _ => Err(self.error("after `for`, write a name or a tuple of names".into(), 0..0)),
        }
    }

    fn arguments(&mut self, arguments: &Arguments) -> Resolved<Arguments> {
        let positional = self.all(&arguments.positional)?;
        let keywords =
            arguments.keywords.iter().map(|(name, value)| Ok((name.clone(), self.resolve(value)?)));
        Ok(Arguments {
            positional,
            keywords: keywords.collect::<Resolved<_>>()?,
            span: arguments.span.clone(),
        })
    }

    fn apply(&mut self, function: &Expr, arguments: &Arguments) -> Resolved<Expr> {
        if let Some(path) = self.foreign(function)? {
            let grid = self.catalog.grids.iter().find(|(_, own)| self.is_value && **own == *path);
            let callee = match grid {
                Some((grid, _)) => Callee::Grid(*grid),
                None if self.is_value => Callee::Function(path),
                None => Callee::Helper(path),
            };
            return Ok(Expr::Call(callee, self.arguments(arguments)?));
        }
        // A variable is never a function, so a bare name in this position is looked up outside.
        let symbol = match function {
            Expr::Name(name, _) => self.names.resolve(name, self.catalog),
            _ => self.global(function),
        };
        let id = match &symbol {
            Some(Symbol::Target(id)) => Some(*id),
            Some(Symbol::Class(class)) => self.catalog.function(class),
            _ => None,
        };
        if let Some(target) = id.map(|id| &self.catalog.targets[id]) {
            let arguments = self.arguments(arguments)?;
            check_signature(target, &arguments).map_err(|error| error.within(self.part.clone()))?;
            return Ok(match target.callee() {
                Callee::Operator(op) => Expr::Operator(op, arguments.positional),
                Callee::Function(_)
                    if let Some(Symbol::Class(class)) = symbol
                        && self.catalog.owns(&class) =>
                {
                    Expr::Call(Callee::Function(class), arguments)
                }
                callee => Expr::Call(callee, arguments),
            });
        }
        if let Some(Symbol::Class(path) | Symbol::Constant(path)) = symbol.filter(|_| self.is_value) {
            return Ok(Expr::Call(Callee::Function(path), self.arguments(arguments)?));
        }
        let (path, span) = function.dotted().unwrap_or_else(|| (String::new(), arguments.span.clone()));
        match (function, path.strip_prefix("builtin.")) {
            (Expr::Name(name, _), _) => self.builtin(name, span, arguments),
            (_, Some(name)) => self.builtin(name, span, arguments),
            (Expr::Attribute(owner, name, name_span), _) => {
                self.method(owner, name, name_span, arguments, (&path, span))
            }
            (Expr::Apply(..), _) if self.catalog.has_libraries => {
                let function = self.resolve(function)?;
                let mut arguments = self.arguments(arguments)?;
                arguments.positional.insert(0, function);
                Ok(Expr::Call(Callee::Method(CALL.into()), arguments))
            }
            _ => Err(self.error("only a function or a method can be called".into(), span)),
        }
    }

    fn method(
        &mut self,
        owner: &Expr,
        name: &Text,
        span: &Span,
        arguments: &Arguments,
        whole: (&str, Span),
    ) -> Resolved<Expr> {
        let methods = || self.catalog.targets.iter().filter(|target| target.has_receiver()).map(Target::name);
        let of_project =
            || self.catalog.targets.iter().any(|target| target.has_receiver() && target.name() == &**name);
        let names_a_class = matches!(self.global(owner), Some(Symbol::Class(_)));
        // What a library or a helper gives may have any method.
        let may_be_foreign = self.is_value
            || self.catalog.foreign_methods.contains(&**name)
            || (!self.names.imports.is_empty() && !name.starts_with('_'))
            || (self.catalog.has_libraries
                && matches!(owner, Expr::Apply(..))
                && !name.starts_with('_')
                && did_you_mean(name, methods().chain(builtins::names())).is_none());
        let is_known = builtins::find(name).is_some()
            || self.catalog.library_methods.contains(&**name)
            || may_be_foreign
            || of_project();
        if let Some(error) = self.lacking_import(owner) {
            return Err(error);
        } else if names_a_class || !is_known {
            let in_scope = self.catalog.names_in(self.module);
            let paths = self.catalog.targets.iter().map(|target| &*target.path);
            return Err(
                match did_you_mean(
                    whole.0,
                    in_scope.iter().map(String::as_str).chain(paths).filter(|name| name.contains('.')),
                ) {
                    Some(help) => {
                        self.error(format!("unknown function `{}`", whole.0), whole.1).help(Some(help))
                    }
                    None => self
                        .error(format!("unknown method `{name}`"), span.clone())
                        .help(did_you_mean(name, methods().chain(builtins::names()))),
                },
            );
        }
        let receiver = self.resolve(owner)?;
        let mut arguments = self.arguments(arguments)?;
        arguments.positional.insert(0, receiver);
        arguments.span = span.clone();
        Ok(Expr::Call(Callee::Method(name.clone()), arguments))
    }

    /// For `np.flip(x)` in a file that does not import `np`, though its module does.
    fn lacking_import(&self, owner: &Expr) -> Option<LawError> {
        let (path, span) =
            owner.dotted().filter(|_| self.catalog.has_libraries && self.global(owner).is_none())?;
        let head = path.split('.').next().filter(|head| !self.is_variable(head))?;
        let origin = self.catalog.modules.get(self.module)?.imports.get(head)?;
        let is_own = self.catalog.modules.contains_key(origin) || self.catalog.resolve("", origin).is_some();
        let help = format!("at the top of the file, add imports = {{ {head} = \"{origin}\" }}");
        (!is_own).then(|| self.error(format!("the file does not import `{head}`"), span).help(Some(help)))
    }

    fn builtin(&mut self, name: &str, span: Span, arguments: &Arguments) -> Resolved<Expr> {
        let mut resolved = self.arguments(arguments)?;
        let grid = self.catalog.grids.iter().map(|(grid, _)| *grid).find(|grid| grid.name() == name);
        match (grid, resolved.positional.first()) {
            (Some(grid), _) if grid != Grid::Array || !resolved.keywords.is_empty() => {
                return Ok(Expr::Call(Callee::Grid(grid), resolved));
            }
            (_, Some(Expr::Call(Callee::Constant(class), _))) if name == "restored" && self.is_value => {
                let callee = Callee::Restore(class.clone());
                resolved.positional.remove(0);
                return Ok(Expr::Call(callee, resolved));
            }
            _ => {}
        }
        let Arguments { positional: mut args, keywords, .. } = resolved;
        if let ("after" | "accepts", [call, rest @ ..]) = (name, &args[..]) {
            return match (name, call, rest) {
                ("accepts", Expr::Call(..) | Expr::Operator(..), []) => {
                    Ok(Expr::Accepts(call.clone().into()))
                }
                ("after", Expr::Call(..) | Expr::Operator(..), []) => {
                    Ok(Expr::After(call.clone().into(), None))
                }
                ("after", Expr::Call(..), [Expr::Literal(Value::Str(param))]) => {
                    Ok(Expr::After(call.clone().into(), Some(param.clone())))
                }
                ("after", ..) => {
                    Err(self.error("write `after(call)` or `after(call, 'parameter')`".into(), span))
                }
                _ => Err(self.error("write `accepts(call)`".into(), span)),
            };
        }
        if let Some(op) = Op::written_as(name).filter(|_| args.len() == 1 && keywords.is_empty()) {
            return Ok(Expr::Operator(op, args));
        }
        let Some(builtin) = builtins::find(name) else {
            let in_scope = self.catalog.names_in(self.module);
            let help = did_you_mean(name, in_scope.iter().map(String::as_str).chain(builtins::names()));
            return Err(self.error(format!("unknown function `{name}`"), span).help(help));
        };
        for (keyword, value) in keywords {
            if builtin.keyword != Some(&*keyword) {
                return Err(self.error(format!("`{name}` takes no argument named `{keyword}`"), span));
            }
            args.push(value);
        }
        if !args.iter().any(|arg| matches!(arg, Expr::Starred(_))) && !builtin.arity.contains(&args.len()) {
            return Err(self.error(format!("`{name}` cannot take {}", count(args.len(), "argument")), span));
        }
        Ok(Expr::Builtin(builtin, args))
    }
}

/// Refuses a call that the target's signature rules out, which would otherwise pass for a refused input.
pub fn check_signature(target: &Target, arguments: &Arguments) -> Resolved<()> {
    let fail = |message: String| LawError::new(message, arguments.span.clone());
    let name = target.name();
    let mut passed: Vec<usize> = Vec::new();
    for (keyword, _) in &arguments.keywords {
        match target.keyword(keyword) {
            _ if &**keyword == SPREAD => return Ok(()),
            Some(param) => passed.push(param),
            None if target.open_keywords => {}
            None => {
                let help = did_you_mean(keyword, target.params.iter().map(|param| param.name.as_str()));
                return Err(fail(format!("`{name}` has no parameter `{keyword}`")).help(help));
            }
        }
    }
    if target.loose_signature || arguments.positional.iter().any(|arg| matches!(arg, Expr::Starred(_))) {
        return Ok(());
    }
    for place in 0..arguments.positional.len() {
        let shown = arguments.positional.len() - usize::from(target.has_receiver());
        passed.push(
            target
                .param_at(place)
                .ok_or_else(|| fail(format!("`{name}` cannot take {}", count(shown, "argument"))))?,
        );
    }
    let required = |(place, param): &(usize, &crate::catalog::Param)| {
        !param.optional && param.passing != Passing::Variadic && !passed.contains(place)
    };
    match target.params.iter().enumerate().find(required) {
        Some((_, param)) => Err(fail(format!("this call of `{name}` lacks the argument `{}`", param.name))),
        None => Ok(()),
    }
}
