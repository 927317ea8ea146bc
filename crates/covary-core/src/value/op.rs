//! The operators of the law language. A class may give any of them its own meaning.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Mod,
    Pow,
    MatMul,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Neg,
    Pos,
    Invert,
    Abs,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// Its operands are the container, then the member.
    Contains,
    Index,
    Len,
    Hash,
    Str,
    Repr,
    Iter,
    Bool,
    Int,
    Float,
}

/// Each operator, its name in the worker protocol, and how a law writes it.
const SPELLINGS: [(Op, &str, &str); 33] = [
    (Op::Add, "add", "{0} + {1}"),
    (Op::Sub, "sub", "{0} - {1}"),
    (Op::Mul, "mul", "{0} * {1}"),
    (Op::Div, "truediv", "{0} / {1}"),
    (Op::FloorDiv, "floordiv", "{0} // {1}"),
    (Op::Mod, "mod", "{0} % {1}"),
    (Op::Pow, "pow", "{0} ** {1}"),
    (Op::MatMul, "matmul", "{0} @ {1}"),
    (Op::BitAnd, "and", "{0} & {1}"),
    (Op::BitOr, "or", "{0} | {1}"),
    (Op::BitXor, "xor", "{0} ^ {1}"),
    (Op::Shl, "lshift", "{0} << {1}"),
    (Op::Shr, "rshift", "{0} >> {1}"),
    (Op::Neg, "neg", "-{0}"),
    (Op::Pos, "pos", "+{0}"),
    (Op::Invert, "invert", "~{0}"),
    (Op::Abs, "abs", "abs({0})"),
    (Op::Eq, "eq", "{0} == {1}"),
    (Op::Ne, "ne", "{0} != {1}"),
    (Op::Lt, "lt", "{0} < {1}"),
    (Op::Le, "le", "{0} <= {1}"),
    (Op::Gt, "gt", "{0} > {1}"),
    (Op::Ge, "ge", "{0} >= {1}"),
    (Op::Contains, "contains", "{1} in {0}"),
    (Op::Index, "getitem", "{0}[{1}]"),
    (Op::Len, "len", "len({0})"),
    (Op::Hash, "hash", "hash({0})"),
    (Op::Str, "str", "str({0})"),
    (Op::Repr, "repr", "repr({0})"),
    (Op::Iter, "iter", "list({0})"),
    (Op::Bool, "bool", "bool({0})"),
    (Op::Int, "int", "int({0})"),
    (Op::Float, "float", "float({0})"),
];

impl Op {
    pub fn name(self) -> &'static str {
        SPELLINGS[self as usize].1
    }

    pub fn named(name: &str) -> Option<Self> {
        SPELLINGS.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    /// The operator that a law writes as a call of `function`, as in `len(x)`.
    pub fn written_as(function: &str) -> Option<Self> {
        SPELLINGS.iter().find(|row| row.2.strip_suffix("({0})") == Some(function)).map(|row| row.0)
    }

    pub fn arity(self) -> usize {
        1 + usize::from(SPELLINGS[self as usize].2.contains("{1}"))
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    /// Law text that applies the operator, with brackets where an operand needs them.
    pub fn spell(self, operands: &[String]) -> String {
        let template = SPELLINGS[self as usize].2;
        let enclosed = |place: usize| template.ends_with("({0})") || (self == Self::Index && place == 1);
        let operand = |place: usize| {
            let text = operands.get(place).map_or("", String::as_str);
            if enclosed(place) { text.to_owned() } else { crate::value::print::atom(text) }
        };
        crate::value::print::fill(template, &[("{0}", &operand(0)), ("{1}", &operand(1))])
    }
}
