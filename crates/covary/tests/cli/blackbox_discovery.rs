use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::blackbox_support::people;
use crate::support::{Project, Ran, python};

fn effects(ran: &Ran, target: &str) -> Vec<String> {
    let word = |part: &serde_json::Value| part.as_str().map(|text| format!(" {text}")).unwrap_or_default();
    let fields = ran.target(target)["fields"].as_array().unwrap().iter();
    fields
        .map(|entry| ["field", "value", "effect", "part"].map(|key| word(&entry[key])).concat().trim().into())
        .collect()
}

fn suspects(ran: &Ran) -> Vec<&str> {
    let all = ran.section("candidates").iter().filter(|entry| entry["status"] == "suspect");
    all.map(|entry| entry["name"].as_str().unwrap()).collect()
}

#[test]
fn discovery_says_what_is_ignored_what_moves_the_answer_and_what_nearly_does() {
    let body = "return {'name': case['name'], 'took': random.random(),
        'score': (case['income'] if case['income'] != 1370 else 0) - 9 * case['age'] + 50 * (case['region'] == 'north')}";
    let project = Project::black_box(body, "");
    project.write("cases.jsonl", people(60));
    let ran = project.run("discover --json").exits(0).says(&["different values of `took`"]);
    ran.fits_schema();
    let expected = [
        "name ignored",
        "income moves score",
        "age lowers score",
        "region 'south' lowers score",
        "region 'north' raises score",
        "region 'east' lowers score",
    ];
    assert_eq!(effects(&ran, "f"), expected);
    assert_eq!(suspects(&ran), ["raising income never lowers score"]);
    let suspect = &ran.section("candidates")[0];
    assert_eq!(suspect["counterexample"]["inputs"]["other"]["income"], 1370);
    project
        .run(&format!("explain {}", suspect["id"].as_str().unwrap()))
        .exits(0)
        .says(&["put(case, 'income', 1370)"]);
    ran.admits(&[
        "f(put(case, 'name', other.name)).score == f(case).score",
        "f(put(case, 'age', other.age)).score <= f(case).score",
    ]);

    let saved = project.read("covary-relations/targets.toml");
    project.run("check --seed 5").exits(0);
    project.run("discover --seed 5").exits(0);
    assert_eq!(project.read("covary-relations/targets.toml"), saved);
}

#[test]
fn a_field_that_rarely_matters_is_a_suspect_whatever_the_jobs() {
    let project =
        Project::black_box("return 'no' if case['income'] < 1500 or case['age'] == 31 else 'yes'", "");
    project.write("cases.jsonl", people(200));
    let ran = project.run("discover --json --jobs 1").exits(0);
    assert_eq!(suspects(&ran), ["changing age does not change the answer"]);
    assert!(effects(&ran, "f").contains(&"income lowers answer == 'no'".to_owned()));
    for folder in ["covary-relations", ".covary"] {
        std::fs::remove_dir_all(project.folder.join(folder)).unwrap();
    }
    assert_eq!(project.run("discover --json --jobs 3").out, ran.out);
}

#[test]
fn nested_sparse_and_textual_inputs_get_relations_that_hold() {
    let project = Project::black_box("return sum(case['cart']['prices']) + (case.get('Extra fee') or 0)", "");
    let record = |n: usize| {
        let fee = ["".into(), ", \"Extra fee\": null".into(), format!(", \"Extra fee\": {n}")];
        format!(
            "{{\"cart\": {{\"prices\": {:?}}}{}}}\n",
            (1..2 + n % 4).map(|at| at * n).collect::<Vec<_>>(),
            fee[n % 3]
        )
    };
    project.write("cases.jsonl", (0..45).map(record).collect::<String>());
    let laws = [
        "f(put(case, 'cart.prices', shuffled(case.cart.prices, seed))) == f(case)",
        "f(put(case, 'Extra fee', other['Extra fee'])) >= f(case)",
    ];
    project.run("discover --json").exits(0).admits(&laws);
    project.run("check --fail-on-undetermined").exits(0);

    let project = Project::black_box("return 'good' in case.lower().split()", "");
    project.write(
        "cases.jsonl",
        (0..30).map(|n| format!("\"day {n} was rather {}\"\n", ["good", "dull"][n % 2])).collect::<String>(),
    );
    project
        .run("discover --json")
        .exits(0)
        .admits(&["f(recase(case, seed)) == f(case)", "f(distract(case, seed)) == f(case)"]);
}

