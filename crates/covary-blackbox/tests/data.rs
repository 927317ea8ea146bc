use covary_blackbox::data::{Column, Fault, Layout, Record, is_formula, read, write_table};
use covary_core::value::Value;
use covary_files::json;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn records(extension: &str, bytes: &[u8], layout: &Layout) -> Result<Vec<Result<Record, Fault>>, Fault> {
    let file = tempfile::Builder::new().suffix(&format!(".{extension}")).tempfile().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    read(file.path(), layout).map(Iterator::collect)
}

/// Each expected part is `LINE JSON` for a record, `LINE! WORDS` for a bad row or `LINE!! WORDS` for a bad
/// file, and ` / ` separates them. A dict is written `key=JSON key=JSON`, and `'` stands for `"`.
#[track_caller]
fn check(extension: &str, bytes: impl AsRef<[u8]>, layout: &Layout, expected: &str) {
    let fault = |fault: Fault, mark| {
        format!("{}{mark} {}; {}", fault.line.unwrap_or(0), fault.message, fault.help.unwrap_or_default())
    };
    let record = |record: Record| match &record.value {
        Value::Dict(entries) => {
            let entry =
                |(key, value): &(Value, Value)| format!("{}={}", key.as_str().unwrap(), json::text(value));
            format!("{} {}", record.line, entries.iter().map(entry).collect::<Vec<_>>().join(" "))
        }
        value => format!("{} {}", record.line, json::text(value)),
    };
    let found: Vec<String> = match records(extension, bytes.as_ref(), layout) {
        Ok(all) => all.into_iter().map(|one| one.map_or_else(|bad| fault(bad, "!"), record)).collect(),
        Err(bad) => vec![fault(bad, "!!")],
    };
    let agrees = |(found, part): (&String, &str)| match part.split_once(' ') {
        Some((start, words)) if start.ends_with('!') => {
            found.starts_with(&format!("{start} ")) && found.contains(words)
        }
        _ => found.replace('"', "'") == part,
    };
    let parts = || expected.split_terminator(" / ");
    let input: String = String::from_utf8_lossy(bytes.as_ref()).chars().take(200).collect();
    assert!(
        found.len() == parts().count() && found.iter().zip(parts()).all(agrees),
        "{input:?}\nexpected {expected}\nfound {found:#?}"
    );
}

#[track_caller]
fn check_all(extension: &str, layout: &Layout, cases: &[(&str, &str)]) {
    cases.iter().for_each(|(text, expected)| check(extension, text, layout, expected));
}

fn declaring(columns: &[(&str, Column)]) -> Layout {
    Layout {
        columns: columns.iter().map(|(name, kind)| (name.to_string(), *kind)).collect(),
        ..Layout::default()
    }
}

