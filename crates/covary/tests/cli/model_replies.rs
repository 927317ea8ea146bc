use serde_json::{Value as Json, json};

use crate::model_support::*;
use crate::support::Project;

#[test]
fn relations_are_read_from_fences_chatter_and_thoughts() {
    let (project, whole) = (cost(), relations(&[STEP]));
    let bent = format!(
        "[{{'Input Transformation': 'more', 'law': '`{STEP}`', 'given': {{'n': 'int', 'unused': '?'}}, 'when': None,}},]"
    );
    let texts = [
        format!(
            "Sure! Here are {{some}} relations:\n```json\n{whole:#}\n```\nLet me know [if] you need more."
        ),
        format!("<think>Perhaps {}?</think>{whole}", relations(&[FALSE])),
        relation(STEP).to_string(),
        bent,
    ];
    for (seed, text) in texts.into_iter().enumerate() {
        let ran = Model::saying(&[("A0", json!(text))])
            .discover(&project, &format!("--context a0 --seed {seed}"))
            .exits(0);
        assert_eq!(ran.statuses(), "A0-1 admitted", "{text}");
    }
}

#[test]
fn a_reply_that_was_cut_off_gives_its_whole_relations_and_never_half_a_law() {
    let full = relations(&[STEP, DOUBLE]).to_string();
    let cut = full[..full.rfind("\"when\"").unwrap()].to_owned();
    let model = Model::start(move |asked| match asked.kind() {
        "A0" => Answer::raw(200, completion(&cut, "length")),
        _ => Answer::raw(200, completion("Let me see", "length")),
    });
    let ran = model.discover(&cost(), "--context a0").exits(0);
    assert_eq!(ran.statuses(), "A0-1 admitted, A0-2 untranslated");
    assert_eq!((&ran.labelled("A0-2")["law"], &ran.labelled("A0-2")["kind"]), (&json!(""), &Json::Null));
    assert!(ran.json["model"]["bad_replies"][0]["reason"].as_str().unwrap().contains("--reply-tokens"));
}

#[test]
fn a_reply_without_relations_costs_only_its_context() {
    let model = Model::start(|asked| match asked.kind() {
        "A0" => Answer::text("[".repeat(200_000)),
        "A1" => Answer::raw(
            200,
            json!({ "choices": [{ "message": { "content": null, "refusal": "I would rather not." } }] }),
        ),
        "A2" => Answer::text(relations(&[STEP])),
        _ => Answer::text(""),
    });
    let ran = model.discover(&cost(), "").exits(0);
    assert_eq!(ran.statuses(), "A2-1 admitted");
    let kinds: Vec<&Json> =
        ran.json["model"]["bad_replies"].as_array().unwrap().iter().map(|bad| &bad["request"]).collect();
    assert_eq!(kinds, ["summary", "a0", "a1"]);
}

#[test]
fn a_faulty_law_goes_back_once_with_the_error_or_the_counterexample() {
    let repaired = |id: &str, law: &str| with(relation(law), json!({ "id": id }));
    let repairs = json!([
        repaired("A0-3", STEP),
        repaired("A0-1", DOUBLE),
        repaired("A0-2", "price(n) == cost(n)"),
        repaired("A0-4", "cost(n + 1) < cost(n)")
    ]);
    let first =
        relations(&["cost(2 * n == 2", "costs(n + 1) > cost(n)", FALSE, "cost(n + 1) == cost(n)", BOTH]);
    let (project, model) = (cost(), Model::saying(&[("A0", first), ("repair", repairs)]));
    let ran = model.discover(&project, "--context a0").exits(0);
    assert_eq!(
        ran.statuses(),
        "A0-1 admitted, A0-2 untranslated, A0-3 rejected, A0-3r admitted, A0-4 rejected, A0-4r rejected, A0-5 admitted"
    );
    let [repair] = &model.asked("repair")[..] else { panic!("{:?}", model.log()) };
    for part in
        ["syntax error", "unknown function `costs`; did you mean `cost`?", "cost(7) = 26; expected 25"]
    {
        assert!(repair.user().contains(part), "no {part} in {}", repair.user());
    }
    assert!(!repair.user().contains(BOTH) && !repair.user().contains("Three for each"));
    assert_eq!(ran.labelled("A0-3r")["lineage"]["parents"], json!([ran.labelled("A0-3")["id"]]));
    assert_eq!(ran.labelled("A0-2")["unconfirmed"], true);
    project
        .run(&format!("explain {}", ran.labelled("A0-1")["id"].as_str().unwrap()))
        .says(&["first try  cost(2 * n == 2", "syntax error"]);
}

