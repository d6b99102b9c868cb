//! From linear colours in other primaries to Rec. 709.

use glam::{DMat3, DVec2, DVec3, Mat3, Vec3, dvec2};

/// Chromaticities that are closer than this differ only by rounding.
const TOLERANCE: f64 = 1e-3;
pub const D65: DVec2 = dvec2(0.3127, 0.3290);
const ACES_WHITE: DVec2 = dvec2(0.32168, 0.33767);
const EQUAL_ENERGY: DVec2 = DVec2::splat(1.0 / 3.0);
/// From CIE XYZ to the cone responses in which Bradford's method adapts white.
const BRADFORD: DMat3 =
    DMat3::from_cols_array(&[0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296]);

/// A linear colour space, by CIE xy chromaticities.
#[derive(Clone, Copy)]
pub struct ColorSpace {
    /// Red, green and blue.
    pub primaries: [DVec2; 3],
    /// The colour of equal red, green and blue.
    pub white: DVec2,
}

impl ColorSpace {
    pub const REC_709: Self = Self::new([0.64, 0.33, 0.30, 0.60, 0.15, 0.06], D65);
    pub const XYZ: Self = Self::new([1.0, 0.0, 0.0, 1.0, 0.0, 0.0], EQUAL_ENERGY);

    pub const fn new(xy: [f64; 6], white: DVec2) -> Self {
        Self { primaries: [dvec2(xy[0], xy[1]), dvec2(xy[2], xy[3]), dvec2(xy[4], xy[5])], white }
    }

    /// The space that the Color Interop Forum calls by this name.
    pub fn of_interop_id(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"lin_ap0_scene" => Self::new([0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077], ACES_WHITE),
            b"lin_ap1_scene" => Self::new([0.713, 0.293, 0.165, 0.83, 0.128, 0.044], ACES_WHITE),
            b"lin_rec2020_scene" => Self::new([0.708, 0.292, 0.17, 0.797, 0.131, 0.046], D65),
            b"lin_p3d65_scene" => Self::new([0.68, 0.32, 0.265, 0.69, 0.15, 0.06], D65),
            b"lin_adobergb_scene" => Self::new([0.64, 0.33, 0.21, 0.71, 0.15, 0.06], D65),
            _ => return None,
        })
    }

    /// Some programs write zeros for primaries that they do not know.
    pub fn is_usable(self) -> bool {
        let determinant = self.to_xyz().determinant();
        self.white.y > 0.0 && determinant.is_finite() && determinant.abs() > 1e-6
    }

    pub fn has_primaries_of(self, other: Self) -> bool {
        (0..3).all(|primary| self.primaries[primary].abs_diff_eq(other.primaries[primary], TOLERANCE))
    }

    /// How much each channel adds to luminance.
    pub fn luminance_weights(self) -> Vec3 {
        self.to_xyz().row(1).as_vec3()
    }

    /// The matrix to Rec. 709 under which the chromaticity `neutral` becomes grey.
    pub fn to_rec_709(self, neutral: DVec2) -> Mat3 {
        let has_same_white = self.white.abs_diff_eq(D65, TOLERANCE) && neutral.abs_diff_eq(D65, TOLERANCE);
        if has_same_white && self.has_primaries_of(Self::REC_709) {
            return Mat3::IDENTITY;
        }
        let gains = (BRADFORD * unit_luminance(D65)) / (BRADFORD * unit_luminance(neutral));
        let adaptation = BRADFORD.inverse() * DMat3::from_diagonal(gains) * BRADFORD;
        (Self::REC_709.to_xyz().inverse() * adaptation * self.to_xyz()).as_mat3()
    }

    fn to_xyz(self) -> DMat3 {
        let [red, green, blue] = self.primaries.map(with_z);
        let unscaled = DMat3::from_cols(red, green, blue);
        unscaled * DMat3::from_diagonal(unscaled.inverse() * unit_luminance(self.white))
    }
}

fn with_z(chromaticity: DVec2) -> DVec3 {
    chromaticity.extend(1.0 - chromaticity.x - chromaticity.y)
}

fn unit_luminance(chromaticity: DVec2) -> DVec3 {
    with_z(chromaticity) / chromaticity.y
}

/// Multiplies the first three values of each pixel by a matrix. Colours that Rec. 709 cannot hold are clipped.
pub fn convert_colors(values: &mut [f32], channels: usize, matrix: Mat3) {
    if matrix == Mat3::IDENTITY {
        return;
    }
    for pixel in values.chunks_exact_mut(channels) {
        clip_negative(matrix * Vec3::from_slice(pixel)).write_to_slice(pixel);
    }
}

/// Unlike `max`, it keeps NaN, which is reported later.
pub fn clip_negative(color: Vec3) -> Vec3 {
    Vec3::select(color.cmplt(Vec3::ZERO), Vec3::ZERO, color)
}
