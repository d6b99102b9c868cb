//! The names of numbered frames.

use super::outputs::with_name;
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
    /// The gaps are the longest runs of `#`. `None` if there are none.
    pub fn parse(path: &Path) -> Option<Self> {
        let name = path.file_name()?.as_encoded_bytes();
        let digits = name.split(|&byte| byte != b'#').map(<[u8]>::len).max().filter(|&digits| digits > 0)?;
        let pieces = name.split_str(&b"#".repeat(digits)).map(<[u8]>::to_vec).collect();
        Some(Self { folder: path.parent()?.to_owned(), pieces, digits })
    }

    /// Fills in `{name}`. The gaps are known by now, so a `#` in the name is only a character.
    pub fn with_name(mut self, name: &Path) -> Self {
        self.folder = with_name(&self.folder, name);
        for piece in &mut self.pieces {
            *piece = with_name(&piece.to_path_lossy(), name).into_os_string().into_encoded_bytes();
        }
        self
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
