use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::blackbox_support::Tunnel;
use crate::model_support::*;
use crate::support::{Project, Ran, wait_until};

const KEY: &str = "sk-test-0123456789abcdef";

fn usual(asked: &Asked) -> Answer {
    let verdict = ruling("KEEP_BEST", json!({ "keep": ["A1-1"] }));
    Answer::text(reply(
        &[("A0", relations(&[FALSE])), ("A1", relations(&[STEP])), ("debate", verdict)],
        asked,
    ))
}

fn several(count: usize) -> Project {
    Project::new(&[(
        "m.py",
        &(0..count)
            .map(|number| format!("def f{number}(flag: bool):\n    return flag\n"))
            .collect::<String>(),
    )])
}

#[test]
fn a_repeated_run_sends_nothing_and_changes_nothing() {
    let (project, model) = (cost(), Model::start(usual));
    let first = model.discover(&project, "").exits(0);
    let (sent, saved) = (model.log().len(), project.read("covary-relations/m.toml"));
    assert_eq!(model.discover(&project, "").exits(0).json["candidates"], first.json["candidates"]);
    // Nor does a change that no prompt shows, though every verdict is worked out again.
    project.write("notes.txt", "unrelated");
    let again = model.discover(&project, "").exits(0);
    assert_eq!((again.statuses(), &again.json["model"]["usage"]["cached"]), (first.statuses(), &json!(sent)));
    assert_eq!((model.log().len(), project.read("covary-relations/m.toml")), (sent, saved));
}

#[test]
fn a_killed_run_loses_no_reply() {
    let stalls = Arc::new(AtomicBool::new(true));
    let (project, flag) = (cost(), stalls.clone());
    let model = Model::start(move |asked| {
        wait_until("the run is killed", || asked.kind() != "debate" || !flag.load(SeqCst));
        usual(asked)
    });
    let mut child =
        project.command(&model.line("")).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the debate starts", || !model.asked("debate").is_empty());
    child.kill().and_then(|()| child.wait()).unwrap();
    stalls.store(false, SeqCst);
    assert!(project.saved(&[STEP]).is_empty());
    assert_eq!(model.discover(&project, "").exits(0).json["model"]["usage"]["requests"], 1);
    assert_eq!(project.saved(&[STEP]), [STEP]);
}

#[test]
fn the_cap_on_requests_holds_and_the_next_run_goes_on() {
    let (project, model) = (several(5), Model::saying(&[]));
    let ran = model
        .discover(&project, "--context a0,a1 --max-requests 7")
        .exits(0)
        .says(&["--max-requests stopped at 7"]);
    assert_eq!((model.log().len(), &ran.json["model"]["unfinished"]), (7, &json!(["m.f3", "m.f4"])));
    model.discover(&project, "--context a0,a1 --max-requests 7").exits(0);
    assert_eq!(model.log().len(), 10);
}

#[test]
fn requests_run_side_by_side_up_to_the_bound() {
    let counts = Arc::new([AtomicUsize::new(0), AtomicUsize::new(0)]);
    let shared = counts.clone();
    let model = Model::start(move |asked| {
        let [now, most] = &*shared;
        most.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        wait_until("three are under way", || asked.number == 0 || most.load(SeqCst) >= 3);
        std::thread::sleep(Duration::from_millis(50));
        now.fetch_sub(1, SeqCst);
        Answer::text(relations(&[]))
    });
    model.discover(&several(10), "--context a0 --model-jobs 3").exits(0);
    assert_eq!(counts[1].load(SeqCst), 3);
}

#[test]
fn retries_wait_as_long_as_the_server_asks() {
    let model = Model::start(|asked| match asked.number {
        0 => Answer::error(429, "slow down").header("Retry-After", 2),
        1 => Answer::error(503, "Loading model")
            .header("Retry-After", httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3))),
        2 => Answer::raw(502, "<html>Bad gateway</html>"),
        _ => Answer::text(relations(&[STEP])),
    });
    let ran = model.discover(&cost(), "--context a0").exits(0);
    let times: Vec<_> = model.log().iter().map(|asked| asked.at).collect();
    assert!(times.windows(2).take(2).all(|pair| pair[1] - pair[0] >= Duration::from_secs(2)), "{times:?}");
    assert_eq!(
        (ran.statuses().as_str(), &ran.json["model"]["usage"]["requests"]),
        ("A0-1 admitted", &json!(4))
    );

    let tomorrow = Model::start(|_| Answer::error(429, "daily limit").header("Retry-After", 86_400));
    tomorrow.discover(&cost(), "").exits(3).says(&["asks to wait 86400 seconds", "daily limit"]);
}

