//! Reads law text. The borrowed parser stays behind this module, which lowers its tree at once.

use ruff_python_ast as ast;
use ruff_text_size::{Ranged, TextRange};

use super::compile::LawError;
use super::expr::{Arguments, Clause, Comprehension, Expr, Span};
use super::grids::SLICE;
use crate::value::{Callee, Op, SPREAD, SeqKind, Value};

const MAX_BYTES: usize = 16_384;
const MAX_NESTING: usize = 80;

type Parsed<T> = Result<T, LawError>;

pub fn parse(text: &str) -> Parsed<Expr> {
    if text.len() > MAX_BYTES {
        return Err(LawError::new(format!("the text is longer than the limit of {MAX_BYTES} bytes"), 0..0));
    }
    if text.trim().is_empty() {
        return Err(LawError::new("the text is empty", 0..0));
    }
    // Brackets let a law start with spaces and run over several lines.
    let bracketed = format!("({text}\n)");
    let parsed = ruff_python_parser::parse_expression(&bracketed).map_err(|error| {
        let place = span(error.location);
        let at = place.start.min(text.len());
        let assigns = text[text.floor_char_boundary(at)..].starts_with('=');
        let message = if at == text.len() {
            "it ends too early; is a bracket or an operand missing?".to_owned()
        } else {
            error.error.to_string()
        };
        LawError::new(format!("syntax error: {message}"), at..place.end.min(text.len()))
            .help(assigns.then(|| "compare with `==`".into()))
    })?;
    lower(&parsed.syntax().body, &bracketed, 0)
}

fn span(range: TextRange) -> Span {
    usize::from(range.start()).saturating_sub(1)..usize::from(range.end()).saturating_sub(1)
}

fn unsupported<T>(what: &str, range: TextRange) -> Parsed<T> {
    Err(LawError::new(format!("a law cannot use {what}"), span(range)))
}

