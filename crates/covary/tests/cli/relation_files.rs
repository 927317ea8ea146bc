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
