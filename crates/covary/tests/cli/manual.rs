//! The tutorial and the cookbook, followed as a reader would.
//!
//! A block that starts with a file's name in a comment is that file, and a `diff` block edits one. In a `console` block, each
//! command must print the lines under it, in their order.

use std::path::Path;
use std::process::Command;

use crate::support::{Project, Ran, copy, dotnet, python, repository};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join("docs").join(name)).unwrap()
}

fn shell(project: &Project, line: &str) -> Ran {
    let (covary, python) = (Path::new(env!("CARGO_BIN_EXE_covary")), python("full"));
    let (tools, interpreters) = (covary.parent().unwrap(), python.parent().unwrap());
    let path = format!("{}:{}:{}", tools.display(), interpreters.display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("bash");
    command.args(["-ec", line]).current_dir(&project.folder).env("PATH", path).env("DOTNET_ROOT", dotnet());
    command.env("VIRTUAL_ENV", interpreters.parent().unwrap()).env_remove("GITHUB_ACTIONS");
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
    }
    command.env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap().into()
}

fn run_commands(project: &Project, block: &str) -> usize {
    let block = format!("\n{block}");
    let steps: Vec<&str> = block.split("\n$ ").skip(1).collect();
    for step in &steps {
        let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
        let fails = shown.starts_with("violated") || line.starts_with("covary diff");
        let ran = shell(project, line).exits(fails.into());
        let mut printed = ran.out.lines();
        for expected in shown.lines() {
            assert!(printed.any(|own| own == expected), "`{line}` did not print `{expected}`:\n{}", ran.out);
        }
    }
    steps.len()
}

fn edit(project: &Project, block: &str) {
    let (header, change) = block.split_once('\n').unwrap();
    let file = header.strip_prefix("--- ").unwrap();
    let side =
        |sign| change.split_inclusive('\n').filter_map(|line| line.strip_prefix(sign)).collect::<String>();
    let text = project.read(file);
    assert!(text.contains(&side('-')), "{block}");
    project.write(file, text.replacen(&side('-'), &side('+'), 1));
}

fn follow(project: &Project, text: &str) {
    let mut commands = 0;
    for fenced in text.split("```").skip(1).step_by(2) {
        let (language, block) = fenced.split_once('\n').unwrap();
        let comment =
            block.lines().next().and_then(|line| line.strip_prefix("# ").or(line.strip_prefix("// ")));
        match (language, comment) {
            ("console", _) => commands += run_commands(project, block),
            ("diff", _) => edit(project, block),
            (_, Some(file)) => project.write(file, block),
            ("toml", None) => assert!(project.read("covary-relations/shop.toml").contains(block), "{block}"),
            _ => assert!(block.starts_with("cp -r examples/shop"), "nothing runs this block:\n{block}"),
        }
    }
    assert!(commands > 0);
}

#[test]
fn the_tutorial_goes_as_it_says() {
    let project = Project::new(&[]);
    copy(&repository().join("examples/shop"), &project.folder);
    ["covary-relations", ".covary"]
        .iter()
        .for_each(|name| drop(std::fs::remove_dir_all(project.folder.join(name))));
    follow(&project, &page("tutorial.md"));
}

#[test]
fn each_recipe_of_the_cookbook_goes_as_it_says() {
    let cookbook = page("cookbook.md");
    let recipes: Vec<&str> = cookbook.split("\n## ").skip(1).collect();
    assert_eq!(recipes.len(), 7);
    recipes.iter().for_each(|recipe| follow(&Project::new(&[]), recipe));
}

fn anchor(heading: &str) -> String {
    let kept = heading
        .trim_start_matches(['#', ' '])
        .chars()
        .filter(|own| own.is_alphanumeric() || " -_".contains(*own));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_leads_somewhere() {
    let docs = repository().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain(["README.md", "CHANGELOG.md"].map(|name| repository().join(name)));
    for path in pages.filter(|path| path.extension().is_some_and(|ending| ending == "md")) {
        let text = std::fs::read_to_string(&path).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            let (file, part) = link.split_once('#').unwrap_or((link, ""));
            let linked = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(linked.exists(), "{}: {link}", path.display());
            let has_part = || {
                let text = std::fs::read_to_string(&linked).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == part)
            };
            assert!(part.is_empty() || has_part(), "{}: {link}", path.display());
        }
    }
}