#[test]
fn delimiters_and_headers() {
    check_all(
        "CSV",
        &Layout::default(),
        &[
            ("", ""),
            (",,\n\n", ""),
            ("a,b\n", ""),
            ("a,b\r1,x\r\r2,y", "2 a=1 b='x' / 4 a=2 b='y'"),
            ("a;b\n1,5;2,5\n3,5;4,5;x\n", "2 a=1.5 b=2.5 / 3! has 3 cells"),
            ("name;price, net\nx;1,5\n", "2 name='x' price, net=1.5"),
            ("a\tb\n\t\"Hi\" she said\n", "2 a=null b='\\'Hi\\' she said'"),
            ("a|b\n1|x, y\n", "2 a=1 b='x, y'"),
            ("sep=;\na,b;c\n1;2\n", "3 a,b=1 c=2"),
            ("Report;;\n;;\n a ;b;\n ; ;\n1;2;\n", "5 a=1 b=2"),
            ("Report, May\na;b\n1,5;2\n", "3 a=1.5 b=2"),
            ("Exported,May,\na,b,c\n1,2,3\n", "3 a=1 b=2 c=3"),
            ("# by me, today\n# more\na,b\n#1,2\n", "4 a='#1' b=2"),
            ("#,b\n1,2\n", "2 #=1 b=2"),
            (",a,b\n,1,2\n", "2 a=1 b=2"),
            (",a\n0,x\n", "2 column_1=0 a='x'"),
            ("a,b\n1,2\n\u{feff}a,b\n3,4\n", "2 a=1 b=2 / 4 a=3 b=4"),
            ("a, b\n1, \" x, y\" \n", "2 a=1 b=' x, y'"),
            ("a,b\r\n\"x\r\ny\",1\r\nz,2\r\n", "2 a='x\\ny' b=1 / 4 a='z' b=2"),
            ("a,b\n1\n1,2,3\n4,5,,\n", "2! has 1 cell, / 3! has 3 cells / 4 a=4 b=5"),
            ("a,b\n\"x\"y,1\nz,2\n", "2! follows a closing quote / 3 a='z' b=2"),
            ("a,b\n1,2\n3,\"x\n4,y\n", "3!! not closed"),
            ("a,b\n3,\"x\n4,\"y\"\n", "2!! another one on line 3"),
            ("a,\"b\n1,2\n", "1!! not closed"),
            ("a,a \n1,2\n", "1!! two columns are named `a`"),
            ("ann,30\nbob,40\n", "1!! add a header"),
            ("a,b\nx,1\nsum,1\nTotal,2\n", "2 a='x' b=1 / 3 a='sum' b=1 / 4! total of those above"),
            ("land,2020\nx,1\n", "2 land='x' 2020=1"),
        ],
    );
}

#[test]
fn single_columns() {
    check_all(
        "csv",
        &Layout::default(),
        &[
            ("x\n1,5\n2,25\n", "2 x=1.5 / 3 x=2.25"),
            ("x;\n1;\n", "2 x=1"),
            ("Prices\n\nx\n1\n", "4 x=1"),
            ("w\nhi\nw\n\"\"\nyes, no\n", "2 w='hi' / 3 w='w' / 4 w='' / 5 w='yes, no'"),
            ("w\nhi, you\nyes, no\n", "1!! may be a title"),
            ("Words\n\nw\nhi\n", "1!! may be a title"),
        ],
    );
}

#[test]
fn column_types() {
    let cases = [
        ("TRUE false NA", "true false null"),
        ("+1 −2 1e5 123456789012345678901 #N/A NaN", "1 -2 100000.0 123456789012345678901 null NaN"),
        ("1 007", "'1' '007'"),
        ("1.234,5 1.234 1\u{a0}000 0,250", "1234.5 1234 1000 0.25"),
        ("1,234.5 1,234 1'000", "1234.5 1234 1000"),
        ("1,2,3 1,5 NA", "'1,2,3' '1,5' 'NA'"),
        ("1.2.3 192.168.100.200", "'1.2.3' '192.168.100.200'"),
        ("12% $5", "'12%' '$5'"),
        ("[1] {} null", "[1] {} null"),
        ("'-1 =x 'a", "''-1' '=x' ''a'"),
    ];
    for (cells, values) in cases {
        let rows: String = cells.split(' ').map(|cell| format!("k;{cell}\n")).collect();
        let parts: Vec<_> =
            values.split(' ').zip(2..).map(|(value, line)| format!("{line} a='k' b={value}")).collect();
        check("csv", format!("a;b\n{rows}"), &Layout::default(), &parts.join(" / "));
    }
    check_all(
        "csv",
        &Layout::default(),
        &[
            ("a,b,c\n1,,\n,x,\n", "2 a=1 b='' c=null / 3 a=null b='x' c=null"),
            ("n\n1\n2\nx\n3\n4\n", "2 n=1 / 3 n=2 / 4! columns = { n = \"text\" } / 5 n=3 / 6 n=4"),
            ("a,b\n1.234,x\n", "2 a=1.234 b='x'"),
            ("a;b\n1.234;x\n", "2!! `1.234` may have"),
            ("a,b\n\"1,234\",x\n", "2!! --decimal ,"),
            ("a;b\n1.5;x\n2,5;y\n", "3!! `2,5` has another decimal mark than `1.5` on line 2"),
            ("a;b\n1,5;1.5\n2;x\n", "2 a=1.5 b='1.5' / 3 a=2 b='x'"),
        ],
    );
}

