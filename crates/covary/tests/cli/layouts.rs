use crate::support::Project;

const SQUARE: &str = "def square(x: int):\n    return x * x\n";

#[test]
fn modules_get_the_names_that_users_import_them_by() {
    let uses = |module: &str| {
        format!("from {module} import square\ndef fourth(x: int):\n    return square(square(x))\n")
    };
    let cases: [(&[(&str, &str)], &str); 8] = [
        (&[("src/pkg/__init__.py", &uses("pkg.core")), ("src/pkg/core.py", SQUARE)], "pkg.fourth"),
        (
            &[("src/__init__.py", ""), ("src/core.py", SQUARE), ("src/more.py", &uses("src.core"))],
            "src.more.fourth",
        ),
        (&[("src/ns/part/__init__.py", &uses(".core")), ("src/ns/part/core.py", SQUARE)], "ns.part.fourth"),
        (&[("ns/core.py", SQUARE), ("ns/more.py", &uses("ns.core"))], "ns.more.fourth"),
        (&[("lib/core.py", SQUARE), ("lib/more.py", &uses("core"))], "more.fourth"),
        (&[("packages/a/a/__init__.py", SQUARE), ("packages/b/src/b/__init__.py", &uses("a"))], "b.fourth"),
        (&[("one/util.py", SQUARE), ("two/util.py", SQUARE)], "two.util.square"),
        (&[("json.py", SQUARE), ("main.py", &uses("json"))], "main.fourth"),
    ];
    for (files, id) in cases {
        Project::new(files).run("scan --json").exits(0).can_call(&[id]);
    }
}

#[test]
fn a_lone_script_can_be_named_as_the_path() {
    let project = Project::new(&[
        ("script.py", &format!("{SQUARE}if __name__ == '__main__':\n    raise SystemExit(input())\n")),
        ("other.py", SQUARE),
    ]);
    let ran = project.run("run script.py --json --trials 1000").exits(0);
    assert_eq!(ran.ids(), ["script.square"]);
    assert!(project.read("covary-relations/script.toml").contains("square(-x) == square(x)"));
}

#[test]
fn the_checkout_wins_over_an_installed_copy_and_the_projects_venv_is_used() {
    let project = Project::new(&[
        ("src/pkg/__init__.py", "import helper\ndef f(x: int): return helper.VALUE\n"),
        ("covary-relations/pkg.toml", "module = \"pkg\"\n[[relation]]\nlaw = \"f(x) == 7\"\n"),
    ]);
    assert!(
        std::process::Command::new(&project.python)
            .args(["-m", "venv", "--without-pip", ".venv"])
            .current_dir(&project.folder)
            .status()
            .unwrap()
            .success()
    );
    let site = ".venv/lib/python3.11/site-packages";
    project.write(&format!("{site}/helper.py"), "VALUE = 7\n");
    project.write(&format!("{site}/pkg/__init__.py"), "def f(x): return 'the wheel'\n");
    project.write(
        &format!("{site}/editable.pth"),
        format!("{}\nimport sys; print('chatter')\n", project.folder.join("src").display()),
    );
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_covary"))
        .arg("check")
        .env_remove("VIRTUAL_ENV")
        .current_dir(&project.folder)
        .output()
        .unwrap();
    crate::support::Ran::from(output).exits(0);
}

#[test]
fn stale_bytecode_is_never_run() {
    let project = Project::with_laws("def f(x: int): return 1\n", &["f(x) == 2"]);
    let compile = ["-m", "compileall", "-q", "--invalidation-mode", "unchecked-hash", "m.py"];
    assert!(
        std::process::Command::new(&project.python)
            .args(compile)
            .current_dir(&project.folder)
            .status()
            .unwrap()
            .success()
    );
    project.write("m.py", "def f(x: int): return 2\n");
    project.run("check").exits(0);
}

#[test]
fn other_peoples_code_is_passed_over_and_link_loops_end() {
    let others = [
        "vendor/v.py",
        "env/lib/e.py",
        "build/lib/b.py",
        "ignored/i.py",
        ".hidden/h.py",
        "docs/conf.py",
        "tests/helpers.py",
        "setup.py",
        "m_pb2.py",
    ];
    let project = Project::new(&[
        ("m.py", SQUARE),
        ("env/pyvenv.cfg", ""),
        (".gitignore", "ignored/\n"),
        ("made.py", &format!("# Generated. DO NOT EDIT.\n{SQUARE}")),
    ]);
    others.iter().for_each(|path| project.write(path, SQUARE));
    std::os::unix::fs::symlink(&project.folder, project.folder.join("loop")).unwrap();
    assert_eq!(project.run("scan --json").exits(0).ids(), ["m.square"]);
}

#[test]
fn source_reads_the_same_however_it_was_saved() {
    let project = Project::new(&[]);
    project.write("bom.py", "\u{feff}# one\r\ndef größe(x: int):\r\n\treturn x");
    project.write("latin.py", b"# -*- coding: latin-1 -*-\ndef caf\xe9(x: int):\n    return x\n");
    project.write(
        "wide.py",
        "\u{feff}def f(x): return x\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    let ran = project.run("scan --json").exits(0).says(&["UTF-16", "wide.py"]);
    ran.can_call(&["bom.größe", "latin.café"]);
    assert_eq!(ran.target("bom.größe")["line"], 2);
}

#[test]
fn a_file_that_does_not_parse_or_import_is_reported_and_the_rest_still_run() {
    let project = Project::new(&[
        ("good.py", SQUARE),
        ("broken.py", "\n\ndef f(:\n"),
        ("needy.py", &format!("import not_installed\n{SQUARE}")),
        ("quits.py", &format!("import os\nos._exit(3)\n{SQUARE}")),
        ("deep.py", &format!("x = {}1{}\n", "(".repeat(5000), ")".repeat(5000))),
    ]);
    let ran = project.discover().says(&["broken.py:3", "does not parse"]);
    ran.cannot_call("needy.square", "No module named 'not_installed'");
    ran.cannot_call("quits.square", "exit code 3");
    ran.admits(&["square(-x) == square(x)"]);

    project.write("good.py", "def square(x:\n");
    project.run("check").exits(3).says(&["were not checked"]);
    project.write("good.py", format!("import not_installed\n{SQUARE}"));
    project.run("check").exits(3).says(&["No module named 'not_installed'"]);
}

#[test]
fn threads_started_at_import_are_still_there_for_calls() {
    let source = "from concurrent.futures import ThreadPoolExecutor\nPOOL = ThreadPoolExecutor(1)\nPOOL.submit(int).result()\ndef f(x: int):\n    return POOL.submit(abs, x).result()\n";
    Project::with_laws(source, &["f(-x) == f(x)"]).run("check --trials 1500").exits(0);
}