#[test]
fn a_server_that_stalls_or_keeps_failing_ends_the_run_with_its_reason() {
    let stalled = Model::start(|asked| {
        std::thread::sleep(Duration::from_secs(20));
        usual(asked)
    });
    stalled.discover(&cost(), "--model-timeout 1").exits(3).says(&["no reply within 1 second"]);
    assert_eq!(stalled.log().len(), 2);
    Model::start(|_| Answer::error(400, "I just do not like it"))
        .discover(&cost(), "")
        .exits(3)
        .says(&["I just do not like it"]);
}

#[test]
fn one_failed_request_costs_one_target() {
    let model = Model::start(|asked| match () {
        () if asked.user().contains("f1") => Answer::error(500, "out of memory"),
        () if asked.user().contains("f2") => {
            Answer::error(400, "This model's maximum context length is 512 tokens. Lower max_tokens.")
        }
        () => Answer::text(relations(&[])),
    });
    let ran = model
        .discover(&several(4), "--context a0")
        .exits(3)
        .says(&["m.f1 failed: HTTP 500: out of memory", "lower --context-tokens"]);
    assert_eq!((&ran.json["model"]["unfinished"], model.log().len()), (&json!(["m.f1"]), 7));
}

#[test]
fn what_a_server_refuses_is_left_out_from_then_on() {
    let picky = Model::start(|asked| match &asked.body {
        body if body.get("max_tokens").is_some() => {
            Answer::error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        }
        body if body.get("temperature").is_some() => {
            Answer::raw(400, json!({ "error": { "message": "Unsupported value", "param": "temperature" } }))
        }
        body if body.get("seed").is_some() => Answer::raw(
            422,
            json!({ "detail": [{ "loc": ["body", "seed"], "msg": "Extra inputs are not permitted" }] }),
        ),
        body if body["response_format"]["type"] == "json_schema" => {
            Answer::error(400, "This response_format type is unavailable now")
        }
        body if body["messages"][0]["role"] == "system" => {
            Answer::raw(400, json!({ "object": "error", "message": "System role not supported" }))
        }
        _ => Answer::text(relations(&[])),
    });
    picky.discover(&several(3), "--context a0").exits(0);
    let last = picky.log().pop().unwrap();
    assert_eq!(
        (last.number, &last.body["max_completion_tokens"], &last.body["response_format"]["type"]),
        (7, &json!(1024), &json!("json_object"))
    );

    let silent = Model::start(|asked| {
        if asked.body.get("response_format").is_some() {
            Answer::raw(400, "")
        } else {
            Answer::text(relations(&[STEP]))
        }
    });
    assert_eq!(silent.discover(&cost(), "--context a0").exits(0).statuses(), "A0-1 admitted");
    assert_eq!(silent.log()[2].body["temperature"], 0.3);
}

#[test]
fn a_wrong_url_key_or_model_is_named_before_any_other_work() {
    let project = cost();
    let model = Model::start(|asked| match (&*asked.path, asked.key.as_deref()) {
        ("/v1/models", _) => Answer::raw(200, json!({ "data": [{ "id": "smaller" }, { "id": "other" }] })),
        ("/moved/chat/completions", _) => Answer::raw(307, "").header("Location", "/v1/chat/completions"),
        ("/page/chat/completions", _) => Answer::raw(200, "<html>Welcome</html>"),
        ("/v1/chat/completions", None) => Answer::error(401, "Missing bearer authentication"),
        ("/v1/chat/completions", Some("Bearer right")) => {
            Answer::raw(404, json!({ "object": "error", "message": "The model `small` does not exist." }))
        }
        ("/v1/chat/completions", Some(key)) => {
            Answer::error(401, &format!("Incorrect API key provided: {key}"))
        }
        _ => Answer::raw(404, "404 page not found"),
    });
    let run = |url: &str, key: &str| {
        Ran::from(
            project
                .command(&format!("discover --json --model small --context a0,a1,a2 --model-url {url}"))
                .env("COVARY_API_KEY", key)
                .output()
                .unwrap(),
        )
        .exits(2)
    };
    run(&model.url, "").says(&["wants a key", "set COVARY_API_KEY"]);
    assert!(
        !format!("{:?}", run(&model.url, KEY).says(&["refused the key", "check COVARY_API_KEY"]))
            .contains(KEY)
    );
    run(&model.url, "right").says(&["has no model `small`", "did you mean `smaller`?"]);
    for path in ["", "/moved", "/page"] {
        run(&model.url.replace("/v1", path), "right")
            .says(&["is not that of an OpenAI-compatible API", "check --model-url; most end in /v1"]);
    }
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    assert!(
        !run(&format!("http://me:hunter2@{closed}/v1?key=hunter2"), "")
            .says(&["cannot reach the URL", "check --model-url"])
            .err
            .contains("hunter2")
    );
    run("localhost:11434", "").says(&["--model-url is not an http:// or https:// URL"]);
    project.run("discover --model small").exits(2).says(&["no default"]);
    project.run("discover --context a1").exits(2).says(&["--model"]);
    assert!(!project.folder.join("covary-relations").exists());
}

