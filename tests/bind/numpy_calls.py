"""Run by python.sh, beside the module and the library."""
import inspect
import threading

import numpy as np

import kernels
from refusals import refused


def results():
    x, y = np.arange(37, dtype=np.float32), np.ones(37, np.float32)
    x.flags.writeable = False
    kernels.axpy(2, x, y)
    assert np.array_equal(y, 1 + 2 * x)
    kernels.axpy(y=y[:0], x=x[:0], a=np.float32(2))
    assert kernels.sum(np.arange(101.0)) == 5050
    a, b = np.arange(15.0).reshape(3, 5), np.empty((5, 3))
    kernels.transpose(a, b)
    assert np.array_equal(b, a.T)
    assert kernels.advance() == 42


def sizes():
    assert list(inspect.signature(kernels.filter).parameters) == ["x", "w", "y"]
    y = np.empty(3, np.float32)
    kernels.filter(np.float32([1, 2, 3, 4]), np.float32([10, 1]), y)
    assert y.tolist() == [12, 23, 34]
    refused(ValueError, "x must have the shape (4,), not (5,)", kernels.filter, np.ones(5, "f"), np.ones(2, "f"), y)
    assert kernels.pairs(np.zeros(7, np.int32)) == 3
    refused(ValueError, "shape", kernels.pairs, np.zeros(6, np.int32))
    halves = np.zeros(3, np.int8)
    kernels.halves(5, lambda_=-7, y=halves)
    assert halves.tolist() == [-7] * 3
    refused(ValueError, "shape (0,), not (128,)", kernels.halves, 255, 0, np.zeros(128, np.int8))  # a u8 wraps
    refused(ValueError, "n must be from", kernels.sum, np.broadcast_to(0.0, 2**31))


def blocks():
    whole = np.full((6, 5), -1, np.int32, order="F")
    kernels.number(whole[1:3, 2:5])
    assert whole[1:3, 2:5].tolist() == [[0, 1, 2], [10, 11, 12]] and (whole == -1).sum() == 24
    refused(ValueError, "Fortran order", kernels.number, np.zeros((6, 5), np.int32))
    refused(ValueError, "Fortran order", kernels.number, whole[:, ::-1])


def structs_and_halves():
    p, total = np.zeros(2, kernels.Particle), np.zeros((), kernels.Complex)
    p["alive"], p["heat"], p["charge"]["im"], p["speed"][:, 1, 0] = [True, False], 1.5, [3, 4], 8
    kernels.heat(p, total)
    assert p["x"].tolist() == [8, 0] and p["heat"].tolist() == [3, 3] and total["im"] == 7
    x, y = (np.float32([1, -2]).view(np.uint32) >> 16).astype(np.uint16), np.zeros(2, np.float16)
    assert kernels.scale(3, 0.75, True, x, y) == 1.5 and y.tolist() == [3, -6]
    refused(TypeError, "is_on must be a bool", kernels.scale, 3, 1, "no", x, y)


def arguments():
    x, y = np.ones(8, np.float32), np.ones(8, np.float32)
    fixed = np.ones(8, np.float32)
    fixed.flags.writeable = False
    refused(TypeError, "x must have the dtype float32, not float64", kernels.axpy, 1, np.ones(8), y)
    refused(TypeError, "dtype float32, not >f4", kernels.axpy, 1, x.astype(">f4"), y)
    refused(TypeError, "x must be a NumPy array, not list", kernels.axpy, 1, [1.0] * 8, y)
    refused(TypeError, "not MaskedArray", kernels.axpy, 1, np.ma.array(x), y)
    refused(TypeError, "a must be a real number", kernels.axpy, "1", x, y)
    refused(TypeError, "n must be an integer", kernels.halves, 5.0, 0, np.zeros(3, np.int8))
    refused(ValueError, "from -128 to 127, not 128", kernels.halves, 5, 128, np.zeros(3, np.int8))
    refused(ValueError, "y must have the shape (8,), not (7,)", kernels.axpy, 1, x, y[:7])
    refused(ValueError, "1 dimensions, not 2", kernels.axpy, 1, x.reshape(2, 4), y)
    refused(ValueError, "x must be contiguous", kernels.axpy, 1, x[::2], y[:4])
    refused(ValueError, "a must be contiguous, in C order", kernels.transpose, np.ones((2, 3)).T, np.ones((2, 3)))
    refused(ValueError, "y is read-only", kernels.axpy, 1, x, fixed)
    refused(ValueError, "not aligned for its dtype", kernels.axpy, 1, np.zeros(33, np.uint8)[1:].view(np.float32), y)
    assert (y == 1).all()


def promises():
    x = kernels.aligned_zeros(16, np.float32)
    refused(ValueError, "promised: n % 4 == 0 does not hold", kernels.promised, x[:7])
    refused(ValueError, "x is not aligned to 64 bytes", kernels.promised, x[4:])
    refused(ValueError, "x and y overlap", kernels.axpy, 1, x[:8], x[4:12])
    refused(MemoryError, "no memory", kernels.hungry, 2**60, 0)
    assert not x.any()
    kernels.promised(x)
    assert x.all()


def threads():
    """One thread's failures never show in another's calls."""
    outcomes = []

    def call(k):
        for _ in range(500):
            try:
                outcomes.append((k, kernels.hungry(1001, k)))
            except ValueError:
                outcomes.append((k, None))
    workers = [threading.Thread(target=call, args=[k]) for k in (-1, 500)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert len(outcomes) == 1000 and set(outcomes) == {(-1, None), (500, 1.0)}


assert '""" \\N{ {{name}}' in kernels.axpy.__doc__
for test in results, sizes, blocks, structs_and_halves, arguments, promises, threads:
    test()
