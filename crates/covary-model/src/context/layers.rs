//! The contexts A0, A1 and A2, and the material that the summaries in A2 are written from.

use std::collections::BTreeSet;

use covary_core::catalog::{Kind, TargetId};
use covary_core::names::last_part;

use super::budget::{Piece, fit};
use super::graph::Graph;
use super::repository::{Repository, Unit, UnitId};
use super::similarity::{Index, terms};

const MAX_SNIPPETS: usize = 5;
const MAX_RELATED: usize = 8;
const MAX_MEMBERS: usize = 12;
const MAX_FEATURES: usize = 20;
const MAX_FIELDS: usize = 40;
/// Lines of a method in a short and in a full snippet.
const SHORT: usize = 10;
const FULL: usize = 40;
const MAX_README_PARAGRAPHS: usize = 60;

pub struct Contexts<'a> {
    pub repository: &'a Repository<'a>,
    index: Index,
    graph: Graph,
}

impl<'a> Contexts<'a> {
    pub fn new(repository: &'a Repository<'a>) -> Self {
        Self { repository, index: Index::new(repository), graph: Graph::new(repository) }
    }

    /// The signature and nothing else. The call says only how a law spells it.
    pub fn a0(&self, id: TargetId) -> String {
        let repository = self.repository;
        let target = self.repository.target(id);
        format!(
            "Method: {}.{}\nSignature: {}\nCall in a law: {}",
            repository.class_name(id),
            last_part(&target.id),
            repository.signature(id),
            repository.call(id, &target.module)
        )
    }

    pub fn a1(&self, id: TargetId, budget: usize) -> String {
        let repository = self.repository;
        let about = &self.repository.about;
        let home = self.repository.unit_of(id);
        let mut pieces = vec![
            Piece::fixed(self.a0(id) + "\n"),
            Piece::fixed(format!("Repository: {}\nProject type: {}", about.name, about.kind)),
            listing(3.0, "Framework features in use", about.features.iter().take(MAX_FEATURES)),
            self.fields(id),
        ];
        pieces.extend(self.scene(id));
        let elsewhere =
            self.index.similar(id).into_iter().filter(|(other, _)| repository.unit_of(*other) != home);
        for (other, similarity) in elsewhere.take(MAX_SNIPPETS) {
            let call = repository.call(other, &repository.target(id).module);
            let heading = format!("\nSimilar code in {}, called as {call}:", repository.class_name(other));
            let snippet = |lines| format!("{heading}\n{}", repository.source(other, lines));
            pieces.push(Piece::new(similarity, snippet(SHORT)).or_fuller(0.6 * similarity, snippet(FULL)));
        }
        fit(&pieces, budget)
    }

    pub(super) fn scene(&self, id: TargetId) -> Option<Piece> {
        let paths: Vec<String> =
            self.repository.target(id).scene.as_ref()?.iter().map(|part| part.path.to_string()).collect();
        Some(listing(3.0, "Parts of the scene that it uses", paths.iter().take(MAX_FIELDS)))
    }

    /// Those that the method mentions come first, and so stay longest.
    fn fields(&self, id: TargetId) -> Piece {
        let repository = self.repository;
        let mut fields: Vec<&String> =
            repository.unit_of(id).iter().flat_map(|unit| &repository.units[*unit].fields).collect();
        let source = repository.source(id, usize::MAX);
        let names: BTreeSet<&str> =
            source.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
        fields.sort_by_key(|field| !field.split([':', ' ']).any(|word| names.contains(word)));
        listing(2.0, "Fields of the class", fields.into_iter().take(MAX_FIELDS))
    }

    /// `summaries` are those of the repository and of the method's class.
    pub fn a2(&self, id: TargetId, summaries: [&str; 2], budget: usize) -> String {
        let repository = self.repository;
        let about = &self.repository.about;
        let target = self.repository.target(id);
        let nameless = Unit::default();
        let unit = repository.unit_of(id).map_or(&nameless, |unit| &repository.units[unit]);
        let own: BTreeSet<String> = terms(&repository.signature(id)).collect();
        let sentences = |summary: &str, base: f64| -> Vec<Piece> {
            let all = summary
                .lines()
                .flat_map(|line| line.split_inclusive(". "))
                .map(str::trim)
                .filter(|text| !text.is_empty());
            all.enumerate()
                .map(|(place, text)| {
                    let shared = terms(text).filter(|term| own.contains(term)).count().min(4) as f64 / 10.0;
                    let named = if text.contains(target.name()) { 1.0 } else { 0.0 };
                    Piece::new(base + named + shared + 0.5 / (1 + place) as f64, format!("  {text}"))
                })
                .collect()
        };
        let mut pieces = vec![Piece::fixed(format!(
            "REPOSITORY LAYER\nName: {}\nProject type: {}\nSummary:",
            about.name, about.kind
        ))];
        pieces.extend(sentences(summaries[0], 0.4));
        pieces.push(Piece::fixed(format!(
            "\nCLASS LAYER\nName: {}{}\nBase class: {}\nUnity component: {}\nSummary:",
            repository.class_name(id),
            if unit.is_class { "" } else { " (a module)" },
            joined(unit.bases.iter()),
            if unit.component { "yes" } else { "no" }
        )));
        pieces.extend(sentences(summaries[1], 0.6));
        let related = self.graph.related(repository, id);
        let none = if related.is_empty() { " none" } else { "" };
        pieces.push(Piece::fixed(format!("\nMETHOD LAYER\n{}", self.a0(id))));
        pieces.extend(self.scene(id));
        pieces.push(Piece::fixed(format!("Related classes:{none}")));
        for related in related.into_iter().take(MAX_RELATED) {
            let unit = &repository.units[related.unit];
            let heading = pieces.len();
            pieces.push(Piece::new(0.5 + related.weight, format!("- {} ({})", unit.name, related.how)));
            let is_linked = |member: TargetId| self.graph.are_linked(id, member);
            let mut members: Vec<TargetId> = unit
                .targets
                .iter()
                .copied()
                .filter(|member| repository.target(*member).public || is_linked(*member))
                .collect();
            members.sort_by_key(|member| !is_linked(*member));
            for member in members.into_iter().take(MAX_MEMBERS) {
                let text = format!(
                    "    {}; in a law: {}",
                    repository.signature(member),
                    repository.call(member, &target.module)
                );
                pieces.push(
                    Piece::new(related.weight * if is_linked(member) { 1.0 } else { 0.4 }, text)
                        .under(heading),
                );
            }
        }
        fit(&pieces, budget)
    }

