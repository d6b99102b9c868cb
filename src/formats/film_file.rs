//! The file that checkpoints and parts share: a film's sums, under a label that says what they are of.
//!
//! Numbers are little-endian. Each checksum is the XXH3 of all bytes before it, other than checksums.
//!
//! | bytes | content |
//! | --- | --- |
//! | 8 | `RAYWFILM` |
//! | 4 | the format's version |
//! | 4 + n | the length of the header, and it as JSON |
//! | 8 | checksum, so that the header can be trusted on its own |
//! | 12 + 8 n, for each tile | its corner's `x` and `y`, its samples and, unless those are 0, its sums |
//! | 8 | checksum |
//!
//! Versions 1 and 2 are laid out alike. They differ in how the hashes in the label are taken, so the hashes of one
//! version say nothing about those of the other.

use super::write_atomically;
use crate::render::{Channels, Film, Tile};
use crate::{Error, ErrorKind, Result, limits};
use glam::UVec2;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use xxhash_rust::xxh3::Xxh3;

const MAGIC: &[u8; 8] = b"RAYWFILM";
/// The version that is written. Every earlier one is still read.
pub const VERSION: u32 = 2;
/// Real headers take under a thousand bytes.
const LONGEST_HEADER: u32 = 1 << 16;

/// What a file holds.
#[derive(Debug)]
pub struct Header<Label> {
    /// The version of the format that it was written in.
    pub version: u32,
    /// The width and height of the whole picture.
    pub size: UVec2,
    pub channels: Channels,
    pub tiles: u64,
    pub label: Label,
}

/// The header's JSON. These names are the format: a new field needs a default, and none may change.
#[derive(Serialize, Deserialize)]
struct StoredHeader<Label> {
    size: [u32; 2],
    channels: StoredChannels,
    tiles: u64,
    label: Label,
}

#[derive(Serialize, Deserialize)]
struct StoredChannels {
    alpha: bool,
    backdrop: Option<[f32; 3]>,
    variance: bool,
    layers: bool,
    #[serde(default)]
    exact_layers: bool,
}

impl StoredChannels {
    fn new(Channels { alpha, backdrop, variance, layers, exact_layers }: Channels) -> Self {
        Self { alpha, backdrop, variance, layers, exact_layers }
    }

    fn channels(self) -> Channels {
        let Self { alpha, backdrop, variance, layers, exact_layers } = self;
        Channels { alpha, backdrop, variance, layers, exact_layers }
    }
}

/// Writes a film atomically, straight from its tiles.
pub fn write(path: &Path, label: &impl Serialize, film: &Film) -> Result<()> {
    let header = StoredHeader {
        size: film.size().into(),
        channels: StoredChannels::new(film.channels()),
        tiles: film.tiles().len() as u64,
        label,
    };
    write_atomically(path, |file| write_parts(file, &serde_json::to_vec(&header)?, film.tiles()))
}

fn write_parts(file: &mut dyn Write, json: &[u8], tiles: &[Tile]) -> io::Result<()> {
    let mut hash = Xxh3::new();
    let length = json.len() as u32;
    let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes(), json].concat();
    hash.update(&bytes);
    file.write_all(&bytes)?;
    file.write_all(&hash.digest().to_le_bytes())?;
    for tile in tiles {
        bytes.clear();
        bytes.extend([tile.corner.x, tile.corner.y, tile.samples].into_iter().flat_map(u32::to_le_bytes));
        bytes.extend(tile.sums.iter().flat_map(|sum| sum.to_le_bytes()));
        hash.update(&bytes);
        file.write_all(&bytes)?;
    }
    file.write_all(&hash.digest().to_le_bytes())
}

/// The version of the file at `path`, if there is one and it starts as this format does.
pub fn version(path: &Path) -> Option<u32> {
    FilmReader::open(path).ok()?.version().ok()
}

/// Reads only the header.
pub fn peek<Label: DeserializeOwned>(path: &Path) -> Result<Header<Label>> {
    FilmReader::open(path)?.header().map_err(|error| error.in_file(path))
}

/// Reads and checks a whole file.
pub fn read<Label: DeserializeOwned>(path: &Path) -> Result<(Header<Label>, Film)> {
    let in_file = |error: Error| error.in_file(path);
    let mut reader = FilmReader::open(path)?;
    let header: Header<Label> = reader.header().map_err(in_file)?;
    let film = reader.film(header.size, header.channels, header.tiles).map_err(in_file)?;
    Ok((header, film))
}

struct FilmReader {
    file: BufReader<File>,
    hash: Xxh3,
    bytes: Vec<u8>,
}

impl FilmReader {
    fn open(path: &Path) -> Result<Self> {
        // Opening a pipe would wait for a writer.
        let metadata = path.metadata().map_err(|error| Error::io(path, error))?;
        if !metadata.is_file() {
            return Err(Error::io(path, "is a folder or a device, not a checkpoint or part"));
        }
        let file = File::open(path).map_err(|error| Error::io(path, error))?;
        Ok(Self { file: BufReader::with_capacity(1 << 16, file), hash: Xxh3::new(), bytes: Vec::new() })
    }

