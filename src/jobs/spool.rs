//! The folder in which the frames of an animation wait until they are joined.

use super::frame_pattern::FramePattern;
use super::outputs::suffixed;
use crate::formats::{check_no_link, write_atomically};
use crate::{Error, Result};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

/// This file tells a run's frames from somebody's pictures that have the same names.
const MARKER_NAME: &str = "raywright-frames.txt";
const MARKER_TEXT: &str = "The frames in this folder are removed once a turntable has been joined.";

/// The folder of one checkpoint's frames.
pub(super) struct Spool {
    folder: PathBuf,
}

impl Spool {
    pub fn of(checkpoint: &Path) -> Self {
        Self { folder: suffixed(checkpoint, ".frames") }
    }

    pub fn pattern(&self) -> FramePattern {
        FramePattern::in_folder(&self.folder)
    }

    /// Whether a new run may take the folder, and replace the frames in it.
    pub fn is_free(&self) -> bool {
        !self.folder.is_symlink() && !self.folder.is_file() && (self.is_marked() || !self.has_pictures())
    }

    /// Refuses a folder that is somebody else's. A checkpoint vouches for one that has no marker.
    pub fn check(&self, checkpoint: &Path) -> Result<()> {
        check_no_link(&self.marker(), checkpoint)?;
        if !checkpoint.exists() && !self.is_free() {
            let message = "is not a turntable's folder, so no frames are written there; name another checkpoint";
            return Err(Error::conflict(message).in_file(&self.folder));
        }
        Ok(())
    }

    pub fn create(&self) -> Result<()> {
        fs::create_dir_all(&self.folder).map_err(|error| Error::io(&self.folder, error))?;
        if self.has_pictures() {
            return Ok(());
        }
        write_atomically(&self.marker(), |file| writeln!(file, "{MARKER_TEXT}"))
    }

    /// Removes a run's frames, of which there are `count`, and the folder.
    pub fn clear(&self, count: u32) -> Result<()> {
        let pattern = self.pattern();
        for frame in 0..count {
            fs::remove_file(pattern.numbered(frame)).map_err(|error| Error::io(&self.folder, error))?;
        }
        if self.is_marked() {
            // A run that was killed may have had more frames.
            let mut frame = count;
            while fs::remove_file(pattern.numbered(frame)).is_ok() {
                frame += 1;
            }
            let _ = fs::remove_file(self.marker());
        }
        // A folder that somebody has put more into is theirs.
        let _ = fs::remove_dir(&self.folder);
        Ok(())
    }

    fn marker(&self) -> PathBuf {
        self.folder.join(MARKER_NAME)
    }

    fn is_marked(&self) -> bool {
        self.marker().is_file()
    }

    fn has_pictures(&self) -> bool {
        let mut paths = self.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        paths.any(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")))
    }
}
