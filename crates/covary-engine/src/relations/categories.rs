//! The entries of a relation file that only name a target: `[[category]]`, `[[constraint]]` and `[[example]]`.

use std::ops::Range;

use covary_core::adequacy::{Declared, DeclaredCategory, MAX_DECLARED_FRAMES};
use covary_core::catalog::{Symbol, TargetId};
use covary_core::law::{Condition, parse_call};
use covary_core::names::did_you_mean;
use covary_core::value::Text;
use covary_files::toml::{Field, Read};

use super::given::Scope;
use super::saved::Saved;

/// In the order in which they are read, each with its keys. All but `when` are required.
pub const KINDS: [(&str, &[&str]); 3] = [
    ("category", &["target", "name", "choices", "when"]),
    ("constraint", &["target", "never"]),
    ("example", &["target", "call"]),
];

impl Saved {
    /// `list` is the field that holds the entry, and `keys` are those of its kind.
    pub(super) fn read_entry(
        &mut self,
        list: &Field,
        keys: &[&str],
        (span, fields): (Range<usize>, Vec<Field>),
        scope: Scope,
    ) -> Read<()> {
        if let Some(unknown) = fields.iter().find(|field| !keys.contains(&field.key)) {
            return Err(unknown.unknown_key(keys));
        }
        let find = |key: &str| fields.iter().find(|field| field.key == key);
        let need = |key: &str| {
            find(key).ok_or_else(|| {
                Box::new(list.source.problem(format!("this {} has no `{key}`", list.key), span.clone()))
            })
        };
        let id = target(need("target")?, scope)?;
        let catalog = scope.catalog;
        let declared = self.declared.get(&id).cloned().unwrap_or_default();
        match list.key {
            "example" => {
                let field = need("call")?;
                let text = need("call")?.text()?;
                let input = parse_call(text, scope.names(), &catalog.targets[id], catalog)
                    .map_err(|error| field.law_error(text, error))?;
                self.examples.push((id, input));
            }
            "constraint" => {
                let never = choices(need("never")?, &declared)?;
                self.declared.entry(id).or_default().never.push(never);
            }
            _ => {
                let name = need("name")?;
                let listed = need("choices")?;
                if declared.categories.iter().any(|other| Some(&*other.name) == name.item.as_str()) {
                    return Err(name.error("this target has a category of that name already"));
                }
                let choice = |field: &Field| {
                    let text = field.text()?;
                    let condition = Condition::compile(text, &catalog.targets[id], scope.names(), catalog);
                    Ok((
                        label(name.text()?, field.key),
                        condition.map_err(|error| field.law_error(text, error))?,
                    ))
                };
                let category = DeclaredCategory {
                    name: name.text()?.into(),
                    choices: listed.table()?.iter().map(choice).collect::<Read<_>>()?,
                    when: find("when").map(|when| choices(when, &declared)).transpose()?.unwrap_or_default(),
                };
                let is_of_output = |choice: &Text| {
                    declared
                        .categories
                        .iter()
                        .any(|other| other.is_output() && other.choices.iter().any(|(own, _)| own == choice))
                };
                let frames = declared
                    .categories
                    .iter()
                    .chain([&category])
                    .fold(1usize, |count, one| count.saturating_mul(one.choices.len()));
                match (frames, find("when")) {
                    (0, _) => return Err(listed.error("a category needs at least one choice")),
                    _ if frames > MAX_DECLARED_FRAMES => {
                        return Err(listed.error(format!("this target's choices combine in more than the limit of {MAX_DECLARED_FRAMES} ways")));
                    }
                    (_, Some(when)) if !category.is_output() && category.when.iter().any(is_of_output) => {
                        return Err(when.error("a category of the input cannot depend on one of the result"));
                    }
                    _ => self.declared.entry(id).or_default().categories.push(category),
                }
            }
        }
        Ok(())
    }
}

fn label(category: &str, choice: &str) -> Text {
    format!("{category} = {choice}").into()
}

fn target(field: &Field, Scope { module, catalog, .. }: Scope) -> Read<TargetId> {
    let name = field.text()?;
    let id = match catalog.resolve(module, name.strip_suffix(".__init__").unwrap_or(name)) {
        Some(Symbol::Target(id)) => Some(id),
        Some(Symbol::Class(class)) => catalog.function(&class),
        _ => None,
    };
    let help = || did_you_mean(name, catalog.names_in(module).iter().map(String::as_str));
    id.ok_or_else(|| Box::new(field.error(format!("`{module}` has no target `{name}`")).help(help())))
}

/// A table from categories that are declared already to one choice of each.
fn choices(table: &Field, declared: &Declared) -> Read<Vec<Text>> {
    let choice = |field: &Field| {
        let names = || declared.categories.iter().map(|category| category.name.as_str());
        let category =
            declared.categories.iter().find(|category| category.name == field.key).ok_or_else(|| {
                field.key_error(
                    format!("no category `{}` is declared before this", field.key),
                    did_you_mean(field.key, names()),
                )
            })?;
        let wanted = label(field.key, field.text()?);
        let known = category.choices.iter().map(|(choice, _)| &**choice);
        if known.clone().any(|choice| choice == &*wanted) {
            return Ok(wanted);
        }
        let bare: Vec<&str> = known.map(|choice| &choice[label(field.key, "").len()..]).collect();
        Err(Box::new(
            field
                .error(format!("`{}` has no such choice", field.key))
                .help(Some(format!("its choices are {}", bare.join(", ")))),
        ))
    };
    let all = table.table()?.iter().map(choice).collect::<Read<Vec<_>>>()?;
    if all.is_empty() { Err(table.error(format!("`{}` names no choice", table.key))) } else { Ok(all) }
}
