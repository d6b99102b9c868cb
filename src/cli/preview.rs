//! Shows a picture in the terminal: in full where Kitty's or iTerm's protocol is spoken, else in coloured blocks.
//!
//! The terminal is known by its environment and is never asked anything, since it need not answer.

use super::console;
use base64::prelude::{BASE64_STANDARD, Engine};
use image::RgbaImage;
use raywright::Error;
use raywright::picture::{Picture, Tone};
use std::io::{self, IsTerminal, Write};

/// The values of `TERM` that speak Kitty's graphics protocol.
const KITTY_TERMINALS: [&str; 2] = ["xterm-kitty", "xterm-ghostty"];
/// The protocol takes 4,096 characters of Base64 at a time.
const CHUNK_BYTES: usize = 3072;

/// Does nothing in a pipe. A terminal that fails is no reason for a render to.
pub fn show(picture: &Picture, tone: Tone) {
    if !io::stdout().is_terminal() {
        return;
    }
    let image = picture.to_rgba8(tone);
    let shown = if std::env::var("TERM").is_ok_and(|name| KITTY_TERMINALS.contains(&&*name)) {
        send_to_kitty(&image).map_err(Error::new)
    } else {
        let width = Some(columns_for(&image));
        let placing = viuer::Config { width, absolute_offset: false, use_kitty: false, ..viuer::Config::default() };
        viuer::print(&image.into(), &placing).map(drop).map_err(Error::new)
    };
    if let Err(error) = shown {
        console::warning(&error.reworded(|cause| format!("no preview: {cause}")));
    }
}

/// How wide the picture is shown, so that it fits the terminal.
fn columns_for(image: &RgbaImage) -> u32 {
    let (width, height) = image.dimensions();
    let (terminal_columns, terminal_rows) = match viuer::terminal_size() {
        // The terminal of a CI job may have no size.
        (0, _) | (_, 0) => (80, 24),
        size => size,
    };
    // A cell is about twice as high as it is wide.
    let fitting_height = 2 * u64::from(terminal_rows.saturating_sub(1)) * u64::from(width) / u64::from(height);
    fitting_height.min(terminal_columns.into()).min(width.into()).max(1) as u32
}

/// `viuer` would wait for the terminal's answers. With `q=2` there are none.
fn send_to_kitty(image: &RgbaImage) -> io::Result<()> {
    let (width, height) = image.dimensions();
    let columns = columns_for(image);
    let mut terminal = io::stdout().lock();
    let mut keys = format!("a=T,f=32,s={width},v={height},c={columns},");
    let mut chunks = image.as_raw().chunks(CHUNK_BYTES).peekable();
    while let Some(chunk) = chunks.next() {
        let has_more = u8::from(chunks.peek().is_some());
        write!(terminal, "\x1b_G{keys}q=2,m={has_more};{}\x1b\\", BASE64_STANDARD.encode(chunk))?;
        keys.clear();
    }
    writeln!(terminal)
}
