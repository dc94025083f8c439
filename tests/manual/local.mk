TESTS += tests/manual/examples.py tests/manual/pages.sh tests/manual/references.py tests/manual/tools.sh
