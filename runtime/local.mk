include_HEADERS = runtime/kgen.h
