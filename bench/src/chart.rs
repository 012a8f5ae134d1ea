//! The README's chart: our speed as a multiple of each peer's.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::table::round;

/// What was compared, and how many times as fast as the peer we were.
pub(crate) type Bar = (String, f64);

const WIDTH: i32 = 880;
const LABELS: i32 = 440;
const ROW: i32 = 28;
const WIN: RGBColor = RGBColor(0, 114, 178);
const LOSS: RGBColor = RGBColor(213, 94, 0);

/// An SVG in which each bar starts at parity, on a logarithmic scale.
pub(crate) fn draw(title: &str, bars: &[Bar]) -> Result<String> {
    let (mut svg, rows) = (String::new(), bars.len() as f64);
    let size = (WIDTH as u32, (ROW * bars.len() as i32 + 100) as u32);
    let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    page.fill(&WHITE)?;
    let area = page.margin(12, 8, 8, 16).titled(title, ("sans-serif", 19))?;
    let (low, high) = bars.iter().fold((1.0, 1.0), |(a, b), bar| (bar.1.min(a), bar.1.max(b)));
    let mut chart = ChartBuilder::on(&area)
        .margin_left(LABELS)
        .margin_top(8)
        .x_label_area_size(44)
        .build_cartesian_2d((low / 4.0..high * 2.5).log_scale(), rows..0.0)?;
    chart
        .configure_mesh()
        .disable_y_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .x_labels(5)
        .x_label_formatter(&|ratio| format!("{ratio}x"))
        .x_desc("times as fast as the peer")
        .label_style(("sans-serif", 16))
        .draw()?;

    let style = |side| TextStyle::from(("sans-serif", 17)).pos(Pos::new(side, VPos::Center));
    for (row, &(ref label, ratio)) in bars.iter().enumerate() {
        let middle = row as f64 + 0.5;
        let (colour, side, gap) =
            if ratio >= 1.0 { (WIN, HPos::Left, 6) } else { (LOSS, HPos::Right, -6) };
        let corners = [(1.0, middle - 0.33), (ratio, middle + 0.33)];
        chart.draw_series([Rectangle::new(corners, colour.filled())])?;
        let (x, y) = chart.backend_coord(&(ratio, middle));
        page.draw(&Text::new(format!("{}x", round(ratio)), (x + gap, y), style(side)))?;
        page.draw(&Text::new(label.as_str(), (LABELS, y), style(HPos::Right)))?;
    }
    page.present()?;
    drop((chart, area, page));
    Ok(svg)
}
