use batch::batch;

use crate::support::{assert_same, on_each_device, quarters};

#[test]
fn a_stencil_in_three_dimensions() {
    let [nx, ny, nz] = [13, 11, 70];
    let (host, at) = (quarters(nx * ny * nz), |i, j, k| (i * ny + j) * nz + k);
    let mut expected = vec![0.0; host.len()];
    for (i, j, k) in
        (1..nx - 1).flat_map(|i| (1..ny - 1).flat_map(move |j| (1..nz - 1).map(move |k| (i, j, k))))
    {
        expected[at(i, j, k)] = host[at(i - 1, j, k)] + 2.0 * host[at(i, j + 1, k)] - host[at(i, j, k - 1)];
    }
    on_each_device(|device| {
        let (t, mut t2) = (device.upload_shaped(&host, [nx, ny, nz])?, device.zeros::<f32, 3>([nx, ny, nz])?);
        batch!(
            device = device,
            for i in 1..nx - 1 {
                for j in 1..ny - 1 {
                    for k in 1..nz - 1 {
                        t2[[i, j, k]] = t[[i - 1, j, k]] + 2.0 * t[[i, j + 1, k]] - t[[i, j, k - 1]];
                    }
                }
            }
        )?;
        assert_eq!(t2.download()?, expected);
        Ok(())
    });
}

#[test]
fn headers_may_step_reverse_be_signed_and_be_empty() {
    on_each_device(|device| {
        let none = 0_usize;
        assert_same!(
            device,
            [y = [0; 40]],
            for i in (-19..20).step_by(3).rev() {
                y[(i + 19) as usize] = i;
            }
        );
        assert_same!(
            device,
            [y = [1; 4]],
            for i in 0..none {
                for j in 0..none - 1 {
                    y[i * 2 + j] = 2;
                }
            }
        );
        Ok(())
    });
}

#[test]
fn four_loops_over_a_flat_array() {
    on_each_device(|device| {
        let (a, b, c, d) = (3, 4, 5, 6);
        assert_same!(
            device,
            [y = [0; 360]],
            for i in 0..a {
                for j in 0..b {
                    for k in 0..c {
                        for l in 0..d {
                            y[((i * b + j) * c + k) * d + l] += 1000 * i + 100 * j + 10 * k + l;
                        }
                    }
                }
            }
        );
        Ok(())
    });
}

#[test]
fn an_inner_loop_that_carries_a_value_stays_in_order() {
    on_each_device(|device| {
        let (n, m) = (9, 70);
        assert_same!(
            device,
            [a = quarters(n * m), y = [0.0_f32; 9]],
            for i in 0..n {
                for j in 0..m {
                    y[i] += a[i * m + j];
                }
            }
        );
        assert_same!(
            device,
            [a = quarters(n * m)],
            for i in 0..n {
                for j in 1..m {
                    a[i * m + j] += a[i * m + j - 1];
                }
            }
        );
        assert_same!(
            device,
            [a = quarters(n * m)],
            for i in 0..n {
                for j in 0..m {
                    if a[i * m + j] > 11.0 {
                        break;
                    }
                    a[i * m + j] = 0.0;
                }
            }
        );
        Ok(())
    });
}

#[test]
fn an_iteration_may_own_a_block_a_column_or_a_triangle() {
    on_each_device(|device| {
        let n = 7;
        assert_same!(
            device,
            [a = [0; 49]],
            for i in 0..n {
                for k in i * n..(i + 1) * n {
                    a[k] = i + k;
                }
            }
        );
        assert_same!(
            device,
            [a = [0; 49]],
            for i in 0..n {
                let first = i + 1;
                for q in 0..n {
                    a[q * n + i] = first + q;
                }
            }
        );
        assert_same!(
            device,
            [a = [0; 49]],
            for i in 0..n {
                for j in 0..=i {
                    a[i * n + j] = i + j;
                }
            }
        );
        Ok(())
    });
}

#[test]
fn an_iteration_may_read_what_none_owns() {
    on_each_device(|device| {
        let (n, k) = (6, 2);
        assert_same!(
            device,
            [a = quarters(36)],
            for i in k + 1..n {
                for j in 0..n {
                    a[i * n + j] -= a[k * n + j];
                }
            }
        );
        Ok(())
    });
}

#[test]
fn a_grid_beyond_one_dispatch() {
    on_each_device(|device| {
        // The CUDA source on the host has a limit so small that every other test passes it.
        // The interpreter has none.
        let is_emulated = device.name().ends_with("host") || device.name().ends_with("interpreter");
        let n = if is_emulated { 5000 } else { 65_536 * 256 + 300 };
        let (mut y, mut count, mut last) = (device.zeros::<u32, 1>([n])?, 0_usize, 0);
        batch!(
            device = device,
            for i in 0..n {
                y[i] += i as u32;
            }
        )?;
        batch!(
            device = device,
            for i in 0..n {
                count += (y[i] == i as u32) as usize;
                last = u32::max(last, y[i]);
            }
        )?;
        assert_eq!((count, last as usize), (n, n - 1));
        Ok(())
    });
}
