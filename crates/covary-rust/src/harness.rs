//! The code that lets a worker call the project's functions. It is added to each module, so it sees what is private.

use std::collections::BTreeMap;

use crate::cargo::Crate;
use crate::scan::{Function, Link, Source, TypeItem, Variant, law_name};
use crate::weave::Additions;

/// What a crate's root, and every module, offers.
const REGISTER: &str = "__covary_register";
const SIGNATURE: &str = "(all: &mut __covary::Registry)";

struct Piece {
    module: usize,
    /// What the worker knows it by.
    key: String,
    /// A statement that registers a function, or else an item.
    code: String,
    is_item: bool,
}

pub struct Harness<'a> {
    source: &'a Source,
    pieces: Vec<Piece>,
    /// By crate, whether a worker can link it. Nothing is added to the others.
    linkable: Vec<bool>,
    /// By key, what the compiler refused, and why.
    pub withdrawn: BTreeMap<String, String>,
}

impl Function {
    /// What the worker knows it by. An operator has its own name there.
    pub(crate) fn key(&self, source: &Source) -> String {
        match self.operator.zip(self.class) {
            Some((op, class)) => format!("{}.#{}", source.types[class].path, op.name()),
            None => self.id.clone(),
        }
    }

    /// As laws have them.
    pub(crate) fn param_names(&self) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for param in &self.params {
            let plain = if param.name == "self" && (self.class.is_none() || self.local_name.is_some()) {
                "this"
            } else {
                param.name.trim_start_matches('_')
            };
            let mut name = law_name(if plain.is_empty() { "arg" } else { plain });
            while names.contains(&name) {
                name.push('_');
            }
            names.push(name);
        }
        names
    }
}

impl TypeItem {
    /// Whether it is an enum without data.
    pub(crate) fn is_plain(&self) -> bool {
        self.is_enum && self.variants.iter().all(|variant| variant.fields.is_empty())
    }

    /// Those that anyone may write out, each with its path. A private field may have to agree with another.
    pub(crate) fn literals(&self) -> impl Iterator<Item = (String, &Variant)> {
        let path = |own: &Variant| {
            if self.is_enum { format!("{}.{}", self.path, law_name(&own.name)) } else { self.path.clone() }
        };
        let is_open = |own: &&Variant| self.is_enum || own.fields.iter().all(|field| field.is_pub);
        self.variants.iter().filter(is_open).map(move |own| (path(own), own))
    }

    /// The start of a literal or a pattern.
    fn spell(&self, variant: &Variant) -> String {
        let members: String = variant
            .fields
            .iter()
            .enumerate()
            .map(|(place, field)| format!("{}: p{place}, ", field.member))
            .collect();
        let name = if self.is_enum { format!("::{}", variant.name) } else { String::new() };
        format!("self::{}{name} {{ {members}}}", self.name)
    }

    fn class(&self) -> String {
        let arm = |variant: &Variant| {
            let tag = self.is_enum.then(|| format!("\"variant\" => {:?}", law_name(&variant.name)));
            let fields = variant
                .fields
                .iter()
                .enumerate()
                .map(|(place, field)| format!("{:?} => p{place}", law_name(&field.member)));
            format!(
                "{} => __covary::fields!({}), ",
                self.spell(variant),
                tag.into_iter().chain(fields).collect::<Vec<_>>().join(", ")
            )
        };
        let arms: String = self.variants.iter().map(arm).collect();
        format!(
            "__covary::class!(self::{}, {:?}, {}, |own| match own {{ {arms}}});",
            self.spelled,
            self.path,
            self.is_plain()
        )
    }
}

/// `params` are names and types.
fn registration<'a>(
    module: usize,
    key: String,
    params: impl Iterator<Item = (String, &'a str)>,
    call: &str,
) -> Piece {
    let params: Vec<String> =
        params.enumerate().map(|(place, (name, ty))| format!("{name:?} p{place}: {ty}")).collect();
    let code = format!("__covary::target!(all, {key:?}, [{}], {call});", params.join(", "));
    Piece { module, key, code, is_item: false }
}

/// A file that is included shares its module's names, so a linked module's function has a name of its own.
fn register_name(source: &Source, module: usize) -> String {
    if source.modules[module].link.is_some() { format!("{REGISTER}_{module}") } else { REGISTER.into() }
}

