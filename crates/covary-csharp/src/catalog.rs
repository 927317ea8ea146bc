//! Turns the host's report of a scan into a catalog. `host/catalog/Entries.cs` explains its fields.

use std::collections::HashMap;

use covary_core::adequacy::Probe;
use covary_core::catalog::{
    Catalog, Class, Errors, Kind, Literals, Module, Param, Part, Passing, Target, Type,
};
use covary_core::document::Problem;
use covary_core::law::parse_type;
use covary_core::names::last_part;
use covary_core::space::with_policy;
use covary_core::value::{Op, Text, Value};
use covary_worker::decode_literal;
use serde::Deserialize;
use serde_json::Value as Json;

/// What every scene answers to: a whole frame, and what lies under a point of the screen.
pub const SCENE_METHODS: [&str; 3] = ["next_frame", "surface_at", "is_spawned_at"];
const EULER: &str = "UnityEngine.Quaternion.Euler";

#[derive(Deserialize)]
pub struct Report {
    unity: Option<String>,
    features: Vec<String>,
    modules: Vec<ModuleEntry>,
    classes: Vec<ClassEntry>,
    targets: Vec<TargetEntry>,
    methods: Vec<String>,
    probes: Vec<ProbeEntry>,
    problems: Vec<ProblemEntry>,
}

#[derive(Deserialize)]
struct ModuleEntry {
    name: String,
    file: String,
    doc: String,
    wildcards: Vec<String>,
}

#[derive(Deserialize)]
struct ClassEntry {
    path: Text,
    module: String,
    doc: String,
    bases: Vec<Text>,
    declared_bases: Vec<String>,
    declared_fields: Vec<String>,
    variants: Vec<String>,
    fields: Vec<String>,
    component: bool,
    plain: bool,
    scene: bool,
}

#[derive(Deserialize)]
struct TargetEntry {
    path: Text,
    kind: String,
    id: Option<String>,
    module: String,
    class: Option<Text>,
    file: String,
    line: u32,
    end_line: u32,
    span: [usize; 2],
    public: bool,
    implicit: bool,
    loose: bool,
    params: Vec<ParamEntry>,
    outputs: Vec<String>,
    guard: Option<u32>,
    signature: String,
    doc: String,
    facts: Facts,
    mutates: bool,
    single: bool,
    computes: bool,
    scene: Option<Vec<PartEntry>>,
    obstacle: Option<String>,
}

#[derive(Deserialize)]
struct ParamEntry {
    name: String,
    r#type: Option<String>,
    declared: String,
    usual: Option<String>,
    optional: bool,
    unused: bool,
    named: bool,
    default: Vec<Json>,
    compared: Vec<Json>,
}

#[derive(Deserialize)]
struct PartEntry {
    path: Text,
    r#type: Option<String>,
    read: bool,
    seeds: Vec<Json>,
}

#[derive(Deserialize)]
struct Facts {
    numbers: Vec<Json>,
    texts: Vec<Text>,
    callees: Vec<String>,
    mentions: Vec<String>,
}

#[derive(Deserialize)]
struct ProbeEntry {
    target: Option<usize>,
    line: u32,
    text: String,
    outcome: Option<String>,
}

#[derive(Deserialize)]
pub struct ProblemEntry {
    file: String,
    line: Option<usize>,
    pub message: String,
}

pub struct Scan {
    pub catalog: Catalog,
    pub problems: Vec<Problem>,
    pub probes: Vec<Probe>,
    pub unity: Option<String>,
    pub features: Vec<String>,
    pub spans: Vec<[usize; 2]>,
}

fn errors() -> Errors {
    let exceptions = |names: &[&str]| names.iter().map(|name| format!("{name}Exception")).collect();
    Errors {
        aborts: vec![],
        refusals: exceptions(&["Argument", "Format"]),
        deliberate: vec![],
        out_of_range: vec![],
        wrong_type: exceptions(&["InvalidCast"]),
        exhaustion: exceptions(&["OutOfMemory"]),
        division_by_zero: exceptions(&["DivideByZero"]),
        overflow: exceptions(&["Overflow"]),
        internal: vec![],
        slips: exceptions(&[
            "NullReference",
            "IndexOutOfRange",
            "KeyNotFound",
            "DivideByZero",
            "InvalidCast",
        ]),
        lookup: exceptions(&["IndexOutOfRange", "KeyNotFound"]),
        common: exceptions(&[
            "Argument",
            "ArgumentNull",
            "ArgumentOutOfRange",
            "DivideByZero",
            "Format",
            "IndexOutOfRange",
            "InvalidCast",
            "InvalidOperation",
            "KeyNotFound",
            "NotImplemented",
            "NotSupported",
            "NullReference",
            "Overflow",
        ]),
    }
}

