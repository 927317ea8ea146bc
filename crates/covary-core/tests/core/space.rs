use covary_core::space::{Figure, Motion, Rotation, data, gap, scene, vector_of};
use covary_core::value::{Call, Callee, Object, Snapshot, Value, Want};

use crate::properties::config;
use proptest::prelude::*;

fn triple(reach: f64) -> impl Strategy<Value = [f64; 3]> {
    [-reach..reach, -reach..reach, -reach..reach]
}

fn pose(position: [f64; 3], angles: [f64; 3]) -> Value {
    data(
        &"Pose".into(),
        vec![vector_of(&"Vector3".into(), position), Figure::euler(&"Quaternion".into(), angles)],
    )
}

fn is_near(a: [f64; 3], b: [f64; 3]) -> bool {
    a.iter().zip(b).all(|(x, y)| (x - y).abs() < 1e-9)
}

#[test]
fn euler_angles_are_left_handed_and_apply_z_then_x_then_y() {
    assert!(is_near(Rotation::euler([0.0, 90.0, 0.0]).apply([0.0, 0.0, 1.0]), [1.0, 0.0, 0.0]));
    assert!(is_near(Rotation::euler([90.0, 0.0, 0.0]).apply([0.0, 0.0, 1.0]), [0.0, -1.0, 0.0]));
    // Right goes up, then forward, then right again.
    assert!(is_near(Rotation::euler([90.0, 90.0, 90.0]).apply([1.0, 0.0, 0.0]), [1.0, 0.0, 0.0]));
}

/// The scene after a call that a worker said had changed these parts.
fn after(before: &Value, changes: &[(&str, i32)]) -> Value {
    let call =
        Call::new(Callee::Method("Update".into()), vec![before.clone()]).wanting(Want::Argument(0, None));
    let fields = changes.iter().map(|(path, n)| ((*path).into(), Value::int(*n))).collect();
    let state = Some(Snapshot { fields, ..Snapshot::default() });
    Value::Object(Object { class: "C".into(), recipe: call.into(), path: vec![], state }.into())
}

#[test]
fn a_part_is_read_from_the_last_snapshot_or_the_description_and_never_from_one_between() {
    let described = [("this.a", 1), ("this.b", 2)].map(|(path, n)| (Value::str(path), Value::int(n)));
    let first = after(&scene::describe(&"C".into(), described.into()), &[("this.a", 10), ("this.c", 30)]);
    let second = after(&first, &[("this.b", 20)]);
    let read = |whole: &Value| ["this.a", "this.b", "this.c"].map(|path| scene::part(whole, path)?.as_i64());
    assert_eq!(read(&first), [Some(10), Some(2), Some(30)]);
    assert_eq!(read(&second), [Some(1), Some(20), None]);
    assert_eq!(
        read(&scene::with_part(&first, "this.b", Value::int(5)).unwrap()),
        [Some(10), Some(5), Some(30)]
    );
    // A setter that is no part's may have changed anything.
    assert_eq!(read(&scene::with_part(&first, "this.other", Value::int(5)).unwrap()), [None; 3]);
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn rotations_compose_and_keep_lengths(a in triple(180.0), b in triple(180.0), point in triple(10.0)) {
        let (a, b) = (Rotation::euler(a), Rotation::euler(b));
        prop_assert!(is_near(a.after(b).apply(point), a.apply(b.apply(point))));
        let square = |point: [f64; 3]| point.iter().map(|x| x * x).sum::<f64>();
        prop_assert!((square(a.apply(point)) - square(point)).abs() < 1e-9);
    }

    #[test]
    fn turning_a_moved_pose_is_moving_a_turned_one(at in triple(5.0), angles in triple(180.0), by in triple(5.0), turn in triple(180.0)) {
        let (pose, turn) = (pose(at, angles), Rotation::euler(turn));
        let one = Motion::Rotate(turn).apply(&Motion::Translate(&by).apply(&pose).unwrap()).unwrap();
        let other = Motion::Translate(&turn.apply(by)).apply(&Motion::Rotate(turn).apply(&pose).unwrap()).unwrap();
        prop_assert!(gap(&one, &other).unwrap() < 1e-9);
    }

    #[test]
    fn a_whole_turn_more_is_the_same_rotation(at in triple(5.0), [x, y, z] in triple(180.0)) {
        prop_assert!(gap(&pose(at, [x, y, z]), &pose(at, [x, y + 360.0, z])).unwrap() < 1e-9);
        prop_assert!(gap(&pose(at, [x, y, z]), &pose(at, [x, y + 2.0, z])).unwrap() > 1e-3);
    }
}

#[test]
fn a_rotation_is_negated_only_if_it_faces_away() {
    let own = covary_core::space::Rotation([0.0, 0.6, 0.0, 0.8]);
    let last = |other| own.facing(covary_core::space::Rotation(other)).0[3];
    assert_eq!(
        [[0.0, 0.0, 0.0, -1.0], [0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 0.0]].map(last),
        [-0.8, 0.8, 0.8]
    );
}
