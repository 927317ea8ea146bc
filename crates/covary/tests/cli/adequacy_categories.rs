use serde_json::json;

use crate::support::Project;

const PRICE: &str = "
BULK = 10
def price(qty: int, member: bool) -> int:
    if qty < 0:
        raise ValueError(qty)
    return qty * (9 if qty >= BULK or member else 10)
";
const FOR_GUESTS: &str =
    "[[relation]]\nlaw = 'price(2 * qty, member) >= price(qty, member)'\nwhen = 'not member and qty != 10'\n";

#[test]
fn derived_choices_count_whether_or_not_a_relation_gets_there() {
    let ran = Project::with_relations(PRICE, FOR_GUESTS).run("adequacy --json -k 1").exits(0);
    // Doubling nothing makes the same call twice, which is no trial.
    assert_eq!(ran.unmet("i-choice"), ["qty == 0: 0", "qty == 10: 0", "member is True: 0"]);
    let sizes = ["i-choice", "i-choice-pair", "io-ctf"]
        .map(|name| json!([ran.criterion(name)["requirements"], ran.criterion(name)["score"]]));
    assert_eq!(sizes, [json!([6, 0.5]), json!([8, 0.25]), json!([8, 0.25])]);
    assert!(
        ran.unmet("io-ctf").contains(&"qty > 10, member is True, result > 0: 0".into()),
        "{:?}",
        ran.unmet("io-ctf")
    );
    assert_eq!(ran.criterion("i-choice")["refused"], json!(["m.price: qty < 0"]));
    assert!(ran.criterion("io-ctf")["feasibility"].as_str().unwrap().contains("a separate search observed"));
}

#[test]
fn text_collections_and_objects_have_choices_of_their_own() {
    let source = "
import socket
class Box:
    def __init__(self, side: int):
        self.side = side
def f(mode: str, xs: list[int], box: Box):
    return mode == 'fast' or len(xs) > 40
def foreign(thing: socket.socket):
    return thing.anything()
def one(n: int) -> int:
    return n
";
    let ran = Project::with_laws(source, &["one(n + 1) > one(n)"]).run("adequacy --json -k 1").exits(0);
    let unmet = ran.unmet("i-choice");
    for choice in [
        "mode == 'fast'",
        "len(mode) == 0",
        "mode is not ASCII",
        "len(xs) == 40",
        "len(xs) > 40",
        "xs is unsorted",
        "min(xs) < 0",
        "box.side == 0",
        "any thing",
    ] {
        assert!(unmet.contains(&format!("{choice}: 0")), "no {choice} in {unmet:?}");
    }
    let pairs = ran.unmet("i-choice-pair");
    assert!(
        pairs.contains(&"len(xs) == 40, xs is unsorted: 0".into())
            && !pairs.contains(&"len(xs) == 1, xs is unsorted: 0".into())
    );
}

const DECLARED: &str = r#"
[[category]]
target  = "price"
name    = "size"
choices = { few = "qty < 10", many = "10 <= qty and qty != 7777", lucky = "qty == 7777" }
[[category]]
target  = "price"
name    = "buyer"
choices = { member = "member", guest = "not member" }
when    = { size = "few" }
[[category]]
target  = "price"
name    = "bill"
choices = { free = "result == 0", paid = "result > 0" }
[[constraint]]
target = "price"
never  = { size = "many", bill = "free" }
"#;

#[test]
fn declared_categories_replace_the_derived_ones_under_their_constraints() {
    let ran = Project::with_relations(PRICE, &format!("{FOR_GUESTS}{DECLARED}"))
        .run("adequacy --json -k 1")
        .exits(0);
    assert_eq!(ran.err, "");
    assert_eq!(ran.unmet("i-choice"), ["size = lucky: 0", "buyer = member: 0"]);
    assert_eq!(ran.criterion("i-choice")["unmet"][0]["found_input"], "price(7777, False)");
    assert_eq!(ran.unmet("i-choice-pair"), ["size = few, buyer = member: 0"]);
    assert_eq!(
        ["i-choice", "i-choice-pair", "io-ctf"].map(|name| &ran.criterion(name)["requirements"]),
        [5, 2, 7]
    );
    // No input has the last but one. It counts until a constraint says so.
    let frames = [
        "few, buyer = guest, bill = free",
        "few, buyer = member, bill = free",
        "few, buyer = member, bill = paid",
        "lucky, bill = free",
        "lucky, bill = paid",
    ];
    assert_eq!(ran.unmet("io-ctf"), frames.map(|frame| format!("size = {frame}: 0")));
}

#[test]
fn false_declarations_are_warned_of_and_faulty_ones_named() {
    let run = |old: &str, new: &str| {
        Project::with_relations(PRICE, &format!("{FOR_GUESTS}{}", DECLARED.replacen(old, new, 1)))
            .run("adequacy")
    };
    run("qty < 10", "qty < 20").exits(0).says(&["`size = few` and `size = many` overlap"]);
    run("qty < 10", "qty < 5").exits(0).says(&["no choice of `size` fits, as on price("]);
    run("bill = \"free\" }", "bill = \"paid\" }")
        .exits(0)
        .says(&["the constraint on `size = many` and `bill = paid` is false"]);
    run("qty < 10", "qyt < 10").exits(2).says(&["m.toml:10:20", "unknown name `qyt`", "did you mean `qty`?"]);
    run("\"price\"", "\"prize\"").exits(2).says(&["has no target `prize`", "did you mean `price`?"]);
    run("size = \"many\"", "size = \"lots\"").exits(2).says(&["its choices are few, many, lucky"]);
    run("name    = \"size\"", "").exits(2).says(&["this category has no `name`"]);
    run("[[constraint]]", "[constraint]").exits(2).says(&["two brackets"]);
}
