//! One relation as a model wrote it, and what became of its law.

use covary_core::catalog::{Input, TargetId};
use covary_core::document::model::{Rubric, SentBack};
use covary_core::document::{CandidateStatus, Origin};
use covary_core::gate::Examined;
use covary_core::law::{Law, LawError, Spec, SpecField, parse_call, parse_type};
use serde_json::{Value as Json, json};

use crate::context::Repository;
use crate::reply::{Draft, Written};

/// Characters in a law, a condition or a type. Nobody could review a longer one.
pub const MAX_LAW: usize = 1000;
const MAX_NAME: usize = 160;
/// Characters of a value or a text that go into a prompt.
const MAX_QUOTED: usize = 240;

#[derive(Clone)]
pub enum Standing {
    /// It has no law that compiles, for this reason.
    Untranslated(String),
    /// Its law has not been run: for this reason, or not yet.
    Unrun(Law, Option<String>),
    Examined(Law, Box<Examined>),
}

#[derive(Clone)]
pub struct Idea {
    pub label: String,
    pub origin: Origin,
    pub written: Written,
    pub fate: Standing,
    /// Places in the same case: of what it repairs or merges, and of its own repair.
    pub parents: Vec<usize>,
    pub repair: Option<usize>,
    pub sent_back: Option<SentBack>,
    pub rubric: Option<Rubric>,
}

impl Idea {
    pub fn new(
        label: String,
        origin: Origin,
        written: Written,
        repository: &Repository,
        target: TargetId,
    ) -> Self {
        let fate = match translate(&written, repository, target) {
            Ok(law) => Standing::Unrun(law, None),
            Err(why) => Standing::Untranslated(why),
        };
        Self { label, origin, written, fate, parents: vec![], repair: None, sent_back: None, rubric: None }
    }

    pub fn law(&self) -> Option<&Law> {
        match &self.fate {
            Standing::Untranslated(_) => None,
            Standing::Unrun(law, _) | Standing::Examined(law, _) => Some(law),
        }
    }

    pub fn examined(&self) -> Option<&Examined> {
        if let Standing::Examined(_, examined) = &self.fate { Some(examined) } else { None }
    }

    pub fn is(&self, status: CandidateStatus) -> bool {
        self.examined().is_some_and(|examined| examined.status == status)
    }

    /// Whether its law came out true or false on some input.
    pub fn ran(&self) -> bool {
        self.examined()
            .map(|examined| examined.claim.trials)
            .is_some_and(|trials| trials.total() > trials.crashed + trials.undetermined)
    }

    /// A refuted law stays on record beside its repair, since it may be the code that is wrong.
    pub fn is_reported(&self) -> bool {
        self.repair.is_none() || self.is(CandidateStatus::Rejected)
    }

    /// Whether its author could do better, knowing [`Idea::finding`].
    pub fn can_be_repaired(&self) -> bool {
        match &self.fate {
            Standing::Untranslated(_) => true,
            Standing::Unrun(..) => false,
            Standing::Examined(_, examined) => {
                examined.status != CandidateStatus::Admitted
                    && (!examined.claim.by_clock || examined.refutation.is_some())
            }
        }
    }

    /// What execution found. It holds no exact count, so that a small edit to the project changes few prompts.
    pub fn finding(&self) -> String {
        let examined = match &self.fate {
            Standing::Untranslated(why) => return format!("NOT RUN: {why}"),
            Standing::Unrun(_, why) => return format!("NOT RUN: {}", why.as_deref().unwrap_or_default()),
            Standing::Examined(_, examined) => examined,
        };
        let claim = &examined.claim;
        let reason = quoted(examined.claim.reason.as_deref().unwrap_or_default());
        match (examined.status, examined.refutation.as_ref().zip(claim.counterexample.as_ref())) {
            (_, Some((refutation, example))) => {
                let often = match refutation.rate {
                    ..0.1 => "a few",
                    ..0.6 => "many",
                    _ => "most",
                };
                let lines: Vec<String> = example
                    .lines
                    .iter()
                    .map(|line| format!("{} {}", line.label, quoted(&line.text)))
                    .collect();
                format!("REFUTED on {often} inputs, such as: {}", lines.join("; "))
            }
            (CandidateStatus::Admitted, _) => "CONFIRMED on every input tried".into(),
            (CandidateStatus::Vacuous, _) => format!("VACUOUS: {reason}"),
            _ => format!("UNDETERMINED: {reason}"),
        }
    }

