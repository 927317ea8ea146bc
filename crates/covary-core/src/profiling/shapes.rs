//! Ties the lengths of a target's grids to each other, where it accepts little else.

use super::prober::{Prober, Sample, share};
use crate::catalog::Type;
use crate::domain::Domain;
use crate::generate::Stream;

const SAMPLES: usize = 24;
const MAX_GRIDS: usize = 6;

/// The names of the first two axes of the first grid, and of those of each further one: rows that go together, a
/// product, square matrices, and rows of one width.
const TIES: [([char; 2], [char; 2]); 4] =
    [(['n', 'p'], ['n', 'p']), (['n', 'p'], ['p', 'q']), (['n', 'n'], ['n', 'n']), (['n', 'p'], ['m', 'p'])];

fn is_matrix(ty: &Type) -> bool {
    ty.is_array() && ty.parts().iter().all(|row| row.is_array())
}

/// An axis without a name is left as it is.
fn with_axes(ty: &Type, [rows, columns]: [Option<char>; 2]) -> Type {
    let named = |member: &Type| {
        let mut member = member.clone();
        if let (true, Type::Seq(_, row, _), Some(name)) = (is_matrix(&member), &mut member, columns) {
            **row = row.named_length(name);
        }
        rows.filter(|_| member.is_grid()).map_or(member.clone(), |name| member.named_length(name))
    };
    Type::union(ty.alternatives().iter().map(named))
}

pub fn tie_lengths(prober: &mut Prober, domain: &mut Domain) {
    let has_receiver = prober.target.has_receiver();
    let has = |param: usize, test: fn(&Type) -> bool| {
        !domain.stated[param] && domain.types[param].iter().flat_map(Type::alternatives).any(test)
    };
    let grids: Vec<usize> =
        (0..domain.types.len()).filter(|param| has(*param, Type::is_grid)).take(MAX_GRIDS).collect();
    if grids.len() < 2 && !grids.iter().any(|param| has(*param, is_matrix)) {
        return;
    }
    let named = |axes: &dyn Fn(usize) -> [Option<char>; 2]| {
        let mut types = domain.types.clone();
        for (place, param) in grids.iter().enumerate() {
            types[*param] = types[*param].as_ref().map(|ty| with_axes(ty, axes(place)));
        }
        types
    };
    let mut accepted = |types: &Vec<Option<Type>>| {
        let unaided = Domain { types: types.clone(), examples: vec![], ..domain.clone() };
        share(&prober.sample(&unaided, Stream::Probe, SAMPLES), Sample::returned)
    };
    let letter = |place: usize| Some(char::from(b'a' + place as u8));
    let mut bar = 1.4 * accepted(&named(&|place| [letter(2 * place), letter(2 * place + 1)])) + 0.05;
    // The width of a lone matrix may have to be that of one which its receiver was given.
    let mut best = if has_receiver { named(&|_| [None, Some('p')]) } else { domain.types.clone() };
    for (first, others) in TIES {
        let types = named(&|place| if place == 0 { first } else { others }.map(Some));
        let found = if bar < 1.0 { accepted(&types) } else { 0.0 };
        if found > bar {
            (best, bar) = (types, 1.3 * found);
        }
    }
    domain.types = best;
}
