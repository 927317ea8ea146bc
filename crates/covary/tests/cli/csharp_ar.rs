//! What AR code is expected to do, in worlds and hierarchies like the real ones.

use serde_json::Value as Json;

use crate::support::{Project, Ran, copy, repository};

fn suspects(ran: &Ran) -> Vec<(&str, &str)> {
    let all = ran.section("candidates").iter().filter(|own| own["status"] == "suspect");
    all.map(|own| (own["target"].as_str().unwrap(), own["name"].as_str().unwrap())).collect()
}

#[test]
fn the_example_is_pinned_and_has_no_suspect_until_faults_are_planted() {
    let project = Project::csharp(&[]);
    copy(&repository().join("examples/ar-room"), &project.folder);
    std::fs::remove_dir_all(project.folder.join("covary-relations")).unwrap();
    let ran = project.run("discover --json").exits(0);
    assert_eq!(suspects(&ran), []);
    let names = Vec::from_iter(ran.section("relations").iter().map(|own| own["name"].as_str().unwrap()));
    for name in [
        "the new object is on the surface under the touch",
        "label's text is the distance between start and end in centimetres",
        "marker's activeSelf tells whether a surface is under the middle of the screen",
        "its rotation points, level, from the camera to it",
    ] {
        assert!(names.contains(&name), "{name} in {names:#?}");
    }

    std::fs::remove_dir_all(project.folder.join("covary-relations")).unwrap();
    let faults = std::fs::read_to_string(repository().join("bench/ar_faults.json")).unwrap();
    for fault in serde_json::from_str::<Vec<Json>>(&faults).unwrap() {
        let [file, old, new] = ["file", "old", "new"].map(|key| fault[key].as_str().unwrap());
        project.write(file, project.read(file).replace(old, new));
    }
    let ran = project.run("discover --json").exits(0);
    ran.fits_schema();
    for suspect in [
        ("Dragger.MoveTo", "its position stays within a plane"),
        ("Spawner.Update", "touching an object places no second one"),
        ("Spawner.Update", "the new object does not lean when the device tilts"),
        ("Label.ApparentSize", "twice as far away, the result is about half"),
        ("Turntable.Update", "how fast its rotation changes does not depend on the frame rate"),
        ("Follower.LateUpdate", "how fast its position changes does not depend on the frame rate"),
        ("Reticle.Update", "its ray goes through a pixel of the screen"),
        ("Ruler.Mark", "end's position does not mix the world's space with a parent's"),
        ("Pincher.Update", "it lets no ArgumentException escape"),
    ] {
        assert!(suspects(&ran).contains(&suspect), "{suspect:?} in {:#?}", suspects(&ran));
    }
}