impl From<Report> for Scan {
    fn from(report: Report) -> Self {
        let mut catalog = Catalog::new("csharp", errors());
        catalog.replays_collections = true;
        catalog.simulated = report.unity.is_some();
        let of_scenes = SCENE_METHODS.into_iter().filter(|_| catalog.simulated).map(String::from);
        catalog.library_methods = report.methods.into_iter().chain(of_scenes).collect();
        for ModuleEntry { name, file, doc, wildcards } in report.modules {
            catalog.modules.insert(name, Module { file, doc, wildcards, ..Module::default() });
        }
        let scenes: Vec<Text> =
            report.classes.iter().filter(|class| class.scene).map(|class| class.path.clone()).collect();
        for entry in report.classes {
            if entry.module.is_empty() {
                let name = catalog.prelude.entry(last_part(&entry.path).into()).or_insert(entry.path.clone());
                // Where two libraries have a class of one name, it means the engine's.
                *name =
                    if entry.path.starts_with("UnityEngine.") { entry.path.clone() } else { name.clone() };
            }
            catalog.add_class(entry.into());
        }
        let mut statements: HashMap<usize, Vec<u32>> = HashMap::new();
        for probe in report.probes.iter().filter(|probe| probe.outcome.is_none()) {
            probe.target.into_iter().for_each(|id| statements.entry(id).or_default().push(probe.line));
        }
        let spans = report.targets.iter().map(|target| target.span).collect();
        let mut types = HashMap::new();
        for (id, entry) in report.targets.into_iter().enumerate() {
            let mut target = entry.read(&catalog, &mut types);
            target.statements = statements.remove(&id).unwrap_or_default();
            target.statements.sort_unstable();
            target.statements.dedup();
            if target.implicit && scenes.contains(&target.path) {
                (target.scene, target.params[0].ty) =
                    (Some(usual_parts(&target.path, &catalog)), Type::Unknown);
            }
            catalog.add_target(with_policy(target));
        }
        let problem = |ProblemEntry { file, line, message }| Problem {
            line,
            fatal: false,
            ..Problem::new(&file, message)
        };
        let probe = |ProbeEntry { target, line, text, outcome }| Probe { target, line, text, outcome };
        Self {
            catalog,
            problems: report.problems.into_iter().map(problem).collect(),
            probes: report.probes.into_iter().map(probe).collect(),
            unity: report.unity,
            features: report.features,
            spans,
        }
    }
}

impl From<ClassEntry> for Class {
    fn from(entry: ClassEntry) -> Self {
        let ClassEntry {
            path,
            module,
            doc,
            bases,
            declared_bases,
            declared_fields,
            variants,
            fields,
            component,
            ..
        } = entry;
        // A law can also read what is private, and any part of a scene.
        let plain = entry.plain || !variants.is_empty();
        let open = true;
        Self {
            path,
            module,
            doc,
            bases,
            declared_bases,
            declared_fields,
            variants,
            fields,
            component,
            plain,
            open,
            ..Self::default()
        }
    }
}

/// What every scene has, whichever method is called in it.
fn usual_parts(class: &str, catalog: &Catalog) -> Vec<Part> {
    let part = |path: String, ty| Part { path: path.into(), ty: Some(ty), read: true, seeds: vec![] };
    let is_placed = catalog.class(class).is_some_and(|class| class.component);
    let poses = ["camera", "this"].into_iter().take(1 + usize::from(is_placed)).flat_map(|body| {
        [("position", "Vector3"), ("rotation", "Quaternion")].map(|(name, class)| {
            part(format!("{body}.transform.{name}"), Type::Object(format!("UnityEngine.{class}").into()))
        })
    });
    poses.chain([part("time.deltaTime".into(), Type::FLOAT)]).collect()
}

/// JSON does not tell 2.0 from 2, and a type does.
fn typed(json: &Json, ty: &Type) -> Option<Value> {
    let value = decode_literal(json)?;
    Some(value.as_f64().filter(|_| matches!(ty, Type::Float(_))).map_or(value, Value::Float))
}

impl TargetEntry {
    /// `types` holds the types that have been parsed already.
    fn read(self, catalog: &Catalog, types: &mut HashMap<String, Option<Type>>) -> Target {
        let mut ty = |text: Option<String>| {
            types.entry(text?).or_insert_with_key(|text| parse_type(text, "", catalog).ok()).clone()
        };
        let values = |all: &[Json]| all.iter().filter_map(decode_literal).collect::<Vec<_>>();
        let param = |entry: ParamEntry| {
            let declared = ty(entry.r#type).unwrap_or(Type::Foreign(entry.declared.into()));
            Param {
                usual: ty(entry.usual),
                optional: entry.optional,
                unused: entry.unused,
                passing: if entry.named { Passing::Keyword } else { Passing::Positional },
                default: entry.default.first().and_then(|json| typed(json, &declared)),
                compared: values(&entry.compared),
                ..Param::new(&entry.name, declared)
            }
        };
        let mut params: Vec<Param> = self.params.into_iter().map(param).collect();
        if &*self.path == EULER {
            params = ["x", "y", "z"].map(|name| Param::new(name, Type::FLOAT)).into();
        }
        let part = |entry: PartEntry| {
            let ty = ty(entry.r#type);
            let seeds = entry.seeds.iter().filter_map(|json| typed(json, ty.as_ref()?)).collect();
            Part { path: entry.path, ty, read: entry.read, seeds }
        };
        Target {
            id: self.id.unwrap_or(self.path.to_string()),
            kind: match self.kind.as_str() {
                "constructor" => Kind::Constructor,
                "method" => Kind::Method,
                "property" => Kind::Property,
                other => Op::named(other).map_or(Kind::Function, Kind::Operator),
            },
            plain: &*self.path == EULER || catalog.class(&self.path).is_some_and(|class| class.plain),
            scene: self.scene.map(|parts| parts.into_iter().map(part).collect()),
            literals: Literals {
                numbers: values(&self.facts.numbers),
                texts: self.facts.texts,
                ..Literals::default()
            },
            params,
            outputs: self.outputs,
            guard: self.guard,
            path: self.path,
            module: self.module,
            class: self.class,
            file: self.file,
            line: self.line,
            end_line: self.end_line,
            public: self.public,
            implicit: self.implicit,
            open_keywords: self.loose,
            loose_signature: self.loose,
            signature: self.signature,
            doc: self.doc,
            callees: self.facts.callees,
            mentions: self.facts.mentions,
            mutates: self.mutates,
            single: self.single,
            computes: self.computes,
            obstacle: self.obstacle,
            statements: vec![],
            ..Target::default()
        }
    }
}
