// The elementary functions, by the methods of `batch::math`. WGSL promises little for its own, and has none for f64.
// `polynomial_NAME` has that crate's coefficients. A vec2 is a sum of a rounded value and its error.

fn two_to_f32(k: i32) -> f32 { return bitcast<f32>(u32(k + 127) << 23u); }

// For k within 1000 of zero.
fn two_to_f64(k: i32) -> f64 {
    let root = f64(two_to_f32(k >> 3u));
    let fourth = (root * root) * (root * root);
    return fourth * fourth * f64(two_to_f32(k & 7));
}

// x 2^k, for k from twice the range of a float.
fn scale_Real(x: Real, k: i32) -> Real {
    return keep_Real(keep_Real(x) * keep_Real(two_to_Real(k >> 1u))) * keep_Real(two_to_Real(k - (k >> 1u)));
}

fn exact_sum_Real(first: Real, second: Real) -> vec2<Real> {
    let a = keep_Real(first);
    let b = keep_Real(second);
    let sum = keep_Real(a + b);
    let from_b = keep_Real(sum - a);
    return vec2(sum, keep_Real(keep_Real(a - keep_Real(sum - from_b)) + keep_Real(b - from_b)));
}

fn high_half_f32(x: f32) -> f32 { return bitcast<f32>((bitcast<u32>(x) + 0x800u) & 0xfffff000u); }

fn high_half_f64(x: f64) -> f64 {
    let is_huge = abs(x) > 1e290;
    let scaled = keep_f64(select(x, x * 0x1p-64, is_huge));
    let large = keep_f64(scaled * 134217729.0);
    let high = keep_f64(large - keep_f64(large - scaled));
    return keep_f64(select(high, high * 0x1p64, is_huge));
}

// Dekker's product, since `fma` need not fuse.
fn exact_product_Real(first: Real, second: Real) -> vec2<Real> {
    let a = keep_Real(first);
    let b = keep_Real(second);
    let high = vec2(high_half_Real(a), high_half_Real(b));
    let low = vec2(keep_Real(a - high.x), keep_Real(b - high.y));
    let product = keep_Real(a * b);
    let most = keep_Real(keep_Real(keep_Real(high.x * high.y) - product) + keep_Real(high.x * low.y));
    return vec2(product, keep_Real(keep_Real(most + keep_Real(low.x * high.y)) + keep_Real(low.x * low.y)));
}

fn mul_add_Real(a: Real, b: Real, c: Real) -> Real {
    let product = exact_product_Real(a, b);
    let sum = exact_sum_Real(product.x, c);
    let error = keep_Real(sum.y + product.y);
    return select(sum.x, sum.x + error, is_finite_Real(error) && error != 0.0);
}

// The first part's product with an exponent is exact.
fn ln_2_f32() -> vec2<f32> { return vec2(0.69314575, 1.4286068e-6); }

fn ln_2_f64() -> vec2<f64> { return vec2<f64>(0.6931471805598903, 5.497923018708371e-14); }

// Past this size, e^x is zero or infinite.
fn exp_limit_f32() -> f32 { return 160.0; }

fn exp_limit_f64() -> f64 { return 1000.0; }

// e^(x.x + x.y) is 2^k (1 + excess). Gives the excess and k.
fn split_exp_Real(x: vec2<Real>) -> vec2<Real> {
    let bounded = clamp(x.x, -exp_limit_Real(), exp_limit_Real());
    let k = floor(bounded * 1.4426950408889634 + 0.5);
    let high = keep_Real(bounded - keep_Real(k * ln_2_Real().x));
    let low = keep_Real(select(0.0, x.y, bounded == x.x) - k * ln_2_Real().y);
    let r = keep_Real(high + low);
    return vec2(keep_Real(keep_Real(r * r * polynomial_EXP_M1_Real(r) + low) + high), k);
}

fn wide_exp_Real(x: vec2<Real>) -> Real {
    let parts = split_exp_Real(x);
    return select(scale_Real(1.0 + parts.x, i32(parts.y)), x.x, is_nan_Real(x.x));
}

fn exp_Real(x: Real) -> Real { return wide_exp_Real(vec2(x, 0.0)); }

fn exp2_Real(x: Real) -> Real {
    let bounded = clamp(x, -1.5 * exp_limit_Real(), 1.5 * exp_limit_Real());
    let k = floor(bounded + 0.5);
    let r = keep_Real(bounded - keep_Real(k));
    return select(scale_Real(1.0 + keep_Real(r * polynomial_EXP2_Real(r)), i32(k)), x, is_nan_Real(x));
}

