//! An iteration writes one element: a number, a row, or a struct.

use std::fmt::Write;
use std::sync::Mutex;

use test_support::{floats, keys, matrix, same};

#[derive(Clone, Debug, Default)]
struct Particle {
    position: [f64; 3],
    velocity: [f64; 3],
    age: u32,
}

impl Particle {
    fn advance(&mut self, dt: f64) {
        self.position[0] += dt * self.velocity[0];
    }
    fn grow_older(&mut self) -> u32 {
        self.age += 1;
        self.age
    }
    fn speed(&self) -> f64 {
        self.velocity.iter().map(|v| v.abs()).sum()
    }
}

fn particles(len: usize) -> Vec<Particle> {
    floats(len).into_iter().map(|v| Particle { velocity: [v, 1.0, -v], ..Particle::default() }).collect()
}

#[test]
fn triad() {
    same!({
        let (b, c, scalar, mut a) = (floats(1037), floats(1037), 3.0, vec![0.0; 1037]);
        batch!(for j in 0..a.len() {
            a[j] = b[j] + scalar * c[j];
        });
        a
    });
}

#[test]
fn every_assignment_operator() {
    same!({
        let mut y = keys(40, 1000);
        batch!(for i in 0..40 {
            y[i] += 9;
            y[i] -= 2;
            y[i] *= 7;
            y[i] /= 3;
            y[i] %= 500;
            y[i] <<= 3;
            y[i] >>= 1;
            y[i] ^= i;
            y[i] |= 1;
            y[i] &= 0xfd;
        });
        y
    });
}

#[test]
fn offsets_of_every_kind() {
    same!({
        let (n, ghost, x) = (30, 2, floats(32));
        let (mut a, mut b, mut c) = (floats(40), floats(40), floats(40));
        batch!(for i in 1..n {
            a[i - 1] = x[i] - x[i - 1];
            b[ghost + i + 1] += x[i + 1];
            c[n - 1 - i] = x[i];
        });
        (a, b, c)
    });
}

#[test]
fn an_offset_read_from_a_table() {
    same!({
        let (start, level, mut y) = ([0, 5, 30], 1, [0; 40]);
        batch!(for i in 0..start[level + 1] - start[level] {
            y[start[level] + i] = i + 1;
        });
        y
    });
}

#[test]
fn counters_converted_to_indices() {
    same!({
        let (mut a, mut b, mut c) = ([0; 30], [0; 30], [0; 30]);
        batch!(for i in 0..30u16 {
            let k: usize = i.into();
            a[usize::from(i)] = i;
            b[k] = i;
            c[usize::try_from(i32::from(i)).unwrap()] = i;
        });
        (a, b, c)
    });
}

#[test]
fn boundaries_under_guards() {
    same!({
        let (n, x, mut y) = (30, floats(30), floats(30));
        batch!(for i in 0..n {
            if i == 0 {
                y[0] = x[1];
            } else if i == n - 1 {
                y[n - 1] = x[n - 2];
            } else {
                y[i] = x[i - 1] + x[i + 1];
            }
        });
        y
    });
}

#[test]
fn guards_keep_indices_in_range() {
    same!({
        let (x, mut y, mut z) = (floats(25), floats(20), floats(20));
        batch!(for i in 0..32 {
            if (3..23).contains(&i) {
                z[i - 3] = 1.0;
            }
            if i >= y.len() {
                continue;
            }
            y[i] = x[i + 5];
        });
        (y, z)
    });
}

#[test]
fn a_write_that_never_runs_needs_no_array() {
    same!({
        let (is_wanted, mut y, mut extra) = (std::hint::black_box(false), [0; 20], Vec::new());
        batch!(for i in 0..20 {
            y[i] = i;
            if is_wanted {
                extra[i] = 1u8;
            }
        });
        (y, extra)
    });
}

#[test]
fn periodic_and_gathered_reads() {
    same!({
        let (n, x, from, mut y) = (30, floats(30), keys(30, 30), floats(30));
        batch!(for i in 0..n {
            y[i] = x[(i + 1) % n] - x[(i + n - 1) % n] + x[from[i]] + x[i.saturating_sub(2)];
        });
        y
    });
}

#[test]
fn containers_that_lead_to_a_slice() {
    same!({
        struct Holder<'a> {
            view: &'a mut [usize],
            boxed: Box<[usize]>,
        }
        let (mut backing, locked, mut array) = ([0; 20], Mutex::new(vec![0; 20]), Box::new([0; 20]));
        let (mut holder, mut guard, reference) =
            (Holder { view: &mut backing, boxed: [0; 20].into() }, locked.lock().unwrap(), &mut array);
        batch!(for i in 0..20 {
            holder.view[i] = i;
            holder.boxed[i] = 2 * i;
            guard[i] = 3 * i;
            (*reference)[i] = 4 * i;
        });
        (holder.boxed, backing, guard.clone(), array)
    });
}

