//! How often a relation fails, and for whom.

use covary_core::document::Claim;
use covary_core::document::records::Affected;
use covary_core::rates::Rate;

use crate::page::Page;

/// On a page that cuts its lines: the ways to group the trials, and the groups of each.
const COLUMNS: usize = 2;
const GROUPS: usize = 3;

fn interval(rate: &Rate) -> String {
    format!("{:.1}% ({:.1}% to {:.1}%)", 100.0 * rate.observed, 100.0 * rate.low, 100.0 * rate.high)
}

/// Nothing, for a claim that is not judged by its rate.
pub fn summary(claim: &Claim) -> Option<String> {
    let limit = claim.max_rate.map(|most| format!(", where {}% may", (most * 1e6).round() / 1e4));
    Some(format!("{} fail{}", interval(claim.rate.as_ref()?), limit.unwrap_or_default()))
}

pub fn show(page: &mut Page, claim: &Claim) {
    summary(claim).iter().for_each(|text| page.field("rate", text));
    claim.noise.iter().for_each(|noise| page.field("noise", &format!("{} on equal calls", interval(noise))));
    let (columns, groups) = if page.width.is_some() { (COLUMNS, GROUPS) } else { (usize::MAX, usize::MAX) };
    let share = |violations: usize, trials: usize| {
        format!("{:.0}% of {trials}", 100.0 * violations as f64 / trials as f64)
    };
    for (place, table) in claim.affected.chunk_by(|a, b| a.by == b.by).take(columns).enumerate() {
        let (first, rest) = table.split_at(if table.len() > groups { groups - 1 } else { table.len() });
        let mut parts = Vec::from_iter(
            first.iter().map(|own| format!("{} {}", own.value, share(own.violations, own.trials))),
        );
        let sum = |part: fn(&Affected) -> usize| rest.iter().map(part).sum();
        parts.extend(
            (!rest.is_empty())
                .then(|| format!("the rest {}", share(sum(|own| own.violations), sum(|own| own.trials)))),
        );
        page.field(
            if place == 0 { "affected" } else { "" },
            &format!("{}: {}", table[0].by, parts.join(", ")),
        );
    }
}
