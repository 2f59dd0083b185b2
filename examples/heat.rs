//! Heat spreads through a plate with cold edges. The solver runs plain and batched, and draws the result.
//!
//!     cargo run --release --example heat

mod timing;

use batch::batch;

/// The diffusivity, times the time step, over the square of the spacing. The scheme is stable up to 0.25.
const RATE: f64 = 0.24;
/// From cold to hot.
const SHADES: &[u8] = b" .:-=+*#%@";

/// One time step, on a plate whose rows have `width` cells.
type Step = fn(next: &mut [f64], now: &[f64], width: usize);

fn plain_step(next: &mut [f64], now: &[f64], width: usize) {
    for y in 1..now.len() / width - 1 {
        for x in 1..width - 1 {
            let at = y * width + x;
            let around = now[at - width] + now[at + width] + now[at - 1] + now[at + 1];
            next[at] = now[at] + RATE * (around - 4.0 * now[at]);
        }
    }
}

fn batched_step(next: &mut [f64], now: &[f64], width: usize) {
    batch!(for y in 1..now.len() / width - 1 {
        for x in 1..width - 1 {
            let at = y * width + x;
            let around = now[at - width] + now[at + width] + now[at - 1] + now[at + 1];
            next[at] = now[at] + RATE * (around - 4.0 * now[at]);
        }
    });
}

/// A plate twice as wide as it is high, with a hot ring and a warm bar.
fn initial_plate(height: usize) -> Vec<f64> {
    let temperature = |(y, x): (usize, usize)| {
        let (x, y) = (x as f64 / height as f64, y as f64 / height as f64);
        let is_on_ring = (0.22..0.32).contains(&(x - 0.6).hypot(y - 0.5));
        let is_on_bar = (1.35..1.6).contains(&x) && (0.2..0.8).contains(&y);
        if is_on_ring {
            100.0
        } else if is_on_bar {
            50.0
        } else {
            0.0
        }
    };
    batch::grid((0..height, 0..2 * height)).map(temperature).collect()
}

fn solve(step: Step, height: usize, steps: usize) -> Vec<f64> {
    let mut now = initial_plate(height);
    let mut next = now.clone();
    for _ in 0..steps {
        step(&mut next, &now, 2 * height);
        std::mem::swap(&mut now, &mut next);
    }
    now
}

fn draw(plate: &[f64], height: usize) -> String {
    let (lines, columns, hottest) = (18, 72, plate.iter().copied().fold(f64::MIN_POSITIVE, f64::max));
    let shade = |line: usize, column: usize| {
        let (y, x) = ((2 * line + 1) * height / (2 * lines), (2 * column + 1) * height / columns);
        char::from(SHADES[(plate[y * 2 * height + x] / hottest * (SHADES.len() - 1) as f64).round() as usize])
    };
    let edge = format!("+{}+\n", "-".repeat(columns));
    let row = |line| format!("|{}|\n", String::from_iter((0..columns).map(|column| shade(line, column))));
    format!("{edge}{}{edge}", String::from_iter((0..lines).map(row)))
}

fn check(height: usize, steps: usize) -> Vec<f64> {
    println!("{steps} steps on {} x {height} cells", 2 * height);
    let (plain, batched) =
        timing::both(|| solve(plain_step, height, steps), || solve(batched_step, height, steps));
    assert!(plain == batched, "the plates differ");
    println!("Every cell is equal.");
    batched
}

fn main() {
    let height = 400;
    print!("{}", draw(&check(height, 1500), height));
}

#[test]
fn the_plate_cools_as_in_the_plain_loop() {
    let plate = check(40, 30);
    assert!(plate.iter().sum::<f64>() < initial_plate(40).iter().sum());
    assert!(SHADES.iter().all(|&shade| draw(&plate, 40).contains(char::from(shade))));
}
