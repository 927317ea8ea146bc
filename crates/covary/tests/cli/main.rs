//! The command line, run on small projects with real interpreters.

mod checking;
mod confinement;
mod discovering;
mod inputs;
mod layouts;
mod recording;
mod relation_files;
mod robustness;
mod scanning;
mod support;
