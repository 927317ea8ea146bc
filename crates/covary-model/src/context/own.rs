//! Context A3: the target's own source and docs, what execution has shown of it, and its siblings.

use covary_core::catalog::name_hints::{are_inverse, are_variants};
use covary_core::catalog::{Kind, TargetId};
use serde::{Deserialize, Serialize};

use super::budget::{Piece, fit};
use super::layers::{Contexts, first_line};

const MAX_SIBLINGS: usize = 14;
const MAX_HELPERS: usize = 3;

/// What running a target has shown, each as a line of text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub types: String,
    pub calls: Vec<String>,
    pub saved: Vec<String>,
    /// Diffs that the saved laws do not notice.
    pub missed: Vec<String>,
}

/// A heading and its lines, each less relevant than the one before.
fn section(pieces: &mut Vec<Piece>, heading: &str, relevance: f64, lines: &[String]) {
    let parent = pieces.len();
    pieces.extend((!lines.is_empty()).then(|| Piece::new(relevance, format!("\n{heading}"))));
    let line = |(place, text): (usize, &String)| {
        Piece::new(relevance * 0.85f64.powi(place as i32), text).under(parent)
    };
    pieces.extend(lines.iter().enumerate().map(line));
}

impl Contexts<'_> {
    pub fn a3(&self, id: TargetId, facts: &Facts, budget: usize) -> String {
        let repository = self.repository;
        let target = repository.target(id);
        let source = |id, lines| format!("\n{}", repository.source(id, lines));
        let mut pieces =
            vec![Piece::fixed(format!("Repository: {}\n{}", repository.about.name, self.a0(id)))];
        pieces.push(Piece::new(9.0, format!("Inputs that are generated for it: {}", facts.types)));
        pieces.extend(self.scene(id));
        let forms = [(20, 7.0), (40, 3.5), (70, 2.5), (110, 1.6), (200, 1.0)];
        pieces.push(forms.into_iter().fold(Piece::new(9.0, source(id, 8)), |piece, (lines, relevance)| {
            piece.or_fuller(relevance, source(id, lines))
        }));
        section(&mut pieces, "Calls that were made:", 5.0, &facts.calls);
        let siblings = self.siblings(id).into_iter().map(|other| {
            format!(
                "{}  {}",
                repository.call(other, &target.module),
                first_line(&repository.target(other).doc)
            )
        });
        section(&mut pieces, "A law may also call:", 4.5, &Vec::from_iter(siblings));
        section(&mut pieces, "Laws that are saved already:", 3.0, &facts.saved);
        let is_helper = |other: &TargetId| {
            let other = repository.target(*other);
            other.file == target.file
                && other.id != target.id
                && target.callees.iter().any(|name| name == other.name())
        };
        for helper in self.near(id).into_iter().filter(is_helper).take(MAX_HELPERS) {
            let shown = |lines| format!("\nIt calls:{}", source(helper, lines));
            pieces.push(Piece::new(1.5, shown(15)).or_fuller(0.9, shown(50)));
        }
        section(&mut pieces, "Changes to it that those laws do not notice:", 1.4, &facts.missed);
        fit(&pieces, budget)
    }

    /// The other targets that may be shown, the nearest in the source first.
    fn near(&self, id: TargetId) -> Vec<TargetId> {
        let repository = self.repository;
        let target = repository.target(id);
        let is_shown = |other: &TargetId| {
            *other != id && !repository.target(*other).file.is_empty() && !repository.is_excluded(*other)
        };
        let mut all = Vec::from_iter((0..repository.catalog.targets.len()).filter(is_shown));
        all.sort_by_key(|other| {
            let other = repository.target(*other);
            (other.file != target.file, other.line.abs_diff(target.line))
        });
        all
    }

    /// Its inverses, what makes its objects, its variants, and then its neighbours.
    fn siblings(&self, id: TargetId) -> Vec<TargetId> {
        let repository = self.repository;
        let target = repository.target(id);
        let kinship = |other: TargetId| {
            let other = repository.target(other);
            let is_taken = |class: &str| target.params.iter().any(|param| param.ty.class() == Some(class));
            let is_plain = other.kind == Kind::Function || other.class == target.class;
            match () {
                () if !other.public && !repository.catalog.simulated => None,
                () if is_plain && are_inverse(target, other) => Some(0),
                () if other.builds().is_some_and(|class| is_taken(class)) => Some(1),
                () if other.file == target.file && is_plain && are_variants(target, other) => Some(2),
                () if other.class.is_some() && other.class == target.gives => Some(3),
                () => (other.file == target.file && is_plain).then_some(3),
            }
        };
        let mut all =
            Vec::from_iter(self.near(id).into_iter().filter_map(|other| Some((kinship(other)?, other))));
        all.sort_by_key(|(rank, _)| *rank);
        all.into_iter().map(|(_, other)| other).take(MAX_SIBLINGS).collect()
    }
}
