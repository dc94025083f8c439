libcompiler_a_SOURCES += \
    src/drive/cache.c src/drive/cache.h \
    src/drive/descriptor.c src/drive/descriptor.h \
    src/drive/document.c src/drive/document.h \
    src/drive/driver.c src/drive/driver.h \
    src/drive/flops.c src/drive/flops.h \
    src/drive/isolate.c src/drive/isolate.h \
    src/drive/module.c src/drive/module.h \
    src/drive/nvrtc.c src/drive/nvrtc.h \
    src/drive/ranks.c src/drive/ranks.h \
    src/drive/scratch.c src/drive/scratch.h \
    src/drive/settings.c src/drive/settings.h \
    src/drive/steps.c src/drive/steps.h \
    src/drive/toolchain.c src/drive/toolchain.h

nodist_libcompiler_a_SOURCES += embedded_runtime.c
CLEANFILES += embedded_runtime.c
embedded_runtime.c: $(RUNTIME_FILES) src/emit/embed.sh
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/emit/embed.sh $(srcdir)/runtime embedded_runtime >$@.tmp && mv $@.tmp $@
libcompiler_a_SOURCES += src/drive/assembly.c src/drive/assembly.h
