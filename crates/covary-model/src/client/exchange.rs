//! Answers requests from the cache, sends the rest if it may, and keeps those that stay pending.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use covary_core::document::model::Usage;
use covary_worker::parallel;

use super::message::{Reply, Request, Role};
use super::server::{Failure, RESUME, Server, Stop, lock};

/// After this many failed requests in a row, the fault is taken to be the server's.
const MAX_FAILURES: usize = 3;

/// Where replies are kept, and how the user is told.
pub trait Host: Sync {
    fn load(&self, id: &str) -> Option<Reply>;
    fn save(&self, id: &str, reply: &Reply);
    fn warn(&self, message: &str);
    /// Shows progress on `total` requests while the result lives. That is told what each one done was about.
    fn progress(&self, total: usize) -> Box<dyn Fn(&str) + Sync>;
}

pub struct Exchange<'a> {
    host: &'a dyn Host,
    /// The generator's and the judge's. Without them nothing is sent.
    servers: Option<[Server; 2]>,
    jobs: usize,
    cap: usize,
    /// By id: the reply, or why the server will give none.
    answers: BTreeMap<String, Result<Reply, String>>,
    /// Loaded from batches, and not yet asked for.
    loaded: BTreeMap<String, Reply>,
    /// Why a batch service will never answer these.
    hopeless: BTreeMap<String, String>,
    pending: Vec<Request>,
    asked: BTreeSet<String>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    usage: Usage,
    stop: Option<Stop>,
    failures_in_a_row: usize,
    has_failed: bool,
}

impl State {
    fn count(&mut self, reply: &Reply) {
        self.usage.prompt_tokens += reply.prompt_tokens;
        self.usage.completion_tokens += reply.completion_tokens;
    }
}

impl<'a> Exchange<'a> {
    /// At most `jobs` requests are under way at once, and at most `cap` are sent in all.
    pub fn new(host: &'a dyn Host, servers: Option<[Server; 2]>, jobs: usize, cap: usize) -> Self {
        let (answers, loaded, hopeless, pending, asked, state) = Default::default();
        Self { host, servers, jobs, cap, answers, loaded, hopeless, pending, asked, state }
    }

    pub fn add_reply(&mut self, id: String, reply: Reply) {
        if self.host.load(&id).as_ref() != Some(&reply) {
            self.host.save(&id, &reply);
            lock(&self.state).count(&reply);
        }
        self.loaded.insert(id, reply);
    }

    /// This request will not be made again.
    pub fn give_up(&mut self, id: String, why: String) {
        self.hopeless.insert(id, why);
    }

    pub(crate) fn ask<'r>(&mut self, requests: impl IntoIterator<Item = &'r Request>) {
        let mut wanted: Vec<&Request> = Vec::new();
        for (request, id) in requests.into_iter().map(|request| (request, request.id())) {
            if !self.asked.insert(id.clone()) {
                continue;
            }
            match self.loaded.remove(&id).or_else(|| self.host.load(&id)) {
                Some(reply) => {
                    lock(&self.state).usage.cached += 1;
                    self.answers.insert(id, Ok(reply));
                }
                None if let Some(why) = self.hopeless.remove(&id).filter(|_| self.servers.is_none()) => {
                    lock(&self.state).has_failed = true;
                    self.answers.insert(id, Err(why));
                }
                None => wanted.push(request),
            }
        }
        let mut answers = Vec::new();
        if let Some(servers) = self.servers.as_ref().filter(|_| !wanted.is_empty()) {
            let done = self.host.progress(wanted.len());
            let send = |request: &Request| {
                let answer = self.send(&servers[request.role as usize], request);
                done(&request.about);
                answer
            };
            // Requests go one by one until one works, so that a mistake or a refused parameter is met only once.
            let is_first = |request: &&&Request| !servers[request.role as usize].has_answered();
            answers.extend(wanted.iter().take_while(is_first).map(|request| send(request)));
            answers.extend(parallel(&wanted[answers.len()..], self.jobs, || (), |(), request| send(request)));
        }
        answers.resize(wanted.len(), None);
        for (request, answer) in wanted.into_iter().zip(answers) {
            match answer {
                Some(answer) => _ = self.answers.insert(request.id(), answer),
                None => self.pending.push(request.clone()),
            }
        }
    }

    fn send(&self, server: &Server, request: &Request) -> Option<Result<Reply, String>> {
        let may_send = || {
            let mut state = lock(&self.state);
            let may = state.stop.is_none() && state.usage.requests < self.cap;
            state.usage.requests += usize::from(may);
            may
        };
        let result = server.send(request, &may_send, &|message| self.host.warn(message));
        if let Ok(reply) = &result {
            self.host.save(&request.id(), reply);
        }
        let mut state = lock(&self.state);
        let (why, is_final) = match result {
            Ok(reply) => {
                state.count(&reply);
                state.failures_in_a_row = 0;
                return Some(Ok(reply));
            }
            Err(Failure::NotSent) => return None,
            Err(Failure::Stop(stop)) => {
                state.stop.get_or_insert(stop);
                return None;
            }
            Err(Failure::Refused(why)) => (why, true),
            Err(Failure::Unanswered(why)) => (why, false),
        };
        state.failures_in_a_row += 1;
        state.has_failed = true;
        if state.failures_in_a_row >= MAX_FAILURES || !server.has_answered() {
            let message = format!("requests to `{}` keep failing: {why}", request.model);
            state.stop.get_or_insert(Stop { message, help: Some(RESUME.into()), is_usage: false });
            return None;
        }
        self.host.warn(&format!("the {} request about {} failed: {why}", request.kind, request.about));
        is_final.then_some(Err(why))
    }

    /// `None` while it is pending. An error is a server's refusal.
    pub(crate) fn answer(&self, request: &Request) -> Option<Result<&Reply, &str>> {
        self.answers.get(&request.id()).map(|answer| answer.as_ref().map_err(String::as_str))
    }

    /// The pending requests that fit one batch: no more than the cap, and all for one model.
    pub(super) fn next_batch(&self) -> impl Iterator<Item = &Request> {
        let first =
            self.pending.iter().find(|request| request.role == Role::Generator).or(self.pending.first());
        self.pending
            .iter()
            .filter(move |request| first.is_some_and(|first| first.model == request.model))
            .take(self.cap)
    }

    pub(crate) fn cap(&self) -> usize {
        self.cap
    }

    pub fn usage(&self) -> Usage {
        Usage { pending: self.pending.len(), ..lock(&self.state).usage }
    }

    pub fn stop(&self) -> Option<Stop> {
        lock(&self.state).stop.clone()
    }

    /// Whether some request that was sent got no reply.
    pub fn has_failed(&self) -> bool {
        lock(&self.state).has_failed
    }

    /// By cause, the failed tries that were followed by another.
    pub fn retried(&self) -> BTreeMap<String, usize> {
        let mut all = BTreeMap::new();
        for (cause, tries) in self.servers.iter().flatten().flat_map(Server::retried) {
            *all.entry(cause).or_default() += tries;
        }
        all
    }

    /// How many replies from batches answer no request that was made.
    pub fn unused(&self) -> usize {
        self.loaded.len()
    }
}
