//! The volumes that give a medium its density and its albedo.

use super::document::Class;
use super::importer::Importer;
use super::plugin::Plugin;
use super::search_path::read_start;
use crate::Result;
use crate::formats::grid_file;
use crate::formats::import::value::Value;
use glam::{DAffine3, DVec3, UVec3};

/// Offsets in a `.vol` file: of its count of channels, of its bounding box, and of its values.
const VOL_CHANNELS: usize = 20;
const VOL_BOX_START: usize = 24;
const VOL_HEADER_BYTES: usize = 48;

/// A colour, which multiplies any grid.
pub struct Volume {
    pub factor: DVec3,
    pub grid: Option<Grid>,
}

pub struct Grid {
    pub file: Value,
    /// From the space of its file.
    pub to_world: DAffine3,
    /// From the unit cube to that space.
    bounds: DAffine3,
    has_colors: bool,
}

impl Importer<'_, '_> {
    pub fn volume(&mut self, medium: Plugin, name: &str, default: f64) -> Result<Volume> {
        match medium.named_child(name, Class::Volume) {
            Some(volume) => self.volume_plugin(volume, default),
            None => Ok(Volume { factor: self.constant_or(medium, name, default)?, grid: None }),
        }
    }

    /// Our grids of density are grey, so one of colours becomes its means, and a tint.
    pub fn density_volume(&mut self, medium: Plugin, name: &str) -> Result<Volume> {
        let volume = self.volume(medium, name, 1.0)?;
        let Some(Grid { file: Value::File(file), to_world, bounds, has_colors: true }) = &volume.grid else {
            return Ok(volume);
        };
        self.warn(medium, "a grid of density cannot have colours: its mean colour is used throughout");
        let path = self.builder.sources.resolve(file);
        self.builder.sources.files.note(path.clone());
        let colors = grid_file::read(&path, None).map_err(|error| medium.blame(error))?;
        let size = colors.size();
        let mut total = DVec3::ZERO;
        let mut means = Vec::new();
        for (z, y) in (0..size.z).flat_map(|z| (0..size.y).map(move |y| (z, y))) {
            for color in (0..size.x).map(|x| colors.color(UVec3::new(x, y, z))) {
                total += color.as_dvec3();
                means.push(color.element_sum() / 3.0);
            }
        }
        // It keeps its box, so that it stays in line with any grid of albedo.
        let corners = [DVec3::ZERO, DVec3::ONE].map(|corner| bounds.transform_point3(corner));
        let bytes = grid_file::encode_vol(size, corners, 1, &means);
        let grid = Grid {
            file: self.builder.generate("grid", "vol", bytes),
            to_world: *to_world,
            bounds: *bounds,
            has_colors: false,
        };
        Ok(Volume { factor: 3.0 * total / total.element_sum().max(f64::MIN_POSITIVE), grid: Some(grid) })
    }

    /// A heterogeneous medium ends at the box of its density, even if that is a constant.
    pub fn filled_box(&mut self, volume: Option<Plugin>) -> Result<Grid> {
        let to_world = volume.map_or(Ok(DAffine3::IDENTITY), |volume| volume.transform("to_world"))?;
        let file = self.builder.grid_file(UVec3::ONE, 1, &[1.0]);
        Ok(Grid { file, to_world, bounds: DAffine3::IDENTITY, has_colors: false })
    }

    fn volume_plugin(&mut self, volume: Plugin, default: f64) -> Result<Volume> {
        match volume.kind() {
            "gridvolume" => Ok(Volume { factor: DVec3::ONE, grid: Some(self.grid(volume)?) }),
            "constvolume" => {
                volume.ignore(&["to_world"]);
                let name = if volume.has("color") { "color" } else { "value" };
                Ok(Volume { factor: self.constant_or(volume, name, 1.0)?, grid: None })
            }
            "volcache" if let Some(nested) = volume.child(Class::Volume) => {
                volume.ignore(&["block_size", "voxel_width", "memory_limit", "step_size_multiplier"]);
                self.volume_plugin(nested, default)
            }
            _ => {
                self.replace(volume, "a constant takes its place");
                Ok(Volume { factor: DVec3::splat(default), grid: None })
            }
        }
    }

    fn grid(&mut self, volume: Plugin) -> Result<Grid> {
        volume.ignore(&["raw"]);
        if volume.choice("filter_type", &["trilinear", "nearest"])? == "nearest" {
            self.warn(volume, "a grid cannot have the filter `nearest`: it is interpolated");
        }
        if volume.choice("wrap_mode", &["clamp", "repeat", "mirror"])? != "clamp" {
            self.warn(volume, "a grid cannot repeat: it is clamped");
        }
        let file = volume.file(&self.builder.sources)?;
        let start = read_start(&self.builder.sources.resolve(&file), VOL_HEADER_BYTES as u64)
            .map_err(|error| volume.blame(error))?;
        // What is no `.vol` file is left for the loader to judge.
        let header = start.first_chunk().filter(|header| header.starts_with(b"VOL"));
        let bounds = header.map_or(DAffine3::IDENTITY, bounds_in);
        let wanted_bounds = match volume.vector("min")?.zip(volume.vector("max")?) {
            Some((min, max)) => onto_box(min, max),
            None if volume.flag("use_grid_bbox", volume.is_legacy())? => bounds,
            None => DAffine3::IDENTITY,
        };
        let to_world = volume.transform("to_world")? * wanted_bounds * bounds.inverse();
        Ok(Grid {
            file: Value::File(file),
            to_world,
            bounds,
            has_colors: header.is_some_and(|header| header[VOL_CHANNELS] == 3),
        })
    }
}

fn bounds_in(header: &[u8; VOL_HEADER_BYTES]) -> DAffine3 {
    let corners: Vec<f64> =
        header[VOL_BOX_START..].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect();
    onto_box(DVec3::from_slice(&corners), DVec3::from_slice(&corners[3..]))
}

/// From the unit cube, which also stands in for an empty box, as it does in the grid's loader.
fn onto_box(min: DVec3, max: DVec3) -> DAffine3 {
    if max.cmpgt(min).all() {
        DAffine3::from_translation(min) * DAffine3::from_scale(max - min)
    } else {
        DAffine3::IDENTITY
    }
}
