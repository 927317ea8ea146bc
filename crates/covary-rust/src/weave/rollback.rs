//! Compiles, finds whose the errors are, and compiles again.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use covary_core::names::short_id;
use serde::{Deserialize, Serialize};

use super::blame::{Charge, Decisions, is_of_flow};
use super::plan::Lines;
use super::render::Loom;
use super::{Additions, Compile};
use crate::body::contains;
use crate::cargo::{Diagnostic, Failed, Texts};
use crate::splice::{Insert, Label, Regions, splice};

/// What the compiler has refused. It may come from an earlier run, and holds for as long as its reasons do.
#[derive(Default, Serialize, Deserialize)]
pub struct Refusals {
    skeleton: String,
    /// By a function's id and digest.
    probes: BTreeMap<String, Decisions>,
    mutants: BTreeMap<String, Decisions>,
    /// The reason, by a digest of the piece.
    pieces: BTreeMap<String, String>,
}

impl Refusals {
    /// Compiles until it succeeds, and gives what was decided for each function.
    pub(super) fn settle(
        &mut self,
        loom: &Loom,
        additions: &mut dyn Additions,
        compile: Compile,
    ) -> Result<Vec<Decisions>, String> {
        if self.skeleton != loom.plan.skeleton {
            *self = Self { skeleton: loom.plan.skeleton.clone(), ..Self::default() };
        }
        let keys =
            loom.source.functions.iter().map(|function| format!("{} {}", function.id, function.body.digest));
        let known = if loom.mutated.is_some() { &mut self.mutants } else { &mut self.probes };
        let decisions = keys.clone().map(|key| known.get(&key).cloned().unwrap_or_default()).collect();
        let mut rounds =
            Rounds { loom, additions, compile, decisions, pieces: self.pieces.clone(), is_sound: false };
        rounds.run()?;
        *known =
            keys.zip(rounds.decisions.iter().cloned()).filter(|(_, decided)| !decided.is_empty()).collect();
        self.pieces = rounds.pieces;
        Ok(rounds.decisions)
    }
}

struct Rounds<'a> {
    loom: &'a Loom<'a>,
    additions: &'a mut dyn Additions,
    compile: Compile<'a>,
    decisions: Vec<Decisions>,
    pieces: BTreeMap<String, String>,
    /// Whether the plain source has been seen to compile.
    is_sound: bool,
}

/// What one build came to.
#[derive(Default)]
struct Build {
    errors: Vec<Diagnostic>,
    regions: BTreeMap<PathBuf, Regions>,
    /// The pieces and then the functions that could have been in it.
    parts: Vec<Label>,
}

