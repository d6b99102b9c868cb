//! The files of a turntable or a set of views: numbered frames, and animated PNG files.
//!
//! An animation's frames are first written to a folder beside the checkpoint, and joined at the end. So they too
//! outlast an interruption, and only one is in memory at a time.

use super::frame_pattern::FramePattern;
use super::run_options::RunOptions;
use super::spool::Spool;
use crate::formats::image_file::{self, Encoding, Format};
use crate::formats::{FileLock, check_no_link, check_not_checkpoint, check_not_input, decode_image};
use crate::picture::{Bitmap, Picture, Tone};
use crate::{Error, Result};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The files that the frames of a turntable go to.
pub(super) struct Frames {
    count: u32,
    patterns: Vec<FramePattern>,
    animations: Vec<PathBuf>,
    /// The one that was asked for, or else a free name.
    pub checkpoint: PathBuf,
    /// On a checkpoint that was not asked for. One that was is claimed by the job.
    _claim: Option<FileLock>,
}

impl Frames {
    /// `own_checkpoint` is where the job's film was last saved or read, if the options do not say.
    /// Unless the frames `are_in_sequence`, they make no animation.
    pub fn new(count: u32, are_in_sequence: bool, options: &RunOptions, own_checkpoint: Option<&Path>) -> Result<Self> {
        let needs_an_output = || Error::invalid("a turntable or a set of views needs an output");
        let (checkpoint, claim) = match (&options.checkpoint, own_checkpoint) {
            _ if options.outputs.is_empty() => return Err(needs_an_output()),
            (Some(path), _) => (path.clone(), None),
            (None, Some(path)) => (path.to_owned(), Some(FileLock::claim(path)?)),
            (None, None) => {
                // Frames that have no checkpoint are those of a killed run, and make way.
                let is_free = |path: &Path| !path.exists() && Spool::of(path).is_free();
                let (path, claim) = options.claim_spare_checkpoint(&is_free)?.ok_or_else(needs_an_output)?;
                (path, Some(claim))
            }
        };
        let mut frames = Self { count, patterns: Vec::new(), animations: Vec::new(), checkpoint, _claim: claim };
        for (index, output) in options.outputs.iter().enumerate() {
            let pattern = match options.output_patterns.get(index) {
                Some(typed) => FramePattern::parse(typed).map(|pattern| pattern.with_name(&options.scene_name)),
                None => FramePattern::parse(output),
            };
            if let Some(pattern) = pattern {
                frames.patterns.push(pattern);
            } else if are_in_sequence && Format::of(output) == Ok(Format::Png) {
                frames.animations.push(output.clone());
            } else {
                frames.patterns.push(FramePattern::after_stem(output));
            }
        }
        if !frames.animations.is_empty() {
            let spool = Spool::of(&frames.checkpoint);
            spool.check(&frames.checkpoint)?;
            frames.patterns.push(spool.pattern());
        }
        Ok(frames)
    }

    /// Refuses frames that would replace an input or a checkpoint, or be written through a link.
    pub fn check_names(&self, inputs: &[PathBuf]) -> Result<()> {
        for frame in 0..self.count {
            for path in self.files(frame) {
                check_no_link(&path, path.parent().unwrap_or(&path))?;
                check_not_input(&path, inputs)?;
                check_not_checkpoint(&path)?;
            }
        }
        Ok(())
    }

    pub fn files(&self, frame: u32) -> Vec<PathBuf> {
        self.patterns.iter().map(|pattern| pattern.numbered(frame)).collect()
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
        Spool::of(&self.checkpoint).create()
    }

    /// Writes the animations, and removes the frames that they were made from.
    pub fn join(&self, frames_per_second: u16, sixteen_bit: bool) -> Result<()> {
        if self.animations.is_empty() {
            return Ok(());
        }
        let spool = Spool::of(&self.checkpoint);
        let pattern = spool.pattern();
        let spooled: Vec<_> = (0..self.count).map(|frame| pattern.numbered(frame)).collect();
        // The frames have been through exposure and tone curve already.
        let encoding = Encoding { tone: Tone::CLIP, sixteen_bit };
        for path in &self.animations {
            let pictures = spooled.iter().map(|frame| read_frame(frame));
            image_file::save_animation(path, pictures, frames_per_second, encoding)?;
        }
        spool.clear(self.count)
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
