use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Once, OnceLock};
use std::time::{Duration, Instant};

use serde_json::Value as Json;
use tempfile::TempDir;

pub const VERSIONS: [&str; 6] = ["3.9", "3.10", "3.11", "3.12", "3.13", "3.14"];

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// One of [`VERSIONS`], which have no packages, `full`, which has pytest, its plugins and the libraries that users have, or `shuffling`, which has pytest-randomly.
pub fn python(name: &str) -> PathBuf {
    static SETUP: Once = Once::new();
    SETUP.call_once(|| assert!(Command::new(repository().join("scripts/setup")).status().unwrap().success()));
    repository().join("target/test-env").join(name).join("bin/python")
}

/// The folder of a .NET SDK.
pub fn dotnet() -> &'static str {
    static ROOT: OnceLock<String> = OnceLock::new();
    ROOT.get_or_init(|| {
        let output = Command::new(repository().join("scripts/setup-dotnet")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    })
}

/// A file that `scripts/setup-outputs` provides: a published schema, NUnit or Chromium.
pub fn provided(name: &str) -> PathBuf {
    static SETUP: Once = Once::new();
    SETUP.call_once(|| {
        assert!(Command::new(repository().join("scripts/setup-outputs")).status().unwrap().success())
    });
    repository().join("target/test-env/outputs").join(name)
}

pub fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    assert!(Command::new("cp").arg("-RP").arg(from.join(".")).arg(to).status().unwrap().success());
}

