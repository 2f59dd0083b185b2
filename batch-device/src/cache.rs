//! Each loop is lowered once for a device and its argument types, and compiled once for each variant.
//! What was worked out for the integers of recent launches is kept too.

use std::any::TypeId;
use std::collections::hash_map::{Entry, HashMap};
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use batch_runtime::Error;

use crate::backend::{Handle, Source};
use crate::emit::emit;
use crate::extras::Tables;
use crate::ir::Program;
use crate::kernel::Kernel;
use crate::relevance::relevant_params;
use crate::spares::Spares;
use crate::variant::Variant;

/// For each loop. A halo exchange launches one for each of its boxes.
const MAX_PLANS: usize = 256;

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
    pub relevant_params: Vec<bool>,
    variants: Mutex<HashMap<Variant, Arc<Compiled>>>,
    plans: Mutex<HashMap<Vec<u64>, Arc<Plan>>>,
}

/// How to run a loop whose ranges, shapes and integers are given.
pub(crate) struct Plan {
    pub compiled: Arc<Compiled>,
    pub variant: Variant,
    pub groups: [u32; 3],
}

pub(crate) struct Compiled {
    pub source: Source,
    pub handle: Handle,
}

#[derive(Default)]
pub(crate) struct Cache {
    programs: Mutex<HashMap<Key, Arc<Lowered>>>,
    kernels: Mutex<Vec<Kernel>>,
    /// All zeros.
    pub statuses: Spares,
    pub totals: Spares,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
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

impl Lowered {
    pub fn plan(
        &self,
        integers: Vec<u64>,
        make: impl FnOnce() -> Result<Plan, Error>,
    ) -> Result<Arc<Plan>, Error> {
        let mut plans = lock(&self.plans);
        if plans.len() > MAX_PLANS {
            plans.clear();
        }
        Ok(Arc::clone(match plans.entry(integers) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(room) => room.insert(Arc::new(make()?)),
        }))
    }
}

impl Cache {
    pub fn lowered(
        &self,
        key: &Key,
        lower: impl FnOnce() -> Result<Program, Error>,
    ) -> Result<Arc<Lowered>, Error> {
        get_or_make(&self.programs, key, || {
            let program = Arc::new(lower()?);
            Ok(Lowered {
                relevant_params: relevant_params(&program),
                program,
                tables: Tables::default(),
                variants: Mutex::default(),
                plans: Mutex::default(),
            })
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
