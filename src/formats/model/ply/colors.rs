//! The colours of vertices, faces and materials.

use super::body::PlyRecord;
use super::header::{PlyElement, ScalarType};
use crate::picture::color::linear_to_srgb;
use glam::{DVec3, Vec4};

const COLOR_NAMES: [[&str; 3]; 4] =
    [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"], MITSUBAS_NAMES];
/// Unlike the others, these hold linear values.
const MITSUBAS_NAMES: [&str; 3] = ["color_0", "color_1", "color_2"];

/// Where an element has its colour, and of what type.
pub struct ColorProperties {
    channels: [usize; 3],
    value_type: ScalarType,
    is_linear: bool,
}

impl ColorProperties {
    pub fn find(element: &PlyElement) -> Option<Self> {
        let channels = element.find_all(&COLOR_NAMES)?;
        let is_linear = element.find_all(&[MITSUBAS_NAMES]) == Some(channels);
        Some(Self { channels, value_type: element.properties[channels[0]].value_type, is_linear })
    }

    /// The numbers as they are stored.
    #[inline]
    pub fn read(&self, record: &PlyRecord) -> Vec4 {
        DVec3::from(record.scalars(self.channels)).as_vec3().extend(1.0)
    }

    /// Makes them sRGB with a white of 1. Integers of wider types often hold only 8 bits.
    pub fn normalize(&self, colors: &mut [Vec4]) {
        let white = match self.value_type {
            ScalarType::F16 | ScalarType::F32 | ScalarType::F64 if self.is_linear => {
                return colors.iter_mut().for_each(|color| *color = color.map(linear_to_srgb));
            }
            ScalarType::F16 | ScalarType::F32 | ScalarType::F64 | ScalarType::Unknown => return,
            ScalarType::I8 | ScalarType::U8 => 255.0,
            _ if colors.iter().any(|color| color.max_element() > 255.0) => 65535.0,
            _ => 255.0,
        };
        for color in colors {
            let mut codes = color.truncate();
            // Some programs say `char` for `uchar`.
            if self.value_type == ScalarType::I8 {
                codes = codes.map(|code| if code < 0.0 { code + 256.0 } else { code });
            }
            *color = (codes / white).extend(1.0);
        }
    }
}
