//! Laws about scenes and figures: moving the whole world, moving one thing in it, and calling again; and what
//! users expect of whatever is placed, moved or measured.

mod again;
mod axes;
mod frame_rate;
mod measuring;
mod placing;
mod scene_variables;
mod single;
mod spaces;
mod world;

use super::law_builder::LawBuilder;
use scene_variables::SceneVariables;

pub fn propose(builder: &LawBuilder) {
    let variables = SceneVariables::new(builder);
    if !variables.outputs.is_empty() {
        world::propose(&variables);
        single::propose(&variables);
        again::propose(&variables);
        axes::propose(&variables);
        measuring::propose(&variables);
    }
    if variables.has_scene() {
        placing::propose(&variables);
        spaces::propose(&variables);
        frame_rate::propose(&variables);
    }
}
