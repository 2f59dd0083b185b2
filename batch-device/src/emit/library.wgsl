// Rust's float methods, where WGSL has none, leaves cases undefined, or means something else. Vulkan has
// only arithmetic and square roots for f64. A blank line separates functions, and none may be inside one.

// The first thread to fail leaves its report.
fn fail(fault: u32, first: u32, second: u32) {
    if (atomicExchange(&status[0], 1u) == 0u) {
        atomicStore(&status[1], fault);
        atomicStore(&status[2], first);
        atomicStore(&status[3], second);
    }
}

fn infinity_Real() -> Real { return Real(bitcast<f32>(0x7f800000u | uniforms.zero)); }

fn nan_Real() -> Real { return Real(bitcast<f32>(0x7fc00000u | uniforms.zero)); }

// By its bits, since a compiler may assume that x == x.
fn is_nan_Real(x: Real) -> bool { return (bitcast<u32>(f32(x)) & 0x7fffffffu) > 0x7f800000u; }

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

// Halves go away from zero, not to the even neighbour.
fn round_Real(x: Real) -> Real {
    let whole = trunc(x);
    return select(whole, whole + copysign_Real(1.0, x), abs(x - whole) >= 0.5);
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
        if ((rest & 1u) != 0u) { result *= square; }
        square *= square;
    }
    return select(result, 1.0 / result, n < 0);
}

fn two_to_f32(k: i32) -> f32 { return bitcast<f32>(u32(k + 127) << 23u); }

// For k within 1000 of zero.
fn two_to_f64(k: i32) -> f64 {
    let root = f64(two_to_f32(k >> 3u));
    let fourth = (root * root) * (root * root);
    return fourth * fourth * f64(two_to_f32(k & 7));
}

// Taylor's series of (e^x - 1) / x, for x within a half of zero.
fn exp_series_Real(x: Real) -> Real {
    let tail = 1.0 + x / 13.0 * (1.0 + x / 14.0 * (1.0 + x / 15.0 * (1.0 + x / 16.0)));
    let high = 1.0 + x / 9.0 * (1.0 + x / 10.0 * (1.0 + x / 11.0 * (1.0 + x / 12.0 * tail)));
    let low = 1.0 + x / 5.0 * (1.0 + x / 6.0 * (1.0 + x / 7.0 * (1.0 + x / 8.0 * high)));
    return 1.0 + x / 2.0 * (1.0 + x / 3.0 * (1.0 + x / 4.0 * low));
}

// 2^k e^r.
fn scaled_exp_f64(k: f64, r: f64) -> f64 {
    let half = i32(k) >> 1u;
    return (1.0 + r * exp_series_f64(r)) * two_to_f64(half) * two_to_f64(i32(k) - half);
}

fn exp_f32(x: f32) -> f32 { return exp(x); }

// ln 2 is split, so that its first part times k is exact.
fn exp_f64(x: f64) -> f64 {
    let bounded = clamp(x, -800.0, 800.0);
    let k = floor(bounded * 1.4426950408889634 + 0.5);
    return select(scaled_exp_f64(k, (bounded - k * 0.6931471803691238) - k * 1.9082149292705877e-10), x, is_nan_f64(x));
}

fn exp2_f64(x: f64) -> f64 {
    let bounded = clamp(x, -1200.0, 1200.0);
    let k = floor(bounded + 0.5);
    return select(scaled_exp_f64(k, (bounded - k) * 0.6931471805599453), x, is_nan_f64(x));
}

fn exp_m1_Real(x: Real) -> Real { return select(exp_Real(x) - 1.0, x * exp_series_Real(x), abs(x) < 0.5); }

// The sum of z^k / (2k + 1), for z within 0.04 of zero: atanh(s) / s at z = s², and atan(s) / s at z = -s².
fn odd_series_Real(z: Real) -> Real {
    let tail = 1.0 / 17.0 + z * (1.0 / 19.0 + z * (1.0 / 21.0 + z * (1.0 / 23.0)));
    let high = 1.0 / 9.0 + z * (1.0 / 11.0 + z * (1.0 / 13.0 + z * (1.0 / 15.0 + z * tail)));
    return 1.0 + z * (1.0 / 3.0 + z * (1.0 / 5.0 + z * (1.0 / 7.0 + z * high)));
}

// The binary exponent of a positive x, and the natural logarithm of the rest.
fn split_ln_f64(x: f64) -> vec2<f64> {
    var rest = x;
    var exponent = 0;
    if (rest > 1e150) { rest *= 0x1p-600; exponent += 600; }
    if (rest < 1e-150) { rest *= 0x1p600; exponent -= 600; }
    if (rest > 1e75) { rest *= 0x1p-300; exponent += 300; }
    if (rest < 1e-75) { rest *= 0x1p300; exponent -= 300; }
    if (rest > 1e30) { rest *= 0x1p-150; exponent += 150; }
    if (rest < 1e-30) { rest *= 0x1p150; exponent -= 150; }
    let more = i32(bitcast<u32>(f32(rest) * 1.4142135) >> 23u) - 127;
    rest *= f64(two_to_f32(-more));
    let s = (rest - 1.0) / (rest + 1.0);
    return vec2(f64(exponent + more), 2.0 * s * odd_series_f64(s * s));
}

// Gives any logarithm its values outside the positive finite numbers.
fn logarithm_Real(x: Real, regular: Real) -> Real {
    let positive = select(regular, x, is_nan_Real(x) || x == infinity_Real());
    return select(select(positive, -infinity_Real(), x == 0.0), nan_Real(), x < 0.0);
}

