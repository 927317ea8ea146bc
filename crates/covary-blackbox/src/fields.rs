//! Catches a law that names a field slightly otherwise than the records do. It would hold, and say nothing.

use covary_core::catalog::Target;
use covary_core::document::Problem;
use covary_core::law::Law;
use covary_core::names::{nearest, words};
use covary_core::value::Value;

/// A fatal problem means that the relation is not to be run.
pub fn misnamed(law: &Law, records: &[Value], file: &str) -> Option<Problem> {
    law.fields().iter().find_map(|path| {
        let (name, keys) = first_lacking(path, records)?;
        let alike = keys.iter().copied().find(|key| words(key).concat() == words(name).concat());
        let meant = alike.or_else(|| nearest(name, keys.iter().copied()).filter(|key| key.len().abs_diff(name.len()) < 3))?;
        let help = match alike {
            Some(_) => format!(
                "write it alike in both; or if the target expects `{name}`, list the columns as it spells them, \
                 as in columns = {{ {name} = \"any\" }}"
            ),
            None => format!("did you mean `{meant}`? To add a new field, write distract(case, {{'{name}': ...}})"),
        };
        let message = format!("the law names the field `{name}`, but {file} has `{meant}`");
        let problem = Problem::new("", message).help(Some(help));
        Some(Problem { fatal: alike.is_some() || strsim::osa_distance(name, meant) == 1, ..problem })
    })
}

/// A law that changes only what `request` leaves out would compare a request with itself.
pub fn unsent(law: &Law, target: &Target, records: &[Value]) -> Option<Problem> {
    let fields = law.fields();
    let is_idle =
        !law.is_property && law.changes_only_fields() && !fields.iter().any(|path| target.is_sent(path));
    let name = fields.first().filter(|_| is_idle && matches!(records.first(), Some(Value::Dict(_))))?;
    let message = format!("the law changes `{name}`, which the `request` of `{}` does not send", target.id);
    Some(Problem::new("", message).help(Some(format!("put {{{name}}} in the request"))))
}

/// The first step of the path that no record has, and the keys that are there instead.
fn first_lacking<'a>(path: &'a str, records: &'a [Value]) -> Option<(&'a str, Vec<&'a str>)> {
    let entries = |owner: &'a Value| if let Value::Dict(entries) = owner { &entries[..] } else { &[] };
    let under = |owners: &[&'a Value], name: &str| -> Vec<&'a Value> {
        let all = owners.iter().flat_map(|owner| entries(owner));
        all.filter(|(key, _)| key.as_str() == Some(name)).map(|(_, part)| part).collect()
    };
    let mut owners: Vec<&Value> = records.iter().collect();
    for name in path.split('.').filter(|_| under(&records.iter().collect::<Vec<_>>(), path).is_empty()) {
        let inner = under(&owners, name);
        if inner.is_empty() {
            let keys =
                owners.iter().take(100).flat_map(|owner| entries(owner)).filter_map(|(key, _)| key.as_str());
            return Some((name, keys.collect()));
        }
        owners = inner;
    }
    None
}
