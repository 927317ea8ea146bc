//! Reads relation files. A fault costs only the relation or the table that it is in.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use covary_core::catalog::{Catalog, Symbol, Type};
use covary_core::document::Problem;
use covary_core::domain::Domain;
use covary_core::law::{Law, LawError, LawKind, Spec, SpecField, parse_call};
use covary_core::names::{did_you_mean, is_name};
use covary_files::toml::{Field, Read, Source};
use covary_files::{RELATIONS_FOLDER, TextFile};

use super::categories::KINDS;
use super::equivalent;
use super::given::Scope;
use super::saved::{Relation, Saved};
use crate::project::Project;

pub const VERSION: u64 = 1;
const FILE_KEYS: [&str; 9] =
    ["version", "module", "imports", "relation", "inputs", "example", "category", "constraint", "equivalent"];
const RELATION_KEYS: [&str; 12] = [
    "name",
    "law",
    "target",
    "let",
    "given",
    "when",
    "tolerance",
    "discard_refused",
    "max_rate",
    "assumed",
    "known",
    "ignore",
];
const INPUT_KEYS: [&str; 5] = ["given", "examples", "refuses", "crashes", "within"];
/// Folders inside the folder are followed this deep, which also ends any loop of links.
const MAX_DEPTH: usize = 8;

/// The files that are about the project's code: those with a `module` for source, and the others for declared targets.
pub fn load(project: &Project) -> Saved {
    load_with(project, &BTreeMap::new())
}

/// Changes when a file's text does.
pub fn digest(folder: &Path) -> String {
    let text =
        |name: String| TextFile::read(&folder.join(&name)).map(|file| name + &file.text).unwrap_or_default();
    covary_core::names::short_id(&[&names(folder).into_iter().map(text).collect::<String>()])
}

/// As if the files with these names had these texts.
pub(super) fn load_with(project: &Project, drafts: &BTreeMap<String, TextFile>) -> Saved {
    let folder = project.folder;
    let catalog = project.catalog();
    let mut saved = Saved { has_declared: project.standing.has_declared, ..Saved::default() };
    let mut names: Vec<String> = self::names(folder).into_iter().chain(drafts.keys().cloned()).collect();
    names.sort_by(|a, b| Path::new(a).cmp(Path::new(b)));
    names.dedup();
    for name in names {
        match drafts.get(&name).cloned().map_or_else(|| TextFile::read(&folder.join(&name)), Ok) {
            Ok(file) => saved.read(Source { name: &name, text: &file.text }, folder, catalog),
            Err(why) => saved.note(Err(Problem::new(&name, why).into())),
        }
    }
    saved.settled(catalog)
}

/// Whether any file is about a module of the source.
pub fn any_module(folder: &Path) -> bool {
    let mut files = names(folder).into_iter().filter_map(|name| TextFile::read(&folder.join(name)).ok());
    files.any(|file| names_module(&file.text))
}

pub fn names_module(text: &str) -> bool {
    let mut rests = text.lines().filter_map(|line| line.trim_start().strip_prefix("module"));
    rests.any(|rest| rest.trim_start().starts_with('='))
}

pub(super) fn names(project: &Path) -> Vec<String> {
    list(project, RELATIONS_FOLDER, 0)
}

/// Each name that a file imports, with its dotted path.
pub(super) fn imports(table: Option<&Field>, catalog: &Catalog) -> Read<Vec<(String, String)>> {
    let Some(table) = table else { return Ok(vec![]) };
    if !catalog.has_libraries {
        return Err(table.key_error("`imports` is for Python only", None));
    }
    let import = |field: &Field| match field.text()? {
        _ if !is_name(field.key) => {
            Err(field.key_error(format!("a law cannot use `{}` as a name", field.key), None))
        }
        path if path.split('.').all(is_name) => Ok((field.key.to_owned(), path.to_owned())),
        path => Err(field.error(format!("`{path}` is not a dotted path, such as \"tests.helpers\""))),
    };
    table.table()?.iter().map(import).collect()
}

fn share(field: &Field) -> Read<f64> {
    field.amount().ok().filter(|share| *share < 1.0).ok_or_else(|| {
        let error = field.error(format!("`{}` must be a share of the trials, from 0 to under 1", field.key));
        error.help(Some("write 2% as 0.02".into())).into()
    })
}

