//! What `diff` found, and the evidence for what it did not.

use covary_core::document::diff::{Comparison, DifferenceEntry, DifferenceKind, NotCompared};
use covary_core::names::count;

use crate::page::Page;

const SHOWN: usize = 10;

pub fn block(page: &mut Page, entry: &DifferenceEntry) {
    let what = match entry.kind {
        DifferenceKind::NewCrash => "now fails",
        DifferenceKind::Result => "gives another result",
        DifferenceKind::State => "leaves another state",
        DifferenceKind::Error => "no longer fails as it did",
    };
    page.line(format!("difference {}: {} {what}", entry.id, entry.target));
    page.line(format!("  --> {}:{}", entry.file, entry.line));
    page.field("call", &entry.call);
    // What tells the two apart may stand anywhere in them.
    page.whole_field("before", &entry.before);
    page.whole_field("after", &entry.after);
    page.whole_field("paste", &entry.paste);
    if !entry.also.is_empty() {
        page.field("also in", &entry.also.join(", "));
    }
    page.gap();
}

pub fn not_compared(page: &mut Page, entry: &NotCompared) {
    page.short(format!("not compared: {}: {}", entry.target, entry.reason));
}

pub fn details(page: &mut Page, entries: &[DifferenceEntry], comparison: &Comparison) {
    let others = |page: &mut Page, number: usize, noun: &str| {
        if number > SHOWN {
            page.line(format!("... and {}; --json has them all.", count(number - SHOWN, noun)));
        }
        page.gap();
    };
    entries.iter().take(SHOWN).for_each(|entry| block(page, entry));
    others(page, entries.len(), "more difference");
    comparison.not_compared.iter().take(SHOWN).for_each(|entry| not_compared(page, entry));
    others(page, comparison.not_compared.len(), "more target");
    unreached(page, comparison);
    page.gap();
}

pub fn unreached(page: &mut Page, comparison: &Comparison) {
    for line in comparison.unreached.iter().take(SHOWN) {
        page.short(format!("not reached: {}:{}  {}", line.file, line.line, line.text));
    }
}

pub fn totals(page: &mut Page, entries: &[DifferenceEntry], comparison: &Comparison) {
    let Comparison { base, compared, calls, not_compared, changed_statements, unreached, distant } =
        comparison;
    if compared.is_empty() && not_compared.is_empty() && *changed_statements == 0 {
        return page.line(format!("diff       no code that a target reaches has changed since {base}."));
    }
    let found =
        if entries.is_empty() { "no difference found".into() } else { count(entries.len(), "difference") };
    page.line(format!(
        "diff       {found} against {base}, in {} of {}.",
        count(*calls, "call"),
        count(compared.len(), "target")
    ));
    let parts = [
        (
            *changed_statements,
            format!(
                "{} of {} reached",
                changed_statements - unreached.len(),
                count(*changed_statements, "changed statement")
            ),
        ),
        (not_compared.len(), format!("{} not compared", count(not_compared.len(), "target"))),
        (*distant, format!("{} left out", count(*distant, "more distant caller"))),
    ];
    let parts = Vec::from_iter(parts.into_iter().filter(|(number, _)| *number > 0).map(|(_, text)| text));
    if !parts.is_empty() {
        page.line(format!("           {}.", parts.join("; ")));
    }
}
