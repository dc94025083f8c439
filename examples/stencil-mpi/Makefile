# make && mpirun -n 4 ./stencil -n 2000 1000 -i 50 -d 2 2 --validate
KGENC ?= kgenc
KGENCFLAGS ?=
MPICC ?= mpicc
CFLAGS ?= -O2 -Wall -Wextra
here := $(dir $(lastword $(MAKEFILE_LIST)))

stencil: $(here)main.c jacobi.c
	$(MPICC) $(CFLAGS) -I. $^ -o $@ -lm

jacobi.c: $(here)../jacobi.kdl
	$(KGENC) --mpi $(KGENCFLAGS) $< -o $@

clean:
	rm -f stencil jacobi.c jacobi.h

.PHONY: clean
