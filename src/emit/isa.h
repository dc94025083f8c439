/* The instruction sets of the C target: one table each, in templates/isa/. */
#pragma once

#include "emit/table.h"

typedef LIST(const Table *) TableList;

/* All of them, by architecture and from the least capable up. */
StringList isa_names(Templates *templates);
/* Those that an architecture, as `uname -m` prints it, gets by default: its own, or else "scalar". */
StringList isa_names_for(Templates *templates, const char *architecture);
/* Those that this machine runs, from the least capable up, but for any that must be asked for by name. */
StringList isa_names_here(Templates *templates);
/* The tables for an --isa list, the most capable first. An empty list means all of the host's architecture, and
 * "native" the best that the host runs. Empty after an error. */
TableList isa_choose(Templates *templates, StringList wanted);
/* Whether this machine can run code for that ISA. */
bool isa_runs_here(Templates *templates, const char *name);
/* From the table's section `isa`: a C expression, for the target's architecture, that is true if the processor and
 * the operating system support it. It needs the statement isa_test_setup to have run. */
const char *isa_test(const Table *table);
const char *isa_test_setup(const Table *table);
const char *isa_name(const Table *table);
/* Those for the same architecture as `table`, from the least capable up. */
TableList isa_family(Templates *templates, const Table *table);
