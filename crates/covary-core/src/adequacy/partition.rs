//! The categories of one target, and which of their choices an input can have together.

use std::collections::{BTreeMap, BTreeSet};

use super::feature::Feature;
use crate::catalog::{Catalog, Fit, Input, Type};
use crate::document::adequacy::Criterion;
use crate::generate::Pool;
use crate::law::{Condition, Owner};
use crate::random::Rng;
use crate::runner::{Memo, Runner};
use crate::value::{Text, Value};

/// Combinations of one target's derived input categories that are made into frames, and of its declared ones.
const MAX_FRAMES: usize = 500;
pub const MAX_DECLARED_FRAMES: usize = 20_000;
/// Categories of one parameter.
const MAX_FIELDS: usize = 12;
/// Values drawn from a type to see which choices it has, and kept for each combination of them.
const DRAWS: usize = 600;
const KEPT: usize = 12;

/// A category, by its place, and one of its choices.
pub type Choice = (usize, Text);
/// Choices of different categories, in the order of those.
pub type Frame = Vec<Choice>;

/// What a relation file says about one target's categories.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    pub categories: Vec<DeclaredCategory>,
    /// Choices that cannot occur together, each as `category = choice`.
    pub never: Vec<Vec<Text>>,
}

#[derive(Clone, Debug)]
pub struct DeclaredCategory {
    pub name: String,
    /// Each is named `category = choice`.
    pub choices: Vec<(Text, Condition)>,
    /// The choices of earlier categories without which it does not apply.
    pub when: Vec<Text>,
}

impl DeclaredCategory {
    pub fn is_output(&self) -> bool {
        self.choices.iter().any(|(_, condition)| condition.reads_result())
    }

    fn applies(&self, frame: &Frame) -> bool {
        self.when.iter().all(|needed| frame.iter().any(|(_, choice)| choice == needed))
    }
}

enum Category<'a> {
    OfParam(usize, Feature),
    OfResult(Feature),
    Declared(&'a DeclaredCategory),
}

pub struct Partition<'a> {
    catalog: &'a Catalog,
    declared: &'a Declared,
    /// Whether the input is a record, whose fields are independent of one another as parameters are.
    by_field: bool,
    /// Those of the input come first.
    categories: Vec<Category<'a>>,
    inputs: usize,
    /// Sets of frames that are independent of one another: one for each parameter, or one for all that is declared.
    blocks: Vec<BTreeSet<Frame>>,
    /// For each parameter, values of its type by their choices in the derived categories.
    banks: Vec<BTreeMap<Frame, Vec<Value>>>,
    /// The input categories that complete frames are made of.
    framed: BTreeSet<usize>,
    /// A sentence on each way in which the declarations are false.
    pub faults: BTreeSet<String>,
}

fn varies(feature: &Feature, values: &[Value], catalog: &Catalog) -> bool {
    values.iter().filter_map(|value| feature.choice(value, catalog)).collect::<BTreeSet<_>>().len() >= 2
}

