//! Bodies under their own gravity. Each pair is visited once and pulls on both its bodies, through `accumulate`.
//!
//!     cargo run --release --example nbody

mod random;
mod timing;

use batch::batch;

const TIME_STEP: f64 = 1e-3;
/// Added to every squared distance, so that close encounters stay smooth.
const SOFTENING: f64 = 1e-2;

type Vector = [f64; 3];

#[derive(Clone)]
struct Body {
    position: Vector,
    velocity: Vector,
}

/// The acceleration of `a` towards `b`, for each unit of `b`'s mass.
fn pull(a: &Body, b: &Body) -> Vector {
    let apart: Vector = std::array::from_fn(|axis| b.position[axis] - a.position[axis]);
    let square = apart.iter().map(|d| d * d).sum::<f64>() + SOFTENING;
    let strength = 1.0 / (square * square.sqrt());
    apart.map(|d| d * strength)
}

fn plain_step(bodies: &mut [Body]) {
    let (n, mut pulls) = (bodies.len(), vec![[0.0; 3]; bodies.len()]);
    for i in 0..n {
        for j in 0..i {
            let pull = pull(&bodies[i], &bodies[j]);
            for axis in 0..3 {
                pulls[i][axis] += pull[axis];
                pulls[j][axis] -= pull[axis];
            }
        }
    }
    for (body, pull) in bodies.iter_mut().zip(&pulls) {
        advance(body, pull, 1.0 / n as f64);
    }
}

fn batched_step(bodies: &mut [Body]) {
    let (n, mut pulls) = (bodies.len(), vec![[0.0; 3]; bodies.len()]);
    // Rows of the triangle grow longer, so each is paired with its opposite to make the shares even.
    batch!(
        accumulate(pulls),
        for turn in 0..n {
            let i = if turn % 2 == 0 { turn / 2 } else { n - 1 - turn / 2 };
            for j in 0..i {
                let pull = pull(&bodies[i], &bodies[j]);
                for axis in 0..3 {
                    pulls[i][axis] += pull[axis];
                    pulls[j][axis] -= pull[axis];
                }
            }
        }
    );
    batch!(for (body, pull) in bodies.iter_mut().zip(&pulls) {
        advance(body, pull, 1.0 / n as f64);
    });
}

fn advance(body: &mut Body, pull: &Vector, mass: f64) {
    for axis in 0..3 {
        body.velocity[axis] += TIME_STEP * mass * pull[axis];
        body.position[axis] += TIME_STEP * body.velocity[axis];
    }
}

fn check(count: usize, steps: usize) {
    let mut uniform = random::uniform();
    let at_rest = Vec::from_iter(
        (0..count).map(|_| Body { position: [(); 3].map(|()| uniform()), velocity: [0.0; 3] }),
    );
    let simulate = |step: fn(&mut [Body])| {
        let mut bodies = at_rest.clone();
        (0..steps).for_each(|_| step(&mut bodies));
        bodies
    };
    println!("{steps} steps of {count} bodies");
    let (plain, batched) = timing::both(|| simulate(plain_step), || simulate(batched_step));

    // The pulls are summed in another order, so the last digits differ.
    let is_near = |a: Vector, b: Vector| (0..3).all(|axis| (a[axis] - b[axis]).abs() < 1e-12);
    let agree = |(a, b): (&Body, &Body)| is_near(a.position, b.position) && is_near(a.velocity, b.velocity);
    assert!(plain.iter().zip(&batched).all(agree), "the orbits differ");
    assert!(!batched.iter().zip(&at_rest).any(agree), "a body has not moved");
    println!("Positions and velocities agree to within 1e-12.");
}

fn main() {
    check(3000, 20);
}

#[test]
fn the_orbits_are_the_plain_ones() {
    check(100, 5);
}
