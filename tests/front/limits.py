"""At each limit a program is accepted. Past it, it gets one located message, within a cap on time and memory."""
import re
import resource
import subprocess
import tempfile
from pathlib import Path

from cases import DUMP_IR, KGENC

MIB = 1 << 20


def kernel(body, items=""):
    return f"{items}\nkernel k(n: i64, inout y: i64) {{\n{body}\n}}\n"


def each(form, count):
    return "".join(form.format(i=i, next=i + 1) for i in range(count))


def doubling(depth):
    functions = each("fn g{i}(inout y: i64) {{ g{next}(y); g{next}(y); }}\n", depth)
    return kernel("g0(y);", functions + f"fn g{depth}(inout y: i64) {{ y += 1; }}")


def call_chain(depth):
    functions = each("fn g{i}() -> i64 {{ return g{next}(); }}\n", depth - 1)
    return kernel("y = g0();", functions + f"fn g{depth - 1}() -> i64 {{ return 1; }}")


# The text for a size, a size that is accepted, sizes that are not, and the message.
CASES = [
    (lambda n: "//" + "x" * (n - 2), 8 * MIB, [8 * MIB + 1], "larger than the limit of 8 MiB"),
    (lambda n: kernel(f"let {'x' * n} = 1;"), 255, [256], "longer than the limit of 255"),
    (lambda n: kernel("y = n" + " + n" * n + ";"), 1990, [2000, 200000], "limit of 2000 levels"),
    (lambda n: kernel("y = " + "-(" * n + "n" + ")" * n + ";"), 1990, [2000, 200000], "limit of 2000 levels"),
    (lambda n: kernel("if n == 0 { }" + " else if n == 1 { y = 1; }" * n), 1990, [2000, 20000], "limit of 2000 levels"),
    (lambda n: each("const C{i} = C{next};\n", n) + f"const C{n} = 1;", 1990, [2001, 20000], "levels of nesting"),
    (lambda n: kernel("if n > 0 {" * n + "}" * n), 199, [200], "nested blocks"),
    (lambda n: kernel(each("for j{i} in 0..n {{", n) + "}" * n), 32, [33], "nested loops"),
    (lambda n: kernel("forall " + each("j{i} in 0..n, ", n - 1) + "i in 0..n { }"), 32, [33, 50000], "nested loops"),
    (call_chain, 64, [65, 5000], "nested calls"),
    (doubling, 14, [20, 60], "operations after inlining"),
    (lambda n: kernel(f"for i in 0..{n} unroll {{ y += i; }}"), 65536, [65537, 1 << 29], "statements after unrolling"),
    (lambda n: kernel(f"for i in 0..{n} unroll {{ y = i{' + n' * 1000}; }}"), 400, [500], "operations after unrolling"),
    (lambda n: kernel("for i in 0..n unroll(8) {" * n + "}" * n), 4, [30], "loops in one kernel"),
    (lambda n: kernel("for i in 0..n { y += i; }" * n), 1024, [1025, 50000], "loops in one kernel"),
    (lambda n: kernel("y = T[n];", f"const T: u8[{n}] = [{'1,' * n}];"), 262144, [262145], "elements in one table"),
    (lambda n: "const T0 = 1;" + each("const T{next} = [" + "T{i}," * 8 + "];", n), 6, [7], "elements in one table"),
    (lambda n: f"struct S {{ a: f32[{n}] }}", 1024, [1025], "values in one struct"),
    (lambda n: "struct S0 { a: i8 }" + each("struct S{next} {{ a: S{i} }}", n), 200, [201], "nested structs"),
    (lambda n: kernel("match n {" + each("{i} => {{ y = {i}; }}", n) + "}"), 1000, [1001, 50000], "patterns in one"),
    (lambda n: kernel(each("if n == {i} {{ return; }} y += 1;", n)), 200, [201, 50000], "returns in one function"),
    (lambda n: kernel("forall i in 0..n {" + "if i == n { continue; }" * n + "}"), 200, [201], "uses of 'continue'"),
    (lambda n: f"extern fn f({each('a{i}: f32,', n)}) -> f32;", 32, [33], "parameters of an 'extern fn'"),
    (lambda n: kernel(f"var a: i8[{n}]; var b = a;"), 1024, [1025], "can be copied whole"),
    (lambda n: f"param P in 0..{n};", 4096, [4097, 1 << 60], "choices for one 'param'"),
]

# Long programs with nothing deep in them. Were the cost quadratic, they would pass the cap many times over.
LONG = [
    kernel("var x0 = n;" + each("let x{next} = x{i} + 1;", 50000) + "y = x50000;"),
    kernel("forall i in 0..n {" + each("var x{i} = i; y += x{i};", 30000) + "}"),
    each("kernel k{i}(out y: f32) {{ y = 1; }} bench k{i} {{ }}", 20000),
    "const C0 = 1;" + each("const C{next} = C{i} + 1;", 50000),
    "const V0 = f32x4(1, 2, 3, 4);" + each("const V{next} = V{i} - V{i};", 200),
    kernel("let x0 = n;" + each("let x{next} = x{i} * x{i};", 200) + "y = x200;"),
]

# The same for the whole compiler, with its options.
ARRAYS = "kernel k(n: i64, in x: f32[n], inout y: f32[n]) {{ {} }}"
BRANCHES = ARRAYS.format("forall i in 0..n { var s = x[i];" + each("if s > {i} {{ s -= x[i]; }}", 8000) + "y[i] = s; }")
LOOPS = ARRAYS.format(each("forall i in 0..n {{ y[i] += x[i] * {i}; }}", 1000))
COMPILED = [(BRANCHES, "--isa=avx2"), (LOOPS, "--target=cuda")]


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    # A sanitizer reserves terabytes of address space.
    if b"__asan_init" not in Path(DUMP_IR).read_bytes():
        resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB, 1024 * MIB))


def run(scratch, text, command=(DUMP_IR,)):
    Path(scratch, "0.kdl").write_text(text)
    done = subprocess.run([*command, "0.kdl"], cwd=scratch, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          preexec_fn=cap, text=True)
    return done.returncode, done.stderr


def expect_accepted(scratch, text, *command):
    status, messages = run(scratch, text, *command)
    assert status == 0, (text[:200], status, messages[:500])


def expect_refused(scratch, text, message):
    status, messages = run(scratch, text)
    errors = re.findall(r"^\d+\.kdl:\d+:\d+: error: (.*)", messages, re.MULTILINE)
    assert status == 1 and len(errors) == 1 and message in errors[0], (text[:200], status, messages[:500])
    assert len(messages) < 1000, messages


def main():
    with tempfile.TemporaryDirectory() as scratch:
        for text_for, accepted, refused, message in CASES:
            expect_accepted(scratch, text_for(accepted))
            for size in refused:
                expect_refused(scratch, text_for(size), message)
        for text in LONG:
            expect_accepted(scratch, text)
        for text, option in COMPILED:
            expect_accepted(scratch, text, [KGENC, option, "-o", "-"])
        for depth in range(1, 66):
            Path(scratch, f"{depth}.kdl").write_text(f'import "{depth + 1}.kdl";' if depth < 65 else "")
        expect_accepted(scratch, 'import "2.kdl";')
        expect_refused(scratch, 'import "1.kdl";', "deeper than the limit of 64 files")
        for flood in kernel(each("y = name{i};", 30000)), kernel("y = ;\n" * 30000), "kernel {\n" * 30000:
            status, messages = run(scratch, flood)
            assert status == 1 and messages.count(": error: ") == 51 and "too many errors" in messages


main()
