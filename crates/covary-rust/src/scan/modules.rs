//! Follows `mod` declarations from each crate's first file.

use std::path::{Path, PathBuf};

use covary_core::document::Problem;
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::{Attribute, Item, ItemMod, UseTree, Visibility};

use super::generics::Concrete;
use super::macros::Macros;
use super::{File, Module, Placement, Source, Use, law_name};
use crate::cargo::Crate;
use crate::cfg::Cfg;
use crate::cfg::text_of;

pub(super) const MAX_BYTES: u64 = 4 << 20;
const MAX_NESTING: usize = 200;

pub(super) struct Walker<'a> {
    pub source: &'a mut Source,
    pub folder: &'a Path,
    pub krate: &'a Crate,
    pub cfg: Cfg<'a>,
    /// Of the traits that have been seen so far.
    pub implementers: Concrete,
    pub macros: &'a mut Macros,
    /// False in a placed file. Where its children's files lie depends on the unseen line that declares it.
    follows_files: bool,
}

/// Where the files of a module's children lie, and what a `#[path]` in it is relative to.
#[derive(Clone)]
struct Folders {
    children: PathBuf,
    paths: PathBuf,
}

impl Source {
    /// `folder` is the project's. `placements` are for the files that no plain `mod` line leads to.
    pub fn scan(folder: &Path, crates: &[Crate], placements: &[Placement]) -> Self {
        let first = Self::scan_with(folder, crates, placements, &Concrete::default());
        // Only once all of a generic type's implementations are known can one instance be chosen for it.
        if first.votes.is_empty() {
            first
        } else {
            Self::scan_with(folder, crates, placements, &Concrete::agreed(&first.votes))
        }
    }

    fn scan_with(folder: &Path, crates: &[Crate], placements: &[Placement], agreed: &Concrete) -> Self {
        let mut source = Self::default();
        let mut macros = Macros::default();
        for (place, krate) in crates.iter().enumerate() {
            let mut path = law_name(&krate.name);
            while source.modules.iter().any(|module| module.path == path) {
                path.push_str("_main");
            }
            let module = Module { path, krate: place, is_pub: true, is_root: true, ..Module::default() };
            Walker::new(&mut source, &mut macros, folder, krate, agreed).file(&krate.root, module, true);
        }
        // These functions get their ids first, so that what a macro declares cannot change one.
        source.identify(0);
        let identified = source.functions.len();
        for (place, krate) in crates.iter().enumerate() {
            let mut walker = Walker {
                follows_files: false,
                ..Walker::new(&mut source, &mut macros, folder, krate, agreed)
            };
            walker.place_all(place, placements);
        }
        source.identify(identified);
        source.publish(crates);
        source
    }
}

/// The warning for a file whose functions are missing from the scan.
pub fn unread(name: &str, why: &str) -> Problem {
    let help = "it has no targets and no mutants, so `--fail-under` and `--baseline` cannot pass until `exclude` in \
                covary.toml names it";
    Problem { fatal: false, ..Problem::new(name, format!("it was not read: {why}")).help(Some(help.into())) }
}

