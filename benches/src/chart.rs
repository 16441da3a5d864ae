//! The ratios to the faster peer as a bar chart in SVG.

use crate::table::{Cell, Row};

const WIDTH: f64 = 720.0;
const LEFT: f64 = 120.0;
const TOP: f64 = 56.0;
const LONGEST_BAR: f64 = 540.0;
const BAR: f64 = 13.0;
const GAP: f64 = 9.0;
/// By thread count, in the order of first appearance.
const COLOURS: [&str; 4] = ["#1f6fb2", "#e08a1e", "#3a9459", "#8a56b0"];

/// A bar for each row that ends in a ratio, grouped by workload. The line marks the peer's speed.
pub(crate) fn chart(rows: &[Row]) -> String {
    let ratio =
        |row: &Row| if let Some(&Cell::Ratio(ratio)) = row.cells.last() { ratio } else { 0.0 };
    let scale = LONGEST_BAR / rows.iter().map(ratio).fold(1.0, f64::max);
    let (mut body, mut y) = (String::new(), TOP);
    for group in rows.chunk_by(|a, b| a.name == b.name) {
        let middle = y + BAR * group.len() as f64 / 2.0;
        body += &text(LEFT - 8.0, middle, "end", &group[0].name);
        for (row, colour) in group.iter().zip(COLOURS.iter().cycle()) {
            let length = ratio(row) * scale;
            body += &bar(LEFT, y, length, colour);
            body +=
                &text(LEFT + length + 5.0, y + BAR / 2.0, "start", &format!("{:.1}×", ratio(row)));
            y += BAR;
        }
        y += GAP;
    }
    let (peer, height, legend) = (LEFT + scale, y + GAP, legend(rows));
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
<text x="{LEFT}" y="22" font-size="15">Speed of trilane, in multiples of the faster peer (the line)</text>
{legend}{body}<path d="M{peer:.1} {TOP}V{y}" stroke="#222"/>
</svg>
"##
    )
}

fn legend(rows: &[Row]) -> String {
    let first_group = rows.iter().take_while(|row| row.name == rows[0].name);
    let entry = |(index, (row, colour)): (usize, (&Row, &&str))| {
        let (x, plural) = (LEFT + 100.0 * index as f64, if row.threads == 1 { "" } else { "s" });
        let label = format!("{} thread{plural}", row.threads);
        bar(x, 32.0, BAR, colour) + &text(x + BAR + 5.0, 32.0 + BAR / 2.0, "start", &label)
    };
    first_group.zip(COLOURS.iter().cycle()).enumerate().map(entry).collect()
}

fn bar(x: f64, y: f64, length: f64, colour: &str) -> String {
    format!(
        "<rect x=\"{x}\" y=\"{y}\" width=\"{length:.1}\" height=\"{}\" fill=\"{colour}\"/>\n",
        BAR - 1.0
    )
}

/// A label centred on `y`. Labels are numbers and the workloads' fixed names, so none is escaped.
fn text(x: f64, y: f64, anchor: &str, label: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{:.1}\" text-anchor=\"{anchor}\">{label}</text>\n", y + 4.0)
}
