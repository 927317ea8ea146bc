//! Negating, scaling and shifting whatever is made of numbers, and the orders that a result can follow.

use super::law_builder::{Effect, LawBuilder, effect};
use crate::catalog::{Bounds, Container, Type};
use crate::value::Op;
use crate::value::print::atom;

#[derive(Clone, Copy)]
pub enum Motion<'a> {
    Negate,
    Scale(&'a str),
    Shift(&'a str),
}

impl Motion<'_> {
    fn on_number(self, text: &str) -> String {
        match self {
            Self::Negate => format!("-{}", atom(text)),
            Self::Scale(factor) => format!("{factor} * {}", atom(text)),
            Self::Shift(amount) => match amount.strip_prefix('-') {
                Some(amount) => format!("{text} - {amount}"),
                None => format!("{text} + {amount}"),
            },
        }
    }
}

impl LawBuilder<'_> {
    /// Numbers, and classes such as decimals that behave like them.
    pub fn is_quantity(&self, ty: &Type) -> bool {
        let arithmetic = |ty: &Type| matches!(ty, Type::Object(class) | Type::Decimal(class, ..) if self.world.catalog.class(class).is_some_and(|class| class.arithmetic));
        ty.alternatives().iter().all(|ty| ty.is_number() || arithmetic(ty))
    }

    /// Whether the class has an operator that the study could call with a plain number, or with nothing.
    fn has_numeric_operator(&self, ty: &Type, op: Op) -> bool {
        let Type::Object(class) = ty else { return false };
        let profile =
            self.world.catalog.operator(op, Some(class), None).and_then(|id| self.profiles.get(&id));
        profile.is_some_and(|profile| {
            profile
                .domain
                .types
                .iter()
                .skip(1)
                .flatten()
                .all(|operand| operand.alternatives().iter().any(Type::is_number))
        })
    }

    /// Whether values of `ty` are points with named coordinates.
    pub fn is_named_point(&self, ty: &Type) -> bool {
        let has = |name: &str| match ty {
            Type::Record(fields) => fields.iter().any(|(field, ty)| &**field == name && ty.is_number()),
            Type::Object(class) => self
                .world
                .catalog
                .function(class)
                .is_some_and(|id| self.world.target(id).param(name).is_some()),
            _ => false,
        };
        has("x") && has("y")
    }

    pub fn is_numeric_structure(&self, ty: &Type) -> bool {
        ty.alternatives().iter().all(|ty| match ty {
            Type::Dict(_, item, _) => self.is_numeric_structure(item),
            Type::Seq(..) | Type::Tuple(_) | Type::Record(_) => {
                ty.parts().into_iter().all(|part| self.is_numeric_structure(part))
            }
            _ => self.is_quantity(ty) || self.is_named_point(ty),
        })
    }

    /// Law text that applies `motion` to `text`, a value of `ty`.
    pub fn moved(&self, motion: Motion, ty: &Type, text: &str) -> Option<String> {
        let op = match motion {
            Motion::Negate => Op::Neg,
            Motion::Scale(_) => Op::Mul,
            Motion::Shift(_) => Op::Add,
        };
        let is_list = |ty: &Type| matches!(ty, Type::Seq(Container::List, item, _) if self.is_quantity(item));
        Some(match motion {
            Motion::Scale(factor) if self.has_numeric_operator(ty, op) => {
                format!("{} * {}", atom(text), atom(factor))
            }
            _ if self.is_quantity(ty)
                || self.has_numeric_operator(ty, op)
                || (matches!(ty, Type::Seq(Container::Array(_) | Container::Series, ..))
                    && self.is_numeric_structure(ty)) =>
            {
                motion.on_number(text)
            }
            _ if ty.alternatives().iter().all(is_list) => {
                let item = if self.fresh("x") == "x" { "x".to_owned() } else { self.fresh("v") };
                format!("[{} for {item} in {text}]", motion.on_number(&item))
            }
            _ if !self.is_numeric_structure(ty) => return None,
            Motion::Negate => format!("$scale({text}, -1)"),
            Motion::Scale(factor) => format!("$scale({text}, {factor})"),
            Motion::Shift(amount) => format!("$shift({text}, {amount})"),
        })
    }

    /// The effect that the result undergoes `motion`, if it can.
    pub fn follows(
        &self,
        key: &'static str,
        motion: Motion,
        ty: &Type,
        phrase: &str,
        bonus: i32,
    ) -> Option<Effect> {
        let moved = self.moved(motion, ty, "{r}")?;
        Some(effect(key, format!("{{l}} == {moved}"), phrase, bonus))
    }

    /// The orders that a result of this type can follow. A strict one is only proposed for exact values.
    pub fn orders(&self, ty: &Type) -> Vec<Effect> {
        let ordered_class = |ty: &Type| {
            let catalog = self.world.catalog;
            ty.class().is_some_and(|class| {
                catalog.operator(Op::Lt, Some(class), None).is_some()
                    || catalog.class(class).is_some_and(|class| class.step.is_some())
            })
        };
        let mut all = Vec::new();
        if *ty == Type::Bool {
            all.push(effect("up", "{l} >= {r}", "never turns {it} from true to false", -4));
            all.push(effect("down", "{l} <= {r}", "never turns {it} from false to true", -4));
        } else if self.is_quantity(ty) || ordered_class(ty) {
            all.push(effect("up", "{l} >= {r}", "never lowers {it}", 0));
            all.push(effect("down", "{l} <= {r}", "never raises {it}", 0));
            let has_floats = |ty: &Type| ty.mentions(&|ty| matches!(ty, Type::Float(_)));
            if !has_floats(ty) && !self.params().any(|param| has_floats(self.ty(param))) {
                all.push(effect("up", "{l} > {r}", "raises {it}", 2));
                all.push(effect("down", "{l} < {r}", "lowers {it}", 2));
            }
        } else if ty.is_grid() && self.is_numeric_structure(ty) {
            all.push(effect("up", "{l} >= {r}", "never lowers any of {it}", -4));
            all.push(effect("down", "{l} <= {r}", "never raises any of {it}", -4));
        } else if ty.alternatives().iter().all(|ty| matches!(ty, Type::Seq(..) | Type::Dict(..))) {
            all.push(effect("up", "$subset({r}, {l})", "keeps everything that was in {it}", -2));
            all.push(effect("down", "$subset({l}, {r})", "adds nothing to {it}", -2));
            all.push(effect("up", "$len({l}) >= $len({r})", "never shortens {it}", -14));
            all.push(effect("down", "$len({l}) <= $len({r})", "never lengthens {it}", -14));
        } else if matches!(ty, Type::Str(..) | Type::Bytes(_)) {
            all.push(effect("up", "$len({l}) >= $len({r})", "never shortens {it}", -29));
            all.push(effect("down", "$len({l}) <= $len({r})", "never lengthens {it}", -29));
        }
        all
    }

    /// The type of an amount to add to values of `ty`: whole, unless only floats are involved.
    pub fn amount(&self, ty: &Type, positive: bool) -> Type {
        let unit_range = ty.mentions(&|ty| matches!(ty, Type::Float(bounds) if bounds.min.zip(bounds.max).is_some_and(|(min, max)| max - min <= 2.0)));
        let small_range =
            ty.mentions(&|ty| matches!(ty, Type::Int(bounds) if bounds.max.is_some_and(|max| max <= 100.0)));
        let reach = if unit_range {
            0.5
        } else if small_range {
            3.0
        } else if positive {
            self.usual_size()
        } else {
            100.0
        };
        if unit_range || self.only_floats(ty) {
            Type::Float(Bounds::new(if positive { 0.01 } else { -reach }, reach))
        } else {
            Type::Int(Bounds::new(if positive { 1.0 } else { -reach }, reach))
        }
    }

    /// A round number as large as those in the target's examples and source, so that a step can matter.
    fn usual_size(&self) -> f64 {
        let mut size = 100.0f64;
        let seen = self
            .profile
            .domain
            .examples
            .iter()
            .flatten()
            .flatten()
            .chain(self.target.literals.numbers.iter().take(12));
        seen.for_each(|value| {
            value.walk(&mut |part| size = size.max(part.as_f64().filter(|x| *x <= 1e6).unwrap_or(0.0)))
        });
        10f64.powf(size.log10().ceil())
    }

    pub fn factor(&self, ty: &Type) -> Type {
        let unit_range =
            ty.mentions(&|ty| matches!(ty, Type::Float(bounds) if bounds.max.is_some_and(|max| max <= 1.0)));
        if unit_range || self.only_floats(ty) {
            Type::Float(Bounds::new(0.1, 8.0))
        } else {
            Type::Int(Bounds::new(2.0, 10.0))
        }
    }

    fn only_floats(&self, ty: &Type) -> bool {
        ty.mentions(&|ty| matches!(ty, Type::Float(_)))
            && !ty.mentions(&|ty| matches!(ty, Type::Int(_) | Type::Object(_) | Type::Decimal(..)))
    }
}