fn list(project: &Path, folder: &str, depth: usize) -> Vec<String> {
    let entries = project.join(folder).read_dir().into_iter().flatten().flatten();
    let names: BTreeSet<String> = entries
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .filter(|name| !name.starts_with('.'))
        .collect();
    let inside = |path: String| match project.join(&path).symlink_metadata() {
        Ok(about) if about.is_dir() && depth < MAX_DEPTH => list(project, &path, depth + 1),
        _ => Vec::from_iter(path.to_lowercase().ends_with(".toml").then_some(path)),
    };
    names.into_iter().flat_map(|name| inside(format!("{folder}/{name}"))).collect()
}

impl Saved {
    /// Once every file is read.
    pub(super) fn settled(mut self, catalog: &Catalog) -> Self {
        for (id, example) in std::mem::take(&mut self.examples) {
            let declared = || Domain::declared(&catalog.targets[id], catalog);
            self.domains.entry(id).or_insert_with(declared).examples.push(example);
        }
        for relation in &mut self.relations {
            relation.law.adopt(&self.domains);
        }
        self
    }

    fn note(&mut self, result: Read<()>) {
        if let Err(problem) = result {
            self.faulty.insert(problem.file.clone());
            self.problems.push(*problem);
        }
    }

    pub fn read(&mut self, source: Source, folder: &Path, catalog: &Catalog) {
        let result = source.parse().and_then(|document| {
            self.read_fields(source, &source.fields(document.as_table()), folder, catalog)
        });
        self.note(result);
    }

    fn read_fields(
        &mut self,
        source: Source,
        fields: &[Field],
        folder: &Path,
        catalog: &Catalog,
    ) -> Read<()> {
        let find = |key: &str| fields.iter().find(|field| field.key == key);
        if let Some(version) = find("version")
            && version.whole(1..=u32::MAX.into())? != VERSION
        {
            return Err(Box::new(
                version
                    .error(format!("this Covary reads version {VERSION} of the format"))
                    .help(Some("upgrade Covary".into())),
            ));
        }
        if let Some(unknown) = fields.iter().find(|field| !FILE_KEYS.contains(&field.key)) {
            return Err(unknown.unknown_key(&FILE_KEYS));
        }
        for entry in find("equivalent").into_iter().flat_map(equivalent::read) {
            match entry {
                Ok(entry) => self.equivalents.push(entry),
                Err(problem) => self.equivalent_problems.push(*problem),
            }
        }
        let named = find("module");
        let Some(module) = self.module_of(source, fields, named, catalog)? else { return Ok(()) };
        self.names.insert(source.name.into());
        // What is written inline cannot be added to, so such a file gets a second one beside it.
        if !["relation", "inputs", "example"].into_iter().filter_map(find).any(|field| field.item.is_value())
        {
            self.files.entry(module.into()).or_insert(source.name.into());
        }
        let found = &catalog.modules[module];
        if let Some(named) = named.filter(|_| found.error.is_some()) {
            self.stranded += 1;
            self.problems.push(Problem {
                fatal: false,
                ..*named.error(format!(
                    "these relations were not checked, because {} could not be read",
                    found.file
                ))
            });
            return Ok(());
        }
        let imports = imports(find("imports"), catalog)?;
        let scope = Scope { module, imports: &imports, catalog, folder };
        for field in find("inputs").map(Field::table).transpose()?.unwrap_or_default() {
            let result = self.read_inputs(&field, field.key.to_owned(), scope);
            self.note(result);
        }
        for (span, fields) in find("relation").map(Field::tables).transpose()?.unwrap_or_default() {
            let result = self.read_relation(source, span, &fields, scope);
            self.note(result);
        }
        for (list, keys) in KINDS.into_iter().filter_map(|(kind, keys)| Some((find(kind)?, keys))) {
            // Later entries may rest on a faulty one, so the first fault ends the reading.
            list.tables()?.into_iter().try_for_each(|entry| self.read_entry(list, keys, entry, scope))?;
        }
        Ok(())
    }

