//! What this crate costs the host, on a back end that runs no kernel and keeps its buffers in the host's memory.

use std::hint::black_box;
use std::sync::{Mutex, MutexGuard};

use batch::__private::device::{
    Backend, Dispatch, Handle, Language, Properties, REDUCTION_GROUPS, Source, with_backend,
};
use batch::device::{Device, Plain};
use batch::{Error, batch, broadcast};

use crate::timing::race;
use crate::timing::table::{Table, digits, ratio};

const ROUNDS: usize = 7;

struct Idle(Properties);

fn memory(buffer: &Handle) -> MutexGuard<'_, Vec<u8>> {
    buffer.downcast_ref::<Mutex<_>>().unwrap().lock().unwrap()
}

impl Backend for Idle {
    fn properties(&self) -> &Properties {
        &self.0
    }

    fn compile(&self, _: &Source) -> Result<Handle, Error> {
        Ok(Box::new(()))
    }

    fn dispatch(&self, dispatch: &Dispatch) -> Result<(), Error> {
        black_box(dispatch);
        Ok(())
    }

    fn synchronize(&self) -> Result<(), Error> {
        Ok(())
    }

    fn allocate(&self, len: usize) -> Result<Handle, Error> {
        Ok(Box::new(Mutex::new(vec![0_u8; len])))
    }

    fn copy(&self, from: &Handle, to: &Handle, len: usize) -> Result<(), Error> {
        self.read(from, 0, &mut memory(to)[..len])
    }

    fn read(&self, buffer: &Handle, offset: usize, bytes: &mut [u8]) -> Result<(), Error> {
        bytes.copy_from_slice(&memory(buffer)[offset..offset + bytes.len()]);
        Ok(())
    }

    fn write(&self, buffer: &Handle, offset: usize, bytes: &[u8]) -> Result<(), Error> {
        memory(buffer)[offset..offset + bytes.len()].copy_from_slice(bytes);
        Ok(())
    }
}

fn launches(device: &Device) -> Result<(), Error> {
    let (n, long) = (black_box(64), device.zeros::<f32, 1>([1 << 28])?);
    let (t, mut t2) = (device.zeros::<f32, 3>([n; 3])?, device.zeros::<f32, 3>([n; 3])?);
    let (mut dt, mut step, mut sum) = (0.0_f32, 0_u32, 0.0_f32);
    let names = ["broadcast", "guarded 3-D stencil", "the same, on a new range", "sum of 2²⁸ `f32`s"];
    let times: [f64; 4] = race(ROUNDS, |way| {
        (dt, step) = (dt + 1.0, step + 1);
        let first = if way == 2 { step as usize % 1000 } else { 0 };
        let outcome = match way {
            0 => broadcast!(device = device, t2 += dt * t),
            1 | 2 => {
                batch! { device = device, for i in first / n..n { for j in 0..n { for k in first % n..n {
                    let mut flux = step as f32;
                    if i > 0 && i + 1 < n { flux += t[[i - 1, j, k]] + t[[i + 1, j, k]]; }
                    if j > 0 && j + 1 < n { flux += t[[i, j - 1, k]] + t[[i, j + 1, k]]; }
                    if k > 0 && k + 1 < n { flux += t[[i, j, k - 1]] + t[[i, j, k + 1]]; }
                    t2[[i, j, k]] = t[[i, j, k]] + dt * flux;
                } } } }
            }
            _ => batch! { device = device, for i in 0..long.len() { sum += long[i]; } },
        };
        outcome.unwrap();
    });
    let mut table = Table::new("a warm launch", ["µs"]);
    names.iter().zip(times).for_each(|(name, time)| table.row(name, [digits(2, time)]));
    print!("{table}");
    Ok(())
}

fn transfers<T: Plain>(device: &Device, table: &mut Table, value: T) -> Result<(), Error> {
    let from = vec![value; (16 << 20) / size_of::<T>()];
    let (mut array, mut to) = (device.upload(&from)?, from.clone());
    let [copy, up, down, new_copy, new_down] = race(ROUNDS, |way| match way {
        0 => black_box(&mut to).copy_from_slice(&from),
        1 => array.upload_from(&from).unwrap(),
        2 => array.download_into(&mut to).unwrap(),
        3 => drop(black_box(from.to_vec())),
        _ => drop(black_box(array.download().unwrap())),
    });
    let name = format!("`{}`", std::any::type_name::<T>());
    table.row(&name, [up / copy, down / copy, new_down / new_copy].map(ratio));
    Ok(())
}

pub fn costs() -> Result<(), Error> {
    let device = with_backend(Box::new(Idle(Properties {
        name: "a back end that takes no time".to_owned(),
        language: Language::Cuda,
        supports_f64: true,
        cuts_loops_short: false,
        max_buffer_bytes: u64::MAX,
        max_buffers: usize::MAX,
        max_param_bytes: usize::MAX,
        max_group_bytes: usize::MAX,
        max_groups: [u32::MAX; 3],
        reduction_groups: REDUCTION_GROUPS,
    })));
    launches(&device)?;
    let titles = ["`upload_from`", "`download_into`", "`download`, over `to_vec`"];
    let mut table = Table::new("16 MiB: time over a plain copy", titles);
    transfers(&device, &mut table, 1.0_f32)?;
    transfers(&device, &mut table, [1.0_f64; 3])?;
    transfers(&device, &mut table, 1_usize)?;
    transfers(&device, &mut table, 1_u8)?;
    transfers(&device, &mut table, (1.0_f32, 1_u32))?;
    print!("{table}");
    Ok(())
}
