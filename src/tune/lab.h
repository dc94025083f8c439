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
    const char *usual_module;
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
    const char *folder;
    struct Builder *builders; /* those at work */
    int builder_count;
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
/* Makes the folder for its files, which go with it. False after reporting an error. */
bool batch_use_folder(Batch *batch);
void batch_fail(const Batch *batch, Specimen *specimen, Outcome outcome, const char *message);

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
void batch_note(const Batch *batch, Specimen *specimen, const Finding *finding);

/* build.c */
const char *batch_code_hash(const Generation *generation, const char *flags);
/* Gives the default's module, or NULL after reporting an error. */
const char *batch_build_usual(Batch *batch);
/* Once finished, each specimen has failed, or has a `code`; and a `module` too, unless that code is a key of
 * `known_codes` or is an earlier specimen's. With NULL for those, each is built, alone in its file as the user will
 * build it. False after reporting an error. */
bool batch_start_building(Batch *batch, SpecimenList specimens, const Map *known_codes, int most_builders);
void batch_finish_building(Batch *batch);

/* measure.c. Checks each against the default's outputs and measures it. In a race none is dropped for being slow, and
 * a specimen may be listed many times. */
bool batch_measure(Batch *batch, SpecimenList specimens, bool is_race, SpecimenSink *sink, void *data);
/* race.c. About how long a race takes, from the seconds for building the default, for its first measurement in a
 * child, and for a further one. */
double lab_race_seconds(double building, double first_lap, double lap);
/* Sets the report's finalists and its best point. False after reporting an error. */
bool lab_race(Lab *lab, TuneReport *tuned);
