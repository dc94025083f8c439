#!/bin/bash
# An expression and a table that are each too long for one statement and its 255 continuation lines.
# shellcheck source=tests/fortran/lib.sh
. "${top_srcdir:?}/tests/fortran/lib.sh"

name=a_name_with_just_as_many_characters_as_fortran_allows_in_a_name
row="(${name}[0]$(for k in $(seq 19); do printf ' + %s[%d]' $name "$k"; done))"
cat >long.kdl <<END
const T: f64[2, 1500] = [[$(seq -s ', ' -f '%.0f.0625' 1500)], [-inf, $(seq -s ', ' -f '-%.0f.5' 1499)]];
kernel long(k: i64, in $name: f64[20], out y: f64[3]) {
    y[0] = $row$(for k in $(seq 2 30); do printf ' + %d * %s' "$k" "$row"; done);
    y[1] = T[0, k];
    y[2] = T[1, k];
}
END
cat >main.f90 <<'END'
use long_kernels
double precision :: x(20) = 1, y(3)
call long(1400_8, x, y)
if (any(y /= [9300.0, 1401.0625, -1400.5])) error stop "wrong"
end
END
"$KGENC" long.kdl -t fortran --line-length 60
compile -c long.f90
gfortran main.f90 long.o -o main
./main
