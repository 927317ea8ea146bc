//! Scores coverage that was collected elsewhere.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use covary_core::adequacy::{
    AdequacyEntry, Criterion, Gap, GroupEntry, Matrix, Row, SuiteEntry, smallest_suite, spread,
};
use covary_core::document::Problem;
use covary_core::names::did_you_mean;
use covary_files::TextFile;
use covary_language::{Error, Events, Section};
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer};

use crate::options::AdequacyOptions;

const MAX_BYTES: u64 = 256 << 20;
const FORM: &str = r#"a matrix looks like {"requirements": ["r1"], "inputs": [{"id": "t1", "satisfies": ["r1"], "relations": ["A"]}]}"#;

#[derive(Deserialize)]
#[serde(expecting = "an object with `requirements` and `inputs`")]
struct File {
    requirements: Vec<Name>,
    inputs: Vec<Input>,
    /// For each relation, the name of its output relation.
    #[serde(default)]
    outputs: BTreeMap<String, Name>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `id`, `satisfies` and `relations`")]
struct Input {
    id: Name,
    satisfies: Vec<Name>,
    relations: Vec<Name>,
}

/// Text, or a whole number such as that of a line.
struct Name(Box<str>);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Reader;
        impl Visitor<'_> for Reader {
            type Value = Name;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("a name in quotes")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Name, E> {
                Ok(Name(text.into()))
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Name, E> {
                Ok(Name(number.to_string().into()))
            }
        }
        deserializer.deserialize_any(Reader)
    }
}

pub fn score_matrix(path: &Path, options: &AdequacyOptions, events: &Events) -> Result<(), Error> {
    let criterion = match options.criterion[..] {
        [] => Criterion::Matrix,
        [named] => named,
        _ => return Err(Error::usage("a matrix holds the requirements of one criterion", None)),
    };
    let name = path.to_string_lossy();
    let text = TextFile::read_up_to(path, MAX_BYTES).map_err(|why| vec![Problem::new(&name, why)])?.text;
    let file: File = serde_json::from_str(&text).map_err(|error| {
        let why = error.to_string();
        let problem = Problem::new(
            &name,
            format!("this is not a matrix: {}", why.rsplit_once(" at line ").map_or(&*why, |(why, _)| why)),
        );
        let before: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = (before + error.column().saturating_sub(1)).min(text.len());
        vec![problem.at(&text, at..at).help(Some(FORM.into()))]
    })?;
    if file.requirements.is_empty() {
        return Err(Error::inconclusive(format!("`{name}` lists no requirement"), None));
    }
    // It points at the last mention of `what` where that is a repeat, and else at the first.
    let fault = |message: String, what: &str, is_repeat: bool| {
        let quoted = serde_json::Value::from(what).to_string();
        let at =
            if is_repeat { text.match_indices(&quoted).nth(1).map(|(at, _)| at) } else { text.find(&quoted) };
        at.into_iter()
            .fold(Problem::new(&name, message), |problem, at| problem.at(&text, at..at + quoted.len()))
    };
    let mut numbers: HashMap<&str, u32> = HashMap::new();
    for (Name(requirement), number) in file.requirements.iter().zip(0..) {
        if numbers.insert(requirement, number).is_some() {
            return Err(vec![fault(
                format!("the requirement `{requirement}` is listed twice"),
                requirement,
                true,
            )]
            .into());
        }
    }
    let mut ids = HashSet::new();
    let mut rows = Vec::new();
    let mut relations = Vec::new();
    for Input { id: Name(id), satisfies, relations: own } in &file.inputs {
        if !ids.insert(id) {
            return Err(vec![fault(format!("the input `{id}` is listed twice"), id, true)].into());
        }
        let number = |Name(requirement): &Name| {
            numbers.get(&**requirement).copied().ok_or_else(|| {
                let problem = fault(
                    format!("`{id}` satisfies `{requirement}`, which is not among the requirements"),
                    requirement,
                    false,
                );
                vec![problem.help(did_you_mean(requirement, numbers.keys().copied()))]
            })
        };
        let mut satisfies = satisfies.iter().map(number).collect::<Result<Vec<_>, _>>()?;
        satisfies.sort_unstable();
        satisfies.dedup();
        let mut seen = HashSet::new();
        let mut distinct = Vec::new();
        for Name(relation) in own {
            let kind = match file.outputs.get(&**relation) {
                _ if !options.distinct_outputs => relation,
                Some(Name(output)) => output,
                None => {
                    let problem = fault(
                        format!("--distinct-outputs needs the output relation of `{relation}`"),
                        relation,
                        false,
                    );
                    return Err(vec![problem.help(Some(
                        r#"name each, as in "outputs": {"A": "equal", "B": "greater"}"#.into(),
                    ))]
                    .into());
                }
            };
            distinct.extend(seen.insert(kind).then_some(&**relation));
        }
        rows.push(Row { satisfies, relations: distinct.len() });
        relations.push(distinct);
    }

    let matrix = Matrix { requirements: numbers.len(), rows };
    let k = options.k_for(criterion);
    let gap = |requirement: usize, best: Option<usize>| Gap {
        requirement: file.requirements[requirement].0.to_string(),
        source_input: best.map(|row| file.inputs[row].id.0.to_string()),
        ..Gap::default()
    };
    let group = |(row, place): (usize, usize)| GroupEntry {
        input: file.inputs[row].id.0.to_string(),
        relation: relations[row][place].to_string(),
        inputs: Default::default(),
    };
    let groups = spread(&smallest_suite(&matrix, k, options.reach, &[]), |row| relations[row].clone())
        .into_iter()
        .map(group)
        .collect();
    events.result(Section::Adequacy(vec![options.stamp(AdequacyEntry::of(
        criterion,
        &matrix,
        k,
        options.reach,
        gap,
    ))]));
    events.result(Section::Suite(SuiteEntry {
        reach: options.reach,
        out_of: relations.iter().map(Vec::len).sum(),
        groups,
    }));
    Ok(())
}
