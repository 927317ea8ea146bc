//! References, collections and tuples.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::fmt::Debug;
use std::hash::{BuildHasher, Hash};
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;
use std::sync::Arc;

use crate::value::{After, Lend, Made, Make, Val, View, misfit, wrapped};

pub const MAX_MEMBERS: usize = 200_000;

fn viewed<'a, T: View>(items: impl IntoIterator<Item = &'a T>, hold: fn(Vec<Val>) -> Val) -> Val {
    let items: Vec<Val> = items.into_iter().take(MAX_MEMBERS + 1).map(View::view).collect();
    if items.len() > MAX_MEMBERS { Val::TooLarge } else { hold(items) }
}

fn made<T: Make, All: FromIterator<T>>(value: Val) -> Made<All> {
    let value = match value {
        Val::Text(text) if TypeId::of::<T>() == TypeId::of::<u8>() => Val::Bytes(text.into()),
        other => other,
    };
    value.members().map_or_else(misfit::<All, _>, |items| items.into_iter().map(T::make).collect())
}

macro_rules! pointers {
    ($($ty:ty: $shape:expr, $make:expr;)*) => {$(
        impl<T: View + ?Sized> View for $ty {
            fn view(&self) -> Val {
                (**self).view()
            }
        }

        impl<T: Lend + ?Sized> Make for $ty {
            fn shape() -> String {
                $shape
            }

            fn make(value: Val) -> Made<Self> {
                T::lend(value).map($make)
            }

            fn after(&mut self) -> After {
                let (is_reference, place): (_, *const T) = (!std::mem::needs_drop::<Self>(), &raw const **self);
                // SAFETY: what a reference leads to was leaked, and is only read once the call has ended.
                is_reference.then(|| Box::new(move || unsafe { &*place }.view()) as Box<_>)
            }
        }
    )*};
}

pointers! {
    &'static T: T::lent_shape("&"), |own| &*Box::leak(own);
    &'static mut T: T::lent_shape("&mut "), Box::leak;
    Box<T>: wrapped("Box::from({})", T::lent_shape("")), |own| own;
    Rc<T>: wrapped("std::rc::Rc::from({})", T::lent_shape("")), Rc::from;
    Arc<T>: wrapped("std::sync::Arc::from({})", T::lent_shape("")), Arc::from;
}

impl<T: View> View for [T] {
    fn view(&self) -> Val {
        match viewed(self, Val::List) {
            list @ Val::List(_) if TypeId::of::<T>() == TypeId::of::<u8>() => {
                made(list).map_or(Val::TooLarge, Val::Bytes)
            }
            other => other,
        }
    }
}

