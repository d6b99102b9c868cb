//! Tests of the real binary, a module per topic. They share one executable, which keeps linking short.

mod accelerators;
mod cast;
mod compare;
mod drawing;
mod long_renders;
mod meshes;
mod models;
mod outputs;
mod quick_loop;
mod regression;
mod render;
mod render_cases;
mod render_job;
mod scene_files;
mod stored_data;
mod studio;
mod support;
mod wild_scenes;
