EXTRA_DIST += bench/tune
