use crate::mutation_support::{changed, is_detected};
use crate::support::Project;

#[test]
fn a_plain_library_gets_relations_for_its_functions_and_classes() {
    let source = r#"namespace Shop;
public enum Size { None, Small, Large }
public record Parcel(int Grams, Size Size);
public class Basket {
  readonly List<int> prices = new();
  public void Add(int price) => prices.Add(price);
  public void Undo() { if (prices.Count == 0) throw new InvalidOperationException(); prices.RemoveAt(prices.Count - 1); }
  public int Total => prices.Sum();
}
public static class Maths {
  public static double Mean(double[] xs) => xs.Length == 0 ? throw new ArgumentException() : xs.Average();
  public static string Encode(string text) => Convert.ToHexString(System.Text.Encoding.UTF8.GetBytes(text));
  public static string Decode(string hex) => System.Text.Encoding.UTF8.GetString(Convert.FromHexString(hex));
  public static T Larger<T>(T a, T b) where T : IComparable<T> => a.CompareTo(b) > 0 ? a : b;
  public static async Task<int> Postage(Parcel parcel) { await Task.Yield(); return parcel.Grams * (int)parcel.Size; }
  public static IEnumerable<int> Evens(List<int> xs) { foreach (var x in xs) if (x % 2 == 0) yield return x; }
  public static float Blend(float a, float b) => a * 0.3f + b * 0.7f;
  public static int Read(Stream input) => input.ReadByte();
}
"#;
    let laws = [
        "Postage(put(parcel, 'Size', Size.None_)) == 0 * Postage(parcel)",
        "Blend(a + 0.1, b + 0.1) == Blend(a, b) + 0.1",
        "Evens(xs + ys) == Evens(xs) + Evens(ys)",
    ];
    let project = Project::csharp(&[("Maths.cs", source)]).laws("Shop.Maths", &laws);
    let ran = project.discover();
    ran.admits(&laws);
    ran.admits(&[
        "Decode(Encode(text)) == text",
        "Larger(b, a) == Larger(a, b)",
        "after(after(basket.Add(price)).Undo()) == basket",
    ]);
    assert!(ran.section("relations").iter().any(|entry| entry["target"] == "Shop.Maths.Mean"));
    ran.cannot_call("Shop.Maths.Read", "`input` takes Stream");
    project.run("check --seed 5").exits(0);
}

const HAZARDS: &str = r#"namespace Hazards {
  public static class Code {
    const int Limit = 4;
    static readonly int[] Weights = { 2, Three() };
    static readonly Dictionary<int, int> Seen = new();
    static int Three() => 3;
    // größer
    public static int Score(int n) {
      object boxed = n;
      if (!(boxed is int value) || !int.TryParse("1", out var one)) return -1;
      if (!Seen.TryGetValue(0, out var weight)) Seen[0] = weight = Weights[0] + Weights[1];
      var total = 0;
      for (var turn = 0; turn < Limit; turn++) total += value * one;
      Console.WriteLine(total + 1);
      return total + weight * n;
    }
  }
}
"#;

#[test]
fn every_mutant_fares_as_it_does_when_it_is_written_into_the_file() {
    let (source, law) =
        (format!("\u{feff}{}", HAZARDS.replace('\n', "\r\n")), "Score(n + 1) == Score(n) + 9");
    let project = Project::csharp(&[("Code.cs", &source)]).laws("Hazards.Code", &[law]);
    let ran = project.mutate("--by relations --trials 100");
    let left_out = &ran.json["mutation"]["left_out"];
    assert!(left_out["constants"].as_u64() > Some(0) && left_out["logging"].as_u64() > Some(0), "{left_out}");
    for (line, status) in [
        ("static int Three() => 1;", "killed"),
        ("static readonly int[] Weights = { 1, Three() };", "killed"),
        ("if (!Seen.TryGetValue(0, out var weight)) Seen[0] = weight = Weights[0] - Weights[1];", "killed"),
        ("for (var turn = 0; turn < Limit; turn--) total += value * one;", "timeout"),
    ] {
        assert_eq!(ran.mutant(line)["relations"]["status"], status, "{line}");
    }

    // Each patched copy has a namespace of its own, so that one compilation serves them all.
    let mut patched = Project::csharp(&[]);
    let mutants: Vec<_> =
        ran.mutants().iter().filter(|mutant| mutant["relations"]["status"] != "timeout").collect();
    for (number, mutant) in mutants.iter().enumerate() {
        let [start, end] = ["start", "end"].map(|key| mutant[key].as_u64().unwrap() as usize);
        let text = [&source[..start], mutant["replacement"].as_str().unwrap(), &source[end..]].concat();
        patched.write(&format!("M{number}/Code.cs"), text.replace("Hazards", &format!("M{number}")));
        patched = patched.laws(&format!("M{number}.Code"), &[law]);
    }
    let checked = patched.run("check --json --trials 100").exits(1);
    assert!(mutants.len() > 30);
    for (number, mutant) in mutants.iter().enumerate() {
        let relation = checked
            .section("relations")
            .iter()
            .find(|entry| entry["target"] == format!("M{number}.Code.Score"))
            .unwrap();
        assert_eq!(
            is_detected(&mutant["relations"]),
            relation["status"] != "held",
            "{}\n{relation}",
            changed(mutant)
        );
    }

    let ran = project.run("adequacy --json -k 1 --criterion statement --criterion branch").exits(0);
    assert_eq!(ran.unmet("statement").len(), 1, "{:?}", ran.unmet("statement"));
    assert!(
        ran.unmet("statement")[0].contains("return -1;")
            && ran.unmet("branch").iter().any(|gap| gap.contains("is true"))
    );
}

