/* `kgenc check`: runs each kernel on each target and ISA, at many sizes, and compares it with the reference. */
#pragma once

#include "drive/driver.h"
#include "emit/generate.h"

typedef struct {
    GenerateOptions generate; /* `isas` is empty for all that run here */
    StringList targets;       /* empty for all that run here */
    StringList settings;      /* of --set */
    bool may_skip_settings;   /* that none of the kernels has a parameter for */
    const char *label;        /* of the only bench block to use, or NULL */
    const char *record_folder, *against_folder;
    StringList launcher; /* the command that runs a program built for another machine; empty for none */
    RankGrid ranks;
    double limit_seconds;
    uint64_t seed;
    bool may_skip_own_sizes;             /* of the bench block, if others ran: scalar code can take minutes there */
    DefinitionList compiled_definitions; /* -D values that the compiled code gets, and the interpreter does not */
} CheckRequest;

typedef enum {
    CHECK_PASSED,
    CHECK_SKIPPED,
    CHECK_FAULT,    /* the kernel is wrong: the interpreter met an error */
    CHECK_BAD_DATA, /* of the bench block or the recorded case */
    CHECK_COMPILE_ERROR,
    CHECK_CRASH,
    CHECK_HANG,
    CHECK_MISMATCH
} CheckStatus;

/* The worst errors in one output, over all runs. */
typedef struct {
    const char *name; /* NULL for a parameter that is no output; "return" for the result */
    double absolute, relative, ulps;
    int64_t compared, undetermined; /* counts of elements */
} Deviation;

enum { CHECK_MESSAGE_BYTES = 1024 };

typedef struct {
    Location location, other; /* `other` is the earlier access of a race */
    char text[CHECK_MESSAGE_BYTES];
} CheckMessage;

/* Of one variant of one kernel, on one bench block or recorded case. */
typedef struct {
    const char *kernel, *source_name; /* with and without --prefix, --vary and --suffix */
    const char *label;
    const char *target, *isa; /* `isa` may be NULL */
    bool is_strict;           /* built with --strict-fp */
    CheckStatus status;
    CheckMessage message;
    int size_count, skipped_size_count;
    CheckMessage skipped_size; /* why the last of those was */
    int deviation_count;
    Deviation *deviations;
} Verdict;

typedef LIST(Verdict) VerdictList;

/* False after reporting an error that stopped the checks; otherwise the verdicts say how they went. */
bool check_run(Driver *driver, const CheckRequest *request, VerdictList *verdicts);
/* A table or JSON on `stream`, and the failures as errors. Gives whether something ran and nothing failed. */
bool check_report(Context *context, VerdictList verdicts, bool as_json, FILE *stream);