#[test]
fn laws_that_cannot_fail_are_not_admitted() {
    let laws = [
        "cost(n) == cost(n)",
        "cost(n + 1) < cost(n) or True",
        "cost(n + 1) - cost(n + 1) == cost(n) - cost(n)",
        "cost(n + 1) * 0 == cost(n) * 0",
        "cost(2) == 11",
        "all([cost(k) == cost(n) for k in []])",
        "cost(n + 1) != str(cost(n))",
        "cost(n) != 4",
        "1 == 1",
    ];
    let project = cost();
    let ran = Model::saying(&[("A0", relations(&laws))]).discover(&project, "--context a0").exits(0);
    assert_eq!(ran.proposed().len(), laws.len());
    assert!(!ran.statuses().contains("admitted") && project.saved(&laws).is_empty(), "{}", ran.statuses());
}

#[test]
fn a_law_that_always_turns_yes_into_no_says_something() {
    let project = Project::new(&[("m.py", "def is_code(text: str) -> bool:\n    return text.isdigit()\n")]);
    let law = with(
        relation("is_code(text + 'x') < is_code(text)"),
        json!({ "given": { "text": "str(pattern='[0-9]{1,6}')" } }),
    );
    assert_eq!(
        Model::saying(&[("A0", law)]).discover(&project, "--context a0").exits(0).statuses(),
        "A0-1 admitted"
    );
}

#[test]
fn an_inequality_says_something_and_a_call_without_arguments_owns_no_law() {
    let project = Project::new(&[("m.py", &format!("{COST}def price():\n    return 3\n"))]);
    let laws = ["cost(n + 7) != cost(n)", "cost(n + 7) == cost(n) + 7 * price()"];
    let ran = Model::saying(&[("A0", relations(&laws))]).discover(&project, "--context a0").exits(0);
    assert_eq!(laws.map(|law| &ran.relation(law)["target"]), ["m.cost", "m.cost"]);
}

#[test]
fn the_attack_tries_the_constants_of_the_law_itself() {
    let project = Project::new(&[(
        "m.py",
        &format!("{COST}def words(text: str) -> int:\n    return len(text.split())\n"),
    )]);
    let laws = [
        "cost(n + 1) - cost(n) == 3 and n != 424242",
        "words(text.replace('zebra', ' ') + ' x') == words(text) + 1",
    ];
    let model = Model::start(move |asked| {
        Answer::text(relations(&[laws[usize::from(asked.user().contains("words"))]]))
    });
    let ran = model.discover(&project, "--context a0").exits(0);
    assert!(
        ran.proposed().len() == 2 && ran.proposed().iter().all(|entry| entry["counterexample"].is_object()),
        "{}",
        ran.statuses()
    );
}

#[test]
fn a_law_that_fails_only_on_a_constant_of_the_source_is_a_suspect_without_a_judge() {
    let project = Project::new(&[("m.py", &COST.replace("3 * n + 5", "0 if n == 48611 else 3 * n + 5"))]);
    let ran = Model::saying(&[("A0", relations(&[STEP]))]).discover(&project, "--context a0").exits(0);
    assert_eq!(ran.statuses(), "A0-1 suspect");
}

