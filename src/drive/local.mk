libcompiler_a_SOURCES += src/drive/driver.h src/drive/isolate.h src/drive/module.h src/drive/settings.h
