//! Relations as tests for pytest.

mod checkout;
mod file;
mod spelling;
#[cfg(test)]
mod tests;

pub use file::Pytest;
