//! Everything that a scan found, and how names in laws reach it.

mod dtype;
pub mod name_hints;
mod policy;
mod target;
mod ty;
mod type_of;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::names::last_part;
use crate::value::{Call, Callee, Grid, Op, Text, Value};

pub use dtype::Dtype;
pub use policy::{Effort, Inputs, Tolerance, TrialPolicy};
pub use target::{Audience, Input, Kind, Literals, Param, Part, Passing, Pledge, Target, TargetId};
pub use ty::{Bounds, Container, Fit, Length, Type};
pub use type_of::type_of;

/// Imports and base classes may form cycles; lookups give up after this many hops.
const MAX_HOPS: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub file: String,
    pub doc: String,
    /// Imported names, and the dotted paths they stand for.
    pub imports: BTreeMap<String, String>,
    /// Modules whose every name is imported.
    pub wildcards: Vec<String>,
    pub constants: BTreeSet<String>,
    /// Why the file could not be read.
    pub error: Option<String>,
    /// Filled by [`Catalog::add_target`].
    pub targets: Vec<TargetId>,
}

#[derive(Clone, Debug, Default)]
pub struct Class {
    pub path: Text,
    /// Nothing, for a class of the language's own.
    pub module: String,
    pub doc: String,
    /// Those that the catalog knows.
    pub bases: Vec<Text>,
    /// Its bases and its data, private or not, as the source has them.
    pub declared_bases: Vec<String>,
    pub declared_fields: Vec<String>,
    /// Those that the language has written for it, and that are therefore no targets.
    pub operators: Vec<Op>,
    /// Whether its instances exist only in a scene.
    pub component: bool,
    /// Whether its values say all about themselves: an enum's by name, and others by their constructor's arguments.
    pub plain: bool,
    /// The members of an enum.
    pub variants: Vec<String>,
    /// Public data attributes.
    pub fields: Vec<String>,
    /// Whether all its data is public, whatever `fields` lists.
    pub shows_all: bool,
    /// Whether it may have members that the scan did not see.
    pub open: bool,
    /// For a quantity such as a decimal or a duration: it can be negated, added and scaled by integers.
    pub arithmetic: bool,
    /// Whether it is a number that its constructor reads from decimal digits.
    pub is_exact_number: bool,
    /// For a point in time: the type of what can be added to it.
    pub step: Option<Type>,
    /// The constructor parameter that turns a plain number into the same quantity.
    pub from_number: Option<String>,
    /// A subclass whose objects code may insist on, though no hint can say so.
    pub special: Option<Text>,
    /// Whether it stands for whatever a helper of the user's returns.
    pub is_helper: bool,
    /// For a class of the language's own, what laws usually do to its objects.
    pub changes: Vec<UsualChange>,
    /// Its constructor and its factories, and its members. Filled by [`Catalog::add_target`].
    pub makers: Vec<TargetId>,
    pub targets: Vec<TargetId>,
}

/// In both texts, `{}` stands for the object.
#[derive(Clone, Debug)]
pub struct UsualChange {
    pub topic: &'static str,
    pub phrase: &'static str,
    pub law: &'static str,
    /// The further variables in `law`, each of which is written there in braces.
    pub given: Vec<(&'static str, Type)>,
    /// Whether the object stands for the same thing afterwards.
    pub keeps_content: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    Target(TargetId),
    Class(Text),
    Constant(Text),
}

/// The language's errors, by what they tell about a call.
#[derive(Clone, Debug, Default)]
pub struct Errors {
    /// An argument is invalid.
    pub refusals: Vec<String>,
    /// Those that never come by accident, since code must return them.
    pub deliberate: Vec<String>,
    /// A number has outgrown its type. In a follow-up too, that puts the input outside the domain.
    pub out_of_range: Vec<String>,
    /// An argument is of a type that the code was not written for.
    pub wrong_type: Vec<String>,
    /// The call ran out of stack or the like.
    pub exhaustion: Vec<String>,
    pub division_by_zero: Vec<String>,
    /// A number was too large for an operation.
    pub overflow: Vec<String>,
    /// The code is wrong, whatever its input was.
    pub internal: Vec<String>,
    /// What an operation raises where the code has overlooked a case.
    pub slips: Vec<String>,
    /// Of those, the ones by which code that looks something up says that it is not there.
    pub lookup: Vec<String>,
    /// Those that no caller is meant to deal with. Whether one is a fault depends on the target's [`Pledge`].
    pub aborts: Vec<String>,
    /// The names that users are likely to write.
    pub common: Vec<String>,
}

/// The built-in collection that a class declares itself to be like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Mapping,
    Sequence,
    Set,
}

