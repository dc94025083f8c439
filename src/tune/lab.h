/* Where candidates for one kernel are generated, built, checked and measured. Whatever may crash or hang, the generator
 * included, runs in a child process. */
#pragma once

#include "drive/isolate.h"
#include "drive/module.h"
#include "tune/tune.h"

typedef struct {
    Driver *driver;
    const TuneRequest *request;
    GenerateOptions options; /* for this kernel and one ISA */
    SearchSpace *space;
    int flags_parameter; /* the one that chooses the compiler's flags, or -1 */
    int param_count;     /* the first so many parameters are the source's own */
    const struct Ast *ast;
    LIST(const Machine *) machines;       /* for all of which a `require` must hold */
    const char *source_hash, *usual_code; /* the latter is a hash of the default's code */
    double limit_seconds;                 /* for one step of a child; 0 until the default has been measured */
    double best_cost;
} Lab;

/* A point on its way through. */
typedef struct {
    Result result; /* OUTCOME_OK until something goes wrong */
    const char *module;
    int kernel; /* its place there */
    bool is_checked;
} Specimen;

typedef LIST(Specimen *) SpecimenList;

/* One round of work, with its own memory and files. */
typedef struct {
    Lab *lab;
    Driver driver;
    Arena *arena;
    const char *usual_module;
    double deadline; /* after which nothing more is begun; 0 for none */
} Batch;

/* Hears of each specimen as it is done. */
typedef void SpecimenSink(void *data, Specimen *specimen);

/* lab.c. Finds the space. False after reporting an error. */
bool lab_open(Lab *lab);
/* A choice of the scheduler that stands at its default is left out, so that it follows the other values. */
DefinitionList lab_values(const Lab *lab, Arena *arena, Point point);
/* The same with every choice that the scheduler then makes, and none that it does not come to. */
DefinitionList lab_all_values(const Lab *lab, Point point);
const char *lab_flags(const Lab *lab, Point point); /* "" for none */
/* The setting that they are added to. */
SettingName lab_flags_setting(const Lab *lab);
/* A context with the same options, and the values of `point` unless that is NULL, for work whose memory and messages
 * should not last. */
Context *lab_context(const Lab *lab, Point point);

/* batch.c */
Batch *batch_new(Lab *lab);
void batch_free(Batch *batch);
SpecimenList batch_specimens(Batch *batch, PointList points);
const char *batch_code_hash(const Generation *generation, const char *flags);
/* Sets each `code`, or else the outcome. */
void batch_identify(Batch *batch, SpecimenList specimens);
/* Sets each `module`, or else the outcome. False, after reporting an error, if the default cannot be built. */
bool batch_build(Batch *batch, SpecimenList specimens, int group_size);

/* What a child does, and what it answers. */
typedef struct {
    Outcome outcome;
    double cost;
    char code[KGEN_NAME_BYTES], message[1024];
    bool ends_child; /* which may be damaged */
} Finding;

typedef struct {
    /* Once in each child; may be NULL. */
    bool (*prepare)(void *data, FILE *heartbeat, KgenError *error);
    void (*examine)(void *data, const Specimen *specimen, Finding *finding);
    void *data;
    Outcome outcome_of_death;
    double limit_seconds;
} Examiner;

/* Examines each specimen that has not failed, in order, starting a new child whenever one dies. `sink` may be NULL.
 * False after reporting that a child could not prepare. */
bool batch_examine(Batch *batch, SpecimenList specimens, const Examiner *examiner, SpecimenSink *sink, void *data);
void batch_heartbeat(FILE *heartbeat);

/* measure.c. Checks each against the default's outputs and measures it. In a race none is dropped for being slow, and
 * a specimen may be listed many times. */
bool batch_measure(Batch *batch, SpecimenList specimens, bool is_race, SpecimenSink *sink, void *data);
/* race.c. Sets the report's finalists and its best point. False after reporting an error. */
bool lab_race(Lab *lab, TuneReport *tuned);
