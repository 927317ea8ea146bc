//! Adds to relation files. It only ever appends, so comments and edits stay exactly as they are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use covary_core::catalog::{Catalog, Input, Target, TargetId};
use covary_core::document::shard::Piece;
use covary_core::document::{Claim, Problem};
use covary_core::domain::Domain;
use covary_core::law::{Law, parse_call};
use covary_core::value::Callee;
use covary_core::value::print::Printer;
use covary_files::toml::Source;
use covary_files::{RELATIONS_FOLDER, TextFile};
use covary_guard::secrets;

use super::given::{Scope, quoted};
use super::read::{VERSION, load, load_with};
use super::saved::Saved;
use crate::examples::example_text;
use crate::project::Project;

/// A list that fits in this many characters stays on one line.
const LINE_WIDTH: usize = 100;

/// What discovery has for one target.
#[derive(Default)]
pub struct Addition {
    pub target: TargetId,
    /// Where the names in its laws are looked up.
    pub module: String,
    /// How many relations the target may have in all.
    pub most: usize,
    /// The id and the text of each new relation.
    pub relations: Vec<(String, String)>,
    /// Inputs that reach what others do not, for a target that has relations.
    pub examples: Vec<Input>,
    /// The targets whose domains those relations draw from.
    pub needs: Vec<TargetId>,
}

fn scope<'a>(module: &'a str, catalog: &'a Catalog) -> Scope<'a> {
    Scope { module, imports: &[], catalog, folder: Path::new("") }
}

fn key(name: &str) -> String {
    if name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') {
        name.into()
    } else {
        quoted(name)
    }
}

fn inline_table(entries: impl Iterator<Item = (String, String)>) -> Option<String> {
    let entries: Vec<_> = entries.map(|(name, value)| format!("{} = {value}", key(&name))).collect();
    (!entries.is_empty()).then(|| format!("{{ {} }}", entries.join(", ")))
}

fn list(items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.map(|item| quoted(&item)).collect();
    let one_line = format!("[{}]", items.join(", "));
    if one_line.len() <= LINE_WIDTH { one_line } else { format!("[\n    {},\n]", items.join(",\n    ")) }
}

fn section(header: &str, rows: &[(&str, Option<String>)]) -> String {
    let rows: Vec<_> = rows.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))).collect();
    let width = rows.iter().map(|(name, _)| name.len()).filter(|len| *len < 10).max().unwrap_or(0);
    rows.iter()
        .fold(format!("\n{header}\n"), |text, (name, value)| format!("{text}{name:width$} = {value}\n"))
}

pub fn relation_text(law: &Law, catalog: &Catalog) -> String {
    let spec = &law.spec;
    let rows = [
        ("name", Some(quoted(&spec.name))),
        ("law", Some(quoted(&spec.law))),
        ("target", spec.target.as_deref().map(quoted)),
        ("let", inline_table(spec.lets.iter().map(|(name, text)| (name.clone(), quoted(text))))),
        (
            "given",
            inline_table(
                spec.given.iter().map(|(name, ty)| (name.clone(), scope(&law.module, catalog).type_text(ty))),
            ),
        ),
        ("when", spec.when.as_deref().map(quoted)),
        (
            "tolerance",
            spec.tolerance.and_then(|tolerance| {
                let bounds = [("relative", Some(tolerance.relative)), ("absolute", tolerance.absolute)];
                inline_table(
                    bounds
                        .into_iter()
                        .filter_map(|(name, bound)| Some((name.to_owned(), format!("{:e}", bound?)))),
                )
            }),
        ),
        ("discard_refused", spec.discard_refused.then(|| "true".into())),
        ("max_rate", spec.max_rate.map(|most| most.to_string())),
    ];
    section("[[relation]]", &rows)
}

/// What keeps a suspect from coming back.
pub fn dismissed_text(claim: &Claim, why: &str) -> String {
    let lets =
        claim.lets.iter().map(|(name, text)| (name.clone(), quoted(text.as_str().unwrap_or_default())));
    let rows = [
        ("name", Some(quoted(&claim.name))),
        ("law", Some(quoted(&claim.law))),
        ("let", inline_table(lets)),
        ("ignore", Some(quoted(why))),
    ];
    section("[[relation]]", &rows)
}

pub fn ignore_line(why: &str) -> String {
    format!("ignore = {}\n", quoted(why))
}

pub fn equivalent_text(id: &str, why: &str) -> String {
    section("[[equivalent]]", &[("id", Some(quoted(id))), ("reason", Some(quoted(why)))])
}

