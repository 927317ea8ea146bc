//! Laws that are spliced from sound ones. `COVARY_FUZZ=N` tries N times as many.

use covary_core::law::Judged;
use covary_core::value::{Outcome, Value};
use proptest::sample::Index;

use crate::properties::config;
use crate::support::{catalog, compile, judge, runner, spec};
use proptest::prelude::*;

const SOUND: [&str; 7] = [
    "f ( x + 1 , xs ) == f ( x , reversed ( xs ) ) * 2 ** -1",
    "all ( f ( y , xs [ 1 : : -1 ] ) >= 0.5 for y , _ in zip ( xs , xs ) if y not in { 1 , 2 } )",
    "f ( x = x , xs = [ * xs , 1e308 ] ) != { 'é' : ( x , ) } [ 'é' ] [ 0 ] if x else None",
    "adds ( after ( f ( x , xs ) , 'xs' ) , xs , b'a' ) or not accepts ( f ( ~ x , xs ) )",
    "f ( x , xs ) . real . y ( ) < x << 70 <= x // 0 % 3 and subset ( xs , { k : k for k in xs } )",
    "same_items ( put ( xs , '0.a' , x ) , sorted ( xs , True ) ) is f ( - x , shuffled ( xs , x ) )",
    "lambda \\ \n # \" ' f'{x}' 0x 1_0 1j ... := await 😀 \u{0} \r \t 99999999999999999999999",
];

fn spliced() -> impl Strategy<Value = String> {
    (0..SOUND.len() - 1, prop::collection::vec(any::<(Index, Index, u8)>(), 0..4)).prop_map(
        |(first, edits)| {
            let all: Vec<&str> = SOUND.iter().flat_map(|law| law.split(' ')).collect();
            let mut words: Vec<&str> = SOUND[first].split(' ').collect();
            for (place, from, sizes) in edits {
                let (place, from) = (place.index(words.len() + 1), from.index(all.len()));
                let end = words.len().min(place + usize::from(sizes % 3));
                words.splice(place..end, all[from..].iter().take(usize::from(sizes / 3 % 4)).copied());
            }
            words.join(" ")
        },
    )
}

proptest! {
    #![proptest_config(config(5000 * std::env::var("COVARY_FUZZ").map_or(1, |times| times.parse().unwrap())))]

    #[test]
    fn a_damaged_law_is_refused_at_a_place_or_can_be_judged(law in spliced(), x in -2..3i64) {
        let catalog = catalog(&["f(x: int; xs: list[int])"]);
        match compile(spec(&law), &catalog) {
            Err(error) => prop_assert!(law.is_char_boundary(error.span.start) && !error.message.is_empty()),
            Ok(compiled) => {
                let x = x.to_string();
                let inputs: Vec<&str> = compiled.variables.iter().map(|own| if own.name == "xs" { "[3, 0, -1]" } else { &x }).collect();
                let judged = judge(spec(&law), &catalog, &inputs, &mut runner(|_, args| Outcome::Returned(args.first().cloned().unwrap_or(Value::None))));
                prop_assert!(!matches!(judged, Judged::Pending));
            }
        }
    }
}
