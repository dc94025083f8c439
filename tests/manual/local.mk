TESTS += tests/manual/examples.py tests/manual/references.py tests/manual/tools.sh
