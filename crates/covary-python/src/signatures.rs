//! Completes the catalog with what the interpreter says of hints, generated constructors and the user's helpers.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use covary_core::catalog::{Catalog, Class, Kind, Param, Passing, Target, TargetId, Type};
use covary_core::law::{parse_hint, parse_value};
use covary_core::value::Callee;
use covary_guard::secrets;
use covary_language::{Callers, Demands};
use covary_worker::Purpose;
use serde::Deserialize;
use serde_json::json;

use crate::library::{self, DATA_LIBRARIES};
use crate::scan::{guess_by_name, set_type};

const PATIENCE: Duration = Duration::from_secs(30);
/// So many workers are tried, where a module ends its process or the first does not load.
const MAX_WORKERS: usize = 4;

/// By module, the dotted paths to ask about, and for each whether its source does not even show its parameters.
#[derive(Debug, Default)]
pub struct Questions(BTreeMap<String, Vec<(String, bool)>>);

#[derive(Deserialize)]
struct Answer {
    path: Option<String>,
    params: Option<Vec<Reported>>,
    error: Option<String>,
    /// Whether its objects are rows of a database.
    #[serde(default)]
    is_stored: bool,
    #[serde(default)]
    methods: Vec<String>,
}

#[derive(Deserialize)]
struct Reported {
    name: String,
    keyword: String,
    kind: String,
    optional: bool,
    default: Option<String>,
    /// All that its hint allows, and what to draw from.
    types: Option<(String, String)>,
}

/// These modules, and those of the project's that they import.
fn with_imported(modules: &BTreeSet<String>, catalog: &Catalog) -> BTreeSet<String> {
    let mut found = modules.clone();
    let mut pending = Vec::from_iter(modules.iter().filter_map(|name| catalog.modules.get(name)));
    while let Some(module) = pending.pop() {
        for path in module.imports.values().chain(&module.wildcards) {
            let homes = [path.as_str(), path.rsplit_once('.').map_or("", |(home, _)| home)];
            let own = homes.into_iter().filter_map(|name| catalog.modules.get_key_value(name));
            pending.extend(own.filter(|(name, _)| found.insert(name.to_string())).map(|(_, module)| module));
        }
    }
    found
}

