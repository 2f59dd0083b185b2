"""Derives src/single/constants.rs and src/double/constants.rs. It needs mpmath and rustfmt.

Each polynomial is the shortest that meets its tolerance. It is a weighted minimax fit by Lawson's iteration.
Its coefficients are rounded one at a time, from the lowest, and the others are fitted again after each.
"""

import struct
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal, getcontext
from pathlib import Path
from typing import Any

import mpmath as mp  # type: ignore

mp.mp.dps = getcontext().prec = 110

# A number of mpmath's, which has no type annotations.
Real = Any
# An argument, the value wanted there, and the relative error of the function per unit error of that value.
Sample = tuple[Decimal, Decimal, Decimal]


@dataclass
class Format:
    folder: str
    digits: int

    def pick(self, single: Real, double: Real) -> Real:
        return single if self.digits == 24 else double

    def nearest(self, value: Real) -> float:
        return float(self.pick(struct.unpack("f", struct.pack("f", float(value)))[0], value))

    def literal(self, value: Real) -> str:
        wanted = self.nearest(value)
        texts = (f"{wanted:.{places}e}" for places in range(17))
        return repr(float(next(text for text in texts if self.nearest(text) == wanted))).replace("e-0", "e-")

    def array(self, name: str, doc: str, values: list[Real]) -> str:
        return f"/// {doc}\npub const {name}: [F; {len(values)}] = [{', '.join(map(self.literal, values))}];\n"


def solve(rows: list[list[Decimal]]) -> list[Decimal]:
    """Solves a positive definite system, whose last column is the right-hand side."""
    for at in range(len(rows)):
        pivot = [value / rows[at][at] for value in rows[at]]
        rows = [pivot if i == at else [a - row[at] * b for a, b in zip(row, pivot)] for i, row in enumerate(rows)]
    return [row[-1] for row in rows]


def evaluate(coefficients: list[Decimal], x: Decimal) -> Decimal:
    total = Decimal(0)
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def errors(samples: list[Sample], coefficients: list[Decimal]) -> list[Decimal]:
    return [abs((evaluate(coefficients, x) - y) * weight) for x, y, weight in samples]


def complete(samples: list[Sample], fixed: list[Decimal], length: int) -> list[Decimal]:
    """The best polynomial of that length that starts with the fixed coefficients."""
    first, free = len(fixed), length - len(fixed)
    emphasis = [Decimal(1)] * len(samples)
    for _ in range(8):
        moments, right = [Decimal(0)] * (2 * free), [Decimal(0)] * free
        for (x, y, weight), factor in zip(samples, emphasis):
            term, rest = factor * (weight * x**first) ** 2, (y - evaluate(fixed, x)) / x**first
            for power in range(2 * free):
                moments[power] += term
                if power < free:
                    right[power] += term * rest
                term *= x
        fitted = fixed + solve([moments[i : i + free] + [right[i]] for i in range(free)])
        emphasis = [factor * error for factor, error in zip(emphasis, errors(samples, fitted))]
    return fitted


def fit(form: Format, low: Real, high: Real, tolerance: float, target: Callable[[Real], tuple[Real, Real]]) -> list[Real]:
    """The tolerance is in units of 2^-digits, and holds before the coefficients are rounded."""
    nodes = [low + (high - low) * (1 - mp.cospi((i + mp.mpf(0.5)) / 200)) / 2 for i in range(200)]
    samples = [(Decimal(str(x)), Decimal(str(y)), Decimal(str(weight))) for x in nodes for y, weight in [target(x)]]
    length = next(n for n in range(2, 40) if max(errors(samples, complete(samples, [], n))) * 2**form.digits < tolerance)
    fixed: list[Decimal] = []
    while len(fixed) < length:
        fixed.append(Decimal(form.nearest(complete(samples, fixed, length)[len(fixed)])))
    print(f"{form.folder} {target.__name__}: {length} terms, {max(errors(samples, fixed)) * 2**form.digits:.3g}")
    return list(fixed)


def pieces(form: Format, value: Real, places: list[int], floats: int) -> list[Real]:
    """Terms that sum to the value: one ending at each of those binary places, and then whole floats."""
    terms: list[Real] = []
    for place in places:
        terms.append(mp.nint((value - mp.fsum(terms)) * 2**place) / 2**place)
    for _ in range(floats):
        terms.append(form.nearest(value - mp.fsum(terms)))
    return terms


def exp(r: Real) -> tuple[Real, Real]:
    return (mp.expm1(r) - r) / r**2, r**2 / mp.exp(r)


def exp_m1(r: Real) -> tuple[Real, Real]:
    return (mp.expm1(r) - r) / r**2, r**2 / mp.expm1(r)


def exp2(r: Real) -> tuple[Real, Real]:
    return (2**r - 1) / r, r / 2**r


