//! The default context, proposed inputs, triage, and models that reason.

use serde_json::{Value as Json, json};

use crate::model_support::{
    Answer, Asked, FALSE, Model, STEP, completion, cost, relation, relations, reply, with,
};
use crate::support::Project;

fn line(model: &Model) -> String {
    format!("discover --json --model small --model-url {}", model.url)
}

fn typed(law: &str, name: &str, ty: &str) -> Json {
    with(relation(law), json!({ "given": [{ "name": name, "type": ty }] }))
}

#[test]
fn the_default_shows_the_source_asks_once_and_leaves_out_what_cannot_be_called() {
    let project = cost();
    project.write("n.py", "def wipe(n: int):\n    open('/x', 'w')\n");
    let model = Model::saying(&[("A3", relations(&[STEP]))]);
    let ran = project.run(&line(&model)).exits(0);
    ran.fits_schema();
    assert_eq!((ran.statuses().as_str(), &ran.labelled("A3-1")["origin"]), ("A3-1 admitted", &json!("a3")));
    let prompt = model.log()[0].user().to_owned();
    for part in
        ["Three for each piece", "return 3 * n + 5", "n: int", "Calls that were made:", "saved already"]
    {
        assert!(prompt.contains(part), "{part} in {prompt}");
    }
    // Saving the law does not change the question.
    project.run(&line(&model)).exits(0);
    assert_eq!((model.log().len(), project.saved(&[STEP])), (1, vec![STEP]));
}

#[test]
fn a_stated_law_is_neither_narrowed_nor_dismissed() {
    let source = "def show(x: float): return f'{x:.4g}'\ndef parse(text: str): return float(text)\n\
                  def half(n: int):\n    if n % 7 == 3: raise ValueError(n)\n    return n // 2\n";
    let bound = "abs(parse(show(x)) - x) <= 0.01 * x";
    let model = Model::start(move |asked| {
        let laws = match asked.kind() {
            "A3" if asked.user().contains("Method: m.show") => {
                vec![typed(bound, "x", "float(min=1.0, max=1e6)")]
            }
            "A3" if asked.user().contains("Method: m.half") => {
                vec![relation("half(n + 2) == half(n) + 1"), typed("0 <= half(n) <= n", "n", "int(min=0)")]
            }
            _ => vec![],
        };
        Answer::text(json!({ "relations": laws }))
    });
    let project = Project::new(&[("m.py", source)]);
    let ran = project.run(&line(&model)).exits(0);
    let status = |law: &str| ran.proposed().iter().find(|own| own["law"] == law).unwrap()["status"].clone();
    assert_eq!([status(bound), status("0 <= half(n) <= n")], ["admitted", "admitted"]);
    assert_ne!(status("half(n + 2) == half(n) + 1"), "admitted");
}

#[test]
fn its_inputs_reach_a_hard_format_and_name_nothing_that_a_law_could_not() {
    let source = r#"
import zlib
class Bad(Exception): pass
def read(text: str):
    if zlib.crc32(text[:6].encode()) != zlib.crc32(bytes(reversed(b":1v.qZ"))): raise Bad(text)
    return text[6:].split("=")[1]
"#;
    let inputs = json!(["read('Zq.v1:a=1')", "read('Zq.v1:a')", "read(os.getcwd())", "read('no')"]);
    let model = Model::saying(&[("A3", json!({ "relations": [], "inputs": inputs }))]);
    let ran = Project::new(&[("m.py", source)]).run(&line(&model)).exits(0);
    let suspects = Vec::from_iter(ran.section("candidates").iter().filter(|own| own["status"] == "suspect"));
    assert!(suspects.len() == 1 && suspects[0]["name"] == "it lets no IndexError escape", "{suspects:#?}");
    assert_eq!(ran.section("targets")[0]["callable"], true);
}

