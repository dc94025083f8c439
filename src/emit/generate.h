/* From a source file to the text of the output files, in memory. Every command goes through here. */
#pragma once

#include "emit/table.h"
#include "emit/tuning.h"
#include "ir/kernel.h"

/* `--vary T=f32,f64` */
typedef struct {
    const char *name;
    StringList values;
} Variation;

/* Zero is the default of each. Definitions, include folders and the float mode are in the Context. */
typedef struct {
    const char *path;   /* of the .kdl file */
    const char *target; /* a name or an alias; NULL for "c" */
    StringList isas;    /* for the target "c"; empty for all of the host's architecture */
    StringList kernels; /* empty for all */
    LIST(Variation) variations;
    Tunings tunings;
    const char *prefix, *suffix;
    const char *stem; /* of the output files, without a folder; NULL for that of `path` */
    const char *template_folder;
    const char *math;   /* the vector math library: NULL or "libmvec", "sleef", "libm" */
    bool is_standalone; /* `-o -`: one file that needs no other */
    bool is_split;      /* for the target "c": a file for each ISA, beside that of the entry points */
    bool has_line_directives;
    bool is_for_nvrtc; /* for the target "cuda": the device's code alone, and launchers in C that only kgenc calls */
    bool has_mpi;      /* for the target "c" */
    int line_length;   /* 0 for the target's own */
} GenerateOptions;

/* A kernel for one machine: checked, proved, and the emitter's own copy to lower in place. */
typedef struct {
    const Table *table;
    const Machine *machine;
    Kernel *kernel;
} Variant;

/* One exported function. */
typedef struct {
    const char *name;       /* with --prefix, --vary and --suffix, but without the target's own ending such as _cuda */
    Kernel *kernel;         /* checked and proved for the last machine; never lowered */
    const Program *program; /* that it came from */
    LIST(Variant) variants; /* the best ISA first; targets other than "c" have exactly one */
    const struct Division *division; /* with --mpi, once emitted; it is over the first variant's parameters */
} Entry;

typedef struct {
    const char *name; /* "x_cuda.h" */
    const char *text;
} OutputFile;

typedef struct Generation Generation;

/* Lowers each entry's variants and adds the files, the main source first. Errors are reported in the context. */
typedef void Emitter(Generation *generation);

typedef struct {
    const char *name, *alias;
    const char *extension; /* of the main source: ".cu" */
    const char *table;     /* "cuda/cuda.yaml", which has the section `machine` */
    Emitter *emit;
} Target;

struct Generation {
    Context *context;
    GenerateOptions options; /* with `stem` filled in */
    const Target *target;
    const Table *table; /* the target's */
    Templates *templates;
    LIST(Entry) entries;
    LIST(const Source *) sources; /* the file and all that it imports */
    LIST(OutputFile) files;
    const char *prologue, *epilogue; /* what a binding adds to the main source, or NULL */
};

/* Parses, checks and proves, leaving `entries` ready and `files` empty. NULL after an error. */
Generation *generate_prepare(Context *context, const GenerateOptions *options);
/* Runs the target's emitter, once. False after an error. */
bool generate_emit(Generation *generation);
/* Both steps. */
Generation *generate(Context *context, const GenerateOptions *options);
/* Reports each -D, or --dump-after, that nothing has used; call it once all targets have been generated. */
bool generate_check_definitions(Context *context);

/* For emitters. The keys that every file has: `banner` (the words by which kgenc knows its own files, to be put in a
 * comment on the first line), `stem`, `guard` (the stem as an upper-case identifier), `standalone`, `prologue`,
 * `epilogue`. */
Fields *generate_fields(const Generation *generation);
/* Renders a template as the file named by the stem and `ending`, such as "_cuda.h". */
void generate_file(Generation *generation, const char *ending, const char *template_name, const Fields *fields);
/* The stem, with whatever an identifier may not hold replaced. */
const char *generate_identifier(const Generation *generation);
/* Whether a file's text begins with the banner. */
bool generate_is_own_text(const char *text);

/* The targets, in order; the list ends with a NULL name. Each back end adds its row in targets.c. */
const Target *target_list(void);
/* By name or alias, or NULL. */
const Target *target_named(const char *name);
/* The target whose main source has the extension of `path`, or NULL. */
const Target *target_for_path(const char *path);
