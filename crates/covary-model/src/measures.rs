//! How well formed, how varied and how true the candidates of each context were.

use std::collections::BTreeSet;

use covary_core::catalog::TargetId;
use covary_core::document::Origin;
use covary_core::document::model::{
    Debate, DebateMeasures, Decision, Decisions, Lengths, Measures, ModelReport, Rubric, Sources,
};

use crate::reply::Written;

/// A text is long enough if no more than this share of all are shorter.
const SHORTEST_SHARE: f64 = 0.1;

/// One candidate.
pub struct Row {
    pub written: Written,
    /// What the model was asked about, whatever it wrote.
    pub class: String,
    pub method: TargetId,
    pub rubric: Option<Rubric>,
    pub ran: bool,
    pub admitted: bool,
    pub admitted_after_repair: bool,
}

/// `contexts` holds the name and the first replies of each.
pub fn report(contexts: &[(String, Vec<Row>)], refined: &[Row], debates: Vec<Debate>) -> ModelReport {
    let pooled = || contexts.iter().flat_map(|(_, rows)| rows);
    let least =
        [0, 1].map(|field| percentile(pooled().map(|row| row.lengths()[field]).collect(), SHORTEST_SHARE));
    let sets = contexts.iter().map(|(name, rows)| (name.as_str(), &rows[..])).chain([("refined", refined)]);
    ModelReport {
        measures: sets
            .map(|(name, rows)| measures(name, rows, least.map(Option::unwrap_or_default)))
            .collect(),
        least_transformation: least[0],
        least_relation: least[1],
        debate_measures: debate_measures(&debates),
        debates,
        ..ModelReport::default()
    }
}

impl Row {
    /// Of the transformation and of the output relation.
    fn lengths(&self) -> [f64; 2] {
        [&self.written.input_transformation, &self.written.output_relation]
            .map(|text| text.chars().count() as f64)
    }

    fn normalised(&self) -> [String; 2] {
        [&self.written.input_transformation, &self.written.output_relation].map(|text| normalised(text))
    }

    fn criteria(&self, least: [f64; 2]) -> [bool; 6] {
        let Written {
            id,
            name,
            input_transformation,
            output_relation,
            target_class,
            target_method,
            source,
            rationale,
            ..
        } = &self.written;
        let filled = |fields: &[&String]| fields.iter().all(|field| !field.is_empty());
        [
            filled(&[id, name, input_transformation, output_relation, target_class, target_method, source]),
            self.lengths()[0] >= least[0],
            self.lengths()[1] >= least[1],
            filled(&[target_class, target_method]),
            Origin::context(source).is_some(),
            rationale.is_empty() || !self.normalised().contains(&normalised(rationale)),
        ]
    }
}

/// Spacing is already plain.
fn normalised(text: &str) -> String {
    text.trim_end_matches(['.', ' ']).to_lowercase()
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn share<T>(items: &[T], test: impl Fn(&T) -> bool) -> Option<f64> {
    mean(items.iter().map(|item| f64::from(test(item))))
}

/// With linear interpolation between the two nearest values.
fn percentile(mut values: Vec<f64>, share: f64) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let place = share * values.len().checked_sub(1)? as f64;
    let below = values[place.floor() as usize];
    let above = values[place.ceil() as usize];
    Some(below + (above - below) * place.fract())
}

fn distinct<K: Ord>(rows: &[Row], key: impl Fn(&Row) -> K) -> usize {
    rows.iter().map(key).collect::<BTreeSet<K>>().len()
}

fn measures(name: &str, rows: &[Row], least: [f64; 2]) -> Measures {
    let beyond_first =
        |groups: usize| (!rows.is_empty()).then(|| (rows.len() - groups) as f64 / rows.len() as f64);
    let criteria = (!rows.is_empty())
        .then(|| std::array::from_fn(|at| share(rows, |row| row.criteria(least)[at]).unwrap_or_default()));
    let lengths = |field: usize| {
        let all: Vec<f64> = rows.iter().map(|row| row.lengths()[field]).collect();
        Some(Lengths { mean: mean(all.iter().copied())?, median: percentile(all, 0.5)? })
    };
    let scored = |part: fn(Rubric) -> f64| mean(rows.iter().filter_map(|row| row.rubric).map(part));
    let rubric = || {
        Some(Rubric {
            validity: scored(|rubric| rubric.validity)?,
            testability: scored(|rubric| rubric.testability)?,
            domain_specificity: scored(|rubric| rubric.domain_specificity)?,
        })
    };
    let exact = beyond_first(distinct(rows, Row::normalised));
    Measures {
        set: name.into(),
        relations: rows.len(),
        repositories: usize::from(!rows.is_empty()),
        classes: distinct(rows, |row| row.class.clone()),
        methods: distinct(rows, |row| row.method),
        structural_validity: criteria.and_then(|shares: [f64; 6]| mean(shares.into_iter())),
        criteria,
        exact_duplicate_rate: exact,
        near_duplicate_rate: beyond_first(distinct(rows, |row| {
            (row.method, normalised(&row.written.input_transformation))
        })),
        unique_rate: exact.map(|rate| 1.0 - rate),
        transformation_length: lengths(0),
        relation_length: lengths(1),
        rubric: rubric(),
        ran: share(rows, |row| row.ran),
        admitted: share(rows, |row| row.admitted),
        admitted_after_repair: share(rows, |row| row.admitted_after_repair),
    }
}

fn debate_measures(debates: &[Debate]) -> DebateMeasures {
    let decided = |decision| debates.iter().filter(|debate| debate.decision == decision).count();
    let won = |source| debates.iter().filter(|debate| debate.source == Some(source)).count();
    DebateMeasures {
        debates: debates.len(),
        with_contradictions: share(debates, |debate| !debate.contradictions.is_empty()),
        with_redundancies: share(debates, |debate| !debate.redundancies.is_empty()),
        with_neither: share(debates, |debate| {
            debate.contradictions.is_empty() && debate.redundancies.is_empty()
        }),
        decisions: Decisions {
            keep_best: decided(Decision::KeepBest),
            merge: decided(Decision::Merge),
            discard_all: decided(Decision::DiscardAll),
        },
        winning_sources: Sources {
            a0: won(Origin::A0),
            a1: won(Origin::A1),
            a2: won(Origin::A2),
            a3: won(Origin::A3),
        },
    }
}
