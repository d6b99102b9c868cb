//! The glasses and metals that pbrt knows by name.

use glam::DVec3;

/// Each glass's name, its index at the d line, and its Abbe number.
const GLASSES: [(&str, f64, f64); 7] = [
    ("glass-BK7", 1.5168, 64.2),
    ("glass-BAF10", 1.6700, 47.1),
    ("glass-FK51A", 1.4866, 84.5),
    ("glass-LASF9", 1.8503, 32.2),
    ("glass-F5", 1.6727, 32.2),
    ("glass-F10", 1.7283, 28.5),
    ("glass-F11", 1.7847, 25.7),
];

/// Each metal's symbol, and the colours of its `eta` and `k`, for a scene that uses one without the other.
const METALS: [(&str, [f64; 3], [f64; 3]); 7] = [
    ("Ag", [0.128, 0.124, 0.151], [4.065, 3.286, 2.392]),
    ("Al", [1.407, 0.927, 0.584], [7.74, 6.603, 5.36]),
    ("Au", [0.08, 0.405, 1.561], [3.39, 2.504, 1.771]),
    ("Cu", [0.104, 0.978, 1.205], [3.273, 2.592, 2.369]),
    ("CuZn", [0.418, 0.52, 1.123], [3.668, 2.681, 1.771]),
    ("MgO", [1.734, 1.741, 1.754], [0.0; 3]),
    ("TiO2", [2.86, 2.956, 3.186], [0.0; 3]),
];

/// The colour of a glass's index, or of a part of a metal's.
pub fn named_index(name: &str) -> Option<DVec3> {
    let Some(rest) = name.strip_prefix("metal-") else { return Some(DVec3::splat(named_glass(name)?.ior)) };
    let (symbol, part) = rest.split_once('-')?;
    let &(_, eta, k) = METALS.iter().find(|(known, ..)| *known == symbol)?;
    match part {
        "eta" => Some(eta.into()),
        "k" => Some(k.into()),
        _ => None,
    }
}

/// The index of a dielectric.
#[derive(Clone, Copy)]
pub struct Refraction {
    pub ior: f64,
    /// 20 over the Abbe number.
    pub dispersion: f64,
}

pub fn named_glass(name: &str) -> Option<Refraction> {
    GLASSES.iter().find(|(known, ..)| *known == name).map(|&(_, ior, abbe)| Refraction { ior, dispersion: 20.0 / abbe })
}
