use batch::device::{Array, Device, Plain, Real, function};
use batch::{ErrorKind, broadcast};

use crate::support::{Outcome, assert_fails, on_each_device, quarters};

#[derive(Clone, Copy, Plain)]
struct Rain<T> {
    a: [T; 3],
    b: T,
}

struct Params {
    rain: Rain<f32>,
}

#[function]
fn speed<T: Real>(rain: &Rain<T>, q: T) -> T {
    rain.a[1] * q + rain.b
}

#[function]
fn both(q: f32) -> (f32, i32) {
    (-q, q as i32)
}

#[function]
fn lookup(table: &Array<f32, 1>, k: i32) -> f32 {
    table[k.unsigned_abs() as usize]
}

#[test]
fn arrays_stand_for_their_elements() {
    let (host, params) = (quarters(900), Params { rain: Rain { a: [1.0, 2.0, 3.0], b: 0.5 } });
    on_each_device(|device| {
        let (q, mut w, scale) =
            (device.upload_shaped(&host, [9, 100])?, device.zeros::<f32, 2>([9, 100])?, 2.0);
        broadcast!(device = device, w = speed(&params.rain, q))?;
        broadcast!(device = device, w += if q > 0.0 { scale * w } else { q.abs() })?;
        let expected =
            |&q: &f32| speed(&params.rain, q) + if q > 0.0 { 2.0 * speed(&params.rain, q) } else { -q };
        assert_eq!(w.download()?, host.iter().map(expected).collect::<Vec<_>>());
        Ok(())
    });
}

#[test]
fn several_destinations_a_scalar_one_and_a_whole_array() {
    let host = quarters(300);
    on_each_device(|device| {
        let (q, mut dot) = (&device.upload(&host)?, 1.0_f32);
        let (mut minus, mut whole) = (device.zeros::<f32, 1>([300])?, device.zeros::<i32, 1>([300])?);
        broadcast!(device = device, (minus, whole) = both(q))?;
        broadcast!(device = device, dot += minus * lookup({ q }, whole))?;
        assert_eq!(dot, host.iter().fold(1.0, |dot, &q| dot - q * host[q.abs() as usize]));
        Ok(())
    });
}

#[test]
fn ranges_make_a_stencil() {
    let (n, host) = (20, quarters(20));
    on_each_device(|device| {
        let (u, mut d) = (device.upload(&host)?, device.zeros::<f32, 1>([n])?);
        broadcast!(device = device, d[1..n - 1] = u[2..] - u[..=n - 3])?;
        let expected = |i| if i == 0 || i == n - 1 { 0.0 } else { host[i + 1] - host[i - 1] };
        assert_eq!(d.download()?, (0..n).map(expected).collect::<Vec<_>>());
        Ok(())
    });
}

#[test]
fn missing_axes_and_those_of_length_one_are_repeated() {
    on_each_device(|device| {
        let (row, column) = (device.upload(&[1, 2, 3])?, device.upload_shaped(&[10, 20], [2, 1])?);
        let mut table = device.zeros::<i32, 2>([2, 3])?;
        broadcast!(device = device, table = row + column)?;
        assert_eq!(table.download()?, [11, 12, 13, 21, 22, 23]);
        Ok(())
    });
}

#[test]
fn shapes_that_do_not_fit_write_nothing() {
    on_each_device(|device| {
        let (x, mut y, mut one) = (device.upload(&[1, 2, 3])?, device.upload(&[7, 8])?, device.upload(&[9])?);
        assert_fails(broadcast!(device = device, y = x), ErrorKind::Shape, "shape [2]");
        assert_fails(broadcast!(device = device, one = x), ErrorKind::Shape, "shape [1]");
        assert_fails(broadcast!(device = device, y = x[2..4]), ErrorKind::Check, "4 ");
        assert_eq!((y.download()?, one.download()?), (vec![7, 8], vec![9]));
        Ok(())
    });
}

#[test]
fn indices_braces_and_stars_mean_what_they_do_on_the_cpu() {
    fn run(device: &Device, y: &mut Array<f32, 1>, top: &mut f32, scale: &f32) -> Outcome {
        let (v, table, t) = (device.upload(&[[1.0, 2.0], [3.0, 4.0]])?, [10.0, 20.0], 100.0_f32);
        broadcast!(device = device, *y = v[1] * *scale + table[1] + { t + 1.0 })?;
        broadcast!(
            device = device,
            y += if y > 123.0 {
                let t = v[0];
                2.0 * { t }
            } else {
                t
            }
        )?;
        broadcast!(device = device, *top += y)
    }
    on_each_device(|device| {
        let (mut y, mut total) = (device.zeros([2])?, 0.5);
        run(device, &mut y, &mut total, &1.0)?;
        assert_eq!((y.download()?, total), (vec![223.0, 131.0], 354.5));
        Ok(())
    });
}
