# shellcheck shell=bash
# Sourced by the tests that start MPI ranks, which may be more than the cores, and may run in a container as root.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
for program in mpicc mpirun; do
    command -v "$program" >/dev/null || skip "$program is not installed"
done
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_mpi_yield_when_idle=1 OMP_WAIT_POLICY=passive
