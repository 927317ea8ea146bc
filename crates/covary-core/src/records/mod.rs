//! Black boxes: targets that take one record of a data set, and are known only by their answers.

mod audit;
mod augment;
mod changes;
mod conclusion;
mod discovery;
mod drift;
mod subjects;
mod watch;

use crate::catalog::{Inputs, Tolerance, TrialPolicy};

pub use crate::document::records::{Augmentation, Effect, FamilyEntry, FieldEntry, Harvest};
pub use audit::{Expectation, classify};
pub use augment::{Admission, Augmenter, Instance};
pub(crate) use discovery::discover;
pub use drift::{Drift, drift};

/// The numbers of records are often large sums of money, or times.
const TOLERANCE: Tolerance = Tolerance { relative: 1e-12, absolute: None };

/// For a target that is known only by its answers to records.
pub const POLICY: TrialPolicy = TrialPolicy {
    inputs: Inputs::Given,
    tolerance: TOLERANCE,
    has_one_kind_of_number: true,
    may_be_noisy: true,
    is_remote: true,
    may_narrow: false,
    ..TrialPolicy::USUAL
};
