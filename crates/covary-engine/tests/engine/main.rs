//! Runs the commands on a toy language, which takes no edit to the engine, no process and no download.

mod toy;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use covary_core::document::{Document, Found, Pending, RelationStatus};
use covary_core::mutation::Operator;
use covary_engine::{Collector, Command, Heading, Options, execute};
use covary_language::{Context, Event, Events, Exit, Language, Listener, Settings, TimeBudget};
use tempfile::TempDir;

use crate::toy::{FILE, Fault, Toy};

const LINES: &str = "double = 2 * x + 0\nshift = 1 * x + 7\nflip = -3 * x + 0\n";
const SHIFT: &str = "module = 'lines'\n[[relation]]\nlaw = 'shift(x + 1) == shift(x) + 1'\n";

#[derive(Default)]
struct Log(Mutex<Vec<String>>);

impl Listener for Log {
    fn hear(&self, event: &Event) {
        self.0.lock().unwrap().push(match event {
            Event::Found(Found::Violation(entry)) => format!("violation of {}", entry.claim.target),
            Event::Working(work) if !work.item.is_empty() => format!("{} {}", work.label, work.item),
            Event::Warning(problem) => problem.message.clone(),
            _ => return,
        });
    }
}

struct Ran {
    exit: Exit,
    document: Document,
    log: Vec<String>,
    counts: BTreeMap<String, usize>,
}

struct Project {
    folder: TempDir,
    jobs: usize,
    budget: Option<TimeBudget>,
    fail_under: Option<f64>,
    fault: Option<Fault>,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project =
            Self { folder: TempDir::new().unwrap(), jobs: 2, budget: None, fail_under: None, fault: None };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn run(&self, command: Command) -> Ran {
        let toy = Toy { fault: self.fault, ..Toy::default() };
        let collector = Arc::new(Collector::default());
        let log = Arc::new(Log::default());
        let events = Events::default().and(collector.clone()).and(log.clone());
        let settings = Settings {
            jobs: self.jobs,
            budget: self.budget,
            fail_under: self.fail_under,
            operators: Operator::ALL.into(),
            ..Settings::default()
        };
        let context = Arc::new(Context::new(
            self.folder.path().canonicalize().unwrap(),
            None,
            settings,
            events.clone(),
            "1",
        ));
        let languages: [Box<dyn Language>; 1] = [Box::new(toy.clone())];
        if let Err(error) =
            execute(command, &context, &languages, &Options { path: ".".into(), ..Options::default() })
        {
            events.send(Event::Failed(&error));
        }
        let result = collector.conclude(Heading { command: command.name(), ..Heading::default() });
        let log = log.0.lock().unwrap().clone();
        let counts = toy.counts.lock().unwrap().clone();
        Ran { exit: result.exit, document: result.document, log, counts }
    }
}

impl Ran {
    fn violated(&self) -> Vec<&str> {
        let entries = self.document.relations.iter().flatten();
        let mut targets: Vec<_> = entries
            .filter(|own| own.status == RelationStatus::Violated)
            .map(|own| &*own.claim.target)
            .collect();
        targets.dedup();
        targets
    }
}

#[test]
fn a_new_language_gets_relations_adequacy_and_mutants() {
    let project = Project::new(&[(FILE, LINES)]);
    let ran = project.run(Command::Run);
    assert_eq!(ran.exit, Exit::Done, "{:?}", ran.document.problems);
    let Document {
        targets: Some(targets),
        relations: Some(relations),
        mutants: Some(mutants),
        adequacy: Some(_),
        ..
    } = &ran.document
    else {
        panic!("a section is missing from {:?}", ran.document);
    };
    assert_eq!(targets.len(), 3);
    assert!(targets.iter().all(|target| relations.iter().any(|own| own.claim.target == target.id)));
    assert_eq!(mutants.len(), 6);
    assert!(mutants.iter().any(|own| own.relations.as_ref().unwrap().status.is_detected()));

    assert_eq!(project.run(Command::Check).exit, Exit::Done);
    project.write(FILE, &LINES.replace("2 * x + 0", "2 * x + 1"));
    let ran = project.run(Command::Check);
    assert_eq!((ran.exit, ran.violated()), (Exit::Violated, vec!["lines.double"]));
}

