use std::ops::Index;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use batch::broadcast;
use test_support::{assert_gives, floats, on_each_pool, panic_message};

use crate::{each, met};

#[test]
fn arrays_are_found_behind_references_and_pointers() {
    let plain = floats(40);
    let (lent, boxed, shared) = (&&plain[..], plain.clone().into_boxed_slice(), Arc::new(plain.clone()));
    let (counted, locked) = (Rc::new(plain.clone()), Mutex::new(vec![0.0; 40]));
    let mut guard = locked.lock().unwrap();
    broadcast!(guard = plain + lent + boxed + shared + counted);
    assert_eq!(*guard, each(40, |i| 5.0 * plain[i]));
}

#[test]
fn fixed_arrays_strings_and_constants_are_scalars() {
    const POWER: i32 = 2;
    const WEIGHTS: &[f64] = &[1.0, 2.0, 3.0];
    let (fit, unit, x) = ([2.0, 3.0, 4.0], String::from("km"), floats(3));
    let y = broadcast!(fit[1] * x.powi(POWER) + fit[..] * WEIGHTS + unit.len() as f64);
    assert_eq!(y, each(3, |i| 3.0 * x[i] * x[i] + fit[i] * WEIGHTS[i] + 2.0));
}

#[test]
fn a_path_becomes_an_array_at_any_field() {
    struct Particle {
        mass: f64,
        velocity: (f64, f64),
        name: String,
    }
    struct Cloud {
        particles: Vec<Particle>,
        energy: Vec<f64>,
        units: (f64, Rc<str>),
    }
    impl Cloud {
        fn weigh(&mut self) {
            broadcast!(self.energy = self.units.0 * self.particles.mass * self.particles.velocity.1.powi(2));
        }
    }

    let particles = each(30, |i| Particle { mass: i as f64, velocity: (0.0, 3.0), name: "p".repeat(i) });
    let mut cloud = Cloud { particles, energy: vec![0.0; 30], units: (0.5, "SI".into()) };
    cloud.weigh();
    assert_eq!(cloud.energy, each(30, |i| 4.5 * i as f64));
    let names: Vec<&str> = broadcast!(cloud.particles.name.as_str());
    assert_eq!(names[4], "pppp");
    let lent = |particle: &Particle| particle.name.len();
    assert_eq!(broadcast!(lent(&cloud.particles)), each(30, |i| i));
}

#[test]
fn ranges_make_a_stencil() {
    on_each_pool(|| {
        let (rows, mut d) = ([floats(1), floats(200)], vec![0.0; 200]);
        let (u, n) = (&rows[1], 200);
        broadcast!(min_batch = 1, d[1..d.len() - 1] = u[2..] - rows[1][..n - 2] + d[1..d.len() - 1]);
        assert_eq!(d, each(n, |i| if i % 199 == 0 { 0.0 } else { u[i + 1] - u[i - 1] }));
    });
}

/// Column-major, with a row of padding.
struct Field {
    rows: usize,
    data: Vec<f64>,
}

impl Index<[usize; 2]> for Field {
    type Output = f64;

    fn index(&self, [i, j]: [usize; 2]) -> &f64 {
        &self.data[j * (self.rows + 1) + i]
    }
}

impl batch::Array for Field {
    type Index = [usize; 2];
    type Element = f64;

    fn shape(&self) -> [usize; 2] {
        [self.rows, self.data.len() / (self.rows + 1)]
    }

    fn data(&self) -> &[f64] {
        &self.data
    }

    fn data_mut(&mut self) -> &mut [f64] {
        &mut self.data
    }
}

#[test]
fn a_users_own_array_type_joins_in() {
    on_each_pool(|| {
        let (u, row) = (Field { rows: 4, data: floats(5 * 7) }, each(7, |j| 100.0 * j as f64));
        let mut v = Field { rows: 4, data: vec![-1.0; 5 * 7] };
        broadcast!(min_batch = 1, v = u + row);
        assert_eq!(v.data, each(35, |at| if at % 5 == 4 { -1.0 } else { u.data[at] + row[at / 5] }));
        assert_eq!(broadcast!(min_batch = 1, 2.0 * u), each(28, |at| 2.0 * u[[at / 7, at % 7]]));
    });
}

#[test]
fn lengths_that_differ_panic_before_anything_is_written() {
    let (long, short, mut y) = (floats(6), floats(1), vec![7.0; 6]);
    let message = panic_message(|| broadcast!(y = long + short));
    assert!(message.contains("`y` has shape [6] and `short` has shape [1]"), "{message}");
    let message = panic_message(|| broadcast!(long[1..] * long));
    assert!(message.contains("`long[1..]` has shape [5] and `long` has shape [6]"), "{message}");
    assert_eq!(y, [7.0; 6]);
}

#[test]
fn empty_arrays_work() {
    let (x, mut y, mut sum) = (floats(0), floats(0), 4.0);
    broadcast!(y = x + 1.0);
    broadcast!(sum += x);
    assert_eq!((y, sum, broadcast!(x.to_string())), (vec![], 4.0, vec![]));
}

/// Every second element of its data.
struct Sparse(Vec<usize>);

impl Index<usize> for Sparse {
    type Output = usize;

    fn index(&self, at: usize) -> &usize {
        &self.0[2 * at]
    }
}

impl batch::Array for Sparse {
    type Index = usize;
    type Element = usize;

    fn shape(&self) -> [usize; 1] {
        [self.0.len() / 2]
    }

    fn data(&self) -> &[usize] {
        &self.0
    }

    fn data_mut(&mut self) -> &mut [usize] {
        &mut self.0
    }
}

#[test]
fn a_slice_takes_an_operand_with_gaps() {
    assert_gives((0..50).map(|at| 2 * at + 1).collect(), || {
        let (x, mut y) = (Sparse((0..100).collect()), vec![1; 50]);
        broadcast!(min_batch = 1, y += met(x));
        y
    });
}