#[test]
fn a_wrong_judge_is_named_and_what_was_found_is_kept() {
    let model = Model::start(|asked| {
        if asked.body["model"] == "lagre" {
            Answer::error(404, "model 'lagre' not found")
        } else {
            usual(asked)
        }
    });
    let project = cost();
    let ran = model
        .discover(&project, "--judge-model lagre")
        .exits(2)
        .says(&["has no model `lagre`", "check --judge-model"]);
    assert!(!ran.section("relations").is_empty() && project.saved(&[STEP]).is_empty());
    assert_eq!(
        model.discover(&project, "--judge-model large").exits(0).json["model"]["usage"]["requests"],
        1
    );
}

#[test]
fn keys_go_to_their_servers_and_nowhere_else() {
    let test = "import os, m\ndef test_it():\n    open('seen', 'w').write(repr(os.environ))\n    m.cost(1)\n";
    let project = Project::new(&[("m.py", COST), ("test_m.py", test)]).on("full");
    let model =
        Model::start(|asked| Answer::text(json!([with(relation(STEP), json!({ "rationale": asked.key }))])));
    let judge = Model::start(usual);
    let mut command =
        project.command(&model.line(&format!("--json --allow-write . --judge-url {}", judge.url)));
    let ran =
        Ran::from(command.env("COVARY_API_KEY", KEY).env("COVARY_JUDGE_API_KEY", "other").output().unwrap())
            .exits(0);
    assert_eq!(
        [&model, &judge].map(|server| server.log()[0].key.clone().unwrap()),
        [format!("Bearer {KEY}"), "Bearer other".into()]
    );
    assert!(project.read("seen").contains("PATH") && !ran.out.contains(KEY));
    for file in project.files() {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(project.folder.join(&file)).unwrap()).contains(KEY),
            "{file}"
        );
    }
}

#[test]
fn the_generators_key_goes_to_a_judge_only_at_the_same_origin() {
    let model = Model::start(usual);
    let judge = Model::start(usual);
    for url in [judge.url.clone(), model.url.replace("/v1", "/judge/v1")] {
        let project = cost();
        let mut command = project.command(&model.line(&format!("--judge-url {url}")));
        command.env("COVARY_API_KEY", KEY).env_remove("COVARY_JUDGE_API_KEY");
        Ran::from(command.output().unwrap()).exits(0);
    }
    assert_eq!(judge.asked("debate")[0].key, None);
    assert_eq!(model.asked("debate")[0].key, Some(format!("Bearer {KEY}")));
}

#[test]
fn a_model_is_reached_through_the_proxy_for_its_scheme_and_a_retry_shows() {
    let model =
        Model::start(|asked| if asked.number == 1 { Answer::error(503, "busy") } else { usual(asked) });
    let proxy = Tunnel::to(&model.url);
    let other = Tunnel::to(&model.url);
    let variables = [("http_proxy", &*proxy.url), ("HTTPS_PROXY", &other.url), ("ALL_PROXY", &other.url)];
    cost().run_with_proxies(&model.line(""), &variables).exits(0).says(&["tried again (HTTP 503: 1)"]);
    assert!(!proxy.take_requests().is_empty() && other.take_requests().is_empty());

    let requests = model.log().len();
    let socks = proxy.url.replace("http", "socks5");
    cost()
        .run_with_proxies(&model.line(""), &[("ALL_PROXY", &socks)])
        .exits(2)
        .says(&["cannot honour", "ALL_PROXY"]);
    assert_eq!(model.log().len(), requests);
}
