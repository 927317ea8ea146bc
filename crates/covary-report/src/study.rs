//! The study's tables.

use covary_core::adequacy::{Criterion, Estimate, Level, Study};
use covary_core::names::count;

use crate::adequacy::percent;
use crate::page::Page;

fn points(estimate: Estimate, sign: bool) -> String {
    let [value, low, high] = [estimate.value, estimate.low, estimate.high].map(|share| 100.0 * share);
    if sign {
        format!("{value:+.1} [{low:+.1}, {high:+.1}]")
    } else {
        format!("{value:.1} [{low:.1}, {high:.1}]")
    }
}

fn cells(level: &Level) -> String {
    let [built, random] =
        [level.effectiveness, level.random_effectiveness].map(|estimate| points(estimate, false));
    format!(
        "{:>9}{:>8.0}{built:>20}{random:>20}{:>23}{:>6.2}",
        percent(level.adequacy),
        level.groups,
        points(level.difference, true),
        level.effect_size
    )
}

pub fn tables(page: &mut Page, study: &Study) {
    let header = format!(
        "{:>9}{:>8}{:>20}{:>20}{:>23}{:>6}",
        "adequacy", "groups", "% killed", "by random suites", "difference", "A12"
    );
    let kind = if study.held_out { "held-out mutant" } else { "mutant" };
    page.gap();
    page.line(format!(
        "Study of {}, with {} left out for hanging. Suites are drawn from {}, which together kill {}.",
        count(study.mutants.len(), kind),
        study.left_out,
        count(study.groups, "group"),
        percent(study.ceiling)
    ));
    page.line("Each suite has a random twin with as many groups. Brackets hold 95% bootstrap intervals over suites.");
    let has_branches = study.series.iter().any(|series| series.criterion == Criterion::Branch);
    let usual = study.series.iter().find(|series| {
        series.k == series.criterion.default_k().to_string()
            && (!has_branches || series.criterion == Criterion::Branch)
    });
    if let Some(series) = usual {
        page.gap();
        page.line(format!(
            "{:21}{:>7}{header}",
            format!("{}, k = {}", series.criterion.name(), series.k),
            "suites"
        ));
        for level in &series.intervals {
            page.line(format!(
                "{:21}{:>7}{}",
                format!("  {:.0}% to {:.0}%", 100.0 * level.from, 100.0 * level.to),
                level.suites,
                cells(level)
            ));
        }
    }
    page.gap();
    page.line(format!("{:21}{:>7}{header}{:>7}  at equal size", "most adequate suites", "k", "rho"));
    for series in &study.series {
        let rho = series.correlation.map_or("-".into(), |rho| format!("{:.2}", rho.value));
        let partial = series
            .partial_correlation
            .map_or("-".into(), |rho| format!("{:.2} [{:.2}, {:.2}]", rho.value, rho.low, rho.high));
        page.line(format!(
            "  {:19}{:>7}{}{rho:>7}  {partial}",
            series.criterion.name(),
            series.k,
            cells(&series.complete)
        ));
    }
    page.gap();
    page.line("A12 is the chance that a suite kills more than a random one. rho is the rank correlation of adequacy with kills.");
    if let Some((folder, _)) = study.plots.first().and_then(|plot| plot.rsplit_once('/')) {
        page.line(format!(
            "plots      {folder}/; --json has every interval, and each mutant's detection rate."
        ));
    }
}
