//! The operators that change one expression.

use covary_core::mutation::Operator::{
    ArithmeticReplacement, ConditionalBoundary, ConstantReplacement, Negation, Regex,
};
use ruff_python_ast::token::{TokenKind, Tokens};
use ruff_python_ast::{
    BoolOp, CmpOp, Expr, ExprBinOp, ExprBoolOp, ExprCompare, ExprStringLiteral, Number, Operator,
    StmtAugAssign, UnaryOp,
};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::edit::Edit;
use super::regex;

pub const IDENTITY: Option<&str> = Some(covary_core::mutation::IDENTITY);

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a str,
    pub tokens: &'a Tokens,
}

impl Source<'_> {
    /// The tokens that make up code, without comments and line breaks inside brackets.
    pub fn code(&self, range: TextRange) -> impl Iterator<Item = &ruff_python_ast::token::Token> {
        let first = self.tokens.partition_point(|token| token.start() < range.start());
        self.tokens[first..]
            .iter()
            .take_while(move |token| token.start() < range.end())
            .filter(|token| !token.kind().is_trivia())
    }

    /// The code's text, the same however it is laid out.
    pub fn normal(&self, range: TextRange) -> String {
        let word = |token: &ruff_python_ast::token::Token| match token.kind() {
            TokenKind::Indent => "{",
            TokenKind::Dedent => "}",
            TokenKind::Newline => ";",
            _ => &self.text[token.range()],
        };
        self.code(range).map(word).collect::<Vec<_>>().join(" ").replace("\r\n", "\n")
    }

    /// The operator between two operands.
    fn between(&self, left: &Expr, right: &Expr) -> Option<TextRange> {
        let signs = self.code(TextRange::new(left.end(), right.start()));
        signs
            .filter(|token| !matches!(token.kind(), TokenKind::Lpar | TokenKind::Rpar))
            .map(Ranged::range)
            .reduce(TextRange::cover)
    }

    /// The text of `range` with these parts of it replaced. They are in order.
    fn spliced(&self, range: TextRange, parts: &[(TextRange, &str)]) -> String {
        let mut text = String::new();
        let mut at = range.start();
        for (part, replacement) in parts {
            text.extend([&self.text[TextRange::new(at, part.start())], replacement]);
            at = part.end();
        }
        text + &self.text[TextRange::new(at, range.end())]
    }

    pub fn comparison(&self, compare: &ExprCompare) -> Vec<Edit> {
        let lefts = [&*compare.left].into_iter().chain(&compare.comparators);
        let mut edits = Vec::new();
        for ((left, right), op) in lefts.zip(&compare.comparators).zip(&compare.ops) {
            let Some(sign) = self.between(left, right) else { continue };
            let boundary = match op {
                CmpOp::Lt => Some("<="),
                CmpOp::LtE => Some("<"),
                CmpOp::Gt => Some(">="),
                CmpOp::GtE => Some(">"),
                _ => None,
            };
            edits.extend(boundary.map(|other| Edit::new(ConditionalBoundary, compare.range, sign, other)));
            edits.push(Edit::new(Negation, compare.range, sign, op.negate().as_str()));
        }
        edits
    }

    pub fn connective(&self, both: &ExprBoolOp) -> Option<Edit> {
        let other = if both.op == BoolOp::And { "or" } else { "and" };
        let signs = both.values.windows(2).map(|pair| Some((self.between(&pair[0], &pair[1])?, other)));
        let signs: Vec<_> = signs.collect::<Option<_>>()?;
        let range = signs.first()?.0.cover(signs.last()?.0);
        Some(Edit::new(Negation, both.range, range, self.spliced(range, &signs)))
    }

    /// Comparisons and `not` have negations of their own.
    pub fn negated_condition(&self, test: &Expr) -> Option<Edit> {
        let text = &self.text[test.range()];
        let replacement = match test {
            Expr::Compare(_) | Expr::BoolOp(_) => return None,
            Expr::UnaryOp(unary) if unary.op == UnaryOp::Not => return None,
            _ if test.is_literal_expr() => return None,
            Expr::If(_) | Expr::Lambda(_) | Expr::Named(_) | Expr::Yield(_) | Expr::YieldFrom(_) => {
                format!("not ({text})")
            }
            _ => format!("not {text}"),
        };
        Some(Edit::whole(Negation, test.range(), replacement))
    }

    /// `not x`, `-x` or `~x` without its operator.
    pub fn without_sign(&self, unary: &ruff_python_ast::ExprUnaryOp) -> Option<Edit> {
        let operator = match unary.op {
            UnaryOp::Not => Negation,
            UnaryOp::USub | UnaryOp::Invert => ArithmeticReplacement,
            UnaryOp::UAdd => return None,
        };
        let rest = &self.text[unary.range][unary.op.as_str().len()..];
        let sign =
            TextRange::new(unary.start(), unary.end() - TextSize::of(rest.trim_start_matches([' ', '\t'])));
        Some(Edit::new(operator, unary.range, sign, ""))
    }

    /// `is_operand` says whether the expression is itself an operand of arithmetic.
    pub fn arithmetic(&self, binary: &ExprBinOp, is_operand: bool) -> Option<Edit> {
        let (other, proof) = other_operator(binary.op, &binary.left, &binary.right)?;
        let sign = self.between(&binary.left, &binary.right)?;
        let regroups =
            matches!(binary.op, Operator::Pow | Operator::BitAnd | Operator::BitOr | Operator::BitXor);
        let is_loose = |side: &Expr| {
            side.as_bin_op_expr().is_some_and(|inner| matches!(inner.op, Operator::BitOr | Operator::BitXor))
        };
        let edit = if regroups && (is_operand || is_loose(&binary.left) || is_loose(&binary.right)) {
            let left = TextRange::new(binary.start(), sign.start());
            let right = TextRange::new(sign.end(), binary.end());
            let side = |node: &Expr, range: TextRange| {
                if is_loose(node) {
                    format!("({})", self.text[range].trim())
                } else {
                    self.text[range].trim_matches(' ').into()
                }
            };
            Edit::whole(
                ArithmeticReplacement,
                binary.range,
                format!("({} {other} {})", side(&binary.left, left), side(&binary.right, right)),
            )
        } else {
            Edit::new(ArithmeticReplacement, binary.range, sign, other)
        };
        Some(edit.proven(proof))
    }

    pub fn augmented(&self, assign: &StmtAugAssign) -> Option<Edit> {
        let (other, proof) = other_operator(assign.op, &assign.target, &assign.value)?;
        let range = self.between(&assign.target, &assign.value)?;
        let replacement = format!("{other}=");
        Some(Edit { range, replacement, proof, ..Edit::removal(ArithmeticReplacement, assign.range) })
    }

    pub fn constants(&self, node: &Expr) -> Vec<Edit> {
        let others: &[&str] = match (node, number(node)) {
            (_, Some(0.0)) => &["1", "-1"],
            (_, Some(1.0)) => &["0", "-1"],
            (_, Some(_)) => &["0", "1"],
            (Expr::BooleanLiteral(flag), _) => {
                if flag.value {
                    &["False"]
                } else {
                    &["True"]
                }
            }
            (Expr::StringLiteral(text), _) if text.value.is_empty() => &["\"x\""],
            (Expr::BytesLiteral(bytes), _) => {
                if bytes.value.is_empty() {
                    &["b\"x\""]
                } else {
                    &["b\"\""]
                }
            }
            (Expr::StringLiteral(_) | Expr::FString(_), _) => &["\"\""],
            _ => &[],
        };
        let digits = node.as_unary_op_expr().map_or(node, |unary| &unary.operand);
        let point = if matches!(digits, Expr::NumberLiteral(literal) if literal.value.is_float()) {
            ".0"
        } else {
            ""
        };
        let next =
            self.code(TextRange::new(node.end(), TextSize::of(self.text))).next().map(|token| token.kind());
        let binds_tighter =
            number(node).is_some() && matches!(next, Some(TokenKind::DoubleStar | TokenKind::Dot));
        let edit = |other: &&str| {
            let text = if binds_tighter && other.starts_with('-') {
                format!("({other}{point})")
            } else {
                format!("{other}{point}")
            };
            Edit::whole(ConstantReplacement, node.range(), text)
        };
        others.iter().map(edit).collect()
    }

    pub fn patterns(&self, literal: &ExprStringLiteral, is_verbose: bool) -> Vec<Edit> {
        let parts = literal.value.iter().flat_map(|part| {
            let content = part.content_range();
            let edits = regex::edits(&self.text[content], part.flags.prefix().is_raw(), is_verbose);
            edits.into_iter().map(move |(bytes, replacement)| {
                let at = |offset: usize| content.start() + TextSize::new(offset as u32);
                Edit::new(Regex, literal.range, TextRange::new(at(bytes.start), at(bytes.end)), replacement)
            })
        });
        parts.collect()
    }
}