fn exp_m1_Real(x: Real) -> Real {
    let parts = split_exp_Real(vec2(max(x, -50.0), 0.0));
    let power = keep_Real(two_to_Real(min(i32(parts.y), 60)));
    let moderate = keep_Real(power * parts.x) + keep_Real(power - 1.0);
    let regular = select(moderate, scale_Real(1.0 + parts.x, i32(parts.y)), parts.y > 60.0);
    return select(regular, x, is_nan_Real(x) || abs(x) < 1e-17);
}

// A positive x is 2^k m, with m from the root of a half to that of two. Gives m and k.
fn split_f32(x: f32) -> vec2<f32> {
    // By its bits, since a driver may take a subnormal for zero.
    let is_subnormal = bitcast<u32>(x) < 0x800000u;
    let shifted = bitcast<u32>(select(x, f32(bitcast<u32>(x)), is_subnormal)) + 0x4afb0du;
    let k = i32(shifted >> 23u) - select(127, 276, is_subnormal);
    return vec2(bitcast<f32>((shifted & 0x7fffffu) + 0x3f3504f3u), f32(k));
}

fn split_f64(x: f64) -> vec2<f64> {
    var rest = x;
    var k = 0;
    if (rest > 1e150) { rest = keep_f64(rest * 0x1p-600); k += 600; }
    if (rest < 1e-150) { rest = keep_f64(rest * 0x1p600); k -= 600; }
    if (rest > 1e75) { rest = keep_f64(rest * 0x1p-300); k += 300; }
    if (rest < 1e-75) { rest = keep_f64(rest * 0x1p300); k -= 300; }
    if (rest > 1e30) { rest = keep_f64(rest * 0x1p-150); k += 150; }
    if (rest < 1e-30) { rest = keep_f64(rest * 0x1p150); k -= 150; }
    let more = i32(split_f32(f32(rest)).y);
    return vec2(keep_f64(rest * f64(two_to_f32(-more))), f64(k + more));
}

// ln(1 + f), for an f that `split` leaves.
fn ln_near_one_Real(f: Real) -> Real {
    let s = keep_Real(f / (f + 2.0));
    return keep_Real(keep_Real(s * keep_Real(s * s * polynomial_LN_Real(s * s) - f)) + f);
}

fn is_zero_f32(x: f32) -> bool { return bitcast<u32>(x) << 1u == 0u; }

fn is_zero_f64(x: f64) -> bool { return x == 0.0; }

// Gives any logarithm its values outside the positive finite numbers.
fn logarithm_Real(x: Real, regular: Real) -> Real {
    let signed = select(select(x, regular, is_finite_Real(x)), nan_Real(), has_sign_Real(x));
    return select(signed, -infinity_Real(), is_zero_Real(x));
}

fn ln_Real(x: Real) -> Real {
    let parts = split_Real(x);
    let rest = keep_Real(ln_near_one_Real(keep_Real(parts.x - 1.0)) + parts.y * ln_2_Real().y);
    return logarithm_Real(x, keep_Real(parts.y * ln_2_Real().x) + rest);
}

fn log2_Real(x: Real) -> Real {
    let parts = split_Real(x);
    return logarithm_Real(x, parts.y + ln_near_one_Real(keep_Real(parts.x - 1.0)) * 1.4426950408889634);
}

fn log10_Real(x: Real) -> Real {
    let parts = split_Real(x);
    let fraction = ln_near_one_Real(keep_Real(parts.x - 1.0)) * 0.4342944819032518;
    return logarithm_Real(x, keep_Real(parts.y * 0.301025390625) + keep_Real(fraction + parts.y * 4.605038981195214e-6));
}

fn ln_1p_Real(x: Real) -> Real {
    let sum = exact_sum_Real(1.0, x);
    let far = ln_Real(sum.x) + select(0.0, sum.y / sum.x, sum.x > 0.0 && is_finite_Real(x));
    return select(select(far, ln_near_one_Real(x), abs(x) < 0.29), x, abs(x) < 1e-17);
}

fn two_thirds_f32() -> vec2<f32> { return vec2(0.6666667, -1.9868216e-8); }

fn two_thirds_f64() -> vec2<f64> { return vec2<f64>(0.6666666666666666, 3.700743415417188e-17); }

