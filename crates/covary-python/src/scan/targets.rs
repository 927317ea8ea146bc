//! Turns functions, methods and constructors into targets.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::catalog::{Catalog, Class, Kind, Literals, Param, Passing, Symbol, Target, Type};
use covary_core::names::{last_part, words};
use covary_core::value::{Op, Value};

use super::assemble::{ENUMS, ancestry, derives_from};
use super::body::{Facts, as_length};
use super::described::described;
use super::factories;
use super::guesses::of_libraries;
use super::hints::{Hint, Hints, set_type};
use super::literals::Patterns;
use super::outline::{ClassOutline, Function, Parameter};

/// Functions and constants consulted for one target's literals, and how many of each kind of literal it keeps.
const MAX_NEIGHBOURS: usize = 40;
const MAX_NUMBERS: usize = 64;
const MAX_TEXTS: usize = 200;
/// A method's calls of its own object's are followed so deep.
const MAX_OWN_CALLS: usize = 2;
const CHANGING_WORDS: [&str; 13] = [
    "add", "append", "insert", "put", "push", "set", "setitem", "delitem", "update", "extend", "fit",
    "register", "remove",
];
const TRANSPARENT_DECORATORS: [&str; 10] = [
    "staticmethod",
    "classmethod",
    "property",
    "cached_property",
    "lru_cache",
    "cache",
    "abstractmethod",
    "override",
    "final",
    "singledispatch",
];
/// Special methods that users reach by an operator or a statement which laws have no syntax for.
const STATEMENT_METHODS: [&str; 10] = [
    "__reversed__",
    "__copy__",
    "__call__",
    "__setitem__",
    "__delitem__",
    "__iadd__",
    "__isub__",
    "__imul__",
    "__ior__",
    "__iand__",
];

pub struct Builder<'a> {
    hints: Hints<'a>,
    patterns: Patterns,
    /// Literal arguments anywhere in the project, by the name of the function that gets them.
    call_sites: BTreeMap<&'a str, Vec<&'a Value>>,
    /// The names of each class's members.
    members: Vec<(Class, BTreeSet<String>)>,
    /// The ids of the targets whose types only the interpreter can tell.
    unsure: BTreeSet<String>,
}

/// Where a function stands.
#[derive(Clone, Copy)]
struct Place<'a> {
    module: &'a str,
    class: Option<&'a ClassOutline>,
}

impl<'a> Builder<'a> {
    pub fn new(hints: Hints<'a>) -> Self {
        let mut call_sites: BTreeMap<&str, Vec<&Value>> = BTreeMap::new();
        for outline in hints.outlines.values() {
            let functions =
                outline.functions.iter().chain(outline.classes.iter().flat_map(|class| &class.methods));
            for (callee, value) in functions
                .map(|function| &function.facts)
                .chain([&outline.top_level])
                .chain(outline.globals.values())
                .flat_map(|facts| &facts.call_sites)
            {
                call_sites.entry(callee).or_default().push(value);
            }
        }
        Self { hints, patterns: Patterns::default(), call_sites, members: vec![], unsure: BTreeSet::new() }
    }

    /// It gives the ids of those whose types only the interpreter can tell.
    pub fn add_targets(mut self, catalog: &mut Catalog) -> BTreeSet<String> {
        for (module, outline) in self.hints.outlines {
            // Only the classes that a module can name are guessed for its parameters.
            let visible =
                outline.classes.iter().map(|class| &class.name).chain(catalog.modules[module].imports.keys());
            self.members = visible.filter_map(|name| self.members_of(module, name, catalog)).collect();
            let top = Place { module, class: None };
            let mut functions: Vec<_> = outline.functions.iter().map(|function| (function, top)).collect();
            let mut targets = Vec::new();
            for class in &outline.classes {
                let place = Place { module, class: Some(class) };
                targets.extend(self.constructor(class, place, catalog).map(|own| (own, vec![])));
                let methods = class
                    .methods
                    .iter()
                    .filter(|method| !["__init__", "__new__"].contains(&method.name.as_str()));
                functions.extend(methods.map(|method| (method, place)));
            }
            for (function, place) in functions {
                targets.push((self.target(function, place, catalog), function.facts.returns.clone()));
            }
            targets.sort_by_key(|(target, _)| target.line);
            factories::mark(&mut targets, catalog);
            targets.into_iter().for_each(|(target, _)| _ = catalog.add_target(target));
        }
        self.unsure
    }