impl<'a> Partition<'a> {
    /// It depends on the types and the source, and not on any relation. For a black box, it depends on the records
    /// and on `answers`.
    pub fn new(owner: Owner<'a>, pool: &Pool, declared: &'a Declared, answers: &[Value]) -> Self {
        let catalog = owner.catalog;
        let target = &owner.catalog.targets[owner.id];
        let (categories, blocks, banks, framed, faults) = Default::default();
        let by_field = pool.records().is_some();
        let mut this =
            Self { catalog, declared, by_field, categories, inputs: 0, blocks, banks, framed, faults };
        let (outputs, inputs): (Vec<_>, Vec<_>) =
            declared.categories.iter().partition(|category| category.is_output());
        let mut ranks = Vec::new();
        for (place, param) in target.params.iter().enumerate() {
            let ty = owner.domain.types[place].clone().filter(|_| inputs.is_empty());
            let name =
                if place == 0 && target.has_receiver() { target.receiver_name() } else { param.name.clone() };
            let range = Feature::range(&name, ty.as_ref().unwrap_or(&Type::Unknown), Some(param));
            let known = owner.domain.examples.iter();
            let mut values: Vec<Value> =
                known.filter_map(|example| example[place].clone()).filter(|_| ty.is_some()).collect();
            let Some(ty) = ty else {
                this.banks.push(BTreeMap::new());
                continue;
            };
            if let Some(records) = pool.records() {
                values.extend_from_slice(records);
            } else {
                values.extend((0..DRAWS).map_while(|number| pool.value(&ty, None, number)));
                let edges = range.edges(&values, pool, &ty).into_iter();
                values
                    .extend(edges.filter(|value| ty.is_concrete() && ty.admits(value, Fit::Drawn, catalog)));
            }
            let varies = |feature: &Feature| varies(feature, &values, catalog);
            let others = match catalog.targets[owner.id].scene.as_ref().filter(|_| place == 0) {
                Some(parts) => Feature::of_scene(&name, parts),
                None if by_field => Feature::of_records(&name, &values),
                None => Feature::others(&name, &ty, catalog),
            };
            let mut features: Vec<Feature> = others.into_iter().filter(varies).take(MAX_FIELDS).collect();
            if (varies(&range) && !by_field) || features.is_empty() {
                features.insert(0, range);
            }
            ranks.extend((0..features.len()).map(|rank| (param.optional, rank)));
            this.categories.extend(features.into_iter().map(|feature| Category::OfParam(place, feature)));
            this.banks.push(BTreeMap::new());
            values.into_iter().for_each(|value| this.deposit(place, value));
            if this.banks[place].is_empty() {
                // Nothing is known of it, which must not make the target look covered.
                this.banks[place]
                    .insert(vec![(this.categories.len() - 1, format!("any {name}").into())], vec![]);
            }
        }
        this.categories.extend(inputs.iter().map(|category| Category::Declared(category)));
        this.inputs = this.categories.len();
        this.categories.extend(outputs.iter().map(|category| Category::Declared(category)));
        if outputs.is_empty() {
            let of_answer = Feature::of_records("result", answers)
                .into_iter()
                .find(|feature| varies(feature, answers, catalog));
            let range = || Feature::range("result", &Type::Unknown, None);
            this.categories.push(Category::OfResult(of_answer.unwrap_or_else(range)));
        }
        this.gather_blocks();
        let mut order: Vec<usize> = (0..this.inputs).collect();
        order.sort_by_key(|place| ranks.get(*place).map(|(optional, rank)| (*rank, *optional)));
        for place in order {
            this.framed.insert(place);
            let count = this
                .blocks
                .iter()
                .fold(1usize, |count, block| count.saturating_mul(this.projected(block).len()));
            if count > MAX_FRAMES && inputs.is_empty() {
                this.framed.remove(&place);
            }
        }
        this
    }

    fn deposit(&mut self, param: usize, value: Value) {
        let choice = |(place, category): (usize, &Category)| match category {
            Category::OfParam(own, feature) if *own == param => {
                Some((place, feature.choice(&value, self.catalog)?))
            }
            _ => None,
        };
        let cell: Frame = self.categories.iter().enumerate().filter_map(choice).collect();
        if !cell.is_empty() {
            let kept = self.banks[param].entry(cell).or_default();
            if !kept.contains(&value) {
                kept.insert(0, value);
                kept.truncate(KEPT);
            }
        }
    }

    fn gather_blocks(&mut self) {
        self.blocks = self
            .banks
            .iter()
            .filter(|bank| !bank.is_empty())
            .map(|bank| bank.keys().cloned().collect())
            .collect();
        if let (true, [whole]) = (self.by_field, &self.blocks[..]) {
            let own = |cell: &Frame, place: usize| {
                cell.iter().filter(|choice| choice.0 == place).cloned().collect()
            };
            self.blocks =
                (0..self.inputs).map(|place| whole.iter().map(|cell| own(cell, place)).collect()).collect();
        }
        if self.blocks.is_empty() && self.inputs > 0 {
            self.blocks.push(self.completions(vec![], 0..self.inputs).into_iter().collect());
        }
    }

