//! Endpoints against real processes and a real server.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use covary_blackbox::endpoint::{Config, Endpoint, Route};
use covary_core::value::{Outcome, Value};
use covary_files::json;
use tempfile::TempDir;

struct Rig {
    endpoint: Endpoint,
    folder: TempDir,
}

impl Rig {
    fn new(route: Route, source: &str, adjust: impl FnOnce(&mut Config)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("src")).unwrap();
        let prelude = "import json, os, sys, time\nlog = open('log', 'a', buffering=1)\n";
        std::fs::write(folder.path().join("src/box.py"), format!("{prelude}{source}")).unwrap();
        let mut config = Config { folder: folder.path().into(), ..config(route) };
        adjust(&mut config);
        Self { endpoint: Endpoint::new(config).unwrap(), folder }
    }

    fn script(source: &str, adjust: impl FnOnce(&mut Config)) -> Self {
        Self::new(command(&["python3", "-S", "src/box.py"]), source, adjust)
    }

    /// Logs each request `x`, runs one line of Python, and answers with `x`.
    fn echo(line: &str, adjust: impl FnOnce(&mut Config)) -> Self {
        let start = "for x in map(json.loads, sys.stdin):\n log.write('.')\n log.flush()";
        Self::script(&format!("{start}\n {line}\n print(json.dumps(x))\nlog.write('!')"), adjust)
    }

    fn function(path: &str, source: &str, adjust: impl FnOnce(&mut Config)) -> Self {
        Self::new(Route::Function { path: path.into(), python: "python3".into() }, source, adjust)
    }

    fn ask(&mut self, numbers: impl IntoIterator<Item = i64>) -> Vec<String> {
        ask(&mut self.endpoint, numbers)
    }

    fn logged(&self) -> u64 {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap().matches('.').count() as u64
    }
}

fn config(route: Route) -> Config {
    let timeout = Duration::from_secs(10);
    Config {
        route,
        folder: ".".into(),
        per_call: false,
        timeout,
        retries: 0,
        idempotent: true,
        rate: None,
        jobs: 1,
        caps: vec![],
    }
}

fn command(words: &[&str]) -> Route {
    Route::Command(words.iter().map(|&word| word.into()).collect())
}

fn cap(calls: u64) -> Arc<AtomicU64> {
    Arc::new(AtomicU64::new(calls))
}

fn hurry(config: &mut Config) {
    config.timeout = Duration::from_millis(500);
}

fn show(outcome: &Outcome) -> String {
    outcome.value().map_or_else(|| outcome.describe(), json::text)
}

fn ask(endpoint: &mut Endpoint, numbers: impl IntoIterator<Item = i64>) -> Vec<String> {
    let values: Vec<_> = numbers.into_iter().map(Value::int).collect();
    endpoint.call(&values.chunks(1).collect::<Vec<_>>()).iter().map(show).collect()
}

