"""Print src/math/simd-coefficients.h; pipe the output through clang-format.

Each polynomial interpolates its function at Chebyshev points, in 120 digits.
"""
import math
from decimal import Decimal, getcontext

getcontext().prec = 120
PI = Decimal("3.14159265358979323846264338327950288419716939937510582097494459")


def interpolate(f, low, high, terms):
    nodes = [
        Decimal((high + low + (high - low) * math.cos(math.pi * (i + 0.5) / terms)) / 2)
        for i in range(terms)
    ]
    c = [f(x) for x in nodes]
    for k in range(1, terms):  # divided differences
        for i in range(terms - 1, k - 1, -1):
            c[i] = (c[i] - c[i - 1]) / (nodes[i] - nodes[i - k])
    for k in range(terms - 2, -1, -1):  # Newton's form to powers
        for i in range(k, terms - 1):
            c[i] -= nodes[k] * c[i + 1]
    return c


def exp_tail(r):
    return (r.exp() - 1 - r) / (r * r)


def atanh_tail(z):
    s = z.sqrt()
    return (((1 + s) / (1 - s)).ln() / s - 2) / z


def normal_tail(t):
    x = 5 * (1 + t) / (1 - t)
    if x > 3:  # Laplace's continued fraction for Mills's ratio
        fraction = x
        for k in range(2000, 0, -1):
            fraction = x + k / fraction
        return (x + 5) / fraction / (2 * PI).sqrt()
    total, term = 0, x
    for k in range(3, 400, 2):
        total, term = total + term, term * x * x / k
    return (x + 5) * ((x * x / 2).exp() / 2 - total / (2 * PI).sqrt())


ATANH = "(2 atanh(s) - 2 s) / s^3 in z = s^2, for "
FITS = [
    ("exp_tail", "(exp(r) - 1 - r) / r^2, for |r| <= log(2) / 2",
     exp_tail, -0.3467, 0.3467, 10),
    ("atanh_tail_narrow", ATANH + "|s| <= 3 - 2 sqrt(2)", atanh_tail, 0, 0.02944, 8),
    ("atanh_tail_wide", ATANH + "|s| <= 1 / 3", atanh_tail, 0, 1 / 9, 10),
    ("normal_tail",
     "(x + 5) phi(-x) exp(x^2 / 2) in t = (x - 5) / (x + 5), for 0 <= x <= 39",
     normal_tail, -1, 34 / 44, 22),
]

print("// Written by tools/fit-polynomials.py. The constant term comes first.")
for name, meaning, *fit in FITS:
    values = ", ".join(repr(float(c)) for c in interpolate(*fit))
    print(f"\n// {meaning}.\nstatic const double {name}[] = {{{values}}};")
