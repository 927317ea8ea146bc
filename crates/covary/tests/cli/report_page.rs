use std::process::Command;

use serde_json::{Value as Json, json};

use crate::model_support::{DOUBLE, Model, STEP, cost, relations, ruling};
use crate::report_formats::{HOSTILE, troubled};
use crate::support::{Project, provided, python, repository};

/// Runs a function of `browser.py` on the page, in Chromium.
#[track_caller]
fn browse(project: &Project, page: &str, scenario: &str) {
    let mut command = Command::new(python("full"));
    command.arg(repository().join("crates/covary/tests/cli/browser.py")).arg(provided("chromium"));
    let output = command.arg(project.folder.join(page)).args([scenario, HOSTILE]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_page_that_run_writes_works_offline_by_keyboard_and_with_many_mutants() {
    let (project, ran) = troubled();
    browse(&project, ".covary/report.html", "everyday");

    let (mut large, copy) = (ran.json.clone(), |(number, mutant): (usize, &Json)| {
        let mut own = mutant.clone();
        own["id"] = json!(format!("{number:010}"));
        own
    });
    large["mutants"] = ran.mutants().iter().cycle().take(20_000).enumerate().map(copy).collect();
    project.write("large.json", large.to_string());
    project.run("report large.json --out large.html").exits(0);
    browse(&project, "large.html", "large");
}

#[test]
fn the_page_shows_debates_and_the_studys_plots() {
    let decision = ruling("KEEP_BEST", json!({ "keep": ["A2-1"], "contradictions": [HOSTILE] }));
    let model =
        Model::saying(&[("A1", relations(&[STEP])), ("A2", relations(&[DOUBLE])), ("debate", decision)]);
    let project = cost();
    model.discover(&project, "").exits(0);
    project.run("adequacy --study --criterion statement").exits(0);
    project.run("report --out page.html").exits(0);
    browse(&project, "page.html", "research");
}

#[test]
fn the_page_copies_counts_searches_and_goes_back_and_fits_a_phone() {
    let project = Project::new(&[("shop.py", include_str!("../../../../examples/shop/shop.py"))]);
    project.run("run").exits(0);
    browse(&project, ".covary/report.html", "shop");
}

#[test]
fn the_page_shows_the_families_of_an_audit() {
    let table = "family,expect,source,follow_up\ngreeting,invariant,yes,no\nincome,increase,1,2\n";
    let project = Project::new(&[("r.csv", table)]);
    project.write("audit.json", project.run("audit r.csv --json").exits(1).out);
    project.run("report audit.json --out page.html").exits(0);
    browse(&project, "page.html", "families");
}
