//! One HTML page that needs no other file.

use super::entry::{Entry, Status, tally};
use super::pictures::{Pictures, Png};
use crate::Result;
use crate::formats::write_atomically;
use crate::formats::xml::escape;
use crate::picture::change::Region;
use base64::prelude::{BASE64_STANDARD, Engine};
use std::io::{self, Write};
use std::path::Path;

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

/// Writes the page, with failures first.
pub fn write_html(path: &Path, suite: &str, entries: &[Entry]) -> Result<()> {
    let suite = escape(suite);
    let tally = tally(entries);
    write_atomically(path, |page| {
        writeln!(page, r#"<!doctype html><html lang="en"><head><meta charset="utf-8">"#)?;
        writeln!(page, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
        writeln!(page, r#"<meta http-equiv="Content-Security-Policy" content="{POLICY}">"#)?;
        writeln!(page, r#"<link rel="icon" href="data:,"><title>{suite}: {tally}</title>"#)?;
        writeln!(page, "<style>\n{STYLE}</style></head><body><h1>{suite}: {tally}</h1>")?;
        for status in Status::ALL {
            for entry in entries.iter().filter(|entry| entry.status == status) {
                write_entry(page, entry)?;
            }
        }
        writeln!(page, "<script type=\"module\">\n{SCRIPT}</script></body></html>")
    })
}

fn write_entry(page: &mut dyn Write, entry: &Entry) -> io::Result<()> {
    let status = entry.status.name();
    let name = escape(&entry.name);
    let summary = escape(&entry.summary);
    let open = if entry.status == Status::Passed { "" } else { " open" };
    writeln!(page, r#"<details class="{status}"{open}><summary><span class="status">{status}</span>"#)?;
    writeln!(page, r#"<span class="name">{name}</span> <span class="reason">{summary}</span></summary><dl>"#)?;
    for (label, value) in &entry.facts {
        writeln!(page, "<div><dt>{label}</dt><dd>{}</dd></div>", escape(value))?;
    }
    writeln!(page, "</dl>")?;
    if let Some(command) = &entry.accept {
        writeln!(page, r#"<p class="accept">To accept it: <code>{}</code>"#, escape(command))?;
        writeln!(page, r#"<button type="button">Copy</button></p>"#)?;
    }
    if let Some(pictures) = &entry.pictures {
        write_viewer(page, pictures)?;
    }
    writeln!(page, "</details>")
}

/// The style sheet lays everything out from sizes in pixels, and the script fills in the wipe from the other panels.
fn write_viewer(page: &mut dyn Write, pictures: &Pictures) -> io::Result<()> {
    let Pictures { reference, result, difference, change } = pictures;
    let stage = reference.as_ref().map_or(result.size, |reference| reference.size.max(result.size));
    let outlines = match change {
        Some(change) => region_outline("extent", change.extent) + &region_outline("block", change.block),
        None => String::new(),
    };
    writeln!(page, r#"<div class="viewer" style="--columns:{};--rows:{}"><div class="panels">"#, stage.x, stage.y)?;
    if let Some(reference) = reference {
        write_image_panel(page, "reference", "Reference", reference, &outlines)?;
    }
    write_image_panel(page, "result", "Result", result, &outlines)?;
    if let Some(difference) = difference {
        write_image_panel(page, "difference", "Difference, against the noise", difference, &outlines)?;
    }
    if reference.is_some() {
        write_panel(page, "Wipe: reference | result", r#"<div class="left"></div><div class="right"></div>"#)?;
    }
    write!(page, "</div>")?;
    write_controls(page, pictures)?;
    writeln!(page, "</div>")
}

fn write_controls(page: &mut dyn Write, Pictures { reference, change, .. }: &Pictures) -> io::Result<()> {
    writeln!(page, r#"<div class="controls">"#)?;
    writeln!(page, r#"<label>Zoom <input class="zoom" type="range" min="0" max="1" step="any" value="0"></label>"#)?;
    if reference.is_some() {
        writeln!(page, r#"<label>Wipe <input class="wipe" type="range" min="0" max="100" value="50"></label>"#)?;
    }
    if change.is_some() {
        writeln!(page, r#"<label><input class="outlines" type="checkbox" checked> Outline the change</label>"#)?;
        writeln!(page, r#"<button type="button">Zoom to the change</button>"#)?;
    }
    write!(page, "</div>")
}

fn write_image_panel(page: &mut dyn Write, class: &str, caption: &str, png: &Png, outlines: &str) -> io::Result<()> {
    let width = png.size.x;
    let source = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(&png.bytes));
    let contents = format!(r#"<img class="{class}" alt="{caption}" style="--w:{width}" src="{source}">{outlines}"#);
    write_panel(page, caption, &contents)
}

fn write_panel(page: &mut dyn Write, caption: &str, contents: &str) -> io::Result<()> {
    writeln!(page, r#"<figure><div class="frame"><div class="stage">{contents}</div></div>"#)?;
    writeln!(page, "<figcaption>{caption}</figcaption></figure>")
}

fn region_outline(class: &str, Region { corner, size }: Region) -> String {
    format!(
        r#"<div class="outline {class}" style="--x:{};--y:{};--w:{};--h:{}"></div>"#,
        corner.x, corner.y, size.x, size.y
    )
}