/// What a language can tell about a project as a whole.
#[derive(Clone, Debug, Default)]
pub struct About {
    pub name: String,
    /// Such as "Python library".
    pub kind: String,
    /// The frameworks and libraries in use, the most used first.
    pub features: Vec<String>,
    /// What its authors say of it.
    pub description: String,
}

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub language: String,
    pub errors: Errors,
    /// Whether the code runs against a stand-in for its engine. Private targets then get relations too.
    pub simulated: bool,
    /// Whether some packages were left out, which relation files may be about.
    pub is_partial: bool,
    /// Whether a set or a dictionary holds more than its members, such as a comparer. One that a law passes from call to
    /// call is then made again by the first call, and not copied.
    pub replays_collections: bool,
    /// Whether text may be passed for bytes.
    pub text_is_bytes: bool,
    pub targets: Vec<Target>,
    pub modules: BTreeMap<String, Module>,
    pub classes: BTreeMap<Text, Class>,
    /// Names that every law can use, such as `Decimal`, and their dotted paths.
    pub prelude: BTreeMap<String, Text>,
    /// For a foreign type, such as a function, sets of ready-made values to try in its place.
    pub stand_ins: Vec<(Type, Type)>,
    /// Methods of the prelude's classes that a law may call.
    pub library_methods: BTreeSet<String>,
    /// Whether a relation file can import any library, and a value be made by one.
    pub has_libraries: bool,
    /// Further methods that the project's objects and those of its libraries are known to have.
    pub foreign_methods: BTreeSet<String>,
    /// The dotted path of the function that makes each grid.
    pub grids: Vec<(Grid, &'static str)>,
    /// The names of the base classes that make a class a collection.
    pub collections: Vec<(Collection, &'static [&'static str])>,
    /// The constructors that stand for other functions.
    aliases: Vec<TargetId>,
    by_path: FxHashMap<Text, TargetId>,
    subclasses: FxHashMap<Text, Vec<Text>>,
    /// By class, worked out when they are first asked for.
    members: OnceLock<FxHashMap<Text, Vec<TargetId>>>,
}

impl Catalog {
    pub fn new(language: &str, errors: Errors) -> Self {
        Self { language: language.into(), errors, ..Self::default() }
    }

    pub fn add_class(&mut self, class: Class) {
        for base in &class.bases {
            self.subclasses.entry(base.clone()).or_default().push(class.path.clone());
        }
        self.classes.insert(class.path.clone(), class);
        self.members.take();
    }

    /// Its module and its class, if it has them, must have been added.
    pub fn add_target(&mut self, target: Target) -> TargetId {
        let id = self.targets.len();
        self.by_path.insert(target.path.clone(), id);
        if let Some(module) = self.modules.get_mut(&target.module) {
            module.targets.push(id);
        }
        if let Some(class) = target.class.as_ref().and_then(|class| self.classes.get_mut(class)) {
            class.targets.push(id);
        }
        if let Some(class) = target.builds().and_then(|class| self.classes.get_mut(class)) {
            class.makers.push(id);
        }
        self.aliases.extend(target.stands_for.is_some().then_some(id));
        self.targets.push(target);
        self.members.take();
        id
    }

    /// Has the class's objects made by the function with this path, in place of its constructor.
    pub fn construct_by(&mut self, constructor: TargetId, path: Text) {
        self.targets[constructor].stands_for = Some(Callee::Function(path.clone()));
        self.by_path.insert(path, constructor);
        self.aliases.push(constructor);
    }

    pub fn class(&self, path: &str) -> Option<&Class> {
        self.classes.get(path)
    }

    /// The function with this path, or the constructor of the class with it.
    pub fn function(&self, path: &str) -> Option<TargetId> {
        self.by_path.get(path).copied()
    }

    /// The class's constructor, and then its factories.
    pub fn makers(&self, class: &str) -> Vec<TargetId> {
        let all = self.class(class).into_iter().flat_map(|own| own.makers.iter().copied());
        self.function(class).into_iter().chain(all.filter(|id| self.targets[*id].makes.is_some())).collect()
    }

