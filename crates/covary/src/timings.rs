//! Prints the CPU seconds of each span, and the seconds that an event names, for the benchmarks.

use std::fmt::Debug;

use tracing::field::{Field, Visit};
use tracing::span::Id;
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::{LookupSpan, Registry};

use crate::terminal::to_stderr;

pub fn print_if_asked() {
    if std::env::var_os("COVARY_TIMINGS").is_some() {
        // It fails only if there is a subscriber already.
        let _ = tracing::subscriber::set_global_default(Registry::default().with(Timings));
    }
}

struct Timings;

/// The CPU seconds of this process and its children when a span began.
struct Start(f64);

fn print(label: &str, seconds: f64) {
    to_stderr(&format!("timing: {label}: {seconds:.3}\n"));
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Timings {
    fn on_enter(&self, id: &Id, context: Context<S>) {
        if let Some(span) = context.span(id) {
            span.extensions_mut().replace(Start(covary_guard::cpu_seconds()));
        }
    }

    fn on_exit(&self, id: &Id, context: Context<S>) {
        if let Some(span) = context.span(id)
            && let Some(Start(start)) = span.extensions().get()
        {
            print(span.name(), covary_guard::cpu_seconds() - start);
        }
    }

    fn on_event(&self, event: &Event, _: Context<S>) {
        event.record(&mut Timings);
    }
}

impl Visit for Timings {
    fn record_f64(&mut self, field: &Field, seconds: f64) {
        print(field.name(), seconds);
    }

    fn record_debug(&mut self, _: &Field, _: &dyn Debug) {}
}
