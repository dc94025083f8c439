# `make` builds a caller in C, and `make demo-fortran` one in Fortran.
include $(shell kgenc --print-datadir)/kgenc.mk
CFLAGS = -O2
LDLIBS = -lm
amplify_KGENCFLAGS = --bind fortran

demo: main.o amplify.o
	$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@
main.o: amplify.h

demo-fortran: main.f90.o amplify_c.f90.o amplify.o
	$(FC) $(LDFLAGS) $^ $(LDLIBS) -o $@
main.f90.o: amplify_c.f90.o

clean: kgenc-clean
	$(RM) demo demo-fortran *.o *.mod
.PHONY: clean