#[test]
fn members_of_a_struct() {
    same!({
        let (dt, mut p) = (0.5, particles(30));
        batch!(for i in 0..p.len() {
            for d in 0..3 {
                p[i].position[d] += dt * p[i].velocity[d];
            }
            p[i].age = p[i].speed() as u32;
        });
        p
    });
}

#[test]
fn an_element_borrowed_or_passed_on() {
    same!({
        fn bounce(position: &mut f64, velocity: &mut f64) {
            (*position, *velocity) = (*velocity, -*velocity);
        }
        let mut particles = particles(30);
        let p = &mut particles[..];
        batch!(for i in 0..30 {
            bounce(&mut p[i].position[0], &mut p[i].velocity[0]);
            let own = &mut p[i];
            own.advance(2.0);
        });
        particles
    });
}

#[test]
fn elements_swapped_and_assigned_together() {
    same!({
        let (mut a, mut b) = (floats(30), vec![1.0; 30]);
        batch!(for i in 0..30 {
            std::mem::swap(&mut a[i], &mut b[i]);
            (a[i], b[i]) = (a[i] + b[i], a[i] - b[i]);
        });
        (a, b)
    });
}

#[test]
fn mutate_allows_any_method() {
    same!({
        let (mut p, mut ages) = (particles(30), 0);
        batch!(
            mutate(p),
            for i in 0..30 {
                p[i].advance(0.5);
                ages += p[i].grow_older();
            }
        );
        (p, ages)
    });
}

#[test]
fn standard_methods_need_no_option() {
    same!({
        let (source, mut rows, mut texts) = (matrix(20, 5), matrix(20, 5), vec![String::new(); 20]);
        batch!(for i in 0..20 {
            rows[i].copy_from_slice(&source[19 - i]);
            rows[i].sort_by(f64::total_cmp);
            rows[i].swap(0, 1);
            rows[i][1..].reverse();
            for v in rows[i].iter_mut().skip(1) {
                *v += 1.0;
            }
            rows[i].truncate(i % 5);
            write!(texts[i], "{:?}", rows[i]).unwrap();
        });
        (rows, texts)
    });
}

#[test]
fn rows_of_a_matrix_product() {
    same!({
        let (a, b, mut c) = (matrix(14, 9), matrix(9, 6), matrix(14, 6));
        batch!(for i in 0..c.len() {
            for j in 0..c[i].len() {
                c[i][j] *= 2.0;
            }
            for k in 0..9 {
                for j in 0..6 {
                    c[i][j] += a[i][k] * b[k][j];
                }
            }
        });
        c
    });
}

#[test]
fn the_width_is_asked_of_the_first_row() {
    same!({
        let mut a = matrix(14, 6);
        batch!(for i in 0..a.len() {
            for j in 1..a[0].len() {
                a[i][j] += a[i][j - 1];
            }
        });
        a
    });
}

#[test]
fn ragged_rows() {
    same!({
        let mut rows = Vec::from_iter((0..20).map(|len| keys(len, 50)));
        batch!(for i in 0..20 {
            for v in &mut rows[i] {
                *v += i;
            }
            if let Some(last) = rows[i].last_mut() {
                *last = 0;
            }
        });
        rows
    });
}

#[test]
fn an_element_is_matched_mutably() {
    same!({
        let mut slots = Vec::from_iter((0..30).map(|i| (i % 3 > 0).then_some(i)));
        batch!(for i in 0..30 {
            match &mut slots[i] {
                Some(value) => *value += 1,
                empty => *empty = Some(0),
            }
        });
        slots
    });
}

#[test]
fn an_element_is_taken_out() {
    same!({
        let (mut slots, mut names) = (vec![Some(String::from("x")); 20], vec![String::new(); 20]);
        batch!(
            mutate(slots),
            for i in 0..20 {
                if let Some(name) = slots[i].take() {
                    names[i] = std::mem::take(&mut names[i]) + &name;
                }
            }
        );
        (slots, names)
    });
}

#[test]
fn elements_that_are_references() {
    same!({
        let mut backing = keys(60, 9);
        let mut parts = Vec::from_iter(backing.chunks_mut(3));
        batch!(for i in 0..20 {
            parts[i][1] = i;
        });
        let mut cells = Vec::from_iter(backing.iter_mut());
        batch!(for i in 0..60 {
            *cells[i] += 1;
        });
        backing
    });
}

#[test]
fn elements_that_can_move_but_not_be_shared() {
    same!({
        let mut cells = vec![std::cell::Cell::new(1); 20];
        cells[0] = 7.into();
        batch!(
            mutate(cells),
            for i in 0..20 {
                cells[i].set(cells[i].get() + i);
            }
        );
        cells
    });
}
