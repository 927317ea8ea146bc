//! Laws about scenes and figures: moving the whole world, moving one thing in it, and calling again.

mod again;
mod scene_variables;
mod single;
mod world;

use super::law_builder::LawBuilder;
use scene_variables::SceneVariables;

pub fn propose(builder: &LawBuilder) {
    let variables = SceneVariables::new(builder);
    if !variables.outputs.is_empty() {
        world::propose(&variables);
        single::propose(&variables);
        again::propose(&variables);
    }
}
