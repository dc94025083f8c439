/* The Fortran back end: one module of bind(C) procedures, made from the same lowered loops as the C. */
#pragma once

#include "emit/generate.h"
#include "emit/names.h"

Emitter emit_fortran;

/* Gives the name under which each entry is declared in `inner_module`, or none after an error. Sets that key and those
 * of fortran/renames.f90, which gives the entries their own names. */
StringList fortran_name_entries(Generation *generation, const char *module_ending, const char *entry_ending,
                                Names *names, Fields *fields);
