"""Run by cuda.sh. What is refused before a launch needs no GPU; the rest needs PyTorch and one."""
import importlib.util
import sys
from types import SimpleNamespace
from unittest import mock

import numpy as np

import kernels_cuda as kernels
from refusals import refused


def described(address, shape, typestr="<f4", is_read_only=False, **others):
    interface = dict(version=3, data=(address, is_read_only), shape=shape, typestr=typestr, **others)
    return SimpleNamespace(__cuda_array_interface__=interface)


def refusals():
    x, y = described(4096, (8,)), described(8192, (8,))
    refused(TypeError, "x must be an array on the GPU", kernels.axpy, 1, np.ones(8, np.float32), y)
    refused(TypeError, "dtype float32, not float64", kernels.axpy, 1, described(4096, (8,), "<f8"), y)
    refused(ValueError, "y must have the shape (8,), not (7,)", kernels.axpy, 1, x, described(8192, (7,)))
    refused(ValueError, "x must be contiguous", kernels.axpy, 1, described(4096, (8,), strides=(8,)), y)
    refused(ValueError, "y is read-only", kernels.axpy, 1, x, described(8192, (8,), is_read_only=True))
    refused(ValueError, "different streams", kernels.axpy, 1, *[described(64 * k, (8,), stream=k) for k in (1, 2)])
    refused(ValueError, "Fortran order", kernels.number, described(4096, (6, 5), "<i4"))
    refused(ValueError, "axpy: x and y overlap", kernels.axpy, 1, x, described(4100, (8,)))
    refused(ValueError, "n % 4 == 0 does not hold", kernels.promised, described(4096, (7,)))


def arguments_passed():
    """What reaches the library, with a stand-in for PyTorch whose current stream is 77."""
    class Tensor(SimpleNamespace):
        pass

    def passed(name, *arguments, **options):
        gate, = [key for key in vars(kernels) if key.startswith(f"_kg_python_{name}_")]
        with mock.patch.object(kernels, gate, return_value=None) as call, mock.patch.dict(sys.modules, torch=torch):
            getattr(kernels, name)(*arguments, **options)
        return call.call_args.args
    torch = SimpleNamespace(Tensor=Tensor, cuda=SimpleNamespace(current_stream=lambda: SimpleNamespace(cuda_stream=77)))
    x, y = described(4096, (8,)), described(8192, (8,))
    assert passed("axpy", 2, x, y) == (8, 2, 4096, 8192, 1)
    assert passed("axpy", 2, x, described(8192, (8,), stream=55))[-1] == 55
    assert passed("axpy", 2, x, Tensor(**vars(y)))[-1] == 77
    assert passed("axpy", 2, x, Tensor(**vars(y)), stream=SimpleNamespace(ptr=99))[-1] == 99
    assert passed("number", described(64, (2, 3), "<i4", strides=(4, 24))) == (2, 3, 6, 64, 1)
    halves = described(64, (4,), "<V2"), described(128, (4,), "<f2"), described(256, (1,), "<V2")
    assert passed("scale", 1, 1, True, *halves) == (4, 0x3C00, 0x3F80, True, 64, 128, 256, 1)


def launches(torch):
    x, y = torch.arange(1000.0, device="cuda"), torch.ones(1000, device="cuda")
    kernels.axpy(2, x, y)
    kernels.axpy(2, x[:0], y[:0])
    assert torch.equal(y, 1 + 2 * x)
    total = torch.empty((), dtype=torch.float64, device="cuda")
    kernels.sum(x.double(), total)
    assert total.item() == 499500
    whole = torch.full((5, 6), -1, dtype=torch.int32, device="cuda").T
    kernels.number(whole[1:3, 2:5])
    assert whole[1:3, 2:5].tolist() == [[0, 1, 2], [10, 11, 12]] and (whole == -1).sum() == 24
    halves, twice = torch.empty(4, dtype=torch.float16, device="cuda"), x.new_empty(1, dtype=torch.bfloat16)
    kernels.scale(3, 0.75, True, x[:4].bfloat16(), halves, twice)
    assert halves.tolist() == [0, 3, 6, 9] and twice.item() == 1.5
    refused(TypeError, "on the GPU", kernels.axpy, 1, x.cpu(), y)
    refused(ValueError, "overlap", kernels.axpy, 1, x[:8], x[4:12])
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**8)  # a launch on any other stream would overtake the fill
        x.fill_(5)
        y.zero_()
        kernels.axpy(2, x, y)
        assert (y == 10).all()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        kernels.axpy(1, x, y)
    graph.replay()
    kernels.axpy(1, x, y, stream=torch.cuda.current_stream())
    assert (y == 20).all()
    print("launched on", torch.cuda.get_device_name(), "with PyTorch", torch.__version__)


refusals()
arguments_passed()
if importlib.util.find_spec("torch") and importlib.import_module("torch").cuda.is_available():
    launches(importlib.import_module("torch"))
else:
    print("Nothing was launched: that needs PyTorch and a GPU.")