    /// As a prompt shows it.
    pub fn shown(&self) -> Json {
        let Written { name, input_transformation, output_relation, draft, .. } = &self.written;
        let code = |text: &str| text.chars().take(MAX_LAW).collect::<String>();
        let mut shown = json!({
            "id": self.label,
            "name": quoted(name),
            "input_transformation": quoted(input_transformation),
            "output_relation": quoted(output_relation),
            "law": code(&draft.law),
        });
        if !draft.given.is_empty() {
            shown["given"] = draft
                .given
                .iter()
                .map(|(name, ty)| json!({ "name": quoted(name), "type": quoted(ty) }))
                .collect();
        }
        draft.when.iter().for_each(|when| shown["when"] = json!(code(when)));
        shown["execution"] = json!(self.finding());
        shown
    }
}

pub fn name_of(written: &Written) -> String {
    let names = [&written.name, &written.output_relation, &written.input_transformation];
    names
        .into_iter()
        .find(|name| !name.is_empty())
        .map_or("unnamed".into(), |name| name.chars().take(MAX_NAME).collect())
}

/// A long call keeps its end, where its result is.
pub fn quoted(text: &str) -> String {
    let letters: Vec<char> = text.chars().collect();
    match letters.len().checked_sub(MAX_QUOTED).filter(|excess| *excess > 0) {
        Some(excess) => [&letters[..MAX_QUOTED / 2], &['.'; 3], &letters[MAX_QUOTED / 2 + excess..]]
            .concat()
            .into_iter()
            .collect(),
        None => text.into(),
    }
}

/// The only way from a reply to anything that runs: the parser that reads relation files.
fn translate(written: &Written, repository: &Repository, id: TargetId) -> Result<Law, String> {
    let Draft { law, given, when } = &written.draft;
    let catalog = repository.catalog;
    let target = repository.target(id);
    if law.is_empty() {
        return Err("it has no law".into());
    }
    let texts = || [law].into_iter().chain(when).chain(given.iter().flat_map(|(name, ty)| [name, ty]));
    if texts().any(|text| text.chars().count() > MAX_LAW) {
        return Err(format!("its law is longer than the limit of {MAX_LAW} characters"));
    }
    let is_hidden = |letter: char| matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if texts().any(|text| text.contains(is_hidden)) {
        return Err("its law has a character that reorders text; write it as an escape".into());
    }
    let explained = |place: &str, error: LawError| {
        let help = error.help.map(|help| format!("; {help}")).unwrap_or_default();
        quoted(&format!("in {place}: {}{help}", error.message))
    };
    let mut spec = Spec { name: name_of(written), law: law.clone(), when: when.clone(), ..Spec::default() };
    let is_used = |name: &str| {
        [law].into_iter().chain(when).any(|text| {
            text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == name)
        })
    };
    for (name, ty) in given.iter().filter(|(name, _)| !name.is_empty() && is_used(name)) {
        let ty = parse_type(ty, &target.module, catalog)
            .map_err(|error| explained(&format!("the type of `{name}`"), error))?;
        spec.given.retain(|(other, _)| other != name);
        spec.given.push((name.clone(), ty));
    }
    // The prompt shows the receiver without a type.
    for name in [target.receiver_name(), "self".into()]
        .into_iter()
        .filter(|name| target.has_receiver() && is_used(name))
    {
        if spec.given.iter().all(|(other, _)| *other != name) {
            spec.given.push((name, target.params[0].ty.clone()));
        }
    }
    let law = loop {
        match Law::compile(spec.clone(), &target.module, catalog) {
            Ok(law) => break law,
            // It types a name that is no variable, such as that of a comprehension.
            Err(LawError { part: SpecField::Given(name), .. })
                if spec.given.iter().any(|(other, _)| *other == name) =>
            {
                spec.given.retain(|(other, _)| *other != name)
            }
            Err(error) => {
                return Err(explained(
                    if error.part == SpecField::When { "`when`" } else { "the law" },
                    error,
                ));
            }
        }
    };
    // In `Parser().parse(a + b)` the usual rule takes the constructor for the source call.
    let named = || {
        Law::compile(
            Spec { target: Some(catalog.name_in(&target.module, &target.path)), ..spec },
            &target.module,
            catalog,
        )
    };
    let is_misplaced = law.owner != id && !law.variables.iter().any(|own| own.pooled);
    let law = if is_misplaced { named().unwrap_or(law) } else { law };
    match law.callees.iter().find(|callee| repository.is_excluded(**callee)) {
        Some(callee) => {
            Err(format!("the law may call `{}`, which is excluded", repository.target(*callee).name()))
        }
        None if !law.reach(catalog).contains(&id) && !law.may_apply(target) => {
            Err(format!("the law does not call `{}`", repository.call(id, &target.module)))
        }
        None => Ok(law),
    }
}

/// A call on literals. It may name no more than a law may.
pub fn input(call: &str, repository: &Repository, id: TargetId) -> Option<Input> {
    let target = repository.target(id);
    let draft = Draft { law: format!("accepts({call})"), ..Draft::default() };
    translate(&Written { draft, ..Written::default() }, repository, id).ok()?;
    parse_call(call, &target.module, target, repository.catalog).ok()
}
