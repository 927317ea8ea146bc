//! What a judge makes of suspects.

use super::fields::{field, members, prose};
use super::salvage::values;

/// The id of each, whether it is intended, and why. `None` if the reply holds no opinion.
pub fn opinions(reply: &str) -> Option<Vec<(String, bool, String)>> {
    let values = values(reply);
    let entries = values.iter().flat_map(|own| [own, field(own, &["opinions"])]).flat_map(members);
    let read = |entry| {
        let intended = field(entry, &["intended"]).as_bool()?;
        Some((prose(field(entry, &["id"])), intended, prose(field(entry, &["reason"]))))
    };
    Some(Vec::from_iter(entries.filter_map(read))).filter(|all| !all.is_empty())
}
