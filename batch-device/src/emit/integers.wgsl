// 64-bit integers as their low and high words, since WGSL has none.

fn add_U64(a: U64, b: U64) -> U64 { return vec2(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x)); }

fn sub_U64(a: U64, b: U64) -> U64 { return vec2(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }

fn product_U64(a: u32, b: u32) -> U64 {
    let low = vec2(a, b) & vec2(0xffffu);
    let high = vec2(a, b) >> vec2(16u);
    let first = high.x * low.y + ((low.x * low.y) >> 16u);
    let second = low.x * high.y + (first & 0xffffu);
    return vec2(a * b, high.x * high.y + (first >> 16u) + (second >> 16u));
}

fn mul_U64(a: U64, b: U64) -> U64 { return product_U64(a.x, b.x) + vec2(0u, a.x * b.y + a.y * b.x); }

// One column of a long product: m.x a + m.y b and both carries. Gives its word and the next two carries.
fn column_U64(m: U64, a: u32, b: u32, carries: vec2u) -> vec3u {
    let first = add_U64(product_U64(m.x, a), vec2(carries.x, 0u));
    let second = add_U64(add_U64(product_U64(m.y, b), vec2(carries.y, 0u)), vec2(first.x, 0u));
    return vec3(second.x, first.y, second.y);
}

fn shl_U64(a: U64, n: u32) -> U64 {
    let near = vec2(a.x << (n & 31u), (a.y << (n & 31u)) | ((a.x >> 1u) >> (~n & 31u)));
    return select(near, vec2(0u, near.x), (n & 32u) != 0u);
}

fn shr_U64(a: U64, n: u32) -> U64 {
    let near = vec2((a.x >> (n & 31u)) | ((a.y << 1u) << (~n & 31u)), a.y >> (n & 31u));
    return select(near, vec2(near.y, 0u), (n & 32u) != 0u);
}

fn sign_I64(a: I64) -> vec2u { return vec2(0u - (a.y >> 31u)); }

fn shr_I64(a: I64, n: u32) -> I64 { return shr_U64(a ^ sign_I64(a), n) ^ sign_I64(a); }

// Negates `a` if every bit of `sign` is set.
fn with_sign_I64(a: U64, sign: vec2u) -> I64 { return sub_U64(a ^ sign, sign); }

fn abs_I64(a: I64) -> U64 { return with_sign_I64(a, sign_I64(a)); }

fn less_U64(a: U64, b: U64) -> bool { return a.y < b.y || (a.y == b.y && a.x < b.x); }

fn less_I64(a: I64, b: I64) -> bool { return less_U64(a ^ vec2(0u, 0x80000000u), b ^ vec2(0u, 0x80000000u)); }

// The quotient and the remainder.
fn divide_U64(a: U64, b: U64) -> vec4u {
    if ((a.y | b.y) == 0u) { return vec4(a.x / b.x, 0u, a.x % b.x, 0u); }
    var quotient = vec2(0u);
    var rest = a;
    for (var place = i32(zeros_U64(b)) - i32(zeros_U64(a)); place >= 0; place--) {
        let part = shl_U64(b, u32(place));
        let fits = !less_U64(rest, part);
        rest = select(rest, sub_U64(rest, part), fits);
        quotient = shl_U64(quotient, 1u) | vec2(u32(fits), 0u);
    }
    return vec4(quotient, rest);
}

fn zeros_U64(a: U64) -> u32 { return select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u); }

fn div_U64(a: U64, b: U64) -> U64 { return divide_U64(a, b).xy; }

fn rem_U64(a: U64, b: U64) -> U64 { return divide_U64(a, b).zw; }

fn div_I64(a: I64, b: I64) -> I64 { return with_sign_I64(div_U64(abs_I64(a), abs_I64(b)), sign_I64(a ^ b)); }

fn rem_I64(a: I64, b: I64) -> I64 { return with_sign_I64(rem_U64(abs_I64(a), abs_I64(b)), sign_I64(a)); }

// The bits that are shifted out still decide a tie.
fn from_U64_f32(a: U64) -> f32 {
    let excess = 32u - countLeadingZeros(a.y);
    let top = shr_U64(a, excess);
    return f32(top.x | u32(any(shl_U64(top, excess) != a))) * two_to_f32(i32(excess));
}

fn from_U64_f64(a: U64) -> f64 { return f64(a.y) * 4294967296.0 + f64(a.x); }

fn from_I64_Real(a: I64) -> Real { return from_U64_Real(abs_I64(a)) * select(Real(1.0), -1.0, a.y >> 31u != 0u); }

fn to_U64_Real(x: Real) -> U64 {
    let high = trunc_Real(x * 0x1p-32);
    let regular = vec2(to_u32_Real(x - keep_Real(high * 0x1p32)), to_u32_Real(high));
    return select(select(regular, vec2(0xffffffffu), x >= 0x1p64), vec2(0u), x < 1.0 || is_nan_Real(x));
}

fn to_I64_Real(x: Real) -> I64 {
    let sign = vec2(0u - u32(x < 0.0));
    return select(with_sign_I64(to_U64_Real(abs(x)), sign), vec2(0xffffffffu, 0x7fffffffu) ^ sign, abs(x) >= 0x1p63);
}

// Each word is added by itself, which gives the same total in any order.
fn carry_U64(old_low: u32, term: U64) -> u32 { return add_U64(vec2(old_low, 0u), term).y; }
