TUNE_TESTS = tests/tune/searching.py tests/tune/applying.py tests/tune/replaying.py
TESTS += $(TUNE_TESTS)
EXTRA_DIST += $(TUNE_TESTS) tests/tune/tuning.py tests/tune/hazards.kdl tests/tune/wasteful.kdl bench/tune
