/* What the front end refuses, so that no input can exhaust the stack, the memory or the user's patience.
 * docs/language.md lists these. */
#pragma once

enum {
    MAX_SOURCE_BYTES = 8 << 20, /* of a file and its imports together */
    MAX_IMPORT_DEPTH = 64,
    MAX_NAME_LENGTH = 255,
    MAX_NESTING = 2000, /* of operators, blocks and calls together, after inlining */
    MAX_BLOCK_DEPTH = 200,
    MAX_LOOP_DEPTH = 32,
    MAX_LOOPS = 1024, /* of one kernel, after inlining and unrolling */
    MAX_CALL_DEPTH = 64,
    MAX_EXPANSION = 1000000, /* operations that inlining, unrolling or the copying of structs make */
    MAX_UNROLLED = 65536,    /* statements that unrolling makes of one kernel */
    MAX_TABLE_ELEMENTS = 262144,
    MAX_STRUCT_VALUES = 1024,
    MAX_PATTERNS = 1000, /* of one `match` */
    MAX_RETURNS = 200,   /* of one function */
    MAX_CHOICES = 4096,  /* of one `param` */
    MAX_USER_LANES = 64,
    MAX_ALIGNMENT = 4096
};