pub fn inputs_text(id: TargetId, domain: &Domain, catalog: &Catalog) -> String {
    let target = &catalog.targets[id];
    let name = |path: &str| catalog.name_in(&target.module, path);
    let types = target
        .params
        .iter()
        .zip(&domain.types)
        .enumerate()
        .filter(|(place, (param, ty))| *place > 0 || !target.has_receiver() || ty.as_ref() != Some(&param.ty))
        .map(|(_, typed)| typed);
    let given = inline_table(types.filter_map(|(param, ty)| {
        Some((param.name.clone(), scope(&target.module, catalog).type_text(ty.as_ref()?)))
    }));
    let examples = domain.examples.iter().map(|example| Printer(&name).call(&target.call(example)));
    let examples: Vec<String> = examples.filter(|example| !secrets::are_in(example)).collect();
    let errors = |names: &[String]| list(names.iter().map(|name| error_text(name, catalog)));
    let refuses =
        Vec::from_iter(domain.refuses.iter().filter(|name| !domain.crashes.contains(name)).cloned());
    let is_default = refuses == catalog.errors.refusals;
    let rows = [
        ("given", given.or(target.params.iter().any(|param| param.optional).then(|| "{}".into()))),
        ("examples", (!examples.is_empty()).then(|| list(examples.into_iter()))),
        (
            "refuses",
            (!is_default || (domain.lists_refusals && domain.crashes.is_empty())).then(|| errors(&refuses)),
        ),
        ("crashes", (!domain.crashes.is_empty()).then(|| errors(&domain.crashes))),
    ];
    let says_nothing = rows.iter().all(|(_, value)| value.is_none());
    if says_nothing {
        String::new()
    } else {
        section(&format!("[inputs.{}]", key(&name(&target.path))), &rows)
    }
}

/// The files as they now are, the ids that were added, and any faults.
pub type Appended = (Saved, BTreeSet<String>, Vec<Problem>);

/// Saves what the files still lack.
pub fn append(project: &Project, additions: &[Addition], domains: &BTreeMap<TargetId, Domain>) -> Appended {
    // Another run may have written since this one started. Without the lock, the worst is that one must rerun.
    let _turn = project.store.lock();
    let saved = load(project);
    save(project, &saved, pieces(project.catalog(), &saved, additions, domains))
}

/// The same without writing. It also gives the text that would be added.
pub fn rehearse(
    project: &Project,
    additions: &[Addition],
    domains: &BTreeMap<TargetId, Domain>,
) -> (Appended, Vec<Piece>) {
    let saved = load(project);
    let mut pieces = pieces(project.catalog(), &saved, additions, domains);
    let (drafts, problems) = drafts(project, &saved, &mut pieces);
    ((load_with(project, &drafts), BTreeSet::new(), problems), pieces)
}

pub fn save(project: &Project, saved: &Saved, mut pieces: Vec<Piece>) -> Appended {
    let (drafts, mut problems) = drafts(project, saved, &mut pieces);
    for (name, file) in drafts {
        let written = file.write(&project.folder.join(&name));
        problems.extend(
            written.err().map(|error| Problem::new(&name, format!("new relations were not saved: {error}"))),
        );
    }
    let now = load(project);
    let added: BTreeSet<String> = pieces.into_iter().filter_map(|piece| piece.relation).collect();
    let written: BTreeSet<String> = now.relations.iter().map(|relation| relation.law.id()).collect();
    (now, &added & &written, problems)
}

/// By name, the files with the pieces added. Each piece is told its line.
fn drafts(
    project: &Project,
    saved: &Saved,
    pieces: &mut [Piece],
) -> (BTreeMap<String, TextFile>, Vec<Problem>) {
    let mut by_module = BTreeMap::<String, Vec<&mut Piece>>::new();
    let mut drafts = BTreeMap::new();
    let mut problems = Vec::new();
    pieces.iter_mut().for_each(|piece| by_module.entry(piece.module.clone()).or_default().push(piece));
    for (module, mut pieces) in by_module {
        match draft(project, saved, &module, &mut pieces) {
            Ok((name, file)) if pieces.iter().any(|piece| !piece.text.is_empty()) => {
                drop(drafts.insert(name, file))
            }
            Err(problem) if pieces.iter().any(|piece| !piece.text.is_empty()) => problems.push(*problem),
            _ => {}
        }
    }
    (drafts, problems)
}

