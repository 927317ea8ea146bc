use covary_core::domain::Domain;
use covary_core::export::Dialect;
use covary_core::law::{Law, Owner, Spec, parse_value, partially_evaluate};
use covary_core::runner::Memo;
use covary_core::value::{Call, Outcome};

use super::Pytest;
use crate::testing::{check, scanned};

/// Each row has a law about a function that gives back its argument, and the value of its variable.
#[test]
fn laws_become_assertions() {
    let table = [
        ("same(-x) == -same(x) @ 3", "assert same(-3) == -same(3)"),
        ("same(x + 1) > same(x) @ 3", "assert same(4) > same(3)"),
        ("same(x + '!') != same(x) @ 'it\\'s'", "assert same(\"it's!\") != same(\"it's\")"),
        ("len(same(x + x)) == 2 * len(same(x)) @ [1]", "assert len(same([1, 1])) == 2 * len(same([1]))"),
        ("same(x * 2) == 2 * same(x) @ 0.25", "assert math.isclose(same(0.5), 2 * same(0.25))"),
        ("same(reversed(x)) == reversed(same(x)) @ [1, 2]", "assert same([2, 1]) == _reversed(same([1, 2]))"),
    ];
    let (.., catalog) = scanned("def same(x): return x\n");
    check(&table, |row| {
        let (law, value) = row.split_once(" @ ").unwrap();
        let law = Law::compile(Spec { law: law.into(), ..Spec::default() }, "m", &catalog).unwrap();
        let domain = Domain::declared(&catalog.targets[law.owner], &catalog);
        let owner = Owner { catalog: &catalog, id: law.owner, domain: &domain, gating: false };
        let inputs = [parse_value(value, "m", &catalog).unwrap()];
        let mut same = |call: &Call| Outcome::Returned(call.args[0].clone());
        let case = partially_evaluate(&law, &inputs, owner, &mut Memo::default(), &mut same);
        case.and_then(|case| Pytest::new(&catalog, vec![]).spell(&case))
            .map_or_else(|why| why, |mut ways| ways.remove(0).text)
    });
}
