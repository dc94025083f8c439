TUNE_TESTS = tests/tune/searching.py tests/tune/applying.py tests/tune/replaying.py
TESTS += $(TUNE_TESTS)
