//! What one file defines. The syntax tree is dropped once this has been taken from it.

use std::collections::BTreeMap;

use covary_core::catalog::Passing;
use covary_core::value::Value;
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextSize};

use super::body::{Facts, Lines};
use super::header::{declaration, doc, one_line};
use super::hints::Hint;
use super::literals::{constant, dotted};

#[derive(Default)]
pub struct Outline {
    pub doc: String,
    pub imports: Vec<Import>,
    pub functions: Vec<Function>,
    pub classes: Vec<ClassOutline>,
    /// Names assigned at the top level, with what their values mention.
    pub globals: BTreeMap<String, Facts>,
    pub aliases: BTreeMap<String, Hint>,
    /// What the top-level calls mention.
    pub top_level: Facts,
    /// `__all__`, where it is a plain list.
    pub exports: Option<Vec<String>>,
    pub has_doctests: bool,
    computed_exports: bool,
}

pub struct Import {
    /// The name it binds, or `*`.
    pub name: String,
    /// The number of leading dots.
    pub level: u32,
    pub path: String,
    /// The whole dotted path, where `import a.b` binds only `a`.
    pub full_path: String,
}

#[derive(Clone, Default)]
pub struct Function {
    pub name: String,
    pub line: u32,
    pub end_line: u32,
    pub params: Vec<Parameter>,
    pub returns: Hint,
    /// The last part of each decorator's name.
    pub decorators: Vec<String>,
    pub signature: String,
    pub doc: String,
    pub facts: Facts,
}

#[derive(Clone, Default)]
pub struct Parameter {
    pub name: String,
    pub hint: Hint,
    pub passing: Passing,
    pub optional: bool,
    pub default: Option<Value>,
    /// The default, where it is a dotted name.
    pub default_name: Option<String>,
    /// Whether a call stands in the place of its default, which may say more of it, as `Field(ge=0)` does.
    pub is_declared_by_call: bool,
}

#[derive(Default)]
pub struct ClassOutline {
    /// Dotted, for a class inside a class.
    pub name: String,
    pub line: u32,
    pub doc: String,
    pub bases: Vec<String>,
    pub decorators: Vec<String>,
    pub methods: Vec<Function>,
    /// Annotated attributes, as the parameters of a generated constructor.
    pub fields: Vec<Parameter>,
    pub assigned: Vec<(String, Facts)>,
    /// The text of each attribute's annotation.
    pub annotations: BTreeMap<String, String>,
}

/// The outline, or the line and the nature of the first syntax error.
pub fn outline(text: &str) -> Result<Outline, (u32, String)> {
    let lines = Lines::new(text);
    let parsed = ruff_python_parser::parse_module(text)
        .map_err(|error| (lines.of(error.location.start()), error.error.to_string()))?;
    let mut outline =
        Outline { has_doctests: text.contains(">>>"), doc: doc(&parsed.syntax().body), ..Outline::default() };
    outline.read(&parsed.syntax().body, text, &lines);
    if outline.computed_exports {
        outline.exports = None;
    }
    Ok(outline)
}

/// The statements of a block, looking through `if` and `try`, which choose between definitions.
fn flattened<'a>(block: &'a [Stmt]) -> Vec<&'a Stmt> {
    let only_as_script = |test: &Expr| matches!(test, Expr::Compare(compare) if dotted(&compare.left).as_deref() == Some("__name__"));
    let inner = |statement: &'a Stmt| match statement {
        Stmt::If(choice) if only_as_script(&choice.test) => vec![],
        Stmt::If(choice) => [&choice.body]
            .into_iter()
            .chain(choice.elif_else_clauses.iter().map(|clause| &clause.body))
            .flat_map(|body| flattened(body))
            .collect(),
        Stmt::Try(attempt) => {
            let handlers =
                attempt.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(handler)| &handler.body);
            handlers.chain([&attempt.body, &attempt.orelse]).flat_map(|body| flattened(body)).collect()
        }
        other => vec![other],
    };
    block.iter().flat_map(inner).collect()
}