    fn members_of(&self, module: &str, name: &str, catalog: &Catalog) -> Option<(Class, BTreeSet<String>)> {
        let Symbol::Class(path) = catalog.resolve(module, name)? else { return None };
        let (home, name) = path.rsplit_once('.')?;
        let outline = self.hints.outlines.get(home)?.classes.iter().find(|class| class.name == name)?;
        let class = catalog.class(&path)?;
        Some((
            class.clone(),
            outline.methods.iter().map(|method| &method.name).chain(&class.fields).cloned().collect(),
        ))
    }

    fn target(&mut self, function: &Function, place: Place, catalog: &Catalog) -> Target {
        let decorated = |name: &str| function.decorators.iter().any(|decorator| decorator == name);
        let class = place.class.map(|class| format!("{}.{}", place.module, class.name));
        let kind = match class {
            Some(_) if ["__init__", "__new__"].contains(&function.name.as_str()) => Kind::Constructor,
            Some(_) if function.decorators.iter().any(|name| name.ends_with("property")) => Kind::Property,
            Some(_)
                if !decorated("staticmethod") && !decorated("classmethod") && !function.params.is_empty() =>
            {
                operator(function).unwrap_or(Kind::Method)
            }
            _ => Kind::Function,
        };
        let hidden = usize::from(kind == Kind::Constructor || (class.is_some() && decorated("classmethod")));
        let skip = if function.params.first().is_some_and(|first| first.passing == Passing::Positional) {
            hidden
        } else {
            0
        };
        let mut params: Vec<Param> = function
            .params
            .iter()
            .skip(skip)
            .map(|parameter| {
                self.describe(self.param(parameter, &function.facts, place, catalog), function, place)
            })
            .collect();
        if let (Some(class), false) = (&class, matches!(kind, Kind::Function | Kind::Constructor)) {
            let receiver = Param::new(
                params
                    .first()
                    .filter(|first| first.passing == Passing::Positional)
                    .map_or("self", |first| &first.name),
                Type::Object(class.as_str().into()),
            );
            let replaced =
                usize::from(params.first().is_some_and(|first| first.passing == Passing::Positional));
            params.splice(..replaced, [receiver]);
        }
        let id = format!("{}.{}", class.as_deref().unwrap_or(place.module), function.name);
        if self.hints.is_unsure.take() {
            self.unsure.insert(id.clone());
        }
        let returns = self.hints.resolve(&function.returns, place.module, class.as_deref());
        let gives = match returns.clone() {
            Type::Object(class) if catalog.owns(&class) && !function.facts.returns.is_empty() => Some(class),
            _ => None,
        };
        self.hints.is_unsure.take();
        let is_global =
            |path: &&String| function.params.iter().all(|param| path.split('.').next() != Some(&param.name));
        Target {
            single: false,
            computes: true,
            plain: false,
            scene: None,
            path: class.as_ref().filter(|_| kind == Kind::Constructor).unwrap_or(&id).as_str().into(),
            id,
            module: place.module.into(),
            class: class.as_deref().map(Into::into),
            file: catalog.modules[place.module].file.clone(),
            line: function.line,
            end_line: function.end_line,
            kind,
            public: !function.name.starts_with('_')
                || !matches!(kind, Kind::Function | Kind::Method | Kind::Property)
                || STATEMENT_METHODS.contains(&function.name.as_str()),
            implicit: false,
            params,
            gives,
            returns,
            open_keywords: function.params.iter().any(|own| own.passing == Passing::Keywords),
            loose_signature: function
                .decorators
                .iter()
                .any(|name| !TRANSPARENT_DECORATORS.contains(&name.as_str())),
            signature: function.signature.clone(),
            doc: function.doc.clone(),
            literals: self.literals(function, place),
            callees: function.facts.callees.iter().cloned().collect(),
            mentions: function.facts.paths.iter().filter(is_global).cloned().collect(),
            mutates: kind == Kind::Method
                && place.class.is_some_and(|class| mutates(function, class, MAX_OWN_CALLS)),
            statements: function.facts.statements.clone(),
            obstacle: is_abstract(function, place.class).then(|| "it is abstract".into()),
            ..Target::default()
        }
    }

