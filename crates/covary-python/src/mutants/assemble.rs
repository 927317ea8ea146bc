//! Joins the mutants of all files into one inventory, and says how to instrument each file.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use covary_core::catalog::{Catalog, Literals};
use covary_core::mutation::{Inventory, Mutant, MutantEntry, MutantIds, Place, Unit, diff, held_out};
use covary_core::names::short_id;
use covary_core::value::Value;
use ruff_python_ast::visitor::source_order::SourceOrderVisitor;
use ruff_text_size::{Ranged, TextRange, TextSize};
use serde_json::{Value as Json, json};

use super::edit::{Edit, Site};
use super::expressions::Source;
use super::readers::Mentions;
use super::units::{Parts, inert_part, mentions, skeleton};
use super::walk::{Found, Walker};
use crate::files::{Files, Stored, is_generated};
use crate::scan::{Lines, Patterns};

/// Constants of one line that the search for an input leans on.
const MAX_NEAR: usize = 12;

#[derive(Default)]
pub struct Mutants {
    pub inventory: Inventory,
    /// For each source file, what the worker needs to instrument it.
    pub(crate) files: Vec<Json>,
    mentions: Mentions,
}

impl Mutants {
    pub fn find(files: &Files, catalog: &Catalog, wanted: &dyn Fn(&Place) -> bool) -> Self {
        let mut all = Self::default();
        let mut skeletons = Vec::new();
        let tests = BTreeSet::from_iter(files.unittest_files());
        let django = files.django();
        for (module, about) in
            catalog.modules.iter().filter(|(_, about)| !about.file.is_empty() && about.error.is_none())
        {
            let Ok(text) = files.read(&about.file) else { continue };
            let is_spared =
                tests.contains(&about.file) || django.as_ref().is_some_and(|own| own.is_settings(module));
            match ruff_python_parser::parse_module(&text)
                .ok()
                .filter(|_| !is_generated(&about.file, &text) && !is_spared)
            {
                Some(parsed) => {
                    let source = Source { text: &text, tokens: parsed.tokens() };
                    let file = File {
                        path: &about.file,
                        module,
                        source,
                        lines: Lines::new(&text),
                        stored: files.stored(&about.file),
                    };
                    skeletons.push(all.add(&file, parsed.suite(), wanted));
                }
                None => skeletons.push(short_id(&[&text])),
            }
            skeletons.push(about.file.clone());
        }
        all.inventory.skeleton = short_id(&skeletons.iter().map(String::as_str).collect::<Vec<_>>());
        std::mem::take(&mut all.mentions).link(&mut all.inventory);
        all
    }

