//! The files that the flags name for each scene.

use super::arguments::Arguments;
use crate::cli::stats;
use raywright::formats::{check_checkpoint_writable, check_distinct, check_no_link, check_not_input};
use raywright::jobs::outputs;
use raywright::{Error, Result};
use std::path::{Path, PathBuf};

/// The files that one scene gives.
#[derive(Clone)]
pub struct Targets {
    /// What `{name}` stands for.
    pub name: PathBuf,
    /// At least one picture, or a shard's part.
    pub outputs: Vec<PathBuf>,
    pub checkpoint: Option<PathBuf>,
    pub stats: Option<PathBuf>,
}

impl Targets {
    /// Names and checks the files of every scene, as far as that can be done without loading any.
    pub fn of_each_scene(arguments: &Arguments) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        let mut files = Vec::new();
        for name in outputs::scene_names(&arguments.scenes) {
            let targets = Self::named(arguments, &name)?;
            targets.check(arguments)?;
            // A part is a checkpoint too, so one file may serve as both.
            if arguments.long.shard.is_none() || targets.checkpoint.as_ref() != targets.outputs.first() {
                files.extend_from_slice(&targets.outputs);
            }
            files.extend(targets.checkpoint.clone());
            files.extend(targets.stats.clone());
            all.push(targets);
        }
        let advice = if all.len() > 1 { ", with {name} in it for each scene's name" } else { "" };
        check_distinct(&files).map_err(|error| error.reworded(|message| format!("{message}{advice}")))?;
        Ok(all)
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.outputs.iter().chain(&self.checkpoint).chain(&self.stats)
    }

    /// The outputs as they were typed, or as the default would be.
    pub fn patterns(&self, arguments: &Arguments) -> Vec<PathBuf> {
        if arguments.output.is_empty() {
            vec![outputs::without_name(&self.outputs[0], &self.name)]
        } else {
            arguments.output.clone()
        }
    }

    /// The files of a data set, which has a folder to itself because the names of its JSON files are fixed.
    pub fn for_views(&self, arguments: &Arguments) -> Result<Self> {
        let mut targets = self.clone();
        let has_fixed_name =
            |stats: &&PathBuf| ["transforms.json", "cameras.json", "ids.json"].iter().any(|name| stats.ends_with(name));
        if let Some(stats) = self.stats.as_ref().filter(has_fixed_name) {
            return Err(Error::file(stats, "is a name that a data set needs; give --stats another"));
        }
        let is_shared = |typed: &PathBuf| outputs::with_name(typed, &self.name).parent() == typed.parent();
        if arguments.output.is_empty() {
            targets.outputs[0] = outputs::default_views_output(&self.name);
            check_no_link(&targets.outputs[0], Path::new(""))?;
        } else if arguments.scenes.len() > 1 && arguments.output.iter().any(is_shared) {
            return Err(Error::new("the views of each scene need a folder of their own, as in -o '{name}/###.png'"));
        }
        Ok(targets)
    }

    /// Keeps clear of the files that are read: a default name gives way, and one that was asked for is refused.
    pub fn avoiding(&self, inputs: &[PathBuf], arguments: &Arguments) -> Result<Self> {
        let mut targets = self.clone();
        if arguments.output.is_empty() && arguments.long.shard.is_none() {
            targets.outputs[0] = outputs::avoiding_inputs(&self.outputs[0], inputs);
        }
        for path in targets.files() {
            check_not_input(path, inputs)?;
        }
        Ok(targets)
    }

    fn named(arguments: &Arguments, name: &Path) -> Result<Self> {
        let filled = |pattern: &PathBuf| {
            let path = outputs::with_name(pattern, name);
            check_no_link(&path, pattern).map(|()| path)
        };
        let mut outputs = arguments.output.iter().map(filled).collect::<Result<Vec<_>>>()?;
        if outputs.is_empty() {
            let default = outputs::default_output(name, arguments.long.shard);
            if arguments.long.shard.is_some() {
                check_no_link(&default, Path::new(""))?;
            }
            outputs.push(if default.is_symlink() { outputs::avoiding_inputs(&default, &[]) } else { default });
        }
        let checkpoint = arguments.long.checkpoint.as_ref().map(filled).transpose()?;
        let stats = arguments.stats.as_ref().map(filled).transpose()?;
        Ok(Self { name: name.to_owned(), outputs, checkpoint, stats })
    }

    /// A data set makes its folder, and only loading a scene tells if it is one. The job checks the pictures then.
    fn may_get_a_folder(&self, arguments: &Arguments) -> bool {
        let is_numbered = |path: &Path| arguments.views.is_some() || path.to_string_lossy().contains('#');
        let lacks_folder = |path: &Path| !path.with_file_name(".").exists();
        self.outputs.iter().any(|path| is_numbered(path) && lacks_folder(path))
    }

    fn check(&self, arguments: &Arguments) -> Result<()> {
        match arguments.long.shard {
            Some(_) => outputs::check_part(&self.outputs)?,
            None if self.may_get_a_folder(arguments) => {}
            None => outputs::check_pictures(&self.outputs, arguments.picture.finish.layers)?,
        }
        if let Some(path) = &self.checkpoint {
            check_checkpoint_writable(path)?;
        }
        if let Some(path) = &self.stats {
            stats::check_output(path)?;
        }
        Ok(())
    }
}
