//! The worker: it answers Covary's requests, each block of them in a disposable copy of itself.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crate::calls::Registry;
use crate::hooks::{NONE, OverBudget, flags};
use crate::json::{Json, list, quoted};
use crate::value::{Fault, Made, Val};
use crate::{system, time, wire};

const BUNDLE_BYTES: usize = 1 << 16;
const MAX_MESSAGE: usize = 300;

thread_local! {
    /// Where the last panic was.
    static PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

struct Server {
    registry: Registry,
    channel: BufReader<File>,
    /// How many `sites` and `units` there are, each probe's file and line, and each mutant's number.
    table: Json,
    /// The turns that a call may take, and the units that earlier calls entered.
    limit: u64,
    entered: BTreeSet<usize>,
}

/// Its one argument is the file of a [`Server::table`]. Without one, it describes its functions.
pub fn serve(crates: &[fn(&mut Registry)]) {
    let mut registry = Registry::default();
    [time::register as fn(&mut Registry)].iter().chain(crates).for_each(|register| register(&mut registry));
    let Some(path) = std::env::args_os().nth(1) else { return println!("{}", registry.describe()) };
    let table = std::fs::read_to_string(path).ok().and_then(|text| Json::parse(&text)).unwrap_or_default();
    let channel = std::io::stdin().as_fd().try_clone_to_owned();
    let (Ok(channel), Ok(nothing)) = (channel, File::options().read(true).write(true).open("/dev/null"))
    else {
        return;
    };
    (0..=2).for_each(|stream| system::redirect(nothing.as_raw_fd(), stream));
    std::panic::set_hook(Box::new(|panic| {
        PLACE.set(panic.location().map(|own| format!("{}:{}", own.file(), own.line())))
    }));
    flags().unwinds.store(1, Relaxed);
    let mut server = Server {
        registry,
        channel: BufReader::new(channel.into()),
        table,
        limit: u64::MAX,
        entered: BTreeSet::new(),
    };
    server.send(r#"{"hello":1}"#);
    server.serve();
}

/// A panic becomes a fault.
pub fn guarded<T>(work: impl FnOnce() -> Made<T>) -> Made<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref().copied())
            .unwrap_or_default();
        let kind = match () {
            () if panic.is::<OverBudget>() => return Err(Fault::OverBudget),
            () if text.contains("PermissionDenied") => return Err(Fault::Effect),
            () if text.ends_with(" with overflow") || text.starts_with("overflow ") => Some("Overflow"),
            () if text.starts_with("attempt to") && text.ends_with(" zero") => Some("DivisionByZero"),
            () if text == "capacity overflow" => Some("OutOfMemory"),
            () => None,
        };
        let signs = [
            "out of bounds",
            "out of range for",
            "not a char boundary",
            "unwrap()` on",
            "entered unreachable",
        ];
        let slip = signs.iter().any(|sign| text.contains(sign)).then_some("Slip");
        Err(Fault::Raised(kind.into_iter().chain(["Panic"]).chain(slip).collect(), text.into()))
    })
}

/// The places that are marked, which it clears.
fn marks(all: &[AtomicU8], count: &Json) -> Vec<usize> {
    let all = &all[..count.count().unwrap_or(0).min(all.len())];
    // SAFETY: the two have one layout, and a thread that is still running can only add a mark.
    let bytes = unsafe { std::slice::from_raw_parts(all.as_ptr().cast::<u8>(), all.len()) };
    let marked =
        bytes.chunks(64).enumerate().filter(|(_, chunk)| chunk.iter().fold(0, |any, byte| any | byte) != 0);
    let places = marked.flat_map(|(place, chunk)| 64 * place..64 * place + chunk.len()).collect::<Vec<_>>();
    places.into_iter().filter(|place| all[*place].swap(0, Relaxed) != 0).collect()
}

impl Server {
    fn send(&mut self, line: &str) {
        if self.channel.get_mut().write_all([line, "\n"].concat().as_bytes()).is_err() {
            system::exit(0);
        }
    }

