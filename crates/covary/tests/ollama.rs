//! The whole model path against a real server. It is a program of its own, so that no other test competes for the CPU.

#[expect(dead_code, reason = "the rest of it serves the other command-line tests")]
#[path = "cli/support.rs"]
mod support;

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use support::{Project, repository, wait_until};
use tempfile::TempDir;

struct Ollama {
    server: Child,
    address: String,
    _home: TempDir,
}

impl Ollama {
    fn start() -> Self {
        assert!(Command::new(repository().join("scripts/setup-model")).status().unwrap().success());
        let (folder, home) = (repository().join("target/test-env/model"), TempDir::new().unwrap());
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let ollama = || {
            let mut command = Command::new(folder.join("ollama"));
            command.current_dir(&folder).env("HOME", home.path()).env_remove("OLLAMA_MODELS");
            command.env("OLLAMA_HOST", &address).env("OLLAMA_NO_CLOUD", "1");
            command
        };
        let server = ollama().arg("serve").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut create = ollama();
        let started = Self { server, address, _home: home };
        wait_until("Ollama listens", || TcpStream::connect(&started.address).is_ok());
        let created = create.args(["create", "smol", "-f", "Modelfile"]).output().unwrap();
        assert!(created.status.success(), "{}", String::from_utf8_lossy(&created.stderr));
        started
    }
}

impl Drop for Ollama {
    fn drop(&mut self) {
        // On this signal it ends the process that runs the model, too.
        kill_process(Pid::from_child(&self.server), Signal::TERM).unwrap();
        self.server.wait().unwrap();
    }
}

#[test]
fn a_tiny_real_model_gets_through_every_round_and_nothing_false_is_admitted() {
    let ollama = Ollama::start();
    let project = Project::new(&[(
        "m.py",
        "def area(side: int) -> int:\n    \"\"\"The area of a square.\"\"\"\n    return side * side\n",
    )]);
    let discover = |model: &str, path: &str| {
        let url = format!("http://{}{path}", ollama.address);
        project.run(&format!("discover --json --trials 1000 --model {model} --model-url {url} --context a0,a1,a2 --model-jobs 1 --reply-tokens 300"))
    };
    discover("smoll", "/v1").exits(2).says(&["has no model `smoll`", "smol:latest"]);
    discover("smol", "").exits(2).says(&["is not that of an OpenAI-compatible API", "most end in /v1"]);

    let ran = discover("smol", "/v1").exits(0);
    let (model, usage) = (&ran.json["model"], &ran.json["model"]["usage"]);
    assert!(usage["requests"].as_u64().unwrap() >= 5 && usage["pending"] == 0, "{model}");
    assert!(
        usage["prompt_tokens"].as_u64().unwrap() > 2000 && usage["completion_tokens"].as_u64().unwrap() > 20,
        "{model}"
    );
    assert_eq!(model["unfinished"], serde_json::json!([]));
    let proposed: Vec<_> =
        ran.section("candidates").iter().filter(|entry| entry["origin"] != "inferred").collect();
    assert!(!proposed.is_empty(), "{model}");
    for entry in proposed.iter().filter(|entry| entry["status"] == "admitted") {
        assert!(entry["trials"]["consistent"].as_u64().unwrap() >= 20, "{entry}");
    }
    project.run("check --seed 77 --trials 3000").exits(0);

    let again = discover("smol", "/v1").exits(0);
    assert_eq!(again.json["model"]["usage"]["requests"], 0);
    assert_eq!(again.json["candidates"], ran.json["candidates"]);
}
