//! Values that stand for things in space: vectors, rotations and poses, and the scenes that hold them.
//! Axes are left-handed with y up, and Euler angles, in degrees, apply z, then x, then y.

mod figure;
mod policy;
mod rotation;
pub mod scene;

pub use figure::{Figure, Motion, data, data_args, gap, mentions_figure, rounded, vector_of};
pub use policy::with_policy;
pub use rotation::Rotation;
