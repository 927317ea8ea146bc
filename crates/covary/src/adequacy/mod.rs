//! Adequacy of a project or of a matrix file, the suite that keeps it, and the study of it.

mod assessment;
mod matrix_file;
mod measurements;
mod study;
mod suite;

pub use assessment::{Assessment, assess};
pub use matrix_file::score_matrix;
pub use measurements::Measurements;
pub use study::study;
pub use suite::{SUITE, SavedSuite, build_suite, smallest};
