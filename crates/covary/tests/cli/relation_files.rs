use crate::support::Project;

const SOURCE: &str = "class Cart:\n    def total(self): return 0\ndef distance(first: str, second: str): return abs(len(first) - len(second))\n";
const LAW: &str = "law = \"distance(b, a) == distance(a, b)\"";

#[test]
fn a_typo_points_at_its_line_and_suggests_the_nearest_name() {
    let cases = [
        (
            "[[relation]]\nlaw = \"distance(b, a) == distanse(a, b)\"".to_owned(),
            "m.toml:4:26",
            "did you mean `distance`?",
        ),
        (format!("[[relation]]\n{LAW}\nwehn = \"a\""), "m.toml:5:1", "did you mean `when`?"),
        (format!("[[relation]]\n{LAW}\nwhen = \"lenn(a) > 0\""), "m.toml:5:9", "did you mean `len`?"),
        (format!("[[relation]]\n{LAW}\ngiven = {{ a = \"strr\" }}"), "m.toml:5:16", "did you mean `str`?"),
        (
            format!("[[relation]]\n{LAW}\ngiven = {{ a = {{ type = \"str\", maxlen = 3 }} }}"),
            "m.toml:5:31",
            "did you mean `max_len`?",
        ),
        (
            format!("[[relation]]\n{LAW}\ngiven = {{ c = \"int\" }}"),
            "m.toml:5:11",
            "the law has no variable `c`",
        ),
        (
            format!("[[relation]]\n{LAW}\ngiven = {{ a = {{ type = \"int\", min = 5, max = 1 }} }}"),
            "m.toml:5:",
            "no number lies between",
        ),
        (
            format!("[[relation]]\n{LAW}\ntolerance = {{ relativ = 0.1 }}"),
            "m.toml:5:15",
            "did you mean `relative`?",
        ),
        ("[[relation]]\nlaw = \"c.totl() == c.total()\"".into(), "m.toml:4:10", "did you mean `total`?"),
        ("[[relation]]\nname = \"lawless\"".into(), "m.toml:3:1", "has no `law`"),
        (format!("[relation]\n{LAW}"), "m.toml:3:", "two brackets"),
        (format!("[[relations]]\n{LAW}"), "m.toml:3:3", "did you mean `relation`?"),
        ("[[relation]]\nlaw = “distance(a, b) == 0”".into(), "m.toml:4:", "straight quotes"),
        ("[inputs.distanse]".into(), "m.toml:3:9", "did you mean `distance`?"),
        ("[inputs.distance]\ngiven = { frist = \"str\" }".into(), "m.toml:4:11", "did you mean `first`?"),
        ("[inputs.distance]\nexamples = [\"distance('a', b)\"]".into(), "m.toml:4:28", "unknown name `b`"),
        ("[inputs.distance]\nrefuses = [\"ValueErorr\"]".into(), "m.toml:4:13", "did you mean `ValueError`?"),
        (
            "[inputs.distance]\nexamples = [\"distance('a', 1)\"]".into(),
            "m.toml:4:14",
            "does not fit the type of `second`",
        ),
        (format!("x = {}", "[".repeat(5000)), "m.toml:3:", "not valid TOML"),
    ];
    for (text, place, message) in cases {
        Project::with_relations(SOURCE, &text).run("check").exits(2).says(&[place, message]);
    }
}

#[test]
fn a_wrong_module_version_or_setting_is_named() {
    let with =
        |path: &str, text: &str| Project::new(&[("pricing.py", SOURCE), (path, text)]).run("check").exits(2);
    with("covary-relations/a.toml", "module = \"priceing\"")
        .says(&["a.toml:1:10", "did you mean `pricing`?"]);
    with("covary-relations/a.toml", "version = 2").says(&["upgrade Covary"]);
    with("covary.toml", "seed = 1\ntrails = 9").says(&["covary.toml:2:1", "did you mean `trials`?"]);
    with("covary.toml", "jobs = \"many\"").says(&["covary.toml:1:8", "whole number"]);
}

