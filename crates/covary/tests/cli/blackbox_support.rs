use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value as Json;

use crate::support::{Project, Ran, copy, python, repository};

/// Logs each line that it is sent, and answers with `answer(case)`.
const LOOP: &str = "
for line in sys.stdin:
    with open('calls.log', 'a') as log: log.write(line)
    print(json.dumps(answer(json.loads(line))), flush=True)
";

pub fn people(count: usize) -> String {
    let person = |n: usize| {
        let (income, age, region) =
            (1000 + n * 37 % 211 * 10, 18 + n * 13 % 61, ["north", "south", "east"][n % 3]);
        format!("{{\"name\": \"P{n}\", \"income\": {income}, \"age\": {age}, \"region\": \"{region}\"}}\n")
    };
    (0..count).map(person).collect()
}

impl Project {
    /// A long-lived command `f` whose `answer(case)` has this body, with 40 records and more `keys`.
    pub fn black_box(body: &str, keys: &str) -> Self {
        let target = format!(
            "[[target]]\nname = \"f\"\ncommand = [{:?}, \"f.py\"]\ninputs = \"cases.jsonl\"\n{keys}",
            python("3.11")
        );
        let script = format!("import json, os, random, sys, time\ndef answer(case):\n    {body}\n{LOOP}");
        Self::new(&[("covary.toml", &target), ("f.py", &script), ("cases.jsonl", &people(40))])
    }

    pub fn example(name: &str) -> Self {
        let project = Self::new(&[]);
        copy(&repository().join("examples").join(name), &project.folder);
        project
    }

    /// A law may be followed by further keys, on lines of their own.
    pub fn relating(self, laws: &[&str]) -> Self {
        let relation = |text: &&str| {
            let (law, keys) = text.split_once('\n').unwrap_or((text, ""));
            format!("[[relation]]\nlaw = \"{law}\"\n{keys}\n")
        };
        self.write("covary-relations/f.toml", laws.iter().map(relation).collect::<String>());
        self
    }

    /// What the command was sent since the last time.
    pub fn calls(&self) -> Vec<String> {
        let log = std::fs::read_to_string(self.folder.join("calls.log")).unwrap_or_default();
        self.write("calls.log", "");
        log.lines().map(str::to_owned).collect()
    }

    /// With these variables, and no proxy of the machine's.
    pub fn run_with_proxies(&self, line: &str, variables: &[(&str, &str)]) -> Ran {
        let mut command = self.command(line);
        for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
            command.env_remove(name).env_remove(name.to_uppercase());
        }
        command.envs(variables.iter().copied()).output().unwrap().into()
    }

    pub fn json_lines(&self, path: &str) -> Vec<Json> {
        self.read(path).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A proxy on loopback. Whatever it is asked to connect to, it leads to one server of the test's.
pub struct Tunnel {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Tunnel {
    pub fn to(server_url: &str) -> Self {
        let server = server_url.split('/').nth(2).unwrap().to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let tunnel =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = tunnel.requests.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let lines = BufReader::new(&client).lines().map_while(Result::ok);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                requests.lock().unwrap().push(head.join("\n"));
                (&client).write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
                let server = TcpStream::connect(&server).unwrap();
                relay(&client, &server);
                relay(&server, &client);
            }
        });
        tunnel
    }

    /// The heads of the requests since the last time.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn relay(from: &TcpStream, to: &TcpStream) {
    let mut from = from.try_clone().unwrap();
    let mut to = to.try_clone().unwrap();
    to.set_nodelay(true).unwrap();
    std::thread::spawn(move || io::copy(&mut from, &mut to).and_then(|_| to.shutdown(Shutdown::Write)));
}

pub fn are_distinct(calls: &[String]) -> bool {
    calls.iter().collect::<std::collections::BTreeSet<_>>().len() == calls.len()
}

impl Ran {
    /// For each entry of the section, the verdicts that it has, with their counts.
    pub fn verdicts(&self, section: &str) -> Vec<String> {
        let counts = |entry: &Json| {
            let all = entry["trials"].as_object().unwrap().iter().filter(|(_, count)| **count != 0);
            all.map(|(verdict, count)| format!("{count} {verdict}")).collect::<Vec<_>>().join(", ")
        };
        self.section(section).iter().map(counts).collect()
    }
}
