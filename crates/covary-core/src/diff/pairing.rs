//! Which target of the old version is which of the new, and how a value of one is built in the other.

use std::collections::{BTreeMap, BTreeSet};

use crate::catalog::{Catalog, Input, Kind, Param, Passing, Target, TargetId};
use crate::names::last_part;
use crate::value::{Call, Callee, Object, Step, Text, Value};

pub struct Pairing {
    /// By the new one.
    pub old_of: BTreeMap<TargetId, TargetId>,
    /// The dotted paths of what has moved, from old to new and from new to old.
    moves: [BTreeMap<Text, Text>; 2],
    /// Both versions of each target whose parameters are not the same, but can be matched by name.
    resigned: Vec<[Target; 2]>,
}

/// It survives a move to another module.
fn short_name(target: &Target) -> (Option<&str>, &str) {
    (target.class.as_deref().map(last_part), last_part(&target.id))
}

impl Pairing {
    pub fn new(old: &Catalog, new: &Catalog) -> Self {
        let by_id = BTreeMap::from_iter(old.targets.iter().map(|own| &own.id).zip(0..));
        let found = new.targets.iter().enumerate().filter_map(|(id, own)| Some((id, *by_id.get(&own.id)?)));
        let mut old_of: BTreeMap<TargetId, TargetId> = found.collect();
        let kept = BTreeSet::from_iter(old_of.values().copied());
        let mut left = BTreeMap::<_, [Vec<TargetId>; 2]>::new();
        for (id, target) in old.targets.iter().enumerate().filter(|(id, _)| !kept.contains(id)) {
            left.entry(short_name(target)).or_default()[0].push(id);
        }
        for (id, target) in new.targets.iter().enumerate().filter(|(id, _)| !old_of.contains_key(id)) {
            left.entry(short_name(target)).or_default()[1].push(id);
        }
        let mut forward = BTreeMap::new();
        for [gone, come] in left.into_values() {
            if let ([from], [to]) = (&gone[..], &come[..]) {
                old_of.insert(*to, *from);
                let (from, to) = (&old.targets[*from], &new.targets[*to]);
                forward.insert(from.path.clone(), to.path.clone());
                forward.extend(from.class.clone().zip(to.class.clone()));
            }
        }
        for class in old.classes.keys().filter(|own| new.class(own).is_none()) {
            let mut arrivals = new.classes.keys().filter(|own| old.class(own).is_none());
            forward.extend(
                arrivals
                    .find(|own| last_part(own) == last_part(class))
                    .map(|own| (class.clone(), own.clone())),
            );
        }
        let backward = forward.iter().map(|(from, to)| (to.clone(), from.clone())).collect();
        let pairs = old_of.iter().map(|(now, before)| [&old.targets[*before], &new.targets[*now]]);
        let resigned =
            pairs.filter(|[old, new]| !Self::has_same_parameters(old, new) && Self::share_calls(old, new));
        Self {
            resigned: resigned.map(|pair| pair.map(Target::clone)).collect(),
            old_of,
            moves: [forward, backward],
        }
    }

    /// The call as the new version would be given it, or else the old. Nothing, if it rests on private state.
    pub fn carried(&self, call: &Call, to_new: bool) -> Option<Call> {
        let mut resigned =
            self.resigned.iter().map(|pair| (&pair[usize::from(!to_new)], &pair[usize::from(to_new)]));
        let is_called = |own: &Target| {
            let is_receiver = |first: &Value| {
                own.class.as_deref().is_some_and(|class| last_part(class) == first.type_name())
            };
            own.callee() == call.callee && (!own.has_receiver() || call.args.first().is_some_and(is_receiver))
        };
        if let Some((from, to)) = resigned.find(|(from, _)| is_called(from)) {
            return Some(
                to.call(&self.input(&from.input_of(call), from, to, to_new)?).wanting(call.want.clone()),
            );
        }
        let callee = match &call.callee {
            Callee::Function(path) => Callee::Function(self.moved(path, to_new)),
            Callee::Data(path) => Callee::Data(self.moved(path, to_new)),
            Callee::Constant(path) => Callee::Constant(self.moved(path, to_new)),
            Callee::Restore(_) => return None,
            other => other.clone(),
        };
        let args = call.args.iter().map(|own| self.value(own, to_new));
        let keywords = call.keywords.iter().map(|(name, own)| Some((name.clone(), self.value(own, to_new)?)));
        Some(Call::with(
            callee,
            args.collect::<Option<_>>()?,
            keywords.collect::<Option<_>>()?,
            call.want.clone(),
        ))
    }

