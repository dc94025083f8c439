TESTS += tests/schedule/results.sh tests/schedule/explain.py
EXTRA_DIST += tests/schedule/results.sh tests/schedule/explain.py tests/schedule/directives.kdl tests/schedule/shapes.kdl
