//! The command line, run on small projects with real interpreters.

mod adequacy_categories;
mod adequacy_code;
mod adequacy_matrix;
mod adequacy_suites;
mod checking;
mod confinement;
mod discovering;
mod inputs;
mod layouts;
mod model_batches;
mod model_client;
mod model_contexts;
mod model_debates;
mod model_replies;
mod model_support;
mod mutants;
mod mutation_gates;
mod mutation_results;
mod mutation_suites;
mod mutation_support;
mod recording;
mod relation_files;
mod robustness;
mod scanning;
mod support;