#[test]
fn worlds_have_misses_and_both_kinds_of_device_and_touches_cover_the_screen() {
    let gaze = "using System.Collections.Generic; using UnityEngine; using UnityEngine.XR.ARFoundation; using UnityEngine.XR.ARSubsystems;
public class Gaze : MonoBehaviour {
  public ARRaycastManager rays;
  public bool Sees(Vector2 position, out Pose where) {
    var found = new List<ARRaycastHit>();
    where = rays.Raycast(position, found, TrackableType.PlaneWithinPolygon) ? found[0].pose : Pose.identity;
    return found.Count > 0;
  }
  int Tracks(int n) => ARSession.state == ARSessionState.SessionTracking ? n : 0;
  bool IsCoin(Collider other) => other.CompareTag(\"Coin\");
}";
    let laws = [
        "put(s, 'camera.transform.rotation', Quaternion.Euler(0, 40, 0) * s.camera.transform.rotation).Sees(position)[0] == s.Sees(position)[0]",
        "accepts(s.Sees(position)) and position.y < 1850",
        "len(s.planes) != 1 or s.Sees(position)[1].rotation in [Quaternion.identity, s.planes[0].rotation]",
        "s.Tracks(n) == n",
        "s.IsCoin(other) == False",
    ];
    let ran = Project::unity(&[("Gaze.cs", gaze)]).laws("Gaze", &laws).run("check --json").exits(1);
    for law in laws {
        let own = ran.relation(law);
        assert!(own["status"] == "violated" && own["trials"]["consistent"] != 0, "{own}");
    }
}

#[test]
fn the_project_s_scene_gives_parents_children_tags_and_prefabs() {
    let script = |name: &str| {
        format!(
            "using UnityEngine;\npublic class {name} : MonoBehaviour {{\n  public Transform hand; public GameObject gift;\n  \
             void Follow() {{ transform.localPosition = Camera.main.transform.position + Vector3.up; }}\n  \
             string Tell(int n) => $\"{{tag}} {{gameObject.layer}} {{transform.childCount}} {{hand.parent == transform}} {{gift.scene.IsValid()}}\";\n  \
             void Open() {{ if (gift.scene.IsValid()) return;\n    transform.position += Vector3.up; }}\n  \
             void Shut(ARRaycastManager rays) {{ if (tag != \"\") return;\n    transform.position -= Vector3.up; }}\n}}\n"
        )
        .replace("ARRay", "UnityEngine.XR.ARFoundation.ARRay")
    };
    let body = |id: u32, name: &str, father: u32, child: u32| {
        format!(
            "--- !u!1 &{id}\nGameObject:\n  m_Name: {name}\n  m_Layer: 8\n  m_TagString: Player\n--- !u!4 &{}\nTransform:\n  \
             m_GameObject: {{fileID: {id}}}\n  m_Father: {{fileID: {father}}}\n  m_Children:\n  - {{fileID: {child}}}\n",
            id + 1
        )
    };
    let on = |id: u32, guid: char| {
        format!(
            "--- !u!114 &{}\nMonoBehaviour:\n  m_GameObject: {{fileID: {id}}}\n  m_Script: {{fileID: 1, guid: {}, type: 3}}\n  \
             hand: {{fileID: 31}}\n  gift: {{fileID: 5, guid: {}, type: 3}}\n",
            id + 2,
            guid.to_string().repeat(32),
            "c".repeat(32)
        )
    };
    let scene = [
        "%YAML 1.1\n".into(),
        body(10, "Top", 0, 21),
        body(20, "Arm", 11, 31),
        body(30, "Hand", 21, 0),
        on(10, 'a'),
        on(20, 'b'),
    ];
    let project = Project::unity(&[
        ("Top.cs", &script("Top")),
        ("Top.cs.meta", &format!("guid: {}\n", "a".repeat(32))),
        ("Arm.cs", &script("Arm")),
        ("Arm.cs.meta", &format!("guid: {}\n", "b".repeat(32))),
        ("Loose.cs", &script("Loose")),
        ("Main.unity", &scene.concat()),
    ]);
    let ran = project.run("scan --json").exits(0);
    ran.can_call(&["Arm.Open"]);
    ran.cannot_call("Arm.Shut", "no input gets past its first guard");
    assert_eq!(ran.target("Arm.Follow")["statements"]["reached"], 1);
    let ran = project.run("discover --json --only Follow").exits(0);
    let mixed = Vec::from_iter(suspects(&ran).into_iter().map(|(target, _)| target));
    assert!(
        mixed.len() == 2 && mixed.contains(&"Arm.Follow") && mixed.contains(&"Loose.Follow"),
        "{mixed:?}"
    );
    let laws = ["s.Tell(n) == 'Player 8 1 True False'"];
    project.laws("Arm", &laws).run("check --json --only Tell").exits(0).admits(&laws);
}

#[test]
fn a_gesture_is_also_given_in_mid_motion() {
    let gesture = "using UnityEngine;
public class Twist {
  public Twist(Touch touch) { Start = touch.position; }
  public Vector2 Start { get; private set; }
  public float Degrees { get; private set; }
}";
    let dial = "using UnityEngine;
public class Dial : MonoBehaviour {
  public float rate = 2.5f, angle;
  public void Follow(Twist twist) { angle -= rate * twist.Degrees; }
}";
    let project = Project::unity(&[("Twist.cs", gesture), ("Dial.cs", dial)]).laws(
        "Dial",
        &[
            "after(s.Follow(twist)).this.angle == s.this.angle",
            "after(s.Follow(twist)).this.angle == s.this.angle - s.this.rate * twist.Degrees",
        ],
    );
    let ran = project.run("check --json").exits(1);
    let statuses = Vec::from_iter(ran.section("relations").iter().map(|own| own["status"].as_str().unwrap()));
    assert_eq!(statuses, ["violated", "held"]);
}
