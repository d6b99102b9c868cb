//! Bar charts, as SVG.

use super::xml::escape;
use std::fmt;

const LABEL_WIDTH: usize = 110;
const PANEL_WIDTH: usize = 170;
/// The rest of a panel is for the figure after the longest bar.
const LONGEST_BAR: f64 = 110.0;
const HEADER_HEIGHT: usize = 62;
const ROW_HEIGHT: usize = 24;
/// Told apart with any kind of colour vision (Okabe and Ito).
const COLORS: [&str; 5] = ["#0072b2", "#009e73", "#56b4e9", "#e69f00", "#cc79a7"];

/// Panels of horizontal bars side by side, which share their rows. Displayed, it is an SVG file.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// Above it all.
    pub title: String,
    /// The names of the rows.
    pub rows: Vec<String>,
    /// From left to right.
    pub panels: Vec<Panel>,
}

/// Bars on one scale, from 0 to the longest.
#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    /// What is measured, and its unit.
    pub title: String,
    /// One for each row.
    pub bars: Vec<Bar>,
}

/// A measured value. Displayed, it has about three digits, and its spread if it has one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bar {
    /// Not negative.
    pub value: f64,
    /// How far it may be off to either side, as a share of it.
    pub spread: Option<f64>,
}

impl Bar {
    /// Half the length of its error bar, which never reaches below 0.
    fn error(&self) -> f64 {
        self.value * self.spread.unwrap_or(0.0).min(1.0)
    }
}

impl From<f64> for Bar {
    fn from(value: f64) -> Self {
        Self { value, spread: None }
    }
}

impl fmt::Display for Bar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let decimals = if self.value > 0.0 { (2.0 - self.value.log10().floor()).clamp(0.0, 5.0) } else { 0.0 };
        write!(f, "{:.*}", decimals as usize, self.value)?;
        if let Some(spread) = self.spread {
            write!(f, " ±{:.0}%", spread * 100.0)?;
        }
        Ok(())
    }
}

impl fmt::Display for Chart {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = LABEL_WIDTH + PANEL_WIDTH * self.panels.len();
        let height = HEADER_HEIGHT + ROW_HEIGHT * self.rows.len() + 10;
        let title = escape(&self.title);
        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}""#)?;
        writeln!(f, r#" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">"#)?;
        writeln!(f, r#"<title>{title}</title><rect width="100%" height="100%" fill="white"/>"#)?;
        writeln!(f, r#"<text x="10" y="24" font-size="16" font-weight="bold">{title}</text>"#)?;
        for (row, name) in self.rows.iter().enumerate() {
            writeln!(f, r#"<text x="10" y="{}">{}</text>"#, middle_of(row) + 4, escape(name))?;
        }
        for (column, panel) in self.panels.iter().enumerate() {
            writeln!(f, r#"<g transform="translate({})">"#, LABEL_WIDTH + PANEL_WIDTH * column)?;
            panel.write(f, COLORS[column % COLORS.len()])?;
            writeln!(f, "</g>")?;
        }
        writeln!(f, "</svg>")
    }
}

impl Panel {
    fn write(&self, f: &mut fmt::Formatter, color: &str) -> fmt::Result {
        writeln!(f, r#"<text y="{}" font-weight="bold">{}</text>"#, HEADER_HEIGHT - 10, escape(&self.title))?;
        let longest = self.bars.iter().map(|bar| bar.value + bar.error()).fold(1e-300, f64::max);
        let scale = LONGEST_BAR / longest;
        for (row, bar) in self.bars.iter().enumerate() {
            let y = middle_of(row);
            let length = bar.value * scale;
            let error = bar.error() * scale;
            writeln!(f, r#"<rect y="{}" width="{length:.1}" height="16" fill="{color}"/>"#, y - 8)?;
            writeln!(f, r#"<path d="M{:.1} {y}h{:.1}" stroke="black"/>"#, length - error, 2.0 * error)?;
            writeln!(f, r#"<text x="{:.1}" y="{}">{}</text>"#, length + error + 4.0, y + 4, Bar::from(bar.value))?;
        }
        Ok(())
    }
}

fn middle_of(row: usize) -> usize {
    HEADER_HEIGHT + ROW_HEIGHT * row + ROW_HEIGHT / 2
}
