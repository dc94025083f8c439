"""calls.py build KGENC FOLDER [cuda], then calls.py time FOLDER: what a call on 16 floats costs from each language."""
import ctypes
import importlib
import subprocess
import sys
import timeit
from pathlib import Path
from typing import Any, Callable

import numpy as np

HERE = Path(__file__).resolve().parent
F2PY_SOURCE = """
subroutine axpy(n, a, x, y)
  integer(8), intent(in) :: n
  real, intent(in) :: a, x(n)
  real, intent(inout) :: y(n)
  y = y + a * x
end subroutine
"""


def build(kgenc: str, folder: Path, is_cuda: bool) -> None:
    def run(*command: Any) -> None:
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    folder.mkdir(exist_ok=True)
    if is_cuda:
        run(kgenc, HERE / "axpy.kdl", "-t", "cuda", "--bind", "python")
        run("nvcc", "-O2", "-arch=sm_90", "-shared", "-Xcompiler", "-fPIC", "axpy.cu", "-o", "libaxpy_cuda.so")
        return
    run(kgenc, HERE / "axpy.kdl", "--bind", "fortran,python")
    run("cc", "-O2", "-fPIC", "-c", "axpy.c")
    run("cc", "-shared", "axpy.o", "-o", "libaxpy.so")
    run("cc", "-O2", HERE / "caller.c", "axpy.o", "-o", "from_c")
    run("gfortran", "-O2", "axpy_c.f90", HERE / "caller.f90", "axpy.o", "-o", "from_fortran")
    (folder / "plain.f90").write_text(F2PY_SOURCE)
    run(sys.executable, "-m", "numpy.f2py", "--quiet", "-c", "plain.f90", "-m", "by_f2py")


def report(name: str, call: Callable[[], Any], wait: Callable[[], Any] = lambda: None) -> None:
    least = min(timeit.repeat(call, setup=wait, number=500, repeat=200)) / 500
    print(f"{name:32}{least * 1e9:10.0f} ns")


def time_cpu(folder: Path) -> None:
    for name, program in ("C", "from_c"), ("Fortran, --bind fortran", "from_fortran"):
        print(f"{name:32}{float(subprocess.check_output([folder / program])):10.1f} ns")
    x, y = np.zeros(16, np.float32), np.zeros(16, np.float32)
    bound, by_f2py = importlib.import_module("axpy").axpy, importlib.import_module("by_f2py").axpy
    by_hand = ctypes.CDLL(str(folder / "libaxpy.so")).axpy
    array = np.ctypeslib.ndpointer(np.float32, 1, flags="C_CONTIGUOUS")
    by_hand.argtypes, by_hand.restype = [ctypes.c_int64, ctypes.c_float, array, array], None
    report("Python, --bind python", lambda: bound(0.5, x, y))
    report("Python, ctypes with ndpointer", lambda: by_hand(16, 0.5, x, y))
    report("Python, f2py", lambda: by_f2py(0.5, x, y))
    report("NumPy, y += a * x", lambda: np.add(y, 0.5 * x, out=y))


def time_cuda() -> None:
    torch, bound = importlib.import_module("torch"), importlib.import_module("axpy_cuda").axpy
    x, y = torch.zeros(16, device="cuda"), torch.zeros(16, device="cuda")
    report("Python, --bind python", lambda: bound(0.5, x, y), torch.cuda.synchronize)
    report("PyTorch, y.add_(x, alpha=a)", lambda: y.add_(x, alpha=0.5), torch.cuda.synchronize)
    direct = ctypes.CDLL(str(Path(sys.argv[2], "libaxpy_cuda.so").resolve())).axpy_cuda
    direct.argtypes = [ctypes.c_int64, ctypes.c_float, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p]
    report("ctypes, nothing checked", lambda: direct(16, 0.5, x.data_ptr(), y.data_ptr(), None), torch.cuda.synchronize)


if sys.argv[1:2] == ["build"] and len(sys.argv) in (4, 5):
    build(str(Path(sys.argv[2]).resolve()), Path(sys.argv[3]), sys.argv[4:] == ["cuda"])
elif sys.argv[1:2] == ["time"] and len(sys.argv) == 3:
    sys.path.insert(0, sys.argv[2])
    if Path(sys.argv[2], "axpy_cuda.py").exists():
        time_cuda()
    else:
        time_cpu(Path(sys.argv[2]).resolve())
else:
    sys.exit(__doc__)
