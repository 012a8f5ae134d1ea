//! Markdown tables.

/// A table under a heading. Each of `columns` and `rows` is its cells joined by ` | `.
pub(crate) fn table(heading: &str, columns: &str, rows: &[String]) -> String {
    let rule = "--:|".repeat(columns.matches('|').count());
    let rows: String = rows.iter().map(|row| format!("| {row} |\n")).collect();
    format!("### {heading}\n\n| {columns} |\n|---|{rule}\n{rows}")
}

/// Three significant digits, or the whole number if it has more.
pub(crate) fn round(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$}")
}
