TESTS += tests/schedule/results.sh tests/schedule/explain.py
