use crate::support::copy;
use crate::support::{Project, repository};

const FRAMES: &str = "after(after(s.Update()).Update()).this.transform.position == after(put(s, 'time.deltaTime', 2 * s.time.deltaTime).Update()).this.transform.position";

fn mover(name: &str, step: &str) -> String {
    format!(
        "using UnityEngine;\npublic class {name} : MonoBehaviour {{\n  public float speed = 2;\n  void Update() {{ transform.position += transform.forward * {step}; }}\n}}\n"
    )
}

#[test]
fn the_example_s_twelve_relations_hold_and_fall_to_the_faults_that_they_are_about() {
    let project = Project::csharp(&[]);
    copy(&repository().join("examples/ar-room"), &project.folder);
    let ran = project.run("check --json").exits(0);
    ran.fits_schema();
    assert_eq!((ran.section("relations").len(), &ran.json["simulated"]), (12, &true.into()));
    project.run("check --only Turntable").exits(0).says(&["stand-in for Unity"]);

    let faults = [
        ("HandOverlay", "(gl.x + 1) / 2", "(gl.x * gl.x + 1) / 2"),
        ("Furniture", "position += step", "position += Vector3.Max(step, -Vector3.one)"),
        ("Furniture", "-half.y, half.y", "-half.y, half.x"),
        ("Shaker", "degrees * magnitude", "degrees + magnitude"),
        ("Label", "transform.position - viewer.transform.position", "transform.position"),
        ("Label", "LookRotation(away)", "LookRotation(away, viewer.transform.up)"),
        ("Label", "return Physics.Linecast", "return !Physics.Linecast"),
        ("Turntable", " * Time.deltaTime", ""),
        ("Placer", "CompareTag(\"Placed\")", "CompareTag(\"Respawn\")"),
        ("Placer", "chosen = ShapeAt(touch)", "chosen = ShapeAt(touch / 2)"),
        ("Placer", "Raycast(touch, hits", "Raycast(Vector2Int.RoundToInt(touch / 8) * 8, hits"),
    ];
    for (class, sound, faulty) in faults {
        let file = format!("Assets/Scripts/{class}.cs");
        assert!(project.read(&file).contains(sound));
        project.write(&file, project.read(&file).replace(sound, faulty));
    }
    let ran = project.run("check --json").exits(1);
    let standing: Vec<_> =
        ran.section("relations").iter().filter(|entry| entry["status"] != "violated").collect();
    assert!(standing.is_empty(), "{standing:#?}");
    project
        .run("check --only Nudge")
        .exits(1)
        .says(&["scene      s.this.transform.position = ", "after(s.Nudge("]);
    project.run("check --only Turntable").exits(1).says(&["after(put(s, 'time.deltaTime', "]);
}

#[test]
fn run_finds_spatial_relations_of_private_updates_and_suspects_one_that_goes_by_frames() {
    let sign = "using UnityEngine;\nclass Sign : MonoBehaviour {\n  [SerializeField] Camera eye;\n  void Place() {\n    var ahead = eye.transform.forward;\n    ahead.y = 0;\n    transform.position = eye.transform.position + ahead.normalized * 1.5f;\n  }\n  static float Gap(Vector3 from, Vector3 to) => (to - from).magnitude;\n}\n";
    let project = Project::unity(&[
        ("Glider.cs", &mover("Glider", "speed * Time.deltaTime")),
        ("Racer.cs", &mover("Racer", "speed")),
        ("Sign.cs", sign),
    ]);
    let ran = project.run("run --json --trials 1000").exits(0);
    ran.fits_schema();
    ran.admits(&[
        FRAMES,
        "after(translate(s, v).Place()).this.transform.position == after(s.Place()).this.transform.position + v",
        "after(put(s, 'camera.transform.rotation', Quaternion.Euler(pitch, s.camera.transform.rotation.eulerAngles.y, roll)).Place()).this.transform.position == after(s.Place()).this.transform.position",
        "Gap(from_, to) == dist(from_, to)",
    ]);
    assert_eq!(
        (&ran.relation(FRAMES)["target"], &ran.target("Sign.Place")["public"]),
        (&"Glider.Update".into(), &false.into())
    );
    let suspects: Vec<_> =
        ran.section("candidates").iter().filter(|entry| entry["status"] == "suspect").collect();
    assert_eq!(
        suspects
            .iter()
            .map(|entry| (entry["target"].as_str(), entry["evidence"].as_str()))
            .collect::<Vec<_>>(),
        [(Some("Racer.Update"), Some("spatial"))]
    );
    assert_eq!(
        ran.mutant("void Update() { transform.position += transform.forward * speed / Time.deltaTime; }")["relations"]
            ["status"],
        "killed"
    );
    assert_eq!(ran.criterion("statement")["score"], 1.0);

    // Each assertion is a law that holds of the code as it is.
    let assertions =
        ran.mutants().iter().filter_map(|mutant| mutant["distinguishing_input"]["assertion"].as_str());
    let assertions: Vec<_> =
        assertions.filter(|text| text.contains("Glider") || text.contains("Racer")).collect();
    assert!(!assertions.is_empty());
    project.run("check --seed 7 --trials 2000").exits(0);
    std::fs::remove_dir_all(project.folder.join("covary-relations")).unwrap();
    let ran = project.laws("Glider", &assertions).run("check --json");
    ran.section("relations").iter().for_each(|entry| assert_eq!(entry["trials"]["consistent"], 1, "{entry}"));
}

