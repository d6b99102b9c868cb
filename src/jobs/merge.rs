//! Joins the parts that shards have written.

use super::label::Label;
use super::plan::{Finish, Plan};
use super::region::{Crop, Shard};
use crate::math::parallel;
use crate::picture::Picture;
use crate::render::{Film, Tile};
use crate::{Error, Result};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Missing shards are listed up to this many.
const MOST_LISTED: usize = 20;

/// All the parts of one render, or one checkpoint of a whole picture. Only their headers have been read.
///
/// They may be of any release up to this one, but all of the same.
#[derive(Debug)]
pub struct Parts<'a>(Vec<PartFile<'a>>);

#[derive(Debug)]
struct PartFile<'a> {
    path: &'a Path,
    label: Label,
}

impl<'a> Parts<'a> {
    /// Takes the parts in any order. It fails by naming any that is foreign, repeated or missing.
    pub fn open(paths: &'a [PathBuf]) -> Result<Self> {
        let mut parts = Vec::new();
        for path in paths {
            parts.push(PartFile { path, label: Label::peek(path)? });
        }
        let typical = typical(&parts).ok_or_else(|| Error::invalid("there are no parts to merge"))?;
        for part in &parts {
            if let Some(conflict) = typical.conflict(part) {
                let message = format!("does not belong with {}: it {conflict}", typical.path.display());
                return Err(Error::conflict(message).in_file(part.path));
            }
        }
        typical.label.plan.validate(typical.label.size).map_err(|error| error.in_file(typical.path))?;
        check_complete(&parts, typical.shard().count)?;
        Ok(Self(parts))
    }

    /// The plan of a single run that would give the same picture.
    pub fn plan(&self) -> Plan {
        Plan { shard: None, frames: None, ..self.label().plan }
    }

    /// Whether they hold the layers that compositing and denoising need.
    pub fn have_layers(&self) -> bool {
        self.label().channels.layers
    }

    /// The parts that were stopped before they had all their samples.
    pub fn unfinished(&self) -> impl Iterator<Item = &'a Path> {
        self.0.iter().filter(|part| !part.label.is_finished).map(|part| part.path)
    }

    /// Reads and checks every part.
    pub fn merge(&self) -> Result<Film> {
        let mut tiles = Vec::new();
        for read in parallel::map_slice(&self.0, 1, |part| Label::read(part.path)) {
            let (_, film) = read?;
            tiles.append(&mut film.into_tiles());
        }
        let &Label { size, channels, .. } = self.label();
        let Some(tiles) = in_rows(tiles, self.plan().window(size)) else {
            return Err(Error::conflict("the parts' tiles do not make up the picture"));
        };
        Film::from_tiles(size, channels, tiles)
    }

    /// Merges them into a picture: cropped, and with the layers and denoising that `finish` asks for.
    /// [`Self::plan`] has the finish that the shards were given.
    pub fn picture(&self, finish: Finish) -> Result<Picture> {
        let plan = Plan { finish, ..self.plan() };
        if plan.keeps_layers() && !self.have_layers() {
            return Err(Error::conflict("the parts have no layers; render them with --layers or --denoise"));
        }
        let denoiser = finish.denoiser()?;
        let (picture, _) = plan.develop(&self.merge()?, denoiser.as_ref(), || false)?;
        Ok(picture)
    }

    /// The first part's label, for what all have in common.
    fn label(&self) -> &Label {
        &self.0[0].label
    }
}

impl PartFile<'_> {
    fn shard(&self) -> Shard {
        self.label.plan.shard.unwrap_or(Shard::WHOLE)
    }

    /// Why another part does not belong with this one.
    fn conflict(&self, other: &Self) -> Option<String> {
        let own = &self.label;
        let its = &other.label;
        let conflict = if let Some(conflict) = its.release_conflict(own.format_version, own.sampling_version) {
            format!("{conflict}; `raywright merge` takes the parts of one release at a time")
        } else if let Some(conflict) = its.conflict(&own.scene, &own.plan) {
            conflict
        } else if self.shard().count != other.shard().count || other.shard().index >= other.shard().count {
            format!("is shard {}, not one of {}", other.shard(), self.shard().count)
        } else if own.plan.goal != its.plan.goal {
            "has a different number of samples or noise threshold".to_owned()
        } else if own.plan.finish != its.plan.finish || own.channels != its.channels {
            "has a different exposure, tone curve, bit depth, layers or denoising".to_owned()
        } else if own.size != its.size {
            "has a different size".to_owned()
        } else {
            return None;
        };
        Some(conflict)
    }
}

/// A part of the largest family, so that the odd one out is blamed wherever it stands in the list.
fn typical<'a, 'b>(parts: &'b [PartFile<'a>]) -> Option<&'b PartFile<'a>> {
    struct Family<'a, 'b> {
        first: &'b PartFile<'a>,
        members: usize,
    }
    let mut families: Vec<Family> = Vec::new();
    for part in parts {
        match families.iter_mut().find(|family| family.first.conflict(part).is_none()) {
            Some(family) => family.members += 1,
            None => families.push(Family { first: part, members: 1 }),
        }
    }
    // Reversed, so that the first of equally large ones wins.
    let largest = families.iter().rev().max_by_key(|family| family.members)?;
    Some(largest.first)
}

fn check_complete(parts: &[PartFile], count: u32) -> Result<()> {
    let mut found = BTreeMap::new();
    for part in parts {
        if let Some(first) = found.insert(part.shard().index, part.path) {
            let message = format!("shard {} is repeated: {} holds it too", part.shard(), first.display());
            return Err(Error::conflict(message).in_file(part.path));
        }
    }
    let missing = (0..count).filter(|index| !found.contains_key(index)).take(MOST_LISTED);
    let list = missing.map(|index| Shard { index, count }.to_string()).collect::<Vec<_>>().join(", ");
    let message = match count as usize - found.len() {
        0 => return Ok(()),
        1 => format!("the part of shard {list} is missing"),
        2..=MOST_LISTED => format!("the parts of shards {list} are missing"),
        many => format!("{many} parts are missing, the first of them those of shards {list}"),
    };
    Err(Error::conflict(message))
}

/// The tiles row by row, if they are just those that a window touches.
fn in_rows(tiles: Vec<Tile>, window: Crop) -> Option<Vec<Tile>> {
    if tiles.len() != window.tile_count() {
        return None;
    }
    let mut places = vec![None; tiles.len()];
    for tile in tiles {
        let index = window.tile_index(&tile)?;
        places[index] = Some(tile);
    }
    // A tile that came twice has left a gap.
    places.into_iter().collect()
}