#[test]
fn a_constant_or_a_random_answer_gets_no_relation() {
    for (body, why) in [
        ("return {'ok': True}", "always the same"),
        ("return random.random()", "equal calls gave different answers"),
    ] {
        let project = Project::black_box(body, "");
        project.run("run").exits(3).says(&[why]);
        assert!(!project.folder.join("covary-relations").exists());
    }
}

#[test]
fn adequacy_goes_by_the_fields_of_the_records_and_of_the_answers() {
    let laws = [
        "f(put(case, 'name', 'x')) == f(case)",
        "f(put(case, 'income', 2 * case.income)).score > f(case).score\nwhen = \"case.region != 'east'\"",
    ];
    let project =
        Project::black_box("return {'score': case['income'], 'adult': case['age'] > 30}", "").relating(&laws);
    let ran = project.run("adequacy --json -k 2").exits(0);
    assert_eq!(ran.section("adequacy").len(), 3);
    assert_eq!(ran.unmet("i-choice"), ["case.region == 'east': 1"]);
    assert_eq!(ran.criterion("i-choice")["requirements"], 7);
    assert!(ran.unmet("io-ctf").iter().any(|gap| gap.contains("result.adult == False")));
    project.run("adequacy --criterion branch").exits(2).says(&["a black box has no statements or branches"]);
    let category = "[[category]]\ntarget = 'f'\nname = 'age'\nchoices = { child = 'case.age < 18', adult = 'case.age >= 18' }\n";
    project.write("covary-relations/categories.toml", category);
    assert_eq!(project.run("adequacy --json -k 2").exits(0).unmet("i-choice"), ["age = child: 0"]);
}

struct Served(Child);

impl Served {
    fn start(project: &Project, flags: &[&str]) -> Self {
        let mut command = Command::new(python("full"));
        command.arg(project.folder.join("serve.py")).args(["--port", "0"]).args(flags).stdout(Stdio::piped());
        let mut served = Self(command.spawn().unwrap());
        let url = BufReader::new(served.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        project.write("covary.toml", project.read("covary.toml").replace("http://127.0.0.1:8750/", &url));
        served
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn the_shortcut_in_a_scikit_learn_model_is_exposed_and_its_cure_confirmed() {
    let project = Project::example("shortcut");
    let _served = Served::start(&project, &[]);
    project
        .run("check --trials 100")
        .exits(1)
        .says(&["the application's number does not decide it  (false invariance)"]);
    std::fs::remove_dir_all(project.folder.join("covary-relations")).unwrap();
    let ran = project.run("discover --json --trials 100").exits(0);
    assert_eq!(suspects(&ran), ["changing id does not change approved"]);
    let found = effects(&ran, "assess");
    assert!(
        ["income raises score", "debt lowers score", "channel ignored"]
            .iter()
            .all(|effect| found.contains(&effect.to_string())),
        "{found:?}"
    );

    let project = Project::example("shortcut");
    let _served = Served::start(&project, &["--without-id"]);
    project.run("check --trials 100 --require-both-kinds").exits(0);
}

#[test]
fn clocks_rare_noise_errors_and_crashes_are_not_taken_for_effects() {
    let found = |body: &str| {
        let project = Project::black_box(body, "");
        project.write("cases.jsonl", people(60));
        effects(&project.run("discover --json"), "f").join(", ")
    };
    let plain = "name ignored, income raises s, age ignored, region ignored";
    assert_eq!(found("return {'s': case['income'], 'at': int(time.time())}"), plain);
    assert_eq!(
        found(
            "answer.n = getattr(answer, 'n', 0) + 1; return {'s': case['income'], 'ms': int(answer.n % 131 == 0)}"
        ),
        plain
    );
    assert_eq!(found("return {'s': case['income'] + 0 // (case['income'] + case['age'] - 1031)}"), plain);
    assert!(found("return {'s': case['income']} if case['age'] < 70 else {}").contains("age moves s"));
    let search = "return sorted(range(case['age']), reverse=case['region'] == 'east')";
    assert_eq!(found(search), "name ignored, income ignored, age adds_to, region reorders");
}

#[test]
fn a_label_that_one_record_has_is_tried() {
    let project = Project::black_box("return case['income'] + (case['region'] == 'west')", "");
    project.write("cases.jsonl", people(3000) + &people(1).replace("north", "west"));
    let found = effects(&project.run("discover --json --trials 200").exits(0), "f");
    assert!(found.contains(&"region 'west' raises".to_owned()), "{found:?}");
}