    fn serve(&mut self) {
        let mut line = String::new();
        while self.channel.read_line(&mut line).is_ok_and(|read| read > 0) {
            let request = Json::parse(&std::mem::take(&mut line)).unwrap_or_default();
            let has = |key| *request.get(key) != Json::Null;
            if has("load") {
                self.registry.is_confined = *request.get("guard") == Json::Bool(true);
                self.send("{}");
            } else if has("fork") {
                let status = system::in_copy(|| self.serve_copy(request.get("mutant")));
                self.send(&format!("\n{{\"ended\":{status}}}"));
            } else if has("with") {
                self.run(request.get("with"), request.get("calls").items());
            } else if has("entered") {
                self.entered.extend(marks(&flags().units, self.table.get("units")));
                self.send(&format!(r#"{{"units":{}}}"#, list(&self.entered)));
            } else if has("texts") {
                let texts = self.limited(self.limit, 5.0, |registry| {
                    Ok(wire::encode(&texts(registry, request.get("texts"))?, 1 << 12))
                });
                self.send(&format!("{{\"texts\":{texts}}}\n{{\"done\":true}}"));
            } else {
                return;
            }
        }
    }

    fn serve_copy(&mut self, mutant: &Json) {
        let number = mutant.at(0).count().and_then(|place| self.table.get("numbers").at(place).count());
        flags().mutant.store(number.map_or(NONE, |number| number as u32), Relaxed);
        self.limit = mutant.at(2).count().map_or(u64::MAX, |turns| turns as u64);
        self.send("{}");
        self.serve();
    }

    /// What `work` gives, or its fault, as JSON.
    fn limited(&self, steps: u64, seconds: f64, work: impl FnOnce(&Registry) -> Made<String>) -> String {
        flags().steps.store(0, Relaxed);
        flags().limit.store(steps, Relaxed);
        system::limit_cpu(seconds);
        let result = guarded(|| work(&self.registry));
        flags().limit.store(u64::MAX, Relaxed);
        let (kind, classes, message) = match result {
            _ if flags().steps.load(Relaxed) > steps => ("budget", vec![], String::new()),
            Ok(answer) => return answer,
            Err(Fault::OverBudget) => ("budget", vec![], String::new()),
            Err(Fault::Raised(classes, message)) => ("raised", classes, message),
            Err(Fault::Unbuildable(why)) => ("unbuildable", vec![], why),
            Err(Fault::Unavailable(why)) => ("unavailable", vec![], why),
            Err(Fault::Effect) => {
                ("effect", vec![], "change a file, start a program or use the network".into())
            }
        };
        let message = quoted(&String::from_iter(message.chars().take(MAX_MESSAGE)));
        // The compiler names the workspace's own files from its root, and any other in full.
        let place = PLACE.take().filter(|place| {
            classes.contains(&"Panic") && !place.starts_with('/') && !place.starts_with("library/")
        });
        let site = place.map_or("null".into(), |place| {
            format!(r#"{{"place":{},"raiser":"operation","in_handler":false}}"#, quoted(&place))
        });
        format!(
            r#"{{"fault":"{kind}","classes":{},"message":{message},"site":{site}}}"#,
            list(classes.into_iter().map(quoted))
        )
    }

    fn run(&mut self, with: &Json, calls: &[Json]) {
        let (budget, is_survey) = (with.get("budget").count(), *with.get("surveying") == Json::Bool(true));
        let (size, seconds) =
            (with.get("size").count().unwrap_or(0), with.get("seconds").number().unwrap_or(0.0));
        let file = self.table.get("files").items().iter().position(|file| file == with.get("file"));
        let (start, mut bundle, is_traced) = (Instant::now(), String::new(), budget.is_some() || is_survey);
        if is_traced {
            marks(&flags().sites, self.table.get("sites"));
            self.entered.extend(marks(&flags().units, self.table.get("units")));
        }
        for (place, call) in calls.iter().enumerate() {
            let steps = budget.map_or(self.limit, |budget| budget as u64);
            let mut answer = self.limited(steps, seconds, |registry| {
                Ok(wire::encode(&shown(registry.call(call, false)?, call), size))
            });
            let is_stuck = self.limit != u64::MAX && flags().steps.load(Relaxed) > steps;
            if is_traced {
                let (sites, units) = (
                    marks(&flags().sites, self.table.get("sites")),
                    marks(&flags().units, self.table.get("units")),
                );
                let probes = sites
                    .iter()
                    .map(|site| self.table.get("probes").at(*site))
                    .filter(|probe| probe.at(0).count() == file);
                let lines = list(probes.filter_map(|probe| probe.at(1).count()).collect::<BTreeSet<_>>());
                let (steps, sites) =
                    (flags().steps.load(Relaxed), list(&sites[..if is_survey { sites.len() } else { 0 }]));
                answer = format!(
                    r#"{{"traced":{answer},"steps":{steps},"lines":{lines},"sites":{sites},"units":{}}}"#,
                    list(&units)
                );
                self.entered.extend(units);
            }
            bundle.extend([if bundle.is_empty() { "" } else { "," }, &answer]);
            let is_late = start.elapsed().as_secs_f64() > with.get("wall").number().unwrap_or(0.0);
            if is_stuck || is_late || place + 1 == calls.len() {
                break;
            } else if bundle.len() > BUNDLE_BYTES || *with.get("singly") == Json::Bool(true) {
                self.send(&format!(r#"{{"answers":[{}]}}"#, std::mem::take(&mut bundle)));
            }
        }
        system::limit_cpu(0.0);
        self.send(&format!(r#"{{"answers":[{bundle}],"done":true}}"#));
    }
}

/// An iterator, or something that exists only to be displayed, is seen as what it gives, except by its own type.
fn shown(result: Val, call: &Json) -> Val {
    let Val::Object(object) = result else { return result };
    let (kind, class) = (call.at(0).text(), object.class);
    let is_own = call
        .at(1)
        .text()
        .strip_prefix(class.path)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let is_free = kind == "f" && !is_own && class.equal.is_none() && !class.is_plain;
    match (class.items, class.display) {
        _ if *call.at(4) != Json::Null || kind == "e" || is_own => result,
        (Some(items), _) => items(object.place),
        (None, Some(display)) if is_free => Val::Text(display(object.place)),
        _ => result,
    }
}

/// The `Debug` and `Display` texts of what a call gives, or of the argument that it leaves.
fn texts(registry: &Registry, call: &Json) -> Made<Val> {
    Ok(match registry.call(call, true)? {
        Val::Object(object) => Val::List(
            [object.class.debug, object.class.display]
                .map(|write| write.map_or(Val::None, |write| Val::Text(write(object.place))))
                .into(),
        ),
        texts if *call.at(4) == Json::Null => texts,
        _ => Val::None,
    })
}
