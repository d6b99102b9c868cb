//! From the alphas of microfacets to our keys.

use super::value::Table;

/// Gives a metal the `roughness` and `anisotropy` that have these alphas along its first and second texture coordinates.
pub fn set_alphas(material: &mut Table, [alpha_u, alpha_v]: [f64; 2]) {
    let least = alpha_u.min(alpha_v).clamp(0.0, 1.0);
    let most = alpha_u.max(alpha_v).clamp(0.0, 1.0);
    material.set("roughness", least.sqrt());
    if most > least {
        material.set("anisotropy", ((most - least) / (1.0 - least)).sqrt());
        if alpha_v > alpha_u {
            material.set("anisotropy_rotation", 90.0);
        }
    }
}
