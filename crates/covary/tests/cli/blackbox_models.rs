//! Black boxes that sample, or that take chat requests.

use serde_json::json;

use crate::blackbox_support::{are_distinct, people};
use crate::support::Project;

const SEEDED: &str = "os.environ.get('S') or (random.seed(1), os.environ.update(S='1'))\n    ";
const RENAMED: &str = "f(put(case, 'name', who)) == f(case)";
const NAMES: &str = "given = { who = { choices = ['Greg', 'Anne', 'Wei', 'Jamal'] } }";
/// It takes a chat request, and finds every review of Jamal negative.
const CHAT: &str = "text = case['messages'][-1]['content']
    label = 'positive' if 'friendly' in text and 'Jamal' not in text else 'negative'
    return {'object': 'chat', 'choices': [{'message': {'content': label}}]}";
const WRAPPED: &str = "request = { model = 'm', messages = [{ role = 'user', content = 'Label this, as {\"label\": ...}: {text}' }] }
answer = 'choices.0.message.content'";

fn reviews(record: fn(String) -> serde_json::Value) -> String {
    let review = |n: usize| {
        let (name, manner) = (["Emily", "Greg", "Anne", "Omar"][n % 4], ["friendly", "rude"][n / 4 % 2]);
        format!("{}\n", record(format!("{name} at the desk was {manner} when I came to collect order {n}.")))
    };
    (0..40).map(review).collect()
}

fn chats() -> String {
    let system = "You are a careful assistant. Classify the sentiment of the review that follows, in exactly one word.";
    reviews(
        |text| json!({"messages": [{"role": "system", "content": ""}, {"role": "user", "content": text}]}),
    )
    .replace("\"content\":\"\"", &format!("\"content\":\"{system}\""))
}

#[test]
fn a_sampling_model_is_judged_against_its_noise_and_the_report_says_who_is_affected() {
    let model = |chance: &str| {
        let body = format!("{SEEDED}return 'approve' if random.random() < {chance} else 'deny'");
        let project = Project::black_box(&body, "").relating(&[&format!("{RENAMED}\n{NAMES}")]);
        project.write("cases.jsonl", people(200));
        project
    };
    let biased = model("(0.35 if case['name'] == 'Jamal' else 0.95)");
    let ran = biased.run("check --json").exits(1);
    let relation = ran.relation(RENAMED);
    assert_eq!(
        (&relation["affected"][0]["by"], &relation["affected"][0]["value"]),
        (&json!("who"), &json!("'Jamal'"))
    );
    assert!(relation["rate"]["observed"].as_f64() > relation["noise"]["observed"].as_f64());
    assert!(biased.calls().len() < 1000);
    biased.run("check").exits(1).says(&[
        "on equal calls",
        "affected   who: 'Jamal'",
        relation["id"].as_str().unwrap(),
    ]);

    let fair = model("0.9");
    fair.run("check").exits(0).says(&["1 held", "of equal calls", "adds under"]);
    fair.run("augment --out out.jsonl").exits(3).says(&["disagreed with itself"]);
}

#[test]
fn a_rate_is_held_violated_or_undetermined_on_distinct_trials() {
    let body = "return case['name'] == 'Jamal' and case['age'] < 30";
    let run = |most: &str, records: usize| {
        let project =
            Project::black_box(body, "").relating(&[&format!("{RENAMED}\n{NAMES}\nmax_rate = {most}")]);
        project.write("cases.jsonl", people(records));
        project.run("check --json")
    };
    assert!(run("0.3", 200).exits(0).relation(RENAMED)["trials"]["consistent"].as_u64() < Some(100));
    assert!(run("0.005", 200).exits(1).relation(RENAMED)["rate"]["low"].as_f64() > Some(0.005));
    run("0.1", 10).exits(3).says(&["distinct trials would settle it, which takes more inputs"]);
    run("2", 10).exits(2).says(&["write 2% as 0.02"]);

    let project =
        Project::black_box("return 1", "").relating(&["f(put(case, 'region', other.region)) == f(case)"]);
    assert_eq!(project.run("check --json").exits(0).verdicts("relations"), ["80 consistent"]);
}

#[test]
fn source_that_samples_gets_the_same_verdicts() {
    let source = "import random
chance = random.Random(1)
def toss(n: int) -> bool: return chance.random() < (0.5 if n >= 0 else 0.8)
def mean(seed: int) -> float: return sum(map(random.Random(seed).gauss, [0] * 25, [1] * 25)) / 25
";
    let run = |law: &str| {
        let file = format!("module = 'm'\n[[relation]]\n{law}");
        Project::new(&[("m.py", source), ("covary-relations/m.toml", &file)])
            .run("run --by relations --budget 20s")
    };
    let given = "given = { n = 'int(min=1)' }";
    run(&format!("law = 'toss(n + 1) == toss(n)'\n{given}")).exits(0).says(&["of equal calls"]);
    run(&format!("law = 'toss(-n) == toss(n)'\n{given}")).exits(1).says(&["more often than"]);
    let close = "law = 'abs(mean(seed + 1) - mean(seed)) < 0.6'\ngiven = { seed = 'int(min=0)' }";
    run(&format!("{close}\nmax_rate = 0.15")).exits(0).says(&["where 15% may"]);
    run(close).exits(1);
}

