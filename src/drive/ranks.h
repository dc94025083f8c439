/* --ranks: a module whose kernels run on a grid of MPI ranks. Its generated code is linked into a program for mpirun,
 * which the module starts at its first call. templates/mpi/client.c and server.c are the two ends. */
#pragma once

#include "drive/descriptor.h"

/* Why that cannot be done here, or NULL. */
const char *ranks_missing(Driver *driver);
/* Reads "2x2". Gives false unless it is one to three positive numbers. */
bool ranks_parse(const char *text, RankGrid *grid);
/* The command that starts the ranks, up to the program. */
StringList ranks_command(Driver *driver, RankGrid grid);
/* NULL after reporting a kernel that has too few axes for the grid. */
const char *ranks_server_source(Context *context, RankGrid grid, DescribedVariantList variants);
/* `server` is the name of that program, which lies beside the module. */
const char *ranks_client_source(Driver *driver, RankGrid grid, Templates *templates, const char *server);
