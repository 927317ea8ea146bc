//! Exported Python tests are about the checkout, whatever other copy of it Python could find.

use std::process::Command;

use crate::support::{Project, Ran};

const FILES: [(&str, &str); 4] = [
    ("tolls/__init__.py", ""),
    (
        "tolls/road.py",
        "import rates\n\ndef toll(km: int) -> int:\n    import fees\n    return rates.RATE * km + fees.fee(km)\n",
    ),
    ("rates.py", "RATE = 2\n"),
    ("fees.py", "def fee(km): return 0\n"),
];

/// Its source is in `src/`, and a sound copy of it is in `.installed/`.
fn exported() -> Project {
    let project = Project::new(&[]).laws("tolls.road", &["toll(km + 1) == toll(km) + 2"]).on("full");
    for (path, text) in FILES {
        project.write(&format!("src/{path}"), text);
    }
    project.run("export --json --out tests --criterion branch").exits(0).exports_all();
    for (path, text) in FILES {
        project.write(&format!(".installed/{path}"), text);
    }
    project
}

fn pytest(project: &Project) -> Ran {
    let mut command = Command::new(&project.python);
    command.args(["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests"]);
    command.env("PYTHONPATH", project.folder.join(".installed")).env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
    command.current_dir(&project.folder).output().unwrap().into()
}

#[test]
fn a_fault_in_the_checkout_fails_the_tests_though_a_sound_copy_is_installed() {
    let project = exported();
    pytest(&project).exits(0);
    let faults = [
        ("src/tolls/road.py", "def toll(km): return km\n"),
        ("src/rates.py", "RATE = 3\n"),
        ("src/fees.py", "def fee(km): return km\n"),
    ];
    for (path, fault) in faults {
        let sound = project.read(path);
        project.write(path, fault);
        pytest(&project).exits(1).says(&["1 failed"]);
        project.write(path, sound);
    }
}

#[test]
fn another_copy_that_is_imported_anyway_fails_the_tests() {
    let project = exported();
    for module in ["tolls", "rates", "fees"] {
        project.write("tests/conftest.py", format!("import {module}\n"));
        pytest(&project).exits(2).says(&[&format!("are for the `{module}` in"), ".installed"]);
    }
    project.write("tests/conftest.py", "");
    std::fs::remove_file(project.folder.join("src/fees.py")).unwrap();
    pytest(&project).exits(1).says(&["are for the `fees` in"]);
    std::fs::remove_dir_all(project.folder.join("src/tolls")).unwrap();
    pytest(&project).exits(2).says(&["are for the `tolls` in"]);
}

#[test]
fn the_tests_hide_no_library_and_still_judge_mutants() {
    let files = [
        ("m.py", "def twice(n: int) -> int:\n    return n + n\n"),
        ("scripts/colorsys.py", "NOT_THE_LIBRARY = True\n"),
        ("tests/test_z.py", "import colorsys\ndef test_library():\n    assert colorsys.rgb_to_hsv\n"),
    ];
    let project = Project::new(&files).laws("m", &["twice(n + 1) == twice(n) + 2"]).on("full");
    project.run("export --json --out tests --criterion branch").exits(0).exports_all();
    pytest(&project).exits(0).says(&["2 passed"]);
    std::fs::remove_file(project.folder.join("tests/test_z.py")).unwrap();
    project.mutate("--by tests").tests_say(&[("return n - n", "killed")]);
}
