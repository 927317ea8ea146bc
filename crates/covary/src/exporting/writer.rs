//! Writes groups in the project's language, and keeps only what passes on the code as it is.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use covary_core::export::{Case, Dialect, Statement, Written};
use covary_core::target::TargetId;
use covary_csharp::NUnit;
use covary_python::Pytest;
use covary_rust::CargoTests;
use covary_worker::Worker;
use serde_json::json;

use crate::language::Toolchain;
use crate::progress::Progress;
use crate::session::{Purpose, Session};

/// Nobody would read a longer statement.
const MAX_LENGTH: usize = 4000;
const SECONDS: u64 = 10;

pub enum Writer<'a> {
    Python(Pytest<'a>),
    Rust(CargoTests<'a>),
    Csharp(NUnit<'a>),
}

impl<'a> Writer<'a> {
    /// `out` is the full path of the tests' folder.
    pub fn new(session: &'a Session<'a>, out: &Path) -> Self {
        let project = session.project;
        match &session.runtime {
            Toolchain::Python(..) => {
                let relative = |root: &Path| {
                    let shared = root.components().zip(out.components()).take_while(|(a, b)| a == b).count();
                    let up = out.components().skip(shared).map(|_| "..".into());
                    let down = root.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
                    up.chain(down).collect::<Vec<_>>().join("/")
                };
                let roots =
                    project.code.import_roots().iter().map(|root| relative(&project.folder.join(root)));
                Self::Python(Pytest::new(project.catalog(), roots.collect()))
            }
            Toolchain::Rust(project, _) => Self::Rust(CargoTests(project)),
            Toolchain::Csharp(project, _) => Self::Csharp(NUnit::new(project)),
        }
    }

    pub fn dialect(&self) -> &dyn Dialect {
        match self {
            Self::Python(own) => own,
            Self::Rust(own) => own,
            Self::Csharp(own) => own,
        }
    }

    pub fn spell(&self, case: &Case) -> Written<Vec<Statement>> {
        let mut ways = self.dialect().spell(case)?;
        ways.dedup_by(|a, b| a.text == b.text);
        if ways.iter().any(|way| covary_guard::secrets::are_in(&way.text)) {
            return Err("it would hold a secret".into());
        }
        ways.retain(|way| way.text.len() <= MAX_LENGTH);
        if ways.is_empty() {
            Err(format!("its input takes more than {MAX_LENGTH} characters to write"))
        } else {
            Ok(ways)
        }
    }

    /// For each group, the first of its ways that passes. The outer error says why none could be tried.
    pub fn settle(
        &self,
        session: &Session,
        groups: &[(TargetId, &[Statement])],
    ) -> Written<Vec<Written<Statement>>> {
        let mut settled: Vec<Written<Statement>> = vec![Err(String::new()); groups.len()];
        for turn in 0.. {
            let open = groups.iter().enumerate().filter(|(place, _)| settled[*place].is_err());
            let (places, tried): (Vec<usize>, Vec<(TargetId, &Statement)>) =
                open.filter_map(|(place, (id, ways))| Some((place, (*id, ways.get(turn)?)))).unzip();
            if tried.is_empty() {
                break;
            }
            for ((place, (_, statement)), verdict) in
                places.into_iter().zip(&tried).zip(self.confirm(session, &tried)?)
            {
                settled[place] = verdict.map(|()| (*statement).clone());
            }
        }
        Ok(settled)
    }

    fn confirm(&self, session: &Session, tried: &[(TargetId, &Statement)]) -> Written<Vec<Written<()>>> {
        let statements: Vec<&Statement> = tried.iter().map(|(_, statement)| *statement).collect();
        match self {
            Self::Python(_) => Ok(in_python(session, tried)),
            Self::Csharp(own) => {
                let confirm =
                    |_, worker: &mut Worker| own.confirm(&statements, session.scratch.path(), worker);
                session.each_target("trying the tests", Purpose::Check, &[tried[0].0], confirm).remove(0)
            }
            Self::Rust(own) => {
                let _progress = Progress::new("compiling the tests", 0);
                own.confirm(&statements, session.scratch.path(), &session.project.permissions)
            }
        }
    }
}

fn in_python(session: &Session, tried: &[(TargetId, &Statement)]) -> Vec<Written<()>> {
    let mut by_target = BTreeMap::<TargetId, Vec<usize>>::new();
    tried.iter().enumerate().for_each(|(place, (id, _))| by_target.entry(*id).or_default().push(place));
    let ids: Vec<TargetId> = by_target.keys().copied().collect();
    let verdicts = session.each_target("trying the tests", Purpose::Check, &ids, |id, worker| {
        let passes = |place: &usize| {
            let request =
                json!({"assertion": {"confirm": [Pytest::trial(tried[*place].1)]}, "seconds": SECONDS});
            let answer = worker.ask(&request, Duration::from_secs(2 * SECONDS)).pop().unwrap_or_default();
            (*place, answer["assertions"][0].is_string())
        };
        by_target[&id].iter().map(passes).collect::<Vec<_>>()
    });
    let verdicts: BTreeMap<usize, bool> = verdicts.into_iter().flatten().collect();
    let why = "it fails as a test, since Python alone does not see the results as the law does";
    verdicts.into_values().map(|passes| if passes { Ok(()) } else { Err(why.into()) }).collect()
}
