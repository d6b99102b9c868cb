//! What the vertex colours of each material hold, which decides how they combine with its `Kd`.

use crate::formats::model::vertices::is_grey;
use crate::mesh::Mesh;
use glam::Vec3;

#[derive(Clone, Copy, PartialEq)]
pub enum VertexColors {
    Absent,
    /// An sRGB value from 0 to 1.
    OneGrey(f32),
    Greys,
    Hues,
}

impl VertexColors {
    /// For each slot of a mesh whose colours are still as the file has them.
    pub fn of_slots(mesh: &Mesh, slot_count: usize) -> Vec<Self> {
        let mut slots = vec![Self::Absent; slot_count];
        let mut undecided = if mesh.colors.is_empty() { 0 } else { slot_count };
        for (triangle, corners) in mesh.triangles.iter().enumerate() {
            if undecided == 0 {
                break;
            }
            let found = &mut slots[mesh.slot(triangle)];
            if *found != Self::Hues {
                for &vertex in corners {
                    *found = found.with(mesh.colors[vertex as usize].truncate());
                }
                undecided -= usize::from(*found == Self::Hues);
            }
        }
        slots
    }

    fn with(self, stored: Vec3) -> Self {
        let color = if stored.max_element() >= 2.0 { stored / 255.0 } else { stored };
        match self {
            _ if color.is_nan() => self,
            _ if !is_grey(color) => Self::Hues,
            Self::Absent => Self::OneGrey(color.x),
            Self::OneGrey(grey) if grey != color.x => Self::Greys,
            _ => self,
        }
    }
}
