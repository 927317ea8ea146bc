//! Black boxes: targets that take one record of a data set, and are known only by their answers.

mod audit;
mod augment;
mod candidate;
mod changes;
mod conclusion;
mod discovery;
mod drift;
mod entry;
mod place;
mod steadiness;
mod watch;

pub use audit::{Expectation, classify};
pub use augment::{Admission, Augmenter, Instance};
pub use discovery::{Discovery, discover};
pub use drift::{Drift, drift};
pub use entry::{Augmentation, Effect, FamilyEntry, FieldEntry, Harvest};
pub use place::{Place, digest, places};
pub(crate) use place::{classes, rarities};
pub use steadiness::{Steadiness, merged};
