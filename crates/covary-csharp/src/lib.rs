//! C# and Unity as a target language. What needs a compiler is done by a host in C#, on the SDK's own Roslyn.

mod about;
mod cache;
mod catalog;
mod export;
mod files;
mod language;
mod mutants;
mod program;
mod project;
mod sdk;
mod tools;

pub use language::Csharp;
