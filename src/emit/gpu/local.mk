libcompiler_a_SOURCES += src/emit/gpu/device.c src/emit/gpu/emit_gpu.c src/emit/gpu/emit_gpu.h src/emit/gpu/file.h \
    src/emit/gpu/launcher.c src/emit/documentation.c src/emit/documentation.h
