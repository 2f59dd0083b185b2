//! The scenarios under MPI. Run by cargo, this starts itself under the command in `MPIEXEC` (default `mpiexec`).

mod scenarios;

use std::process::{Command, Output};
use std::{env, thread};

use batch::halo::mpi::topology::SimpleCommunicator;
use batch::halo::mpi::traits::{Communicator, CommunicatorCollectives};
use batch::halo::mpi::{self, Threading};
use batch::halo::{Domain, Layout, Mpi};
use scenarios::{RANK_COUNTS, World};

const ROLE: &str = "BATCH_TEST_ROLE";
const PASSED: &str = "rank passed";

fn main() {
    let Ok(role) = env::var(ROLE) else { return launch_all() };
    let threading = if role == "single" { Threading::Single } else { Threading::Funneled };
    let (universe, _) = mpi::initialize_with_threading(threading).unwrap();
    let world = universe.world();
    match role.as_str() {
        "scenarios" => run_scenarios(&world),
        "threads" => keep_to_one_thread(&world),
        "single" => assert!(Mpi::new(&world).unwrap_err().to_string().contains("Threading::Funneled")),
        "panic" => panic_while_others_are_in_mpi(&world),
        _ => panic!("unknown role {role}"),
    }
    println!("{PASSED}");
}

fn launch_all() {
    let jobs = RANK_COUNTS.map(|size| ("scenarios", size));
    for (role, size) in jobs.into_iter().chain([("threads", 2), ("single", 2)]) {
        let output = launch(role, size);
        let passed = String::from_utf8_lossy(&output.stdout).matches(PASSED).count();
        assert!(output.status.success() && passed == size, "{role} on {size} ranks: {output:?}");
        println!("test {role} on {size} ranks ... ok");
    }
    let output = launch("panic", 3);
    // The launcher reports the abort's code, or the signal with which it ended another rank, whichever it sees first.
    assert!(matches!(output.status.code(), Some(101 | 9)), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("a planted panic"), "{output:?}");
    println!("test panic on 3 ranks ... ok");
}

fn launch(role: &str, size: usize) -> Output {
    let launcher = env::var("MPIEXEC").unwrap_or_else(|_| "mpiexec".to_owned());
    let mut words = launcher.split_whitespace();
    let mut command = Command::new(words.next().expect("MPIEXEC names a command"));
    command.args(words).args(["-n", &size.to_string()]).arg(env::current_exe().unwrap()).env(ROLE, role);
    command.output().expect("cannot start the MPI launcher; set MPIEXEC")
}

fn run_scenarios(communicator: &SimpleCommunicator) {
    let world = World {
        size: communicator.size() as usize,
        launch: &|rank| rank(Box::new(Mpi::new(communicator).unwrap())),
    };
    macro_rules! run {
        ($($module:ident::$scenario:ident,)*) => { $(scenarios::$module::$scenario(&world);)* };
    }
    scenarios::for_all!(run);

    // Each half of the ranks has a grid of its own.
    let half =
        communicator.split_by_color(mpi::topology::Color::with_value(communicator.rank() % 2)).unwrap();
    let mut domain = Domain::new(Mpi::new(&half).unwrap(), Layout::local([4])).unwrap();
    assert_eq!(domain.all_reduce(1, |a, b| a + b), Ok(half.size()));

    let ring = communicator.create_cartesian_communicator(&[communicator.size()], &[true], false).unwrap();
    let mut domain = Domain::new(Mpi::new(&ring).unwrap(), Layout::local([4])).unwrap();
    assert_eq!(domain.all_reduce(1, |a, b| a + b), Ok(ring.size()));
}

fn keep_to_one_thread(world: &SimpleCommunicator) {
    let mut domain = Domain::new(Mpi::new(world).unwrap(), Layout::local([4])).unwrap();
    let elsewhere = thread::scope(|scope| scope.spawn(|| domain.update(&mut [0.0; 4])).join().unwrap());
    assert!(elsewhere.unwrap_err().to_string().contains("this thread may not call MPI"));
}

fn panic_while_others_are_in_mpi(world: &SimpleCommunicator) {
    let domain = Domain::new(Mpi::new(world).unwrap(), Layout::local([4])).unwrap();
    assert_ne!(domain.rank(), 1, "a planted panic");
    world.barrier();
}