// With the further digits that an exponential's range takes. 2 atanh s = 2s + s^3 (2/3 + s^2 P(s^2)).
fn wide_ln_Real(x: Real) -> vec2<Real> {
    let parts = split_Real(x);
    let f = keep_Real(parts.x - 1.0);
    let divisor = exact_sum_Real(1.0, parts.x);
    let s = keep_Real(f / divisor.x);
    let back = exact_product_Real(s, divisor.x);
    let s_low = keep_Real(keep_Real(keep_Real(f - back.x) - back.y) - s * divisor.y) / divisor.x;
    let z = exact_product_Real(s, s);
    let cube = exact_product_Real(s, z.x);
    let factor = exact_sum_Real(two_thirds_Real().x, z.x * polynomial_LN_WIDE_Real(z.x));
    let rest = exact_product_Real(cube.x, factor.x);
    let low = cube.x * (factor.y + two_thirds_Real().y) + (s * z.y + cube.y) * factor.x + rest.y;
    let first = exact_sum_Real(parts.y * ln_2_Real().x, s + s);
    let second = exact_sum_Real(first.x, rest.x);
    let slope = 2.0 + 2.0 * (z.x + z.x * z.x);
    return exact_sum_Real(second.x, parts.y * ln_2_Real().y + first.y + second.y + low + s_low * slope);
}

fn powf_Real(x: Real, y: Real) -> Real {
    let logarithm = wide_ln_Real(abs(x));
    // A larger exponent gives the same 0, 1 or infinity.
    let bounded = clamp(y, -1e30, 1e30);
    let product = exact_product_Real(logarithm.x, bounded);
    let regular = wide_exp_Real(vec2(product.x, product.y + logarithm.y * bounded));
    let is_extreme = is_zero_Real(x) || !is_finite_Real(x);
    let size = select(regular, select(0.0, infinity_Real(), is_zero_Real(x) == (y < 0.0)), is_extreme);
    let is_whole = trunc_Real(y) == y;
    let is_odd = is_whole && trunc_Real(y * 0.5) != y * 0.5;
    let is_undefined = is_nan_Real(x) || is_nan_Real(y) || (has_sign_Real(x) && !is_extreme && !is_whole);
    let power = select(select(size, -size, is_odd && has_sign_Real(x)), nan_Real(), is_undefined);
    return select(power, 1.0, x == 1.0 || y == 0.0);
}

// A guess, and one step of Newton's method.
fn cbrt_Real(x: Real) -> Real {
    let parts = split_Real(abs(x));
    let third = (i32(parts.y) + 3000) / 3 - 1000;
    let cube = keep_Real(parts.x * two_to_Real(i32(parts.y) - 3 * third));
    let guess = keep_Real(exp_Real(ln_Real(cube) / 3.0));
    let root = keep_Real(guess + keep_Real(keep_Real(cube / keep_Real(guess * guess)) - guess) / 3.0);
    return select(copysign_Real(root * two_to_Real(third), x), x, is_zero_Real(x) || !is_finite_Real(x));
}

fn hypot_Real(x: Real, y: Real) -> Real {
    let large = max_Real(abs(x), abs(y));
    let ratio = min_Real(abs(x), abs(y)) / large;
    let regular = select(select(large * sqrt(1.0 + ratio * ratio), 0.0, large == 0.0), x + y, is_nan_Real(x + y));
    return select(regular, large, large == infinity_Real());
}

// A quarter turn. The products of the first three parts with a moderate count of them are exact.
fn quarter_turn_f32() -> vec4<f32> { return vec4(1.57080078125, -4.454515874385834e-06, 6.077272018956137e-11, -1.7151244994428829e-15); }

fn quarter_turn_f64() -> vec4<f64> {
    return vec4<f64>(1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32);
}

fn is_huge_angle_f32(x: f32) -> bool { return x >= 1024.0; }

fn is_huge_angle_f64(x: f64) -> bool { return x >= 1048576.0; }

// 32 binary places of 2/pi, after the first `skipped` of them, which may be as few as -64.
fn places_f32(skipped: i32) -> u32 {
    var words = array<u32, 12>(
        0u, 0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u,
        0xfe5163abu, 0xdebbc561u, 0xb7246e3au, 0x424dd2e0u);
    let at = u32(skipped + 64);
    return shl_U64(vec2(words[(at >> 5u) + 1u], words[at >> 5u]), at & 31u).y;
}

