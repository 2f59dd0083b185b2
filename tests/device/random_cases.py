"""Prints random expressions for random.rs. Usage: random_cases.py [SEED] > random_cases.rs

Floats stay small multiples of a power of two, so that every device must give the same bits.
"""

import sys
from collections.abc import Iterator

INTEGERS = {"i32": ["a", "b", "-7_i32", "65_537_i32"], "u32": ["u", "v", "3_u32", "0x8000_0001_u32"]}
LEAVES = INTEGERS | {"T": ["x", "y", "T::from_f64(0.75)", "-T::ONE"], "bool": ["p", "(a < b)"], "usize": ["n", "5_usize"]}
# {0} is the type itself. Each <type> becomes an expression of that type.
ANY = ["(if <bool> {{ <{0}> }} else {{ <{0}> }})", "[<{0}>, <{0}>][<usize> % 2]", "({{ let t = (<{0}>, <bool>); t.0 }})"]
ORDERED = ["<{0}>.min(<{0}>)", "<{0}>.max(<{0}>)"]
WRAPPING = [
    "<{0}>.wrapping_add(<{0}>)", "<{0}>.wrapping_sub(<{0}>)", "<{0}>.wrapping_mul(<{0}>)", "(<{0}> ^ <{0}>)",
    "(<{0}> & <{0}>)", "(<{0}> | <{0}>)", "(!<{0}>)", "(<{0}> >> (<u32> % 32))", "(<{0}> << (<i32> & 31))",
    "(<{0}> / ((<{0}> & 63) + 1))", "(<{0}> % ((<{0}> & 63) + 1))", "(<T>.to_f32() as {0})", "(<bool> as {0})",
    "({{ let mut h = <{0}>; for k in 0..<usize> % 4 {{ h = h.wrapping_mul(31) ^ (k as {0}); }} h }})",
]
FORMS = {
    "i32": ANY + ORDERED + WRAPPING + ["(<u32> as i32)", "(<i32> % -9)", "<i32>.rem_euclid(-5)", "<i32>.signum()"],
    "u32": ANY + ORDERED + WRAPPING + ["(<i32> as u32)", "<i32>.abs_diff(<i32>)", "<u32>.rotate_left(<u32>)"],
    "usize": ANY + ORDERED + ["(<usize> + <usize>)", "(<usize> % 50 * n)", "((<u32> % 99) as usize)", "<usize>.saturating_sub(<usize>)"],
    "bool": ANY + ["(<bool> && <bool>)", "(<bool> || <bool>)", "(!<bool>)", "(<T> <= <T>)", "(<i32> > <i32>)", "(<u32> >= <u32>)", "(<usize> != <usize>)"],
    "T": ANY + ORDERED + [
        "(<T> + <T>)", "(<T> - <T>)", "(x * y + <T>)", "(-<T>)", "<T>.abs()", "<T>.floor()", "<T>.round()", "<T>.fract()",
        "(<T> % T::from_f64(2.5))", "T::from_f32((<i32> % 64) as f32)", "T::from_usize(<usize>)",
    ],
}


def numbers(seed: int) -> Iterator[int]:
    """A generator of our own, so that a seed means the same in every Python."""
    while True:
        seed = (seed * 6364136223846793005 + 1442695040888963407) % 2**64
        yield seed >> 33


def expression(kind: str, depth: int, source: Iterator[int]) -> str:
    if depth == 0 or (depth < 3 and next(source) % 4 == 0):
        leaf = LEAVES[kind][next(source) % len(LEAVES[kind])]
        return f"({leaf})" if leaf.startswith("-") else leaf
    text = FORMS[kind][next(source) % len(FORMS[kind])].format(kind)
    for other in FORMS:
        text = text.replace(f"<{other}>", f"\0{other}\0")
    parts = text.split("\0")
    return "".join(expression(part, depth - 1, source) if k % 2 else part for k, part in enumerate(parts))


def main() -> None:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    source = numbers(seed)
    print(f"// Printed by `python3 random_cases.py {seed}`.\ncases! {{\n    (a, b, u, v, x, y, n, p)")
    for kind, name in [("i32", "signed"), ("u32", "unsigned"), ("usize", "sizes"), ("bool", "flags"), ("T", "floats")]:
        print(f"    {name}: {kind} [")
        for _ in range(20):
            print(f"        {expression(kind, 3, source)},")
        print("    ]")
    print("}")


main()