#[test]
fn scenes_are_furnished_set_up_seeded_and_independent() {
    let rig = r#"using System.Collections; using UnityEngine; using UnityEngine.UI;
public class Rig : MonoBehaviour {
  public float reach = 1; public int[] steps; public Text caption; public Transform goal;
  string log = ""; Rigidbody body; GameObject held;
  void Awake() { log += "A"; body = GetComponent<Rigidbody>(); }
  void OnEnable() { log += "E"; }
  void Start() { log += "S"; }
  int Made(int n) => Tally.Instance.Bump() + n;
  float Reach(float k) => k * reach;
  void Show(int n) { caption.text = "n=" + n; body.mass = n; }
  void Hold(Vector3 at) { if (held == null) held = new GameObject(); held.transform.position = at; }
  IEnumerator Rise(float by) { yield return null; transform.position += Vector3.up * by; }
  bool Aim(Transform at, out Vector3 way) { way = at.position - transform.position; return true; }
  void Hit(int n) { reach = n; if (n > 2) Destroy(gameObject); }
  int Goals(int n) => goal == null ? 0 : goal.childCount + 1;
  void Chase() { transform.position = GameObject.Find("Hare").transform.position + GameObject.FindWithTag("Wind").transform.position; }
}
"#;
    let tally = "using UnityEngine;\npublic class Tally : MonoBehaviour {\n  public static Tally Instance; int[] count = new int[1];\n  void Awake() { if (Instance != null) Destroy(this); else Instance = this; }\n  public int Bump() => ++count[0];\n}\n";
    let scene = "%YAML 1.1\r\n--- !u!114 &1\r\nMonoBehaviour:\r\n  m_Script: {fileID: 11500000, guid: 0123456789abcdef0123456789abcdef, type: 3}\r\n  reach: 700\r\n  steps: 0300000005000000\r\n";
    let laws = [
        "after(s.Show(n)).this.log == 'AES'",
        "s.this.reach + s.Made(n) == 701 + n",
        "after(s.Show(n)).this.steps == [3, 5]",
        "abs(s.Reach(k)) >= 200 * abs(k)",
        "after(s.Show(n)).this.caption.text == 'n=' + str(n)",
        "after(after(s.Hold(a)).Hold(b)).this.held.position == b",
        "len(after(after(s.Hold(a)).Hold(b)).spawned) == (1 if s.this.held == None else 0)",
        "after(s.Rise(by)).this.transform.position == s.this.transform.position",
        "after(after(s.Rise(by)).next_frame()).this.transform.position.y == s.transform.position.y + by",
        "s.Aim(at)[1] == at.position - s.this.transform.position",
        "after(s.Hit(n)).this.gameObject.destroyed == (n > 2)",
        "after(s.Hit(n)).this.reach == n",
        "put(s, 'this.goal', None).Goals(n) == 0",
        "after(s.Chase()).this.transform.position == s.found.Hare.transform.position + s.tagged.Wind.transform.position",
        "after(translate(s, Vector3(1, 0, 0)).Chase()).this.transform.position.x == after(s.Chase()).this.transform.position.x + 2",
    ];
    let project = Project::unity(&[
        ("Rig.cs", rig),
        ("Rig.cs.meta", "guid: 0123456789abcdef0123456789abcdef\n"),
        ("Tally.cs", tally),
        ("Main.unity", scene),
    ]);
    project.laws("Rig", &laws).run("check --json --trials 60").exits(0).admits(&laws);
}

