use serde_json::{Value as Json, json};

use crate::support::Project;

const TOLL: &str = "
def toll(km: int) -> int:
    if km == 4242:
        return km + km
    if km < 0:
        return 2 * km
    return km * 2
";
const LAWS: [&str; 2] = ["toll(km + 1) == toll(km) + 2", "toll(-km) == -toll(km)"];

#[test]
fn check_replays_the_smallest_suite_before_its_own_trials() {
    let project = Project::with_laws(TOLL, &LAWS);
    let (plain, saved) = (project.run("check --json"), project.read("covary-relations/m.toml"));
    let ran = project.run("adequacy --json --criterion branch -k 2").exits(0);
    let groups = ran.json["suite"]["groups"].as_array().unwrap();
    assert_eq!((groups.len(), &ran.criterion("branch")["score"]), (6, &json!(1.0)));
    assert!(groups.contains(
        &json!({ "input": "toll(4242)", "relation": ran.relation(LAWS[0])["id"], "inputs": { "km": 4242 } })
    ));
    assert_eq!(project.read("covary-relations/m.toml"), saved);
    let replaying = project.run("check --json").exits(0);
    assert_eq!(
        (&replaying.relation(LAWS[0])["replayed"], &replaying.relation(LAWS[0])["trials"]),
        (&json!(3), &plain.relation(LAWS[0])["trials"])
    );

    // The source no longer shows the constant, so only the suite knows the input.
    project
        .write("m.py", TOLL.replace("km == 4242", "km * km == 17994564 and km > 0").replace("km + km", "km"));
    assert_eq!(
        project.run("check --json").exits(1).relation(LAWS[1])["counterexample"]["inputs"]["km"]
            .as_i64()
            .map(i64::abs),
        Some(4242)
    );
    std::fs::remove_dir_all(project.folder.join(".covary")).unwrap();
    project.run("check").exits(0);

    project.write("m.py", TOLL);
    assert_eq!(
        project.run("adequacy --json --criterion branch -k 2 --reach 0.5").json["suite"]["groups"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn the_study_judges_suites_and_their_random_twins_by_the_mutants_that_mutate_detects() {
    let project = Project::with_laws(TOLL, &LAWS);
    let ran = project.run("adequacy --json --study --criterion branch").exits(0);
    ran.fits_schema();
    let (study, mutated) = (&ran.json["study"], project.run("mutate --json"));
    let series = study["series"].as_array().unwrap();
    assert_eq!(
        series.iter().map(|one| one["k"].as_str().unwrap()).collect::<Vec<_>>(),
        ["1", "2", "3", "4", "all"]
    );
    assert_eq!(
        series.iter().map(|one| one["complete"]["groups"].as_f64().unwrap().round()).collect::<Vec<_>>(),
        [3.0, 6.0, 6.0, 6.0, 6.0]
    );
    assert!(
        series
            .iter()
            .flat_map(|one| one["intervals"].as_array().unwrap())
            .all(|level| level["suites"] == 100)
    );

    let (all, is_rare) = (&series[4], |mutant: &Json| mutant["line"] == 4 && mutant["replacement"] == "-");
    for (id, rate) in
        study["mutants"].as_array().unwrap().iter().zip(all["detection_rates"].as_array().unwrap())
    {
        let mutant = mutated.section("mutants").iter().find(|mutant| mutant["id"] == *id).unwrap();
        let is_detected = ["killed", "crashed"].contains(&mutant["relations"]["status"].as_str().unwrap());
        assert!(is_detected || *rate == 0.0, "{mutant}");
        assert!(!is_rare(mutant) || *rate == 1.0, "{mutant}");
    }
    assert!(mutated.section("mutants").iter().any(is_rare));
    let value = |estimate: &Json, end: &str| estimate[end].as_f64().unwrap();
    assert!(
        value(&all["complete"]["difference"], "low") > 0.0
            && all["complete"]["effect_size"].as_f64().unwrap() > 0.8,
        "{all}"
    );
    assert!(value(&all["partial_correlation"], "low") > 0.0, "{all}");

    assert_eq!(study["plots"], json!([".covary/study/branch.svg"]));
    let parse = "import sys, xml.dom.minidom as m; assert len(m.parse(sys.argv[1]).getElementsByTagName('polyline')) == 15";
    assert!(
        std::process::Command::new(&project.python)
            .args(["-c", parse])
            .arg(project.folder.join(".covary/study/branch.svg"))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(project.run("adequacy --json --study --criterion branch --jobs 1").json["study"], *study);
    project.run("adequacy --study").exits(0).says(&["by random suites", "A12", "io-ctf", ".covary/study/"]);
}
