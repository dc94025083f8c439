EXTRA_DIST += tests/gpu/language.kdl tests/gpu/schedules.kdl