impl Outline {
    fn read(&mut self, block: &[Stmt], text: &str, lines: &Lines) {
        for statement in flattened(block) {
            match statement {
                Stmt::FunctionDef(definition) => add_function(&mut self.functions, definition, text, lines),
                Stmt::ClassDef(definition) => self.add_class("", definition, text, lines),
                Stmt::Import(import) => self.imports.extend(import.names.iter().map(|alias| {
                    let top = alias.name.split('.').next().unwrap_or_default();
                    let (name, path) =
                        alias.asname.as_ref().map_or((top, top), |name| (name.as_str(), alias.name.as_str()));
                    Import {
                        name: name.into(),
                        level: 0,
                        path: path.into(),
                        full_path: alias.name.to_string(),
                    }
                })),
                Stmt::ImportFrom(import) => self.imports.extend(import.names.iter().map(|alias| {
                    let parts = import
                        .module
                        .iter()
                        .chain([&alias.name])
                        .map(|part| part.as_str())
                        .filter(|part| *part != "*");
                    let path = parts.collect::<Vec<_>>().join(".");
                    Import {
                        name: alias.asname.as_ref().unwrap_or(&alias.name).to_string(),
                        level: import.level,
                        full_path: path.clone(),
                        path,
                    }
                })),
                Stmt::Assign(assign) => {
                    assign.targets.iter().for_each(|target| self.assign(target, &assign.value, lines))
                }
                Stmt::AnnAssign(assign) => {
                    assign.value.iter().for_each(|value| self.assign(&assign.target, value, lines))
                }
                Stmt::AugAssign(assign) => self.assign(&assign.target, &assign.value, lines),
                Stmt::TypeAlias(alias) => {
                    self.aliases.extend(dotted(&alias.name).map(|name| (name, Hint::read(&alias.value))))
                }
                Stmt::Expr(call) if call.value.is_call_expr() => {
                    self.computed_exports |= call
                        .value
                        .as_call_expr()
                        .and_then(|call| dotted(&call.func))
                        .is_some_and(|name| name.starts_with("__all__."));
                    self.top_level.absorb(&call.value, lines);
                }
                _ => {}
            }
        }
    }

    fn assign(&mut self, target: &Expr, value: &Expr, lines: &Lines) {
        let Expr::Name(name) = target else { return };
        let name = name.id.to_string();
        if name == "__all__" {
            let listed = constant(value).filter(|value| value.members().is_some());
            self.computed_exports |= listed.is_none();
            let names = listed.iter().filter_map(Value::members).flatten().filter_map(Value::as_str);
            return self.exports.get_or_insert_default().extend(names.map(str::to_owned));
        }
        if let Some(class) = named_tuple(&name, value, lines) {
            return self.classes.push(class);
        }
        self.aliases.extend(Hint::of_alias(value).map(|hint| (name.clone(), hint)));
        self.globals.entry(name).or_default().absorb(value, lines);
    }

    fn add_class(&mut self, outer: &str, definition: &ast::StmtClassDef, text: &str, lines: &Lines) {
        let base_name = |base: &Expr| {
            dotted(base.as_subscript_expr().map_or(base, |generic| &generic.value))
                .unwrap_or_else(|| "?".into())
        };
        let mut class = ClassOutline {
            name: format!("{outer}{}", definition.name),
            line: lines.of(definition.name.start()),
            doc: doc(&definition.body),
            bases: definition.bases().iter().map(base_name).collect(),
            decorators: decorator_names(&definition.decorator_list),
            ..ClassOutline::default()
        };
        if let Some(base) = definition.bases().iter().find_map(|base| named_tuple("", base, lines)) {
            class.bases = base.bases;
            class.fields = base.fields;
        }
        let keyword_only = definition
            .decorator_list
            .iter()
            .any(|decorator| keyword(&decorator.expression, "kw_only") == Some(Some(Value::Bool(true))));
        for statement in flattened(&definition.body) {
            let (target, value) = match statement {
                Stmt::FunctionDef(method) => {
                    add_function(&mut class.methods, method, text, lines);
                    continue;
                }
                Stmt::ClassDef(inner) => {
                    self.add_class(&format!("{}.", class.name), inner, text, lines);
                    continue;
                }
                Stmt::AnnAssign(assign) => {
                    class.fields.extend(field(assign, keyword_only));
                    let annotation = one_line(text, assign.annotation.range());
                    class.annotations.extend(dotted(&assign.target).map(|name| (name, annotation)));
                    (&*assign.target, assign.value.as_deref())
                }
                Stmt::Assign(assign) => (&assign.targets[0], Some(&*assign.value)),
                _ => continue,
            };
            let mut facts = Facts::default();
            value.inspect(|value| facts.absorb(value, lines));
            class.assigned.extend(dotted(target).map(|name| (name, facts)));
        }
        self.classes.retain(|other| other.name != class.name);
        self.classes.push(class);
    }
}

/// The literal value of a call's keyword argument: `Some(None)` if it is there but is no literal.
fn keyword(call: &Expr, name: &str) -> Option<Option<Value>> {
    call.as_call_expr()?.arguments.find_keyword(name).map(|keyword| constant(&keyword.value))
}

