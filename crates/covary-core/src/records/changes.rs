//! The changes that discovery makes to a record, and the parts of an answer that it watches.

use super::subjects::{Subjects, subjects};
use crate::catalog::{Target, Type};
use crate::law::Spec;
use crate::names::words;
use crate::value::Value;
use crate::value::place::{Place, classes, places, places_within_lists};
use crate::value::print::expr;

const MAX_FIELDS: usize = 60;
const MAX_PARTS: usize = 10;
/// A text with no more values than this is a label, and each value is tried or watched by itself.
const MAX_LABELS: usize = 4;
/// Last words of a field's name which say that it only tells one record from another.
const IDENTITIES: [&str; 8] = ["name", "surname", "firstname", "lastname", "id", "uuid", "email", "phone"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    Same,
    /// A list keeps its members.
    Members,
    Up,
    Down,
}

impl Way {
    pub const ALL: [Self; 4] = [Self::Same, Self::Members, Self::Up, Self::Down];

    pub fn is_direction(self) -> bool {
        matches!(self, Self::Up | Self::Down)
    }
}

pub(super) struct Change {
    /// The place of its field.
    pub field: usize,
    pub kind: Kind,
    /// The start of a relation's name.
    label: String,
    follow_up: String,
    when: Vec<String>,
    given: Vec<(String, Type)>,
    /// Whether there is a reason, apart from the trials, why it should not matter.
    pub is_backed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// The field takes another record's value.
    Swap,
    /// The same, where that is greater.
    Raise,
    Set(String),
    /// The field says the same in another form.
    Form,
}

pub(super) struct AnswerPart {
    pub place: Place,
    /// For a label, the value that it is compared with.
    class: Option<String>,
    order: Order,
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    None,
    Size,
    Inclusion,
}

/// What a list has at the same place in every record is its frame, such as the roles and the instructions of a chat. That
/// is not changed, and neither is the order of such a list.
pub(super) fn fields(records: &[Value], target: &Target) -> Vec<Place> {
    let all = places_within_lists(records);
    let is_frame = |place: &Place| {
        let column = place.column(records);
        place.0.iter().any(|key| key.as_i64().is_some())
            && column.iter().all(|part| *part == column[0] && part.as_str().is_some())
    };
    let frames = Vec::from_iter(all.iter().filter(|place| is_frame(place)));
    let is_free = |place: &&Place| !frames.iter().any(|frame| frame.0.starts_with(&place.0));
    all.iter()
        .filter(is_free)
        .filter(|place| target.is_sent(&place.path()))
        .take(MAX_FIELDS)
        .cloned()
        .collect()
}

pub(super) fn changes(fields: &[Place], records: &[Value]) -> Vec<Change> {
    fields.iter().enumerate().flat_map(|(at, place)| changes_of(at, place, records)).collect()
}

/// Conditions under which `record` has the field, and with `filled`, a value in it.
fn presence(place: &Place, records: &[Value], record: &str, filled: bool) -> Vec<String> {
    let mut tests = Vec::new();
    for (depth, key) in place.0.iter().enumerate() {
        let outer = Place(place.0[..depth].into());
        let inner = Place(place.0[..=depth].into());
        let has = |test: &dyn Fn(&Value, Option<&Value>) -> bool| {
            records.iter().any(|own| outer.get(own).is_some_and(|owner| test(owner, inner.get(own))))
        };
        if has(&|owner, part| *owner != Value::None && part.is_none()) {
            tests.push(match key.as_i64() {
                Some(index) => format!("len({}) > {}", outer.read(record), index.max(0)),
                None => format!("{} in {}", expr(key), outer.read(record)),
            });
        }
        if (filled || inner != *place) && has(&|_, part| part == Some(&Value::None)) {
            tests.push(format!("{} != None", inner.read(record)));
        }
    }
    tests
}

