//! A language whose every function is a straight line, as in `f = 2 * x + 3` or `module.f = 2 * x + 3`.
//! The engine has never heard of it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use covary_core::catalog::{Catalog, Errors, Module, Param, Target, Type};
use covary_core::mutation::{
    Diagnosis, Difference, Inventory, Mutant, MutantEntry, MutantRunner, Operator, Place, Unit,
};
use covary_core::names::short_id;
use covary_core::runner::{Runner, Trace};
use covary_core::value::{Call, Callee, Outcome, Raised, Value};
use covary_language::{
    Assertion, Context, Error, Fingerprints, Language, Mutants, Presence, Program, Schemata, Search,
};
use covary_worker::{Build, Caller, Task, WorkerError};

pub const FILE: &str = "lines.toy";

#[derive(Clone, Default)]
pub struct Toy {
    /// How often each function was called, and how often each costly thing was done.
    pub counts: Arc<Mutex<BTreeMap<String, usize>>>,
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// A worker hangs when it is asked for an assertion.
    Assertion,
    /// The workers of the mutants' twin do not start.
    Twin,
    /// The mutants do not compile.
    Build,
}

impl Toy {
    fn count(&self, what: &str) {
        *self.counts.lock().unwrap().entry(what.into()).or_default() += 1;
    }
}

impl Language for Toy {
    fn name(&self) -> &'static str {
        "toy"
    }

    fn noun(&self) -> &'static str {
        "straight line"
    }

    fn extension(&self) -> Option<&'static str> {
        Some("toy")
    }

    fn detect(&self, context: &Context) -> Presence {
        Presence::Files(context.folder.join(FILE).exists().into())
    }

    fn scan(&self, context: &Arc<Context>) -> Result<Box<dyn Program>, Error> {
        let path = context.folder.join(FILE);
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        let mut catalog = Catalog::new(
            "toy",
            Errors {
                refusals: vec!["TooLarge".into()],
                out_of_range: vec!["TooLarge".into()],
                ..Errors::default()
            },
        );

        let mut lines = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let [name, "=", slope, "*", "x", "+", offset] = line.split(' ').collect::<Vec<_>>()[..] else {
                return Err(Error::usage(format!("line {number} is not straight"), None));
            };
            let (module, name) = name.split_once('.').unwrap_or(("lines", name));
            let id = format!("{module}.{name}");
            catalog.modules.entry(module.into()).or_insert(Module { file: FILE.into(), ..Module::default() });
            lines.push((id.clone(), [slope, offset].map(|text| text.parse().unwrap())));
            catalog.add_target(Target {
                path: id.as_str().into(),
                id,
                module: module.into(),
                file: FILE.into(),
                line: number,
                public: true,
                params: vec![Param::new("x", Type::INT)],
                ..Target::default()
            });
        }
        Ok(Box::new(ToyProgram {
            code: Code { toy: self.clone(), lines, mutants: vec![], is_broken: false },
            catalog,
            path,
            text,
        }))
    }
}

struct ToyProgram {
    code: Code,
    catalog: Catalog,
    path: PathBuf,
    text: String,
}

impl Program for ToyProgram {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn build(&self) -> Result<Arc<dyn Build>, Error> {
        Ok(Arc::new(self.code.clone()))
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.path.clone()]
    }

    fn fingerprints(&self) -> Option<Fingerprints> {
        Some(Fingerprints { toolchain: String::new(), files: self.text.clone(), data: String::new() })
    }

    /// Each adds 1 to a slope or an offset.
    fn mutants(&self, wanted: &dyn Fn(&Place) -> bool) -> Result<Option<Box<dyn Mutants + '_>>, Error> {
        self.code.toy.count("listings");
        let mut code = self.code.clone();
        let mut inventory = Inventory { sites: code.lines.len(), ..Inventory::default() };
        let operator = Operator::ConstantReplacement;
        for (unit, (path, numbers)) in self.code.lines.iter().enumerate() {
            let digest = format!("{numbers:?}");
            inventory.units.push(Unit { key: path.clone(), path: path.clone(), name: path.clone(), digest });
            let line = unit as u32 + 1;
            for (place, name) in ["slope", "offset"].into_iter().enumerate() {
                let id = short_id(&[path, name]);
                if !wanted(&Place {
                    id: &id,
                    file: FILE,
                    path,
                    lines: line..=line,
                    operator,
                    held_out: false,
                    is_noise: false,
                }) {
                    continue;
                }
                let entry = MutantEntry::new(FILE, line, 0..0, name, operator, String::new());
                code.mutants.push((unit, place));
                inventory.mutants.push(Mutant {
                    entry: MutantEntry { id, target: Some(path.clone()), module: "lines".into(), ..entry },
                    site: unit,
                    unit: Some(unit),
                    readers: Arc::default(),
                    near: Arc::default(),
                    gap: Diagnosis::AssertionGap,
                    proof: None,
                });
            }
        }
        Ok(Some(Box::new(ToyMutants { code, inventory })))
    }
}

