//! Tells what a project offers its users from what it keeps for itself.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::catalog::{Audience, Catalog, Kind, Symbol, Target};
use covary_core::names::last_part;
use covary_core::value::Text;

use super::outline::Outline;

/// A name is public if a public module offers it: in `__all__`, or else by defining it, or by importing it into
/// a package. `tested` are the words of the tests.
pub fn mark_public(catalog: &mut Catalog, outlines: &BTreeMap<String, Outline>, tested: &BTreeSet<String>) {
    let mut offered = BTreeSet::new();
    let mut by_packages = BTreeSet::new();
    for (name, outline) in
        outlines.iter().filter(|(name, _)| !name.split('.').any(|part| part.starts_with('_')))
    {
        let module = &catalog.modules[name];
        let defined = |outline: &Outline| {
            outline
                .functions
                .iter()
                .map(|function| function.name.clone())
                .chain(outline.classes.iter().map(|class| class.name.clone()))
                .collect::<Vec<_>>()
        };
        let starred = module
            .wildcards
            .iter()
            .filter_map(|origin| outlines.get(origin))
            .flat_map(|outline| outline.exports.clone().unwrap_or_else(|| defined(outline)));
        let imported =
            module.imports.keys().cloned().chain(starred).filter(|_| module.file.ends_with("__init__.py"));
        let listed = outline.exports.clone().unwrap_or_else(|| {
            defined(outline)
                .into_iter()
                .chain(imported)
                .filter(|name| !name.split('.').any(|part| part.starts_with('_')))
                .collect()
        });
        for symbol in listed.iter().filter_map(|listed| catalog.resolve(name, listed)) {
            let paths = match symbol {
                Symbol::Target(id) => vec![catalog.targets[id].path.clone()],
                // What a public class inherits is as public as what it defines.
                Symbol::Class(path) => {
                    catalog.lineage(&path).iter().map(|class| class.path.clone()).collect()
                }
                Symbol::Constant(_) => vec![],
            };
            if module.file.ends_with("__init__.py") {
                by_packages.extend(paths.iter().cloned());
            }
            offered.extend(paths);
        }
    }
    mark_audience(catalog, &by_packages, tested);
    for target in catalog.targets.iter_mut().filter(|target| !target.file.is_empty()) {
        target.public &= offered.contains(target.class.as_ref().unwrap_or(&target.path));
    }
}

fn mark_audience(catalog: &mut Catalog, by_packages: &BTreeSet<Text>, tested: &BTreeSet<String>) {
    let top = |path: &str| path.split('.').next().unwrap_or_default().to_owned();
    // Only a package that offers some names by itself tells which others are for its own use.
    let choosy = BTreeSet::from_iter(by_packages.iter().map(|path| top(path)));
    let whole = |target: &Target| target.class.clone().unwrap_or(target.path.clone());
    let mut used = BTreeSet::new();
    for user in &catalog.targets {
        let names = user.mentions.iter().chain(&user.callees).flat_map(|name| name.split('.'));
        let is_other = |name: &&str| *name != last_part(&whole(user)) && *name != user.name();
        used.extend(names.filter(is_other).map(str::to_owned));
    }
    let offering = catalog.targets.iter().filter(|own| own.public && by_packages.contains(&whole(own)));
    let returned = BTreeSet::from_iter(offering.filter_map(|own| own.gives.clone()));
    for target in catalog.targets.iter_mut().filter(|own| !own.file.is_empty()) {
        let path = whole(target);
        let is_offered = by_packages.contains(&path) || returned.contains(&path);
        let is_unspoken = matches!(target.kind, Kind::Function | Kind::Method)
            && target.doc.is_empty()
            && !tested.is_empty()
            && !tested.contains(target.name());
        target.audience = match () {
            () if is_offered => Audience::Users,
            // Nobody can import from a script such as `check-release.py`.
            () if target.module.contains('-') => Audience::Project,
            () if is_unspoken && used.contains(target.name()) => Audience::Project,
            () if choosy.contains(&top(&path)) && used.contains(last_part(&path)) => Audience::Mixed,
            () => Audience::Users,
        };
    }
}
