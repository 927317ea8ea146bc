//! Writes a case as an assertion in C#.

use std::cell::RefCell;

use covary_core::export::{Case, Form, Statement, Term, Written, lacks};
use covary_core::names::last_part;
use covary_core::space::{Figure, data_args, scene};
use covary_core::value::print::atom;
use covary_core::value::{Call, Callee, Object, Op, SeqKind, Step, Value, Want, is_scene};

use super::file::NUnit;

/// Built-ins that are methods of `Value`, with how many arguments they take, and of `Within`.
const METHODS: [(&str, usize); 21] = [
    ("list", 1),
    ("set", 1),
    ("all", 1),
    ("any", 1),
    ("sum", 1),
    ("mean", 1),
    ("min", 1),
    ("max", 1),
    ("sorted", 1),
    ("reversed", 1),
    ("unique", 1),
    ("sqrt", 1),
    ("log", 1),
    ("norm", 1),
    ("scale", 2),
    ("shift", 2),
    ("translate", 2),
    ("rotate", 2),
    ("dot", 2),
    ("dist", 2),
    ("pow", 2),
];
const COMPARING: [&str; 6] = ["same_items", "subset", "disjoint", "startswith", "endswith", "same_parts"];
/// What a test can set and read in Unity. Its clock and its input are Unity's alone.
const ROOTS: [&str; 3] = ["this", "camera", "seed"];
/// Unity sends these itself, or spreads them over frames.
const ENGINE_ONLY: [&str; 4] = ["Awake", "OnEnable", "Start", "next_frame"];

pub struct Speller<'a> {
    file: &'a NUnit<'a>,
    case: &'a Case,
    /// Each gets a variable.
    scenes: RefCell<Vec<String>>,
}

pub fn quote(text: &str) -> String {
    let unit = |code: u16| match char::from_u32(code.into()) {
        Some(letter @ ('"' | '\\')) => format!("\\{letter}"),
        Some(letter @ ' '..='~') => letter.into(),
        _ => format!("\\u{code:04x}"),
    };
    format!("\"{}\"", text.encode_utf16().map(unit).collect::<String>())
}