    /// The constructor that stands for this call of a function, if one does.
    pub fn alias_for(&self, call: &Call) -> Option<&Target> {
        let (Callee::Function(path) | Callee::Helper(path)) = &call.callee else { return None };
        self.aliases.iter().map(|id| &self.targets[*id]).find(|target| {
            let is_whole = || {
                target
                    .input_of(call)
                    .iter()
                    .zip(&target.params)
                    .all(|(own, param)| own.is_some() || param.optional)
            };
            matches!(&target.stands_for, Some(Callee::Function(own) | Callee::Helper(own)) if own == path)
                && is_whole()
        })
    }

    /// The class that stands for the results of the helper with this dotted path.
    pub fn helper_class(path: &str) -> Text {
        format!("from {path}").into()
    }

    /// Whether the project defines the class.
    pub fn owns(&self, class: &str) -> bool {
        self.class(class).is_some_and(|own| !own.module.is_empty())
    }

    /// The class, then its ancestors.
    pub fn lineage(&self, class: &str) -> Vec<&Class> {
        let mut line: Vec<&Class> = self.class(class).into_iter().collect();
        let mut next = 0;
        while let Some(current) = line.get(next).copied() {
            for base in current.bases.iter().filter_map(|base| self.class(base)) {
                if !line.iter().any(|seen| seen.path == base.path) {
                    line.push(base);
                }
            }
            next += 1;
        }
        line
    }

    /// The class's descendants, nearest first.
    pub fn descendants(&self, class: &str) -> Vec<Text> {
        let mut found: Vec<Text> = self.subclasses.get(class).cloned().unwrap_or_default();
        let mut seen: FxHashSet<Text> = found.iter().cloned().collect();
        let mut next = 0;
        while let Some(current) = found.get(next) {
            let children = self.subclasses.get(current).into_iter().flatten();
            found.extend(children.filter(|child| seen.insert(Text::clone(child))).cloned());
            next += 1;
        }
        found
    }

    pub fn collection(&self, class: &str) -> Option<Collection> {
        let mut bases = self.lineage(class).into_iter().flat_map(|own| &own.declared_bases);
        bases.find_map(|base| {
            let name = last_part(base.split(['[', '<']).next()?);
            self.collections.iter().find(|(_, names)| names.contains(&name)).map(|(kind, _)| *kind)
        })
    }

    pub fn is_a(&self, class: &str, ancestor: &str) -> bool {
        class == ancestor || self.lineage(class).iter().any(|found| &*found.path == ancestor)
    }

    /// The class's own targets, then those it inherits and does not override.
    pub fn members(&self, class: &str) -> Vec<TargetId> {
        let find = |class: &Text| {
            let mut names = FxHashSet::default();
            let all = self.lineage(class).into_iter().flat_map(|class| class.targets.iter().copied());
            let methods = all.filter(|id| self.targets[*id].kind != Kind::Constructor);
            (class.clone(), methods.filter(|id| names.insert(self.targets[*id].name())).collect())
        };
        let members = self.members.get_or_init(|| self.classes.keys().map(find).collect());
        members.get(class).cloned().unwrap_or_default()
    }

    fn find_member(&self, class: &str, test: impl Fn(&Target) -> bool) -> Option<TargetId> {
        let search = |class: &Class| class.targets.iter().copied().find(|id| test(&self.targets[*id]));
        let own = self.class(class)?;
        search(own).or_else(|| {
            if own.bases.is_empty() { None } else { self.lineage(class).into_iter().find_map(search) }
        })
    }

    pub fn member(&self, class: &str, name: &str) -> Option<TargetId> {
        self.find_member(class, |target| {
            target.kind != Kind::Constructor
                && target.path.strip_suffix(name).is_some_and(|rest| rest.ends_with('.'))
        })
    }

    /// The target behind `op`, given the classes of its operands.
    pub fn operator(&self, op: Op, left: Option<&str>, right: Option<&str>) -> Option<TargetId> {
        let find = |class: Option<&str>, kind: Kind| self.find_member(class?, |target| target.kind == kind);
        find(left, Kind::Operator(op)).or_else(|| find(right, Kind::Reflected(op)))
    }

    /// The project's own code that `call` runs, if any.
    pub fn target_of(&self, call: &Call) -> Option<TargetId> {
        let class = |place: usize| match call.args.get(place) {
            Some(Value::Object(object)) => Some(&*object.class),
            _ => None,
        };
        let id = match &call.callee {
            Callee::Function(path) => self.function(path),
            Callee::Method(name) | Callee::Attribute(name) => {
                self.member(class(0)?, name).filter(|id| self.targets[*id].has_receiver())
            }
            Callee::Operator(op) => self.operator(*op, class(0), class(1)),
            _ => None,
        };
        id.filter(|id| !self.targets[*id].implicit)
    }

