use covary_core::catalog::{Catalog, Errors, Module, Param, Target};
use covary_core::check::{Budget, Checked, check};
use covary_core::domain::{Domain, World};
use covary_core::law::{Judged, Law, LawError, Owner, Spec, parse_type, parse_value};
use covary_core::runner::{Memo, Runner};
use covary_core::trial::judge_all;
use covary_core::value::{Call, Callee, Outcome, Raised, Value};

/// A module `m` with functions such as `f(x: int; y: str)`.
pub fn catalog(signatures: &[&str]) -> Catalog {
    let mut catalog = Catalog::new(
        "closures",
        Errors { refusals: vec!["Invalid".into()], wrong_type: vec!["Mistyped".into()], ..Errors::default() },
    );
    catalog.modules.insert("m".into(), Module::default());
    for signature in signatures {
        let (name, params) = signature.trim_end_matches(')').split_once('(').unwrap();
        let param = |text: &str| match text.split_once(':') {
            Some((name, ty)) => Param::new(name.trim(), parse_type(ty, "m", &catalog).unwrap()),
            None => Param::new(text.trim(), Default::default()),
        };
        let (id, params) = (format!("m.{name}"), params.split(';').map(param).collect());
        catalog.add_target(Target {
            path: id.as_str().into(),
            id,
            module: "m".into(),
            file: "m.x".into(),
            public: true,
            params,
            ..Target::default()
        });
    }
    catalog
}

pub fn value(text: &str) -> Value {
    parse_value(text, "m", &catalog(&[])).unwrap()
}

pub fn raise(class: &str) -> Outcome {
    Outcome::Raised(Raised::new(vec![class.into()], ""))
}

/// A runner that gives `function` each call's name and arguments.
pub fn runner(function: impl Fn(&str, &[Value]) -> Outcome) -> impl Runner {
    move |call: &Call| match &call.callee {
        Callee::Function(path) => function(&path[2..], &call.args),
        _ => Outcome::Returned(call.args[0].clone()),
    }
}

pub fn on_ints(function: impl Fn(i64) -> i64) -> impl Runner {
    runner(move |_, args| {
        args[0]
            .as_i64()
            .filter(|n| n.unsigned_abs() < 1 << 30)
            .map_or(raise("Invalid"), |n| Outcome::Returned(Value::int(function(n))))
    })
}

pub fn spec(law: &str) -> Spec {
    Spec { law: law.into(), ..Spec::default() }
}

pub fn compile(spec: Spec, catalog: &Catalog) -> Result<Law, LawError> {
    Law::compile(spec, "m", catalog)
}

/// Judges one input, whose values are in the order that the variables first appear.
pub fn judge(spec: Spec, catalog: &Catalog, inputs: &[&str], runner: &mut dyn Runner) -> Judged {
    let law = compile(spec, catalog).unwrap();
    let domain = Domain::declared(&catalog.targets[law.owner], catalog);
    let owner = Owner { catalog, id: law.owner, domain: &domain, gating: false };
    let inputs: Vec<_> = inputs.iter().map(|text| value(text)).collect();
    judge_all(&[(&law, &inputs)], owner, &mut Memo::default(), runner).remove(0)
}

pub fn check_law(spec: Spec, catalog: &Catalog, seed: u64, runner: &mut dyn Runner) -> Checked {
    let law = compile(spec, catalog).unwrap();
    let (id, domain) = (law.owner, Domain::declared(&catalog.targets[law.owner], catalog));
    check(&World::new(catalog), id, &domain, vec![(law, vec![])], Budget { seed, trials: 300 }, runner)
        .remove(0)
}