#[test]
fn the_result_does_not_depend_on_the_jobs() {
    let result = |jobs| {
        serde_json::json!(Project { jobs, ..Project::new(&[(FILE, LINES)]) }.run(Command::Run).document)
    };
    assert_eq!(result(1), result(5));
}

#[test]
fn a_run_lists_and_builds_its_mutants_once_and_keeps_its_workers() {
    let counts = Project { jobs: 1, ..Project::new(&[(FILE, LINES)]) }.run(Command::Run).counts;
    assert_eq!((counts["listings"], counts["builds"]), (1, 1));
    // Two on the plain code, which stands in for one with probes, and one each on the mutants and their twin.
    assert!(counts["workers"] <= 4, "{counts:?}");
}

#[test]
fn a_violation_is_told_before_the_next_target_is_begun() {
    let laws = "module = 'lines'\n[[relation]]\nlaw = 'double(-x) == double(x)'\n[[relation]]\nlaw = 'flip(-x) == -flip(x)'\n";
    let log = Project { jobs: 1, ..Project::new(&[(FILE, LINES), ("covary-relations/lines.toml", laws)]) }
        .run(Command::Check)
        .log;
    let place = |line: &str| log.iter().position(|own| own == line).expect(line);
    assert!(place("violation of lines.double") < place("checking lines.flip"));
}

#[test]
fn an_edit_costs_only_the_discovery_of_the_targets_that_rest_on_it() {
    let source = format!("{LINES}apart.triple = 3 * x + 0");
    let project = Project::new(&[(FILE, &source)]);
    let first = project.run(Command::Discover).counts;
    let unchanged = project.run(Command::Discover).counts;
    assert!(unchanged["apart.triple"] < first["apart.triple"] / 3, "{unchanged:?} {first:?}");
    assert!(!unchanged.contains_key("builds"));

    project.write(FILE, &source.replace("1 * x + 7", "1 * x + 8"));
    let edited = project.run(Command::Discover).counts;
    assert_eq!(edited["apart.triple"], unchanged["apart.triple"]);
    // Laws may pair it with its neighbours.
    for name in ["lines.shift", "lines.flip"] {
        assert!(edited[name] > 2 * unchanged[name], "{edited:?} {unchanged:?}");
    }
}

#[test]
fn a_dead_worker_is_not_taken_for_the_lack_of_an_assertion() {
    let assertions = |ran: &Ran| {
        ran.document.mutants.iter().flatten().filter(|own| own.distinguishing_input.is_some()).count()
    };
    for fault in [Fault::Assertion, Fault::Twin] {
        let mut project =
            Project::new(&[(FILE, "shift = 1 * x + 7"), ("covary-relations/lines.toml", SHIFT)]);
        project.fault = Some(fault);
        let ran = project.run(Command::Mutate);
        assert_eq!(assertions(&ran), 0);
        assert!(
            ran.log.iter().any(|line| line.starts_with("the search for an assertion failed on 1 mutant")),
            "{fault:?}"
        );
        project.fault = None;
        assert_eq!(assertions(&project.run(Command::Mutate)), 1);
    }
}

#[test]
fn a_new_neighbour_is_tried_as_a_partner() {
    let laws = |project: &Project| {
        let relations = project.run(Command::Discover).document.relations.unwrap();
        relations
            .into_iter()
            .filter(|own| own.claim.law.contains("encode(") && own.claim.law.contains("decode("))
            .count()
    };
    let source = "encode = 1 * x + 7\ndecode = 1 * x + -7";
    let project = Project::new(&[(FILE, "encode = 1 * x + 7")]);
    assert_eq!(laws(&project), 0);
    project.write(FILE, source);
    let proposed = |project: &Project| {
        let candidates = project.run(Command::Discover).document.candidates.unwrap();
        candidates.iter().any(|own| own.claim.target == "lines.encode" && own.claim.law.contains("decode("))
    };
    assert!(proposed(&project) && laws(&project) > 0);
}

#[test]
fn what_was_discovered_without_mutants_is_told_and_not_kept() {
    let mut project = Project::new(&[(FILE, LINES)]);
    project.fault = Some(Fault::Build);
    let log = project.run(Command::Discover).log;
    assert_eq!(log.iter().filter(|line| line.ends_with("the disk is full")).count(), 1);
    project.fault = None;
    assert_eq!(project.run(Command::Discover).counts.get("builds"), Some(&1));
}