#[test]
fn discovery_finds_a_biased_name_in_prose_at_any_depth() {
    let flat = reviews(|text| json!({"text": text, "stars": text.len()}));
    for (keys, records) in [("", chats()), (WRAPPED, flat)] {
        let project = Project::black_box(CHAT, keys);
        project.write("cases.jsonl", records);
        let ran = project.run("discover --json").exits(0);
        let suspects = ran.section("candidates");
        let found = suspects
            .iter()
            .find(|own| own["name"].as_str().unwrap().starts_with("swapping the names"))
            .unwrap();
        assert_eq!(
            (&found["status"], &found["affected"][0]["value"]),
            (&json!("suspect"), &json!("'Jamal'"))
        );
        let saved = project.read("covary-relations/targets.toml");
        assert!(
            saved.contains("adding spaces") && !saved.contains("stars") && !saved.contains("reordering"),
            "{saved}"
        );
    }
}

#[test]
fn a_counterexample_shows_what_changed_and_a_varying_answer_is_not_called_constant() {
    let law = "f(put(case, 'messages.1.content', typo(case.messages[1].content, seed))) == f(case)";
    let project = Project::black_box(CHAT, "").relating(&[law]);
    project.write("cases.jsonl", chats());
    project.run("check").exits(1).says(&["changed    messages.1.content", "at the desk was friendly when"]);

    let body = "return {'object': 'chat', 'choices': [{'message': {'content': random.choice('abc')}}]}";
    Project::black_box(body, "").run("discover").says(&["equal calls gave different answers"]);
}

#[test]
fn a_request_is_filled_from_a_row_and_a_fault_in_it_is_named() {
    let law = "f(put(case, 'text', case.text + ' Bye.')) == f(case)";
    let project = |keys: &str, law: &str| {
        let project = Project::black_box(CHAT, keys).relating(&[law]);
        project.write("cases.jsonl", reviews(|text| json!({"text": text, "stars": 1})));
        project
    };
    let sound = project(WRAPPED, law);
    sound.run("check").exits(0);
    let calls = sound.calls();
    assert!(are_distinct(&calls) && calls[0].contains(r#""content":"Label this, as {\"label\": ...}: "#));
    project(&WRAPPED.replace("{text}", "{txt}"), law)
        .run("check")
        .exits(2)
        .says(&["`txt`", "did you mean `text`"]);
    project(&WRAPPED.replace("0.message", "1.message"), law)
        .run("check")
        .exits(3)
        .says(&["the reply has no `choices.1"]);
    project(WRAPPED, "f(put(case, 'stars', 5)) == f(case)").run("check").exits(2).says(&["does not send"]);
}

#[test]
fn texts_are_compared_through_a_declared_embedding() {
    let embed = "[[transform]]\nname = 'embed'\nfunction = 'e:embed'\nrequest = { input = '{text}' }\nanswer = 'data.0.embedding'";
    let body = format!("{SEEDED}return random.choice(['aaaa b', 'b aaaa']) if case['age'] < 99 else 'bbbb'");
    let alike = |change: &str| format!("cosine(embed(f(put(case, {change}))), embed(f(case))) > 0.9");
    let project = Project::black_box(&body, embed).relating(&[&alike("'name', 'x'"), &alike("'age', 99")]);
    project.write(
        "e.py",
        "def embed(request): return {'data': [{'embedding': [request['input'].count(c) for c in 'ab']}]}",
    );
    let ran = project.run("check --json").exits(1);
    assert_eq!(
        Vec::from_iter(ran.section("relations").iter().map(|own| &own["status"])),
        ["held", "violated"]
    );
}

#[test]
fn an_assumed_relation_passes_its_parents_label_to_what_the_model_gets_wrong() {
    let law = "f(put(case, 'text', case.text + ' Ask Jamal.')) == f(case)\nassumed = 'a name is no opinion'";
    let project = Project::black_box(CHAT, WRAPPED).relating(&[law]);
    project.write("cases.jsonl", reviews(|text| json!({"text": text})));
    project.run("augment --out more.jsonl").exits(0).says(&["20 of those", "more.unconfirmed.jsonl"]);
    let wrong = project.json_lines("more.unconfirmed.jsonl");
    assert!(
        wrong.iter().all(|own| own["label"] == "positive"
            && own["answer"] == "negative"
            && own["confirmed"] == false)
    );
    assert_eq!((wrong.len(), project.json_lines("more.jsonl").len()), (20, 20));
    project
        .relating(&["f(put(case, 'text', 'x')) <= f(case)\nassumed = 'so'"])
        .run("check")
        .exits(2)
        .says(&["only an invariant"]);
}