    /// Gives the digest of the file's code outside its units.
    fn add(
        &mut self,
        file: &File,
        body: &[ruff_python_ast::Stmt],
        wanted: &dyn Fn(&Place) -> bool,
    ) -> String {
        let source = file.source;
        let parts = Parts::of(body);
        let first_unit = self.inventory.units.len();
        let first_setup = self.mentions.setups.len();
        let mut units = Vec::new();
        let mut namesakes: HashMap<&str, usize> = HashMap::new();
        for function in &parts.functions {
            let node = function.node;
            let earlier = namesakes.entry(&function.path).or_default();
            *earlier += 1;
            units.push(json!([
                file.lines.of(node.name.start()),
                node.name.as_str(),
                self.inventory.units.len()
            ]));
            let class = function
                .path
                .rsplit('.')
                .nth(1)
                .filter(|_| ["__init__", "__new__"].contains(&node.name.as_str()));
            self.inventory.units.push(Unit {
                key: format!("{}:{}:{earlier}", file.path, function.path),
                path: format!("{}.{}", file.module, function.path),
                name: class.unwrap_or(&node.name).into(),
                digest: short_id(&[&source.normal(node.range)]),
            });
            // A method reads what its class's body sets up.
            self.mentions.units.push(
                mentions(source, node.range)
                    .into_iter()
                    .chain(function.path.split('.').map(str::to_owned))
                    .collect(),
            );
        }
        self.mentions.setups.extend(parts.setups.iter().map(|setup| {
            (
                if setup.is_class { BTreeSet::new() } else { mentions(source, setup.range) },
                setup.defines.clone(),
            )
        }));

        let mut walker = Walker::new(source, &file.lines);
        walker.visit_body(body);
        let mut patterns = Patterns::default();
        let near: HashMap<u32, Arc<Literals>> = walker
            .constants
            .into_iter()
            .map(|(line, values)| (line, Arc::new(literals(values, &mut patterns))))
            .collect();
        let mut found = walker.found;
        found.sort_by_key(|found| found.edit.range.start());
        let held_out = held_out(
            found.iter().filter(|found| found.muted.is_none()).map(|found| (&found.function, &found.anchor)),
        );
        let mut sites: Vec<(Site, Vec<Json>)> = Vec::new();
        let mut site_places: HashMap<Site, usize> = HashMap::new();
        let mut ids = MutantIds::default();
        for Found { edit, function, anchor, muted } in &found {
            let id =
                ids.next(file.module, anchor, edit.operator, &source.text[edit.range], &edit.replacement);
            let target = function.as_ref().map(|function| format!("{}.{function}", file.module));
            let place = Place {
                id: &id,
                file: file.path,
                path: target.as_deref().unwrap_or(file.module),
                lines: file.lines.of(edit.range.start())..=file.lines.of(edit.range.end()),
                operator: edit.operator,
                held_out: held_out.contains(anchor),
                is_noise: muted.is_some(),
            };
            match (wanted(&place), muted) {
                (true, None) => {}
                (true, Some(reason)) => {
                    *self.inventory.left_out.entry(reason.to_string()).or_default() += 1;
                    continue;
                }
                (false, _) => continue,
            }
            let site = *site_places.entry(edit.site).or_insert(sites.len());
            sites.extend((site == sites.len()).then(|| (edit.site, vec![])));
            sites[site].1.push(json!([self.inventory.mutants.len(), edit.arm(source.text)]));
            let unit = parts.functions.partition_point(|function| function.node.end() < edit.range.end());
            let unit = Some(unit).filter(|unit| {
                parts
                    .functions
                    .get(*unit)
                    .is_some_and(|function| function.node.range.contains_range(edit.range))
            });
            let around = (0..parts.setups.len())
                .filter(|setup| unit.is_none() && parts.setups[*setup].range.contains_range(edit.range));
            let mut around: Vec<usize> = around.collect();
            if around.last().is_some_and(|innermost| parts.setups[*innermost].is_named) {
                around.drain(..around.len() - 1);
            }
            self.mentions.around.push(around.into_iter().map(|setup| first_setup + setup).collect());
            let held_out = place.held_out;
            self.inventory.mutants.push(Mutant {
                entry: MutantEntry { held_out, target, ..file.entry(id, edit) },
                site: self.inventory.sites + site,
                unit: unit.map(|unit| first_unit + unit),
                readers: Arc::new([]),
                near: near.get(&file.lines.of(edit.range.start())).cloned().unwrap_or_default(),
                gap: edit.gap,
                proof: edit.proof,
            });
        }
        let describe = |(place, (site, arms)): (usize, (Site, Vec<Json>))| {
            let span = [site.range.start(), site.range.end()].map(|offset| file.position(offset)).concat();
            json!({"number": self.inventory.sites + place, "statement": site.is_statement, "span": span, "arms": arms})
        };
        let sites: Vec<Json> = sites.into_iter().enumerate().map(describe).collect();
        self.inventory.sites += sites.len();
        self.files.push(json!({"path": file.path, "source": true, "units": units, "sites": sites}));
        skeleton(source, parts.functions.iter().map(|function| inert_part(function.node)))
    }
}

fn literals(values: Vec<Value>, patterns: &mut Patterns) -> Literals {
    let mut literals = Literals::default();
    for value in values.into_iter().take(MAX_NEAR) {
        match value {
            Value::Str(text) => match patterns.get(&text) {
                Some(pattern) => literals.patterns.push(pattern),
                None => literals.texts.push(text),
            },
            number => literals.numbers.push(number),
        }
    }
    literals
}

struct File<'a> {
    path: &'a str,
    module: &'a str,
    source: Source<'a>,
    lines: Lines,
    stored: Stored,
}

impl File<'_> {
    fn line_start(&self, offset: usize) -> usize {
        self.lines.start_of(TextSize::new(offset as u32))
    }

    /// A line, and a column in bytes of UTF-8, as Python counts them.
    fn position(&self, offset: TextSize) -> [usize; 2] {
        [self.lines.of(offset) as usize, usize::from(offset) - self.line_start(offset.into())]
    }

    fn entry(&self, id: String, edit: &Edit) -> MutantEntry {
        let text = self.source.text;
        let (range, replacement) =
            if self.stored.is_utf8() { (edit.range, &*edit.replacement) } else { trimmed(text, edit) };
        let [start, end] = [range.start(), range.end()].map(|place| self.stored.offset(text, place.into()));
        let entry = MutantEntry::new(
            self.path,
            self.lines.of(edit.range.start()),
            start..end,
            replacement,
            edit.operator,
            diff(text, edit.range.start().into()..edit.range.end().into(), &edit.replacement),
        );
        MutantEntry { id, module: self.module.into(), ..entry }
    }
}

/// The edit without the text that it leaves as it is, which a file in another encoding could not take as UTF-8.
fn trimmed<'a>(text: &str, edit: &'a Edit) -> (TextRange, &'a str) {
    let old = &text[edit.range];
    let new = edit.replacement.as_str();
    let bytes = |same: &mut dyn Iterator<Item = (char, char)>| {
        same.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    };
    let head: usize = bytes(&mut old.chars().zip(new.chars()));
    let tail: usize = bytes(&mut old[head..].chars().rev().zip(new[head..].chars().rev()));
    (
        edit.range.add_start(TextSize::new(head as u32)).sub_end(TextSize::new(tail as u32)),
        &new[head..new.len() - tail],
    )
}
