//! The names of numbered frames.

use bstr::{ByteSlice, ByteVec};
use std::path::{Path, PathBuf};

/// A file's name with gaps for a frame's number.
pub(super) struct FramePattern {
    folder: PathBuf,
    /// The text before, between and after the gaps.
    pieces: Vec<Vec<u8>>,
    digits: usize,
}

impl FramePattern {
    /// The gaps are the longest runs of `#`, outside the scene's name. `None` if there are none.
    pub fn parse(path: &Path, scene_name: &Path) -> Option<Self> {
        let name = path.file_name()?.as_encoded_bytes();
        let scene_name = scene_name.as_os_str().as_encoded_bytes();
        let mut typed = name.to_vec();
        if let Some(start) = name.find(scene_name) {
            typed[start..start + scene_name.len()].fill(b'_');
        }
        let digits = typed.split(|&byte| byte != b'#').map(<[u8]>::len).max().filter(|&digits| digits > 0)?;
        let mut pieces = Vec::new();
        let mut start = 0;
        for gap in typed.find_iter(&b"#".repeat(digits)) {
            pieces.push(name[start..gap].to_vec());
            start = gap + digits;
        }
        pieces.push(name[start..].to_vec());
        Some(Self { folder: path.parent()?.to_owned(), pieces, digits })
    }

    /// `NAME-####.exr` for `NAME.exr`.
    pub fn after_stem(path: &Path) -> Self {
        let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
        let extension = path.extension().unwrap_or_default().as_encoded_bytes();
        let pieces = vec![[stem, b"-"].concat(), [b".", extension].concat()];
        Self { folder: path.with_file_name(""), pieces, digits: 4 }
    }

    /// `#####.png` in a folder.
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), pieces: vec![Vec::new(), b".png".to_vec()], digits: 5 }
    }

    pub fn numbered(&self, frame: u32) -> PathBuf {
        let number = format!("{frame:0width$}", width = self.digits);
        self.folder.join(self.pieces.join(number.as_bytes()).into_path_buf_lossy())
    }
}