fn pieces(
    catalog: &Catalog,
    saved: &Saved,
    additions: &[Addition],
    domains: &BTreeMap<TargetId, Domain>,
) -> Vec<Piece> {
    let present: BTreeSet<String> = saved.relations.iter().map(|relation| relation.law.id()).collect();
    let mut described: BTreeSet<TargetId> = saved.domains.keys().copied().collect();
    let mut pieces = Vec::new();
    for addition in additions {
        let target = &catalog.targets[addition.target];
        let piece = |module: &str, text| Piece {
            from: target.id.clone(),
            module: module.into(),
            text,
            ..Piece::default()
        };
        let room = addition.most.saturating_sub(
            saved.relations.iter().filter(|relation| relation.law.owner == addition.target).count(),
        );
        let new: Vec<_> =
            addition.relations.iter().filter(|(id, _)| !present.contains(id)).take(room).collect();
        for (id, text) in &new {
            pieces.push(Piece { relation: Some(id.clone()), ..piece(&addition.module, text.clone()) });
        }
        let known = saved.domains.get(&addition.target).map(|domain| &domain.examples);
        let has_relations =
            !new.is_empty() || saved.relations.iter().any(|relation| relation.law.owner == addition.target);
        let is_new = |example: &&Input| has_relations && known.is_none_or(|known| !known.contains(example));
        let domain = domains.get(&addition.target);
        let is_fit =
            |example: &&Input| domain.is_some_and(|domain| reads_back(example, target, domain, catalog));
        let examples: Vec<&Input> = addition.examples.iter().filter(is_new).filter(is_fit).collect();
        // A domain that is not yet described brings its examples with it.
        for example in examples.iter().filter(|_| known.is_some()) {
            let name = |path: &str| catalog.name_in(&target.module, path);
            let rows = [("target", name(&target.path)), ("call", Printer(&name).call(&target.call(example)))];
            pieces.push(piece(
                &target.module,
                section("[[example]]", &rows.map(|(key, text)| (key, Some(quoted(&text))))),
            ));
        }
        for (id, domain) in addition
            .needs
            .iter()
            .filter(|id| (!new.is_empty() || !examples.is_empty()) && described.insert(**id))
            .filter(|id| !matches!(catalog.targets[**id].callee(), Callee::Helper(_)))
            .filter_map(|id| Some((*id, domains.get(id)?)))
        {
            let own = &catalog.targets[id];
            let examples = domain.examples.iter().filter(|example| reads_back(example, own, domain, catalog));
            let domain = &Domain { examples: examples.cloned().collect(), ..domain.clone() };
            pieces.push(Piece {
                inputs: Some(own.id.clone()),
                ..piece(&own.module, inputs_text(id, domain, catalog))
            });
        }
    }
    pieces.retain(|piece| !secrets::are_in(&piece.text));
    pieces
}

/// An object's text may not show its class, and one example that does not load would cost the file all its new laws.
fn reads_back(example: &Input, target: &Target, domain: &Domain, catalog: &Catalog) -> bool {
    parse_call(&example_text(target, example, catalog), &target.module, target, catalog)
        .is_ok_and(|read| domain.misfit(&read, target, catalog).is_none())
}

fn draft(
    project: &Project,
    saved: &Saved,
    module: &str,
    pieces: &mut [&mut Piece],
) -> Result<(String, TextFile), Box<Problem>> {
    let stem = if module.is_empty() { "targets" } else { module };
    let usual = format!("{RELATIONS_FOLDER}/{stem}.toml");
    let taken = |name: &String| saved.names.contains(name);
    let free = || {
        [usual.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{RELATIONS_FOLDER}/{stem}-{number}.toml")))
            .find(|name| !taken(name))
    };
    let name = saved.files.get(module).cloned().or_else(free).unwrap_or_default();
    let fail = |why: String| {
        Box::new(Problem::new(&name, format!("new relations for `{stem}` were not saved: {why}")))
    };
    if module.contains(['/', '\0']) {
        return Err(fail("that is no module's name".into()));
    } else if saved.faulty.contains(&name) {
        return Err(fail("the file has errors".into()));
    }
    let path = project.folder.join(&name);
    let mut file =
        if path.exists() { TextFile::read(&path).map_err(fail)? } else { TextFile::new(String::new()) };
    if !saved.files.contains_key(module) {
        let version = if file.text.lines().any(|line| line.starts_with("version")) {
            String::new()
        } else {
            format!("version = {VERSION}\n")
        };
        let named = if module.is_empty() { String::new() } else { format!("module = {}\n", quoted(module)) };
        file.text.insert_str(0, &format!("{version}{named}"));
    }
    file.text.push_str(if file.text.ends_with('\n') { "" } else { "\n" });
    let mut line = file.text.lines().count() + 1;
    // The laws are what a reviewer has to approve.
    pieces.sort_by_key(|piece| piece.relation.is_none());
    for piece in pieces {
        piece.line = line;
        line += piece.text.lines().count();
        file.text.push_str(&piece.text);
    }

    let mut trial = Saved::default();
    trial.read(Source { name: &name, text: &file.text }, project.folder, project.catalog());
    if let Some(problem) = trial.problems.first() {
        return Err(fail(format!(
            "the file would no longer load, at line {}: {}",
            problem.line.unwrap_or(1),
            problem.message
        )));
    }
    Ok((name, file))
}

/// A name with a dot in it is never taken for a typo of another.
fn error_text(name: &str, catalog: &Catalog) -> String {
    if catalog.misspelt_error(name).is_some() { format!("library.{name}") } else { name.into() }
}
