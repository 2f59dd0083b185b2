//! Time against size as an SVG: one panel for each kernel, with both axes logarithmic.

use crate::case::{Condition, Kernel};
use crate::contender::Contender;
use crate::rounds::Row;

const COLUMNS: usize = 4;
const PANEL_WIDTH: f64 = 240.0;
const PANEL_HEIGHT: f64 = 200.0;
const LEGEND_HEIGHT: f64 = 36.0;
/// The edges of the plot within a panel.
const LEFT: f64 = 52.0;
const RIGHT: f64 = PANEL_WIDTH - 14.0;
const TOP: f64 = 24.0;
const BOTTOM: f64 = PANEL_HEIGHT - 28.0;

fn stroke(contender: Contender) -> &'static str {
    match contender {
        Contender::Plain => r##"stroke="#000" stroke-dasharray="4 3""##,
        Contender::Batch => r##"stroke="#d55e00" stroke-width="2.8""##,
        Contender::OpenMp => r##"stroke="#0072b2""##,
        Contender::Rayon => r##"stroke="#009e73""##,
        Contender::RayonInPool => r##"stroke="#009e73" stroke-dasharray="2 2""##,
        Contender::ForkUnion => r##"stroke="#cc79a7""##,
        Contender::Paralight => r##"stroke="#999""##,
    }
}

fn text(x: f64, y: f64, anchor: &str, content: &str) -> String {
    format!("<text x=\"{x:.0}\" y=\"{y:.0}\" text-anchor=\"{anchor}\">{content}</text>\n")
}

fn line(points: impl IntoIterator<Item = (f64, f64)>, stroke: &str) -> String {
    let points: Vec<String> = points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    format!("<polyline points=\"{}\" fill=\"none\" {stroke}/>\n", points.join(" "))
}

/// Ten to this power of nanoseconds.
fn time_label(exponent: i32) -> String {
    let unit = (exponent / 3).min(3);
    format!("{} {}", 10f64.powi(exponent - 3 * unit), ["ns", "µs", "ms", "s"][unit as usize])
}

/// `rows` are those of one kernel, smallest first.
fn panel(rows: &[&Row], contenders: &[Contender]) -> String {
    const GRID: &str = r##"stroke="#e4e4e4" stroke-width="1""##;
    let logs =
        || rows.iter().flat_map(|row| row.figures.values()).map(|figure| figure.median.log10().max(0.0));
    let (low, high) = (logs().fold(f64::MAX, f64::min).floor(), logs().fold(0.0, f64::max).floor() + 1.0);
    let (first, last) = (rows[0].case.exponent, rows[rows.len() - 1].case.exponent);
    let x =
        |row: &Row| LEFT + (RIGHT - LEFT) * f64::from(row.case.exponent - first) / f64::from(last - first);
    let y = |log: f64| BOTTOM - (BOTTOM - TOP) * (log - low) / (high - low);

    let mut svg = text(LEFT.midpoint(RIGHT), TOP - 8.0, "middle", rows[0].case.kernel.name());
    for exponent in low as i32..=high as i32 {
        let y = y(exponent.into());
        svg +=
            &(line([(LEFT, y), (RIGHT, y)], GRID) + &text(LEFT - 5.0, y + 4.0, "end", &time_label(exponent)));
    }
    for row in rows {
        svg += &text(x(row), BOTTOM + 15.0, "middle", &format!("1e{}", row.case.exponent));
    }
    for &contender in contenders.iter().rev() {
        let points = rows.iter().filter_map(|row| Some((x(row), y(row.median(contender)?.log10()))));
        svg += &line(points, stroke(contender));
    }
    svg
}

pub fn draw(rows: &[Row], contenders: &[Contender]) -> String {
    let of_kernel = |&kernel: &Kernel| -> Vec<&Row> {
        rows.iter()
            .filter(|row| row.case.kernel == kernel && row.case.condition == Condition::Stream)
            .collect()
    };
    let panels: Vec<_> = Kernel::ALL.iter().map(of_kernel).filter(|rows| rows.len() > 1).collect();
    let width = PANEL_WIDTH * COLUMNS as f64;
    let height = LEGEND_HEIGHT + PANEL_HEIGHT * panels.len().div_ceil(COLUMNS) as f64;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" \
         font-size=\"11\" stroke-width=\"1.3\">\n<title>Time of a call against elements</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
    );
    for (at, &contender) in contenders.iter().enumerate() {
        let x = LEFT + 125.0 * at as f64;
        svg += &(line([(x, 16.0), (x + 28.0, 16.0)], stroke(contender))
            + &text(x + 34.0, 20.0, "start", contender.name()));
    }
    for (at, rows) in panels.iter().enumerate() {
        let (x, y) =
            (PANEL_WIDTH * (at % COLUMNS) as f64, LEGEND_HEIGHT + PANEL_HEIGHT * (at / COLUMNS) as f64);
        svg += &format!("<g transform=\"translate({x} {y})\">\n{}</g>\n", panel(rows, contenders));
    }
    svg + "</svg>\n"
}