impl Rounds<'_> {
    fn run(&mut self) -> Result<(), String> {
        // While a part that no span points to is dealt with, those after it stay out.
        let mut limit = None;
        let mut had_strays = false;
        self.withdraw_known();
        loop {
            let build = self.build(limit.map_or(usize::MAX, |(count, _)| count))?;
            if build.errors.is_empty() && !self.decisions.iter().any(Decisions::is_searching) {
                match limit.take() {
                    Some(_) => continue,
                    None => return Ok(()),
                }
            }
            let mut charges = BTreeMap::<usize, Vec<Charge>>::new();
            let mut pieces = BTreeMap::new();
            for error in &build.errors {
                let scapegoat = limit
                    .map(|(_, function)| function)
                    .filter(|function: &usize| self.decisions[*function].bare.is_none());
                match build.owner(error).cloned().or(scapegoat.map(Label::Function)) {
                    Some(Label::Piece(piece, key)) => drop(pieces.entry(piece).or_insert((key, error))),
                    Some(Label::Arm(function, change)) => charges.entry(function).or_default().push(Charge {
                        error,
                        arm: Some(change),
                        leaves_arm: !build.is_within_arm(error, change),
                        near: vec![],
                    }),
                    Some(Label::Function(function)) => charges.entry(function).or_default().push(Charge {
                        error,
                        arm: None,
                        leaves_arm: true,
                        near: build.near(error, function),
                    }),
                    _ => {}
                }
            }
            let strays: Vec<&Charge> =
                charges.values().flatten().filter(|charge| charge.arm.is_none()).collect();
            if strays.iter().any(|charge| had_strays || !is_of_flow(charge.error)) {
                self.check_plain()?;
            }
            had_strays |= !strays.is_empty();
            let mut is_changed = !charges.is_empty() || build.errors.is_empty();
            for (piece, (key, error)) in pieces {
                is_changed |= self.withdraw(piece, key, error);
            }
            if is_changed {
                for (place, (decided, function)) in
                    self.decisions.iter_mut().zip(&self.loom.source.functions).enumerate()
                {
                    decided.learn(
                        &function.body,
                        self.loom.offered(place).collect(),
                        charges.get(&place).map_or(&[], Vec::as_slice),
                    );
                }
            } else {
                limit = self.isolate(&build)?;
            }
        }
    }

    /// Finds the first part with which the errors appear. If that is a function, gives the parts' count and its place.
    fn isolate(&mut self, build: &Build) -> Result<Option<(usize, usize)>, String> {
        self.check_plain()?;
        let error = &build.errors[0];
        let mut good = 0;
        let mut bad = build.parts.len();
        while bad - good > 1 {
            let middle = (good + bad) / 2;
            let fails = self.build(middle)?.errors.iter().any(|other| other.message == error.message);
            *(if fails { &mut bad } else { &mut good }) = middle;
        }
        match build.parts.get(good) {
            Some(Label::Function(function)) if self.decisions[*function].bare.is_none() => {
                Ok(Some((bad, *function)))
            }
            Some(Label::Piece(piece, key)) if self.withdraw(*piece, key.clone(), error) => Ok(None),
            _ => Err(format!("the project does not compile with what Covary adds to it: {}", error.message)),
        }
    }

    fn check_plain(&mut self) -> Result<(), String> {
        if std::mem::replace(&mut self.is_sound, true) {
            return Ok(());
        }
        let errors = self.errors(&Texts::new())?;
        let Some(error) = errors.first() else { return Ok(()) };
        let place = error.spans.first().map(|(path, span)| {
            match self.loom.source.files.iter().find(|file| file.path == *path) {
                Some(file) => format!("{}:{}: ", file.name, Lines::of(&file.text).at(span.start)),
                None => format!(
                    "{}:{}: ",
                    path.display(),
                    Lines::of(&std::fs::read_to_string(path).unwrap_or_default()).at(span.start)
                ),
            }
        });
        Err(format!("the project does not compile: {}{}", place.unwrap_or_default(), error.message))
    }

    fn errors(&mut self, texts: &Texts) -> Result<Vec<Diagnostic>, String> {
        match (self.compile)(texts) {
            Ok(()) => Ok(vec![]),
            Err(Failed::Errors(errors)) if errors.is_empty() => {
                Err("the compiler failed without saying why".into())
            }
            Err(Failed::Errors(errors)) => Ok(errors),
            Err(Failed::Other(why)) => Err(why),
        }
    }

    fn withdraw(&mut self, piece: usize, key: String, error: &Diagnostic) -> bool {
        self.pieces.insert(key, error.message.clone());
        self.additions.withdraw(piece, &error.message)
    }

    fn withdraw_known(&mut self) {
        let mut is_changed = !self.pieces.is_empty();
        while std::mem::take(&mut is_changed) {
            let refused = self.added().into_iter().filter_map(|(_, insert)| match insert.label {
                Some(Label::Piece(piece, key)) => Some((piece, self.pieces.get(&key)?)),
                _ => None,
            });
            for (piece, why) in refused.collect::<BTreeMap<_, _>>() {
                is_changed |= self.additions.withdraw(piece, why);
            }
        }
    }

    /// The additions, each with its file.
    fn added(&self) -> Vec<(usize, Insert)> {
        let mut all = Vec::new();
        for (place, file) in self.loom.source.files.iter().enumerate() {
            for (at, piece, text) in self.additions.pieces(place) {
                let label = Label::Piece(piece, short_id(&[&file.name, &piece.to_string(), &text]));
                let gap = if at == file.text.len() { '\n' } else { ' ' };
                all.push((place, Insert::at(at, format!("{gap}{text}")).labelled(label)));
            }
        }
        all
    }

    /// With only the first `limit` parts.
    fn build(&mut self, limit: usize) -> Result<Build, String> {
        let source = self.loom.source;
        let mut build = Build::default();
        let mut texts = Texts::new();
        let mut inserts: Vec<Vec<Insert>> = vec![vec![]; source.files.len()];
        for (file, insert) in self.added() {
            build.parts.extend(insert.label.clone());
            inserts[file].extend((build.parts.len() <= limit).then_some(insert));
        }
        for (place, decided) in self.decisions.iter().enumerate() {
            build.parts.push(Label::Function(place));
            if build.parts.len() <= limit && decided.bare.is_none() {
                inserts[source.functions[place].file].extend(self.loom.inserts(place, decided));
            }
        }
        for (file, inserts) in source.files.iter().zip(inserts).filter(|(_, inserts)| !inserts.is_empty()) {
            let (text, regions) = splice(&file.text, 0..file.text.len(), &inserts);
            texts.insert(file.path.clone(), text);
            build.regions.insert(file.path.clone(), regions);
        }
        build.errors = self.errors(&texts)?;
        Ok(build)
    }
}

impl Build {
    /// Innermost first.
    fn around(&self, path: &Path, span: &Range<usize>) -> impl Iterator<Item = &(Range<usize>, Label)> {
        self.regions.get(path).into_iter().flatten().filter(|(region, _)| contains(region, span))
    }

    /// The arm that the error lies in, or else a piece or a function that it mentions.
    fn owner(&self, error: &Diagnostic) -> Option<&Label> {
        let labels = |count| {
            error
                .spans
                .iter()
                .take(count)
                .flat_map(|(path, span)| self.around(path, span))
                .map(|(_, label)| label)
        };
        let arm = labels(1).find(|label| matches!(label, Label::Arm(..)));
        let function = |count| labels(count).find(|label| matches!(label, Label::Function(_)));
        let piece = || labels(usize::MAX).find(|label| matches!(label, Label::Piece(..)));
        arm.or_else(piece).or_else(|| function(usize::MAX))
    }

    fn is_within_arm(&self, error: &Diagnostic, change: usize) -> bool {
        let is_arm = |label: &Label| matches!(label, Label::Arm(_, own) if *own == change);
        error.spans.iter().all(|(path, span)| self.around(path, span).any(|(_, label)| is_arm(label)))
    }

    /// The function's changes whose switches lie in a span of the error, or closest around one.
    fn near(&self, error: &Diagnostic, function: usize) -> Vec<usize> {
        let mut near = Vec::new();
        for (path, span) in &error.spans {
            if !self
                .around(path, span)
                .any(|(_, label)| matches!(label, Label::Function(own) if *own == function))
            {
                continue;
            }
            let inner =
                self.regions.get(path).into_iter().flatten().filter(|(region, _)| contains(span, region));
            for (_, label) in self.around(path, span).take(1).chain(inner) {
                match label {
                    Label::Switch(changes) => near.extend(changes),
                    Label::Arm(_, change) => near.push(*change),
                    _ => {}
                }
            }
        }
        near
    }
}
