EXTRA_DIST += bench/fortran/plain.f90 bench/fortran/race_fortran.py
