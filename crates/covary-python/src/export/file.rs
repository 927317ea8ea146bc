//! Puts tests, their imports and the helpers that they use into one file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use covary_core::catalog::Catalog;
use covary_core::export::{Case, Dialect, HEADER, Statement, Test, Written};
use ruff_python_formatter::{PyFormatOptions, format_module_source};

use super::checkout::guarded_imports;
use super::spelling::{Results, Speller};
use crate::paste::split_path;

const SUPPORT: &str = include_str!("../../export/support.py");

pub struct Pytest<'a> {
    pub(super) catalog: &'a Catalog,
    /// The folders to import from, relative to the tests'.
    roots: Vec<String>,
    /// The modules that define each name. One that several do is always qualified, whichever is written first.
    pub(super) owners: BTreeMap<&'a str, BTreeSet<&'a str>>,
    /// By its name in the file, the dotted path of each thing that is imported.
    pub(super) names: Mutex<BTreeMap<String, String>>,
}

/// The top-level definitions, each with its name.
pub(super) fn helpers() -> impl Iterator<Item = (&'static str, &'static str)> {
    SUPPORT.split("\n\n\n").filter_map(|text| {
        let rest = text.strip_prefix("def ").or(text.strip_prefix("class "))?;
        Some((rest.split(['(', ':']).next()?, text.trim_end()))
    })
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

/// The imports from the standard library that `code` needs, and the helpers.
fn support(code: &str) -> (BTreeSet<&'static str>, String) {
    let mut used: BTreeSet<&str> = words(code).collect();
    let mut chosen: Vec<&str> = vec![];
    while let Some((name, text)) = helpers().find(|(name, _)| used.contains(name) && !chosen.contains(name)) {
        chosen.push(name);
        used.extend(words(text));
    }
    let texts: String = helpers()
        .filter(|(name, _)| chosen.contains(name))
        .map(|(_, text)| format!("\n\n{text}\n"))
        .collect();
    let is_used = |line: &&str| match line.strip_prefix("import ") {
        Some(module) => texts.contains(&format!("{module}.")),
        None => line
            .strip_prefix("from ")
            .and_then(|own| own.rsplit(' ').next())
            .is_some_and(|name| words(&texts).any(|word| word == name)),
    };
    (SUPPORT.lines().filter(is_used).collect(), texts)
}

fn joined<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    lines.into_iter().map(|line| format!("{line}\n")).collect()
}

impl<'a> Pytest<'a> {
    pub fn new(catalog: &'a Catalog, roots: Vec<String>) -> Self {
        let mut owners = BTreeMap::<_, BTreeSet<_>>::new();
        let paths = catalog
            .targets
            .iter()
            .map(|target| &*target.path)
            .chain(catalog.classes.values().map(|class| &*class.path));
        for (module, rest) in paths.filter_map(|path| split_path(path, catalog)) {
            owners.entry(rest.split('.').next().unwrap_or(rest)).or_default().insert(module);
        }
        Self { catalog, roots, owners, names: Mutex::default() }
    }

    /// A program that raises unless the statement passes and means what its law does.
    pub fn trial(statement: &Statement) -> String {
        let code = format!("{}\n{}", statement.proviso, statement.text);
        let (imports, helpers) = support(&code);
        let imports = joined(imports.into_iter().chain(statement.needs.iter().map(String::as_str)));
        format!("from __future__ import annotations\n{imports}{helpers}{code}\n")
    }
}

impl Dialect for Pytest<'_> {
    fn spell(&self, case: &Case) -> Written<Vec<Statement>> {
        let spell = |results| Speller::new(self, case, results).statement();
        let bare = spell(Results::Bare)?;
        let converted = spell(Results::Converted)?;
        let checked = spell(Results::Checked)?;
        Ok(vec![Statement { proviso: checked.text, ..bare }, converted])
    }

    fn files(&self, tests: &[Test]) -> Vec<(String, String)> {
        let test = |test: &Test| {
            let has_steps = test.statements.iter().any(|own| own.text.contains('\n'));
            let texts = Vec::from_iter(test.statements.iter().map(|own| own.text.as_str()));
            let body = texts.join(if has_steps { "\n\n" } else { "\n" });
            let body: String = body.lines().map(|line| format!("    {line}\n")).collect();
            format!("\n\ndef test_{}():\n{}{body}", test.name, test.comments("    #"))
        };
        let code: String =
            tests.iter().flat_map(|test| &test.statements).map(|own| format!("{}\n", own.text)).collect();
        let (mut standard, helpers) = support(&code);
        let mut own = BTreeSet::new();
        let mut by_module = BTreeMap::<&str, BTreeSet<&str>>::new();
        for line in tests.iter().flat_map(Test::needs) {
            match line.split_once(" import ") {
                Some((module, name)) => _ = by_module.entry(module).or_default().insert(name),
                None => _ = standard.insert(line),
            }
        }
        own.extend(by_module.iter().map(|(module, names)| {
            format!("{module} import {}  # noqa: E402\n", Vec::from_iter(names.iter().copied()).join(", "))
        }));
        standard.extend(["import os", "import sys"]);
        let (from, plain): (Vec<&str>, Vec<&str>) =
            standard.into_iter().partition(|line| line.starts_with("from"));
        let modules: Vec<&str> = by_module.keys().filter_map(|start| start.strip_prefix("from ")).collect();
        let text = format!(
            "# {HEADER}\nfrom __future__ import annotations\n\n{}\n{}{}{helpers}",
            joined(plain.into_iter().chain(from)),
            guarded_imports(self.catalog, &self.roots, &modules, &own.into_iter().collect::<String>()),
            tests.iter().map(test).collect::<String>(),
        );
        let formatted = format_module_source(&text, PyFormatOptions::default());
        vec![("test_relations.py".into(), formatted.map_or(text, |own| own.into_code()))]
    }
}
