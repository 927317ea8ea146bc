//! What a function's body shows: its constants, and the names that it uses.

use std::collections::BTreeSet;

use covary_core::value::Value;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Block, Lit};

use crate::body::literal;

/// It goes by tokens, so it sees into patterns and macros too.
#[derive(Default)]
pub struct Facts {
    pub constants: Vec<Value>,
    /// Constants beside a comparison, with the name on its other side and whether that is of a length.
    pub compared: Vec<(String, bool, Value)>,
    pub callees: BTreeSet<String>,
    pub names: BTreeSet<String>,
}

impl Facts {
    pub fn of(block: &Block) -> Self {
        let mut facts = Self::default();
        facts.read(block.to_token_stream());
        facts
    }

    pub fn read(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        for (place, token) in tokens.iter().enumerate() {
            match (token, tokens.get(place + 1)) {
                // An attribute's texts are no constants of the code.
                (TokenTree::Group(_), _) if place > 0 && tokens[place - 1].to_string() == "#" => {}
                (TokenTree::Group(group), _) => self.read(group.stream()),
                (TokenTree::Ident(name), Some(TokenTree::Group(next)))
                    if next.delimiter() == Delimiter::Parenthesis =>
                {
                    self.callees.insert(name.to_string());
                    self.names.insert(name.to_string());
                }
                (TokenTree::Ident(name), _) => drop(self.names.insert(name.to_string())),
                (TokenTree::Literal(own), _) => {
                    let parsed = Lit::new(own.clone());
                    let Some(value) = literal(&parsed) else { continue };
                    // Code that works on the bytes of a text writes its letters so.
                    let letter = if let Lit::Byte(byte) = parsed {
                        Some(Value::str(char::from(byte.value()).to_string()))
                    } else {
                        None
                    };
                    self.compare(&tokens[place.saturating_sub(6)..place], &value);
                    self.constants.extend(
                        [Some(value), letter]
                            .into_iter()
                            .flatten()
                            .filter(|new| !self.constants.contains(new))
                            .collect::<Vec<_>>(),
                    );
                }
                _ => {}
            }
        }
    }

    /// `before` is what leads up to the constant.
    fn compare(&mut self, before: &[TokenTree], constant: &Value) {
        let word =
            |token: &TokenTree| if let TokenTree::Group(_) = token { "()".into() } else { token.to_string() };
        let words: Vec<String> = before.iter().map(word).collect();
        let rest = match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [rest @ .., "<" | ">" | "=" | "!", "="] | [rest @ .., "<" | ">"] => rest.to_vec(),
            _ => return,
        };
        match rest[..] {
            [.., name, ".", "len", "()"] => self.compared.push((name.into(), true, constant.clone())),
            [.., name] => self.compared.push((name.into(), false, constant.clone())),
            [] => {}
        }
    }
}
