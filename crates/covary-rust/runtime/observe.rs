//! Turns what a function returns into a value, in the best way that its type allows.

use std::cell::Cell;
use std::fmt::{self, Display, Formatter};
use std::hash::{DefaultHasher, Hasher};
use std::task::{Context, Poll, Waker};

use crate::containers::MAX_MEMBERS;
use crate::value::{Val, View};

pub struct Seen<'a, T: ?Sized>(pub &'a T);

/// A value that a method can take through a reference.
pub struct Held<T>(Cell<Option<T>>);

impl<T> Held<T> {
    pub fn new(value: T) -> Self {
        Self(Cell::new(Some(value)))
    }

    fn take(&self) -> T {
        self.0.take().expect("each is taken once")
    }

    fn leak(&self) -> &'static T {
        Box::leak(Box::new(self.take()))
    }
}

pub fn listed(items: impl Iterator<Item: View>) -> Val {
    let items = items.take(MAX_MEMBERS / 10 + 1).collect::<Vec<_>>().leak();
    if items.len() > MAX_MEMBERS / 10 { Val::TooLarge } else { items.view() }
}

pub fn fields<const N: usize>(all: [(&'static str, Option<Val>); N]) -> Vec<(&'static str, Val)> {
    all.into_iter().filter_map(|(name, part)| Some((name, part?))).collect()
}

struct Written<F>(F);

impl<F: Fn(&mut Formatter) -> fmt::Result> Display for Written<F> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.0(out)
    }
}

/// The text that a `fmt` method writes.
pub fn str(write: impl Fn(&mut Formatter) -> fmt::Result) -> String {
    Written(write).to_string()
}

pub use self::str as repr;

/// The hash that a `hash` method leads to.
pub fn hash(write: impl Fn(&mut DefaultHasher)) -> u64 {
    let mut hasher = DefaultHasher::new();
    write(&mut hasher);
    hasher.finish()
}

/// For a future that needs no runtime.
pub fn wait<T>(future: impl Future<Output = T>) -> T {
    let mut future = std::pin::pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(value) => return value,
            Poll::Pending => crate::turn(),
        }
    }
}

/// Of the methods of one name, the one on the most references comes first.
pub mod choices {
    use std::any::type_name;
    use std::fmt::{Debug, Display};

    use super::{Held, Seen, listed};
    use crate::value::{Fault, Made, Val, View};

    macro_rules! choices {
        ($($choice:ident [$($generics:tt)*] $ty:ty, $name:ident($own:ident) -> $result:ty = $body:expr;)*) => {$(
            pub trait $choice {
                type Output;
                fn $name(&self) -> Self::Output;
            }

            impl<$($generics)*> $choice for $ty {
                type Output = $result;
                fn $name(&self) -> $result {
                    let $own = self;
                    $body
                }
            }
        )*};
    }

    fn error<E>(message: String) -> Fault {
        let name = type_name::<E>().split('<').next().and_then(|path| path.rsplit("::").next());
        Fault::Raised(["Err"].into_iter().chain(name).collect(), message)
    }

    /// An address differs from one call to the next, and says nothing.
    fn has_address(text: &str) -> bool {
        text.split("0x").skip(1).any(|rest| rest.bytes().take_while(u8::is_ascii_hexdigit).count() >= 8)
    }

    choices! {
        CovaryErr [T, E: Debug] &&Held<Result<T, E>>, covary_ok(own) -> Made<Held<T>> =
            own.take().map(Held::new).map_err(|why| error::<E>(format!("{why:?}")));
        CovarySilentErr [T, E] &Held<Result<T, E>>, covary_ok(own) -> Made<Held<T>> =
            own.take().map(Held::new).map_err(|_| error::<E>(String::new()));
        CovaryOk [T] Held<T>, covary_ok(own) -> Made<Held<T>> = Ok(Held::new(own.take()));

        CovaryData [T: View] &&&&Held<T>, covary_value(own) -> Val = own.leak().view();
        CovaryListed [T: Iterator<Item: View>] &&&Held<T>, covary_value(own) -> Val = listed(own.take());
        CovaryShown [T: Display] &&Held<T>, covary_value(own) -> Val = Val::Text(own.take().to_string());
        CovaryDebugged [T: Debug] &Held<T>, covary_value(own) -> Val = Val::Text(format!("{:?}", own.take()));
        CovaryOpaque [T] Held<T>, covary_value(_own) -> Val = Val::Opaque(type_name::<T>());

        CovaryDataPart [T: View + ?Sized] &&Seen<'_, T>, covary_part(own) -> Option<Val> = Some(own.0.view());
        CovaryDebuggedPart [T: Debug + ?Sized] &Seen<'_, T>, covary_part(own) -> Option<Val> =
            Some(format!("{:?}", own.0)).filter(|text| !has_address(text)).map(Val::Text);
        CovaryHiddenPart [T: ?Sized] Seen<'_, T>, covary_part(_own) -> Option<Val> = None;

        CovaryShownText [T: Display] &&Seen<'_, T>, covary_shown(own) -> Val = Val::Text(own.0.to_string());
        CovaryNotShown [T] &Seen<'_, T>, covary_shown(_own) -> Val = Val::None;
        CovaryDebugText [T: Debug] &&Seen<'_, T>, covary_debugged(own) -> Val = Val::Text(format!("{:?}", own.0));
        CovaryNotDebugged [T] &Seen<'_, T>, covary_debugged(_own) -> Val = Val::None;
    }
}

/// Registers a function. The compiler works out each parameter's type from `$call`, unless it is given.
#[macro_export]
macro_rules! target {
    ($registry:ident, $path:expr, [$($name:literal $param:ident: $ty:ty),*], $call:expr) => {{
        use $crate::choices::*;
        $(let $param = $crate::Slot::<$ty>::IT;)*
        let function = move |args: &mut $crate::Args| -> $crate::Made<$crate::Val> {
            $(let $param = $param.take(args)?;)*
            args.begin();
            let result = $call;
            args.end();
            if args.wants_text {
                let seen = &&&$crate::Seen(&result);
                return $crate::Ok($crate::Val::List([seen.covary_debugged(), seen.covary_shown()].into()));
            }
            let result = (&&&$crate::Held::new(result)).covary_ok()?;
            $crate::Ok(if args.wants_result { (&&&&&result).covary_value() } else { $crate::Val::None })
        };
        $registry.add($path, &[$(($name, $param.shape())),*], function);
    }};
}
