/* The parts of kgen-run. The main process reads jobs and writes reports. A worker process loads modules, opens devices
 * and runs kernels; it lasts from job to job, and is replaced if it crashes or hangs. */
#pragma once

#include "job.h"
#include "peaks.h"
#include "value.h"

#include <sys/types.h>

enum { KGEN_MAX_NAMED = 64 };

typedef struct {
    char name[KGEN_NAME_BYTES];
    KgenType type;
    KgenValue value;
    bool is_swept;
} KgenNamed;

/* One kernel, case, point of a sweep and variant. It holds no pointer, so that it can go through a pipe. */
typedef struct {
    char kernel[KGEN_NAME_BYTES], label[KGEN_NAME_BYTES], sweep[KGEN_NAME_BYTES], variant[KGEN_NAME_BYTES];
    char target[16], isa[16], device[KGEN_NAME_BYTES], flags[4 * KGEN_NAME_BYTES], source_hash[KGEN_HASH_TEXT_BYTES];
    int threads; /* 0 unless it ran on the CPU */
    bool is_cold;
    int parameter_count, result_count;
    KgenNamed parameters[KGEN_MAX_NAMED], results[KGEN_MAX_NAMED];
    double flops, bytes;           /* of a call; NaN if unknown */
    double peak_flops, peak_bytes; /* a second, on the device */
    KgenMeasurement measurement;
} KgenRow;

typedef struct {
    KgenRow *items;
    int count;
} KgenReport;

/* ---- In the worker ---- */

typedef enum {
    KGEN_NEWS_BEGUN,    /* `row` names what is about to run */
    KGEN_NEWS_MEASURED, /* `row` is complete */
    KGEN_NEWS_FAILED,   /* the row last begun, or else the job */
    KGEN_NEWS_SPOILT,   /* the same, and the device may be unusable, so the worker ends */
    KGEN_NEWS_DONE
} KgenNewsKind;

typedef struct {
    KgenNewsKind kind;
    KgenError error;
    KgenRow row;
} KgenNews;

typedef struct KgenWarmDevice {
    char *key;
    KgenDevice *device;
    struct KgenWarmDevice *next;
} KgenWarmDevice;

/* What the worker keeps from job to job. */
typedef struct {
    const KgenModule *built_in;
    int channel;
    KgenWarmDevice *devices;
    int default_threads;
} KgenSession;

void kgen_session_send(const KgenSession *session, KgenNewsKind kind, const KgenRow *row, const KgenError *error);
/* Runs the rows of a job, but for the first `skip`. False if the job as a whole is wrong. */
bool kgen_perform(KgenSession *session, const KgenJob *job, int skip, KgenError *error);
/* Whether a job is `list` or `query`, and the doing of it. */
bool kgen_is_inventory(const KgenJob *job);
bool kgen_inventory(const KgenSession *session, const KgenJob *job, KgenError *error);
/* The built-in module, or else the one named by the operand at `*next`, which is then advanced. */
const KgenModule *kgen_find_module(const KgenSession *session, const KgenJob *job, int *next, KgenError *error);
/* The job's choice, completed from the environment. */
KgenDeviceChoice kgen_job_choice(const KgenJob *job, KgenDeviceKind kind);

/* ---- In the main process ---- */

typedef struct {
    const KgenModule *built_in;
    pid_t process; /* 0 if there is none */
    int channel;
} KgenWorker;

/* Adds the rows that succeed, and explains those that do not on the standard error. Gives whether all did. */
bool kgen_worker_run(KgenWorker *worker, const KgenWords *words, const KgenJob *job, KgenReport *report);
void kgen_worker_stop(KgenWorker *worker);
/* Prints "PROGRAM: TAG: MESSAGE" on the standard error. */
void kgen_complain(const char *program, const char *tag, const char *message);

/* "saxpy cache n=64 c:avx2" */
void kgen_row_title(const KgenRow *row, char title[4 * KGEN_NAME_BYTES]);
/* So much work a call as a rate, or NaN. */
double kgen_row_rate(const KgenRow *row, double work);
void kgen_report_table(FILE *stream, const KgenReport *report);
/* As "json", "yaml" or "csv". In a batch, each job's JSON is one line. */
void kgen_report_records(FILE *stream, const KgenReport *report, const char *format, const char *tag);
bool kgen_report_plot(const char *path, const KgenReport *report, bool is_roofline, KgenError *error);
