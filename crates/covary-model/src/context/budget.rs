//! Fits text to a number of tokens by leaving out what matters least.

/// No tokenizer suits every model. Code runs at three to four bytes a token, so this errs on the safe side.
const BYTES_PER_TOKEN: usize = 3;

pub fn tokens(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}

/// As much of its start as fits.
pub fn within(text: &str, budget: usize) -> &str {
    &text[..text.floor_char_boundary(budget * BYTES_PER_TOKEN)]
}

/// Some lines of a prompt in one or more forms, each fuller and less relevant than the last.
pub struct Piece {
    forms: Vec<(f64, String)>,
    /// An earlier piece without which this one makes no sense.
    parent: Option<usize>,
}

impl Piece {
    pub fn new(relevance: f64, text: impl Into<String>) -> Self {
        Self { forms: vec![(relevance, text.into())], parent: None }
    }

    /// One that stays, whatever the budget.
    pub fn fixed(text: impl Into<String>) -> Self {
        Self::new(f64::INFINITY, text)
    }

    pub fn or_fuller(mut self, relevance: f64, text: impl Into<String>) -> Self {
        self.forms.push((relevance, text.into()));
        self
    }

    /// It must be no more relevant than that one.
    pub fn under(self, parent: usize) -> Self {
        Self { parent: Some(parent), ..self }
    }
}

/// The pieces in their order, each in the fullest form that the more relevant ones leave room for.
pub fn fit(pieces: &[Piece], budget: usize) -> String {
    let mut forms: Vec<(usize, &(f64, String))> = pieces
        .iter()
        .enumerate()
        .flat_map(|(place, piece)| piece.forms.iter().map(move |form| (place, form)))
        .collect();
    forms.sort_by(|(_, a), (_, b)| b.0.total_cmp(&a.0));
    let cost = |text: Option<&str>| text.map_or(0, |text| text.len() + 1);
    let mut chosen = vec![None; pieces.len()];
    let mut used = 0;
    for (place, (relevance, text)) in forms {
        let with = used + cost(Some(text)) - cost(chosen[place]);
        let has_parent = pieces[place].parent.is_none_or(|parent| chosen[parent].is_some());
        if relevance.is_infinite() || (has_parent && with <= budget * BYTES_PER_TOKEN) {
            (chosen[place], used) = (Some(text.as_str()), with);
        }
    }
    chosen.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn the_least_relevant_goes_first_wherever_it_stands() {
        let pieces = [
            Piece::new(1.0, "least"),
            Piece::fixed("fixed"),
            Piece::new(3.0, "short").or_fuller(2.0, "much longer"),
        ];
        let fitted = [0, 4, 6, 8].map(|budget| fit(&pieces, budget));
        assert_eq!(fitted, ["fixed", "fixed\nshort", "fixed\nmuch longer", "least\nfixed\nmuch longer"]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_budget_holds_and_the_most_relevant_piece_stays_if_it_fits(parts in prop::collection::vec((0.0..1.0, "[a-zé]{1,30}"), 1..12), budget in 0..60usize) {
            let pieces: Vec<Piece> = parts.iter().map(|(relevance, text)| Piece::new(*relevance, text)).collect();
            let fitted = fit(&pieces, budget);
            let (_, best) = parts.iter().max_by(|a, b| f64::total_cmp(&a.0, &b.0)).unwrap();
            prop_assert!(tokens(&fitted) <= budget);
            prop_assert!(tokens(best) >= budget || fitted.lines().any(|line| line == best));
        }
    }
}
