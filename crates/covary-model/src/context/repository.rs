//! A project as contexts see it: classes, their methods, and the source of each.

use std::collections::BTreeMap;

use covary_core::catalog::{About, Catalog, Passing, Target, TargetId};

/// Characters kept of a line of source or a signature.
const MAX_LINE: usize = 400;

/// A place in [`Repository::units`].
pub type UnitId = usize;

/// A class, or a module as the class of its functions.
#[derive(Default)]
pub struct Unit {
    pub name: String,
    pub is_class: bool,
    pub doc: String,
    pub bases: Vec<String>,
    pub fields: Vec<String>,
    pub component: bool,
    pub targets: Vec<TargetId>,
}

pub struct Repository<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) about: About,
    pub(crate) units: Vec<Unit>,
    by_name: BTreeMap<(bool, String), UnitId>,
    is_excluded: &'a dyn Fn(&str, &str) -> bool,
    lines: BTreeMap<&'a str, Vec<String>>,
}

impl<'a> Repository<'a> {
    /// `read` gives a file's text. What `is_excluded`, by dotted path and file, is shown to no model.
    pub fn new(
        catalog: &'a Catalog,
        about: About,
        read: impl Fn(&str) -> String,
        is_excluded: &'a dyn Fn(&str, &str) -> bool,
    ) -> Self {
        let is_shown = |path: &str, module: &str| {
            catalog
                .modules
                .get(module)
                .is_some_and(|module| !module.file.is_empty() && !is_excluded(path, &module.file))
        };
        let shown = |ids: &[TargetId], in_class: bool| {
            let belongs =
                |target: &Target| target.class.is_some() == in_class && is_shown(&target.id, &target.module);
            ids.iter().copied().filter(|id| belongs(&catalog.targets[*id])).collect()
        };
        let modules = catalog
            .modules
            .iter()
            .filter(|(name, _)| is_shown(name, name) && catalog.class(name).is_none())
            .map(|(name, module)| Unit {
                name: name.clone(),
                doc: module.doc.clone(),
                fields: module.constants.iter().filter(|name| !name.starts_with("__")).cloned().collect(),
                targets: shown(&module.targets, false),
                ..Unit::default()
            });
        let classes =
            catalog.classes.values().filter(|class| is_shown(&class.path, &class.module)).map(|class| Unit {
                name: class.path.to_string(),
                is_class: true,
                doc: class.doc.clone(),
                bases: class.declared_bases.clone(),
                fields: class.declared_fields.clone(),
                component: class.component,
                targets: shown(&class.targets, true),
            });
        let units: Vec<Unit> = modules.chain(classes).collect();
        let split = |text: String| text.replace("\r\n", "\n").split(['\n', '\r']).map(clipped).collect();
        let files = catalog
            .modules
            .values()
            .map(|module| &module.file)
            .chain(catalog.targets.iter().map(|target| &target.file));
        let files: std::collections::BTreeSet<&String> = files.filter(|file| !file.is_empty()).collect();
        Self {
            catalog,
            about,
            by_name: units
                .iter()
                .enumerate()
                .map(|(id, unit)| ((unit.is_class, unit.name.clone()), id))
                .collect(),
            units,
            is_excluded,
            lines: files.into_iter().map(|file| (file.as_str(), split(read(file)))).collect(),
        }
    }

    pub(crate) fn target(&self, id: TargetId) -> &'a Target {
        &self.catalog.targets[id]
    }

    pub(crate) fn is_excluded(&self, id: TargetId) -> bool {
        !self.target(id).file.is_empty() && (self.is_excluded)(&self.target(id).id, &self.target(id).file)
    }

    pub(crate) fn unit(&self, name: &str, is_class: bool) -> Option<UnitId> {
        self.by_name.get(&(is_class, name.to_owned())).copied()
    }

    pub(crate) fn unit_of(&self, id: TargetId) -> Option<UnitId> {
        self.unit(self.class_name(id), self.target(id).class.is_some())
    }

    pub(crate) fn class_name(&self, id: TargetId) -> &'a str {
        self.target(id).class.as_deref().unwrap_or(&self.target(id).module)
    }

    pub(crate) fn signature(&self, id: TargetId) -> String {
        let target = self.target(id);
        if target.implicit { self.call(id, &target.module) } else { clipped(&target.signature) }
    }

    /// How a law about `module` calls it, with every parameter that it cannot leave out.
    pub(crate) fn call(&self, id: TargetId, module: &str) -> String {
        let target = self.target(id);
        let names = target.params.iter().enumerate().map(|(place, param)| match place {
            0 if target.has_receiver() => Some(target.receiver_name()),
            _ => (!param.optional || param.passing == Passing::Variadic || target.implicit)
                .then(|| param.name.clone()),
        });
        clipped(&target.spell(names.collect(), &|path| self.catalog.name_in(module, path)))
    }

    /// Up to `most` lines of its definition, moved to the left margin.
    pub(crate) fn source(&self, id: TargetId, most: usize) -> String {
        let target = self.target(id);
        let span = (target.line as usize).saturating_sub(1)..target.end_line as usize;
        let lines =
            self.lines.get(target.file.as_str()).and_then(|lines| lines.get(span)).unwrap_or_default();
        let margin = lines.first().map_or("", |first| &first[..first.len() - first.trim_start().len()]);
        let mut shown: Vec<&str> = lines
            .iter()
            .filter(|line| !line.is_empty())
            .map(|line| line.strip_prefix(margin).unwrap_or(line))
            .collect();
        if shown.len() > most {
            shown.splice(most.., ["    ..."]);
        }
        shown.join("\n")
    }
}

fn clipped(line: &str) -> String {
    line.trim_end().chars().take(MAX_LINE).collect()
}
