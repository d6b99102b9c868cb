//! Tests of the real binary, a module per topic. They share one executable, which keeps linking short.

mod accelerators;
mod cast;
mod compare;
mod data_sets;
mod drawing;
mod long_renders;
mod meshes;
mod mitsuba;
#[cfg(unix)]
mod model_access;
mod model_materials;
mod models;
mod outputs;
mod pbrt;
mod quick_loop;
mod regression;
mod render;
mod render_cases;
mod render_job;
#[cfg(unix)]
mod safety;
mod scene_files;
#[cfg(unix)]
mod slurm;
mod stored_data;
mod studio;
mod support;
mod wild_scenes;
