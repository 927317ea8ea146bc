//! Adequacy of a project or of a matrix file, and the suite that keeps it.

mod assessment;
mod matrix_file;
mod measurements;
mod suite;

pub use assessment::Assessment;
pub use matrix_file::score_matrix;
pub use measurements::{Measurements, assess};
pub use suite::{build_suite, smallest};
