//! Each loop is lowered once for a device and its argument types, and compiled once for each variant.

use std::any::TypeId;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use batch_runtime::Error;

use crate::backend::{Handle, Source};
use crate::emit::emit;
use crate::extras::Tables;
use crate::ir::Program;
use crate::kernel::Kernel;
use crate::variant::Variant;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    /// The address of the function that describes the body, which differs for each instance of a generic
    /// caller. The linker merges two of them only if they describe the same body.
    pub describe: usize,
    pub location: &'static str,
    pub types: Vec<TypeId>,
    pub operands: Vec<usize>,
    /// The arrays whose accesses are checked, since no proof was found.
    pub claimed: Vec<usize>,
}

pub(crate) struct Lowered {
    pub program: Arc<Program>,
    pub tables: Tables,
    variants: Mutex<HashMap<Variant, Arc<Compiled>>>,
}

pub(crate) struct Compiled {
    pub source: Source,
    pub handle: Handle,
}

#[derive(Default)]
pub(crate) struct Cache {
    programs: Mutex<HashMap<Key, Arc<Lowered>>>,
    kernels: Mutex<Vec<Kernel>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn get_or_make<K: Clone + Eq + Hash, V>(
    map: &Mutex<HashMap<K, Arc<V>>>,
    key: &K,
    make: impl FnOnce() -> Result<V, Error>,
) -> Result<Arc<V>, Error> {
    let mut map = lock(map);
    if let Some(known) = map.get(key) {
        return Ok(Arc::clone(known));
    }
    Ok(Arc::clone(map.entry(key.clone()).or_insert(Arc::new(make()?))))
}

impl Cache {
    pub fn lowered(
        &self,
        key: &Key,
        lower: impl FnOnce() -> Result<Program, Error>,
    ) -> Result<Arc<Lowered>, Error> {
        get_or_make(&self.programs, key, || {
            Ok(Lowered { program: Arc::new(lower()?), tables: Tables::default(), variants: Mutex::default() })
        })
    }

    pub fn compiled(
        &self,
        location: &'static str,
        lowered: &Lowered,
        variant: &Variant,
        compile: impl FnOnce() -> Result<Compiled, Error>,
    ) -> Result<Arc<Compiled>, Error> {
        get_or_make(&lowered.variants, variant, || {
            let compiled = compile()?;
            let (program, variant) = (Arc::clone(&lowered.program), variant.clone());
            let print = Arc::new(move |language| emit(&program, &variant, language).text);
            lock(&self.kernels).push(Kernel { location, print });
            Ok(compiled)
        })
    }

    pub fn kernels(&self) -> Vec<Kernel> {
        lock(&self.kernels).clone()
    }
}
