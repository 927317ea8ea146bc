//! Relations as tests for pytest.

mod checkout;
mod file;
mod spelling;

pub use file::Pytest;