fn pascal(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

fn reachable(path: &str) -> Written {
    let path = scene::rooted(path);
    if ROOTS.contains(&path.split('.').next().unwrap_or_default()) {
        return Ok(quote(&path));
    }
    Err(format!("it needs `{path}`, which only Covary's stand-in for Unity lets a test control"))
}

fn sequence(kind: SeqKind, items: &[String]) -> String {
    let items = if items == ["null"] { "Of(null)".into() } else { items.join(", ") };
    format!("List({items}){}", if kind == SeqKind::Set { ".Set()" } else { "" })
}

/// An expression of type `Value`, unless it is a literal or a truth.
fn wrapped(text: &str) -> String {
    let is_bare = text.starts_with(|first: char| !first.is_ascii_alphabetic() && first != '(')
        || ["new ", "Quaternion.", "double.", "System.", "Accepts(", "true", "false", "null"]
            .iter()
            .any(|start| text.starts_with(start));
    if is_bare { format!("Of({text})") } else { atom(text) }
}

impl<'a> Speller<'a> {
    pub fn new(file: &'a NUnit<'a>, case: &'a Case) -> Self {
        Self { file, case, scenes: RefCell::default() }
    }

    pub fn statement(self) -> Written<Statement> {
        let mut text = format!("Assert.That({});", self.truth(&self.case.claim)?);
        if let Some(guard) = &self.case.guard {
            text = format!("if ({}) {text}", self.truth(guard)?);
        }
        let scenes = self.scenes.into_inner();
        if !scenes.is_empty() {
            let lines: String = scenes
                .iter()
                .zip(1..)
                .map(|(scene, number)| format!("    var s{number} = {scene};\n"))
                .collect();
            text = format!("{{\n{lines}    {text}\n}}");
        }
        Ok(Statement { text, ..Statement::default() })
    }

    fn value(&self, value: &Value) -> Written {
        let all = |items: &[Value]| items.iter().map(|item| self.value(item)).collect::<Written<Vec<_>>>();
        Ok(match value {
            Value::None => "null".into(),
            Value::Bool(flag) => flag.to_string(),
            Value::Int(number) if value.as_i64().is_some() => number.to_string(),
            Value::Int(number) => format!("System.Numerics.BigInteger.Parse(\"{number}\")"),
            Value::Float(x) if x.is_nan() => "double.NaN".into(),
            Value::Float(x) if x.is_infinite() => {
                format!("double.{}Infinity", if *x < 0.0 { "Negative" } else { "Positive" })
            }
            Value::Float(x) => format!("{x:?}"),
            Value::Str(text) => quote(text),
            Value::Bytes(bytes) => {
                sequence(SeqKind::List, &bytes.iter().map(u8::to_string).collect::<Vec<_>>())
            }
            Value::Seq(kind, items) => sequence(*kind, &all(items)?),
            Value::Dict(entries) => {
                let pairs: Vec<Value> =
                    entries.iter().map(|(key, part)| Value::tuple([key.clone(), part.clone()])).collect();
                format!("Dict({})", all(&pairs)?.join(", "))
            }
            Value::Object(object) => return self.figure(value).map_or_else(|| self.object(object), Ok),
        })
    }

    /// Unity's own geometry, as a user would write it.
    fn figure(&self, value: &Value) -> Option<String> {
        let (class, args) = data_args(value)
            .filter(|(class, _)| class.starts_with("UnityEngine.") && self.file.project.unity.is_some())?;
        let single =
            |arg: &Value| arg.as_f64().map(|x| x as f32).filter(|x| x.is_finite()).map(|x| format!("{x:?}f"));
        let args =
            args.iter().map(|arg| single(arg).or_else(|| self.figure(arg))).collect::<Option<Vec<_>>>()?;
        Some(match (Figure::named(class)?, args.len()) {
            (Figure::Surface | Figure::Touch, _) => return None,
            (Figure::Rotation, 3) => format!("Quaternion.Euler({})", args.join(", ")),
            _ => format!("new {}({})", last_part(class), args.join(", ")),
        })
    }

    fn object(&self, object: &Object) -> Written {
        let made = match (&object.recipe.callee, object.recipe.args.first()) {
            (Callee::Scene(class), described) => {
                let mut text = format!("Scene({})", quote(class));
                let parts = if let Some(Value::Dict(parts)) = described { &parts[..] } else { &[] };
                for (path, part) in parts {
                    text += &format!(
                        "\n        .With({}, {})",
                        reachable(path.as_str().unwrap_or_default())?,
                        self.value(part)?
                    );
                }
                let mut scenes = self.scenes.borrow_mut();
                let place = scenes.iter().position(|other| *other == text).unwrap_or(scenes.len());
                let is_new = place == scenes.len();
                scenes.extend(is_new.then_some(text));
                format!("s{}", place + 1)
            }
            _ => self.call(
                &object.recipe,
                object.recipe.values().map(|value| self.value(value)).collect::<Written<_>>()?,
            )?,
        };
        object.path.iter().try_fold(made, |text, step| {
            Ok(match step {
                Step::Index(place) => format!("{}.List().At({place})", wrapped(&text)),
                Step::Key(key) => format!("{}.At({})", wrapped(&text), self.value(key)?),
                Step::Field(name) => format!("{}.Get({})", wrapped(&text), quote(name)),
            })
        })
    }

    /// Keywords go to their parameters' places, and the gaps between them get the defaults.
    fn in_order(&self, call: &Call, mut texts: Vec<String>) -> Written<Vec<String>> {
        let catalog = &self.file.project.catalog;
        let named = texts.split_off(call.args.len());
        let params = catalog.target_of(call).map_or(&[][..], |id| &catalog.targets[id].params);
        let mut left = named.len();
        for param in params.iter().skip(texts.len()) {
            match (call.keywords.iter().position(|(name, _)| **name == *param.name), &param.default) {
                _ if left == 0 => break,
                (Some(place), _) => {
                    texts.push(named[place].clone());
                    left -= 1;
                }
                (None, Some(default)) => texts.push(self.value(default)?),
                (None, None) => break,
            }
        }
        if left == 0 { Ok(texts) } else { lacks("an argument by its name") }
    }

    /// `texts` stand for its values.
    fn call(&self, call: &Call, texts: Vec<String>) -> Written {
        let catalog = &self.file.project.catalog;
        let members = &self.file.manifest.members;
        let texts = self.in_order(call, texts)?;
        let in_scene = call.args.first().is_some_and(is_scene);
        let target = catalog.target_of(call).map(|id| &catalog.targets[id]);
        for part in target.iter().flat_map(|own| own.scene.iter().flatten()).filter(|part| part.read) {
            reachable(&part.path)?;
        }
        if call.args.iter().skip(1).any(is_scene) {
            return lacks("a scene as an argument");
        }
        let member = target.and_then(|own| members.get(&own.id));
        let name = |plain: &str| match member {
            Some(own)
                if members
                    .values()
                    .filter(|other| other.class == own.class && other.name == own.name)
                    .count()
                    > 1 =>
            {
                format!("{}#{}", own.name, own.ordinal)
            }
            Some(own) => own.name.clone(),
            None => plain.into(),
        };
        let class = |path: &str| format!("Class({})", quote(path));
        let path = |path: &str| if in_scene { reachable(path) } else { Ok(quote(path)) };
        let (owner, name, first) = match &call.callee {
            Callee::Method(method) if in_scene && ENGINE_ONLY.contains(&&**method) => {
                return Err(format!("it calls `{method}`, which Unity's own life cycle would"));
            }
            Callee::Method(method) if in_scene && crate::catalog::SCENE_METHODS.contains(&&**method) => {
                return Err(format!("it calls `{method}`, which needs Covary's own planes"));
            }
            Callee::Method(method) => (wrapped(&texts[0]), name(method), 1),
            Callee::Attribute(field) if member.is_some() => (wrapped(&texts[0]), name(field), 1),
            Callee::Attribute(field) => return Ok(format!("{}.Get({})", wrapped(&texts[0]), path(field)?)),
            Callee::Put(field) => {
                return Ok(format!("{}.With({}, {})", wrapped(&texts[0]), path(field)?, texts[1]));
            }
            Callee::Echo => return Ok(texts[0].clone()),
            Callee::Operator(op) => return self.arithmetic(*op, &texts),
            Callee::Function(path) | Callee::Data(path) if catalog.class(path).is_some() => {
                (class(path), name(".ctor"), 0)
            }
            Callee::Function(path) | Callee::Data(path) | Callee::Constant(path) => {
                let (owner, last) = path.rsplit_once('.').unwrap_or_default();
                if matches!(call.callee, Callee::Constant(_)) {
                    return Ok(format!("{}.Get({})", class(owner), quote(last)));
                }
                (class(member.map_or(owner, |own| &own.class)), name(last), 0)
            }
            Callee::Scene(_) => return lacks("a scene that is described by results"),
            Callee::Grid(_) | Callee::Helper(_) | Callee::Lambda(_) | Callee::Restore(_) => {
                return lacks("a value of another language's");
            }
        };
        let args = [&[quote(&name)], &texts[first..]].concat().join(", ");
        Ok(match &call.want {
            Want::Result => format!("{owner}.Call({args})"),
            Want::Argument(place, _) if *place < first => format!("{owner}.After({args})"),
            Want::Argument(place, _) => format!("{owner}.Left({}, {args})", place - first),
            Want::Keyword(_) => return lacks("an argument by its name"),
        })
    }

    fn truth(&self, term: &Term) -> Written {
        let all = || term.parts.iter().map(|part| self.truth(part)).collect::<Written<Vec<_>>>();
        Ok(match &term.form {
            Form::Not => format!("!({})", all()?[0]),
            Form::And => format!("({})", all()?.join(" && ")),
            Form::Or => format!("({})", all()?.join(" || ")),
            _ => match self.term(term)? {
                text if text.starts_with("new Within(")
                    && text.ends_with(')')
                    && term.form != Form::Known =>
                {
                    text
                }
                text if term.form == Form::Operator(Op::Ne) => text,
                text => format!("{}.Truth", wrapped(&text)),
            },
        })
    }

    fn within(&self, method: &str, term: &Term, parts: &[String]) -> String {
        let is_exact = !term.parts.iter().any(|part| part.holds_floats() || part.holds_objects());
        format!(
            "new Within({}).{method}({})",
            if is_exact { String::new() } else { self.case.margin.arguments() },
            parts.join(", ")
        )
    }

    fn term(&self, term: &Term) -> Written {
        if let (Form::Known, value) = (&term.form, &term.value) {
            return self.value(value);
        } else if matches!(term.form, Form::Not | Form::And | Form::Or) {
            let is_truth =
                term.form == Form::Not || term.parts.iter().all(|own| matches!(own.value, Value::Bool(_)));
            return if is_truth {
                Ok(format!("Of({})", self.truth(term)?))
            } else {
                lacks("`and` or `or` of values that are not truths")
            };
        }
        let parts = term.parts.iter().map(|part| self.term(part)).collect::<Written<Vec<_>>>()?;
        let first = parts.first().map(|text| wrapped(text)).unwrap_or_default();
        Ok(match &term.form {
            Form::Call(call) => self.call(call, parts)?,
            Form::Field(path) if is_scene(&term.parts[0].value) => {
                format!("{first}.Get({})", reachable(path)?)
            }
            Form::Field(name) => format!("{first}.Get({})", quote(name)),
            Form::Operator(Op::Eq) => self.within("Equal", term, &parts),
            Form::Operator(Op::Ne) => format!("!{}", self.within("Equal", term, &parts)),
            Form::Operator(Op::Lt) => self.within("Below", term, &parts),
            Form::Operator(Op::Le) => self.within("AtMost", term, &parts),
            Form::Operator(Op::Gt) => self.within("Above", term, &parts),
            Form::Operator(Op::Ge) => self.within("AtLeast", term, &parts),
            Form::Operator(Op::Contains) => self.within("Contains", term, &parts),
            Form::Operator(Op::Str) if matches!(term.parts[0].value, Value::Float(_) | Value::Seq(..)) => {
                return lacks("`str` of this value");
            }
            Form::Operator(op) => self.arithmetic(*op, &parts)?,
            Form::Function(name) => self.function(name, term, &parts)?,
            Form::Seq(kind) => sequence(*kind, &parts),
            Form::If => format!("({} ? Of({}) : Of({}))", self.truth(&term.parts[0])?, parts[1], parts[2]),
            Form::Slice if parts[3] == "null" => format!("{first}.Slice({}, {})", parts[1], parts[2]),
            Form::Slice if parts[1..] == ["null", "null", "-1"] => format!("{first}.Reversed()"),
            Form::Each(number) => {
                let tests = term.parts[2..]
                    .iter()
                    .map(|test| Ok(format!(".Filter(item{number} => {})", self.truth(test)?)));
                format!("{first}{}.Map(item{number} => {})", tests.collect::<Written<String>>()?, parts[1])
            }
            Form::Item(number) => format!("item{number}"),
            _ => return lacks("a slice in steps"),
        })
    }

    fn arithmetic(&self, op: Op, parts: &[String]) -> Written {
        let method = |name: &str| Ok(format!("{}.{name}({})", wrapped(&parts[0]), parts[1..].join(", ")));
        match op {
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Mod => {
                Ok(op.spell(&[wrapped(&parts[0]), wrapped(&parts[1])]))
            }
            Op::Neg => Ok(format!("(-{})", wrapped(&parts[0]))),
            Op::FloorDiv | Op::Pow | Op::Abs | Op::Len => method(&pascal(op.name())),
            Op::Index => method("At"),
            Op::Iter => method("List"),
            Op::Str => method("Text"),
            Op::Hash => Ok(format!("{}.Call(\"GetHashCode\")", wrapped(&parts[0]))),
            Op::Bool => Ok(format!("Of({}.Truth)", wrapped(&parts[0]))),
            Op::Float => Ok(format!("Of({}.Float)", wrapped(&parts[0]))),
            _ => lacks(format!("`{}` of a result", op.name())),
        }
    }

    fn function(&self, name: &str, term: &Term, parts: &[String]) -> Written {
        let first = wrapped(&parts[0]);
        let whole = &term.parts[0].value;
        let rest = parts[1..].join(", ");
        Ok(
            match (
                name,
                term.parts.get(1).filter(|part| part.is_known()).and_then(|part| part.value.as_str()),
            ) {
                ("accepts", _) => format!("Accepts(() => {})", parts[0]),
                ("put", Some(path)) if is_scene(whole) => {
                    format!("{first}.With({}, {})", reachable(path)?, parts[2])
                }
                ("put", Some(_)) if term.is_object() => format!("{first}.With({rest})"),
                ("translate" | "rotate" | "scale", _) if is_scene(whole) => {
                    let is_placed = |path: &&_| {
                        scene::part(whole, path).is_some_and(|part| scene::has_place(path, &part))
                    };
                    let paths = scene::known_paths(whole);
                    let paths = paths
                        .iter()
                        .map(|path| &**path)
                        .filter(is_placed)
                        .map(|path| Ok(format!(", {}", reachable(path)?)));
                    format!(
                        "{first}.Each(part => part.{}({rest}){})",
                        pascal(name),
                        paths.collect::<Written<String>>()?
                    )
                }
                ("min" | "max", _) if parts.len() > 1 => {
                    format!("{}.{}()", sequence(SeqKind::List, parts), pascal(name))
                }
                _ if COMPARING.contains(&name) => {
                    term.parts
                        .iter()
                        .skip(2)
                        .try_for_each(|path| reachable(path.value.as_str().unwrap_or_default()).map(drop))?;
                    self.within(&pascal(name), term, parts)
                }
                _ if METHODS.contains(&(name, parts.len())) => format!("{first}.{}({rest})", pascal(name)),
                _ => return lacks(format!("`{name}` of a result")),
            },
        )
    }
}
