//! The study's plots, as SVG. Nothing in them is a user's text.

use covary_core::adequacy::{Estimate, Level, Series, Study};

/// One panel's drawing area, and the room around it.
const SIZE: (f64, f64) = (330.0, 240.0);
const MARGIN: (f64, f64) = (60.0, 70.0);
const TICKS: usize = 5;
/// Okabe and Ito's, which colour-blind readers can tell apart.
const COLOURS: [&str; 5] = ["#e69f00", "#56b4e9", "#009e73", "#0072b2", "#cc79a7"];

struct Curve {
    colour: &'static str,
    is_dashed: bool,
    points: Vec<(f64, Estimate)>,
}

/// A name and a picture for each criterion.
pub fn plots(study: &Study) -> Vec<(String, String)> {
    let by_criterion = study.series.chunk_by(|a, b| a.criterion == b.criterion);
    by_criterion.map(|series| (format!("{}.svg", series[0].criterion.name()), picture(series))).collect()
}

fn picture(all: &[Series]) -> String {
    let curves = |x: fn(&Level) -> f64, y: fn(&Level) -> Estimate, is_dashed: bool| {
        let curve = move |(series, colour): (&Series, &'static str)| Curve {
            colour,
            is_dashed,
            points: series
                .intervals
                .iter()
                .chain([&series.complete])
                .map(|level| (x(level), y(level)))
                .collect(),
        };
        all.iter().zip(COLOURS).map(curve).collect::<Vec<_>>()
    };
    let by_adequacy = curves(|level| 100.0 * level.adequacy, |level| level.effectiveness, false);
    let mut by_size = curves(|level| level.groups, |level| level.random_effectiveness, true);
    by_size.extend(curves(|level| level.groups, |level| level.effectiveness, false));
    let top = ceiling(
        by_size.iter().flat_map(|curve| &curve.points).map(|(_, y)| 100.0 * y.high).fold(0.0, f64::max),
    )
    .min(100.0);
    let widest = ceiling(all.iter().map(|series| series.complete.groups).fold(0.0, f64::max));
    let width = 2.0 * (SIZE.0 + MARGIN.0) + 30.0;
    let height = SIZE.1 + MARGIN.1 + 50.0;
    let name = all[0].criterion.name();
    let legend = all.iter().zip(COLOURS).enumerate().map(|(place, (series, colour))| {
        let x = MARGIN.0 + 72.0 * place as f64;
        format!(
            "<path d='M{x} 44h16' stroke='{colour}' stroke-width='3'/><text x='{}' y='48'>k = {}</text>\n",
            x + 20.0,
            series.k
        )
    });
    let x = 2.0 * MARGIN.0 + SIZE.0;
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' width='{width}' role='img' font-family='sans-serif' font-size='12' fill='#222'>\n\
         <title>Mutants killed by suites built for {name} adequacy</title>\n\
         <rect width='100%' height='100%' fill='#fff'/>\n\
         <text x='{}' y='22' font-size='15'>Mutants killed by suites built for {name} adequacy, with 95% intervals</text>\n{}\
         <path d='M{x} 44h16' stroke='#222' stroke-dasharray='4 3'/><text x='{}' y='48'>random suites of the same size</text>\n{}{}</svg>\n",
        MARGIN.0,
        legend.collect::<String>(),
        x + 20.0,
        panel(MARGIN.0, "adequacy, %", (100.0, top), &by_adequacy),
        panel(x, "groups", (widest, top), &by_size)
    )
}

/// The least round number from `most` up that the ticks divide evenly.
fn ceiling(most: f64) -> f64 {
    let step = (most / TICKS as f64).max(1.0);
    let unit = 10f64.powf(step.log10().floor());
    (step / unit).ceil() * unit * TICKS as f64
}

fn panel(left: f64, label: &str, ends: (f64, f64), curves: &[Curve]) -> String {
    let x_of = |x: f64| SIZE.0 * x / ends.0;
    let y_of = |percent: f64| SIZE.1 * (1.0 - percent / ends.1);
    let mut parts = vec![format!("<g transform='translate({left} {})'>", MARGIN.1)];
    for share in (0..=TICKS).map(|tick| tick as f64 / TICKS as f64) {
        let x = x_of(share * ends.0);
        let y = y_of(share * ends.1);
        parts.push(format!("<path d='M0 {y:.1}H{}M{x:.1} 0V{}' stroke='#e4e4e4'/>", SIZE.0, SIZE.1));
        parts.push(format!("<text x='-6' y='{:.1}' text-anchor='end'>{:.0}</text>", y + 4.0, share * ends.1));
        parts.push(format!(
            "<text x='{x:.1}' y='{}' text-anchor='middle'>{:.0}</text>",
            SIZE.1 + 16.0,
            share * ends.0
        ));
    }
    parts.push(format!(
        "<text x='{}' y='{}' text-anchor='middle'>{label}</text>",
        SIZE.0 / 2.0,
        SIZE.1 + 36.0
    ));
    parts.push(format!(
        "<text transform='translate(-34 {}) rotate(-90)' text-anchor='middle'>mutants killed, %</text>",
        SIZE.1 / 2.0
    ));
    for Curve { colour, is_dashed, points } in curves {
        let line: Vec<String> =
            points.iter().map(|(x, y)| format!("{:.1},{:.1}", x_of(*x), y_of(100.0 * y.value))).collect();
        let bars: String = points
            .iter()
            .map(|(x, y)| format!("M{:.1} {:.1}V{:.1}", x_of(*x), y_of(100.0 * y.low), y_of(100.0 * y.high)))
            .collect();
        let style = if *is_dashed { "stroke-dasharray='4 3'" } else { "stroke-width='2'" };
        parts.push(format!("<polyline points='{}' fill='none' stroke='{colour}' {style}/>", line.join(" ")));
        parts.push(format!("<path d='{bars}' stroke='{colour}' stroke-width='3' stroke-linecap='round'/>"));
    }
    parts.join("\n") + "\n</g>\n"
}