    fn param(&self, parameter: &Parameter, facts: &Facts, place: Place, catalog: &Catalog) -> Param {
        let class = place.class.map(|class| format!("{}.{}", place.module, class.name));
        let mut ty = self.hints.resolve(&parameter.hint, place.module, class.as_deref());
        let uses = facts.uses.get(&parameter.name).cloned().unwrap_or_default();
        let library: Vec<Class> = catalog
            .prelude
            .values()
            .filter_map(|path| catalog.class(path))
            .filter(|_| !uses.is_empty())
            .cloned()
            .collect();
        let mut guesses = of_libraries(&parameter.name, &ty, facts, &catalog.modules[place.module]);
        let members = self.members.iter().map(|(class, members)| (class, members));
        guesses.extend(super::guesses::guesses(&parameter.name, &uses, members, &library));
        self.hints.is_unsure.set(self.hints.is_unsure.get() || parameter.is_declared_by_call);
        if let (Type::Unknown, [foreign @ Type::Foreign(_)]) = (&ty, &guesses[..]) {
            ty = foreign.clone();
        }
        // A default such as `time.monotonic` is a collaborator, and not just any function will do in its place.
        if parameter.default_name.as_ref().is_some_and(|name| name.contains('.')) {
            guesses.retain(|guess| *guess != crate::library::function_type());
        }
        let variant = |name: &String| match catalog.resolve(place.module, name)? {
            Symbol::Constant(path) => path
                .rsplit_once('.')
                .filter(|(class, name)| {
                    catalog
                        .class(class)
                        .is_some_and(|class| class.variants.iter().any(|variant| variant == name))
                })
                .map(|(class, name)| Value::variant(class, name)),
            _ => None,
        };
        let default = parameter.default.clone().or_else(|| variant(parameter.default_name.as_ref()?));
        let Parameter { name, passing, optional, .. } = parameter.clone();
        let unused = !facts.statements.is_empty()
            && !facts.mentions.contains(&name)
            && !facts.mentions.contains("locals");
        let (compared, compared_lengths) = self.compared(&name, facts, place, catalog);
        let mut param = Param {
            compared,
            compared_lengths,
            name,
            passing,
            optional,
            unused,
            default,
            guesses,
            ..Param::default()
        };
        set_type(&mut param, ty, None, catalog);
        param
    }

    /// Without a hint, the docs and the tests for its class still tell what it is meant to be.
    fn describe(&self, mut param: Param, function: &Function, place: Place) -> Param {
        if param.ty != Type::Unknown {
            return param;
        }
        let was_unsure = self.hints.is_unsure.get();
        let usable = |hint: &Hint| {
            let all = self.hints.resolve(hint, place.module, None);
            Vec::from_iter(
                all.alternatives().iter().filter(|ty| ty.is_concrete() && **ty != Type::None).cloned(),
            )
        };
        let class_doc = place.class.filter(|_| function.name == "__init__").map_or("", |class| &class.doc);
        let documented = usable(&described(&format!("{}\n{class_doc}", function.doc), &param.name));
        let tested = function.facts.tested.iter().filter(|(name, _)| *name == param.name);
        param.described = tested.flat_map(|(_, hint)| usable(hint)).chain(documented.clone()).collect();
        param.guesses.splice(..0, documented);
        self.hints.is_unsure.set(was_unsure);
        param
    }

    /// The constants that a parameter is compared with, and those that its length is.
    fn compared(
        &self,
        param: &str,
        facts: &Facts,
        place: Place,
        catalog: &Catalog,
    ) -> (Vec<Value>, Vec<usize>) {
        let named = |name: &String| {
            let own = place
                .class
                .filter(|_| name.contains('.'))
                .and_then(|class| class.assigned.iter().find(|(other, _)| other == last_part(name)));
            let global = || {
                let Symbol::Constant(path) = catalog.resolve(place.module, name)? else { return None };
                let (module, name) = path.rsplit_once('.')?;
                self.hints.outlines.get(module)?.globals.get(name)
            };
            own.map(|(_, facts)| facts)
                .or_else(global)
                .filter(|facts| facts.mentions.is_empty())
                .map(|facts| facts.constants.clone())
        };
        let mut values = Vec::new();
        let mut lengths = Vec::new();
        for comparison in facts.comparisons.iter().filter(|comparison| comparison.param == param) {
            let others = comparison
                .other
                .as_ref()
                .map_or_else(|name| named(name).unwrap_or_default(), |value| vec![value.clone()]);
            for other in
                others.iter().flat_map(|other| other.members().unwrap_or(std::slice::from_ref(other)))
            {
                match (comparison.through.as_str(), other) {
                    ("len", _) => {
                        as_length(other).into_iter().for_each(|len| add(&mut lengths, len, MAX_NUMBERS))
                    }
                    ("" | "abs" | "int" | "float", Value::Int(_) | Value::Float(_) | Value::Str(_)) => {
                        add(&mut values, other.as_key(), MAX_NUMBERS)
                    }
                    _ => {}
                }
            }
        }
        (values, lengths)
    }