fn ln_f32(x: f32) -> f32 { return logarithm_f32(x, log(x)); }

fn ln_f64(x: f64) -> f64 {
    let parts = split_ln_f64(x);
    return logarithm_f64(x, parts.x * 0.6931471805599453 + parts.y);
}

fn log2_f32(x: f32) -> f32 { return logarithm_f32(x, log2(x)); }

fn log2_f64(x: f64) -> f64 {
    let parts = split_ln_f64(x);
    return logarithm_f64(x, parts.x + parts.y * 1.4426950408889634);
}

fn log10_Real(x: Real) -> Real { return ln_Real(x) * 0.4342944819032518; }

fn ln_1p_Real(x: Real) -> Real {
    let s = x / (2.0 + x);
    return select(ln_Real(1.0 + x), 2.0 * s * odd_series_Real(s * s), abs(x) < 0.3);
}

fn positive_pow_f32(x: f32, y: f32) -> f32 { return exp2(y * log2_f32(x)); }

fn positive_pow_f64(x: f64, y: f64) -> f64 { return exp2_f64(y * log2_f64(x)); }

fn powf_Real(x: Real, y: Real) -> Real {
    let size = select(positive_pow_Real(abs(x), y), 1.0, y == 0.0 || (abs(x) == 1.0 && !is_nan_Real(y)) || x == 1.0);
    let whole = trunc(y) == y;
    let odd = whole && trunc(y * 0.5) != y * 0.5;
    let undefined = x < 0.0 && !whole && x != -infinity_Real();
    return select(select(size, -size, odd && has_sign_Real(x)), nan_Real(), undefined);
}

// With one step of Newton's method.
fn cbrt_Real(x: Real) -> Real {
    let guess = positive_pow_Real(abs(x), 1.0 / 3.0);
    let root = guess + (abs(x) / (guess * guess) - guess) / 3.0;
    return select(copysign_Real(root, x), x, x == 0.0 || abs(x) == infinity_Real());
}

fn hypot_Real(x: Real, y: Real) -> Real {
    let large = max_Real(abs(x), abs(y));
    let ratio = min_Real(abs(x), abs(y)) / large;
    let regular = select(select(large * sqrt(1.0 + ratio * ratio), 0.0, large == 0.0), x + y, is_nan_Real(x + y));
    return select(regular, large, large == infinity_Real());
}

// sin(x + turns * π/2). π/2 is split, so that its first two parts times k are exact for k below 2^20.
fn turned_sin_f64(x: f64, turns: i32) -> f64 {
    let k = floor(x * 0.6366197723675814 + 0.5);
    let reduced = ((x - k * 1.5707963267341256) - k * 6.077100506303966e-11) - k * 2.0222662487959506e-21;
    let r = clamp(reduced, -1.0, 1.0);
    let z = r * r;
    let sine_tail = 1.0 - z / 110.0 * (1.0 - z / 156.0 * (1.0 - z / 210.0 * (1.0 - z / 272.0)));
    let sine = r * (1.0 - z / 6.0 * (1.0 - z / 20.0 * (1.0 - z / 42.0 * (1.0 - z / 72.0 * sine_tail))));
    let cosine_tail = 1.0 - z / 90.0 * (1.0 - z / 132.0 * (1.0 - z / 182.0 * (1.0 - z / 240.0)));
    let cosine = 1.0 - z / 2.0 * (1.0 - z / 12.0 * (1.0 - z / 30.0 * (1.0 - z / 56.0 * cosine_tail)));
    let quadrant = i32(k - 4.0 * floor(k * 0.25)) + turns;
    let size = select(sine, cosine, (quadrant & 1) != 0);
    return select(select(size, -size, (quadrant & 2) != 0), nan_f64(), is_nan_f64(x) || abs(x) == infinity_f64());
}

fn sin_f64(x: f64) -> f64 { return turned_sin_f64(x, 0); }

fn cos_f64(x: f64) -> f64 { return turned_sin_f64(x, 1); }

fn tan_f64(x: f64) -> f64 { return sin_f64(x) / cos_f64(x); }

// Halves the angle twice before the series.
fn atan2_Real(y: Real, x: Real) -> Real {
    let large = max(abs(x), abs(y));
    var t = select(select(min(abs(x), abs(y)) / large, 1.0, abs(x) == abs(y)), 0.0, large == 0.0);
    t /= 1.0 + sqrt(1.0 + t * t);
    t /= 1.0 + sqrt(1.0 + t * t);
    var angle = 4.0 * t * odd_series_Real(-t * t);
    if (abs(y) > abs(x)) { angle = 1.5707963267948966 - angle; }
    if (has_sign_Real(x)) { angle = 3.141592653589793 - angle; }
    return select(copysign_Real(angle, y), nan_Real(), is_nan_Real(x) || is_nan_Real(y));
}

fn atan_Real(x: Real) -> Real { return atan2_Real(x, 1.0); }

fn asin_Real(x: Real) -> Real { return atan2_Real(x, sqrt((1.0 - x) * (1.0 + x))); }

fn acos_Real(x: Real) -> Real { return atan2_Real(sqrt((1.0 - x) * (1.0 + x)), x); }

fn sinh_Real(x: Real) -> Real { return 0.5 * (exp_m1_Real(x) - exp_m1_Real(-x)); }

fn cosh_Real(x: Real) -> Real { return 0.5 * (exp_Real(x) + exp_Real(-x)); }

fn tanh_Real(x: Real) -> Real {
    let e = exp_m1_Real(-2.0 * abs(x));
    return copysign_Real(e / (e + 2.0), x);
}
