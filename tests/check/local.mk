CHECK_TESTS = tests/check/faults.py tests/check/wrong_code.py tests/check/recording.py tests/check/launcher.sh \
    tests/check/suite.py tests/check/pitfalls.py tests/check/ulp.py tests/check/huge.sh tests/check/races.py \
    tests/check/cross.py
TESTS += $(CHECK_TESTS)
