//! Writes groups in the project's language, and keeps only what passes on the code as it is.

use covary_core::catalog::TargetId;
use covary_core::export::{Case, Statement, Written};
use covary_language::{Error, Exporter};

use crate::session::Session;

/// Nobody would read a longer statement.
const MAX_LENGTH: usize = 4000;

pub struct Writer<'a>(pub &'a dyn Exporter);

impl Writer<'_> {
    pub fn spell(&self, case: &Case) -> Written<Vec<Statement>> {
        let mut ways = self.0.spell(case)?;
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
    ) -> Result<Vec<Written<Statement>>, Error> {
        let mut settled: Vec<Written<Statement>> = vec![Err(String::new()); groups.len()];
        for turn in 0.. {
            let open = groups.iter().enumerate().filter(|(place, _)| settled[*place].is_err());
            let (places, tried): (Vec<usize>, Vec<(TargetId, &Statement)>) =
                open.filter_map(|(place, (id, ways))| Some((place, (*id, ways.get(turn)?)))).unzip();
            if tried.is_empty() {
                break;
            }
            for ((place, (_, statement)), verdict) in
                places.into_iter().zip(&tried).zip(self.0.confirm(&tried, session)?)
            {
                settled[place] = verdict.map(|()| (*statement).clone());
            }
        }
        Ok(settled)
    }
}
