//! Puts each crate's tests into a file that Cargo takes for an integration test.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::export::{Case, Dialect, HEADER, Statement, Test, Written};

use super::spelling::{Speller, Style};
use crate::project::Project;

/// One module: the operations of laws, and how their values are written and read.
const SUPPORT: &str =
    concat!(include_str!("../../export/law.rs"), "\n", include_str!("../../export/debug_text.rs"));
const ATTRIBUTES: &str =
    "#![cfg_attr(rustfmt, rustfmt_skip)]\n#![allow(warnings, clippy::all, clippy::pedantic)]\n";

pub struct CargoTests<'a>(pub &'a Project);

/// `needs` are items that come before the `body`.
pub(super) fn file(needs: &BTreeSet<&str>, body: &str) -> String {
    let needs: String = needs.iter().map(|line| format!("{line}\n")).collect();
    let uses_law =
        ["of(", "Within(", "EXACT", "list(", "accepts(", "hash("].iter().any(|name| body.contains(name));
    let indented =
        SUPPORT.lines().map(|line| format!("{}{line}\n", if line.is_empty() { "" } else { "    " }));
    let (import, support) = match uses_law {
        true => ("use self::law::*;\n", format!("\nmod law {{\n{}}}\n", indented.collect::<String>())),
        false => Default::default(),
    };
    format!("// {HEADER}\n{ATTRIBUTES}\n{needs}{import}{body}{support}")
}

impl Dialect for CargoTests<'_> {
    fn spell(&self, case: &Case) -> Written<Vec<Statement>> {
        let all = [Style::Native, Style::Compared, Style::Converted]
            .map(|style| Speller::new(self.0, case, style).statements());
        let found: Vec<Statement> = all.iter().flatten().flatten().cloned().collect();
        let [.., last] = all;
        if found.is_empty() { last } else { Ok(found) }
    }

    fn files(&self, tests: &[Test]) -> Vec<(String, String)> {
        let mut by_crate = BTreeMap::<&str, Vec<&Test>>::new();
        for test in tests {
            by_crate.entry(test.target.split('.').next().unwrap_or_default()).or_default().push(test);
        }
        let function = |test: &&Test| {
            let body: String = test.statements.iter().map(|own| format!("    {}\n", own.text)).collect();
            format!("\n{}#[test]\nfn {}() {{\n{body}}}\n", test.comments("//"), test.name)
        };
        let file = |(name, tests): (&str, Vec<&Test>)| {
            let needs = tests.iter().flat_map(|test| test.needs()).collect();
            (format!("{name}_relations.rs"), file(&needs, &tests.iter().map(function).collect::<String>()))
        };
        by_crate.into_iter().map(file).collect()
    }
}