#[test]
fn a_flag_overrides_a_setting() {
    let project = Project::with_relations(SOURCE, &format!("[[relation]]\n{LAW}"));
    project.write("covary.toml", "seed = 4\ntrials = 30\n");
    let trials = |line| project.run(line).exits(0).json["relations"][0]["trials"]["consistent"].clone();
    assert_eq!((trials("check --json"), trials("check --json --trials 40")), (30.into(), 40.into()));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = format!(
        "version = 1\nmodule = \"m\"\n\n[[relation]]\nname = \"größe\"\n{LAW}\n[inputs.Cart.total]\n"
    );
    let wide = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(order).collect::<Vec<_>>()
    };
    let forms = [
        text.clone().into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        text.trim_end().into(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
    ];
    let results = forms.map(|bytes: Vec<u8>| {
        let project = Project::new(&[("m.py", SOURCE)]);
        project.write("covary-relations/m.toml", bytes);
        project.run("check --json --trials 40").exits(0).out
    });
    assert!(results.iter().all(|result| *result == results[0]));
}

#[test]
fn a_faulty_file_is_never_written_to() {
    let project = Project::with_relations(SOURCE, "[[relation]]\nlaw = \"distance(a, b) ==\"\n");
    let before = project.read("covary-relations/m.toml");
    project.run("discover --trials 1000").exits(2).says(&["were not saved"]);
    assert_eq!(project.read("covary-relations/m.toml"), before);
}

const WHOLE: &str = r#"version = 1
module = "m"
[[relation]]
name = "é"
law = "f(x + d, xs) >= f(x, y)"
let = { y = "reversed(xs)" }
given = { d = { type = "int" , min = 1 , max = 5 } , xs = "list[int]" }
when = "x != 0"
tolerance = { relative = 0.1 , absolute = 1e-3 }
discard_refused = true
known = "why"
[inputs.f]
given = { x = { min = -3.5 , max = inf } }
examples = [ "f(1, [2])" ]
refuses = [ "ValueError" ]
[[example]]
target = "f"
call = "f(0, [])"
[[category]]
target = "f"
name = "sign"
choices = { low = "x < 0" , high = "x >= 0" }
[[constraint]]
target = "f"
never = { sign = "low" }
[[equivalent]]
id = "0123456789"
reason = "same"
# nan -1 99999999999999999999 1979-05-27 [] {} '' "" """ \u0000 \ 😀 . [[ ]] "None" "dict[" -0.0 1e400
"#;

/// `COVARY_FUZZ=N` tries N times as many.
#[test]
fn damaged_files_get_placed_errors_and_spare_the_sound_one() {
    let words: Vec<&str> = WHOLE.split_inclusive([' ', '\n']).collect();
    for seed in 0..std::env::var("COVARY_FUZZ").map_or(1, |times| times.parse().unwrap()) {
        let project = Project::with_laws(
            "def f(x: int, xs: list[int]): return x + len(xs)\n",
            &["f(x + 2, xs) > f(x, xs)"],
        );
        let mut state: u64 = seed;
        let mut below = |bound: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 33) as usize % bound
        };
        for number in 0..1000 {
            let mut own: Vec<String> = words.iter().map(|word| word.to_string()).collect();
            for _ in 0..=below(3) {
                // A value for a value keeps most files TOML, so that they get further in.
                let places: Vec<usize> =
                    (1..words.len()).filter(|place| words[place - 1] == "= " || number % 4 == 0).collect();
                let (place, other) = (places[below(places.len())], words[below(words.len())].trim_end());
                own[place] = format!("{other}{}", &words[place][words[place].len() - 1..]);
            }
            project.write(&format!("covary-relations/x{number}.toml"), own.concat());
        }
        let ran = project.run("check --json --trials 30").exits(2);
        ran.admits(&["f(x + 2, xs) > f(x, xs)"]);
        for problem in ran.section("problems") {
            assert!(problem["file"].as_str().unwrap().starts_with("covary-relations/x"), "{problem}");
        }
    }
}

#[test]
fn a_librarys_error_is_saved_though_it_is_spelt_like_one_of_the_projects() {
    let source = "from xml.etree import ElementTree\nclass ParserError(Exception): pass\n\
                  def f(n: int) -> int:\n    if n < 0: ElementTree.fromstring('<')\n    return 2 * n\n";
    let project = Project::new(&[("m.py", source)]);
    project.run("discover").exits(0);
    assert!(project.read("covary-relations/m.toml").contains("library.ParseError"));
    project.run("check").exits(0);
}