#[test]
fn a_suspect_that_the_judge_holds_to_be_intended_sinks_and_says_whose_opinion_that_is() {
    let source = "def always(n: int):\n    if n is None: total = 0\n    return total\n\
                  def sign(n: int) -> str:\n    if n > 0: return '+'\n";
    let model = Model::start(|asked| match asked.kind() {
        "triage" => {
            let intended = asked.user().contains("m.always");
            Answer::text(
                json!({ "opinions": [{ "id": "S1", "reason": "so the docs say", "intended": intended }] }),
            )
        }
        _ => Answer::text(reply(&[], asked)),
    });
    let project = Project::new(&[("m.py", source)]);
    assert_eq!(project.run("discover --json").section("candidates")[0]["target"], "m.always");
    let ran = project.run(&line(&model)).exits(0);
    let [first, second, ..] = ran.section("candidates") else { panic!() };
    assert_eq!((&first["target"], &second["opinion"]["intended"]), (&json!("m.sign"), &json!(true)));
    assert!(second["reason"].as_str().unwrap().contains("In a language model's opinion, this is intended"));
}

fn reasoning(asked: &Asked) -> Json {
    let has_room = asked.body["max_tokens"].as_u64() > Some(5000);
    if has_room { completion(&relations(&[STEP]).to_string(), "stop") } else { completion("", "length") }
}

#[test]
fn a_model_that_reasons_gets_room_unless_the_user_has_set_a_limit() {
    let model = Model::start(|asked| Answer::raw(200, reasoning(asked)));
    let project = cost();
    project.run(&format!("{} --reply-tokens 100", line(&model))).exits(3).says(&["on reasoning"]);
    assert_eq!(project.run(&line(&model)).exits(0).statuses(), "A3-1 admitted");
    assert_eq!(model.log().len(), 3);
}

/// The number of rounds, and what each showed.
fn rounds(project: &Project, answer: impl Fn(&Asked) -> Json) -> Vec<String> {
    let mut shown = Vec::new();
    let mut results = "";
    loop {
        shown.push(
            project.run(&format!("discover --json --model small --batch-out out.jsonl {results}")).statuses(),
        );
        let result = |line: &str| {
            let request: Json = serde_json::from_str(line).unwrap();
            with(json!({ "custom_id": request["custom_id"] }), answer(&Asked::of(&request["body"])))
                .to_string()
                + "\n"
        };
        let text = String::from_iter(project.read("out.jsonl").lines().map(result));
        if text.is_empty() || shown.len() > 6 {
            return shown;
        }
        project.write("in.jsonl", text);
        results = "--batch-in in.jsonl";
    }
}

#[test]
fn each_round_shows_the_verdicts_so_far_and_every_loop_ends() {
    let replies = [("A3", relations(&[STEP, FALSE]))];
    let answered =
        |asked: &Asked| json!({ "response": { "body": completion(&reply(&replies, asked), "stop") } });
    assert_eq!(
        rounds(&cost(), answered),
        ["", "A3-1 admitted, A3-2 rejected", "A3-1 admitted, A3-2 rejected"]
    );
    assert_eq!(
        rounds(&cost(), |asked| json!({ "response": { "body": reasoning(asked) } })),
        ["", "", "A3-1 admitted"]
    );
    let failing = |message: &'static str| move |_: &Asked| json!({ "response": null, "error": { "code": "x", "message": message } });
    assert_eq!(rounds(&cost(), failing("over the context length")).len(), 2);
    assert_eq!(rounds(&cost(), failing("the batch expired")).len(), 4);
}

#[test]
fn no_prompt_outgrows_the_window() {
    let long = |number: usize| {
        with(
            relation(&format!("cost(n + {number}) == cost(n){}", " + 1".repeat(200))),
            json!({ "name": "word ".repeat(200) }),
        )
    };
    let many = json!({ "relations": Vec::from_iter((1..=10).map(long)) });
    let model = Model::saying(&[("A0", many.clone()), ("A1", many)]);
    model.discover(&cost(), "--context a0,a1");
    let size = |asked: &Asked| {
        asked.body["messages"]
            .as_array()
            .unwrap()
            .iter()
            .map(|own| own["content"].as_str().unwrap().len())
            .sum::<usize>()
    };
    assert!(model.asked("debate").len() == 1 && model.log().iter().all(|own| size(own) <= 3 * 4096));
}
