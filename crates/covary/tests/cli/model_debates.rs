use serde_json::{Value as Json, json};

use crate::model_support::*;
use crate::support::Project;

const ALL: [&str; 4] = [STEP, DOUBLE, BOTH, FALSE];

fn debating(more: &[(&'static str, Json)]) -> Model {
    Model::saying(
        &[more, &[("A0", relations(&[FALSE])), ("A1", relations(&[STEP])), ("A2", relations(&[DOUBLE]))]]
            .concat(),
    )
}

fn merging(law: &str) -> Json {
    ruling("MERGE", json!({ "merged": [with(relation(law), json!({ "from": ["A1-1", "A2-1", "A0-1"] }))] }))
}

fn marks(id: &str, validity: [u8; 4]) -> Json {
    json!({ "id": id, "validity": validity, "testability": [2, 2, 2, 2], "specificity": [1, 0, 0, 0] })
}

#[test]
fn keep_best_saves_only_what_the_judge_keeps_and_the_judge_sees_what_execution_found() {
    let fields = json!({
        "keep": ["A2-1"], "assessments": [{ "source": "A0", "assessment": "off by one" }],
        "contradictions": ["A0-1 and A1-1 disagree"], "scores": [marks("A2-1", [2, 2, 1, 1])],
    });
    let (project, model, judge) =
        (cost(), debating(&[]), Model::saying(&[("debate", ruling("KEEP_BEST", fields))]));
    let ran = model.discover(&project, &format!("--judge-model large --judge-url {}", judge.url)).exits(0);
    assert_eq!(ran.statuses(), "A0-1 rejected, A1-1 redundant, A2-1 admitted");
    assert_eq!(project.saved(&ALL), [DOUBLE]);
    assert_eq!(
        ran.labelled("A2-1")["rubric"],
        json!({ "validity": 1.5, "testability": 2.0, "domain_specificity": 0.25 })
    );
    assert_eq!(
        (&ran.labelled("A2-1")["origin"], &ran.labelled("A2-1")["id"]),
        (&json!("a2"), &ran.relation(DOUBLE)["id"])
    );

    let [debate] = &judge.log()[..] else { panic!("{:?}", judge.log()) };
    assert!(debate.body["model"] == "large" && model.asked("debate").is_empty());
    for part in ["Three for each piece", "CONFIRMED", "REFUTED on most inputs", "cost(0) = 5", "cost(7) = 26"]
    {
        assert!(debate.user().contains(part), "no {part} in {}", debate.user());
    }
    // The lineage outlasts commands that use no model.
    project.run("discover --trials 1000").exits(0);
    project.run("check").exits(0);
    let id = ran.relation(DOUBLE)["id"].as_str().unwrap();
    project.run(&format!("explain {id}")).exits(0).says(&[
        "proposed by small in context A2",
        "pieces are not free",
        "a model's opinion",
        "KEEP_BEST, won by A2",
        "off by one",
        "A0-1 and A1-1 disagree",
        "so I rule",
    ]);
    assert_eq!(
        project.run(&format!("explain {id} --json")).json["model"]["debates"][0]["kept"],
        json!(["A2-1"])
    );
}

#[test]
fn a_judge_cannot_admit_what_execution_refutes() {
    let project = cost();
    let ran = debating(&[("debate", ruling("KEEP_BEST", json!({ "keep": ["A0-1", "B7"] })))])
        .discover(&project, "")
        .exits(0);
    assert_eq!(ran.statuses(), "A0-1 rejected, A1-1 redundant, A2-1 redundant");
    assert!(project.saved(&ALL).is_empty());
}

#[test]
fn a_merged_relation_goes_through_the_gate_and_names_its_parents() {
    let project = cost();
    let ran = debating(&[("debate", merging(BOTH))]).discover(&project, "").exits(0);
    assert_eq!(ran.statuses(), "A0-1 rejected, A1-1 redundant, A2-1 redundant, M1 admitted");
    assert_eq!(project.saved(&ALL), [BOTH]);
    let merged = ran.labelled("M1");
    assert!(merged["origin"] == "merged" && merged["trials"]["consistent"].as_u64().unwrap() >= 700);
    assert_eq!(
        merged["lineage"]["parents"],
        json!(["A0-1", "A1-1", "A2-1"].map(|label| &ran.labelled(label)["id"]))
    );
    project.run(&format!("explain {}", merged["id"].as_str().unwrap())).says(&[
        "merged by small",
        "A0-1, A1-1, A2-1",
        STEP,
        DOUBLE,
        "MERGE",
    ]);
}

#[test]
fn a_false_merge_goes_back_to_the_judge_once_and_then_gives_back_its_confirmed_parts() {
    let (project, model) = (cost(), debating(&[("debate", merging("cost(2 * n + 7) == 2 * cost(n)"))]));
    let ran = model.discover(&project, "--judge-model large").exits(0);
    assert_eq!(ran.statuses(), "A0-1 rejected, A1-1 admitted, A2-1 admitted, M1 rejected");
    assert_eq!(project.saved(&ALL), [STEP, DOUBLE]);
    let models: Vec<Json> = model.asked("repair").iter().map(|asked| asked.body["model"].clone()).collect();
    assert_eq!(models, ["small", "large"]);
}

#[test]
fn discard_all_saves_nothing_of_the_models() {
    let project = cost();
    let ran = debating(&[("debate", ruling("DISCARD_ALL", json!({ "keep": ["A1-1"] })))])
        .discover(&project, "")
        .exits(0);
    assert_eq!(ran.statuses(), "A0-1 rejected, A1-1 rejected, A2-1 rejected");
    assert!(project.saved(&ALL).is_empty() && !ran.section("relations").is_empty());
    assert_eq!(ran.json["model"]["debates"][0]["source"], Json::Null);
}

#[test]
fn without_a_usable_ruling_or_a_second_context_the_gate_alone_decides() {
    for verdict in [
        json!("I cannot decide."),
        ruling("KEEP_ALL", json!({})),
        ruling("MERGE", json!({ "merged": [] })),
        json!(r#"{"decision": "KEEP_BEST", "source": "A1", "ke"#),
        ruling("KEEP_BEST", json!({ "source": "A9", "keep": ["X"] })),
    ] {
        let ran = debating(&[("debate", verdict)]).discover(&cost(), "").exits(0);
        assert_eq!(ran.statuses(), "A0-1 rejected, A1-1 admitted, A2-1 admitted");
        assert_eq!(ran.json["model"]["bad_replies"][0]["request"], "debate");
    }
    let model = Model::saying(&[("A1", relations(&[STEP, DOUBLE, STEP]))]);
    assert_eq!(
        model.discover(&cost(), "").exits(0).statuses(),
        "A1-1 admitted, A1-2 admitted, A1-3 redundant"
    );
    assert!(model.asked("debate").is_empty());
}

#[test]
fn a_refuted_law_that_the_judge_holds_to_be_intended_is_a_suspect_even_if_its_author_gave_it_up() {
    let project = Project::new(&[("m.py", &COST.replace("3 * n + 5", "3 * n + (5 if n < 50 else 4)"))]);
    let narrowed = with(
        relation(DOUBLE),
        json!({ "id": "A1-1", "given": [{ "name": "n", "type": "int(min=0, max=24)" }] }),
    );
    let verdict = ruling("KEEP_BEST", json!({ "keep": "A1-1, B2", "intended": ["A1-1", "A1-1r"] }));
    let model = Model::saying(&[
        ("A0", relations(&[FALSE])),
        ("A1", relations(&[DOUBLE])),
        ("repair", json!({ "relations": [narrowed] })),
        ("debate", verdict),
    ]);
    let ran = model.discover(&project, "").exits(0);
    assert!(ran.statuses().contains("A1-1 suspect, A1-1r admitted"), "{}", ran.statuses());
    assert_eq!(ran.json["model"]["debates"][0]["source"], "a1");
    let suspect = ran.labelled("A1-1");
    assert_eq!((&suspect["rank"], &suspect["counterexample"]["inputs"]), (&json!(1), &json!({ "n": 25 })));
    project.run("explain").says(&["holds this law to be intended", "cost(25)"]);

    project.write(
        "covary-relations/retired.toml",
        format!("version = 1\nmodule = \"m\"\n[[relation]]\nlaw = \"{DOUBLE}\"\nignore = \"bulk rate\"\n"),
    );
    assert_eq!(model.discover(&project, "").exits(0).labelled("A1-1")["status"], "redundant");
}

#[test]
fn the_measures_are_those_worked_out_by_hand() {
    let one = |law: &str, source: &str, change: &str, expect: &str, more: Json| {
        with(
            with(
                relation(law),
                json!({ "source": source, "input_transformation": change, "output_relation": expect }),
            ),
            more,
        )
    };
    // Transformations are 4, 9, 10, 9 and 20 characters long, and relations 12, 10, 11, 5 and 15.
    let a0 = [
        one(FALSE, "A0", "more", "twenty above", json!({ "name": "" })),
        one(STEP, "A0", "add seven", "rises by x", json!({ "rationale": "Add seven." })),
        one("cost(n + 7) = 1", "signature", "Add  seven.", "Rises by X.", json!({})),
        one(STEP, "A0", "add seven", "rises", json!({ "target_class": "" })),
    ];
    let a2 = [one(DOUBLE, "A2", "double the order too", "nearly doubles!", json!({}))];
    let repair = json!({ "relations": [with(relation(BOTH), json!({ "id": "A0-3" }))] });
    let scores = [
        marks("A0-1", [0, 0, 0, 0]),
        marks("A0-2", [2, 2, 2, 0]),
        marks("A2-1", [2, 2, 2, 2]),
        marks("A0-4", [3, 0, 0, 0]),
    ];
    let verdict = ruling(
        "KEEP_BEST",
        json!({ "keep": ["A2-1", "A0-2"], "redundancies": ["A0-2, A0-4"], "contradictions": ["None"], "scores": scores }),
    );
    let (project, model) = (
        cost(),
        Model::saying(&[("A0", json!(a0)), ("A2", json!(a2)), ("repair", repair), ("debate", verdict)]),
    );
    let report = model.discover(&project, "").exits(0).json["model"].clone();

    // The 10th percentile of five values lies 0.4 of the way from the least to the next.
    assert_eq!((&report["least_transformation"], &report["least_relation"]), (&json!(6.0), &json!(7.0)));
    let rounded = |set: &Json| {
        with(
            set.clone(),
            json!({ "structural_validity": (set["structural_validity"].as_f64().unwrap() * 24.0).round() }),
        )
    };
    assert_eq!(
        rounded(&report["measures"][0]),
        json!({
            "set": "a0", "relations": 4, "repositories": 1, "classes": 1, "methods": 1,
            "structural_validity": 17.0, "criteria": [0.5, 0.75, 0.75, 0.75, 0.75, 0.75],
            "exact_duplicate_rate": 0.25, "near_duplicate_rate": 0.5, "unique_rate": 0.75,
            "transformation_length": { "mean": 8.0, "median": 9.0 }, "relation_length": { "mean": 9.5, "median": 10.5 },
            "rubric": { "validity": 0.75, "testability": 2.0, "domain_specificity": 0.25 },
            "ran": 0.75, "admitted": 0.5, "admitted_after_repair": 0.75,
        })
    );
    assert_eq!(
        (&report["measures"][1]["relations"], &report["measures"][1]["admitted"]),
        (&json!(0), &Json::Null)
    );
    assert_eq!(report["measures"][2]["structural_validity"], 1.0);
    let refined = rounded(&report["measures"][3]);
    assert_eq!(
        [
            &refined["relations"],
            &refined["structural_validity"],
            &refined["admitted"],
            &refined["rubric"]["validity"]
        ],
        [&json!(2), &json!(22.0), &json!(1.0), &json!(1.75)]
    );
    assert_eq!(
        report["debate_measures"],
        json!({
            "debates": 1, "with_contradictions": 0.0, "with_redundancies": 1.0, "with_neither": 0.0,
            "decisions": { "keep_best": 1, "merge": 0, "discard_all": 0 }, "winning_sources": { "a0": 0, "a1": 0, "a2": 1, "a3": 0 },
        })
    );
    assert_eq!(
        report["usage"],
        json!({ "requests": 7, "cached": 0, "pending": 0, "prompt_tokens": 700, "completion_tokens": 70 })
    );

    let shown = project.run(&model.line("")).exits(0).out.split_whitespace().collect::<Vec<_>>().join(" ");
    for row in [
        "A0 A1 A2 refined",
        "admitted by execution 50% - 100% 100%",
        "structural validity 0.71 - 1.00 0.92",
        "near duplicates 50% - 0% 0%",
        "100% with redundancies",
        "KEEP_BEST 1",
    ] {
        assert!(shown.contains(row), "no `{row}` in {shown}");
    }
}