    /// The nearest `__init__` or `__new__`, or the constructor that Python generates.
    fn constructor(
        &mut self,
        class: &'a ClassOutline,
        place: Place<'a>,
        catalog: &Catalog,
    ) -> Option<Target> {
        let line = ancestry(place.module, class, self.hints.names, self.hints.outlines);
        if derives_from(&line, &ENUMS) || derives_from(&line[..1], &["Protocol", "TypedDict"]) {
            return None;
        }
        let by_keyword = derives_from(&line, &["BaseModel"]);
        let is_generated = |class: &ClassOutline| {
            by_keyword
                || derives_from(&[("", class)], &["NamedTuple"])
                || class.decorators.iter().any(|name| {
                    ["dataclass", "define", "frozen", "mutable", "s", "attrs"].contains(&name.as_str())
                })
        };
        let written = |class: &'a ClassOutline| {
            ["__init__", "__new__"]
                .iter()
                .find_map(|name| class.methods.iter().find(|method| method.name == *name))
        };
        let nearest = line
            .iter()
            .find(|(_, class)| written(class).is_some() || is_generated(class))
            .unwrap_or(&line[0]);
        let place_of = |(module, class): (&'a str, &'a ClassOutline)| Place { module, class: Some(class) };

        let mut params: Vec<Param> = Vec::new();
        for &(module, ancestor) in line.iter().rev().filter(|(_, class)| is_generated(class)) {
            for field in &ancestor.fields {
                let mut param = self.param(field, &Facts::default(), place_of((module, ancestor)), catalog);
                param.passing = if by_keyword { Passing::Keyword } else { param.passing };
                match params.iter_mut().find(|other| other.name == param.name) {
                    Some(overridden) => *overridden = param,
                    None => params.push(param),
                }
            }
        }
        params.sort_by_key(|param| param.passing == Passing::Keyword);
        // Its checks have the constants that its arguments must meet.
        let is_check = |own: &&Function| {
            own.name.ends_with("post_init__") || own.decorators.iter().any(|name| name.contains("validat"))
        };
        let mentions = class.methods.iter().filter(is_check).map(|own| own.name.clone()).collect();
        let stand_in = Function {
            name: "__init__".into(),
            facts: Facts { mentions, ..Facts::default() },
            ..Function::default()
        };
        let is_library = |base: &String| {
            let is_plain = ["object", "ABC", "Generic", "NamedTuple"].contains(&last_part(base));
            !is_plain && !["Error", "Exception", "Warning"].iter().any(|end| base.ends_with(end))
        };
        let inherits = line.iter().any(|(module, own)| {
            own.bases.iter().any(|base| is_library(base) && catalog.resolve(module, base).is_none())
        });
        let is_of_attrs = class.decorators.iter().any(|name| name != "dataclass") && is_generated(class);
        if written(nearest.1).is_none() && (inherits || is_of_attrs) {
            self.hints.is_unsure.set(true);
        }
        let home = place_of(*nearest);
        let mut target = match written(nearest.1) {
            Some(function) => self.target(function, home, catalog),
            None => Target {
                params,
                loose_signature: true,
                open_keywords: true,
                ..self.target(&stand_in, place, catalog)
            },
        };
        if written(class).is_none() {
            let path = format!("{}.{}", place.module, class.name);
            if self.unsure.contains(&target.id) {
                self.unsure.insert(format!("{path}.__init__"));
            }
            (target.id, target.module, target.file) =
                (format!("{path}.__init__"), place.module.into(), catalog.modules[place.module].file.clone());
            (target.path, target.class) = (path.as_str().into(), Some(path.into()));
            (target.line, target.end_line, target.statements, target.implicit) =
                (class.line, class.line, vec![], true);
        }
        Some(target)
    }

    /// The constants of the function, then of what it mentions in its class and module, and so on outwards.
    fn literals(&mut self, function: &Function, place: Place) -> Literals {
        let mut near: Vec<(&Facts, &str)> = vec![(&function.facts, place.module)];
        let mut next = 0;
        let mut named_lengths = Vec::new();
        while let Some((facts, module)) = near.get(next).copied().filter(|_| near.len() < MAX_NEIGHBOURS) {
            for name in &facts.mentions {
                let imported =
                    self.hints.names.modules[module].imports.get(name).and_then(|path| path.rsplit_once('.'));
                let (home, local) = imported
                    .filter(|(home, _)| self.hints.outlines.contains_key(*home))
                    .unwrap_or((module, name));
                let outline = &self.hints.outlines[home];
                let class = place.class.filter(|_| home == place.module);
                let functions = outline
                    .functions
                    .iter()
                    .chain(class.into_iter().flat_map(|class| &class.methods))
                    .filter(|other| other.name == local)
                    .map(|other| &other.facts);
                let attributes = class
                    .into_iter()
                    .flat_map(|class| &class.assigned)
                    .filter(|(other, _)| other == name)
                    .map(|(_, facts)| facts);
                // Calls at the top level often fill in a module's tables.
                let tables =
                    outline.globals.get(local).into_iter().flat_map(|facts| [facts, &outline.top_level]);
                for found in functions.chain(attributes).chain(tables) {
                    named_lengths.extend(
                        found
                            .constants
                            .first()
                            .and_then(as_length)
                            .filter(|_| facts.length_names.contains(name) && found.constants.len() == 1),
                    );
                    if !near.iter().any(|(seen, _)| std::ptr::eq(*seen, found)) {
                        near.push((found, home));
                    }
                }
            }
            next += 1;
        }
        let near: Vec<&Facts> = near.into_iter().map(|(facts, _)| facts).collect();
        let passed = self.call_sites.get(function.name.as_str()).into_iter().flatten().take(40).copied();
        let own = near[..1].iter().flat_map(|facts| facts.thresholds.iter().chain(&facts.constants));
        let mut literals = Literals::default();
        for value in own
            .chain(passed)
            .chain(near[1..].iter().flat_map(|facts| facts.thresholds.iter().chain(&facts.constants)))
        {
            match (value, value.as_str().and_then(|text| self.patterns.get(text))) {
                (Value::Int(_) | Value::Float(_), _) => {
                    add(&mut literals.numbers, value.clone(), MAX_NUMBERS)
                }
                (_, Some(pattern)) => add(&mut literals.patterns, pattern, MAX_TEXTS),
                (Value::Str(text), _) if text.len() <= 60 => {
                    add(&mut literals.texts, text.clone(), MAX_TEXTS)
                }
                _ => {}
            }
        }
        near.iter()
            .flat_map(|facts| &facts.lengths)
            .chain(&named_lengths)
            .for_each(|len| add(&mut literals.lengths, *len, MAX_NUMBERS));
        literals
    }
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T, limit: usize) {
    if list.len() < limit && !list.contains(&item) {
        list.push(item);
    }
}

