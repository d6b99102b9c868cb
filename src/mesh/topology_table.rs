//! A mesh's topology as text.

use super::Topology;
use std::fmt;

impl fmt::Display for Topology {
    /// A table, with a line for each fact.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { offenders, bytes, .. } = self;
        let genus = match self.genus {
            Some(genus) => genus.to_string(),
            None => "none: not an orientable manifold".to_owned(),
        };
        let volume = match self.volume {
            Some(volume) => significant(volume),
            None => "none: it has no inside".to_owned(),
        };
        let rows = [
            ("vertices", self.vertices.to_string()),
            ("edges", self.edges.to_string()),
            ("faces", self.faces.to_string()),
            ("components", self.components.to_string()),
            ("Euler characteristic", self.euler.to_string()),
            ("genus", genus),
            ("closed", yes_or_no(self.closed)),
            ("orientable", yes_or_no(self.orientable)),
            ("volume", volume),
            ("boundary loops", self.boundary_loops.to_string()),
            ("boundary edges", listed(self.boundary_edges, &offenders.boundary_edges, edge)),
            ("non-manifold edges", listed(self.non_manifold_edges, &offenders.non_manifold_edges, edge)),
            ("non-manifold vertices", listed(self.non_manifold_vertices, &offenders.non_manifold_vertices, point)),
            ("misoriented edges", listed(self.misoriented_edges, &offenders.misoriented_edges, edge)),
            ("as loose triangles", format!("{} bytes", bytes.loose_triangles)),
            ("as indexed mesh", format!("{} bytes", bytes.indexed)),
            ("as triangle-neighbour", format!("{} bytes", bytes.triangle_neighbor)),
            ("as winged-edge", format!("{} bytes", bytes.winged_edge)),
            ("as half-edge", format!("{} bytes", bytes.half_edge)),
        ];
        let lines = rows.map(|(name, value)| format!("{name:<23}{value}"));
        f.write_str(&lines.join("\n"))
    }
}

fn yes_or_no(fact: bool) -> String {
    String::from(if fact { "yes" } else { "no" })
}

/// A count, and below it a line for each example.
fn listed<T>(count: usize, examples: &[T], describe: fn(&T) -> String) -> String {
    let mut text = count.to_string();
    for example in examples {
        text += "\n  at ";
        text += &describe(example);
    }
    text
}

fn edge([from, to]: &[[f64; 3]; 2]) -> String {
    format!("{} to {}", point(from), point(to))
}

fn point(point: &[f64; 3]) -> String {
    format!("({})", point.map(significant).join(", "))
}

/// A number to the seven digits that positions hold.
fn significant(number: f64) -> String {
    let rounded: f64 = format!("{number:.6e}").parse().unwrap_or(number);
    rounded.to_string()
}
