//! The part of an exported file that imports the project's code from its checkout, and fails on any other copy.

use std::collections::BTreeSet;
use std::path::Path;

use covary_core::catalog::Catalog;
use covary_core::value::print::quote;

const SOURCE: &str = include_str!("../../export/checkout.py");
/// A function may import a module only when it is called, so the check is made again after the tests.
const CHECKS: &str = "_checkout.verify()\n\n\ndef teardown_module():\n    _checkout.verify()\n";

/// `imports` are the tests' import lines, with the checkout put on the path before them and checked after them.
/// `modules` are those that they name.
pub(super) fn guarded_imports(
    catalog: &Catalog,
    roots: &[String],
    modules: &[&str],
    imports: &str,
) -> String {
    let class = SOURCE.find("class ").map_or(SOURCE, |start| &SOURCE[start..]);
    let tested: BTreeSet<&str> = modules.iter().filter_map(|module| outermost(catalog, module)).collect();
    let others = &importable(catalog, &tested) - &tested;
    format!(
        "\n{class}\n\n_checkout = _Checkout(roots={}, tested={}, others={})\n\n{imports}\n{CHECKS}",
        list(roots.iter().map(String::as_str)),
        list(tested),
        list(others),
    )
}

fn list<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    format!("[{}]", texts.into_iter().map(quote).collect::<Vec<_>>().join(", "))
}

/// The project's package or loose module that holds this dotted path. Python finds the rest through that one.
fn outermost<'a>(catalog: &'a Catalog, path: &str) -> Option<&'a str> {
    let ends = path.match_indices('.').map(|(dot, _)| dot).chain([path.len()]);
    let (name, module) = ends.into_iter().find_map(|end| catalog.modules.get_key_value(&path[..end]))?;
    (!module.file.is_empty()).then_some(name)
}

/// The outermost modules of each folder that the tests may import from. A folder with only scripts is none of those.
fn importable<'a>(catalog: &'a Catalog, tested: &BTreeSet<&'a str>) -> BTreeSet<&'a str> {
    let all: BTreeSet<&str> = catalog.modules.keys().filter_map(|name| outermost(catalog, name)).collect();
    let file = |name: &str| Path::new(&catalog.modules[name].file);
    let is_package = |name: &str| file(name).ends_with("__init__.py");
    let root =
        |name: &str| file(name).ancestors().nth(name.split('.').count() + usize::from(is_package(name)));

    let paths = catalog.modules.values().flat_map(|module| module.imports.values().chain(&module.wildcards));
    let imported = paths.filter_map(|path| outermost(catalog, path));
    let packaged = all.iter().copied().filter(|name| is_package(name) || name.contains('.'));
    let used_roots: BTreeSet<_> = tested.iter().copied().chain(imported).chain(packaged).map(root).collect();
    all.iter().copied().filter(|name| used_roots.contains(&root(name))).collect()
}
