#!/bin/bash
# The runtime on a real NVIDIA GPU: CUDA, OpenCL and NVML. By hand: KGENC=/path/to/kgenc tests/runtime/on-gpu.sh [--ncu]
# With --ncu it also sets the times against those of NVIDIA's profiler.
top_srcdir=${top_srcdir:-$(cd "$(dirname "$0")/../.." && pwd)}
# shellcheck source=tests/lib.sh
. "$top_srcdir/tests/lib.sh"
runner=$(dirname "$KGENC")/kgen-run
python=${PYTHON:-python3}
"$runner" query device -t cuda >about 2>&1 || skip "$(cat about)"
command -v nvcc >/dev/null || skip "nvcc is not installed"
cat about

targets=c,cuda
if "$runner" list devices -t opencl --vendor nvidia; then targets+=,opencl; fi

"$KGENC" run "$top_srcdir/tests/runtime/kernels.kdl" -k grow,inputs -t $targets --vendor nvidia --isa scalar \
    --peaks no -o out --json >small.json
"$KGENC" run "$top_srcdir/examples/saxpy.kdl" --case memory -t "${targets#c,}" --vendor nvidia \
    --probe energy,temperature --json >large.json
"$python" - <<'END'
import glob, json
import numpy as np

compared = 0
for path in glob.glob("out/*-c-scalar.*.npy"):
    for other in glob.glob(path.replace("-c-scalar", "-cuda")) + glob.glob(path.replace("-c-scalar", "-opencl")):
        np.testing.assert_allclose(np.load(other), np.load(path), rtol=1e-6, err_msg=other)
        compared += 1
assert compared >= 8, compared
rows = json.load(open("large.json"))
for row in rows:
    print({key: row[key] for key in "target seconds gbps peak_gbps peak_gflops upload_seconds probes unavailable".split()})
for row in rows:
    assert 10 < row["probes"]["energy:gpu:watts"] < 2000 and 0 < row["probes"]["temperature:gpu"] < 120
    assert 0.2 < row["share_of_bandwidth"] < 1.2 and 0 < row["share_of_peak"] < 1
END

"$KGENC" build "$top_srcdir/tests/runtime/kernels.kdl" -k hazard -t cuda
printf '%s\n' "before" "fault at=1<<44" "after --cold" >requests
expect_status 1 "$runner" kernels --stdin --peaks no <requests
for answer in "before: ok" "fault: failed" "after: ok"; do expect_text stdout "$answer"; done
cat stderr

# The first four candidates: right, right, idle, and one that loses the context. The race comes after that.
"$KGENC" tune "$top_srcdir/tests/tune/hazards.kdl" -t cuda --strategy exhaustive --budget 4 --set n=1024 >table
cat table
for answer in "1 wrong, such as MODE=2" "1 crashed, such as MODE=3"; do expect_text table "$answer"; done
expect_text hazards.tuned.yaml "MODE: 1"

if [ "${1:-}" = --ncu ]; then "$python" "$top_srcdir/bench/runtime/harness.py" "$KGENC" gpu; fi
echo "the runtime works on this GPU"