impl<T: Make> Lend for [T] {
    fn lent_shape(sign: &str) -> String {
        wrapped(&format!("{sign}{{}}[..]"), format!(r#"["list",{}]"#, T::shape()))
    }

    fn lend(value: Val) -> Made<Box<Self>> {
        made::<T, _>(value)
    }
}

impl<T: View, const N: usize> View for [T; N] {
    fn view(&self) -> Val {
        self[..].view()
    }
}

impl<T: Make, const N: usize> Make for [T; N] {
    fn shape() -> String {
        format!(r#"["list",{},{N}]"#, T::shape())
    }

    fn make(value: Val) -> Made<Self> {
        Vec::make(value)?.try_into().or_else(|_| misfit::<Self, _>())
    }
}

macro_rules! collections {
    ($([$($more:tt)*] $ty:ty $(where [$($bounds:tt)*])?: $kind:literal, $template:literal, |$own:ident| $view:expr;)*) => {$(
        impl<T: View, $($more)*> View for $ty {
            fn view(&self) -> Val {
                let $own = self;
                $view
            }
        }

        impl<T: Make, $($more)*> Make for $ty $(where $($bounds)*)? {
            fn shape() -> String {
                wrapped($template, format!(r#"["{}",{}]"#, $kind, T::shape()))
            }

            fn make(value: Val) -> Made<Self> {
                made::<T, _>(value)
            }
        }
    )*};
}

collections! {
    [] Vec<T>: "list", "vec!{}", |own| own[..].view();
    [] VecDeque<T>: "list", "std::collections::VecDeque::from({})", |own| viewed(own, Val::List);
    [] LinkedList<T>: "list", "std::collections::LinkedList::from({})", |own| viewed(own, Val::List);
    [] BinaryHeap<T> where [T: Ord]: "list", "std::collections::BinaryHeap::from({})", |own| viewed(own, Val::List);
    [] BTreeSet<T> where [T: Ord]: "set", "std::collections::BTreeSet::from({})", |own| viewed(own, Val::Set);
    [S: 'static] HashSet<T, S> where [T: Eq + Hash, S: BuildHasher + Default]:
        "set", "std::collections::HashSet::from_iter({})", |own| viewed(own, Val::Set);
}

impl<T: View> View for std::vec::IntoIter<T> {
    fn view(&self) -> Val {
        self.as_slice().view()
    }
}

impl<T: Make> Make for std::vec::IntoIter<T> {
    fn shape() -> String {
        wrapped("{}.into_iter()", Vec::<T>::shape())
    }

    fn make(value: Val) -> Made<Self> {
        Vec::make(value).map(IntoIterator::into_iter)
    }
}

macro_rules! maps {
    ($([$($more:tt)*] $ty:ty where [$($bounds:tt)*]: $template:literal;)*) => {$(
        impl<K: View, V: View, $($more)*> View for $ty {
            fn view(&self) -> Val {
                let entries = self.iter().map(|(key, value)| (key.view(), value.view()));
                if self.len() > MAX_MEMBERS { Val::TooLarge } else { Val::Map(entries.collect()) }
            }
        }

        impl<K: Make, V: Make, $($more)*> Make for $ty where $($bounds)* {
            fn shape() -> String {
                wrapped($template, format!(r#"["map",{},{}]"#, K::shape(), V::shape()))
            }

            fn make(value: Val) -> Made<Self> {
                let Val::Map(entries) = value else { return misfit::<Self, _>() };
                entries.into_iter().map(|(key, value)| Ok((K::make(key)?, V::make(value)?))).collect()
            }
        }
    )*};
}

maps! {
    [] BTreeMap<K, V> where [K: Ord]: "std::collections::BTreeMap::from({})";
    [S: 'static] HashMap<K, V, S> where [K: Eq + Hash, S: BuildHasher + Default]: "std::collections::HashMap::from_iter({})";
}

impl<T: View> View for Option<T> {
    fn view(&self) -> Val {
        self.as_ref().map_or(Val::None, T::view)
    }
}

impl<T: Make> Make for Option<T> {
    fn shape() -> String {
        format!(r#"["option",{}]"#, T::shape())
    }

    fn make(value: Val) -> Made<Self> {
        if let Val::None = value { Ok(None) } else { T::make(value).map(Some) }
    }
}

impl<T: View, E: Debug + 'static> View for Result<T, E> {
    fn view(&self) -> Val {
        self.as_ref()
            .map_or_else(|error| Val::Map(vec![("Err".view(), format!("{error:?}").view())]), T::view)
    }
}

impl<T: Make, E: Make + Debug> Make for Result<T, E> {
    fn shape() -> String {
        format!(r#"["result",{},{}]"#, T::shape(), E::shape())
    }

    fn make(value: Val) -> Made<Self> {
        match value {
            Val::Map(mut entries) if matches!(&entries[..], [(Val::Text(key), _)] if key == "Err") => {
                E::make(entries.remove(0).1).map(Err)
            }
            _ => T::make(value).map(Ok),
        }
    }
}

macro_rules! ranges {
    ($($ty:ident $sign:literal, |$own:ident| $ends:expr, $make:expr;)*) => {$(
        impl<T: View> View for $ty<T> {
            fn view(&self) -> Val {
                let $own = self;
                viewed($ends, Val::Tuple)
            }
        }

        impl<T: Make> Make for $ty<T> {
            fn shape() -> String {
                format!(r#"["range","{}",{}]"#, $sign, T::shape())
            }

            fn make(value: Val) -> Made<Self> {
                <(T, T)>::make(value).map($make)
            }
        }
    )*};
}

ranges! {
    Range "..", |own| [&own.start, &own.end], |(start, end)| start..end;
    RangeInclusive "..=", |own| [own.start(), own.end()], |(start, end)| start..=end;
}

macro_rules! tuples {
    ($(($($part:ident $place:tt)+))*) => {$(
        impl<$($part: View),+> View for ($($part,)+) {
            fn view(&self) -> Val {
                Val::Tuple(vec![$(self.$place.view()),+])
            }
        }

        impl<$($part: Make),+> Make for ($($part,)+) {
            fn shape() -> String {
                format!(r#"["tuple",{}]"#, [$($part::shape()),+].join(","))
            }

            fn make(value: Val) -> Made<Self> {
                let mut items = value.members().filter(|items| items.len() == [$($place),+].len()).into_iter().flatten();
                Ok(($(items.next().map_or_else(misfit::<Self, _>, $part::make)?,)+))
            }
        }
    )*};
}

tuples!((A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5));