fn places_f64(skipped: i32) -> u32 {
    var words = array<u32, 40>(
        0u, 0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u,
        0xfe5163abu, 0xdebbc561u, 0xb7246e3au, 0x424dd2e0u, 0x06492eeau, 0x09d1921cu, 0xfe1deb1cu, 0xb129a73eu,
        0xe88235f5u, 0x2ebb4484u, 0xe99c7026u, 0xb45f7e41u, 0x3991d639u, 0x835339f4u, 0x9c845f8bu, 0xbdf9283bu,
        0x1ff897ffu, 0xde05980fu, 0xef2f118bu, 0x5a0a6d1fu, 0x6d367ecfu, 0x27cb09b7u, 0x4f463f66u, 0x9e5fea2du,
        0x7527bac7u, 0xebe5f17bu, 0x3d0739f7u, 0x8a5292eau, 0x6bfb5fb1u, 0x1f8d5d08u, 0u, 0u);
    let at = u32(skipped + 64);
    return shl_U64(vec2(words[(at >> 5u) + 1u], words[at >> 5u]), at & 31u).y;
}

// Payne and Hanek's reduction. With x = m 2^(k - 53), the places before `first` make only whole turns.
fn huge_turns_Real(x: Real) -> vec2<Real> {
    let parts = split_Real(x);
    let m = to_U64_Real(parts.x * 0x1p53);
    let first = i32(parts.y) - 55;
    let places = array(places_Real(first), places_Real(first + 32), places_Real(first + 64), places_Real(first + 96),
        places_Real(first + 128), places_Real(first + 160));
    // The product's top 128 bits: two of quarter turns, and their fraction.
    let a = add_U64(product_U64(m.x, places[4]), vec2(product_U64(m.x, places[5]).y, 0u));
    let b = add_U64(product_U64(m.y, places[5]), vec2(a.x, 0u));
    let c = column_U64(m, places[3], places[4], vec2(a.y, b.y));
    let d = column_U64(m, places[2], places[3], c.yz);
    let e = column_U64(m, places[1], places[2], d.yz);
    let top = m.x * places[0] + m.y * places[1] + e.y + e.z;
    let flip = 0u - ((top >> 29u) & 1u);
    let words = vec4(top & 0x1fffffffu, e.x, d.x, c.x) ^ vec4(flip >> 3u, flip, flip, flip);
    let low = keep_Real(Real(words.y) + keep_Real(Real(words.z) + Real(words.w) * 0x1p-32) * 0x1p-32);
    let r = keep_Real(Real(words.x) + low * 0x1p-32) * (1.5707963267948966 * 0x1p-30);
    return vec2(select(r, -r, flip != 0u), Real((top >> 30u) - flip));
}

// The sine and the cosine.
fn sin_cos_Real(x: Real) -> vec2<Real> {
    let part = quarter_turn_Real();
    let k = floor(abs(x) * 0.6366197723675814 + 0.5);
    let most = exact_sum_Real(keep_Real(abs(x) - keep_Real(k * part.x)), -k * part.y);
    var turns = vec2(most.x + keep_Real(keep_Real(most.y - keep_Real(k * part.z)) - k * part.w), k);
    if (is_huge_angle_Real(abs(x)) && is_finite_Real(x)) { turns = huge_turns_Real(abs(x)); }
    let r = keep_Real(turns.x);
    let z = keep_Real(r * r);
    let near = vec2(r + keep_Real(r * z * polynomial_SIN_Real(z)), 1.0 + keep_Real(z * polynomial_COS_Real(z)));
    let quadrant = i32(turns.y);
    let size = select(near, near.yx, (quadrant & 1) != 0);
    let is_negative = vec2(((quadrant & 2) != 0) != has_sign_Real(x), ((quadrant + 1) & 2) != 0);
    return select(vec2(nan_Real()), select(size, -size, is_negative), is_finite_Real(x));
}

fn sin_Real(x: Real) -> Real { return sin_cos_Real(x).x; }

fn cos_Real(x: Real) -> Real { return sin_cos_Real(x).y; }

fn tan_Real(x: Real) -> Real {
    let both = sin_cos_Real(x);
    return both.x / both.y;
}

