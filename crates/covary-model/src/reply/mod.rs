//! Reads what models write. Whatever a reply holds, all that comes out of here is bounded text.

mod fields;
mod opinions;
mod proposal;
mod ruling;
mod salvage;

pub use opinions::opinions;
pub use proposal::inputs;
pub use proposal::{Draft, Written, proposals, summary};
pub use ruling::{Ruling, ruling};