impl Questions {
    /// `unsure` has the ids of the targets whose source leaves their types open.
    pub fn new(catalog: &Catalog, unsure: &BTreeSet<String>, demands: &Demands) -> Self {
        let mut all = BTreeMap::<String, Vec<_>>::new();
        for name in with_imported(&demands.modules, catalog) {
            let module = &catalog.modules[&name];
            let guarded = module.targets.iter().filter(|id| demands.guarded.contains(id));
            let own =
                guarded.clone().map(|id| &catalog.targets[*id]).filter(|target| unsure.contains(&target.id));
            let paths: Vec<_> = own.map(|target| (target.path.to_string(), target.implicit)).collect();
            let has_data = guarded.count() > 0
                && DATA_LIBRARIES.iter().any(|library| library::is_imported(library, module));
            if !paths.is_empty() || (has_data && demands.modules.contains(&name)) {
                all.insert(name, paths);
            }
        }
        for (path, module) in &demands.makers {
            all.entry(module.clone()).or_default().push((path.clone(), true));
        }
        Self(all)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn ask(&self, catalog: &Catalog, demands: &Demands, callers: &dyn Callers) -> Vec<String> {
        let known = Vec::from_iter(catalog.classes.keys().filter(|class| !catalog.owns(class)));
        let mut open: Vec<&String> = self.0.keys().collect();
        let mut lines = Vec::new();
        for _ in 0..MAX_WORKERS {
            let own = open
                .iter()
                .flat_map(|name| &catalog.modules[*name].targets)
                .find(|id| demands.guarded.contains(id));
            let Some(&id) = own.or(demands.guarded.first()).filter(|_| !open.is_empty()) else { break };
            let modules = Vec::from_iter(
                open.iter().map(|name| json!([name, catalog.modules[*name].imports, self.0[*name]])),
            );
            let answers = callers.map("reading hints", Purpose::Explore, &[id], |_, caller| {
                let mut answers = Vec::new();
                let request = json!({"signatures": modules, "known": known});
                (caller.exchange(request, PATIENCE, &mut |line| answers.push(line)).is_ok(), answers)
            });
            let Some((is_done, answers)) = answers.into_iter().next() else { break };
            lines.extend(answers.iter().map(ToString::to_string));
            if is_done {
                break;
            }
            // The module to blame is the one that did not load, or the first without an answer.
            let answered = open.iter().rposition(|name| answers.iter().any(|line| line["module"] == **name));
            open.drain(..open.len().min(answered.map_or(1, |place| place + 2)));
        }
        lines
    }
}

pub fn learn(catalog: &mut Catalog, answers: &[String], demands: &Demands) {
    let mut by_path = BTreeMap::new();
    for answer in answers.iter().filter_map(|line| serde_json::from_str::<Answer>(line).ok()) {
        catalog.foreign_methods.extend(answer.methods.iter().cloned());
        by_path.extend(answer.path.clone().map(|path| (path, answer)));
    }
    for (path, answer) in &by_path {
        if let Some((id, reported)) = catalog.function(path).zip(answer.params.as_ref()) {
            complete(catalog, id, reported);
            if answer.is_stored && catalog.targets[id].implicit {
                catalog.construct_by(id, format!("{path}.objects.create").into());
            }
        }
    }
    for (path, module) in &demands.makers {
        add_maker(catalog, path, module, by_path.get(path));
    }
}

fn complete(catalog: &mut Catalog, id: TargetId, reported: &[Reported]) {
    let mut target = catalog.targets[id].clone();
    if target.implicit {
        let mut params: Vec<Param> = reported
            .iter()
            .map(|own| param(own, target.param(&own.name).map(|at| &target.params[at]), catalog))
            .collect();
        // A relation file may still name what the source seems to declare.
        let others = target.params.iter().filter(|old| reported.iter().all(|own| own.name != old.name));
        let unused = |old: &Param| Param {
            optional: true,
            passing: Passing::Keyword,
            ..Param::new(&old.name, Type::Foreign("nothing".into()))
        };
        params.extend(others.map(unused));
        params.sort_by_key(|own| own.passing != Passing::Positional);
        target.params = params;
    } else {
        let first = usize::from(target.has_receiver());
        for own in reported {
            let Some(at) = target.param(&own.name).filter(|at| *at >= first) else { continue };
            target.loose_signature |=
                target.params[at].optional && !own.optional && !own.kind.starts_with("VAR");
            target.params[at] = param(own, Some(&target.params[at]), catalog);
        }
    }
    catalog.targets[id] = target;
}

/// `old` is what the source says of it.
fn param(reported: &Reported, old: Option<&Param>, catalog: &Catalog) -> Param {
    let passing = match &*reported.kind {
        "KEYWORD_ONLY" => Passing::Keyword,
        "VAR_POSITIONAL" => Passing::Variadic,
        "VAR_KEYWORD" => Passing::Keywords,
        _ => Passing::Positional,
    };
    let default = reported.default.as_ref().filter(|text| !secrets::are_in(text));
    let mut param = old.cloned().unwrap_or_else(|| Param {
        guesses: Vec::from_iter(guess_by_name(&reported.name)),
        ..Param::new(&reported.name, Type::Unknown)
    });
    param.alias = (reported.keyword != reported.name).then(|| reported.keyword.clone());
    param.passing = passing;
    param.optional = reported.optional || reported.kind.starts_with("VAR");
    param.default =
        param.default.or_else(|| parse_value(default?, "", catalog).ok()).filter(|_| param.optional);
    let read = |text: &str| {
        let is_function = |leaf: &Type| matches!(leaf, Type::Foreign(path) if path.ends_with("abc.Callable"));
        Some(
            parse_hint(text, catalog)
                .ok()?
                .map_leaves(&|leaf| if is_function(leaf) { library::function_type() } else { leaf.clone() }),
        )
    };
    match reported.types.as_ref().and_then(|(whole, usual)| Some((read(whole)?, read(usual)))) {
        Some((whole, usual)) => set_type(&mut param, whole, usual, catalog),
        None if old.is_none() => set_type(&mut param, Type::Unknown, None, catalog),
        None => {}
    }
    param
}

/// A helper that makes inputs is the constructor of a class of its own.
fn add_maker(catalog: &mut Catalog, path: &str, module: &str, answer: Option<&Answer>) {
    let class = Catalog::helper_class(path);
    let reported = answer.and_then(|own| own.params.as_ref()).into_iter().flatten();
    let own = catalog.function(path).map(|id| &catalog.targets[id]);
    let old = |name: &str| own.and_then(|target| Some(&target.params[target.param(name)?]));
    let maker = Target {
        id: path.into(),
        path: class.clone(),
        class: Some(class.clone()),
        module: module.into(),
        file: catalog.modules[module].file.clone(),
        kind: Kind::Constructor,
        implicit: true,
        params: reported.map(|own| param(own, old(&own.name), catalog)).collect(),
        stands_for: Some(Callee::Helper(path.into())),
        obstacle: answer.and_then(|own| own.error.clone()),
        ..Target::default()
    };
    catalog.add_class(Class { path: class, is_helper: true, open: true, ..Class::default() });
    catalog.add_target(maker);
}