/// Byte offsets in the tree are those of `text`.
pub fn parse(text: &str, edition: u32) -> syn::Result<syn::File> {
    let start = text.strip_prefix('\u{feff}').unwrap_or(text);
    let is_script = start.starts_with("#!") && !start[2..].trim_start().starts_with('[');
    let skipped =
        text.len() - start.len() + if is_script { start.find('\n').unwrap_or(start.len()) } else { 0 };
    let tokens: TokenStream = format!("{}{}", " ".repeat(skipped), &text[skipped..]).parse()?;
    let mut open = vec![tokens.clone().into_iter()];
    while let Some(innermost) = open.last_mut() {
        match innermost.next() {
            Some(TokenTree::Group(group)) if open.len() > MAX_NESTING => {
                return Err(syn::Error::new(
                    group.span(),
                    format!("it nests deeper than the limit of {MAX_NESTING}"),
                ));
            }
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    syn::parse2(if edition < 2018 { with_raw_names(tokens) } else { tokens })
}

/// For names that later editions made keywords.
fn with_raw_names(tokens: TokenStream) -> TokenStream {
    let each = |token| match token {
        TokenTree::Ident(name) if ["async", "await", "try"].iter().any(|word| name == word) => {
            Ident::new_raw(&name.to_string(), name.span()).into()
        }
        TokenTree::Group(group) => {
            let mut own = Group::new(group.delimiter(), with_raw_names(group.stream()));
            own.set_span(group.span());
            own.into()
        }
        other => other,
    };
    tokens.into_iter().map(each).collect()
}

pub(super) fn doc(attributes: &[Attribute]) -> String {
    let lines =
        attributes.iter().filter(|own| own.path().is_ident("doc")).filter_map(|own| text_of(&own.meta));
    lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect::<Vec<_>>().join("\n")
}

impl<'a> Walker<'a> {
    fn new(
        source: &'a mut Source,
        macros: &'a mut Macros,
        folder: &'a Path,
        krate: &'a Crate,
        agreed: &Concrete,
    ) -> Self {
        let implementers = agreed.clone();
        Self { source, folder, krate, cfg: Cfg(&krate.cfg), implementers, macros, follows_files: true }
    }

    /// The module's place, unless its file cannot be read or has been already.
    pub(super) fn file(&mut self, path: &Path, module: Module, owns_folder: bool) -> Option<usize> {
        let path = normalised(path);
        if self.follows_files {
            self.source.followed.insert(path.clone());
        }
        let name = path.strip_prefix(self.folder).unwrap_or(&path).to_string_lossy().into_owned();
        let real = |path: &Path| path.canonicalize().ok();
        let is_known =
            |file: &File| file.path.file_name() == path.file_name() && real(&file.path) == real(&path);
        if !path.starts_with(&self.krate.folder) && !path.starts_with(self.folder)
            || self.source.files.iter().any(is_known)
        {
            return None;
        }
        let mut fail = |line: Option<usize>, why: String| {
            self.source.problems.push(Problem { line, ..unread(&name, &why) })
        };
        if path.metadata().is_ok_and(|about| about.len() > MAX_BYTES) {
            fail(None, format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20));
            return None;
        }
        let text = std::fs::read_to_string(&path).map_err(|error| fail(None, error.to_string())).ok()?;
        let tree = parse(&text, self.krate.edition)
            .map_err(|error| fail(Some(error.span().start().line), error.to_string()))
            .ok()?;
        if !self.cfg.allows(&tree.attrs) {
            return None;
        }
        let home = path.parent()?.to_owned();
        let children = if owns_folder { home.clone() } else { path.with_extension("") };
        let module =
            Module { file: self.source.files.len(), end: text.len(), doc: doc(&tree.attrs), ..module };
        self.source.files.push(File { path, name, text });
        Some(self.module(module, &tree.items, &Folders { children, paths: home }))
    }

    fn module(&mut self, module: Module, items: &[Item], folders: &Folders) -> usize {
        let place = self.source.modules.len();
        self.source.modules.push(module);
        let inside = self.source.modules[place].path.split('.').skip(1);
        let home: String = ["crate"].into_iter().chain(inside).map(|name| format!("{name}::")).collect();
        self.implementers = self.implementers.among(items, &home, &self.cfg);
        for item in items {
            match item {
                Item::Mod(child) if self.cfg.allows(&child.attrs) => {
                    let found = self.child(place, child, folders);
                    self.source.modules[place]
                        .children
                        .extend(found.map(|found| (found, child.ident.to_string())));
                }
                Item::Use(import) if self.cfg.allows(&import.attrs) => {
                    let is_pub = matches!(import.vis, Visibility::Public(_));
                    self.uses(place, &import.tree, vec![], is_pub, items);
                }
                Item::Macro(own) if self.cfg.allows(&own.attrs) => {
                    self.macros.note_macro(&self.source.modules[place].path, own);
                }
                _ => self.item(place, item, &self.implementers.clone(), items),
            }
        }
        place
    }

    fn child(&mut self, parent: usize, item: &ItemMod, folders: &Folders) -> Option<usize> {
        let name = item.ident.unraw().to_string();
        let outer = &self.source.modules[parent];
        let module = Module {
            path: format!("{}.{}", outer.path, law_name(&name)),
            krate: outer.krate,
            file: outer.file,
            doc: doc(&item.attrs),
            is_pub: matches!(item.vis, Visibility::Public(_)),
            ..Module::default()
        };
        let given = self
            .cfg
            .in_force(&item.attrs)
            .iter()
            .filter(|meta| meta.path().is_ident("path"))
            .find_map(text_of);
        match (&item.content, given) {
            (Some((braces, items)), given) => {
                let inner = given.map_or(folders.children.join(&name), |path| folders.paths.join(path));
                let module = Module { end: braces.span.close().byte_range().start, ..module };
                Some(self.module(module, items, &Folders { children: inner.clone(), paths: inner }))
            }
            (None, _) if !self.follows_files => {
                self.macros.note_mod_line(&self.source.modules[parent].path, item);
                None
            }
            (None, Some(path)) => self.file(&folders.paths.join(path), module, true),
            (None, None) => match (
                folders.children.join(format!("{name}.rs")),
                folders.children.join(name).join("mod.rs"),
            ) {
                (_, nested) if nested.exists() => self.file(&nested, module, true),
                (beside, _) => self.file(&beside, module, false),
            },
        }
    }

    pub(super) fn uses(
        &mut self,
        module: usize,
        tree: &UseTree,
        mut path: Vec<String>,
        is_pub: bool,
        items: &[Item],
    ) {
        let word = |ident: &syn::Ident| ident.unraw().to_string();
        let name = match tree {
            UseTree::Path(step) => {
                path.push(word(&step.ident));
                return self.uses(module, &step.tree, path, is_pub, items);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.uses(module, tree, path.clone(), is_pub, items));
            }
            UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
                path.extend((ident != "self").then(|| word(ident)));
                if let UseTree::Rename(new) = tree { Some(word(&new.rename)) } else { path.last().cloned() }
            }
            UseTree::Glob(_) => None,
        };
        let own: Vec<&str> = self.source.modules[module].path.split('.').collect();
        let is_child =
            |head: &str| items.iter().any(|item| matches!(item, Item::Mod(child) if child.ident == head));
        let mut full: Vec<String> = match path.first().map_or("", String::as_str) {
            "self" | "super" => own.iter().map(|&part| part.into()).collect(),
            "std" | "core" | "alloc" => vec![],
            head if head == "crate" || self.krate.edition == 2015 => vec![own[0].into()],
            head if is_child(head) => own.iter().map(|&part| part.into()).collect(),
            _ => vec![],
        };
        for step in path {
            match step.as_str() {
                "self" | "crate" => {}
                "super" => drop(full.pop()),
                _ => full.push(law_name(&step)),
            }
        }
        self.source.modules[module].uses.push(Use {
            name: name.as_deref().map(law_name),
            path: full.join("."),
            is_pub,
        });
    }
}

fn normalised(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut clean, step| {
        match step {
            std::path::Component::ParentDir => drop(clean.pop()),
            _ => clean.push(step),
        }
        clean
    })
}