pub fn number(node: &Expr) -> Option<f64> {
    match node {
        Expr::NumberLiteral(literal) => match &literal.value {
            Number::Int(n) => Some(n.as_u64().map_or(f64::MAX, |n| n as f64)),
            Number::Float(x) => Some(*x),
            Number::Complex { .. } => None,
        },
        Expr::UnaryOp(unary) if unary.op == UnaryOp::USub && unary.operand.is_number_literal_expr() => {
            number(&unary.operand).map(|x| -x)
        }
        _ => None,
    }
}

/// The operator to try instead, and why it would change nothing, if that is so.
fn other_operator(op: Operator, left: &Expr, right: &Expr) -> Option<(&'static str, Option<&'static str>)> {
    fn is_text(node: &Expr) -> bool {
        match node {
            Expr::BinOp(inner) => {
                matches!(inner.op, Operator::Add | Operator::Mod)
                    && (is_text(&inner.left) || is_text(&inner.right))
            }
            _ => matches!(node, Expr::StringLiteral(_) | Expr::FString(_) | Expr::BytesLiteral(_)),
        }
    }
    // No other operator applies to text, so such a mutant could only raise.
    if is_text(left) || is_text(right) {
        return None;
    }
    let is = |value: f64| {
        matches!(right, Expr::NumberLiteral(literal) if literal.value.is_int())
            && number(right) == Some(value)
    };
    Some(match op {
        Operator::Add => ("-", IDENTITY.filter(|_| is(0.0))),
        Operator::Sub => ("+", IDENTITY.filter(|_| is(0.0))),
        Operator::Mult => ("/", None),
        Operator::Div | Operator::FloorDiv | Operator::MatMult => ("*", None),
        Operator::Mod => ("//", None),
        Operator::Pow => ("*", IDENTITY.filter(|_| is(1.0))),
        Operator::LShift => (">>", IDENTITY.filter(|_| is(0.0))),
        Operator::RShift => ("<<", IDENTITY.filter(|_| is(0.0))),
        Operator::BitAnd => ("|", None),
        Operator::BitOr | Operator::BitXor => ("&", None),
    })
}