#[test]
fn effects_are_refused_and_named_and_misbehaviour_is_a_result() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let project = Project::csharp(&[("keep.txt", "kept")]);
    let source = r#"public static class Wild {
  const string Home = @"HOME";
  public static int Write(int n) { try { File.WriteAllText(Home + "/new.txt", "x"); } catch { } return n; }
  public static int Delete(int n) { File.Delete(Home + "/keep.txt"); return n; }
  public static int Spawn(int n) { System.Diagnostics.Process.Start("/bin/touch", new[] { Home + "/spawned" }); return n; }
  public static int Dial(int n) { new System.Net.Sockets.TcpClient("127.0.0.1", PORT); return n; }
  public static int Scratch(int n) { File.WriteAllText(Path.GetTempPath() + "/note", "x"); return n; }
  public static int Chat(int n) { Console.WriteLine("{}"); Console.OpenStandardOutput().WriteByte(10); return Console.ReadLine() == null ? n : throw new Exception(); }
  public static int Secret(int n) => Environment.GetEnvironmentVariable("SECRET") == null ? n : throw new Exception();
  public static int Loop(int n) { while (true) try { n++; } catch { } }
  public static int Recurse(int n) { Span<int> wide = stackalloc int[64]; return Recurse(n) + wide[0]; }
  public static int Quit(int n) { Environment.Exit(3); return n; }
  public static int Hoard(int n) => new byte[2_000_000_000].Length;
  public static int Sleep() { Thread.Sleep(-1); return 1; }
}
"#;
    let port = listener.local_addr().unwrap().port().to_string();
    project.write("Wild.cs", source.replace("HOME", project.folder.to_str().unwrap()).replace("PORT", &port));
    let ran = crate::support::Ran::from(project.command("scan --json").env("SECRET", "1").output().unwrap())
        .exits(0);
    ran.can_call(&["Wild.Scratch", "Wild.Chat", "Wild.Secret"]);
    for (name, why) in [
        ("Write", "it has effects: it tried to change a file"),
        ("Delete", "it has effects: it tried to change a file"),
        ("Spawn", "it has effects: it tried to start"),
        ("Dial", "it has effects: it tried to use the network"),
        ("Loop", "too many statements"),
        ("Recurse", "overflowed its stack"),
        ("Quit", "exit"),
        ("Hoard", "memory"),
        ("Sleep", "time limit"),
    ] {
        ran.cannot_call(&format!("Wild.{name}"), why);
    }
    let outside: Vec<_> = project.files().into_iter().filter(|file| !file.starts_with(".covary/")).collect();
    assert_eq!(outside, ["Wild.cs", "keep.txt"]);
    assert!(listener.accept().is_err());
    #[cfg(target_os = "linux")]
    assert_eq!(project.processes(), 0);
    project.run("scan --json --only Write --allow Write").exits(0).can_call(&["Wild.Write"]);
    assert_eq!(project.read("new.txt"), "x");
}

#[test]
fn a_collection_keeps_its_comparer_from_one_call_to_the_next() {
    let source = r#"public static class Tags {
  public static HashSet<string> Of(int n) => new(StringComparer.OrdinalIgnoreCase) { "tag" + n };
  public static SortedDictionary<string, int> Table(int n) => new(StringComparer.OrdinalIgnoreCase) { ["key"] = n };
  public static bool Has(HashSet<string> tags, string tag) => tags.Contains(tag);
  public static int Find(IDictionary<string, int> table, string key) => table[key];
  public static int Size(Dictionary<string, long> table) => table.Count;
}
"#;
    let laws = ["Has(Of(n), 'TAG' + str(n))", "Find(Table(n), 'KEY') == n", "Size(Table(n)) == 1"];
    Project::csharp(&[("Tags.cs", source)]).laws("Tags", &laws).run("check --json").exits(0).admits(&laws);
}