#[test]
fn a_target_that_cannot_be_run_keeps_a_specification_that_counts_for_nothing() {
    let project = Project::new(&[
        ("m.py", COST),
        ("ar.py", "import no_such_engine\ndef place(x: float):\n    return x\n"),
    ]);
    let model = Model::start(|asked| {
        Answer::text(if asked.user().contains("place") {
            relations(&["place(x + 1) > place(x)", ""])
        } else {
            relations(&[])
        })
    });
    let ran = model.discover(&project, "--context a0").exits(0);
    assert_eq!(ran.statuses(), "A0-1 undetermined, A0-2 untranslated");
    assert!(
        ran.proposed()
            .iter()
            .all(|entry| entry["unconfirmed"] == true && entry["input_transformation"] == "buy more")
    );
    assert!(
        model.asked("repair").is_empty() && !project.files().iter().any(|file| file.ends_with("ar.toml"))
    );
    project.run("explain").exits(0).says(&[
        "unconfirmed",
        "ar.py:2",
        "buy more",
        "it costs more",
        "no_such_engine",
    ]);
    ran.fits_schema();
}

#[test]
fn a_reply_can_only_become_a_law() {
    let source = format!(
        "import os\n{COST}\ndef wipe(path: str) -> int:\n    open(path, 'w')\n    return 1\n\ndef secret(n: int) -> int:\n    return n\n"
    );
    let project = Project::new(&[("m.py", &source), ("covary.toml", "exclude = ['secret']\n")]);
    let mark = project.folder.join("mark").display().to_string();
    let laws = [
        format!("cost(n) == __import__('os').system('touch \"{mark}\"')"),
        format!("cost(n) == os.system('touch \"{mark}\"')"),
        format!("cost(n); open('{mark}', 'w')"),
        "cost(n).__class__ == cost(n + 1).__class__".into(),
        format!("cost(n + wipe('{mark}')) > cost(n + 0)"),
        "cost(secret(n) + 1) > cost(n)".into(),
        format!("cost(n) == {}1{}", "(".repeat(5000), ")".repeat(5000)),
    ];
    let mut all: Vec<Json> = laws.iter().map(|law| relation(law)).collect();
    let forged = "x\"\n[[relation]]\nlaw = \"cost(n) == 0\"\n\u{1b}[2J";
    all.push(with(relation(STEP), json!({ "name": forged, "rationale": forged })));
    let model = Model::saying(&[("A0", json!(all))]);
    let ran = model.discover(&project, "--context a0 --only cost --allow cost").exits(0);
    assert_eq!(
        ran.proposed().iter().filter(|entry| entry["status"] == "admitted").count(),
        1,
        "{}",
        ran.statuses()
    );
    assert!(ran.labelled("A0-6")["reason"].as_str().unwrap().contains("excluded"));
    assert!(
        !project.folder.join("mark").exists() && !project.read("covary-relations/m.toml").contains('\u{1b}')
    );
    assert_eq!(
        project.run("check --json").exits(0).section("relations").len(),
        ran.section("relations").len()
    );
}

#[test]
fn a_law_may_use_a_receiver_and_belong_to_a_target_in_another_module() {
    let shapes = "class Box:\n    def __init__(self, side: int):\n        self.side = side\n    def area(self) -> int:\n        return self.side ** 2\nclass Disc:\n    def area(self):\n        return 3\n";
    let project = Project::new(&[
        ("m.py", "def unpack(n: int) -> int:\n    return (n - 1) // 4\n"),
        ("shapes.py", shapes),
        ("p.py", "def pack(n: int) -> int:\n    return 4 * n + 1\n"),
    ]);
    let (trip, grown) =
        ("unpack(p.pack(n) + 3) == n", "put(box, 'side', 3 * box.side).area() == 9 * box.area()");
    let model = Model::start(move |asked| {
        Answer::text(relations(&[if asked.user().contains("unpack") { trip } else { grown }]))
    });
    let ran = model.discover(&project, "--context a0 --only unpack --only Box.area").exits(0);
    assert_eq!(ran.statuses(), "A0-1 admitted, A0-1 admitted");
    let checked = project.run("check --json").exits(0);
    checked.admits(&[trip, grown]);
    assert_eq!(checked.relation(trip)["target"], "p.pack");
}
