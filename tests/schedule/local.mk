TESTS += tests/schedule/further.sh tests/schedule/results.sh tests/schedule/explain.py
