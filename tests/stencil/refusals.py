"""A loop that cannot be tiled in time, or a kernel that cannot be divided among ranks, is told why."""

import os
import subprocess
import tempfile

SWEEP = "forall i in 1..n - 1 { next a[i] = a[i - 1] + a[i + 1]; }"
NOT_TILED = {
    "repeat s { forall i in 0..n { next a[i] = a[mod(i + 1, n)]; } }": "is not its index plus a constant",
    "repeat s { forall i in 0..n - 40 { next a[i] = a[i + 40]; } }": "more than 32 points away",
    "repeat s { " + SWEEP + " for i in 1..n { a[i] += a[i - 1]; } }": "is not a forall",
    "repeat s { " + SWEEP + " if a[0] > 1 { break; } }": "a step may end early",
    "repeat s { let first = a[0]; forall i in 1..n { next a[i] = a[i - 1] + first; } }": "needs a whole step",
    "var sum: f32; repeat s { forall i in 1..n { next a[i] = a[i - 1]; sum += a[i]; } }": "into 'sum'",
}
NOT_DIVIDED = NOT_TILED | {
    "a[0] = 1; repeat s { " + SWEEP + " }": "'a' is written before the loop over time",
    "let first = a[0]; repeat s { forall i in 1..n { next a[i] = a[i - 1] + first; } }": "'a' is used before",
    "repeat counts[0] { " + SWEEP + " }": "the number of steps depends on more than by-value parameters",
    "repeat s { forall j in 1..n, i in 0..n { next b[j, i] = b[j - 1, i]; } }": "'b' has a stride",
}


def kgenc(body, *arguments, result=""):
    with tempfile.NamedTemporaryFile("w", suffix=".kdl") as file:
        file.write("kernel f(n: i64, s: i64, in counts: i64[1], inout a: f32[n], inout b: f32[n, n] stride(n + 1))"
                   f" {result} {{ {body} }}")
        file.flush()
        done = subprocess.run([os.environ["KGENC"], *arguments, file.name], text=True, capture_output=True)
    return done.returncode, done.stdout + done.stderr


def expect(outcome, status, *texts):
    assert outcome[0] == status and all(text in outcome[1] for text in texts), (outcome, texts)


expect(kgenc("repeat s { " + SWEEP + " }", "explain", "--isa=scalar"), 0, "timetile", "steps in one pass over memory")
for body, reason in NOT_TILED.items():
    expect(kgenc(body, "explain", "--isa=scalar"), 0, "is not tiled in time", reason)
for body, reason in NOT_DIVIDED.items():
    expect(kgenc(body, "--mpi", "-o-"), 1, "'f' cannot be spread over MPI ranks", reason)
expect(kgenc(SWEEP + " return 1;", "--mpi", "-o-", result="-> i32"), 1, "it returns a value")
expect(kgenc(SWEEP, "--mpi", "-tfortran", "-o-"), 2, "--mpi is for the target c")
