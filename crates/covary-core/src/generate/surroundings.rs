//! Draws the real surfaces round a camera: floors, tables and walls, whose edges are often in view.

use super::draw::Drawer;
use crate::space::{Figure, Rotation, data, vector_of};
use crate::value::{Text, Value};

/// A centre, a pitch and a yaw, and the least and the greatest length of a side.
type Layout = ([f64; 3], [f64; 2], [f64; 2]);

impl Drawer<'_> {
    /// `drawn` may hold the camera's pose.
    pub(super) fn planes(&mut self, class: &Text, drawn: &[(Value, Value)]) -> Option<Value> {
        let catalog = self.world.catalog;
        let params = &catalog.targets[catalog.function(class)?].params;
        let classes: Vec<Text> = params.iter().filter_map(|param| param.ty.class().map(Text::from)).collect();
        let [point, turn, extent] = &classes[..] else { return None };
        let part =
            |path: &str| drawn.iter().find(|(own, _)| own.as_str() == Some(path)).map(|(_, value)| value);
        let eye = part("camera.transform.position").and_then(|own| Figure::coordinates(own)?.try_into().ok());
        let facing = part("camera.transform.rotation").and_then(Figure::rotation);
        let ahead = facing.unwrap_or(Rotation::euler([40.0, 0.0, 0.0])).apply([0.0, 0.0, 1.0]);
        let layouts = self.layouts(eye.unwrap_or([0.0, 1.4, 0.0]), ahead);
        let surface = |(centre, [pitch, yaw], [least, most]): Layout| {
            let size = vector_of(extent, [self.uniform(least, most), self.uniform(least, most)]);
            let centre = vector_of(point, centre.map(|x| (x * 1e5).round() / 1e5));
            data(class, vec![centre, Figure::euler(turn, [pitch, yaw, 0.0]), size])
        };
        Some(Value::list(Vec::from_iter(layouts.into_iter().map(surface))))
    }

    fn layouts(&mut self, eye: [f64; 3], ahead: [f64; 3]) -> Vec<Layout> {
        let mut all = Vec::new();
        if self.rng.percent(6) {
            return all;
        }
        let floor = self.uniform(-0.5, 0.3);
        if self.rng.percent(85) {
            let sides = if self.rng.percent(55) { [4.0, 10.0] } else { [0.8, 3.0] };
            all.push(self.level(eye, ahead, floor, sides));
        }
        if self.rng.percent(25) {
            let top = floor + self.uniform(0.3, 0.55);
            all.push(self.level(eye, ahead, top, [0.4, 1.3]));
        }
        if all.is_empty() || self.rng.percent(if ahead[1] > -0.25 { 60 } else { 15 }) {
            let yaw = ahead[0].atan2(ahead[2]).to_degrees() + self.uniform(-40.0, 40.0);
            let (away, (sin, cos)) = (self.uniform(1.5, 3.5), yaw.to_radians().sin_cos());
            let centre =
                [eye[0] + away * sin, eye[1] + away * ahead[1].clamp(-0.3, 0.8), eye[2] + away * cos];
            all.push((centre, [-90.0, (yaw * 1e3).round() / 1e3], [1.0, 5.0]));
        }
        all
    }

    /// A level surface, near where the camera looks if it looks down.
    fn level(&mut self, eye: [f64; 3], ahead: [f64; 3], height: f64, sides: [f64; 2]) -> Layout {
        let way = ((height - eye[1]) / ahead[1].min(-0.3)).abs();
        let [x, z] = [0, 2].map(|axis| eye[axis] + way * ahead[axis] + self.uniform(-0.3, 0.3));
        ([x, height, z], [0.0, self.uniform(-180.0, 180.0)], sides)
    }
}
