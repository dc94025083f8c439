/* `kgenc tune`: searches the params and the scheduler's choices of each kernel for the best that is right. */
#pragma once

#include "drive/driver.h"
#include "emit/generate.h"
#include "tune/search.h"

typedef struct {
    GenerateOptions generate;
    Strategy strategy;
    uint64_t seed;
    int budget;     /* of evaluations, for each kernel and target, over all shards; 0 for any number */
    double seconds; /* likewise, but for each shard */
    const char *objective;
    StringList labels, settings; /* of --case and --set */
    StringList flag_choices;
    const char *pin;
    int threads;
    double timeout; /* for one step of a candidate; 0 to go by the default's time */
    const char *output;
    int shard, shard_count;
    const char *launch; /* under mpirun, what tells this launch from others; else NULL */
    bool is_merge, restarts;
} TuneRequest;

#define FLAGS_PARAMETER "compiler flags"

/* A finalist, by the medians of its race. */
typedef struct {
    Point point;
    DefinitionList values; /* as -D would set them */
    const char *flags;
    double cost, gain; /* the default's cost over its own */
    int wins, rounds;  /* against the default */
    const char *fault; /* why it may not win, or NULL */
} Finalist;

typedef struct {
    const char *kernel, *target, *isa, *device; /* "" where they do not apply */
    const char *objective, *unit;
    SearchSpace space;
    Search search;
    int resumed_count;
    LIST(Finalist) finalists; /* the best first, the default among them; none for a replay or a shard */
    Point best;
    double best_cost, usual_cost; /* the latter is NaN if there is no default */
} TuneReport;

typedef LIST(TuneReport *) TuneReportList;

/* Tunes every kernel for the target of the request, and adds to its output file. False after reporting an error. */
bool tune_run(Driver *driver, const TuneRequest *request, TuneReportList *reports);
/* Searches a cache file of Kernel Tuner, which may be gzipped or cut short. NULL after reporting an error. */
TuneReport *tune_replay(Context *context, const TuneRequest *request, const char *path);

/* report.c. Those that write a file report their errors. */
void tune_print_table(FILE *stream, const TuneReport *tuned);
void tune_print_json(FILE *stream, TuneReportList reports);
bool tune_write_t4(Context *context, const char *path, TuneReportList reports);
bool tune_write_plot(Context *context, const char *path, TuneReportList reports);
const char *tune_cost_text(const TuneReport *tuned, double cost);
/* The default's cost over the best one's: in the race, if there was one. NaN if there is no default. */
double tune_gain(const TuneReport *tuned);
