/* A job: one command line of kgen-run or of a program from `kgenc build --exe`. `kgenc run` passes its own on. */
#pragma once

#include "support.h"

typedef struct {
    KgenWords operands, folders, kernels, cases, variants, settings, probes;
    KgenDeviceChoice choice;
    const char *pin, *output, *label, *plot, *format, *peaks;
    const char *tag; /* in a batch */
    int64_t repeat, threads, seed;
    double max_seconds, timeout, preheat, preheat_limit;
    bool is_cold, is_json, is_roofline, is_debug, is_batch, wants_help;
} KgenJob;

typedef enum {
    KGEN_TAKES_NOTHING,
    KGEN_TAKES_TEXT,
    KGEN_TAKES_CHOICE, /* one of those in `argument` */
    KGEN_TAKES_TEXTS,  /* may be repeated */
    KGEN_TAKES_ITEMS,  /* may be repeated, or list several with commas */
    KGEN_TAKES_COUNT,
    KGEN_TAKES_INTEGER,
    KGEN_TAKES_AMOUNT
} KgenOptionKind;

typedef struct {
    const char *name;
    char letter;
    bool is_for_modules; /* so `kgenc run` lacks it, or has its own */
    KgenOptionKind kind;
    size_t offset; /* in KgenJob */
    const char *argument, *help;
} KgenJobOption;

/* The last has no name. */
extern const KgenJobOption kgen_job_options[];

/* `words` begins with the program's name, and must outlive the job. Free the job even if this fails. */
bool kgen_job_parse(const KgenWords *words, KgenJob *job, KgenError *error);
void kgen_job_free(KgenJob *job);
void kgen_job_print_options(void);

/* All of kgen-run. With `built_in`, jobs name no module. Gives the exit status. */
int kgen_runner_main(int argc, char **argv, const KgenModule *built_in);
