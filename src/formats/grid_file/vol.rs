//! Mitsuba's `.vol`: a header, then every voxel's channels, x fastest.

use super::binary::{Fields, Source, blame_file, malformed};
use crate::scene::VoxelGrid;
use crate::{Error, Result};
use glam::{DAffine3, DVec3, UVec3};

const HEADER_BYTES: u64 = 48;
const BRICK: u32 = VoxelGrid::BRICK;

#[derive(Clone, Copy)]
enum Encoding {
    Float32,
    Float16,
    Uint8,
}

impl Encoding {
    fn bytes(self) -> usize {
        match self {
            Self::Float32 => 4,
            Self::Float16 => 2,
            Self::Uint8 => 1,
        }
    }

    fn decode(self, bytes: &[u8], values: &mut [f32]) {
        for (index, value) in values.iter_mut().enumerate() {
            *value = match self {
                Self::Float32 => bytes.f32_at(4 * index),
                Self::Float16 => bytes.f16_at(2 * index),
                Self::Uint8 => f32::from(bytes[index]) / 255.0,
            };
        }
    }
}

struct Header {
    encoding: Encoding,
    size: UVec3,
    channels: usize,
    to_file: DAffine3,
}

impl Header {
    fn parse(bytes: &[u8]) -> Result<Self> {
        if bytes[3] != 3 {
            return Err(Error::unsupported(format!("version {} of .vol is not read, only version 3", bytes[3])));
        }
        let encoding = match bytes.u32_at(4) {
            1 => Encoding::Float32,
            2 => Encoding::Float16,
            3 => Encoding::Uint8,
            4 => return Err(Error::unsupported("grids of quantized directions are not read")),
            other => return Err(malformed(4, format!("unknown encoding {other}"))),
        };
        let size = UVec3::from_array([8, 12, 16].map(|offset| bytes.u32_at(offset)));
        if size.as_ivec3().min_element() <= 0 {
            return Err(malformed(8, format!("the size {} is not positive", size.as_ivec3())));
        }
        let channels = bytes.u32_at(20) as usize;
        if channels != 1 && channels != 3 {
            return Err(Error::unsupported(format!("grids of {channels} channels are not read, only of 1 or 3")));
        }
        let corner = |start: usize| DVec3::from_array([0, 4, 8].map(|offset| bytes.f32_at(start + offset).into()));
        let mut min = corner(24);
        let mut extent = corner(36) - min;
        if !extent.is_finite() {
            return Err(malformed(24, "the bounding box is NaN or infinite"));
        }
        // Mitsuba 3 ignores the box by default, so a file that works there may have an empty one.
        if extent.min_element() <= 0.0 {
            min = DVec3::ZERO;
            extent = DVec3::ONE;
        }
        let to_file = DAffine3::from_translation(min) * DAffine3::from_scale(extent / size.as_dvec3());
        Ok(Self { encoding, size, channels, to_file })
    }
}

pub fn read(source: &mut Source) -> Result<VoxelGrid> {
    let Header { encoding, size, channels, to_file } = Header::parse(&source.bytes(0, HEADER_BYTES)?)?;
    let voxel_bytes = channels * encoding.bytes();
    let row_bytes = u64::from(size.x) * voxel_bytes as u64;
    let slice_bytes = row_bytes.saturating_mul(size.y.into());
    source.check(HEADER_BYTES, slice_bytes.saturating_mul(size.z.into()))?;

    let mut builder = VoxelGrid::builder(size, channels)?;
    let bricks = builder.bricks();
    builder.reserve(bricks.element_product() as usize);
    let mut values = vec![0.0; VoxelGrid::BRICK_VOXELS * channels];
    let brick_row = BRICK as usize * channels;
    // Only one row of bricks is in memory twice: up to eight rows of voxels from each of eight slices.
    for (y, z) in (0..bricks.z).flat_map(|z| (0..bricks.y).map(move |y| (y, z))) {
        let corner = UVec3::new(0, y, z) * BRICK;
        let extent = (size - corner).min(UVec3::splat(BRICK)).as_u64vec3();
        let start = HEADER_BYTES + u64::from(corner.z) * slice_bytes + u64::from(corner.y) * row_bytes;
        let slices = (0..extent.z).map(|slice| source.bytes(start + slice * slice_bytes, extent.y * row_bytes));
        let slices = slices.collect::<Result<Vec<_>>>()?;

        for x in 0..bricks.x {
            let first_byte = (x * BRICK) as usize * voxel_bytes;
            let width = (size.x - x * BRICK).min(BRICK) as usize * channels;
            values.fill(0.0);
            for (slice, layer) in slices.iter().zip(values.chunks_mut(BRICK as usize * brick_row)) {
                for (bytes, row) in slice.chunks(row_bytes as usize).zip(layer.chunks_mut(brick_row)) {
                    encoding.decode(&bytes[first_byte..], &mut row[..width]);
                }
            }
            let brick = UVec3::new(x, y, z);
            let blame = |error| blame_file(error, format_args!("in the 8x8x8 voxels from {}", brick * BRICK));
            builder.set(brick, &mut values).map_err(blame)?;
        }
    }
    Ok(builder.finish().with_transform(to_file))
}

/// A file whose voxels fill the box between two corners.
pub fn encode(size: UVec3, corners: [DVec3; 2], channels: u32, values: &[f32]) -> Vec<u8> {
    let mut bytes = b"VOL\x03".to_vec();
    bytes.extend([1, size.x, size.y, size.z, channels].map(u32::to_le_bytes).as_flattened());
    let corners = corners.map(|corner| corner.as_vec3().to_array());
    bytes.extend(corners.as_flattened().iter().chain(values).flat_map(|value| value.to_le_bytes()));
    bytes
}