struct ToyMutants {
    code: Code,
    inventory: Inventory,
}

impl Mutants for ToyMutants {
    fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    fn build(&self) -> Result<Schemata, Error> {
        self.code.toy.count("builds");
        let fault = self.code.toy.fault;
        if fault == Some(Fault::Build) {
            return Err(Error::because("the disk is full"));
        }
        let twin = Arc::new(Code { is_broken: fault == Some(Fault::Twin), ..self.code.clone() });
        Ok(Schemata { absent: BTreeMap::new(), twin, build: Arc::new(self.code.clone()) })
    }

    fn assertion(
        &self,
        search: Search,
        difference: Option<Difference>,
    ) -> Result<Option<Assertion>, WorkerError> {
        if self.code.toy.fault == Some(Fault::Assertion) {
            return Err(WorkerError::Hung);
        }
        Ok(difference.map(|difference| {
            let text = search.seeker.as_law(&difference).unwrap();
            Assertion { difference, text, units: vec![self.code.mutants[search.mutant].0] }
        }))
    }
}

#[derive(Clone)]
struct Code {
    toy: Toy,
    /// Each function's path, slope and offset.
    lines: Vec<(String, [i64; 2])>,
    /// Each one's function, and which of its numbers it changes.
    mutants: Vec<(usize, usize)>,
    is_broken: bool,
}

impl Build for Code {
    fn caller(self: Arc<Self>) -> Box<dyn Caller> {
        self.toy.count("workers");
        Box::new(Interpreter { code: self, mutant: None })
    }
}

struct Interpreter {
    code: Arc<Code>,
    mutant: Option<usize>,
}

impl Interpreter {
    fn call(&self, call: &Call) -> (Outcome, Trace) {
        let Callee::Function(path) = &call.callee else {
            return (Outcome::Returned(call.args[0].clone()), Trace::default());
        };
        self.code.toy.count(path);
        let unit = self.code.lines.iter().position(|(own, _)| **own == **path).unwrap();
        let mut numbers = self.code.lines[unit].1;
        if let Some((_, place)) =
            self.mutant.map(|mutant| self.code.mutants[mutant]).filter(|(own, _)| *own == unit)
        {
            numbers[place] += 1;
        }
        let outcome = match call.args[0].as_i64() {
            Some(x) => {
                Outcome::Returned(Value::int(i128::from(numbers[0]) * i128::from(x) + i128::from(numbers[1])))
            }
            None => Outcome::Raised(Raised::new(vec!["TooLarge".into()], "")),
        };
        (outcome, Trace { sites: vec![unit], units: vec![unit], ..Trace::default() })
    }
}

impl Runner for Interpreter {
    fn run(&mut self, calls: &[Arc<Call>]) -> Vec<Outcome> {
        calls.iter().map(|call| self.call(call).0).collect()
    }

    fn cover(&mut self, calls: &[Arc<Call>]) -> Vec<(Outcome, Trace)> {
        calls.iter().map(|call| self.call(call)).collect()
    }
}

impl MutantRunner for Interpreter {
    fn choose(&mut self, mutant: Option<(usize, usize)>, _steps: u64) -> Result<(), Outcome> {
        self.mutant = mutant.map(|(mutant, _)| mutant);
        if self.code.is_broken {
            Err(Outcome::Unavailable("the worker did not start".into()))
        } else {
            Ok(())
        }
    }
}

impl Caller for Interpreter {
    fn begin(&mut self, _: Task) {
        self.mutant = None;
    }
}
