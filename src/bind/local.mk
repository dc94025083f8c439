libcompiler_a_SOURCES += src/bind/bind.c src/bind/bind.h src/bind/binding.c src/bind/binding.h \
    src/bind/fortran.c src/bind/python.c src/bind/sizes.c src/bind/sizes.h
