//! Services that fail, change, or stand behind a proxy.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value as Json, json};

use crate::blackbox_support::{Tunnel, people};
use crate::model_support::{Answer, Asked, Model as Service};
use crate::support::{Project, Ran};

const RENAMED: &str = "f(put(case, 'name', 'x')).score == f(case).score";

fn served_by(url: &str, keys: &str) -> Project {
    let settings = format!("[[target]]\nname = 'f'\nurl = '{url}'\ninputs = 'cases.jsonl'\njobs = 1\n{keys}");
    Project::new(&[("covary.toml", &settings), ("cases.jsonl", &people(30))]).relating(&[RENAMED])
}

fn score(asked: &Asked) -> Answer {
    Answer::raw(200, json!({ "score": asked.body["income"] }))
}

fn warnings(ran: &Ran) -> Vec<&str> {
    let all = ran.section("problems").iter().filter(|problem| problem["fatal"] != true);
    all.map(|problem| problem["message"].as_str().unwrap()).collect()
}

#[test]
fn a_request_that_may_have_taken_effect_is_sent_again_only_if_that_is_safe() {
    let flaky = || {
        Service::start(|asked| match asked.number {
            3 => Answer::error(429, "slow down"),
            10 | 20 => Answer::error(500, "oops"),
            _ => score(asked),
        })
    };
    let service = flaky();
    let ran =
        served_by(&service.url, "retries = 3").run("check --json").exits(1).says(&["idempotent = true"]);
    let log = service.log();
    let times_sent = |number: usize| log.iter().filter(|asked| asked.body == log[number].body).count();
    assert_eq!([3, 10, 20].map(times_sent), [2, 1, 1]);
    assert!(warnings(&ran).contains(&"`f` failed 1 time and was tried again (HTTP 429: 1)"));

    let service = flaky();
    let ran = served_by(&service.url, "idempotent = true").run("check --json").exits(0);
    assert_eq!(warnings(&ran), ["`f` failed 3 times and was tried again (HTTP 429: 1, HTTP 500: 2)"]);
    ran.fits_schema();
}

#[test]
fn a_repeat_that_failed_is_not_repeated() {
    let service = Service::start(|asked| match asked.number {
        0 | 1 => Answer::raw(200, json!({ "score": asked.number })),
        _ => Answer::error(500, "oops"),
    });
    let project = served_by(&service.url, "");
    project.write("cases.jsonl", people(1));
    project.run("check").exits(1);
    assert!(service.log().len() <= 4);
}

#[test]
fn an_outage_or_a_lack_of_credit_keeps_the_earlier_output_and_blames_no_record() {
    // The first ends a run even on the very last call.
    for (status, credit) in [(402, 59), (402, 25), (401, 25), (503, 4)] {
        let left = Arc::new(AtomicUsize::new(credit));
        let account = left.clone();
        let service = Service::start(move |asked| {
            let is_paid = account.update(SeqCst, SeqCst, |left| left.saturating_sub(1)) > 0;
            if is_paid { score(asked) } else { Answer::error(status, "not now") }
        });
        let project = served_by(&service.url, "");
        project.write("out.jsonl", "earlier");
        for _ in 0..2 {
            project.run("augment --out out.jsonl").exits(3).says(&[&format!("HTTP {status}")]);
            assert_eq!(project.read("out.jsonl"), "earlier");
        }
        project.run("check").exits(3);

        left.store(usize::MAX, SeqCst);
        let ran = project.run("augment --json --out out.jsonl").exits(0);
        assert!(ran.json["augmentation"]["resumed"].as_u64() > Some(0));
        assert_eq!(ran.verdicts("families"), ["30 consistent"]);
    }
}

#[test]
fn a_run_that_judges_nothing_replaces_nothing() {
    let service = Service::start(|_| Answer::error(500, "oops"));
    let project = served_by(&service.url, "");
    project.write("out.jsonl", "earlier");
    project.run("augment --out out.jsonl").exits(3).says(&["nothing was written"]);
    assert_eq!(project.read("out.jsonl"), "earlier");
}

#[test]
fn augment_resumes_only_while_the_answers_are_the_same() {
    let version = Arc::new(AtomicUsize::new(1));
    let deployed = version.clone();
    let service = Service::start(move |asked| {
        let details = json!([{ "request": asked.number, "version": deployed.load(SeqCst) }]);
        Answer::raw(200, json!({ "score": asked.body["income"], "details": details }))
    });
    let project = served_by(&service.url, "");
    let resumed_after = |change: usize| {
        project.run("augment --out out.jsonl --max-calls 30").exits(3);
        version.fetch_add(change, SeqCst);
        let ran = project.run("augment --json --out out.jsonl").exits(0);
        let is_current = |row: &Json| row["answer"]["details"][0]["version"] == version.load(SeqCst);
        assert_eq!(project.json_lines("out.jsonl").iter().filter(|row| is_current(row)).count(), 30);
        ran.json["augmentation"]["resumed"].as_u64().unwrap()
    };
    assert_eq!([resumed_after(0), resumed_after(1)], [15, 0]);
}

#[test]
fn proxy_variables_choose_the_way_to_a_service() {
    let service = Service::start(score);
    let proxy = Tunnel::to(&service.url);
    let project = served_by(&service.url, "");
    let with = |variables: &[(&str, &str)]| project.run_with_proxies("check", variables);
    for (variables, is_proxied) in [
        (&[("http_proxy", &*proxy.url)][..], true),
        (&[("ALL_PROXY", &proxy.url), ("no_proxy", "localhost")], true),
        (&[("HTTP_PROXY", &proxy.url), ("https_proxy", &proxy.url)], false),
        (&[("http_proxy", &proxy.url), ("NO_PROXY", "a.test, 127.0.0.0/8")], false),
    ] {
        with(variables).exits(0);
        assert_eq!(!proxy.take_requests().is_empty(), is_proxied, "{variables:?}");
    }
    let calls = service.log().len();
    let socks = proxy.url.replace("http://", "socks5://me:hush@");
    let ran = with(&[("all_proxy", &socks)]).exits(2).says(&["cannot honour the proxy in all_proxy"]);
    assert!(!ran.err.contains("hush") && service.log().len() == calls);
}
