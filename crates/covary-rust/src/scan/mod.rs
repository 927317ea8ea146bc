//! Reads a project's crates into plain data: modules, types and functions.

mod closures;
mod contents;
mod facts;
mod generics;
mod items;
mod macros;
mod modules;
mod names;
mod placed;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

use covary_core::document::Problem;
use covary_core::value::Op;

use crate::body::Body;

pub use closures::Closures;
pub use contents::Contents;
pub use facts::Facts;
pub use modules::unread;
pub use names::law_name;
pub use placed::Placement;

#[derive(Default)]
pub struct Source {
    pub files: Vec<File>,
    pub modules: Vec<Module>,
    pub types: Vec<TypeItem>,
    pub functions: Vec<Function>,
    pub traits: Vec<TraitItem>,
    /// One for each file that was not read.
    pub problems: Vec<Problem>,
    /// The files that plain `mod` lines lead to, whether or not they were read.
    pub followed: BTreeSet<PathBuf>,
    /// Functions that are not compiled, because of a `cfg` or a feature.
    pub switched_off: usize,
    /// By a generic type's name and the place of a parameter, how much speaks for each type in that place.
    votes: BTreeMap<(String, usize), BTreeMap<String, usize>>,
}

pub struct File {
    pub path: PathBuf,
    /// Relative to the project.
    pub name: String,
    /// As it is stored, with any byte-order mark and carriage returns.
    pub text: String,
}

#[derive(Default)]
pub struct Module {
    /// Dotted, from the crate's name.
    pub path: String,
    /// The place of its crate, and of its file.
    pub krate: usize,
    pub file: usize,
    /// Where items can be added to it.
    pub end: usize,
    pub doc: String,
    pub is_pub: bool,
    pub is_root: bool,
    /// Each one's place, and its name in Rust.
    pub children: Vec<(usize, String)>,
    pub uses: Vec<Use>,
    /// Present if no plain `mod` line leads to its file. It is then among no module's `children`.
    pub link: Option<Link>,
}

/// The way to a module from the nearest one around it that has been scanned.
pub struct Link {
    pub parent: usize,
    /// Names in Rust. There are none for a file that `parent` includes, which is a `Module` with the same path.
    pub steps: Vec<String>,
}

pub struct Use {
    /// `None` for `*`.
    pub name: Option<String>,
    /// Dotted, and from a crate's name where that can be told.
    pub path: String,
    pub is_pub: bool,
}

pub struct TraitItem {
    pub module: usize,
    pub name: String,
    pub is_pub: bool,
}

/// A struct or an enum.
#[derive(Default)]
pub struct TypeItem {
    pub path: String,
    pub module: usize,
    pub line: u32,
    pub doc: String,
    /// In Rust, without and with concrete arguments.
    pub name: String,
    pub spelled: String,
    pub is_pub: bool,
    /// How code outside the crate names it, if it can.
    pub exported: Option<String>,
    pub is_enum: bool,
    pub derives: Vec<String>,
    /// A struct has one, with no name.
    pub variants: Vec<Variant>,
}

#[derive(Default)]
pub struct Variant {
    pub name: String,
    pub fields: Vec<Field>,
}

pub struct Field {
    /// In Rust: a name or a number.
    pub member: String,
    pub declared: String,
    pub is_pub: bool,
}

/// An outermost function with a body.
#[derive(Default)]
pub struct Function {
    /// Dotted, and unique in the project.
    pub id: String,
    pub module: usize,
    pub file: usize,
    /// In Rust.
    pub name: String,
    pub line: u32,
    pub end_line: u32,
    /// The bytes of its body, braces included.
    pub block: Range<usize>,
    pub body: Body,
    pub signature: String,
    pub doc: String,
    pub is_pub: bool,
    /// Whether it is part of the crate's interface, and for a free function how code outside names it.
    pub public: bool,
    pub exported: Option<String>,
    /// How code outside names its trait, if that is the project's.
    pub exported_trait: Option<String>,
    /// Whether it runs only in the compiler, where no mutant can be switched on.
    pub is_compile_time: bool,
    /// For a method of `impl path::Type`: `Type_method`, as relation files of format 1 call it in its module.
    pub local_name: Option<String>,
    pub owner: Option<Owner>,
    /// The place of the type that it belongs to, and of the one that it returns, perhaps as an `Ok` or a `Some`.
    pub class: Option<usize>,
    pub returns: Option<usize>,
    /// The name of that type as written, and whether it is wrapped.
    pub returned: Option<(String, bool)>,
    pub params: Vec<Param>,
    pub has_receiver: bool,
    pub mutates: bool,
    /// The operator that it gives its type.
    pub operator: Option<Op>,
    /// Rust that calls it on `p0`, `p1` and so on, from within its module.
    pub call: String,
    /// Why it cannot be called, where the source shows that.
    pub obstacle: Option<String>,
    pub facts: Facts,
}

/// What an `impl` or a `trait` is about.
#[derive(Clone, Default)]
pub struct Owner {
    /// The last name of the type, as written.
    pub name: String,
    /// The names before that.
    pub qualifiers: Vec<String>,
    /// The trait's last name, and that of its first argument.
    pub interface: Option<(String, String)>,
}

pub struct Param {
    pub name: String,
    /// The type to pass, where the compiler cannot tell; and otherwise `_`.
    pub annotation: String,
    pub declared: String,
    pub closures: Option<Closures>,
}

impl Source {
    /// All the text outside the functions' bodies.
    pub fn outline(&self) -> String {
        let of_file = |(place, file): (usize, &File)| {
            let mut blocks: Vec<_> =
                self.functions.iter().filter(|own| own.file == place).map(|own| &own.block).collect();
            blocks.sort_by_key(|block| block.start);
            let starts = [0].into_iter().chain(blocks.iter().map(|block| block.end));
            let ends = blocks.iter().map(|block| block.start).chain([file.text.len()]);
            starts.zip(ends).map(|(start, end)| &file.text[start..end]).collect::<String>()
        };
        self.files.iter().enumerate().map(of_file).collect()
    }
}
