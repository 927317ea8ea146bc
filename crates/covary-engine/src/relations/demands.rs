//! What the relation files ask of a language before their laws can be read: helpers that make inputs, and contexts.

use std::collections::BTreeSet;

use covary_core::catalog::Symbol;
use covary_core::names::identifiers;
use covary_files::TextFile;
use covary_files::toml::{Field, Source};
use covary_language::Demands;

use super::given::Scope;
use super::read::{imports, names};
use crate::project::Project;

/// A fault in a file is passed over here, and reported when the file is read in full.
pub fn demands(project: &Project) -> Demands {
    let mut demands = Demands::default();
    let trying = &project.options.trying;
    let words = BTreeSet::from_iter(trying.laws.iter().flat_map(|law| identifiers(law)));
    let called =
        project.catalog().targets.iter().filter(|own| !own.file.is_empty() && words.contains(own.name()));
    demands.modules.extend(called.map(|own| own.module.clone()));
    let read = |name: String| Some((name.clone(), TextFile::read(&project.folder.join(&name)).ok()?.text));
    for (name, text) in names(project.folder).into_iter().filter_map(read).chain(trying.text.clone()) {
        let source = Source { name: &name, text: &text };
        let Ok(document) = source.parse() else { continue };
        let fields = source.fields(document.as_table());
        let find = |key: &str| fields.iter().find(|field| field.key == key);
        let module = find("module").and_then(|own| own.item.as_str());
        let Some(module) = module.filter(|own| project.catalog().modules.contains_key(*own)) else {
            continue;
        };
        let imports = imports(find("imports"), project.catalog()).unwrap_or_default();
        let scope = Scope { module, imports: &imports, catalog: project.catalog(), folder: project.folder };
        demands.modules.insert(module.into());
        demands.has_helpers |= !imports.is_empty();
        for (_, relation) in find("relation").and_then(|own| own.tables().ok()).unwrap_or_default() {
            note(&relation, "", scope, &mut demands);
        }
        for table in find("inputs").and_then(|own| own.table().ok()).unwrap_or_default() {
            note(&table.table().unwrap_or_default(), table.key, scope, &mut demands);
        }
    }
    demands.has_helpers |= !demands.makers.is_empty() || !demands.contexts.is_empty();
    demands
}

/// `fields` are those of a relation, or of the table of the target `name`.
fn note(fields: &[Field], name: &str, scope: Scope, demands: &mut Demands) {
    for field in fields {
        let inner = field.table().unwrap_or_default();
        match (field.key, field.item.as_str()) {
            ("given", _) => {
                let makers = inner.iter().filter_map(|own| own.item.get("from")?.as_str());
                for path in makers.map(|own| scope.helper_path(own)) {
                    demands.makers.entry(path).or_insert(scope.module.into());
                }
            }
            ("within", Some(context)) => {
                let id =
                    match scope.catalog.resolve(scope.module, name.strip_suffix(".__init__").unwrap_or(name))
                    {
                        Some(Symbol::Target(id)) => Some(id),
                        Some(Symbol::Class(class)) => scope.catalog.function(&class),
                        _ => None,
                    };
                demands.contexts.extend(id.map(|id| (id, scope.helper_path(context))));
            }
            _ if !name.is_empty() => note(&inner, &format!("{name}.{}", field.key), scope, demands),
            _ => {}
        }
    }
}
