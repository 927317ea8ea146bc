//! Joins the outlines of all files into one catalog.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use covary_core::catalog::{Catalog, Class, Module, Symbol};
use covary_core::document::Problem;
use covary_core::names::{identifiers, last_part};

use super::hints::{Hint, Hints};
use super::layout::layout;
use super::outline::{ClassOutline, Outline, outline};
use super::public::mark_public;
use super::targets::Builder;
use crate::files::{Files, is_generated};
use crate::library;

pub struct Scan {
    pub catalog: Catalog,
    /// The folders that its modules are imported from.
    pub roots: Vec<PathBuf>,
    /// The modules whose docstrings hold examples.
    pub with_doctests: Vec<String>,
    /// Files that could not be read.
    pub problems: Vec<Problem>,
    /// The ids of the targets whose types only the interpreter can tell.
    pub unsure: BTreeSet<String>,
}

pub fn scan(files: &Files) -> Scan {
    let read = |path: &String| match files.read(path) {
        Ok(text) if is_generated(path, &text) => Ok(Outline::default()),
        Ok(text) => {
            outline(&text).map_err(|(line, why)| (Some(line as usize), format!("it does not parse: {why}")))
        }
        Err(why) => Err((None, why)),
    };
    let mut by_file = BTreeMap::new();
    let mut problems = Vec::new();
    for path in &files.sources {
        let found = read(path).unwrap_or_else(|(line, why)| {
            problems.push(Problem { line, fatal: false, ..Problem::new(path, why) });
            Outline::default()
        });
        by_file.insert(path.clone(), found);
    }
    let mut imported = BTreeSet::new();
    let mut note = |outline: &Outline| {
        let absolute = outline.imports.iter().filter(|import| import.level == 0);
        for parts in absolute.map(|import| import.full_path.split('.').collect::<Vec<_>>()) {
            imported.extend([parts[0].to_owned(), parts[..parts.len().min(2)].join(".")]);
        }
    };
    by_file.values().for_each(&mut note);
    files.tests.iter().filter_map(|path| read(path).ok()).for_each(|outline| note(&outline));
    let relative = by_file
        .iter()
        .filter(|(_, outline)| outline.imports.iter().any(|import| import.level > 0))
        .map(|(file, _)| file.clone())
        .collect();
    let layout = layout(&files.folder, &files.sources, &imported, &relative);

    let mut names = library::catalog();
    let mut outlines = BTreeMap::new();
    for (file, outline) in by_file {
        let Some(name) = layout.modules.get(&file).filter(|name| !name.is_empty()) else { continue };
        let error =
            problems.iter().find(|problem| problem.file == file).map(|problem| problem.message.clone());
        names.modules.insert(name.clone(), Module { error, ..module(name, &file, &outline) });
        outlines.insert(name.clone(), outline);
    }
    // Base classes can only be resolved once every class has a name.
    let mut catalog = names.clone();
    let classes = || {
        outlines.iter().flat_map(|(module, outline)| outline.classes.iter().map(move |class| (module, class)))
    };
    classes().for_each(|(module, class)| {
        names.add_class(Class { path: format!("{module}.{}", class.name).into(), ..Class::default() })
    });
    classes().for_each(|(module, outline)| catalog.add_class(class(module, outline, &names, &outlines)));

    let unsure = Builder::new(Hints { names: &names, outlines: &outlines, is_unsure: false.into() })
        .add_targets(&mut catalog);
    let tests = Vec::from_iter(files.tests.iter().filter_map(|path| files.read(path).ok()));
    mark_public(
        &mut catalog,
        &outlines,
        &tests.iter().flat_map(|text| identifiers(text)).map(str::to_owned).collect(),
    );
    let with_doctests =
        outlines.iter().filter(|(_, outline)| outline.has_doctests).map(|(name, _)| name.clone()).collect();
    Scan { catalog, roots: layout.roots, with_doctests, problems, unsure }
}