/// The places whose answer is not the place itself.
fn odd(answers: &[String]) -> Vec<usize> {
    (0..answers.len()).filter(|&place| answers[place] != place.to_string()).collect()
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn processes_share_requests_and_outlive_the_threads_that_started_them() {
    let mut rig = Rig::echo("if x < 0: x = os.getpid(); time.sleep(0.1)", |config| config.jobs = 2);
    assert!(!rig.folder.path().join("log").exists());
    let mut ids = std::thread::scope(|scope| scope.spawn(|| rig.ask([-1; 4])).join().unwrap());
    assert!(odd(&rig.ask(0..3000)).is_empty());
    ids.extend(rig.ask([-1; 4]));
    assert_eq!(ids.iter().collect::<std::collections::HashSet<_>>().len(), 2);
    assert_eq!((rig.endpoint.calls(), rig.logged()), (3008, 3008));
    let pair = [Value::str("é"), Value::None];
    let answers: Vec<_> =
        Rig::echo("pass", |_| ()).endpoint.call(&[&pair, &[], &pair[..1]]).iter().map(show).collect();
    assert_eq!(answers, ["[\"é\",null]", "[]", "\"é\""]);
    assert!(rig.ask([]).is_empty());
    drop(rig.endpoint);
    assert!(std::fs::read_to_string(rig.folder.path().join("log")).unwrap().ends_with("!!"));
}

#[test]
fn programs_are_found_from_the_folder_and_may_pass_input_on_as_it_comes() {
    let mut rig = Rig::new(command(&["./run"]), "", |config| {
        std::os::unix::fs::symlink("/bin/sh", config.folder.join("run")).unwrap();
        config.route = command(&["./run", "-c", "cat"]);
    });
    assert!(odd(&rig.ask(0..1000)).is_empty());

    let mut rig = Rig::new(command(&["./absent"]), "", |config| config.caps = vec![cap(5)]);
    assert!(rig.ask(0..3).iter().all(|answer| answer.contains("could not be made: cannot start `./absent`")));
    assert_eq!((rig.endpoint.given_up().is_some(), rig.endpoint.calls()), (true, 0));
}

#[test]
fn large_and_untidy_traffic_gets_through() {
    let line = r"sys.stderr.write('x' * 200000); print('\r\n\ufeff' + json.dumps(x), end='\r\n\n'); continue";
    for per_call in [false, true] {
        let large = [Value::str("y".repeat(1 << 20))];
        let outcomes = Rig::echo(line, |config| config.per_call = per_call).endpoint.call(&[&large, &large]);
        assert!(outcomes.iter().all(|outcome| outcome.value() == Some(&large[0])));
        let mut rig = Rig::echo("if x == 1: x = 'z' * (17 << 20)", |config| config.per_call = per_call);
        let answers = rig.ask(0..3);
        assert_eq!(odd(&answers), [1]);
        has(&answers[1], &["BadAnswer", "16 MiB", "zzz…"]);
    }
}

#[test]
fn a_fault_costs_only_its_request_in_lock_step_and_in_a_window() {
    let faults: [(&str, &[&str]); 7] = [
        (
            "sys.stderr.write('noise\\n' * 999); 1 / 0",
            &["ended with exit code 1; its stderr: noise\n", "ZeroDiv"],
        ),
        ("os.kill(os.getpid(), 9)", &["ended with signal 9"]),
        ("print('oops')", &["BadAnswer", "not JSON", "`oops", "logs belong on stderr"]),
        ("print(-1); time.sleep(0.05)", &["BadAnswer", "more than one line", "`-1\\n", "stderr"]),
        ("print(json.dumps([x], indent=1)); continue", &["BadAnswer", "one line"]),
        (
            "print('stuck', file=sys.stderr); time.sleep(60)",
            &["did not answer within 0.5 s; its stderr: stuck"],
        ),
        ("continue", &["did not answer within"]),
    ];
    std::thread::scope(|scope| {
        for (fault, parts) in faults {
            scope.spawn(move || {
                for place in [2, 300] {
                    let line = format!(
                        "print('old', x, file=sys.stderr) if x < {place} else 0\n if x == {place}: {fault}"
                    );
                    let mut rig = Rig::echo(&line, hurry);
                    let answers = rig.ask(0..place as i64 + 50);
                    assert_eq!(odd(&answers), [place], "{fault}");
                    has(&answers[place], parts);
                    assert!(!answers[place].contains("old") && answers[place].len() < 1700);
                    assert!(rig.logged() <= rig.endpoint.calls());
                }
            });
        }
    });
}

#[test]
fn a_death_does_not_hide_a_shift_and_unreached_requests_count_once() {
    let mut rig = Rig::echo("if x == 300: print(-1)\n if x == 305: sys.exit(3)", |_| ());
    assert_eq!(odd(&rig.ask(0..400)), [300, 305]);
    for allowance in [400, 10_000] {
        let cap = cap(allowance);
        let mut rig = Rig::echo("if x == 300: sys.exit(3)", |config| config.caps = vec![cap.clone()]);
        assert_eq!(odd(&rig.ask(0..400)), [300]);
        assert_eq!([rig.endpoint.calls(), allowance - cap.load(Ordering::Relaxed)], [rig.logged(); 2]);
        assert!(!rig.endpoint.is_capped());
    }
}

#[test]
fn a_fault_makes_no_call_happen_twice_unless_it_is_idempotent() {
    let source = "def f(x):\n log.write('.\\n')\n if x == 300: os._exit(3)\n return x";
    let rigs = [
        Rig::echo("if x == 300: sys.exit(3)", |config| config.idempotent = false),
        Rig::function("box:f", source, |config| config.idempotent = false),
    ];
    for mut rig in rigs {
        assert_eq!(odd(&rig.ask(0..400)), [300]);
        assert_eq!((rig.logged(), rig.endpoint.calls()), (400, 400));
    }
}

#[test]
fn output_after_a_batch_is_never_the_next_answer() {
    let mut rig = Rig::echo("print(-1); time.sleep(0.2)", |_| ());
    rig.ask([0]);
    has(&rig.ask([1])[0], &["more than one line", "`-1\\n1`"]);
}

#[test]
fn commands_for_one_request_are_restarted_or_advised() {
    let mut rig = Rig::script("log.write('.'); print(input(), end='')", |_| ());
    assert!(odd(&rig.ask(0..3)).is_empty());
    assert_eq!((rig.endpoint.calls(), rig.logged()), (3, 3));
    assert!(odd(&Rig::script("print(input()); time.sleep(0.05)", |_| ()).ask(0..3)).is_empty());
    has(&Rig::script("print(input()); input()", |_| ()).ask(0..2)[1], &["exit code 0", "per_call = true"]);

    // The first process dies, which spares the test its allowance for start-up.
    let mut rig =
        Rig::script("if not log.tell(): log.write('.'); sys.exit(1)\nprint(sys.stdin.read())", hurry);
    let answers = rig.ask(0..6);
    has(&answers[1], &["did not answer within", "flush", "per_call = true"]);
    has(rig.endpoint.given_up().unwrap(), &["3 calls in a row", "per_call = true"]);
    has(&answers[5], &["could not be made: 3 calls"]);
    assert_eq!(rig.endpoint.calls(), 4);
}

#[test]
fn start_up_gets_extra_time() {
    let source = "time.sleep(0.8)\nfor x in map(int, sys.stdin): print(x // (x != 1))";
    assert_eq!(odd(&Rig::script(source, hurry).ask(0..3)), [1]);
}

#[test]
fn too_many_deaths_end_the_calls() {
    let mut rig = Rig::new(command(&["sh", "-c", "echo broken >&2; exit 2"]), "", |_| ());
    rig.ask(0..40);
    has(&rig.ask([0])[0], &["could not be made: 25 calls in a row", "exit code 2; its stderr: broken"]);
    assert_eq!(rig.endpoint.calls(), 25);
}

#[test]
fn per_call_reads_the_whole_output() {
    let source = "x = json.load(sys.stdin)
if x == 0 and os.fork() == 0: time.sleep(60)
if x == 2: print('log')
if x == 3: time.sleep(60)
print(json.dumps([x], indent=1))
sys.exit(x == 1)";
    let mut rig = Rig::script(source, |config| {
        (config.per_call, config.jobs) = (true, 2);
        hurry(config);
    });
    let answers = rig.ask(0..5);
    assert_eq!([&answers[0], &answers[4]], ["[0]", "[4]"]);
    has(&answers[1], &["ended with exit code 1"]);
    has(&answers[2], &["BadAnswer", "`log"]);
    assert!(answers[3].starts_with("did not answer within"));
}

#[test]
fn the_earliest_requests_get_the_allowance_at_the_rate() {
    for per_call in [false, true] {
        let caps = vec![cap(100), cap(6)];
        let mut rig = Rig::echo("pass", |config| {
            (config.per_call, config.jobs, config.rate, config.caps) =
                (per_call, 3, Some(10.0), caps.clone());
        });
        let start = Instant::now();
        rig.ask(0..2);
        assert!(!rig.endpoint.is_capped());
        assert_eq!(rig.ask(0..6), ["0", "1", "2", "3", "was not made", "was not made"]);
        assert!(start.elapsed() >= Duration::from_millis(500) && rig.endpoint.is_capped());
        assert_eq!((rig.logged(), caps[0].load(Ordering::Relaxed)), (6, 94));
    }
}

#[test]
fn functions_return_and_raise() {
    let source = "import dataclasses, datetime, decimal, enum, array
Color = enum.Enum('Color', {'RED': 'red'})
Point = dataclasses.make_dataclass('Point', ['x'])
class Model:
    def model_dump(self): return {(1, 2): {3, 1}}
class Thing:
    def __init__(self): self.a = (1,)
    async def run(self, x, y=None):
        print('chatter', sys.stdin.read())
        if x == 1: raise KeyError('k')
        if x == 2: os._exit(4)
        if x == 3: return object()
        if y: return x + y
        return [Color.RED, Point(1), decimal.Decimal('1.5'), datetime.date(2020, 1, 2), array.array('i', [7]),
                Model(), self, float('nan')]
thing = Thing()";
    for per_call in [false, true] {
        let mut rig = Rig::function("box:thing.run", source, |config| config.per_call = per_call);
        let answers = rig.ask(0..4);
        assert_eq!(answers[0], r#"["red",{"x":1},1.5,"2020-01-02",[7],{"[1, 2]":[1,3]},{"a":[1]},NaN]"#);
        assert_eq!(answers[2], "ended with exit code 4; its stderr: chatter");
        has(&answers[3], &["BadAnswer", "of type object"]);
        let outcomes = rig.endpoint.call(&[&[Value::int(1)], &[Value::int(5), Value::int(6)]]);
        assert!(matches!(&outcomes[0], Outcome::Raised(error) if error.is_one_of(&["LookupError".into()])));
        assert_eq!([show(&outcomes[0]), show(&outcomes[1])], ["raised KeyError: 'k'", "11"]);
    }
    for (path, cause) in [("absent:f", "No module named 'absent'"), ("box:f", "has no attribute 'f'")] {
        let mut rig = Rig::function(path, "", |_| ());
        rig.ask(0..3).iter().for_each(|answer| has(answer, &["could not be made: cannot load", cause]));
        assert_eq!((rig.endpoint.given_up().is_some(), rig.endpoint.calls()), (true, 1));
    }
}

/// Answers a request with the status that it names. Other numbers ask for the oddities below.
struct Service {
    server: Arc<tiny_http::Server>,
    /// The client's port for each request.
    seen: Arc<Mutex<Vec<u16>>>,
}

const GARBAGE: i64 = 1;
const SLOW: i64 = 2;
const BUSY_AT_FIRST: i64 = 3;
const HUGE: i64 = 4;

impl Service {
    fn start() -> Self {
        let service =
            Self { server: tiny_http::Server::http("127.0.0.1:0").unwrap().into(), seen: Arc::default() };
        let (server, seen) = (service.server.clone(), service.seen.clone());
        std::thread::spawn(move || {
            let mut unanswered = Vec::new();
            for mut request in server.incoming_requests() {
                let number = std::io::read_to_string(request.as_reader()).unwrap().parse().unwrap();
                seen.lock().unwrap().push(request.remote_addr().unwrap().port());
                let headers =
                    request.headers().iter().filter(|header| header.value.as_str().starts_with('B'));
                let echo =
                    headers.fold(request.url().to_owned(), |echo, header| format!("{echo} {}", header.value));
                let is_first = seen.lock().unwrap().len() == 1;
                let (status, body) = match number {
                    SLOW => {
                        unanswered.push(request);
                        continue;
                    }
                    GARBAGE => (200, echo),
                    HUGE => (200, "1".repeat(17 << 20)),
                    BUSY_AT_FIRST => (if is_first { 429 } else { 200 }, "3".into()),
                    204 => (204, String::new()),
                    _ => (number as u16, format!("{echo:?}")),
                };
                let header = if number == BUSY_AT_FIRST { "Retry-After: 1" } else { "Location: /elsewhere" };
                let response = tiny_http::Response::from_string(body).with_status_code(status);
                let _ = request.respond(response.with_header(header.parse::<tiny_http::Header>().unwrap()));
            }
        });
        service
    }

    fn endpoint(&self, adjust: impl FnOnce(&mut Config)) -> Endpoint {
        let url = format!("http://ann:pa%24s@{}/f?key=hush-hush", self.server.server_addr());
        let headers = vec![("X-Key".into(), "B ${CARGO_PKG_NAME} $CARGO_PKG_NAME $5".into())];
        let mut config = config(Route::Url { url, headers });
        adjust(&mut config);
        Endpoint::new(config).unwrap()
    }

    fn seen(&self) -> Vec<u16> {
        self.seen.lock().unwrap().clone()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

#[test]
fn statuses_become_outcomes_without_secrets() {
    let service = Service::start();
    let mut endpoint = service.endpoint(|config| config.retries = 1);
    let answers = ask(&mut endpoint, [200, 422, 500, 503, 404, 302, 204, GARBAGE, HUGE]);
    has(&answers[0], &["/f?key=hush-hush", "B covary-blackbox covary-blackbox $5", "Basic YW5uOnBhJHM="]);
    let expected = [
        "raised HTTP422: \"/f?key=[hidden] [hidden] Basic [hidden]\"",
        "raised HTTP500: ",
        "/f answered with HTTP 503",
        "could not be made: http://127.0.0.1",
        "redirects are not followed",
        "gave no answer",
        "BadAnswer",
        "16 MiB",
    ];
    for (answer, part) in answers[1..].iter().zip(expected) {
        has(answer, &[part]);
        assert!(
            !["hush", "blackbox", "ann:", "YW5u"].iter().any(|secret| answer.contains(secret)),
            "{answer}"
        );
    }
    let seen = service.seen();
    assert_eq!((endpoint.calls(), seen.len(), seen[0], endpoint.given_up()), (11, 11, seen[1], None));
}

#[test]
fn retries_wait_as_asked_and_take_from_the_caps() {
    let (service, start) = (Service::start(), Instant::now());
    let mut endpoint = service.endpoint(|config| (config.retries, config.caps) = (5, vec![cap(4)]));
    assert_eq!(ask(&mut endpoint, [BUSY_AT_FIRST, 500]), ["3", "was not made"]);
    assert!(start.elapsed() >= Duration::from_millis(1200) && endpoint.is_capped());
    assert_eq!(service.seen().len(), 4);
}

#[test]
fn a_service_that_does_not_answer_is_given_up() {
    let service = Service::start();
    for (statuses, calls, why) in [
        (&[401; 9], 1, "HTTP 401"),
        (&[503; 9], 3, "3 calls in a row"),
        (&[200, 402, 200, 200, 200, 200, 200, 200, 200], 2, "HTTP 402"),
        (&[200, 403, 403, 403, 429, 429, 429, 200, 200], 7, "6 calls in a row"),
        (&[SLOW; 9], 3, "the last did not answer within 0.5 s"),
    ] {
        let mut endpoint = service.endpoint(hurry);
        has(&ask(&mut endpoint, *statuses)[8], &["could not be made", why]);
        assert_eq!(endpoint.calls(), calls);
    }

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/?key=hush", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let mut endpoint =
        Endpoint::new(Config { retries: 1, ..config(Route::Url { url, headers: vec![] }) }).unwrap();
    has(&ask(&mut endpoint, 0..5)[4], &["3 calls in a row", " http://127.0.0.1"]);
    assert_eq!(endpoint.calls(), 6);
}

#[test]
fn only_what_surely_took_no_effect_is_tried_again_unless_it_is_idempotent() {
    let cautious = |config: &mut Config| {
        hurry(config);
        config.retries = 1;
        config.idempotent = false;
    };
    let service = Service::start();
    for (request, calls) in [(500, 1), (503, 1), (SLOW, 1), (408, 2), (429, 2)] {
        let mut endpoint = service.endpoint(cautious);
        ask(&mut endpoint, [request]);
        assert_eq!((endpoint.calls(), endpoint.has_withheld_retry()), (calls, calls == 1), "{request}");
    }

    // It hangs up on one request, and then is gone.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut config =
        config(Route::Url { url: format!("http://{}/", listener.local_addr().unwrap()), headers: vec![] });
    cautious(&mut config);
    let mut endpoint = Endpoint::new(config).unwrap();
    let server = std::thread::spawn(move || listener.accept().unwrap().0.peek(&mut [0]).unwrap());
    has(&ask(&mut endpoint, [0])[0], &["lost the connection"]);
    assert_eq!(endpoint.calls(), 1);
    server.join().unwrap();
    has(&ask(&mut endpoint, [0])[0], &["cannot reach"]);
    assert_eq!(endpoint.retried(), [("failed connection".into(), 1)].into());
}

#[test]
fn bad_urls_and_headers_are_refused_without_their_values() {
    for (url, name, value, why) in [
        ("ftp://hush@127.0.0.1", "A", "b", "URL"),
        ("http://ann:hush/x@127.0.0.1", "A", "b", "URL"),
        ("http://127.0.0.1", "A", "hush ${COVARY_UNSET}", "COVARY_UNSET, which is not set"),
        ("http://127.0.0.1", "A", "${hush", "${NAME}"),
        ("http://127.0.0.1", "A", "hush\nB: c", "header A"),
        ("http://127.0.0.1", "A: hush", "", "`A`"),
    ] {
        let route = Route::Url { url: url.into(), headers: vec![(name.into(), value.into())] };
        let error = Endpoint::new(config(route)).err().unwrap();
        assert!(error.contains(why) && !error.contains("hush"), "{error}");
    }
}