    /// What the dotted `name` means in a law about `module`.
    pub fn resolve(&self, module: &str, name: &str) -> Option<Symbol> {
        let (head, tail) = name.split_at(name.find('.').unwrap_or(name.len()));
        let from_prelude = || self.lookup(&format!("{}{tail}", self.prelude.get(head)?), 0);
        self.lookup(&format!("{module}.{name}"), 0).or_else(|| self.lookup(name, 0)).or_else(from_prelude)
    }

    /// The targets of its module whose names say that they undo it, or it them.
    pub fn reverses(&self, id: TargetId) -> impl Iterator<Item = TargetId> {
        let target = &self.targets[id];
        let neighbours = self.modules.get(&target.module).into_iter().flat_map(|module| &module.targets);
        neighbours.copied().filter(move |other| name_hints::are_inverse(target, &self.targets[*other]))
    }

    /// The functions that a module imports, and the members of the classes that it does.
    pub fn imported(&self, module: &str) -> Vec<TargetId> {
        let names = self.modules.get(module).into_iter().flat_map(|own| own.imports.keys());
        let targets = |name: &String| match self.resolve(module, name) {
            Some(Symbol::Class(class)) => self.members(&class),
            Some(Symbol::Target(id)) => vec![id],
            _ => vec![],
        };
        names.flat_map(targets).collect()
    }

    fn lookup(&self, path: &str, hops: usize) -> Option<Symbol> {
        if let Some(class) = self.class(path) {
            return Some(Symbol::Class(class.path.clone()));
        }
        if let Some(id) = self.function(path) {
            return Some(Symbol::Target(id));
        }
        if hops > MAX_HOPS {
            return None;
        }
        path.rmatch_indices('.').find_map(|(dot, _)| {
            let owner = &path[..dot];
            let rest = &path[dot + 1..];
            if let Some(class) = self.class(owner) {
                let is_data = class.variants.iter().chain(&class.fields).any(|name| name == rest);
                let member = self.member(owner, rest).map(Symbol::Target);
                // A module may be named after a class.
                if let Some(found) = member.or_else(|| is_data.then(|| Symbol::Constant(path.into()))) {
                    return Some(found);
                }
            }
            let module = self.modules.get(owner)?;
            let (head, tail) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
            match module.imports.get(head) {
                Some(origin) => self.lookup(&format!("{origin}{tail}"), hops + 1),
                None if module.constants.contains(rest) => Some(Symbol::Constant(path.into())),
                // Halving the budget keeps wildcard cycles from multiplying.
                None => module
                    .wildcards
                    .iter()
                    .find_map(|origin| self.lookup(&format!("{origin}.{rest}"), (hops + MAX_HOPS) / 2 + 1)),
            }
        })
    }

    /// The shortest spelling of `path` that means the same in a law about `module`.
    pub fn name_in(&self, module: &str, path: &str) -> String {
        let Some(meaning) = self.lookup(path, 0) else { return path.to_owned() };
        let mut tails = path.rmatch_indices('.').map(|(dot, _)| &path[dot + 1..]);
        tails.find(|tail| self.resolve(module, tail).as_ref() == Some(&meaning)).unwrap_or(path).to_owned()
    }

    /// The error that `name` is plainly a typo of. A name that is merely unknown may be a library's.
    pub fn misspelt_error(&self, name: &str) -> Option<&str> {
        let known = || {
            self.errors
                .common
                .iter()
                .map(String::as_str)
                .chain(self.classes.keys().map(|path| last_part(path)))
        };
        let is_imported = self.modules.values().any(|module| module.imports.contains_key(name));
        let is_close = |other: &&str| {
            name.len() >= 7
                && strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase())
                    <= 1 + usize::from(name.len() >= 14)
        };
        if is_imported || known().any(|other| other == name) { None } else { known().find(is_close) }
    }

    /// The names that a typo in a law about `module` may have been meant as.
    pub fn names_in(&self, module: &str) -> Vec<String> {
        let Some(found) = self.modules.get(module) else { return vec![] };
        let own = found
            .targets
            .iter()
            .map(|id| &self.targets[*id].path)
            .filter_map(|path| path.strip_prefix(module)?.strip_prefix('.'));
        let imported =
            found.imports.keys().chain(&found.constants).chain(self.prelude.keys()).map(String::as_str);
        let classes = self.classes.keys().map(|path| last_part(path));
        own.chain(imported.chain(classes).filter(|name| self.resolve(module, name).is_some()))
            .map(str::to_owned)
            .collect()
    }
}
