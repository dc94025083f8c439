#!/usr/bin/env python3
"""Times torch.compile, which writes Triton, on the kernels that can be said in PyTorch, at the sizes of race.cu.

peers.py [KERNEL]... prints lines like the race's. Each kernel is compiled in a process of its own, all at once, and
then they take turns on the card.
"""
import multiprocessing
import sys
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as functional
from torch import Tensor
from triton.testing import do_bench

Case = tuple[Callable[..., Any], list[Any], int]  # the function, its arguments, and the calls that make one run


def uniform(*shape: int, low: float = 0, high: float = 1, dtype: torch.dtype = torch.float32) -> Tensor:
    return torch.empty(shape, dtype=dtype, device="cuda").uniform_(low, high)


def normal_cdf(x: Tensor) -> Tensor:
    k = 1 / (1 + 0.2316419 * x.abs())
    poly = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))))
    tail = 0.39894228 * torch.exp(-0.5 * x * x) * poly
    return torch.where(x > 0, 1 - tail, tail)


def blackscholes(spot: Tensor, strike: Tensor, years: Tensor) -> Tensor:
    spread = 0.3 * years.sqrt()
    d1 = (torch.log(spot / strike) + (0.02 + 0.5 * 0.3 * 0.3) * years) / spread
    return spot * normal_cdf(d1) - strike * torch.exp(-0.02 * years) * normal_cdf(d1 - spread)


def smallmm(a: Tensor, b: Tensor) -> Tensor:
    return (a[:, :, :, None] * b[:, None, :, :]).sum(2)


def magicfilter(taps: Tensor, x: Tensor) -> Tensor:
    total = taps[0] * x.roll(8, 1)
    for tap in range(1, 16):
        total = total + taps[tap] * x.roll(8 - tap, 1)
    return total.t().contiguous()


def nbody(pos: Tensor, mass: Tensor) -> tuple[Tensor, ...]:
    dx, dy, dz = (pos[axis, None, :] - pos[axis, :, None] for axis in range(3))
    inverse = torch.rsqrt(dx * dx + dy * dy + dz * dz + 0.01)
    scale = mass * inverse * inverse * inverse
    return tuple((scale * d).sum(1) for d in (dx, dy, dz))


def jacobi(w: Tensor, a: Tensor) -> Tensor:
    """Only the interior is written, to a new array, which is the least that a step has to do."""
    return w[0] * a[1:-1, :-2] + w[1] * a[1:-1, 1:-1] + w[2] * a[1:-1, 2:] + w[3] * a[:-2, 1:-1] + w[4] * a[2:, 1:-1]


def heat3d(u: Tensor) -> Tensor:
    mid = slice(1, -1)
    around = u[mid, mid, :-2] + u[mid, mid, 2:] + u[mid, :-2, mid] + u[mid, 2:, mid]
    return 0.4 * u[mid, mid, mid] + 0.1 * (around + u[:-2, mid, mid] + u[2:, mid, mid])


def blur(weight: Tensor, src: Tensor) -> Tensor:
    h, w = src.shape
    padded = functional.pad(src[None], (2, 2, 2, 2), mode="replicate")[0]
    total = torch.zeros_like(src)
    for dy in range(5):
        for dx in range(5):
            total = total + weight[dy, dx] * padded[dy:dy + h, dx:dx + w]
    return total


def luma(rgb: Tensor) -> Tensor:
    wide = rgb.int()
    return ((77 * wide[..., 0] + 150 * wide[..., 1] + 29 * wide[..., 2] + 128) >> 8).to(torch.uint8)


def doubles(*shape: int) -> Tensor:
    return uniform(*shape, dtype=torch.float64)


def prices() -> list[Tensor]:
    return [uniform(1 << 26, low=low, high=high) for low, high in ((50, 150), (50, 150), (0.25, 5))]


CASES: dict[str, Callable[[], Case]] = {
    "saxpy": lambda: (lambda x, y: y.add_(x, alpha=0.5), [uniform(1 << 27), uniform(1 << 27)], 1),
    "dot": lambda: (lambda x, y: (x * y).sum(), [uniform(1 << 27), uniform(1 << 27)], 1),
    "transpose": lambda: (lambda a: a.t().contiguous(), [uniform(16000, 12000)], 1),
    "blackscholes": lambda: (blackscholes, prices(), 1),
    "smallmm5": lambda: (smallmm, [doubles((1 << 25) // 25, 5, 5) for _ in "ab"], 1),
    "smallmm8": lambda: (smallmm, [doubles((1 << 25) // 64, 8, 8) for _ in "ab"], 1),
    "magicfilter": lambda: (magicfilter, [doubles(16), doubles(132 * 130 * 30, 124)], 1),
    "nbody": lambda: (nbody, [uniform(3, 1 << 17), uniform(1 << 17)], 1),
    "jacobi": lambda: (jacobi, [uniform(5), uniform(16384, 16384)], 48),
    "heat3d": lambda: (heat3d, [doubles(512, 512, 512)], 24),
    "blur": lambda: (blur, [uniform(5, 5), uniform(10000, 12003)], 1),
    "luma": lambda: (luma, [uniform(8640, 15361, 3, high=256).to(torch.uint8)], 1),
    "paths": lambda: (lambda d: (d[:, :, None] + d[None, :, :]).amin(1), [uniform(4000, 4000)], 1),
    "softmax": lambda: (lambda x: torch.softmax(x, 1), [uniform(65536, 2048)], 1),
}


def race(name: str, all_compiled: Any, turn: Any) -> None:
    try:
        function, arguments, calls = CASES[name]()
        compiled = torch.compile(function, dynamic=False)
        compiled(*arguments)
        torch.cuda.synchronize()
    finally:
        all_compiled.wait()
    with turn:
        milliseconds = calls * do_bench(lambda: compiled(*arguments), return_mode="median")
        print(f"{name:13} {'torch.compile':16} {milliseconds:9.4f} ms", flush=True)


def main() -> int:
    names = sys.argv[1:] or list(CASES)
    all_compiled, turn = multiprocessing.Barrier(len(names)), multiprocessing.Lock()
    workers = [multiprocessing.Process(target=race, args=(name, all_compiled, turn)) for name in names]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    return any(worker.exitcode for worker in workers)


if __name__ == "__main__":
    sys.exit(main())
