//! What heads a definition, as text: its declaration and its docstring.

use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::{Ranged, TextRange};

const MAX_DOC: usize = 8000;

pub fn doc(body: &[Stmt]) -> String {
    let literal = body.first().and_then(|first| first.as_expr_stmt()?.value.as_string_literal_expr());
    literal.map(|doc| doc.value.to_str().chars().take(MAX_DOC).collect()).unwrap_or_default()
}

pub fn one_line(text: &str, range: TextRange) -> String {
    text[range]
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// It is put together from its parts, which leaves out the comments between them.
pub fn declaration(definition: &ast::StmtFunctionDef, text: &str) -> String {
    let parameters = &definition.parameters;
    let part = |range| one_line(text, range);
    let each =
        |list: &[ast::ParameterWithDefault]| list.iter().map(|one| part(one.range())).collect::<Vec<_>>();
    let mut parts = each(&parameters.posonlyargs);
    parts.extend((!parts.is_empty()).then(|| "/".to_owned()));
    parts.extend(each(&parameters.args));
    let star = (!parameters.kwonlyargs.is_empty()).then(|| "*".to_owned());
    parts.extend(parameters.vararg.as_ref().map(|rest| part(rest.range())).or(star));
    parts.extend(each(&parameters.kwonlyargs));
    parts.extend(parameters.kwarg.as_ref().map(|rest| part(rest.range())));
    let returns = definition.returns.as_ref().map(|returns| format!(" -> {}", part(returns.range())));
    let keyword = if definition.is_async { "async def" } else { "def" };
    format!("{keyword} {}({}){}", definition.name, parts.join(", "), returns.unwrap_or_default())
}