#[test]
fn quotes_mark_text_where_they_are_a_choice() {
    check_all(
        "csv",
        &Layout::default(),
        &[
            ("a,b,c\n\"1.10\",2,\"true\"\n\"1,5\",3,\n", "2 a='1.10' b=2 c='true' / 3 a='1,5' b=3 c=null"),
            ("a,b,c\nx,\"10\",\"1,5\"\ny,,2\n", "2 a='x' b='10' c=1.5 / 3 a='y' b='' c=2"),
            ("a,b\n\"NA\",1\n\"\",2\n", "2 a='NA' b=1 / 3 a='' b=2"),
            ("a,b\n\"x\",\"\"\n\"y\",1\n", "2 a='x' b=null / 3 a='y' b=1"),
            ("a,b\n\"[1]\",1\n\"[1, 2]\",2\n", "2 a=[1] b=1 / 3 a=[1,2] b=2"),
            ("a,b\n\"[1]\",1\n\"x\",2\n", "2 a='[1]' b=1 / 3 a='x' b=2"),
            ("a\n\"1\"\n2\n", "2 a='1' / 3 a=2"),
            ("a,b\n1,\"1,5\"\n", "2 a=1 b=1.5"),
            ("\"a\",\"b\"\n\"x\",\"1\"\n\"y\",NULL\nz,3\n", "2 a='x' b=1 / 3 a='y' b=null / 4 a='z' b=3"),
        ],
    );
    check("csv", "a,b\n\"1\",2\n", &declaring(&[("a", Column::Number)]), "2 a=1 b=2");
}

#[test]
fn a_stray_cell_is_a_bad_row_and_changes_no_column() {
    check_all(
        "csv",
        &Layout::default(),
        &[
            ("a,b\nx,#VALUE!\ny,1.5\n", "2! spreadsheet's error / 3 a='y' b=1.5"),
            ("a,b\n\"x\",\"#¡DIV/0!\"\n\"y\",1\n", "2! spreadsheet's error / 3 a='y' b=1"),
            ("a,b\n#NAME?,1\n#1!,Err:502\n#tag,2\n", "2! error / 3! error / 4 a='#tag' b=2"),
            ("a,b\nx,1\ny,tbd\nz,2\n", "2 a='x' b=1 / 3! not a number / 4 a='z' b=2"),
            ("a,b\nx,true\ny,?\nz,false\n", "2 a='x' b=true / 3! neither / 4 a='z' b=false"),
        ],
    );
    check("csv", "a,b\n#REF!,1\n", &declaring(&[("a", Column::Text)]), "2 a='#REF!' b=1");
}

#[test]
fn a_footer_is_a_bad_row_and_changes_no_column() {
    let check_end = |end: &str, expected: &str| {
        let records = "2 a='x' b=1 c=2 / 3 a='y' b=3 c=4";
        check(
            "csv",
            format!("a,b,c\nx,1,2\ny,3,4\n{end}"),
            &Layout::default(),
            &format!("{records} / {expected}"),
        );
    };
    for footer in [
        "Confidential,,",
        "Average,2,3",
        "Rows:,2,",
        "Exported by,Ann,",
        ",4,6",
        ",,draft",
        "Total sales,4,6",
    ] {
        check_end(footer, "4! not a record");
    }
    check_end("\nAnn,May,\nPage 1,,", "5! not a record / 6! not a record");
    check_end("Subtotal,4,\nz,5,6", "4! not a record / 5 a='z' b=5 c=6");
    check_end("z,5,", "4 a='z' b=5 c=null");
    check_end("z,,\nTotal Recall,5,7", "4 a='z' b=null c=null / 5 a='Total Recall' b=5 c=7");
    check(
        "csv",
        "w\nhi\nyes\n\nFrom the survey\n",
        &Layout::default(),
        "2 w='hi' / 3 w='yes' / 5! not a record",
    );
}

