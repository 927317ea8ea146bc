//! Says who is affected by a violation: its rate by each choice of the law's variables, and by the records' categories.

use crate::document::records::Affected;
use crate::law::{Law, SEEDS};
use crate::trial::Row;
use crate::value::Value;
use crate::value::place::{Place, classes, places};
use crate::value::print::expr;

const MAX_COLUMNS: usize = 8;
const MAX_FIELDS: usize = 60;
const MAX_GROUPS: usize = 64;
/// Characters in the name of a group.
const MAX_LABEL: usize = 40;

/// A way to group the trials, and the group of each.
struct Column {
    by: String,
    labels: Vec<Option<String>>,
}

pub fn affected(law: &Law, rows: &[Row]) -> Vec<Affected> {
    if !rows.iter().any(|row| row.is_violation) {
        return vec![];
    }
    let mut tables: Vec<Vec<Affected>> = Vec::new();
    let counts = |table: &[Affected]| Vec::from_iter(table.iter().map(|own| (own.trials, own.violations)));
    for column in variables(law, rows).into_iter().chain(changes(law, rows)) {
        let table = column.tally(rows);
        // What a field became is often just a variable again.
        if table.len() > 1 && tables.iter().all(|other| counts(other) != counts(&table)) {
            tables.push(table);
        }
    }
    tables.sort_by(|a, b| unevenness(b).total_cmp(&unevenness(a)));
    tables.into_iter().take(MAX_COLUMNS).flatten().collect()
}

fn variables(law: &Law, rows: &[Row]) -> Vec<Column> {
    let mut all = Vec::new();
    for (at, variable) in law.variables.iter().enumerate() {
        let values = Vec::from_iter(rows.iter().map(|row| row.inputs[at].clone()));
        // A second record matters only by what is taken from it.
        let is_other = !variable.pooled && variable.given.is_none() && matches!(values[0], Value::Dict(_));
        if is_other || variable.given.as_ref() == Some(&SEEDS) {
            continue;
        }
        for place in places(&values).into_iter().take(MAX_FIELDS) {
            let parts = Vec::from_iter(values.iter().map(|value| place.get(value)));
            all.extend(Column::of(place.read(&variable.name), &parts));
        }
    }
    all
}

/// What the follow-up has put into the record, and what it has taken out.
fn changes(law: &Law, rows: &[Row]) -> Vec<Column> {
    let Some(record) = law.variables.iter().position(|variable| variable.pooled) else { return vec![] };
    let change = |row: &Row| {
        let (old, new) = (&row.inputs[record], row.follow_up.as_ref()?);
        let place = Place::default().differences(old, new).into_iter().next()?;
        let sides = match (place.get(old)?, place.get(new)?) {
            (Value::Str(old), Value::Str(new)) if old.len() > MAX_LABEL / 2 => changed_words(old, new),
            (old, new) => [old.clone(), new.clone()],
        };
        Some((place, sides))
    };
    let all = Vec::from_iter(rows.iter().map(change));
    let Some((place, _)) = all.iter().flatten().next() else { return vec![] };
    let name = Some(place.path()).filter(|path| !path.is_empty()).unwrap_or("the input".into());
    let column = |(side, verb): (usize, &str)| {
        let parts = all.iter().map(|own| own.as_ref().filter(|own| own.0 == *place).map(|own| &own.1[side]));
        Column::of(format!("{name} {verb}"), &Vec::from_iter(parts))
    };
    [(1, "got"), (0, "had")].into_iter().filter_map(column).collect()
}

/// The first run of words that only one of the texts has, for each.
fn changed_words(old: &str, new: &str) -> [Value; 2] {
    let words = |text| Vec::from_iter(str::split(text, |letter: char| !letter.is_alphanumeric()));
    let only = |own: Vec<&str>, other: Vec<&str>| {
        let is_shared = |word: &&str| other.contains(word);
        let run = own.into_iter().skip_while(is_shared).take_while(|word| !is_shared(word));
        Value::str(Vec::from_iter(run).join(" "))
    };
    [only(words(old), words(new)), only(words(new), words(old))]
}

impl Column {
    /// A group for each value if there are few, and else for each half of a range of numbers.
    fn of(by: String, parts: &[Option<&Value>]) -> Option<Self> {
        let present = Vec::from_iter(parts.iter().flatten().copied());
        let mut numbers: Vec<&Value> =
            present.iter().copied().filter(|part| part.as_f64().is_some()).collect();
        let most = if numbers.len() == present.len() { 12 } else { MAX_GROUPS };
        let is_label =
            |part: &&Value| part.size() <= 4 * MAX_LABEL && expr(part).chars().count() <= MAX_LABEL;
        let few = classes(&present, most.min(present.len() / 2));
        let labels = if few.is_some_and(|all| all.iter().all(is_label)) {
            parts.iter().map(|part| part.map(expr)).collect()
        } else {
            numbers.sort_by(|a, b| a.as_f64().unwrap_or(0.0).total_cmp(&b.as_f64().unwrap_or(0.0)));
            let median = numbers.get(numbers.len() / 2)?;
            let half =
                |x: f64| format!("{} {}", if Some(x) < median.as_f64() { "<" } else { ">=" }, expr(median));
            parts.iter().map(|part| part.and_then(Value::as_f64).map(half)).collect()
        };
        Some(Self { by, labels })
    }

    /// The worst first.
    fn tally(&self, rows: &[Row]) -> Vec<Affected> {
        let mut groups = std::collections::BTreeMap::<&String, (usize, usize)>::new();
        for (label, row) in self.labels.iter().zip(rows) {
            let Some(label) = label else { continue };
            let (trials, violations) = groups.entry(label).or_default();
            *trials += 1;
            *violations += usize::from(row.is_violation);
        }
        let entry = |(value, (trials, violations)): (&String, _)| Affected {
            by: self.by.clone(),
            value: value.clone(),
            trials,
            violations,
        };
        let mut table = Vec::from_iter(groups.into_iter().map(entry));
        table.sort_by(|a, b| (b.violations * a.trials, b.trials).cmp(&(a.violations * b.trials, a.trials)));
        table
    }
}

/// Pearson's chi-square, in standard deviations above what chance gives.
fn unevenness(table: &[Affected]) -> f64 {
    let sum = |part: fn(&Affected) -> usize| table.iter().map(part).sum::<usize>() as f64;
    let rate = sum(|own| own.violations) / sum(|own| own.trials);
    let term = |own: &Affected| {
        let expected = rate * own.trials as f64;
        (own.violations as f64 - expected).powi(2) / (expected * (1.0 - rate)).max(f64::EPSILON)
    };
    let freedom = (table.len() - 1) as f64;
    (table.iter().map(term).sum::<f64>() - freedom) / (2.0 * freedom).sqrt()
}