fn changes_of(field: usize, place: &Place, records: &[Value]) -> Vec<Change> {
    let column = place.column(records);
    let name = if place.0.is_empty() { "the input".into() } else { place.path() };
    let own = place.read("case");
    let other = place.read("other");
    let both = |filled| {
        [presence(place, records, "case", filled), presence(place, records, "other", filled)].concat()
    };
    let last_word = words(&name).pop().unwrap_or_default();
    let is_prose = |texts: &[&str]| {
        texts.iter().map(|text| text.split_whitespace().count()).sum::<usize>() >= 4 * texts.len()
    };
    let is_identity = IDENTITIES.contains(&last_word.as_str());
    let mut all = Vec::new();
    let mut add = |kind: Kind, label: String, follow_up: String, when: Vec<String>, is_backed: bool| {
        all.push(Change { field, kind, label, follow_up, when, given: vec![], is_backed })
    };
    let filled = || presence(place, records, "case", true);
    let texts: Vec<&str> = column.iter().filter_map(|part| part.as_str()).collect();
    let labels = classes(&column, MAX_LABELS).filter(|_| texts.len() == column.len());
    if !place.0.is_empty() {
        add(Kind::Swap, format!("changing {name}"), place.put("case", &other), both(false), is_identity);
    }
    if column.iter().all(|part| part.as_f64().is_some()) && !is_identity {
        let when = [both(true), vec![format!("{other} > {own}")]].concat();
        let is_flag = column.iter().all(|part| matches!(part, Value::Bool(_)));
        let label = if is_flag { format!("turning {name} on") } else { format!("raising {name}") };
        add(Kind::Raise, label, place.put("case", &other), when, false);
    } else if let Some(mut labels) = labels.filter(|_| !place.0.is_empty() && !is_identity) {
        // Of two values, one says the converse of the other.
        labels.sort_by_key(|label| std::cmp::Reverse(label.as_str()));
        labels.truncate(if labels.len() == 2 { 1 } else { MAX_LABELS });
        for label in labels.into_iter().map(expr) {
            let follow_up = place.put("case", &label);
            add(Kind::Set(label.clone()), format!("setting {name} to {label}"), follow_up, filled(), false);
        }
    } else if texts.len() == column.len() && texts.iter().any(|text| text.contains(' ')) {
        let forms = [("changing the case of", "recase"), ("adding spaces to", "respace")];
        let slips = [("a typo in", "typo"), ("an unrelated sentence in", "distract")];
        for (at, (label, builtin)) in
            forms.iter().chain(slips.iter().filter(|_| is_prose(&texts))).enumerate()
        {
            let follow_up = place.put("case", &format!("{builtin}({own}, seed)"));
            add(Kind::Form, format!("{label} {name}"), follow_up, filled(), at < forms.len());
        }
    } else if column.iter().all(|part| part.members().is_some()) {
        let follow_up = place.put("case", &format!("shuffled({own}, seed)"));
        add(Kind::Form, format!("reordering {name}"), follow_up, filled(), false);
    }
    let is_mentioned = |record: &Value| {
        let subject = place.get(record).and_then(Value::as_str).and_then(|text| text.split(' ').next_back());
        let mentions = |part: &Value| {
            part.as_str().zip(subject).is_some_and(|(text, word)| word.len() > 1 && text.contains(word))
                && Some(part) != place.get(record)
        };
        record.contains(mentions)
    };
    if last_word.ends_with("name")
        && records.iter().filter(|record| is_mentioned(record)).count() * 5 > records.len()
    {
        let follow_up = format!("rename_subjects(case, {own}, seed)");
        add(Kind::Form, format!("renaming {name} throughout"), follow_up, filled(), true);
    }
    for Subjects { noun, variable, found, others, is_backed } in
        subjects(&texts).into_iter().filter(|_| !is_identity && is_prose(&texts))
    {
        let renamed =
            format!("rename_subjects({own}, {{old: {variable} for old in {}}})", expr(&Value::list(found)));
        let (label, follow_up) = (format!("swapping the {noun} in {name}"), place.put("case", &renamed));
        let given = vec![(variable.to_owned(), Type::Choice(others))];
        all.push(Change { field, kind: Kind::Form, label, follow_up, when: filled(), given, is_backed });
    }
    all
}