#[test]
fn layouts() {
    check_all(
        "csv",
        &declaring(&[("family", Column::Text), ("follow_up", Column::Mixed)]),
        &[
            (
                "by,me\nFOLLOW UP,Family\n12%,1\n,2\n",
                "3 follow_up=0.12 family='1' / 4 follow_up=null family='2'",
            ),
            ("family;Follow-up\na;[1]\nb;True\n", "2 family='a' follow_up=[1] / 3 family='b' follow_up=true"),
            ("family;followup\na;007\nb;5 €\n", "2 family='a' follow_up='007' / 3! currency"),
            ("Title\nfamily,x\na,1\n", "2!! no column is named `follow_up`; found `family`, `x`"),
            ("family,followup,follow up\na,1,2\n", "1!! two columns"),
        ],
    );
    check_all(
        "csv",
        &declaring(&[("x", Column::Number)]),
        &[("Title\nX\n1,5\nno\n", "3 x=1.5 / 4! not a number"), ("X\nid,x\n1,2\n", "3 id=1 x=2")],
    );
    check_all(
        "jsonl",
        &declaring(&[("follow_up", Column::Mixed)]),
        &[(
            "{\"Follow-Up\":\"1\"}\n{}\n{\"followup\":1,\"follow_up\":2}",
            "1 follow_up='1' / 2  / 3! two keys",
        )],
    );
    let commas = Layout { delimiter: Some(b':'), decimal: Some(','), ..Layout::default() };
    check("csv", "a:b\n1,234:1.234\n1.5:1\n", &commas, "2 a=1.234 b=1234 / 3! decimal mark is `,`");
}

#[test]
fn json_shapes() {
    for extension in ["json", "jsonl", "txt"] {
        check_all(
            extension,
            &Layout::default(),
            &[
                ("{\"a\":1}\r\n\r\n{\"a\":\r\n{\"a\":3}", "1 a=1 / 3! invalid JSON / 4 a=3"),
                ("{\"a\":\n{\"a\":2}\n", "1! invalid JSON / 2 a=2"),
                ("[\n {\"a\": \"],\\\"\"},\n {\n \"a\": x},\n 3\n]\n", "2 a='],\\'' / 4! invalid JSON / 5 3"),
                ("{\n \"a\": 1\n}\n{\n \"a\": 2\n}{\"a\":3}", "1 a=1 / 4 a=2 / 6 a=3"),
                ("[1,2]\n[3]\n", "1 [1,2] / 2 [3]"),
                ("[{\"a\":1},{\"a\":2}]", "1 a=1 / 1 a=2"),
                ("\"x\"\n\"y\"\n", "1 'x' / 2 'y'"),
                ("[\n1,\n{\"a\":", "2 1 / 3! file ends"),
                ("[\n1,\n", "2 1 / 2! file ends"),
                ("[\n1\n]\n[2]", "2 1 / 4! more text"),
                ("{\n\"cases\": [\n{\"a\":1}\n]}", "1!! save just the list"),
                ("{\"a\":1,\"b\":[2]}", "1 a=1 b=[2]"),
                ("[]", ""),
            ],
        );
    }
    check("json", "[1,2]", &Layout::default(), "1 1 / 1 2");
    check("jsonl", "[1,2]", &Layout::default(), "1 [1,2]");
    check("txt", "\"a\",\"b\"\n1,2\n", &Layout::default(), "2 a=1 b=2");
}

