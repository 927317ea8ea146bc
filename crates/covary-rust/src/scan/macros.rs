//! What the text of unexpanded macros shows of the modules that they declare: which are public, and what is imported
//! from them. Whether a module exists is for the compiler to say.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{ItemMacro, ItemMod, ItemUse};

#[derive(Default)]
pub struct Macros {
    /// The rules of each `macro_rules!`, by its name.
    definitions: BTreeMap<String, TokenStream>,
    /// By the dotted path of the module that they stand in.
    calls: BTreeMap<String, Vec<Call>>,
}

struct Call {
    /// `None` for a plain `mod` line that the scan did not follow.
    name: Option<String>,
    tokens: TokenStream,
}

/// How a module's `mod` line seems to read.
#[derive(Clone, Copy, Default)]
pub struct Declaration {
    pub is_pub: bool,
    /// Whether `pub use NAME::*` goes with it.
    pub is_flattened: bool,
}

impl Macros {
    pub fn note_macro(&mut self, module: &str, item: &ItemMacro) {
        let tokens = item.mac.tokens.clone();
        if let Some(name) = &item.ident {
            self.definitions.insert(name.to_string(), tokens);
        } else {
            let name = item.mac.path.segments.last().map(|last| last.ident.to_string());
            self.calls.entry(module.into()).or_default().push(Call { name, tokens });
        }
    }

    pub fn note_mod_line(&mut self, module: &str, item: &ItemMod) {
        self.calls
            .entry(module.into())
            .or_default()
            .push(Call { name: None, tokens: item.to_token_stream() });
    }

    /// Of the module `name`, which a macro in `module` declares. It is private unless something shows otherwise.
    pub fn declaration(&self, module: &str, name: &str) -> Declaration {
        let name = name.trim_start_matches("r#");
        let mut found = Declaration::default();
        for call in self.calls.get(module).into_iter().flatten() {
            let definition = call.name.as_ref().and_then(|name| self.definitions.get(name));
            let arguments = words(call.tokens.clone());
            let rules = words(definition.cloned().unwrap_or_default());
            if has(&arguments, &["mod", name]) || has(&rules, &["mod", name]) {
                found.is_pub |= has(&arguments, &["pub", "mod", name]) || has(&rules, &["pub", "mod", name]);
            } else if has(&arguments, &[name]) && has(&rules, &["mod", "$"]) {
                found.is_pub |= has(&arguments, &["pub", name]) || has(&rules, &["pub", "mod", "$"]);
                found.is_flattened |= has(&rules, &["pub", "use", "$", "*"]);
            }
        }
        found
    }

    /// The `use` items that are passed to the macros in `module`, in whichever branch.
    pub fn imports(&self, module: &str) -> Vec<ItemUse> {
        self.calls.get(module).into_iter().flatten().flat_map(|call| imports(call.tokens.clone())).collect()
    }
}

/// Names, `*`, `(`, and `$` for a macro's variable. `self` is left out, so that `self::x` reads as `x`.
fn words(tokens: TokenStream) -> Vec<String> {
    let mut all = Vec::new();
    let mut is_variable = false;
    for token in tokens {
        match &token {
            TokenTree::Ident(_) if is_variable => all.push("$".into()),
            TokenTree::Ident(name) if name != "self" => all.push(name.unraw().to_string()),
            TokenTree::Punct(mark) if mark.as_char() == '*' => all.push("*".into()),
            TokenTree::Group(group) => {
                if group.delimiter() == Delimiter::Parenthesis {
                    all.push("(".into());
                }
                all.extend(words(group.stream()));
            }
            _ => {}
        }
        is_variable = matches!(token, TokenTree::Punct(mark) if mark.as_char() == '$');
    }
    all
}

fn has(words: &[String], phrase: &[&str]) -> bool {
    words.windows(phrase.len()).any(|window| window == phrase)
}

fn imports(tokens: TokenStream) -> Vec<ItemUse> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let is_word = |token: &TokenTree, word: &str| matches!(token, TokenTree::Ident(name) if name == word);
    let is_end = |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ';');
    let mut all = Vec::new();
    for statement in tokens.split_inclusive(is_end) {
        let keyword = statement.iter().position(|token| is_word(token, "use"));
        let (before, import) = statement.split_at(keyword.unwrap_or(statement.len()));
        for token in before {
            if let TokenTree::Group(group) = token {
                all.extend(imports(group.stream()));
            }
        }
        let visibility = before.last().filter(|token| is_word(token, "pub"));
        all.extend(syn::parse2(visibility.into_iter().chain(import).cloned().collect()).ok());
    }
    all
}
