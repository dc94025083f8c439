/* --mpi: for each kernel f, the entry point f_mpi and the helpers for its blocks. templates/mpi/ has their text. */
#pragma once

#include "emit/generate.h"
#include "emit/printer.h"
#include "stencil/blocks.h"

typedef enum { MPI_HELPER_BLOCK, MPI_HELPER_SCATTER, MPI_HELPER_GATHER, MPI_HELPER_COUNT } MpiHelper;

extern const char *const mpi_helper_verbs[MPI_HELPER_COUNT];
/* "jacobi_mpi_scatter_a" */
const char *mpi_helper_name(Arena *arena, const Entry *entry, MpiHelper helper, const Var *array);

/* Sets each entry's `division`, and gives `boxes` an entry for its box kernel. False after reporting an error. */
bool mpi_divide(Generation *generation, Names *names, Entry *boxes);
/* Sets the keys of a file that has MPI entry points. */
void mpi_describe_file(const Generation *generation, Fields *fields);
/* The printer must be at file scope. */
void mpi_describe(Printer *printer, const Entry *entry, const char *box_function, Fields *fields);