    /// `None` for a file that has nothing for this catalog. The module of declared targets has no name.
    fn module_of<'a>(
        &mut self,
        source: Source,
        fields: &[Field],
        named: Option<&Field<'a>>,
        catalog: &Catalog,
    ) -> Read<Option<&'a str>> {
        let is_declared = catalog.modules.contains_key("");
        let is_bare = fields.iter().all(|field| ["version", "equivalent"].contains(&field.key));
        let named = match named {
            None if is_declared => return Ok(Some("")),
            Some(named) if !is_declared => named,
            None if is_bare => return Ok(None),
            None if !self.has_declared => {
                let help =
                    "add a line such as module = \"package.module\", or declare a [[target]] in covary.toml";
                let problem = source.problem("the file does not say which module it is about", 0..0);
                return Err(problem.help(Some(help.into())).into());
            }
            _ => {
                self.names.insert(source.name.into());
                return Ok(None);
            }
        };
        let module = named.text()?;
        if catalog.modules.contains_key(module) {
            return Ok(Some(module));
        } else if catalog.is_partial
            && !catalog.modules.contains_key(module.split('.').next().unwrap_or(module))
        {
            self.names.insert(source.name.into());
            return Ok(None);
        }
        let by_ending = catalog.modules.keys().find(|other| other.ends_with(&format!(".{module}")));
        let help = by_ending
            .map(|other| format!("did you mean `{other}`?"))
            .or_else(|| did_you_mean(module, catalog.modules.keys().map(String::as_str)))
            .or(self.has_declared.then(|| "a file about black boxes has no `module`".into()));
        Err(Box::new(named.error(format!("the project has no module `{module}`")).help(help)))
    }

    fn read_inputs(&mut self, table: &Field, name: String, scope: Scope) -> Read<()> {
        let Scope { module, catalog, .. } = scope;
        let symbol = catalog.resolve(module, name.strip_suffix(".__init__").unwrap_or(&name));
        let mut own = table.table()?;
        let mut nested = vec![];
        // `[inputs.Class.method]` is a table inside the table of `Class`.
        if !matches!(symbol, Some(Symbol::Target(_))) {
            (nested, own) =
                own.into_iter().partition(|field| field.item.is_table() && !INPUT_KEYS.contains(&field.key));
        }
        nested
            .iter()
            .try_for_each(|inner| self.read_inputs(inner, format!("{name}.{}", inner.key), scope))?;
        let id = match symbol {
            _ if own.is_empty() && !nested.is_empty() => return Ok(()),
            Some(Symbol::Target(id)) => Some(id),
            Some(Symbol::Class(class)) => catalog.function(&class),
            _ => None,
        };
        let id = id.ok_or_else(|| {
            table.key_error(
                if module.is_empty() {
                    format!("there is no target `{name}`")
                } else {
                    format!("`{module}` has no target `{name}`")
                },
                did_you_mean(&name, catalog.names_in(module).iter().map(String::as_str)),
            )
        })?;
        let target = &catalog.targets[id];
        let mut domain = Domain::declared(target, catalog);
        for field in &own {
            match field.key {
                "given" => {
                    for given in field.table()? {
                        let help =
                            || did_you_mean(given.key, target.params.iter().map(|param| param.name.as_str()));
                        let param = target.param(given.key).ok_or_else(|| {
                            given.key_error(format!("`{name}` has no parameter `{}`", given.key), help())
                        })?;
                        (domain.types[param], domain.stated[param]) =
                            (Some(scope.read_type(&given, &|| domain.types[param].clone())?), true);
                    }
                    let left_out = (0..target.params.len())
                        .filter(|param| target.params[*param].optional && !domain.stated[*param]);
                    left_out.collect::<Vec<_>>().into_iter().for_each(|param| domain.types[param] = None);
                }
                "examples" => {
                    let example = |text| {
                        parse_call(text, scope.names(), target, catalog)
                            .map_err(|error| field.law_error(text, error))
                    };
                    domain.examples = field.texts()?.into_iter().map(example).collect::<Read<_>>()?;
                }
                list @ ("refuses" | "crashes") => {
                    let names: Vec<String> = field.texts()?.into_iter().map(str::to_owned).collect();
                    if list == "refuses" {
                        domain.refuses = [&names[..], &domain.crashes].concat();
                    } else {
                        domain.refuses.extend(names.clone());
                        domain.crashes.clone_from(&names);
                    }
                    domain.lists_refusals = true;
                    if let Some((typo, meant)) =
                        names.iter().find_map(|name| Some((name, catalog.misspelt_error(name)?)))
                    {
                        let error = LawError::new(format!("unknown error `{typo}`"), 0..typo.len())
                            .help(Some(format!("did you mean `{meant}`?")));
                        return Err(field.law_error(typo, error));
                    }
                }
                // The language has been told of it, before any file was read in full.
                "within" => _ = scope.helper(field)?,
                _ => return Err(field.unknown_key(&INPUT_KEYS)),
            }
        }
        if let Some(field) = own.iter().find(|field| field.key == "examples") {
            for (text, example) in field.texts()?.into_iter().zip(&domain.examples) {
                if let Some(param) = domain.misfit(example, target, catalog) {
                    let message =
                        format!("this example does not fit the type of `{}`", target.params[param].name);
                    return Err(field.law_error(text, LawError::new(message, 0..text.len())));
                }
            }
        }
        // Examples show the type of a parameter that has no other.
        for (param, ty) in domain
            .types
            .iter_mut()
            .enumerate()
            .filter(|(_, ty)| ty.as_ref().is_some_and(|ty| !ty.is_concrete()))
        {
            *ty = Some(covary_core::catalog::type_of(
                domain.examples.iter().filter_map(|example| example[param].as_ref()),
            ))
            .filter(Type::is_concrete)
            .or(ty.take());
        }
        match self.domains.insert(id, domain) {
            Some(_) => {
                Err(table.key_error(format!("the inputs of `{}` are described twice", target.id), None))
            }
            None => Ok(()),
        }
    }

    fn read_relation(
        &mut self,
        source: Source,
        span: Range<usize>,
        fields: &[Field],
        scope: Scope,
    ) -> Read<()> {
        if let Some(unknown) = fields.iter().find(|field| !RELATION_KEYS.contains(&field.key)) {
            return Err(unknown.unknown_key(&RELATION_KEYS));
        }
        let find = |key: &str| fields.iter().find(|field| field.key == key);
        let text = |key: &str| find(key).map(|field| field.text().map(str::to_owned)).transpose();
        let table = |key: &str| find(key).map(Field::table).transpose().map(Option::unwrap_or_default);
        let law = find("law").ok_or_else(|| source.problem("this relation has no `law`", span))?;
        let lets = table("let")?;
        let given = table("given")?;
        let mut spec = Spec {
            name: text("name")?.unwrap_or(law.text()?.trim().to_owned()),
            law: law.text()?.into(),
            lets: lets
                .iter()
                .map(|field| Ok((field.key.to_owned(), field.text()?.to_owned())))
                .collect::<Read<_>>()?,
            given: given.iter().map(|field| (field.key.to_owned(), Type::Unknown)).collect(),
            when: text("when")?,
            tolerance: find("tolerance").map(Field::tolerance).transpose()?,
            discard_refused: find("discard_refused").map_or(Ok(false), Field::flag)?,
            max_rate: find("max_rate").map(share).transpose()?.filter(|most| *most > 0.0),
            imports: scope.imports.to_vec(),
            target: text("target")?,
        };
        if text("ignore")?.is_some() {
            self.retired.push((scope.module.into(), spec.claim()));
            return Ok(());
        }
        let untyped = spec.clone();
        // `{ max = 9 }` narrows the type that the variable would have had without it.
        let inherited = |name: &str| {
            let others = untyped.given.iter().filter(|(other, _)| other != name).cloned().collect();
            let law =
                Law::compile(Spec { given: others, ..untyped.clone() }, scope.module, scope.catalog).ok()?;
            let (id, param) = law.variables.iter().find(|variable| variable.name == name)?.param?;
            self.domains.get(&id).and_then(|domain| domain.types[param].clone()).or(Domain::declared(
                &scope.catalog.targets[id],
                scope.catalog,
            )
            .types
            .swap_remove(param))
        };
        for (field, (_, ty)) in given.iter().zip(&mut spec.given) {
            *ty = scope.read_type(field, &|| inherited(field.key))?;
        }
        let compiled = Law::compile(spec, scope.module, scope.catalog).map_err(|error| {
            let field = match &error.part {
                SpecField::Law => None,
                SpecField::When => find("when"),
                SpecField::Target => find("target"),
                SpecField::Let(name) => lets.iter().find(|field| field.key == name),
                SpecField::Given(name) => given.iter().find(|field| field.key == name),
            };
            let field = field.unwrap_or(law);
            if matches!(error.part, SpecField::Given(_)) {
                field.key_error(error.message, error.help)
            } else {
                field.law_error(field.text().unwrap_or_default(), error)
            }
        })?;
        if let Some(field) = find("assumed").filter(|_| compiled.kind != LawKind::Invariant) {
            return Err(field.key_error("only an invariant can pass its parent's label on", None));
        }
        self.relations.push(Relation {
            law: compiled,
            file: source.name.into(),
            line: law.line(),
            known: text("known")?,
            is_assumed: text("assumed")?.is_some(),
        });
        Ok(())
    }
}