#[test]
fn what_is_unknown_costs_a_statement_and_nothing_runs_with_its_meaning_changed() {
    let panel = r#"using System.Runtime.InteropServices; using UnityEngine; using Tweening;
public class Panel : MonoBehaviour, ITweenable {
  Tween motion; readonly float scale = Tweens.Scale; readonly System.Collections.Generic.Dictionary<int, int> table = new(); Transform pivot;
  void Awake() { Tweens.Init(); table[1] = Tweens.Count; pivot = transform; }
  float Height(float k) => k * pivot.position.y;
  int Look(int n) => table.Count + n;
  float Scaled(float x) => x * scale;
  int Some(int n) { if (n > 3) Tweens.Play(n); return 2 * n; }
  int Swallow(int n) { try { return Tweens.Count; } catch { return n; } }
  int Far(int n) => Swallow(n) + 1;
  void Take(Tween other) { }
  static int Pick(Tween tween) => 1;
  static int Pick(object anything) => 2;
  static int Picked(int n) => Pick(null) + n;
  [DllImport("sensors")] static extern int Native();
  static int Sense(int n) => Native() + n;
  readonly int[] copy = new int[1]; void Start() { var size = table.Count; copy[0] = size; }
  int Copied(int n) => copy[0] + n;
}
"#;
    let project = Project::unity(&[("Panel.cs", panel)]).laws("Panel", &["s.Some(n + 1) == s.Some(n) + 2"]);
    let ran = project.run("scan --json").exits(0);
    ran.can_call(&["Panel.Height", "Panel.Some", "Panel.Pick_object"]);
    assert_eq!(ran.target("Panel.Some")["needs"], "`Tweens` (Panel.cs:8)");
    ran.cannot_call("Panel.Look", "it needs `Tweens` (Panel.cs:4) to set up `table`");
    ran.cannot_call("Panel.Copied", "it needs `Tweens` (Panel.cs:4) to set up `copy`");
    ["Scaled", "Swallow", "Far", "Awake"]
        .iter()
        .for_each(|name| ran.cannot_call(&format!("Panel.{name}"), "it needs `Tweens`"));
    ["Take", "Pick", "Picked"]
        .iter()
        .for_each(|name| ran.cannot_call(&format!("Panel.{name}"), "it needs `Tween`"));
    ran.cannot_call("Panel.Sense", "the native function `Native`");
    let ran = project.run("check --json").exits(0);
    assert!(ran.section("relations")[0]["discarded"].as_u64() > Some(100));
}

#[test]
fn a_model_is_shown_the_engine_the_component_and_the_parts_of_its_scene() {
    let project = Project::unity(&[("Glider.cs", &mover("Glider", "speed * Time.deltaTime"))]);
    project.run("discover --model m --context a1 --batch-out asked.jsonl --trials 1000");
    let asked = project.read("asked.jsonl");
    for part in [
        "Unity 2021.3.5f1 project",
        "frame time",
        "float speed",
        "void Update()",
        "this.transform.position",
        "translate(s, v)",
    ] {
        assert!(asked.contains(part), "no `{part}` in {asked}");
    }
}

#[test]
fn a_frame_that_throws_is_a_crash_and_discovery_does_not_list_it() {
    let source = "using System.Collections.Generic;
using UnityEngine;
public class Follower : MonoBehaviour {
  public Transform leader;
  void Update() {
    var near = new List<Vector3>();
    if (leader.position.y > -2) near.Add(leader.position);
    transform.position = near[0];
  }
}
";
    let project = Project::unity(&[("Follower.cs", source)]);
    project.discover().says(&["ArgumentOutOfRangeException"]);
    let law = "after(s.Update()).this.transform.position == s.this.leader.position";
    let ran = project.laws("Follower", &[law]).run("check --json").exits(1);
    assert_eq!(ran.relation(law)["counterexample"]["verdict"], "crashed");
}

#[test]
fn pruned_set_up_spoils_what_it_changes_through_another_class_or_an_event() {
    let source = "using System; using UnityEngine;
public static class Prices {
  static object bonus = 0; static object fee = 0;
  public static void Load(int n) { bonus = n; }
  public static int WithBonus(int n) => n + (int)bonus;
  public static int WithFee(int n) => n + (int)fee;
}
public class Till : MonoBehaviour {
  event Action<int> Loaded; event Action<int> Counted; object rate = 0; object stock = 0;
  void Awake() { Loaded += n => rate = n; Counted += Count; }
  void Start() { Prices.Load(Remote.Bonus); Loaded?.Invoke(Remote.Rate); Announce(Remote.Stock); }
  void Announce(int n) { Counted(n); }
  void Count(int n) { stock = n; }
  int Bonus(int n) => Prices.WithBonus(n);
  int Fee(int n) => Prices.WithFee(n);
  int Rate(int n) => (int)rate * n;
  int Stock(int n) => (int)stock + n;
}
";
    let ran = Project::unity(&[("Till.cs", source)]).run("scan --json").exits(0);
    ran.can_call(&["Till.Fee"]);
    for name in ["Bonus", "Rate", "Stock"] {
        ran.cannot_call(&format!("Till.{name}"), "it needs `Remote`");
    }
}
