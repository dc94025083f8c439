/* Applying a schedule. Users' blocks and the default schedulers go through the same directives, so whatever
 * `kgenc explain` prints can be pasted back. */
#pragma once

#include "analysis/facts.h"
#include "base/map.h"
#include "ir/kernel.h"
#include "ir/machine.h"

typedef struct Scheduler Scheduler;

/* What stood for the capitals of a directive's usage, in order. */
typedef struct {
    Block loops;             /* LOOP: the name of a loop */
    VarList arrays;          /* ARRAY: the name of an array */
    LIST(int64_t) numbers;   /* NUMBER: from 1 to 2^20 */
    StringList names, texts; /* NAME: for a new loop; TEXT: a string */
    StringList words;        /* the optional words that were given */
} Arguments;

typedef struct {
    /* "split LOOP by NUMBER into NAME, NAME". `LOOP...` is one or more, and `[by NUMBER]` may be left out. */
    const char *usage;
    /* Either does all of its work, or changes nothing and returns schedule_refuse(...). */
    bool (*apply)(Scheduler *scheduler, const Arguments *arguments);
} DirectiveKind;

struct Scheduler {
    Context *context;
    Kernel *kernel;
    const Machine *machine;
    const DirectiveKind *kinds;
    int kind_count;
    Facts facts;         /* see schedule_facts */
    Map labels;          /* those in use */
    VarList overrun;     /* arrays whose subscripts `fuse` has let run on into the next row */
    Location location;   /* of the directive being applied */
    bool is_by_user;     /* so a refusal is an error */
    const char *refusal; /* the reason for the last one */
    void *data;          /* for the directives of one target */
};

/* Gives every loop a label of its own: the second loop over `i` is `i_2`. */
Scheduler *scheduler_new(Context *context, Kernel *kernel, const Machine *machine, const DirectiveKind *kinds,
                         int kind_count);
/* The kernel's most specific block for this machine, or NULL. */
const Schedule *schedule_select(const Kernel *kernel, const Machine *machine);
/* Applies a user's block. False, with an error, at the first directive that is refused. */
bool schedule_apply(Scheduler *scheduler, const Schedule *schedule);
/* For a default scheduler: applies one directive, written without its semicolon, and records it in `kernel->applied`.
 * False, with no error, if it is refused. */
bool schedule_try(Scheduler *scheduler, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Always false. */
bool schedule_refuse(Scheduler *scheduler, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool arguments_have(const Arguments *arguments, const char *word);

/* About the kernel as it now is. Each call updates the same ones. */
Facts *schedule_facts(Scheduler *scheduler);
/* NULL if there is none. */
Stmt *schedule_loop(const Scheduler *scheduler, const char *label);
/* A label that is not in use, made from `stem` and `suffix`. It is not taken until a loop gets it. */
const char *schedule_free_label(Scheduler *scheduler, const char *stem, const char *suffix);
void schedule_set_label(Scheduler *scheduler, Stmt *loop, const char *label);
/* Labels the loops of new or copied statements, from their old labels or their indices, and `suffix`. */
void schedule_label_all(Scheduler *scheduler, Block block, const char *suffix);
/* Labels the loops that a pass has added or copied since the scheduler began. */
void schedule_label_new(Scheduler *scheduler);
void schedule_replace(Scheduler *scheduler, const Stmt *stmt, Block replacement);
