//! The files of a turntable: numbered frames, and animated PNG files.
//!
//! An animation's frames are first written to a folder beside the checkpoint, and joined at the end. So they too
//! outlast an interruption, and only one is in memory at a time.

use super::outputs::{replaced, suffixed};
use super::run_options::RunOptions;
use crate::formats::image_file::{self, Encoding, Format};
use crate::formats::{check_not_input, decode_image};
use crate::picture::{Bitmap, Picture, Tone};
use crate::{Error, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The files that the frames of a turntable go to.
pub(super) struct Frames {
    count: u32,
    /// Names with a run of `#` where the number goes.
    patterns: Vec<PathBuf>,
    animations: Vec<PathBuf>,
    /// The one that was asked for, or else a free name.
    pub checkpoint: PathBuf,
}

impl Frames {
    /// `own_checkpoint` is where the job's film was last saved or read, if the options do not say.
    pub fn new(count: u32, options: &RunOptions, own_checkpoint: Option<&Path>) -> Result<Self> {
        let checkpoint = match own_checkpoint {
            Some(path) if options.checkpoint.is_none() => Some(path.to_owned()),
            _ => options.checkpoint_or_beside(&mut |path| !path.exists() && !spool_of(path).exists()),
        };
        let checkpoint = match checkpoint {
            Some(checkpoint) if !options.outputs.is_empty() => checkpoint,
            _ => return Err(Error::invalid("a turntable needs an output")),
        };
        let mut frames = Self { count, patterns: Vec::new(), animations: Vec::new(), checkpoint };
        for output in &options.outputs {
            if digits(output) > 0 {
                frames.patterns.push(output.clone());
            } else if Format::of(output) == Ok(Format::Png) {
                frames.animations.push(output.clone());
            } else {
                frames.patterns.push(with_digits(output));
            }
        }
        if !frames.animations.is_empty() {
            frames.patterns.push(frames.spool_pattern());
        }
        Ok(frames)
    }

    pub fn check_not_inputs(&self, inputs: &[PathBuf]) -> Result<()> {
        for frame in 0..self.count {
            for path in self.files(frame) {
                check_not_input(&path, inputs)?;
            }
        }
        Ok(())
    }

    pub fn files(&self, frame: u32) -> Vec<PathBuf> {
        self.patterns.iter().map(|pattern| numbered(pattern, frame)).collect()
    }

    /// When the checkpoint was written, if it exists.
    pub fn checkpoint_time(&self) -> Option<SystemTime> {
        modified(&self.checkpoint)
    }

    /// Whether all files of a frame exist, and none has been written since `time`.
    pub fn is_unchanged_since(&self, frame: u32, time: SystemTime) -> bool {
        let is_older = |path: &PathBuf| modified(path).is_some_and(|written| written <= time);
        self.files(frame).iter().all(is_older)
    }

    /// Makes the folder in which the frames of animations wait.
    pub fn create_spool(&self) -> Result<()> {
        if self.animations.is_empty() {
            return Ok(());
        }
        let spool = spool_of(&self.checkpoint);
        fs::create_dir_all(&spool).map_err(|error| Error::io(&spool, error))
    }

    /// Writes the animations, and removes the frames that they were made from.
    pub fn join(&self, frames_per_second: u16, sixteen_bit: bool) -> Result<()> {
        if self.animations.is_empty() {
            return Ok(());
        }
        let pattern = self.spool_pattern();
        let spooled: Vec<_> = (0..self.count).map(|frame| numbered(&pattern, frame)).collect();
        // The frames have been through exposure and tone curve already.
        let encoding = Encoding { tone: Tone::CLIP, sixteen_bit };
        for path in &self.animations {
            let pictures = spooled.iter().map(|frame| read_frame(frame));
            image_file::save_animation(path, pictures, frames_per_second, encoding)?;
        }
        let spool = spool_of(&self.checkpoint);
        for frame in &spooled {
            fs::remove_file(frame).map_err(|error| Error::io(&spool, error))?;
        }
        // A folder that somebody has put more into is theirs.
        let _ = fs::remove_dir(spool);
        Ok(())
    }

    fn spool_pattern(&self) -> PathBuf {
        spool_of(&self.checkpoint).join("#####.png")
    }
}

fn read_frame(path: &Path) -> Result<Picture> {
    let bitmap = Bitmap::from(decode_image(path)?);
    let size = bitmap.size();
    let mut pixels = Vec::with_capacity(size.element_product() as usize);
    for y in 0..size.y {
        for x in 0..size.x {
            let straight = bitmap.color(x, y);
            pixels.push((straight * straight.w).with_w(straight.w));
        }
    }
    Ok(Picture { size, pixels, has_alpha: bitmap.has_alpha(), ..Picture::default() })
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn spool_of(checkpoint: &Path) -> PathBuf {
    suffixed(checkpoint, ".frames")
}

/// The length of the longest run of `#` in a file's name.
fn digits(path: &Path) -> usize {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.split(|&byte| byte != b'#').map(<[u8]>::len).max().unwrap_or(0)
}

fn with_digits(path: &Path) -> PathBuf {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    suffixed(&path.with_extension(""), &format!("-####.{extension}"))
}

fn numbered(pattern: &Path, frame: u32) -> PathBuf {
    let name = pattern.file_name().unwrap_or_default();
    let digits = digits(pattern);
    let number = frame.to_string();
    let padded = "0".repeat(digits.saturating_sub(number.len())) + &number;
    pattern.with_file_name(replaced(name.as_ref(), &b"#".repeat(digits), padded.as_bytes()))
}