/// Has the link's parent register the functions of `module`.
fn linking(source: &Source, module: usize, link: &Link) -> Vec<Piece> {
    let key = format!("{} (the file)", source.files[source.modules[module].file].name);
    let piece = |module, code, is_item| Piece { module, key: key.clone(), code, is_item };
    let register = register_name(source, module);
    if link.steps.len() <= 1 {
        let way: String = link.steps.iter().map(|step| format!("{step}::")).collect();
        return vec![piece(link.parent, format!("self::{way}{register}(all);"), false)];
    }
    // A grandchild may be private, but it can give a method to a type of the parent's.
    let handle = format!("__covary_link_{module}");
    let up = "super::".repeat(link.steps.len());
    vec![
        piece(link.parent, format!("struct {handle};"), true),
        piece(
            module,
            format!("impl {up}{handle} {{ pub fn register{SIGNATURE} {{ self::{register}(all) }} }}"),
            true,
        ),
        piece(link.parent, format!("self::{handle}::register(all);"), false),
    ]
}

impl<'a> Harness<'a> {
    pub fn new(source: &'a Source, crates: &[Crate], withdrawn: BTreeMap<String, String>) -> Self {
        let mut pieces = Vec::new();
        for own in source.types.iter().filter(|own| !own.variants.is_empty()) {
            pieces.push(Piece {
                module: own.module,
                key: format!("{} (the type)", own.path),
                code: own.class(),
                is_item: true,
            });
            for (path, variant) in own.literals() {
                let call = format!("{{ let made: self::{} = {}; made }}", own.spelled, own.spell(variant));
                let params = variant.fields.iter().map(|field| (law_name(&field.member), "_"));
                pieces.push(registration(own.module, path, params, &call));
            }
        }
        for own in source.functions.iter().filter(|own| own.obstacle.is_none()) {
            let params =
                own.param_names().into_iter().zip(own.params.iter().map(|param| param.annotation.as_str()));
            pieces.push(registration(own.module, own.key(source), params, &own.call));
        }
        for (place, module) in source.modules.iter().enumerate() {
            pieces.extend(module.link.iter().flat_map(|link| linking(source, place, link)));
        }
        Self { source, pieces, linkable: crates.iter().map(|own| own.is_linkable).collect(), withdrawn }
    }

    /// The worker's `main`.
    pub fn main(&self) -> String {
        let roots = self.source.modules.iter().filter(|module| module.is_root && self.linkable[module.krate]);
        let all: String = roots.map(|root| format!("crate_{}::{REGISTER}, ", root.krate)).collect();
        format!("fn main() {{ __covary::serve(&[{all}]) }}")
    }
}

impl Additions for Harness<'_> {
    fn pieces(&self, file: usize) -> Vec<(usize, usize, String)> {
        let mut found = Vec::new();
        for (place, module) in self
            .source
            .modules
            .iter()
            .enumerate()
            .filter(|(_, module)| module.file == file && self.linkable[module.krate])
        {
            let mut calls: String =
                module.children.iter().map(|(_, name)| format!("self::{name}::{REGISTER}(all); ")).collect();
            let is_here = |(_, piece): &(usize, &Piece)| {
                piece.module == place && !self.withdrawn.contains_key(&piece.key)
            };
            for (number, piece) in self.pieces.iter().enumerate().filter(is_here) {
                // Each has a function of its own, so that an error in one hides none in another.
                let item = if piece.is_item {
                    piece.code.clone()
                } else {
                    calls.push_str(&format!("__covary_{number}(all); "));
                    format!("fn __covary_{number}{SIGNATURE} {{ {} }}", piece.code)
                };
                found.push((module.end, number, format!("#[cfg(not(test))] {item}")));
            }
            let name = register_name(self.source, place);
            let register = format!("#[cfg(not(test))] #[doc(hidden)] pub fn {name}{SIGNATURE} {{ {calls}}}");
            found.push((module.end, self.pieces.len() + place, register));
        }
        found
    }

    fn withdraw(&mut self, piece: usize, why: &str) -> bool {
        let Some(piece) = self.pieces.get(piece).filter(|piece| !self.withdrawn.contains_key(&piece.key))
        else {
            return false;
        };
        self.withdrawn.insert(piece.key.clone(), why.replace("&'static ", "&")).is_none()
    }
}