/// The parts of the answers that repeat and are no copy of a field. The whole comes first, if all of it repeats.
pub(super) fn parts(
    answers: &[Value],
    is_copy: impl Fn(&Place) -> bool,
    is_steady: impl Fn(&Place) -> bool,
) -> Vec<AnswerPart> {
    let mut all = vec![AnswerPart { place: Place::default(), class: None, order: Order::None }];
    all.retain(|whole| is_steady(&whole.place));
    for place in
        places(answers).into_iter().filter(|place| is_steady(place) && !is_copy(place)).take(MAX_PARTS)
    {
        let column = place.column(answers);
        let order = match () {
            () if column.iter().all(|part| part.as_f64().is_some()) => Order::Size,
            () if column.iter().all(|part| part.members().is_some()) => Order::Inclusion,
            () => Order::None,
        };
        let mut labels = classes(&column, MAX_LABELS).filter(|_| order == Order::None).unwrap_or_default();
        labels.retain(|label| label.as_str().is_some());
        labels.sort_by_key(|label| label.as_str());
        labels.truncate([0, 0, 1].get(labels.len()).copied().unwrap_or(MAX_LABELS));
        all.retain(|whole| whole.place != place);
        all.push(AnswerPart { place: place.clone(), class: None, order });
        let class = |label| AnswerPart { place: place.clone(), class: Some(expr(label)), order: Order::Size };
        all.extend(labels.into_iter().map(class));
    }
    all
}

impl AnswerPart {
    /// `None` for the whole answer.
    pub fn name(&self) -> Option<String> {
        let path = Some(self.place.path()).filter(|path| !path.is_empty());
        match &self.class {
            Some(class) => Some(format!("{} == {class}", path.unwrap_or("answer".into()))),
            None => path,
        }
    }

    pub fn is_list(&self) -> bool {
        self.order == Order::Inclusion
    }

    /// Parts that say more come first.
    pub fn rank(&self) -> usize {
        usize::from(self.order != Order::Size) + 2 * usize::from(self.class.is_some())
    }
}

/// The law that `change` moves `part` in this way only, if that is a claim worth trying.
pub(super) fn spec(target: &str, change: &Change, part: &AnswerPart, way: Way) -> Option<Spec> {
    let side = |input: &str| {
        let value = part.place.read(&format!("{target}({input})"));
        part.class.as_ref().map_or(value.clone(), |class| format!("({value} == {class})"))
    };
    let after = side(&change.follow_up);
    let before = side("case");
    let path = Some(part.place.path()).filter(|path| !path.is_empty()).unwrap_or("the answer".into());
    let (law, effect) = match (&change.kind, way, part.order, &part.class) {
        (Kind::Swap | Kind::Form, Way::Same, _, None) => {
            (format!("{after} == {before}"), format!("does not change {path}"))
        }
        (Kind::Swap | Kind::Form, Way::Members, Order::Inclusion, _) => {
            (format!("same_items({after}, {before})"), format!("only reorders {path}"))
        }
        (Kind::Swap | Kind::Form, ..) | (_, Way::Same | Way::Members, ..) | (_, _, Order::None, _) => {
            return None;
        }
        (_, Way::Up, _, Some(class)) => {
            (format!("{after} >= {before}"), format!("never turns {path} from {class}"))
        }
        (_, Way::Down, _, Some(class)) => {
            (format!("{after} <= {before}"), format!("never turns {path} to {class}"))
        }
        (_, Way::Up, Order::Size, _) => (format!("{after} >= {before}"), format!("never lowers {path}")),
        (_, Way::Down, Order::Size, _) => (format!("{after} <= {before}"), format!("never raises {path}")),
        (_, Way::Up, ..) => (format!("subset({before}, {after})"), format!("never takes from {path}")),
        (_, Way::Down, ..) => (format!("subset({after}, {before})"), format!("never adds to {path}")),
    };
    Some(Spec {
        name: format!("{} {effect}", change.label),
        law,
        when: Some(change.when.join(" and ")).filter(|when| !when.is_empty()),
        given: change.given.clone(),
        ..Spec::default()
    })
}