fn field(assign: &ast::StmtAnnAssign, keyword_only: bool) -> Option<Parameter> {
    let hint = Hint::read(&assign.annotation);
    let value = assign.value.as_deref();
    if hint.is_named("ClassVar")
        || hint.is_named("KW_ONLY")
        || value.and_then(|value| keyword(value, "init")) == Some(Some(Value::Bool(false)))
    {
        return None;
    }
    let spec = value.filter(|value| {
        value
            .as_call_expr()
            .and_then(|call| dotted(&call.func))
            .is_some_and(|name| ["field", "Field", "ib"].contains(&covary_core::names::last_part(&name)))
    });
    let default = match spec {
        Some(spec) => ["default", "default_factory", "factory"].iter().find_map(|name| keyword(spec, name)),
        None => value.map(constant),
    };
    let default_is_absent = default.is_none();
    let keyword_only = keyword_only || spec.and_then(|spec| keyword(spec, "kw_only")).is_some();
    let passing = if keyword_only { Passing::Keyword } else { Passing::Positional };
    Some(Parameter {
        name: dotted(&assign.target)?,
        hint,
        passing,
        optional: default.is_some(),
        default: default.flatten(),
        default_name: value.and_then(dotted),
        is_declared_by_call: spec
            .and_then(Expr::as_call_expr)
            .is_some_and(|call| call.arguments.len() > 1 || default_is_absent),
    })
}

/// The class that `namedtuple("P", "x y")` makes.
fn named_tuple(name: &str, value: &Expr, lines: &Lines) -> Option<ClassOutline> {
    let call = value.as_call_expr().filter(|call| {
        dotted(&call.func).is_some_and(|name| covary_core::names::last_part(&name) == "namedtuple")
    })?;
    let listed = constant(call.arguments.args.get(1)?)?;
    let texts = listed.members().unwrap_or(std::slice::from_ref(&listed)).iter().filter_map(Value::as_str);
    let names = texts.flat_map(|text| text.split([' ', ','])).filter(|name| !name.is_empty());
    let fields = names.map(|name| Parameter { name: name.into(), ..Parameter::default() }).collect();
    Some(ClassOutline {
        name: name.into(),
        line: lines.of(value.start()),
        bases: vec!["NamedTuple".into()],
        fields,
        ..ClassOutline::default()
    })
}

fn decorator_names(decorators: &[ast::Decorator]) -> Vec<String> {
    let name = |decorator: &ast::Decorator| {
        dotted(decorator.expression.as_call_expr().map_or(&decorator.expression, |call| &call.func))
            .unwrap_or_default()
    };
    decorators.iter().map(|decorator| covary_core::names::last_part(&name(decorator)).to_owned()).collect()
}

/// A later definition replaces an earlier one. Overloads and accessors other than the getter are no targets.
fn add_function(functions: &mut Vec<Function>, definition: &ast::StmtFunctionDef, text: &str, lines: &Lines) {
    let decorators = decorator_names(&definition.decorator_list);
    if decorators.iter().any(|name| ["overload", "setter", "deleter"].contains(&name.as_str()))
        || definition.name.as_str() == "_"
    {
        return;
    }
    let signature = &definition.parameters;
    let describe = |parameter: &ast::Parameter, default: Option<&Expr>, passing| Parameter {
        name: parameter.name.to_string(),
        hint: parameter
            .annotation
            .as_deref()
            .map(Hint::read)
            .unwrap_or_default()
            .with_bounds(definition.type_params.as_deref()),
        passing,
        optional: default.is_some() || matches!(passing, Passing::Variadic | Passing::Keywords),
        default: default.and_then(constant),
        default_name: default.and_then(dotted),
        is_declared_by_call: default.is_some_and(Expr::is_call_expr),
    };
    let usual = |passing| {
        move |parameter: &ast::ParameterWithDefault| {
            describe(&parameter.parameter, parameter.default.as_deref(), passing)
        }
    };
    let positional = signature.posonlyargs.iter().chain(&signature.args).map(usual(Passing::Positional));
    let variadic = signature.vararg.iter().map(|parameter| describe(parameter, None, Passing::Variadic));
    let by_keyword = signature.kwonlyargs.iter().map(usual(Passing::Keyword));
    let further = signature.kwarg.iter().map(|parameter| describe(parameter, None, Passing::Keywords));
    let params: Vec<_> = positional.chain(variadic).chain(by_keyword).chain(further).collect();

    let mut facts =
        Facts::of_body(&definition.body, params.iter().map(|param| param.name.clone()).collect(), lines);
    signature
        .iter_non_variadic_params()
        .filter_map(|parameter| parameter.default.as_deref())
        .for_each(|default| facts.absorb(default, lines));
    functions.retain(|other| other.name != definition.name.as_str());
    functions.push(Function {
        name: definition.name.to_string(),
        line: lines.of(definition.name.start()),
        end_line: lines.of(definition.end() - TextSize::from(1)),
        params,
        returns: definition.returns.as_deref().map(Hint::read).unwrap_or_default(),
        decorators,
        signature: declaration(definition, text),
        doc: doc(&definition.body),
        facts,
    });
}
