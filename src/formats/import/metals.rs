//! The conductors that pbrt and Mitsuba know by their chemical symbols.

use super::value::{Table, table};

/// Those that our format has a name for.
const BUILT_IN: [(&str, &str); 10] = [
    ("Ag", "silver"),
    ("Al", "aluminium"),
    ("Au", "gold"),
    ("Cr", "chromium"),
    ("Cu", "copper"),
    ("Hg", "mercury"),
    ("Ir", "iridium"),
    ("Rh", "rhodium"),
    ("Ta", "tantalum"),
    ("W", "tungsten"),
];

/// The symbol, `eta` and `k` of the others, worked out from the measured spectra that those renderers come with.
/// `eta` is the spectrum's colour in daylight, and `k` is fitted so that the colour head on is right.
const OTHERS: [(&str, [f64; 3], [f64; 3]); 31] = [
    ("AlAs", [2.963, 3.395, 2.608], [0.901, 0.0, 2.423]),
    ("AlSb", [3.877, 4.287, 5.045], [0.316, 0.0, 1.445]),
    ("Be", [3.485, 3.356, 3.072], [3.183, 3.174, 3.156]),
    ("CsI", [1.779, 1.796, 1.827], [0.0, 0.0, 0.0]),
    ("Cu2O", [2.939, 3.11, 3.034], [0.122, 0.171, 0.649]),
    ("CuO", [2.703, 2.581, 2.437], [0.407, 0.6, 0.785]),
    ("CuZn", [0.418, 0.52, 1.123], [4.064, 2.659, 1.81]),
    ("HgTe", [4.01, 3.403, 2.951], [1.36, 1.648, 1.895]),
    ("K", [0.054, 0.049, 0.042], [1.777, 1.424, 1.02]),
    ("Li", [0.221, 0.207, 0.241], [3.0, 2.448, 1.866]),
    ("MgO", [1.734, 1.741, 1.754], [0.0, 0.0, 0.0]),
    ("Mo", [3.733, 3.713, 3.065], [3.379, 3.616, 3.466]),
    ("Na", [0.049, 0.059, 0.068], [2.734, 2.234, 1.767]),
    ("Nb", [2.837, 2.94, 2.645], [2.854, 2.886, 2.843]),
    ("Ni", [1.979, 1.754, 1.617], [3.79, 3.216, 2.606]),
    ("Se", [3.422, 2.995, 3.095], [0.671, 0.667, 0.566]),
    ("Se-e", [4.818, 4.386, 4.49], [0.719, 1.152, 1.689]),
    ("SiC", [2.63, 2.664, 2.725], [0.0, 0.0, 0.0]),
    ("SnTe", [3.889, 2.078, 1.434], [0.0, 0.0, 0.0]),
    ("Te", [6.262, 4.71, 2.956], [2.416, 3.703, 3.578]),
    ("Te-e", [6.377, 4.513, 2.662], [4.456, 5.203, 4.368]),
    ("ThF4", [1.519, 1.521, 1.526], [0.0, 0.0, 0.0]),
    ("TiC", [3.076, 2.992, 2.846], [2.731, 2.479, 2.392]),
    ("TiN", [1.378, 1.215, 1.503], [2.935, 2.029, 1.253]),
    ("TiO2", [2.86, 2.956, 3.186], [0.002, 0.034, 0.022]),
    ("TiO2-e", [2.571, 2.652, 2.833], [0.005, 0.024, 0.014]),
    ("V", [3.549, 3.699, 3.062], [2.888, 3.042, 3.415]),
    ("VC", [3.046, 2.902, 2.789], [2.569, 2.317, 2.164]),
    ("VN", [2.389, 2.234, 2.136], [2.555, 2.166, 1.792]),
    ("a-C", [2.453, 2.347, 2.171], [0.723, 0.843, 0.894]),
    ("d-C", [2.411, 2.424, 2.449], [0.0, 0.0, 0.0]),
];

/// The keys of a metal: `metal`, or `eta` and `k`. Mitsuba's second measurements, which end in `_palik`, count as the
/// first.
pub fn named(symbol: &str) -> Option<Table> {
    let symbol = symbol.strip_suffix("_palik").unwrap_or(symbol);
    if let Some(&(_, name)) = BUILT_IN.iter().find(|(known, _)| *known == symbol) {
        return Some(table! { "metal" => name });
    }
    OTHERS.iter().find(|(known, ..)| *known == symbol).map(|&(_, eta, k)| table! { "eta" => eta, "k" => k })
}
