//! What a maintainer could hold against a failed call, as the caller's mistake.

use super::edits::emptied;
use super::vouching::Vouching;
use crate::catalog::{Audience, Input, Param, Passing, Type};
use crate::names::{identifiers, last_part};
use crate::value::{Raised, Value};

/// What each doubt leaves of a case: not enough to report, enough if nothing else speaks against it, and most of it.
const FATAL: f64 = 0.35;
const GRAVE: f64 = 0.45;
const SLIGHT: f64 = 0.75;
pub const HUGE: f64 = 1e6;

pub struct Case<'a> {
    pub vouching: &'a Vouching<'a>,
    /// Without the options that have their defaults.
    pub input: &'a Input,
    /// Nothing, where it is the result that is wrong.
    pub error: Option<&'a Raised>,
    /// As opposed to an error that leaks from code which has errors of its own.
    pub is_crash: bool,
}

impl Case<'_> {
    /// From 0 to 1, and lower for each doubt.
    pub fn plainness(&self) -> f64 {
        let Vouching { target, catalog, .. } = self.vouching;
        let errors = &catalog.errors;
        let is_option = |param: usize| target.params[param].optional && param > 0;
        let has_options = self.given().any(|(param, _)| is_option(param));
        let is_odd = |(param, own)| is_option(param) && !self.vouching.is_usual_option(param, own);
        let is_empty = |part: &Value| emptied(part).as_ref() == Some(part) || part.as_amount() == Some(0.0);
        let is_blank = |part: &Value| part.as_amount().is_none() && is_empty(part);
        let is_negative = |part: &Value| part.as_amount().is_some_and(|x| x < 0.0);
        let is_huge = |part: &Value| part.as_f64().is_some_and(|x| x.abs() > HUGE);
        let in_handler = self.error.and_then(|own| own.site.as_ref()).is_some_and(|site| site.in_handler);
        let doubts = [
            (self.given().any(is_odd) || self.has(|part| self.vouching.has_odd_setting(part)), FATAL),
            (self.is_crash && self.has(is_negative), FATAL),
            (self.is_crash && self.raised(&errors.division_by_zero) && self.has(is_empty), FATAL),
            (self.raised(&errors.lookup) && self.has_own_index(), FATAL),
            (self.raised(&errors.wrong_type) && (self.is_free_form() || self.mixes_types()), FATAL),
            (self.names_missing_member() || self.has_wrong_length() || self.comes_too_early(), FATAL),
            (self.raised(&errors.lookup) && self.has(|part| self.vouching.is_made_of_nothing(part)), FATAL),
            (self.is_crash && self.raised(&errors.out_of_range) && self.is_plain_arithmetic(), FATAL),
            (target.audience == Audience::Project, FATAL),
            (target.audience == Audience::Mixed, GRAVE),
            // Plain arithmetic overflows somewhere, and a check that aborts may only lack its line in the docs.
            (self.is_crash && self.raised(&errors.out_of_range) && self.has(is_huge), GRAVE),
            (self.is_crash && self.raised(&errors.aborts) && !self.raised(&errors.slips), SLIGHT),
            (self.is_crash && !has_options && self.has(is_blank), SLIGHT),
            // A list may have to be as long as another.
            (
                self.raised(&errors.lookup)
                    && self.has(|part| part.members().is_some_and(|own| !own.is_empty())),
                SLIGHT,
            ),
            ((self.raised(&errors.wrong_type) || self.raised(&errors.refusals)) && !in_handler, SLIGHT),
        ];
        doubts.iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product()
    }

    fn given(&self) -> impl Iterator<Item = (usize, &Value)> {
        self.input.iter().enumerate().filter_map(|(param, value)| Some((param, value.as_ref()?)))
    }

    fn has(&self, test: impl Fn(&Value) -> bool) -> bool {
        self.given().any(|(_, value)| value.contains(&test))
    }

    fn raised(&self, classes: &[String]) -> bool {
        self.error.is_some_and(|error| error.is_one_of(classes))
    }

    /// Whether it is one expression of one integer, such as `n * 1024`, which overflows where its operator does.
    fn is_plain_arithmetic(&self) -> bool {
        self.vouching.target.statements.len() <= 1 && matches!(self.input[..], [Some(Value::Int(_))])
    }

    /// What the message of the error has in quotes.
    fn quoted(&self) -> Vec<&str> {
        self.error.iter().flat_map(|error| error.message.split('\'').skip(1).step_by(2)).collect()
    }

    /// Whether the caller has to pass a list, and a number that may be a place in it.
    fn has_own_index(&self) -> bool {
        let required = || self.given().filter(|(param, _)| !self.vouching.target.params[*param].optional);
        required().any(|(_, value)| matches!(value, Value::Int(_)))
            && required().any(|(_, value)| matches!(value, Value::Seq(..)))
    }

    /// Whether nothing says which parts an argument needs.
    fn is_free_form(&self) -> bool {
        let params = &self.vouching.target.params;
        let is_vague = |spec: &Param| spec.ty.mentions(&|ty| matches!(ty, Type::Unknown | Type::Json));
        params.iter().any(|spec| spec.passing == Passing::Variadic && is_vague(spec))
            || self.given().any(|(param, value)| {
                is_vague(&params[param]) && value.contains(|part| matches!(part, Value::Dict(_)))
            })
    }

    /// Whether the error is about the types of things that the caller has put into a collection or an object, such
    /// as the two ends of a range.
    fn mixes_types(&self) -> bool {
        let is_inside = |name: &&str| {
            self.given().any(|(_, whole)| {
                whole.contains(|part| !std::ptr::eq(part, whole) && part.type_name() == *name)
            })
        };
        let is_passed = |name: &&str| self.has(|part| part.type_name() == *name);
        let names = Vec::from_iter(self.quoted().into_iter().filter(|name| identifiers(name).count() == 1));
        !self.vouching.is_hinted(self.input) && names.iter().all(is_passed) && names.iter().any(is_inside)
    }

    /// Whether a tuple of the caller's has too few or too many members to be taken apart.
    fn has_wrong_length(&self) -> bool {
        let is_about_count = |error: &Raised| {
            ["to unpack", "positional argument"].iter().any(|own| error.message.contains(own))
        };
        self.error.is_some_and(is_about_count) && self.has(|part| matches!(part, Value::Seq(..)))
    }

    /// The class and the member, if the error says that an object lacks one.
    fn missing_member(&self) -> Option<(&str, &str)> {
        let [class, member] = self.quoted()[..] else { return None };
        self.error?.message.contains("has no attribute").then_some((class, member))
    }

    fn names_missing_member(&self) -> bool {
        self.missing_member().is_some_and(|(_, member)| self.has(|part| part.as_str() == Some(member)))
    }

    /// Whether the receiver lacks a field that another of its methods would have set.
    fn comes_too_early(&self) -> bool {
        let Vouching { target, catalog, .. } = self.vouching;
        self.missing_member().zip(target.class.as_ref()).is_some_and(|((name, member), class)| {
            let mut fields = catalog.lineage(class).into_iter().flat_map(|own| &own.declared_fields);
            target.has_receiver()
                && name == last_part(class)
                && fields.any(|own| own.split(':').next() == Some(member))
        })
    }
}
