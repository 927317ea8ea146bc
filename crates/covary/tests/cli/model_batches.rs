use serde_json::{Value as Json, json};

use crate::model_support::*;
use crate::support::{Project, Ran};

fn script() -> Vec<(&'static str, Json)> {
    let merged =
        ruling("MERGE", json!({ "merged": [with(relation(BOTH), json!({ "from": ["A0-1r", "A2-1"] }))] }));
    vec![
        ("A0", relations(&[FALSE])),
        ("A2", relations(&[DOUBLE])),
        ("repair", relations(&[STEP])),
        ("debate", merged),
    ]
}

fn discover(project: &Project, flags: &str) -> Ran {
    let contexts = if flags.contains("--context ") { "" } else { "--context a0,a1,a2" };
    project.run(&format!("discover --json --trials 1000 --model small {contexts} {flags}"))
}

fn requests(project: &Project) -> Vec<Json> {
    project.read("out.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn result(request: &Json) -> Json {
    let body = completion(&reply(&script(), &Asked::of(&request["body"])), "stop");
    json!({ "id": "batch_req_1", "custom_id": request["custom_id"], "response": { "status_code": 200, "body": body }, "error": null })
}

fn lines(values: impl IntoIterator<Item = Json>) -> String {
    values.into_iter().map(|value| format!("{value}\n")).collect()
}

#[test]
fn rounds_of_batches_ask_what_a_server_is_asked_and_end_the_same() {
    let (project, mut rounds, mut written) = (cost(), Vec::new(), Vec::new());
    let mut ran =
        discover(&project, "--judge-model large --batch-out out.jsonl").exits(0).says(&["wrote 4 requests"]);
    while let batch @ [_, ..] = &requests(&project)[..] {
        assert!(
            project.saved(&[STEP, DOUBLE, BOTH]).is_empty()
                && ran.json["model"]["unfinished"] == json!(["m.cost"])
        );
        assert!(batch.iter().all(|line| line["method"] == "POST"
            && line["url"] == "/v1/chat/completions"
            && line["custom_id"].as_str().unwrap().len() <= 64));
        rounds.push(batch.iter().map(|line| Asked::of(&line["body"]).kind()).collect::<Vec<_>>().join(" "));
        written.extend(batch.iter().map(|line| line["body"].to_string()));
        project.write(&format!("in{}.jsonl", rounds.len()), lines(batch.iter().rev().map(result)));
        ran = discover(
            &project,
            &format!("--judge-model large --batch-in in{}.jsonl --batch-out out.jsonl", rounds.len()),
        )
        .exits(0);
    }
    assert_eq!(rounds, ["A0 summary summary A1", "A2", "repair", "debate"]);

    let (other, model) = (cost(), Model::saying(&script()));
    assert_eq!(
        model.discover(&other, "--judge-model large").exits(0).json["candidates"],
        ran.json["candidates"]
    );
    assert_eq!(other.read("covary-relations/m.toml"), project.read("covary-relations/m.toml"));
    let mut sent: Vec<String> = model.log().iter().map(|asked| asked.body.to_string()).collect();
    [&mut sent, &mut written].into_iter().for_each(|bodies| bodies.sort());
    assert_eq!(sent, written);

    // The results alone take another checkout all the way.
    let clone = cost();
    clone.write(
        "all.jsonl",
        (1..=4).map(|round| project.read(&format!("in{round}.jsonl"))).collect::<String>(),
    );
    assert_eq!(
        discover(&clone, "--judge-model large --batch-in all.jsonl").exits(0).statuses(),
        ran.statuses()
    );
    assert_eq!(clone.saved(&[STEP, DOUBLE, BOTH]), [BOTH]);
}

#[test]
fn writing_a_batch_sends_nothing_even_with_a_url() {
    let (project, model) = (cost(), Model::saying(&[]));
    model.discover(&project, "--batch-out out.jsonl --max-requests 3").exits(0);
    assert_eq!((requests(&project).len(), model.log().len()), (3, 0));
}

#[test]
fn results_are_read_as_people_save_them() {
    let project = cost();
    discover(&project, "--context a0 --batch-out out.jsonl").exits(0);
    let one = result(&requests(&project)[0]);
    let utf16: Vec<u8> = format!("\u{feff}{one}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        format!("\u{feff}\r\n{one}\r\n\r\n").into_bytes(),
        utf16,
        format!("{one:#}").into_bytes(),
        json!([one]).to_string().into_bytes(),
    ] {
        project.write("in.jsonl", bytes);
        let ran = discover(&project, "--context a0 --batch-in in.jsonl")
            .exits(0)
            .says(&["1 request still pending", "--batch-out"]);
        assert_eq!(ran.json["model"]["usage"]["completion_tokens"], 10);
        std::fs::remove_dir_all(project.folder.join(".covary/replies")).unwrap();
    }
}

#[test]
fn a_bad_line_is_named_and_the_good_ones_are_kept() {
    let project = cost();
    discover(&project, "--batch-out out.jsonl").exits(0);
    let batch = requests(&project);
    let stranger = with(result(&batch[1]), json!({ "custom_id": "covary-a0-../../../../escape" }));
    project.write("in.jsonl", lines([result(&batch[0]), batch[1].clone(), stranger]) + "{\"custom_id\": ");
    discover(&project, "--batch-in in.jsonl").exits(2).says(&[
        "in.jsonl:2",
        "this is a request",
        "in.jsonl:3",
        "not one that Covary wrote",
        "in.jsonl:4",
        "not JSON",
    ]);
    discover(&project, "--batch-in missing.jsonl").exits(2).says(&["missing.jsonl", "cannot read"]);
    discover(&project, "--batch-in in.jsonl --batch-out ./in.jsonl").exits(2).says(&["would overwrite"]);
    discover(&project, "--batch-out m.py").exits(2).says(&["would overwrite `m.py`"]);
    discover(&project, "--batch-out out.jsonl").exits(0).says(&["wrote 3 requests"]);
    project.write("in.jsonl", lines([result(&batch[0])]));
    discover(&project, "--batch-in in.jsonl --seed 5")
        .exits(0)
        .says(&["1 result in the batch answered no request"]);
}

#[test]
fn a_failed_request_is_asked_again_in_a_form_that_the_service_takes() {
    let project = cost();
    discover(&project, "--context a0,a1 --batch-out out.jsonl").exits(0);
    let batch = requests(&project);
    let refusal = json!({ "status_code": 400, "body": { "error": { "message": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead." } } });
    let expired = json!({ "custom_id": batch[0]["custom_id"], "response": null, "error": { "code": "batch_expired", "message": "it expired" } });
    let refused = batch.iter().map(|request| with(result(request), json!({ "response": refusal })));
    project.write("in.jsonl", lines([expired].into_iter().chain(refused)));
    for _ in 0..2 {
        discover(&project, "--context a0,a1 --batch-in in.jsonl --batch-out out.jsonl")
            .exits(0)
            .says(&["3 requests in `in.jsonl` failed", "line 1 says: it expired"]);
        let again = requests(&project);
        assert_eq!(
            (&again[1]["custom_id"], &again[1]["body"]["max_completion_tokens"]),
            (&batch[1]["custom_id"], &json!(1024))
        );
    }
}