pub fn wait_until(what: &str, done: impl Fn() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub struct Project {
    _parent: TempDir,
    pub folder: PathBuf,
    pub python: PathBuf,
}

impl Project {
    /// The folder's name has a space and a letter outside ASCII, so that every test covers those.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let parent = TempDir::new().unwrap();
        let project = Self {
            folder: parent.path().canonicalize().unwrap().join("my prøject"),
            _parent: parent,
            python: python("3.11"),
        };
        std::fs::create_dir(&project.folder).unwrap();
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// A module `m`, and a relation file for it that holds `relations`.
    pub fn with_relations(source: &str, relations: &str) -> Self {
        Self::new(&[
            ("m.py", source),
            ("covary-relations/m.toml", &format!("version = 1\nmodule = \"m\"\n{relations}")),
        ])
    }

    pub fn with_laws(source: &str, laws: &[&str]) -> Self {
        Self::with_relations(
            source,
            &laws.iter().map(|law| format!("[[relation]]\nlaw = \"{law}\"\n")).collect::<String>(),
        )
    }

    pub fn on(self, name: &str) -> Self {
        Self { python: python(name), ..self }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.folder.join(path)).unwrap()
    }

    /// Every file, by its path in the project.
    pub fn files(&self) -> Vec<String> {
        fn walk(folder: &Path) -> Vec<PathBuf> {
            folder
                .read_dir()
                .unwrap()
                .flat_map(|entry| {
                    entry
                        .map(|entry| {
                            if entry.file_type().unwrap().is_dir() {
                                walk(&entry.path())
                            } else {
                                vec![entry.path()]
                            }
                        })
                        .unwrap()
                })
                .collect()
        }
        let mut all: Vec<_> = walk(&self.folder)
            .iter()
            .map(|path| path.strip_prefix(&self.folder).unwrap().to_str().unwrap().to_owned())
            .collect();
        all.sort();
        all
    }

    /// How many running processes have this project on their command line.
    #[cfg(target_os = "linux")]
    pub fn processes(&self) -> usize {
        let entries = std::fs::read_dir("/proc").unwrap().flatten();
        let lines = entries.filter_map(|entry| std::fs::read(entry.path().join("cmdline")).ok());
        lines.filter(|line| String::from_utf8_lossy(line).contains(self.folder.to_str().unwrap())).count()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_covary"));
        let (line, test_arguments) = line.split_once(" -- ").unwrap_or((line, ""));
        command.args(line.split_whitespace()).current_dir(&self.folder).env_remove("VIRTUAL_ENV");
        command.env("DOTNET_ROOT", dotnet()).env_remove("GITHUB_ACTIONS");
        if !["explain", "audit", "report", "completions"].iter().any(|name| line.starts_with(name))
            && !line.contains("--python")
        {
            command.arg("--python").arg(&self.python);
        }
        command.args((!test_arguments.is_empty()).then_some("--")).args(test_arguments.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    /// For arguments with spaces in them.
    pub fn run_words(&self, words: &[&str]) -> Ran {
        self.command(words[0]).args(&words[1..]).output().unwrap().into()
    }

    pub fn run_with(&self, variables: &[(&str, &str)], line: &str) -> Ran {
        self.command(line).envs(variables.iter().copied()).output().unwrap().into()
    }

    /// A new folder beside the project, with these files.
    pub fn beside(&self, name: &str, files: &[(&str, &str)]) -> PathBuf {
        let folder = self.folder.with_file_name(name);
        std::fs::create_dir_all(&folder).unwrap();
        files.iter().for_each(|(path, text)| self.write(&format!("../{name}/{path}"), text));
        folder
    }

    pub fn git(&self, line: &str) {
        let mut command = Command::new("git");
        command.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        ]);
        let output = command.args(line.split(' ')).current_dir(&self.folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// Discovery with the fewest trials that it allows.
    pub fn discover(&self) -> Ran {
        self.run("discover --json --trials 1000").exits(0)
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
    pub json: Json,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let (out, err) =
            (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        Self { code: output.status.code(), json: serde_json::from_str(&out).unwrap_or_default(), out, err }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code,
            Some(code),
            "{}\n{}",
            self.err,
            self.out.chars().take(6000).collect::<String>()
        );
        self
    }

    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Self {
        parts.iter().for_each(|part| {
            assert!(
                self.out.contains(part) || self.err.contains(part),
                "no `{part}` in:\n{}\n{}",
                self.err,
                self.out
            )
        });
        self
    }

    pub fn section(&self, name: &str) -> &[Json] {
        self.json[name].as_array().unwrap_or_else(|| panic!("no {name} in:\n{}\n{}", self.err, self.out))
    }

    #[track_caller]
    fn entry(&self, section: &str, key: &str, value: &str) -> &Json {
        let all = self.section(section);
        let found = all.iter().find(|entry| entry[key] == value);
        found.unwrap_or_else(|| {
            panic!(
                "no {value} among {:#?}",
                all.iter().map(|entry| entry[key].as_str().unwrap()).collect::<Vec<_>>()
            )
        })
    }

    #[track_caller]
    pub fn target(&self, id: &str) -> &Json {
        self.entry("targets", "id", id)
    }

    #[track_caller]
    pub fn relation(&self, law: &str) -> &Json {
        self.entry("relations", "law", law)
    }

    #[track_caller]
    pub fn admits(&self, laws: &[&str]) {
        laws.iter().for_each(|law| assert_eq!(self.relation(law)["status"], "held"));
    }

    #[track_caller]
    pub fn can_call(&self, ids: &[&str]) {
        ids.iter().for_each(|id| assert_eq!(self.target(id)["callable"], true, "{}", self.target(id)));
    }

    #[track_caller]
    pub fn cannot_call(&self, id: &str, reason: &str) {
        let target = self.target(id);
        assert!(
            target["callable"] == false && target["reason"].as_str().unwrap().contains(reason),
            "{target}"
        );
    }

    #[track_caller]
    pub fn criterion(&self, name: &str) -> &Json {
        self.entry("adequacy", "criterion", name)
    }

    /// Each unmet requirement of a criterion, with the relations that it has.
    pub fn unmet(&self, criterion: &str) -> Vec<String> {
        let gaps = self.criterion(criterion)["unmet"].as_array().unwrap();
        gaps.iter()
            .map(|gap| format!("{}: {}", gap["requirement"].as_str().unwrap(), gap["relations"]))
            .collect()
    }

    #[track_caller]
    pub fn fits_schema(&self) {
        let check = "import json, sys, jsonschema; jsonschema.validate(json.load(sys.stdin), json.load(open(sys.argv[1])))";
        let mut command = Command::new(python("full"));
        let mut child = command
            .args(["-c", check])
            .arg(repository().join("docs/result.schema.json"))
            .stdin(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        std::io::Write::write_all(&mut child.stdin.take().unwrap(), self.out.as_bytes()).unwrap();
        assert!(child.wait().unwrap().success());
    }

    pub fn ids(&self) -> Vec<&str> {
        self.section("targets").iter().map(|target| target["id"].as_str().unwrap()).collect()
    }
}
