/* What one pass of `kgenc check` has to do. The parent process makes the plan, and children work through it. Whatever
 * a child writes lies in memory that it shares with the parent, so a crash loses nothing. */
#pragma once

#include "check/check.h"

/* One target or ISA. */
typedef struct {
    const char *target, *isa, *name;
    const char *module; /* or, with a launcher, the program; NULL if it could not be built */
    CheckStatus status; /* if not */
    const char *problem;
    const Generation *source; /* its kernels, which differ from the host's only if they use `lanes` */
} Candidate;

enum { MAX_TRIALS = 512 };

typedef struct {
    bool is_done;
    bool is_trial_barred[MAX_TRIALS]; /* because making its data crashed */
} JobState;

/* One kernel on one bench block or recorded case. */
typedef struct {
    int entry; /* of a Generation */
    const Kernel *kernel;
    const Bench *bench;
    const char *label;
    const char *folder;  /* of a recorded case, or NULL */
    StringList settings; /* for kgen_call_new */
    JobState *state;
    Verdict *verdicts; /* one for each candidate */
} Job;

typedef enum { PHASE_DATA, PHASE_REFERENCE, PHASE_BASELINE, PHASE_CANDIDATE } Phase;

/* What the child is doing, to blame if it dies. */
typedef struct {
    int job, candidate;
    int trial; /* -1 for the job's own sizes */
    Phase phase;
    char circumstances[CHECK_MESSAGE_BYTES / 2];
} Progress;

typedef struct {
    Context *context;
    Driver *driver;
    const CheckRequest *request;
    const Generation *source; /* for scalar C */
    const char *host_module;  /* has the variant BASELINE_VARIANT, and makes the data */
    LIST(Candidate) candidates;
    LIST(Job) jobs;
    Progress *progress;
} Plan;

#define BASELINE_VARIANT "c:scalar"

/* candidates.c: chooses and builds them, and the host module. False after reporting an error. */
bool plan_candidates(Plan *plan);
/* jobs.c: false after reporting an error. */
bool plan_jobs(Plan *plan);
/* worker.c: an IsolatedFunction that does the jobs that are not done. */
int plan_work(void *data, FILE *heartbeat);

/* These leave alone a verdict that is no longer CHECK_PASSED. */
void verdict_fail(Verdict *verdict, CheckStatus status, const CheckMessage *message);
void job_fail(const Plan *plan, const Job *job, CheckStatus status, const CheckMessage *message);
CheckMessage check_message(Location location, const char *format, ...) __attribute__((format(printf, 2, 3)));
