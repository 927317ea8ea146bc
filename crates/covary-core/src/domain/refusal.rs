//! Tells an error by which a target declines its input from one by which it crashes.

use std::collections::BTreeSet;

use crate::catalog::name_hints::looks_up;
use crate::catalog::{Catalog, Pledge, Target};
use crate::domain::Domain;
use crate::names::{identifiers, last_part};
use crate::value::{Raised, Raiser};

impl Domain {
    /// The language's default refusals say that an argument is invalid. A target that takes none declines by them only
    /// where it raises them on purpose.
    pub fn is_refusal(&self, error: &Raised, target: &Target, catalog: &Catalog) -> bool {
        error.is_one_of(&self.refuses)
            && (self.lists_refusals || target.takes_arguments() || is_deliberate(error, target, catalog))
    }

    /// Lists an error that a source call raised during discovery. It says whether the list has grown.
    pub(crate) fn learn_refusal(&mut self, error: &Raised, target: &Target, catalog: &Catalog) -> bool {
        if error.classes.is_empty()
            || self.is_refusal(error, target, catalog)
            || is_own_fault(error, target, catalog)
        {
            return false;
        }
        if !self.lists_refusals && !target.takes_arguments() {
            self.refuses.retain(|class| raises_on_purpose(class, target, catalog));
        }
        self.refuses.push(error.class().to_owned());
        self.crashes.extend(is_slip(error, target, catalog).then(|| error.class().to_owned()));
        self.lists_refusals = true;
        true
    }
}

/// Whether the project raises it, or says in the target's docs that it may come.
pub(crate) fn is_meant(error: &Raised, target: &Target, catalog: &Catalog) -> bool {
    if error.is_one_of(&catalog.errors.aborts) {
        return target.pledge == Pledge::MayAbort;
    }
    let is_raised = match &error.site {
        Some(site) => site.raiser == Raiser::Project && !is_misdirected(error, target, catalog),
        None => is_deliberate(error, target, catalog),
    };
    // The last of its ancestors are those of every error.
    let telling = &error.classes[..error.classes.len().saturating_sub(2).max(1).min(error.classes.len())];
    let is_documented = identifiers(&target.doc).any(|word| telling.iter().any(|class| **class == *word));
    is_raised || is_documented || (looks_up(target) && error.is_one_of(&catalog.errors.lookup))
}

/// Whether another function has refused an index or a key, which can only have been the target's own choice.
fn is_misdirected(error: &Raised, target: &Target, catalog: &Catalog) -> bool {
    !target.takes_arguments()
        && catalog.errors.lookup.iter().any(|class| class == error.class())
        && error.site.as_ref().is_some_and(|site| !site.place.is_empty() && !target.holds(&site.place))
}

/// Whether it shows a case that the code has overlooked, as opposed to one that it, or a library for it, declines.
pub(crate) fn is_slip(error: &Raised, target: &Target, catalog: &Catalog) -> bool {
    let errors = &catalog.errors;
    let is_of_operation = error.site.as_ref().is_none_or(|site| site.raiser == Raiser::Operation);
    (is_of_operation || is_misdirected(error, target, catalog))
        && [&errors.internal, &errors.slips, &errors.aborts].iter().any(|classes| error.is_one_of(classes))
        && !is_meant(error, target, catalog)
}

/// A scene's method that takes no argument, and fails on an invalid one, has passed that argument itself.
fn is_own_fault(error: &Raised, target: &Target, catalog: &Catalog) -> bool {
    target.scene.is_some()
        && !target.takes_arguments()
        && error.is_one_of(&catalog.errors.refusals)
        && !is_deliberate(error, target, catalog)
}

pub(crate) fn is_deliberate(error: &Raised, target: &Target, catalog: &Catalog) -> bool {
    error.is_one_of(&catalog.errors.deliberate) || raises_on_purpose(error.class(), target, catalog)
}

/// Whether the target's source names this very class of error, or that of a helper which may check for it.
pub fn raises_on_purpose(class: &str, target: &Target, catalog: &Catalog) -> bool {
    if catalog.errors.deliberate.iter().any(|own| own == class) {
        return true;
    }
    // An error from any other callee is about the arguments that it was given.
    let may_check =
        |helper: &&Target| !helper.takes_arguments() || (!helper.public && target.scene.is_none());
    let mut followed = BTreeSet::new();
    let mut bodies = vec![target];
    while !bodies.is_empty() {
        let mut names = bodies.iter().flat_map(|body| body.callees.iter().chain(&body.mentions));
        if names.any(|name| last_part(name) == last_part(class)) {
            return true;
        }
        let called = bodies.iter().flat_map(|body| &body.callees).map(String::as_str);
        let fresh: BTreeSet<&str> = called.filter(|name| followed.insert(*name)).collect();
        bodies = catalog.targets.iter().filter(may_check).filter(|own| fresh.contains(own.name())).collect();
    }
    false
}