/// Whether it only declares what a subclass is to do, or constructs a class that has such a method.
fn is_abstract(function: &Function, class: Option<&ClassOutline>) -> bool {
    let is_marked = |own: &Function| own.decorators.iter().any(|name| name == "abstractmethod");
    let facts = &function.facts;
    class.is_some_and(|class| match function.name.as_str() {
        "__init__" | "__new__" => {
            class.methods.iter().any(is_marked) && class.bases.iter().any(|base| last_part(base) == "ABC")
        }
        _ if facts.statements.is_empty() => {
            is_marked(function) || derives_from(&[("", class)], &["Protocol"])
        }
        _ => {
            is_marked(function)
                || (facts.statements.len() == 1 && facts.mentions.contains("NotImplementedError"))
        }
    })
}

/// Whether it assigns to its object, calls a method that does, or gives nothing and is named for a change.
fn mutates(function: &Function, class: &ClassOutline, depth: usize) -> bool {
    let facts = &function.facts;
    let is_named =
        || words(&function.name).first().is_some_and(|word| CHANGING_WORDS.contains(&word.as_str()));
    let called = || class.methods.iter().filter(|other| depth > 0 && facts.own_calls.contains(&other.name));
    facts.mutates_first
        || (facts.returns.iter().all(|own| own == "self") && is_named())
        || called().any(|other| mutates(other, class, depth - 1))
}

fn operator(function: &Function) -> Option<Kind> {
    let name = function.name.strip_prefix("__")?.strip_suffix("__")?;
    let params = function.params.iter().filter(|param| param.passing != Passing::Keywords);
    let required = params.clone().filter(|param| !param.optional).count();
    let fits = |op: &Op| op.arity() == required && params.clone().count() == required;
    Op::named(name)
        .filter(fits)
        .map(Kind::Operator)
        .or_else(|| Op::named(name.strip_prefix('r')?).filter(fits).map(Kind::Reflected))
}
