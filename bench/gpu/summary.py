#!/usr/bin/env python3
"""Turns what race.sh and peers.py print into the table and the means of docs/performance.md."""
import argparse
import fileinput
from collections import defaultdict
from statistics import geometric_mean

DOUBLES = {"smallmm5", "smallmm8", "magicfilter", "heat3d", "gram", "lennard_jones"}
LIBRARIES = ("cuBLAS", "cuSPARSE", "CUB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peak", type=float, required=True, help="the card's GFLOP/s in f32; half of it is for f64")
    parser.add_argument("logs", nargs="*")
    options = parser.parse_args()
    times: dict[str, dict[str, float]] = defaultdict(dict)
    rates: dict[str, tuple[float, float]] = {}  # GB/s and GFLOP/s of the generated CUDA
    for words in map(str.split, fileinput.input(options.logs)):
        if words[3:4] == ["ms"] and words[-1] != "WRONG":
            times[words[0]][words[1]] = float(words[2])
            if words[1] in ("cuda", "cudaMemcpy"):
                rates[words[0]] = float(words[4]), float(words[6])
    bandwidth, _ = rates.pop("copy")
    del rates["launch"]

    print("| kernel | ms | of copy | of peak | plain CUDA | library | torch.compile | OpenCL |\n|" + "---|" * 8)
    over_plain, with_room, opencl = {}, [], []
    for kernel, (bytes_rate, flops_rate) in rates.items():
        ours = times[kernel]["cuda"]
        ratio = {name: time / ours for name, time in times[kernel].items()}
        shares = bytes_rate / bandwidth, flops_rate / options.peak * (2 if kernel in DOUBLES else 1)
        over_plain[kernel] = ratio["plain"]
        opencl.append(1 / ratio["opencl"])
        has_room = max(shares) / ratio["plain"] < 0.5
        if has_room:
            with_room.append(ratio["plain"])
        cells = [kernel, f"{ours:.3g}", *(f"{share:.0%}" if share >= 0.2 else "" for share in shares),
                 f"{ratio['plain']:.2f}" + "†" * has_room,
                 "".join(f"{ratio[name]:.2f} {name}" for name in LIBRARIES if name in ratio),
                 f"{ratio['torch.compile']:.2f}" if "torch.compile" in ratio else "", f"{opencl[-1]:.2f}"]
        print("| " + " | ".join(cells) + " |")
    worst = min(over_plain, key=over_plain.__getitem__)
    print(f"\ncopy: {bandwidth:.0f} GB/s")
    print(f"† plain CUDA is under half of its roofline: {geometric_mean(with_room):.2f} over {len(with_room)} kernels")
    print(f"the least over plain CUDA: {over_plain[worst]:.2f}, {worst}")
    print(f"OpenCL over CUDA: {geometric_mean(opencl):.2f}")
    print(f"the launcher adds {(times['launch']['cuda'] - times['launch']['plain']) * 1e3:.1f} microseconds")


if __name__ == "__main__":
    main()