fn module(name: &str, file: &str, outline: &Outline) -> Module {
    let mut module = Module {
        file: file.into(),
        doc: outline.doc.clone(),
        constants: outline.globals.keys().cloned().collect(),
        ..Module::default()
    };
    let parts: Vec<&str> = name.split('.').collect();
    for import in &outline.imports {
        let kept =
            (parts.len() + usize::from(file.ends_with("__init__.py"))).saturating_sub(import.level as usize);
        let above = if import.level == 0 { &[] } else { &parts[..kept.min(parts.len())] };
        let path = above
            .iter()
            .copied()
            .chain([import.path.as_str()])
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(".");
        if import.name == "*" {
            module.wildcards.push(path);
        } else {
            module.imports.insert(import.name.clone(), path);
        }
    }
    // `short = long_name` gives a function a second name.
    for (alias, hint) in &outline.aliases {
        if let Hint::Name(original, args) = hint
            && args.is_empty()
            && outline.functions.iter().any(|function| function.name == *original)
        {
            module.imports.insert(alias.clone(), format!("{name}.{original}"));
        }
    }
    module
}

/// The class's own outline, then those of its ancestors in the project.
pub(super) fn ancestry<'a>(
    module: &'a str,
    class: &'a ClassOutline,
    names: &Catalog,
    outlines: &'a BTreeMap<String, Outline>,
) -> Vec<(&'a str, &'a ClassOutline)> {
    let mut line = vec![(module, class)];
    let mut next = 0;
    while let Some(&(module, class)) = line.get(next) {
        for base in &class.bases {
            let Some(Symbol::Class(path)) = names.resolve(module, base) else { continue };
            let found = path.rmatch_indices('.').find_map(|(dot, _)| {
                let (home, outline) = outlines.get_key_value(&path[..dot])?;
                Some((home.as_str(), outline.classes.iter().find(|class| class.name == path[dot + 1..])?))
            });
            line.extend(found.filter(|(_, found)| !line.iter().any(|(_, seen)| std::ptr::eq(*seen, *found))));
        }
        next += 1;
    }
    line
}

pub(super) fn derives_from(line: &[(&str, &ClassOutline)], wanted: &[&str]) -> bool {
    line.iter().flat_map(|(_, class)| &class.bases).any(|base| wanted.contains(&last_part(base)))
}

pub(super) const ENUMS: [&str; 5] = ["Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"];

fn class(
    module: &str,
    outline: &ClassOutline,
    names: &Catalog,
    outlines: &BTreeMap<String, Outline>,
) -> Class {
    let resolved: Vec<_> = outline
        .bases
        .iter()
        .map(
            |base| {
                if let Some(Symbol::Class(path)) = names.resolve(module, base) { Some(path) } else { None }
            },
        )
        .collect();
    let memberless = |base: &String| ["object", "ABC", "Generic", "Protocol"].contains(&last_part(base));
    let is_enum = derives_from(&ancestry(module, outline, names, outlines), &ENUMS);
    let assigned = outline.assigned.iter().map(|(name, _)| name).filter(|name| !name.starts_with('_'));
    let stored = outline
        .methods
        .iter()
        .flat_map(|method| &method.facts.stores)
        .chain(outline.fields.iter().map(|field| &field.name))
        .filter(|name| !name.starts_with('_'));
    let mut fields: Vec<String> = Vec::new();
    for name in stored.chain(assigned.clone().filter(|_| !is_enum)) {
        if !fields.contains(name) {
            fields.push(name.clone());
        }
    }
    let declared: BTreeSet<&String> = (outline.methods.iter().flat_map(|method| &method.facts.stores))
        .chain(outline.assigned.iter().map(|(name, _)| name))
        .filter(|name| !name.starts_with("__"))
        .collect();
    let annotated = |name: &String| match outline.annotations.get(name) {
        Some(annotation) => format!("{name}: {annotation}"),
        None => name.clone(),
    };
    Class {
        path: format!("{module}.{}", outline.name).into(),
        module: module.into(),
        doc: outline.doc.clone(),
        declared_bases: outline.bases.clone(),
        declared_fields: declared.into_iter().map(annotated).collect(),
        open: resolved.iter().zip(&outline.bases).any(|(path, base)| path.is_none() && !memberless(base))
            || outline
                .methods
                .iter()
                .any(|method| method.name == "__getattr__" || method.facts.callees.contains("setattr")),
        bases: resolved.into_iter().flatten().collect(),
        variants: assigned.filter(|_| is_enum).cloned().collect(),
        fields,
        ..Class::default()
    }
}