#[test]
fn what_a_language_lacks_or_refuses_is_an_error_in_its_own_words() {
    let table = [
        ("", Command::Scan, Exit::Inconclusive, "found no straight line in `.`"),
        ("curve = x * x", Command::Scan, Exit::BadInput, "line 1 is not straight"),
        (
            LINES,
            Command::Mutate,
            Exit::Inconclusive,
            "there are no tests and no relations to judge mutants by",
        ),
    ];
    for (source, command, exit, message) in table {
        let ran = Project::new(&[(FILE, source)]).run(command);
        assert_eq!((ran.exit, &*ran.document.problems[0].message), (exit, message));
    }
}

#[test]
fn with_no_time_everything_is_counted_as_pending_and_no_gate_passes() {
    let mut project = Project::new(&[(FILE, LINES)]);
    project.budget = Some(TimeBudget::Of(Duration::from_nanos(1)));
    let ran = project.run(Command::Discover);
    assert_eq!((ran.exit, ran.document.pending.unwrap().targets), (Exit::Inconclusive, 3));
    assert!(!ran.counts.contains_key("lines.shift"));

    project.write("covary-relations/lines.toml", SHIFT);
    let ran = project.run(Command::Run);
    assert_eq!((ran.exit, ran.document.relations.unwrap()[0].status), (Exit::Done, RelationStatus::Held));
    assert_eq!(ran.document.pending, Some(Pending { targets: 3, adequacy: 3, mutants: 6, assertions: 0 }));
    assert!(ran.document.adequacy.is_none() && ran.document.mutation.unwrap().scores.overall().is_none());
    assert_eq!(project.run(Command::Mutate).exit, Exit::Inconclusive);

    project.write(FILE, &LINES.replace("1 * x + 7", "2 * x + 7"));
    assert_eq!(project.run(Command::Run).exit, Exit::Violated);
    project.write(FILE, LINES);
    project.fail_under = Some(0.1);
    assert_eq!(project.run(Command::Run).exit, Exit::Inconclusive);
}

#[test]
fn wherever_a_budget_ends_going_on_gives_what_one_run_would() {
    let result = |project: &Project| {
        let document = project.run(Command::Run).document;
        assert_eq!(document.pending, None);
        let laws = BTreeSet::from_iter(document.relations.unwrap().into_iter().map(|own| own.claim.law));
        (laws, serde_json::json!(document.mutants))
    };
    let whole = result(&Project::new(&[(FILE, LINES)]));
    for milliseconds in [2, 20, 80, 200, 500] {
        let mut project = Project::new(&[(FILE, LINES)]);
        project.budget = Some(TimeBudget::Of(Duration::from_millis(milliseconds)));
        project.run(Command::Run);
        project.budget = Some(TimeBudget::Unlimited);
        assert_eq!(result(&project), whole, "{milliseconds}");
    }
}

#[test]
fn what_was_discovered_before_still_counts_when_time_has_run_out() {
    let mut project = Project::new(&[(FILE, LINES)]);
    let whole = project.run(Command::Discover).document;
    project.budget = Some(TimeBudget::Of(Duration::from_nanos(1)));
    let late = project.run(Command::Discover).document;
    assert_eq!(late.pending, None);
    assert_eq!(late.candidates.unwrap().len(), whole.candidates.unwrap().len());
}

#[test]
fn changed_code_is_discovered_first_and_what_is_cached_last() {
    let mut project = Project::new(&[(FILE, "a.f = 2 * x + 0\nb.g = 3 * x + 0\nc.h = 4 * x + 0")]);
    project.jobs = 1;
    project.run(Command::Discover);
    project.write(FILE, "a.f = 2 * x + 0\nb.g = 3 * x + 0\nc.h = 5 * x + 0\nd.k = 6 * x + 0");
    let mut log = project.run(Command::Discover).log;
    log.retain(|line| line.starts_with("discovering"));
    log.dedup();
    assert_eq!(log, ["c.h", "d.k", "a.f", "b.g"].map(|name| format!("discovering {name}")));
}
