//! The workers of one build. They last as long as the command, so that a module is loaded once and not for each step.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use covary_worker::{Build, Caller, Task};

use crate::scheduler::lock;

pub struct WorkerPool {
    build: Arc<dyn Build>,
    /// Each with the module of its last task.
    idle: Mutex<Vec<(String, Box<dyn Caller>)>>,
}

/// A caller that goes back to its pool when this is dropped.
pub struct Lease<'a> {
    pool: &'a WorkerPool,
    held: Option<(String, Box<dyn Caller>)>,
}

impl WorkerPool {
    pub fn new(build: Arc<dyn Build>) -> Self {
        Self { build, idle: Mutex::default() }
    }

    /// A caller that has begun on the task. It starts no process until it is used.
    pub fn lease(&self, task: Task) -> Lease<'_> {
        let mut idle = lock(&self.idle);
        let place = idle.iter().rposition(|(module, _)| *module == task.module).or(idle.len().checked_sub(1));
        let mut caller = place.map_or_else(|| self.build.clone().caller(), |place| idle.remove(place).1);
        drop(idle);
        let module = task.module.clone();
        caller.begin(task);
        Lease { pool: self, held: Some((module, caller)) }
    }
}

impl Deref for Lease<'_> {
    type Target = dyn Caller;

    fn deref(&self) -> &Self::Target {
        &*self.held.as_ref().expect("it is held until it is dropped").1
    }
}

impl DerefMut for Lease<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.held.as_mut().expect("it is held until it is dropped").1
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.refresh();
        lock(&self.pool.idle).extend(self.held.take());
    }
}
