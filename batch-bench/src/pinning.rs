//! Gives each working thread of a trial a CPU of its own. Left alone, a scheduler may keep two on one CPU for
//! longer than a trial lasts, which slows a spinning pool a thousandfold.

use crate::contender::Contender;

/// Call it once the contender's threads have started.
#[cfg(target_os = "linux")]
pub fn pin(contender: Contender) {
    let (cpus, caller) = (linux::allowed_cpus(), std::process::id() as libc::pid_t);
    let workers = linux::threads().into_iter().filter(|&thread| thread != caller);
    match contender {
        // These pin their own threads.
        Contender::OpenMp | Contender::Paralight => {}
        _ if cpus.len() == 1 => {}
        // The caller sleeps while the pool works.
        Contender::Rayon | Contender::RayonInPool => {
            workers.zip(cpus.chunks(1).cycle()).for_each(|(worker, cpu)| linux::confine(worker, cpu));
        }
        Contender::ForkUnion => {
            let threads = std::iter::once(caller).chain(workers);
            threads.zip(cpus.chunks(1).cycle()).for_each(|(thread, cpu)| linux::confine(thread, cpu));
        }
        // The caller works in place of one of the pool's threads, and it may be any of them.
        Contender::Plain | Contender::Batch => {
            linux::confine(caller, &cpus[..1]);
            workers.for_each(|worker| linux::confine(worker, &cpus[1..]));
        }
    }
}

/// Other systems have no such call.
#[cfg(not(target_os = "linux"))]
pub fn pin(_: Contender) {}

#[cfg(target_os = "linux")]
mod linux {
    use libc::{c_ulong, pid_t};

    /// One bit for each CPU.
    type Mask = [c_ulong; 64];
    const BITS: usize = c_ulong::BITS as usize;

    pub fn threads() -> Vec<pid_t> {
        let entries = std::fs::read_dir("/proc/self/task").expect("Linux lists a process's threads");
        entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect()
    }

    pub fn allowed_cpus() -> Vec<usize> {
        let mut mask: Mask = [0; _];
        // SAFETY: the mask has the size that is passed.
        let status = unsafe { libc::sched_getaffinity(0, size_of::<Mask>(), mask.as_mut_ptr().cast()) };
        assert_eq!(status, 0, "cannot read which CPUs are allowed");
        (0..BITS * mask.len()).filter(|cpu| mask[cpu / BITS] >> (cpu % BITS) & 1 == 1).collect()
    }

    pub fn confine(thread: pid_t, cpus: &[usize]) {
        let mut mask: Mask = [0; _];
        cpus.iter().for_each(|cpu| mask[cpu / BITS] |= 1 << (cpu % BITS));
        // SAFETY: the mask has the size that is passed.
        let status = unsafe { libc::sched_setaffinity(thread, size_of::<Mask>(), mask.as_ptr().cast()) };
        assert_eq!(status, 0, "cannot pin a thread; try --unpinned");
    }
}