def ln(z: Real) -> tuple[Real, Real]:
    return (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z, z / 2


def ln_wide(z: Real) -> tuple[Real, Real]:
    return (ln(z)[0] - mp.mpf(2) / 3) / z, z**2 / 2


def cbrt(e: Real) -> tuple[Real, Real]:
    return 1 / mp.cbrt(1 - e), mp.mpf(1)


def sin(z: Real) -> tuple[Real, Real]:
    return (mp.sinc(mp.sqrt(z)) - 1) / z, z / mp.sinc(mp.sqrt(z))


def cos(z: Real) -> tuple[Real, Real]:
    return (mp.cos(mp.sqrt(z)) - 1) / z, z / mp.cos(mp.sqrt(z))


def sin_pi(z: Real) -> tuple[Real, Real]:
    return (mp.sincpi(mp.sqrt(z)) - 1) / z, z / mp.sincpi(mp.sqrt(z))


def atan(z: Real) -> tuple[Real, Real]:
    ratio = mp.atan(mp.sqrt(z)) / mp.sqrt(z)
    return (ratio - 1) / z, z / ratio


def stirling(u: Real) -> tuple[Real, Real]:
    t = 1 / u
    return (mp.loggamma(t) - (t - 0.5) * mp.log(t) + t - mp.log(2 * mp.pi) / 2) * t, u


def constants(form: Format) -> Iterator[str]:
    def erf(x: Real) -> tuple[Real, Real]:
        # The floor keeps the tail's error small enough to be linear.
        return -mp.log(mp.erfc(x)) / x - 1, x * max(mp.erfc(x), mp.mpf(2) ** (3 - form.digits)) / mp.erf(x)

    half_ln_2, s_squared, eighth_turn = mp.mpf(0.3467), mp.mpf(0.02944), mp.pi / 4 + form.pick(0.02, 1e-6)
    for target, low, high, tolerance, doc in [
        (exp, -half_ln_2, half_ln_2, 0.1, "(e^r - 1 - r) / r², for |r| ≤ ln 2 / 2."),
        (exp_m1, -half_ln_2, half_ln_2, 0.3, "The same, for a small error relative to e^r - 1."),
        (exp2, -0.5, 0.5, 0.3, "(2^r - 1) / r, for |r| ≤ 1/2."),
        (ln, 0, s_squared, 0.3, "(2 atanh(s) / s - 2) / s² in s², for |s| ≤ 3 - 2√2."),
        (ln_wide, 0, s_squared, form.pick(1e-3, 1e-4), "(That - 2/3) / s² in s²."),
        (cbrt, -0.12, 0.12, form.pick(2**8, 2**22), "1 / ∛(1 - e), for |e| ≤ 0.12, to over half the digits."),
        (sin, 0, eighth_turn**2, 0.2, "(sin(r) / r - 1) / r² in r², for |r| up to a little over π/4."),
        (cos, 0, eighth_turn**2, 0.2, "(cos(r) - 1) / r² in r², likewise."),
        (sin_pi, 0, 0.25, 0.2, "(sin(πr) / πr - 1) / r² in r², for |r| ≤ 1/2."),
        (atan, 0, 1, 0.4, "(atan(t) / t - 1) / t² in t², for |t| ≤ 1."),
        (erf, 0, form.pick(4, 6), 0.3, f"-ln(erfc(x)) / x - 1, for 0 ≤ x ≤ {form.pick(4, 6)}."),
        (stirling, 1 / 256, 0.5, 0.2, "t (ln Γ(t) - (t - 1/2) ln t + t - ln √(2π)) in 1/t, for 2 ≤ t ≤ 256."),
    ]:
        yield form.array(target.__name__.upper(), doc, fit(form, low, high, tolerance, target))

    short = [form.pick(15, 42)]
    for name, value, places, floats, doc in [
        ("LN_2_PARTS", mp.log(2), short, 1, "ln 2. The first part's product with an exponent is exact."),
        ("LOG10_2_PARTS", mp.log10(2), short, 1, "log₁₀ 2, likewise."),
        ("TWO_THIRDS_PARTS", mp.mpf(2) / 3, [], 2, "2/3."),
        ("LN_SQRT_TAU_PARTS", mp.log(2 * mp.pi) / 2, [], 2, "ln √(2π)."),
        ("QUARTER_TURN_PARTS", mp.pi / 2, [], 3, "π/2."),
    ]:
        yield form.array(name, doc, pieces(form, value, places, floats))
    if form.digits == 53:
        doc = "π/2. All parts but the last have exact products with an integer below 2²³."
        yield form.array("QUARTER_TURN_SHORT_PARTS", doc, pieces(form, mp.pi / 2, [26, 53, 84], 1))
        with mp.workprec(1300):
            words = [f"{int(2 / mp.pi * 2 ** (128 * at)) % 2**128:#041_x}" for at in range(1, 10)]
        yield f"/// The binary places of 2/π.\npub const TWO_OVER_PI: [u128; {len(words)}] = [{', '.join(words)}];\n"


def main() -> None:
    for form in [Format("single", 24), Format("double", 53)]:
        path = Path(__file__).parent.parent / "src" / form.folder / "constants.rs"
        head = "//! Written by `tools/constants.py`. Polynomials start with their constant term.\n"
        path.write_text("\n".join([head, "#![allow(clippy::approx_constant)]\n", "use super::F;\n", *constants(form)]))
        subprocess.run(["rustfmt", "--edition=2024", path], check=True)


if __name__ == "__main__":
    main()
