//! SVG files.

use super::records::write_records;
use crate::draw::{Drawing, Face};
use crate::picture::color::{linear_to_srgb, luminance};
use glam::{DVec2, UVec2, Vec3};
use std::io::{self, Write};

/// Some programs refuse very long attributes, so a polyline goes on in a new element after this many segments.
const MOST_SEGMENTS: usize = 4096;
const ELEMENTS_PER_TASK: usize = 512;
/// On paper darker than this, lines are white.
const MIDDLE_GREY: f32 = 0.18;

/// How a drawing is put on the page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Page {
    /// The paper's linear colour, or `None` to leave it transparent.
    pub background: Option<Vec3>,
    /// The width of visible lines, in pixels. Hidden ones are thinner and dashed.
    pub line_width: f32,
}

/// Writes a drawing, with a `polygon` for each face and a `polyline` for each line.
pub fn write(file: &mut impl Write, drawing: &Drawing, page: Page) -> io::Result<()> {
    write_document(file, drawing, page)
}

fn write_document(file: &mut dyn Write, drawing: &Drawing, page: Page) -> io::Result<()> {
    let UVec2 { x: width, y: height } = drawing.size;
    let size = format!(r#"width="{width}" height="{height}""#);
    writeln!(file, r#"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}">"#)?;
    if let Some(color) = page.background {
        writeln!(file, r#"<rect {size} fill="{}"/>"#, hex(color))?;
    }
    let precision = Precision::for_size(drawing.size);
    write_faces(file, &drawing.faces, precision)?;

    let is_dark = page.background.is_some_and(|color| luminance(color) < MIDDLE_GREY);
    let ink = if is_dark { "#ffffff" } else { "#000000" };
    let stroke = |width: f32| format!(r#"fill="none" stroke="{ink}" stroke-width="{width}" stroke-linecap="round""#);
    let dashes = format!(r#"stroke-opacity="0.55" stroke-dasharray="{}""#, 4.0 * page.line_width);
    let hidden = format!(r#"class="raywright-hidden-lines" {} {dashes}"#, stroke(page.line_width / 2.0));
    let visible = format!(r#"class="raywright-lines" {}"#, stroke(page.line_width));
    write_lines(file, &hidden, &drawing.hidden_lines, precision)?;
    write_lines(file, &visible, &drawing.lines, precision)?;
    writeln!(file, "</svg>")
}

fn write_faces(file: &mut dyn Write, faces: &[Face], precision: Precision) -> io::Result<()> {
    if faces.is_empty() {
        return Ok(());
    }
    // Two antialiased edges let the background through between them. A border of the face's own colour closes
    // that gap, and stays one pixel of the screen wide however far the figure is enlarged.
    writeln!(file, "<style>.raywright-faces polygon {{ vector-effect: non-scaling-stroke }}</style>")?;
    open_group(file, r#"class="raywright-faces" stroke-width="1""#)?;
    write_records(file, faces.len(), ELEMENTS_PER_TASK, |text, index| {
        let face = &faces[index];
        let corners: Vec<DVec2> = face.corners.iter().map(|corner| corner.truncate()).collect();
        let points = precision.points(&corners);
        let color = hex(face.color);
        text.extend(format!("<polygon points=\"{points}\" fill=\"{color}\" stroke=\"{color}\"/>\n").as_bytes());
    })?;
    writeln!(file, "</g>")
}

fn write_lines(file: &mut dyn Write, attributes: &str, lines: &[Vec<DVec2>], precision: Precision) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    open_group(file, attributes)?;
    write_records(file, lines.len(), ELEMENTS_PER_TASK, |text, index| {
        let line = &lines[index];
        let segments = line.len().saturating_sub(1);
        for first in (0..segments).step_by(MOST_SEGMENTS) {
            let last = segments.min(first + MOST_SEGMENTS);
            let points = precision.points(&line[first..=last]);
            text.extend(format!("<polyline points=\"{points}\"/>\n").as_bytes());
        }
    })?;
    writeln!(file, "</g>")
}

fn open_group(file: &mut dyn Write, attributes: &str) -> io::Result<()> {
    writeln!(file, r#"<g {attributes} stroke-linejoin="round">"#)
}

/// How finely coordinates are written.
#[derive(Clone, Copy)]
struct Precision {
    steps_per_pixel: f64,
}

impl Precision {
    /// Enough for a hundred thousand steps along the longer side, so that the figure bears enlarging.
    fn for_size(size: UVec2) -> Self {
        let decimals = 5 - size.max_element().max(1).ilog10().min(4);
        Self { steps_per_pixel: f64::from(10_u32.pow(decimals)) }
    }

    /// The value of a `points` attribute.
    fn points(self, points: &[DVec2]) -> String {
        let mut pairs = Vec::with_capacity(points.len());
        for &point in points {
            // Adding zero turns -0 into 0.
            let rounded = (point * self.steps_per_pixel).round() / self.steps_per_pixel + 0.0;
            pairs.push(format!("{},{}", rounded.x, rounded.y));
        }
        pairs.join(" ")
    }
}

fn hex(color: Vec3) -> String {
    let [red, green, blue] = (color.map(linear_to_srgb) * 255.0 + 0.5).as_u8vec3().to_array();
    format!("#{red:02x}{green:02x}{blue:02x}")
}