    /// An input that the target took proves its choices feasible, should the drawn values have missed them.
    pub fn learn<'i>(&mut self, inputs: impl Iterator<Item = &'i Input>) {
        for (param, value) in inputs.flat_map(|input| input.iter().enumerate()) {
            value.iter().for_each(|value| self.deposit(param, value.clone()));
        }
        self.banks
            .iter_mut()
            .filter(|bank| bank.len() > 1)
            .for_each(|bank| bank.retain(|_, values| !values.is_empty()));
        self.gather_blocks();
    }

    /// Every way to go on from `frame` through the declared categories among `places`, that no constraint forbids.
    fn completions(&self, frame: Frame, places: std::ops::Range<usize>) -> Vec<Frame> {
        places.fold(vec![frame], |frames, place| {
            let Category::Declared(category) = &self.categories[place] else { return frames };
            let extend = |frame: Frame| match category.applies(&frame) {
                true => category
                    .choices
                    .iter()
                    .map(|(choice, _)| [&frame[..], &[(place, choice.clone())]].concat())
                    .collect(),
                false => vec![frame],
            };
            frames.into_iter().flat_map(extend).filter(|frame| self.forbidding(frame).is_none()).collect()
        })
    }

    fn forbidding(&self, frame: &Frame) -> Option<&Vec<Text>> {
        self.declared
            .never
            .iter()
            .find(|all| all.iter().all(|banned| frame.iter().any(|(_, choice)| choice == banned)))
    }

    fn projected(&self, block: &BTreeSet<Frame>) -> BTreeSet<Frame> {
        block
            .iter()
            .map(|cell| cell.iter().filter(|(place, _)| self.framed.contains(place)).cloned().collect())
            .collect()
    }

    pub fn is_declared(&self, place: usize) -> bool {
        matches!(self.categories[place], Category::Declared(_))
    }

    /// How many input categories complete frames have no room for.
    pub fn unframed(&self) -> usize {
        self.inputs - self.framed.len()
    }

    /// What the criterion may require of inputs, before anything has been run.
    pub fn possible(&self, criterion: Criterion) -> BTreeSet<Frame> {
        if criterion == Criterion::IoCtf {
            let cross = |frames: Vec<Frame>, block| {
                let cells = self.projected(block);
                frames
                    .iter()
                    .flat_map(|frame| cells.iter().map(move |cell| [&frame[..], cell].concat()))
                    .collect()
            };
            let is_void = self.blocks.is_empty() && !self.is_declared(self.inputs);
            return self.blocks.iter().fold(vec![vec![]], cross).into_iter().filter(|_| !is_void).collect();
        }
        let mut all: BTreeSet<Frame> =
            self.blocks.iter().flatten().flat_map(|cell| self.parts(criterion, cell)).collect();
        let choices: Vec<BTreeSet<&Choice>> =
            self.blocks.iter().map(|block| block.iter().flatten().collect()).collect();
        for (place, first) in choices.iter().enumerate().filter(|_| criterion == Criterion::IChoicePair) {
            let later = || choices[place + 1..].iter().flatten();
            all.extend(first.iter().flat_map(|a| later().map(move |b| vec![(*a).clone(), (*b).clone()])));
        }
        all
    }

    /// Those of [`Partition::possible`] that an input with this frame has.
    pub fn parts(&self, criterion: Criterion, frame: &Frame) -> Vec<Frame> {
        let inputs: Frame = frame.iter().filter(|(place, _)| *place < self.inputs).cloned().collect();
        match criterion {
            Criterion::IChoice => inputs.into_iter().map(|choice| vec![choice]).collect(),
            Criterion::IChoicePair => (0..inputs.len())
                .flat_map(|a| (a + 1..inputs.len()).map(move |b| (a, b)))
                .map(|(a, b)| vec![inputs[a].clone(), inputs[b].clone()])
                .collect(),
            _ => vec![inputs.into_iter().filter(|(place, _)| self.framed.contains(place)).collect()],
        }
    }

    /// The complete test frame of an input with this frame.
    pub fn complete(&self, frame: &Frame) -> Frame {
        frame
            .iter()
            .filter(|(place, _)| *place >= self.inputs || self.framed.contains(place))
            .cloned()
            .collect()
    }

    /// Where the outputs are declared, every complete frame that starts with these input choices.
    pub fn with_declared_outputs(&self, inputs: &Frame) -> Option<Vec<Frame>> {
        self.is_declared(self.inputs)
            .then(|| self.completions(inputs.clone(), self.inputs..self.categories.len()))
    }

    /// `base` with values that have these derived choices.
    pub fn aim(&self, wanted: &Frame, base: &Input, rng: &mut Rng) -> Input {
        let value = |(param, bank): (usize, &BTreeMap<Frame, Vec<Value>>)| {
            let is_own = |choice: &&Choice| matches!(self.categories[choice.0], Category::OfParam(own, _) if own == param);
            wanted.iter().find(is_own)?;
            let cells: Vec<_> = bank
                .iter()
                .filter(|(cell, _)| wanted.iter().filter(is_own).all(|choice| cell.contains(choice)))
                .collect();
            let (_, values) = rng.pick(&cells)?;
            rng.pick(values).cloned()
        };
        self.banks
            .iter()
            .enumerate()
            .map(value)
            .zip(base)
            .map(|(aimed, usual)| aimed.or(usual.clone()))
            .collect()
    }

    /// The frame of each input, given its result if it has one.
    pub fn frames(
        &mut self,
        calls: &[(&Input, Option<&Value>)],
        owner: Owner,
        runner: &mut dyn Runner,
    ) -> Vec<Frame> {
        let mut memo = Memo::default();
        let mut frames = vec![None; calls.len()];
        while frames.contains(&None) {
            for (frame, (input, result)) in frames.iter_mut().zip(calls).filter(|(frame, _)| frame.is_none())
            {
                *frame = self.frame(input, *result, owner, &mut memo);
            }
            memo.fetch(runner);
        }
        frames.into_iter().flatten().collect()
    }

    /// `None` means that the memo wants more calls.
    fn frame(
        &mut self,
        input: &Input,
        result: Option<&Value>,
        owner: Owner,
        memo: &mut Memo,
    ) -> Option<Frame> {
        let target = &self.catalog.targets[owner.id];
        let call = || {
            crate::value::print::Printer(&|path| self.catalog.name_in(&target.module, path))
                .call(&target.call(input))
        };
        let mut frame = Frame::new();
        let mut faults = Vec::new();
        for (place, category) in self.categories.iter().enumerate() {
            let choice = match category {
                Category::OfParam(param, feature) => {
                    input[*param].as_ref().and_then(|value| feature.choice(value, self.catalog))
                }
                Category::OfResult(_)
                    if result.is_some() && result == input.first().and_then(Option::as_ref) =>
                {
                    Some("result is the input".into())
                }
                Category::OfResult(feature) => result.and_then(|value| match value {
                    Value::Object(_) => Some(format!("result is a {}", value.type_name()).into()),
                    _ => feature.choice(value, self.catalog),
                }),
                Category::Declared(category)
                    if !category.applies(&frame) || (category.is_output() && result.is_none()) =>
                {
                    None
                }
                Category::Declared(category) => {
                    let answers: Vec<_> = category
                        .choices
                        .iter()
                        .map(|(_, test)| test.holds(input, result, owner, memo))
                        .collect();
                    let answers = answers.into_iter().collect::<Option<Vec<_>>>()?;
                    let met: Vec<&Text> = category
                        .choices
                        .iter()
                        .zip(&answers)
                        .filter(|(_, holds)| **holds == Ok(true))
                        .map(|((choice, _), _)| choice)
                        .collect();
                    match (&met[..], answers.into_iter().find_map(Result::err)) {
                        ([first, second, ..], _) => {
                            faults.push(format!("`{first}` and `{second}` overlap, and the first counts"))
                        }
                        ([], Some(why)) => {
                            faults.push(format!("a choice of `{}` cannot be decided: {why}", category.name))
                        }
                        ([], None) => faults.push(format!("no choice of `{}` fits", category.name)),
                        _ => {}
                    }
                    met.first().map(|choice| (*choice).clone())
                }
            };
            frame.extend(choice.map(|choice| (place, choice)));
        }
        faults.extend(
            self.forbidding(&frame)
                .map(|all| format!("the constraint on `{}` is false", all.join("` and `"))),
        );
        for fault in faults.into_iter().filter(|_| result.is_some()) {
            let start = fault.split(':').next().unwrap_or_default();
            if !self.faults.iter().any(|known| known.starts_with(start)) {
                self.faults.insert(format!("{fault}, as on {}", call()));
            }
        }
        Some(frame)
    }
}