fn atan2_Real(y: Real, x: Real) -> Real {
    let large = max(abs(x), abs(y));
    let t = keep_Real(select(select(min(abs(x), abs(y)) / large, 1.0, abs(x) == abs(y)), 0.0, large == 0.0));
    var angle = keep_Real(t + keep_Real(t * t * t * polynomial_ATAN_Real(t * t)));
    if (abs(y) > abs(x)) { angle = keep_Real(1.5707963267948966 - angle); }
    if (has_sign_Real(x)) { angle = 3.141592653589793 - angle; }
    return select(copysign_Real(angle, y), nan_Real(), is_nan_Real(x) || is_nan_Real(y));
}

fn atan_Real(x: Real) -> Real { return atan2_Real(x, 1.0); }

fn other_side_Real(x: Real) -> Real { return sqrt(keep_Real(1.0 - x) * keep_Real(1.0 + x)); }

fn asin_Real(x: Real) -> Real { return atan2_Real(x, other_side_Real(x)); }

fn acos_Real(x: Real) -> Real { return atan2_Real(other_side_Real(x), x); }

// e^|x| / 2, which is finite a little further than e^|x|.
fn half_exp_Real(x: Real) -> Real {
    let parts = split_exp_Real(vec2(abs(x), 0.0));
    return select(scale_Real(1.0 + parts.x, i32(parts.y) - 1), x, is_nan_Real(x));
}

fn sinh_Real(x: Real) -> Real {
    let e = keep_Real(exp_m1_Real(abs(x)));
    return copysign_Real(select(0.5 * (e + e / (e + 1.0)), half_exp_Real(x), abs(x) > 20.0), x);
}

fn cosh_Real(x: Real) -> Real {
    let half = keep_Real(half_exp_Real(x));
    return half + 0.25 / half;
}

fn tanh_Real(x: Real) -> Real {
    let e = keep_Real(exp_m1_Real(select(2.0 * abs(x), 40.0, abs(x) > 20.0)));
    return copysign_Real(e / (e + 2.0), x);
}

fn erf_limit_f32() -> f32 { return 4.0; }

fn erf_limit_f64() -> f64 { return 6.0; }

fn erf_Real(x: Real) -> Real {
    let size = select(abs(x), erf_limit_Real(), abs(x) > erf_limit_Real());
    return copysign_Real(exp_m1_Real(-keep_Real(size + keep_Real(size * polynomial_ERF_Real(size)))), x);
}

// The logarithm of the root of a whole turn.
fn ln_root_turn_f32() -> vec2<f32> { return vec2(0.9189385, 1.5634177e-8); }

fn ln_root_turn_f64() -> vec2<f64> { return vec2<f64>(0.9189385332046728, -3.8782941580672414e-17); }

fn gamma_limit_f32() -> f32 { return 46.0; }

fn gamma_limit_f64() -> f64 { return 200.0; }

// Stirling's formula at |x| + 2, then the recurrence or the reflection.
fn gamma_Real(x: Real) -> Real {
    let a = min(abs(x), gamma_limit_Real());
    let t = exact_sum_Real(a, 2.0);
    let inverse = keep_Real(1.0 / t.x);
    let logarithm = wide_ln_Real(t.x);
    let product = exact_product_Real(logarithm.x, t.x - 0.5);
    let linear = exact_sum_Real(-t.x, ln_root_turn_Real().x);
    let most = exact_sum_Real(product.x, linear.x);
    let whole = exact_sum_Real(most.x, inverse * polynomial_STIRLING_Real(inverse));
    let low = logarithm.y * (t.x - 0.5) + product.y + ln_root_turn_Real().y + t.y * (logarithm.x - 0.5 * inverse);
    let exponent = vec2(whole.x, low + linear.y + most.y + whole.y);
    let is_negative = has_sign_Real(x);
    let parts = split_exp_Real(select(exponent, -exponent, is_negative));
    let nearest = keep_Real(round_Real(abs(x)));
    let r = keep_Real(abs(x) - nearest);
    let sine = r + keep_Real(r * r * r * polynomial_SIN_PI_Real(r * r));
    let reflected = select(-sine, sine, trunc_Real(nearest * 0.5) != nearest * 0.5);
    let near_one = keep_Real(1.0 + parts.x);
    let quotient = select(near_one / keep_Real(a * a + a), keep_Real(near_one * a + near_one) / reflected, is_negative);
    let value = select(scale_Real(quotient, i32(parts.y)), copysign_Real(infinity_Real(), x), x == 0.0);
    let is_undefined = is_nan_Real(x) || (x < 0.0 && nearest == abs(x));
    return select(select(value, round_Real(value), r == 0.0 && value < 1e6), nan_Real(), is_undefined);
}