fn lower(node: &ast::Expr, source: &str, depth: usize) -> Parsed<Expr> {
    if depth > MAX_NESTING {
        return Err(LawError::new(
            format!("the text nests deeper than the limit of {MAX_NESTING}"),
            span(node.range()),
        ));
    }
    let one = |node: &ast::Expr| lower(node, source, depth + 1);
    let many = |nodes: &[ast::Expr]| nodes.iter().map(one).collect::<Parsed<Vec<_>>>();
    let comprehension = |kind, element, generators: &[ast::Comprehension]| {
        let clauses = generators.iter().map(|clause| {
            Ok(Clause {
                pattern: one(&clause.target)?,
                source: one(&clause.iter)?,
                tests: many(&clause.ifs)?,
            })
        });
        Ok::<_, LawError>(Expr::Comprehension(Box::new(Comprehension {
            kind,
            element,
            clauses: clauses.collect::<Parsed<_>>()?,
        })))
    };
    Ok(match node {
        ast::Expr::NoneLiteral(_) => Expr::Literal(Value::None),
        ast::Expr::BooleanLiteral(flag) => Expr::Literal(Value::Bool(flag.value)),
        ast::Expr::StringLiteral(text) => Expr::Literal(Value::str(text.value.to_str())),
        ast::Expr::BytesLiteral(bytes) => Expr::Literal(Value::Bytes(bytes.value.bytes().collect())),
        ast::Expr::NumberLiteral(number) => match &number.value {
            ast::Number::Float(x) => Expr::Literal(Value::Float(*x)),
            ast::Number::Int(n) => match super::literal::integer(&n.to_string()) {
                Some(n) => Expr::Literal(Value::Int(n)),
                None => return unsupported("this number", number.range),
            },
            ast::Number::Complex { .. } => {
                return unsupported("imaginary literals; write complex(0, 1)", number.range);
            }
        },
        ast::Expr::Name(name) => Expr::Name(name.id.to_string(), span(name.range)),
        ast::Expr::List(list) => Expr::Seq(SeqKind::List, many(&list.elts)?),
        ast::Expr::Tuple(tuple) => Expr::Seq(SeqKind::Tuple, many(&tuple.elts)?),
        ast::Expr::Set(set) => Expr::Seq(SeqKind::Set, many(&set.elts)?),
        ast::Expr::Dict(dict) => {
            let entries = dict.items.iter().map(|item| match &item.key {
                Some(key) => Ok((one(key)?, one(&item.value)?)),
                None => unsupported("`**`; join dictionaries with `|`", item.value.range()),
            });
            Expr::Dict(entries.collect::<Parsed<_>>()?)
        }
        ast::Expr::Starred(starred) => Expr::Starred(one(&starred.value)?.into()),
        ast::Expr::BoolOp(chain) if chain.op == ast::BoolOp::And => Expr::And(many(&chain.values)?),
        ast::Expr::BoolOp(chain) => Expr::Or(many(&chain.values)?),
        ast::Expr::BinOp(binary) => {
            Expr::Operator(binary_operator(binary.op), vec![one(&binary.left)?, one(&binary.right)?])
        }
        ast::Expr::UnaryOp(unary) => match (unary.op, one(&unary.operand)?) {
            (ast::UnaryOp::USub, Expr::Literal(Value::Int(n))) => Expr::Literal(Value::Int(-n)),
            (ast::UnaryOp::USub, Expr::Literal(Value::Float(x))) => Expr::Literal(Value::Float(-x)),
            (ast::UnaryOp::USub, operand) => Expr::Operator(Op::Neg, vec![operand]),
            (ast::UnaryOp::UAdd, operand) => Expr::Operator(Op::Pos, vec![operand]),
            (ast::UnaryOp::Invert, operand) => Expr::Operator(Op::Invert, vec![operand]),
            (ast::UnaryOp::Not, operand) => Expr::Not(operand.into()),
        },
        ast::Expr::Compare(chain) => {
            let mut left = one(&chain.left)?;
            let mut links = Vec::new();
            for (op, right) in chain.ops.iter().zip(&chain.comparators) {
                let right = one(right)?;
                // The middle of a chain is copied, so a chain inside one would double at each level.
                if links.len() + 1 < chain.ops.len() && right.any(&|part| matches!(part, Expr::And(_))) {
                    return unsupported("a condition in the middle of a chain of comparisons", chain.range);
                }
                links.push(comparison(*op, std::mem::replace(&mut left, right.clone()), right));
            }
            if links.len() == 1 { links.remove(0) } else { Expr::And(links) }
        }
        ast::Expr::If(choice) => {
            Expr::If(Box::new([one(&choice.test)?, one(&choice.body)?, one(&choice.orelse)?]))
        }
        ast::Expr::Attribute(access) => {
            Expr::Attribute(one(&access.value)?.into(), access.attr.as_str().into(), span(access.attr.range))
        }
        ast::Expr::Subscript(access) => match &*access.slice {
            ast::Expr::Slice(slice) => {
                let bound = |part: &Option<Box<ast::Expr>>| {
                    part.as_deref().map_or(Ok(Expr::Literal(Value::None)), one)
                };
                Expr::Slice(Box::new([
                    one(&access.value)?,
                    bound(&slice.lower)?,
                    bound(&slice.upper)?,
                    bound(&slice.step)?,
                ]))
            }
            index => Expr::Operator(Op::Index, vec![one(&access.value)?, one(index)?]),
        },
        ast::Expr::Call(call) => {
            let keywords = call.arguments.keywords.iter().map(|keyword| match &keyword.arg {
                Some(name) => Ok((name.as_str().into(), one(&keyword.value)?)),
                None => Ok((SPREAD.into(), one(&keyword.value)?)),
            });
            let arguments = Arguments {
                positional: many(&call.arguments.args)?,
                keywords: keywords.collect::<Parsed<_>>()?,
                span: span(node.range()),
            };
            Expr::Apply(one(&call.func)?.into(), arguments)
        }
        ast::Expr::ListComp(list) => comprehension(Some(SeqKind::List), one(&list.elt)?, &list.generators)?,
        ast::Expr::Generator(list) => comprehension(Some(SeqKind::List), one(&list.elt)?, &list.generators)?,
        ast::Expr::SetComp(set) => comprehension(Some(SeqKind::Set), one(&set.elt)?, &set.generators)?,
        ast::Expr::DictComp(dict) => match &dict.key {
            Some(key) => comprehension(
                None,
                Expr::Seq(SeqKind::Tuple, vec![one(key)?, one(&dict.value)?]),
                &dict.generators,
            )?,
            None => return unsupported("`**`", dict.range),
        },
        ast::Expr::EllipsisLiteral(dots) => Expr::Name("...".into(), span(dots.range)),
        ast::Expr::Lambda(_) => match super::lambda::stray_name(node) {
            Some(name) => {
                return unsupported(&format!("`{name}` in a `lambda`; write a comprehension"), node.range());
            }
            None => {
                let arguments = Arguments { span: span(node.range()), ..Arguments::default() };
                Expr::Call(Callee::Lambda(source[node.range()].into()), arguments)
            }
        },
        // One of several in a pair of brackets, as in `x[:, 0]`.
        ast::Expr::Slice(slice) => {
            let bound =
                |part: &Option<Box<ast::Expr>>| part.as_deref().map_or(Ok(Expr::Literal(Value::None)), one);
            let positional = vec![bound(&slice.lower)?, bound(&slice.upper)?, bound(&slice.step)?];
            Expr::Call(
                Callee::Helper(SLICE.into()),
                Arguments { positional, keywords: vec![], span: span(slice.range) },
            )
        }
        ast::Expr::FString(_) => return unsupported("f-strings; join text with `+` and `str`", node.range()),
        ast::Expr::Named(_) => return unsupported("`:=`; name a value in `let`", node.range()),
        _ => return unsupported("this kind of expression", node.range()),
    })
}

fn comparison(op: ast::CmpOp, left: Expr, right: Expr) -> Expr {
    let op = match op {
        ast::CmpOp::In => return Expr::Operator(Op::Contains, vec![right, left]),
        ast::CmpOp::NotIn => return Expr::Not(Expr::Operator(Op::Contains, vec![right, left]).into()),
        // Values never alias, so identity can only mean equality.
        ast::CmpOp::Eq | ast::CmpOp::Is => Op::Eq,
        ast::CmpOp::NotEq | ast::CmpOp::IsNot => Op::Ne,
        ast::CmpOp::Lt => Op::Lt,
        ast::CmpOp::LtE => Op::Le,
        ast::CmpOp::Gt => Op::Gt,
        ast::CmpOp::GtE => Op::Ge,
    };
    Expr::Operator(op, vec![left, right])
}

fn binary_operator(op: ast::Operator) -> Op {
    match op {
        ast::Operator::Add => Op::Add,
        ast::Operator::Sub => Op::Sub,
        ast::Operator::Mult => Op::Mul,
        ast::Operator::MatMult => Op::MatMul,
        ast::Operator::Div => Op::Div,
        ast::Operator::Mod => Op::Mod,
        ast::Operator::Pow => Op::Pow,
        ast::Operator::LShift => Op::Shl,
        ast::Operator::RShift => Op::Shr,
        ast::Operator::BitOr => Op::BitOr,
        ast::Operator::BitXor => Op::BitXor,
        ast::Operator::BitAnd => Op::BitAnd,
        ast::Operator::FloorDiv => Op::FloorDiv,
    }
}