#[test]
fn encodings_and_limits() {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let long = "x".repeat(17 << 20);
    let cases: [(&str, Vec<u8>, &str); 13] = [
        ("csv", "\u{feff}a\né\n".into(), "2 a='é'"),
        ("csv", utf16("\u{feff}a\r\né\r\n", u16::to_le_bytes), "2 a='é'"),
        ("json", utf16("\u{feff}[\"é\"]", u16::to_be_bytes), "1 'é'"),
        ("csv", utf16("a\né\n", u16::to_le_bytes), "1!! UTF-16"),
        ("csv", b"\xff\xfea\0\n\0\0\xd8b\0".into(), "2!! not valid UTF-16"),
        ("csv", b"a,b\n1,x\n2,\xe9\n".into(), "3!! save the file as UTF-8"),
        ("jsonl", b"\"\xe9\"\n2".into(), "1! save the file as UTF-8 / 2 2"),
        ("xlsx", b"a".into(), "0!! as CSV"),
        ("csv", b"PK\x03\x04".into(), "0!! as CSV"),
        ("jsonl", format!("1\n{}{}\n3", "[".repeat(300), "]".repeat(300)).into(), "1 1 / 2! recursion / 3 3"),
        ("jsonl", format!("1\n{long}\n3").into(), "1 1 / 2! 16 MiB / 3 3"),
        ("json", format!("[1,\n\"{long}\"]").into(), "1 1 / 2! 16 MiB"),
        ("csv", format!("a,b\n1,\"\n{long}").into(), "2!! 16 MiB"),
    ];
    for (extension, bytes, expected) in cases {
        check(extension, bytes, &Layout::default(), expected);
    }
}

fn written(delimiter: u8, header: &[&str], rows: &[Vec<Value>]) -> Vec<u8> {
    let (mut out, header) = (Vec::new(), header.iter().map(|name| name.to_string()).collect::<Vec<_>>());
    write_table(&mut out, delimiter, &header, &mut rows.iter().cloned().map(Ok)).unwrap();
    out
}

#[test]
fn values_are_written_as_they_are_and_formulas_are_known() {
    let rows = [
        vec![Value::int(-1), Value::str("1")],
        vec![Value::None, Value::str("'＠\"")],
        vec![Value::Float(1.234), Value::list([Value::int(1)])],
    ];
    assert_eq!(
        String::from_utf8(written(b';', &["a", "b"], &rows)).unwrap(),
        "\u{feff}\"a\";\"b\"\n-1;\"1\"\n;\"'＠\"\"\"\n1.2340;\"[1]\"\n"
    );
    assert!(!rows.iter().flatten().any(is_formula));
    assert!([" =1", "+1", "-x", "＠a", "\tb"].map(Value::str).iter().all(is_formula));
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(1000) }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn nothing_panics(
        bytes in prop_oneof![
            prop::collection::vec(any::<u8>(), 0..60),
            "[ab01e,;.\t\r\n\n\"' #%−é\\[\\]{}:\\\\-]{0,60}".prop_map(String::into_bytes),
        ],
    ) {
        for extension in ["csv", "json", "jsonl", "txt"] {
            drop(records(extension, &bytes, &Layout::default()));
        }
        drop(records("tsv", &bytes, &declaring(&[("a", Column::Mixed)])));
    }

    #[test]
    fn written_tables_read_back(
        cells in prop::collection::vec(
            ("[x1,;|\t\r\n\"' =@＋#\0-]{0,8}", any::<i128>(), -9999999..9999999),
            1..6,
        ),
        delimiter in prop::sample::select(&b",;\t|"[..]),
    ) {
        let row = |(text, whole, part): &(String, i128, i32)| {
            let text = Value::str(text);
            vec![text.clone(), Value::int(*whole), Value::Float(f64::from(*part) / 1000.0), Value::list([text])]
        };
        let (header, rows) = (["=t", "n", "x", "list"], cells.iter().map(row).collect::<Vec<_>>());
        let found = records("csv", &written(delimiter, &header, &rows), &declaring(&[("=t", Column::Text)]));
        let found: Vec<_> = found.unwrap().into_iter().map(|record| record.unwrap().value).collect();
        let expected = rows.into_iter().map(|row| Value::dict(header.map(Value::str).into_iter().zip(row)));
        prop_assert_eq!(found, expected.collect::<Vec<_>>());
    }
}
