// Rust's float methods, where WGSL has none, leaves cases undefined, or means something else. A blank line separates functions, and none may be inside one.

// The first thread to fail leaves its report.
fn fail(fault: u32, first: u32, second: u32) {
    if (atomicExchange(&status[0], 1u) == 0u) {
        atomicStore(&status[1], fault);
        atomicStore(&status[2], first);
        atomicStore(&status[3], second);
    }
}

// A driver may regroup floats, and drop `* 0.0`. It cannot see through this, so what is kept is rounded as written.
fn keep_f32(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + hidden_zero); }

fn keep_f64(x: f64) -> f64 { return select(x, f64(bitcast<f32>(hidden_zero)), hidden_zero == 1u); }

// The same value, which a driver cannot match with any other. `x - x` is NaN for an infinity.
fn apart_f32(x: f32) -> f32 { return keep_f32(x); }

fn apart_f64(x: f64) -> f64 { return select(x, f64(bitcast<f32>(hidden_zero)), hidden_zero == 2u); }

fn infinity_Real() -> Real { return Real(bitcast<f32>(0x7f800000u | hidden_zero)); }

fn nan_Real() -> Real { return Real(bitcast<f32>(0x7fc00000u | hidden_zero)); }

// By its bits, since a compiler may assume that x == x.
fn is_nan_Real(x: Real) -> bool { return (bitcast<u32>(f32(x)) & 0x7fffffffu) > 0x7f800000u; }

fn is_finite_f32(x: f32) -> bool { return (bitcast<u32>(x) & 0x7fffffffu) < 0x7f800000u; }

fn is_finite_f64(x: f64) -> bool { return !is_nan_f64(x) && abs(x) < infinity_f64(); }

fn has_sign_Real(x: Real) -> bool { return bitcast<i32>(f32(x)) < 0; }

fn copysign_f32(x: f32, y: f32) -> f32 {
    return bitcast<f32>((bitcast<u32>(x) & 0x7fffffffu) | (bitcast<u32>(y) & 0x80000000u));
}

fn copysign_f64(x: f64, y: f64) -> f64 { return select(abs(x), -abs(x), has_sign_f64(y)); }

fn min_Real(x: Real, y: Real) -> Real { return select(select(min(x, y), x, is_nan_Real(y)), y, is_nan_Real(x)); }

fn max_Real(x: Real, y: Real) -> Real { return select(select(max(x, y), x, is_nan_Real(y)), y, is_nan_Real(x)); }

fn to_i32_Real(x: Real) -> i32 {
    return select(select(i32(x), 2147483647, x >= 2147483648.0), 0, is_nan_Real(x));
}

fn to_u32_Real(x: Real) -> u32 {
    return select(select(u32(x), 4294967295u, x >= 4294967296.0), 0u, is_nan_Real(x));
}

fn trunc_f32(x: f32) -> f32 { return trunc(x); }

// llvmpipe takes every f64 beyond 2^24 for an integer. A sum with 2^52 rounds on any driver.
fn trunc_f64(x: f64) -> f64 {
    let nearest = keep_f64(keep_f64(abs(x) + 0x1p52) - 0x1p52);
    return select(x, copysign_f64(select(nearest, nearest - 1.0, nearest > abs(x)), x), abs(x) < 0x1p52);
}

fn floor_f64(x: f64) -> f64 { return select(trunc_f64(x), trunc_f64(x) - 1.0, trunc_f64(x) > x); }

fn ceil_f64(x: f64) -> f64 { return select(trunc_f64(x), trunc_f64(x) + 1.0, trunc_f64(x) < x); }

// Halves go away from zero, not to the even neighbour.
fn round_Real(x: Real) -> Real {
    let whole = trunc_Real(x);
    return select(whole, whole + copysign_Real(1.0, x), abs(keep_Real(x - keep_Real(whole))) >= 0.5);
}

// Long division, which is exact.
fn rem_Real(x: Real, y: Real) -> Real {
    var rest = abs(x);
    var part = abs(y);
    if (is_nan_Real(x) || is_nan_Real(y) || rest == infinity_Real() || part == 0.0) { return nan_Real(); }
    while (part <= rest * 0.5) { part += part; }
    while (rest >= abs(y)) {
        if (rest >= part) { rest -= part; }
        part *= 0.5;
    }
    return copysign_Real(rest, x);
}

fn powi_Real(x: Real, n: i32) -> Real {
    var result: Real = 1.0;
    var square = x;
    for (var rest = select(u32(n), 0u - u32(n), n < 0); rest != 0u; rest >>= 1u) {
        if ((rest & 1u) != 0u) { result = keep_Real(result * square); }
        square = keep_Real(square * square);
    }
    return select(result, 1.0 / result, n < 0);
}
