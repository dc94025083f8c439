EXTRA_DIST += bench/gpu/harness.cuh bench/gpu/others.kdl bench/gpu/peers.py bench/gpu/plain.cuh \
    bench/gpu/race.cu bench/gpu/race.sh
