// Each call is expanded into the file that its label names. Nothing here is compiled.
fn inputs() {
    'axpy: { batch!(for i in 0..n { y[i] = a * x[i] + y[i]; }) }
    'dot: { batch!(for i in 0..x.len() { s += x[i] * y[i]; }) }
    'zip_header: { batch!(for (i, (y, x)) in y.iter_mut().zip(x.iter()).enumerate() { *y = x + z[i]; }) }
    'chunks_header: { batch!(for row in y.chunks_exact_mut(3).rev() { row[0] = row[1]; }) }
    'options: { batch!(min_batch = 8, threads = t, schedule = dynamic, for i in (0..n).step_by(2) { y[i] = 0; }) }
    'flat_rows: { batch!(for i in 0..h { for j in 0..w { y[i * w + j] = x[j]; } }) }
    'row_slices: { batch!(for i in 0..h { y[i * w..(i + 1) * w].fill(v); }) }
    'stencil: { batch!(for i in 1..n - 1 { for j in 1..n - 1 { let c = i * n + j; v[c] = u[c - n] + u[c + 1]; } }) }
    'guarded_stencil: { batch!(for i in 0..n { v[i] = u[i]; if i > 0 { v[i] += u[i - 1]; } }) }
    'casts: { batch!(for y in 1..h { for d in -1..=1 { out[y as usize] += x[(y as i32 + d) as usize]; } }) }
    'product: { batch!(for i in 0..n { for k in 0..n { for j in 0..n { c[i][j] += a[i][k] * b[k][j]; } } }) }
    'taps: { batch!(for i in 0..n { let mut s = 0.0; for k in 0..w.len() { s += x[i + k] * w[k]; } y[i] = s; }) }
    'columns: { batch!(for j in 0..w { for i in 1..h { y[i * w + j] += y[(i - 1) * w + j]; } }) }
    'two_axes: { batch!(for i in 0..a.nrows() { for j in 0..a.ncols() { a[[i, j]] = b[[j, i]]; } }) }
    'pivot: { batch!(for i in 0..n { if i != k { for j in 0..n { a[i][j] -= a[k][j]; } } }) }
    'grid: { batch!(for (i, j) in batch::grid((0..h, 0..w)) { y[i * w + j] = x[j * h + i]; }) }
    'collapse: { batch!(collapse = 2, for i in 0..h { for j in 0..w { a[i][j] = i + j; } }) }
    'sparse_rows: { batch!(for r in 0..n { for k in start[r]..start[r + 1] { values[k] *= 2.0; } }) }
    'index_helper: { batch!(for i in 0..n { for j in 0..=i { lower[at(i, j)] = i; } }) }
    'fixed_element: { batch!(for i in 0..n { levels[l].u[i] = levels[l].f[i]; }) }
    'other_elements: { batch!(for i in 0..n { levels[l + 1].r[i] = levels[l].u[2 * i]; }) }
    'scatter: { batch!(scatter(y), for i in 0..n { y[to[i]] = x[i]; }) }
    'accumulate: { batch!(accumulate(bins), for v in x { bins[*v].count += 1; }) }
    'mutate: { batch!(mutate(cells), for i in 0..n { cells[i].grow(); }) }
    'maximum: { batch!(for v in x { m = m.max(*v); }) }
    'flag: { batch!(for v in x { any = any || test(v); }) }
    'argmin: { batch!(for i in 0..n { if x[i] < best { best = x[i]; at = i; } }) }
    'kept_maximum: { batch!(for v in x { m = if m > *v { m } else { *v }; }) }
    'last_value: { batch!(for i in 0..n { t = i * 2; y[i] = t; }) }
    'pushes: { batch!(for i in 0..n { if keep(i) { found.push(i); } }) }
    'reduce: { batch!(reduce(seen, Set::new(), union), for v in x { seen.insert(*v); }) }
    'scratch: { batch!(local(t = vec![0; w]), state(r = &mut seeds), for i in 0..n { y[i] = f(&mut t, r); }) }
    'exits: { batch!(for v in x { if *v < 0 { break; } total += parse(v)?; }) }
    'format: { batch!(for i in 0..n { println!("{label} {}", x[i]); }) }
    'nested_call: { batch!(for i in 0..h { batch!(for j in 0..w { a[i][j] = x[j]; }); }) }
    'refused: { batch!(for i in 1..n { y[i] = y[i - 1]; }) }
    'attribute: { attribute!(fn f(y: &mut [f64], g: impl Fn() -> f64) { #[batch] for i in 0..9 { y[i] = g(); } }) }
    'explain: { explain!(for i in 0..h { for j in 0..w { y[i * w + j] = x[j]; s += 1; } }) }
    'broadcast: { broadcast!(y = a * x + f({ &table }, p.rain.k)) }
    'broadcast_sum: { broadcast!(s += x[1..] * y[..n]) }
    'halo: { batch!(hide_communication(domain, v), for i in 1..h { for j in 1..w { v[i * p + j] = u[i * p + j]; } }) }
    'device: { batch!(device = &device, for i in 0..h { for j in 0..w { y[i * w + j] = a * x[j]; } }) }
    'device_broadcast: { broadcast!(device = &device, y = a * x) }
}
