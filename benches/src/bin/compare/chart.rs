//! The ratios as an SVG bar chart, on a logarithmic scale.

use std::fmt::Write;

use kubepatch_benches::Result;

use crate::{Row, figure};

const LEFT: f64 = 250.0;
const TOP: f64 = 40.0;
const ROW: f64 = 22.0;
const BARS: f64 = 450.0;

pub(crate) fn draw(rows: &[Row]) -> Result<String> {
    let bottom = TOP + ROW * f64::from(u32::try_from(rows.len())?);
    let decades = rows.iter().map(|row| row.ratio().log10().ceil()).fold(1.0, f64::max);
    let length = |ratio: f64| ratio.log10().max(0.0) / decades * BARS;
    let (width, height) = (LEFT + BARS + 60.0, bottom + 30.0);

    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
<text x="{LEFT}" y="24" font-weight="bold">Times faster than Go (logarithmic scale)</text>
"##
    );
    for decade in (0..).take_while(|&decade| f64::from(decade) <= decades) {
        let ratio = 10_f64.powi(decade);
        let (x, y) = (LEFT + length(ratio), bottom + 18.0);
        let label = figure(ratio).replace(".0", "");
        writeln!(svg, r##"<path d="M{x:.0} {TOP}V{bottom}" stroke="#d1d9e0"/>"##)?;
        writeln!(svg, r#"<text x="{x:.0}" y="{y}" text-anchor="middle">{label}</text>"#)?;
    }
    for (index, row) in (0..).zip(rows) {
        let (y, bar) = (TOP + ROW * f64::from(index) + 3.0, length(row.ratio()));
        let (before, after, baseline) = (LEFT - 8.0, LEFT + bar + 6.0, y + 12.0);
        let (name, ratio) = (&row.name, figure(row.ratio()));
        writeln!(svg, r#"<text x="{before}" y="{baseline}" text-anchor="end">{name}</text>"#)?;
        writeln!(
            svg,
            r##"<rect x="{LEFT}" y="{y}" width="{bar:.0}" height="16" fill="#326ce5"/>"##
        )?;
        writeln!(svg, r#"<text x="{after:.0}" y="{baseline}">{ratio}×</text>"#)?;
    }
    Ok(svg + "</svg>\n")
}