    fn version(&mut self) -> Result<u32> {
        if !self.take(MAGIC.len()).is_ok_and(|magic| magic == MAGIC) {
            return Err(Error::malformed("is not a raywright checkpoint or part"));
        }
        self.number()
    }

    fn header<Label: DeserializeOwned>(&mut self) -> Result<Header<Label>> {
        let version = self.version()?;
        let length = self.number()?;
        if !(1..=VERSION).contains(&version) {
            let message = format!("has format version {version}, and this release reads versions 1 to {VERSION}");
            return Err(Error::unsupported(message));
        }
        let json = self.take(length.min(LONGEST_HEADER) as usize)?.to_vec();
        self.checksum()?;
        let StoredHeader { size, channels, tiles, label } = serde_json::from_slice(&json).map_err(damaged)?;
        let size = UVec2::from(size);
        limits::check_picture_size(size)?;
        Ok(Header { version, size, channels: channels.channels(), tiles, label })
    }

    fn film(&mut self, size: UVec2, channels: Channels, tile_count: u64) -> Result<Film> {
        // The list grows with the bytes that are really there, whatever the header claims.
        let mut tiles = Vec::new();
        for _ in 0..tile_count {
            tiles.push(self.tile(channels)?);
        }
        self.checksum()?;
        self.end()?;
        Film::from_tiles(size, channels, tiles)
    }

    fn tile(&mut self, channels: Channels) -> Result<Tile> {
        let corner = UVec2::new(self.number()?, self.number()?);
        let samples = self.number()?;
        let count = if samples == 0 { 0 } else { Tile::PIXELS * channels.count() };
        let (stored, _) = self.take(count * size_of::<f64>())?.as_chunks();
        let sums = stored.iter().copied().map(f64::from_le_bytes).collect();
        Ok(Tile { corner, samples, sums })
    }

    fn number(&mut self) -> Result<u32> {
        let (stored, _) = self.take(size_of::<u32>())?.as_chunks();
        Ok(u32::from_le_bytes(stored[0]))
    }

    fn take(&mut self, length: usize) -> Result<&[u8]> {
        self.bytes.resize(length, 0);
        self.file.read_exact(&mut self.bytes).map_err(unreadable)?;
        self.hash.update(&self.bytes);
        Ok(&self.bytes)
    }

    fn checksum(&mut self) -> Result<()> {
        let mut stored = [0; 8];
        self.file.read_exact(&mut stored).map_err(unreadable)?;
        if stored != self.hash.digest().to_le_bytes() {
            return Err(damaged("its checksum does not match"));
        }
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        if self.file.read(&mut [0]).map_err(unreadable)? > 0 {
            return Err(damaged("it goes on past its end"));
        }
        Ok(())
    }
}

fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => damaged("it is cut short"),
        _ => Error::of_kind(ErrorKind::Io, error),
    }
}

fn damaged(reason: impl std::fmt::Display) -> Error {
    Error::malformed(format!("is damaged: {reason}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn small_film() -> Film {
        let filled = Tile { corner: UVec2::new(8, 0), samples: 3, sums: (0..192).map(f64::from).collect() };
        let empty = Tile { corner: UVec2::ZERO, samples: 0, sums: Vec::new() };
        Film::from_tiles(UVec2::new(10, 5), Channels::default(), vec![filled, empty]).unwrap()
    }

    #[test]
    fn a_film_comes_back_whole_and_any_damage_is_found() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("film");
        write(&path, &"label", &small_film()).unwrap();
        let (header, film) = read::<String>(&path).unwrap();
        assert_eq!(header.label, "label");
        assert_eq!(film, small_film());
        assert_eq!(version(&path), Some(VERSION));

        let good = std::fs::read(&path).unwrap();
        let is_refused = |bytes: &[u8]| std::fs::write(&path, bytes).is_ok() && read::<String>(&path).is_err();
        assert!(is_refused(&[&good[..], &[0]].concat()));
        for place in (0..good.len()).filter(|place| *place < 150 || place % 7 == 0) {
            let mut flipped = good.clone();
            flipped[place] ^= 1 << (place % 8);
            assert!(is_refused(&flipped) && is_refused(&good[..place]), "at byte {place}");
        }
    }

    #[test]
    fn counts_in_a_header_allocate_nothing() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (size, tiles, complaint) in [([8, 8], u64::MAX, "cut short"), ([u32::MAX, 1], 1, "limit")] {
            let header = StoredHeader { size, channels: StoredChannels::new(Channels::default()), tiles, label: "" };
            let mut bytes = Vec::new();
            write_parts(&mut bytes, &serde_json::to_vec(&header).unwrap(), &[]).unwrap();
            std::fs::write(&file, bytes).unwrap();
            assert!(read::<String>(file.path()).unwrap_err().message().contains(complaint));
        }
    }
}
