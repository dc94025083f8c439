"""What the front end's tests share: where things are, and running a kernel that takes no arguments."""
import ctypes
import os
import re
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOP = HERE.parent.parent
DUMP_IR = str(Path(os.environ["top_builddir"]) / "tests/front/dump_ir")
KGENC = os.environ["KGENC"]

C_TYPES = {
    "bool": ctypes.c_bool, "f32": ctypes.c_float, "f64": ctypes.c_double,
    "i8": ctypes.c_int8, "i16": ctypes.c_int16, "i32": ctypes.c_int32, "i64": ctypes.c_int64,
    "u8": ctypes.c_uint8, "u16": ctypes.c_uint16, "u32": ctypes.c_uint32, "u64": ctypes.c_uint64,
}
EXPECTATION = re.compile(r"^kernel (\w+)\(\) -> (\w+) (?:(?!^kernel ).)*?// returns (\S+)", re.MULTILINE | re.DOTALL)


def load(path, *options):
    """Compiles a KDL file to C, and that to a library."""
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([KGENC, path, "--prefix=k_", "-o", f"{scratch}/k.c", *options], check=True)
        subprocess.run(["cc", "-shared", "-fPIC", "k.c", "-o", "k.so", "-lm"], cwd=scratch, check=True)
        return ctypes.CDLL(f"{scratch}/k.so")


def wrong_results(path):
    """Runs each kernel that is followed by `// returns VALUE`."""
    expectations = EXPECTATION.findall(path.read_text())
    assert len(expectations) == path.read_text().count("// returns") > 0, path
    library = load(path, "--isa=scalar")
    wrong = []
    for name, result_type, text in expectations:
        kernel = getattr(library, "k_" + name)
        kernel.restype = C_TYPES[result_type]
        if kernel() != (float(text) if result_type[0] == "f" else int(text)):
            wrong.append(f"{path.name}: {name} returns {kernel()}, not {text}")
    return wrong