    /// The same for an input. Nothing, if it passes what the other version does not take.
    pub fn input(&self, input: &Input, from: &Target, to: &Target, to_new: bool) -> Option<Input> {
        let mut carried = vec![None; to.params.len()];
        for (param, value) in from
            .without_defaults(input)
            .iter()
            .enumerate()
            .filter_map(|(param, own)| Some((param, own.as_ref()?)))
        {
            carried[counterpart(from, param, to)?] = Some(self.value(value, to_new)?);
        }
        Some(carried)
    }

    fn moved(&self, path: &Text, to_new: bool) -> Text {
        let moves = &self.moves[usize::from(!to_new)];
        let as_member = || {
            let (class, name) = path.rsplit_once('.')?;
            Some(format!("{}.{name}", moves.get(class)?).into())
        };
        moves.get(path).cloned().or_else(as_member).unwrap_or(path.clone())
    }

    fn value(&self, value: &Value, to_new: bool) -> Option<Value> {
        let each = |own: &Value| self.value(own, to_new);
        Some(match value {
            Value::Seq(kind, items) => Value::Seq(*kind, items.iter().map(each).collect::<Option<_>>()?),
            Value::Dict(entries) => {
                Value::Dict(entries.iter().map(|(key, own)| each(key).zip(each(own))).collect::<Option<_>>()?)
            }
            Value::Object(own)
                if own.path.iter().any(|step| matches!(step, Step::Field(name) if name.starts_with('_'))) =>
            {
                return None;
            }
            Value::Object(own) => {
                let recipe = self.carried(&own.recipe, to_new)?.into();
                Value::Object(
                    Object {
                        class: self.moved(&own.class, to_new),
                        recipe,
                        path: own.path.clone(),
                        state: None,
                    }
                    .into(),
                )
            }
            plain => plain.clone(),
        })
    }

    pub fn has_same_parameters(old: &Target, new: &Target) -> bool {
        let is_kept = |param: usize| {
            counterpart(old, param, new) == Some(param)
                && old.params[param].optional == new.params[param].optional
        };
        old.params.len() == new.params.len() && (0..old.params.len()).all(is_kept)
    }

    /// Whether what each version requires, the other takes under the same name.
    pub fn share_calls(old: &Target, new: &Target) -> bool {
        let is_served = |(own, other): (&Target, &Target)| {
            (0..own.params.len())
                .all(|param| own.params[param].optional || counterpart(own, param, other).is_some())
        };
        old.kind == new.kind && [(old, new), (new, old)].into_iter().all(is_served)
    }
}

/// The place of a parameter in the other version. Callers do not know the names of receivers and operands.
fn counterpart(own: &Target, param: usize, other: &Target) -> Option<usize> {
    let is_nameless =
        (param == 0 && own.has_receiver()) || matches!(own.kind, Kind::Operator(_) | Kind::Reflected(_));
    let place = if is_nameless { Some(param) } else { other.param(&own.params[param].name) };
    let collects = |spec: &Param| matches!(spec.passing, Passing::Variadic | Passing::Keywords);
    place.filter(|place| {
        other.params.get(*place).is_some_and(|spec| collects(spec) == collects(&own.params[param]))
    })
}