    pub fn of_repository(&self, budget: usize) -> String {
        let repository = self.repository;
        let about = &self.repository.about;
        let mut pieces = vec![
            Piece::fixed(format!("Repository: {}\nProject type: {}", about.name, about.kind)),
            listing(3.0, "Framework features in use", about.features.iter().take(MAX_FEATURES)),
        ];
        let description = about.description.replace("\r\n", "\n");
        let paragraphs =
            description.split("\n\n").map(str::trim).filter(|text| !text.is_empty() && !text.contains("://"));
        pieces.extend(
            paragraphs
                .take(MAX_README_PARAGRAPHS)
                .enumerate()
                .map(|(place, text)| Piece::new(4.0 / (2 + place) as f64, format!("\n{text}"))),
        );
        pieces.push(Piece::fixed("\nModules and classes:"));
        for (place, unit) in repository.units.iter().enumerate() {
            let public = unit.targets.iter().map(|id| repository.target(*id)).filter(|target| target.public);
            let names: Vec<&str> = public.take(MAX_MEMBERS).map(|target| target.name()).collect();
            let relevance = 1.0 - 1.0 / (1 + names.len() + self.graph.degree(place)) as f64;
            let line = format!("- {} {}", unit.name, first_line(&unit.doc));
            pieces.push(
                Piece::new(relevance, &line)
                    .or_fuller(0.5 * relevance, format!("{line} {}", names.join(", "))),
            );
        }
        fit(&pieces, budget)
    }

    /// It is the same for all the class's methods, so that one summary serves them all.
    pub fn of_class(&self, id: UnitId, budget: usize) -> String {
        let repository = self.repository;
        let unit = &self.repository.units[id];
        let kind = if unit.is_class { "Class" } else { "Module" };
        let mut pieces = vec![
            Piece::fixed(format!("{kind}: {}\nBase class: {}", unit.name, joined(unit.bases.iter()))),
            Piece::new(5.0, first_line(&unit.doc)).or_fuller(1.2, unit.doc.trim()),
            listing(2.5, "Fields", unit.fields.iter().take(MAX_FIELDS)),
        ];
        for &member in &unit.targets {
            let target = repository.target(member);
            let signature = repository.signature(member);
            let weight =
                if target.public { 1.0 } else { 0.2 } + 0.01 * self.graph.caller_count(member).min(10) as f64;
            // A declaration alone may not show that it is a property, an operator or a function of the class.
            let is_plain = !unit.is_class || target.kind == Kind::Method;
            let lead = if is_plain {
                "\n".into()
            } else {
                format!("\nWritten {}:\n", repository.call(member, &target.module))
            };
            let described = format!("{lead}{signature}\n    {}", first_line(&target.doc));
            let piece = Piece::new(4.0 * weight, format!("{lead}{signature}"))
                .or_fuller(3.0 * weight, described.trim_end());
            let source = |lines| format!("{lead}{}", repository.source(member, lines));
            pieces.push(if target.implicit {
                piece
            } else {
                piece.or_fuller(1.5 * weight, source(SHORT)).or_fuller(weight, source(FULL))
            });
        }
        fit(&pieces, budget)
    }

    /// The method itself, from which a judge can tell what it is meant to do.
    pub fn definition(&self, id: TargetId, budget: usize) -> String {
        let source = |lines| format!("\n{}", self.repository.source(id, lines));
        let piece = Piece::new(4.0, source(SHORT))
            .or_fuller(3.0, source(2 * SHORT))
            .or_fuller(2.0, source(FULL))
            .or_fuller(1.0, source(4 * FULL));
        let about = &self.repository.about;
        fit(
            &[Piece::fixed(format!("Repository: {} ({})\n{}", about.name, about.kind, self.a0(id))), piece],
            budget,
        )
    }
}

pub(super) fn first_line(doc: &str) -> &str {
    doc.trim().lines().next().unwrap_or_default()
}

fn joined<'t>(items: impl Iterator<Item = &'t String>) -> String {
    Some(items.map(String::as_str).collect::<Vec<_>>().join(", "))
        .filter(|text| !text.is_empty())
        .unwrap_or("none".into())
}

/// A list whose first few matter more than the rest.
fn listing<'t>(relevance: f64, label: &str, items: impl Iterator<Item = &'t String> + Clone) -> Piece {
    Piece::new(relevance, format!("{label}: {}", joined(items.clone().take(6))))
        .or_fuller(0.1 * relevance, format!("{label}: {}", joined(items)))
}
