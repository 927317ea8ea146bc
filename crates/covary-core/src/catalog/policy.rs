//! How a target's trials are made and judged. A language chooses this for each target, and the core only follows it.

#[derive(Clone, Copy, Debug)]
pub struct TrialPolicy {
    pub inputs: Inputs,
    /// For numbers in double precision, where no law states another.
    pub tolerance: Tolerance,
    /// Whether its numbers come in one kind only, so that a stated tolerance applies to whole ones too.
    pub has_one_kind_of_number: bool,
    /// Whether equal calls may give different answers. A failure then counts only if it repeats.
    pub may_be_noisy: bool,
    /// Whether a call may fail or be withheld for reasons outside the target, and leaves nothing behind if it does.
    pub is_remote: bool,
    /// Whether profiling may guess bounds for its inputs, and the gate conditions for its laws.
    pub may_narrow: bool,
    pub effort: Effort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inputs {
    /// Drawn from types and examples, with an eye to their edges.
    Generated,
    /// Drawn as plausible arrangements in space.
    Spatial,
    /// A list of real ones. They are never varied, shrunk or searched beyond.
    Given,
}

/// What the steps that only look around may spend.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Odd inputs that profiling tries.
    pub odd_inputs: usize,
    /// The laws that meet mutants in the gate, and the trials of each.
    pub steered_laws: usize,
    pub steered_trials: usize,
    /// Whether a mutant that the first inputs miss is worth a further search.
    pub searches_further: bool,
}

impl TrialPolicy {
    pub const USUAL: Self = Self {
        inputs: Inputs::Generated,
        tolerance: Tolerance::DEFAULT,
        has_one_kind_of_number: false,
        may_be_noisy: false,
        is_remote: false,
        may_narrow: true,
        effort: Effort { odd_inputs: 160, steered_laws: 16, steered_trials: 40, searches_further: true },
    };
}

impl Default for TrialPolicy {
    fn default() -> Self {
        Self::USUAL
    }
}

/// Two floats are equal if they differ by no more than either bound.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Tolerance {
    pub relative: f64,
    /// `None` stands for the rounding error to expect near zero, given the sizes of the inputs and results.
    pub absolute: Option<f64>,
}

impl Tolerance {
    pub const SINGLE: Self = Self { relative: 2e-4, absolute: None };
    pub const DEFAULT: Self = Self { relative: 1e-9, absolute: None };

    pub fn accepts(self, a: f64, b: f64) -> bool {
        a == b
            || (a.is_finite()
                && b.is_finite()
                && (a - b).abs() <= self.absolute.unwrap_or(0.0).max(self.relative * a.abs().max(b.abs())))
    }
}
