/* libkgen: loads kernel modules, calls their kernels on any device, and times them or any function of yours.
 *
 * A function that can fail returns false or NULL, and says why in its KgenError. Each object is for one thread at a
 * time. OpenCL, CUDA, NVML and PAPI are loaded when first needed, so a program needs none of them to start. */
#ifndef KGEN_H
#define KGEN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { KGEN_ABI_VERSION = 1, KGEN_MAX_RANK = 10, KGEN_MAX_READINGS = 96, KGEN_NAME_BYTES = 128 };

typedef struct {
    char message[1024];
} KgenError;

/* ---- Values ---- */

typedef enum {
    KGEN_VOID,
    KGEN_BOOL,
    KGEN_I8,
    KGEN_I16,
    KGEN_I32,
    KGEN_I64,
    KGEN_U8,
    KGEN_U16,
    KGEN_U32,
    KGEN_U64,
    KGEN_F32,
    KGEN_F64
} KgenType;

/* Integers and bools are in `i` or `u`, extended as their sign demands; both kinds of float are in `f`. */
typedef union {
    int64_t i;
    uint64_t u;
    double f;
} KgenValue;

size_t kgen_type_bytes(KgenType type);
const char *kgen_type_name(KgenType type); /* "f32" */
KgenValue kgen_value_load(KgenType type, const void *element);
void kgen_value_store(KgenType type, void *element, KgenValue value);

/* ---- The descriptor of a module ---- */

typedef enum { KGEN_BY_VALUE, KGEN_IN, KGEN_OUT, KGEN_INOUT } KgenRole;

/* One that is passed by reference is an array, of rank 0 for a scalar. Vectors add a last dimension. */
typedef struct {
    const char *name;
    KgenRole role;
    KgenType type;
    int rank;
    int alignment; /* promised for the first element, in bytes, or 0 */
    bool is_f16;   /* its u16 elements are the bits of f16s, and are float16 in a NumPy file */
} KgenParameter;

typedef struct {
    KgenValue value; /* of a by-value parameter; or, if `is_set`, of every element */
    bool is_set;     /* by the user, so the bench block leaves it alone */

    int64_t extent[KGEN_MAX_RANK], stride[KGEN_MAX_RANK]; /* strides count elements */
    size_t bytes;                                         /* from the first element to the last, gaps included */
    void *data;                                           /* host memory */
    void *buffer;     /* what the kernel is given: `data`, a cl_mem or a CUDA pointer */
    const char *path; /* a .npy file that replaces what the bench block says, or NULL */
} KgenArgument;

typedef enum { KGEN_INPUT_RANDOM, KGEN_INPUT_LIST, KGEN_INPUT_FILE, KGEN_INPUT_EXPRESSION } KgenInputKind;

/* A line of a bench block that gives an array its contents. */
typedef struct {
    int parameter;
    KgenInputKind kind;
    /* Writes `count` values: the two ends of a random range, or the list. For an expression it fills the array. */
    void (*compute)(const KgenArgument *arguments, KgenValue *values);
    int64_t count;
    const char *path;
} KgenInput;

/* A bench block. */
typedef struct {
    const char *label; /* "" if it has none */
    int64_t repeat;    /* 0 if left out */
    double tolerance;  /* negative if left out */
    /* Sets the scalars that are not `is_set`. Gives the name of one that it has no value for, or NULL. */
    const char *(*set_scalars)(KgenArgument *arguments);
    int input_count;
    const KgenInput *inputs;
    /* Overwrites the counts that the block states. */
    void (*state_work)(const KgenArgument *arguments, double *flops, double *bytes);
} KgenCase;

/* Fortran runs on the CPU. */
typedef enum { KGEN_CPU, KGEN_OPENCL, KGEN_CUDA } KgenDeviceKind;

/* One compiled form of a kernel. */
typedef struct {
    const char *name;   /* the target, or "c:avx2" for one ISA of several */
    const char *target; /* "c", "fortran", "opencl" or "cuda" */
    const char *isa;    /* NULL unless it is for one ISA */
    const char *flags;  /* the compiler and its options */
    KgenDeviceKind device;
    bool (*is_supported)(void); /* by this CPU; NULL for always */
    /* Passes each `value` and `buffer`. `result` is on the device; `queue` is a cl_command_queue or a cudaStream_t.
     * On the CPU it is NULL, or a double to which the call may add seconds that are not to be timed.
     * Gives the launcher's status: 0 for success. */
    int (*call)(const KgenArgument *arguments, void *result, void *queue);
} KgenVariant;

typedef struct {
    const char *name;
    int parameter_count;
    const KgenParameter *parameters;
    KgenType result;
    /* From the scalars, sets each `extent` and `stride`. Gives the entry condition that they break, or NULL. */
    const char *(*shape)(KgenArgument *arguments);
    /* The floating-point operations in a call, counted from the loops; negative where the data decides. */
    double (*count_flops)(const KgenArgument *arguments);
    int case_count;
    const KgenCase *cases;
    int variant_count;
    const KgenVariant *variants;
} KgenKernel;

/* What a module exports as `kgen_module`. Every version starts with `abi_version`. */
typedef struct {
    int abi_version;
    const char *name;        /* the stem of its source file */
    const char *generator;   /* "kgenc 0.1.0" */
    const char *source_hash; /* of the .kdl file and its imports */
    int kernel_count;
    const KgenKernel *kernels;
    /* Sets the number of CPU threads, if `count` is positive, and gives the number in force. Each of them then calls
     * `visit`, unless that is NULL. */
    int (*threads)(int count, void (*visit)(int thread, void *data), void *data);
} KgenModule;

/* A module stays loaded until the process ends. One of another ABI version is refused. */
const KgenModule *kgen_module_load(const char *path, KgenError *error);
/* These give NULL if there is none of that name. */
const KgenKernel *kgen_module_kernel(const KgenModule *module, const char *name);
const KgenCase *kgen_kernel_case(const KgenKernel *kernel, const char *label);
const KgenVariant *kgen_kernel_variant(const KgenKernel *kernel, const char *name);

/* ---- Devices ---- */

typedef struct KgenDevice KgenDevice;

/* NULL accepts any. `platform` and `device` are an index or part of a name, and `vendor` part of a name, in either
 * case; `type` is "cpu", "gpu" or "accelerator". Among several matches the first GPU wins. */
typedef struct {
    const char *platform, *device, *vendor, *type;
} KgenDeviceChoice;

/* `choice` may be NULL. A process that has opened a GPU cannot use it in a child that it forks. */
KgenDevice *kgen_device_open(KgenDeviceKind kind, const KgenDeviceChoice *choice, KgenError *error);
/* These use your cl_context and in-order cl_command_queue, or your cudaStream_t, which stay yours. */
KgenDevice *kgen_device_from_opencl(void *context, void *queue, KgenError *error);
KgenDevice *kgen_device_from_cuda(void *stream, KgenError *error);
const char *kgen_device_name(const KgenDevice *device);
void kgen_device_close(KgenDevice *device);

/* ---- Calling a kernel ---- */

typedef struct {
    const KgenKernel *kernel;
    const KgenCase *bench;   /* or NULL */
    KgenArgument *arguments; /* one for each parameter */
    KgenValue result;        /* of the last call */
} KgenCall;

/* Works out the scalars and the shapes, and allocates no array. Each setting is "NAME=NUMBER" or, for an
 * array, "NAME=FILE.npy"; scalars that depend on one follow it. With no `bench`, they give every scalar.
 * Fails if the kernel's entry conditions do not hold.
 *
 * You may then set `data` of any array to `bytes` of your own memory, or `buffer` to device memory of your own,
 * which is used as it is and never copied to or from the host. Both stay yours. */
KgenCall *kgen_call_new(const KgenKernel *kernel, const KgenCase *bench, const char *const *settings, int setting_count,
                        KgenError *error);
/* Allocates the arrays that have no `data`, and fills the `in` and `inout` ones. An element's value depends only on
 * the seed and on its place. Gaps between rows are not touched, and nor is an `out` array of yours. */
bool kgen_call_fill(KgenCall *call, uint64_t seed, KgenError *error);
/* Calls the kernel once, and waits. For a GPU it first copies every array there, `out` ones and gaps too, and then
 * copies back those that may be written. `device` may be NULL for the CPU. */
bool kgen_call_once(KgenCall *call, const KgenVariant *variant, KgenDevice *device, KgenError *error);
/* The work of one call. `flops` is negative if it is not known. */
void kgen_call_work(const KgenCall *call, double *flops, double *bytes);
void kgen_call_free(KgenCall *call);

/* NumPy files. The type and the shape in the file must be the array's; either order of storage is read. */
bool kgen_npy_read(const char *path, const KgenParameter *parameter, const KgenArgument *array, KgenError *error);
bool kgen_npy_write(const char *path, const KgenParameter *parameter, const KgenArgument *array, KgenError *error);

/* ---- Measuring ---- */

typedef struct {
    double min, median, mean, max, stddev;
} KgenStatistics;

typedef struct {
    char name[KGEN_NAME_BYTES];
    double value;                     /* NaN if there is none */
    char reason[2 * KGEN_NAME_BYTES]; /* why there is none */
} KgenReading;

typedef struct {
    int64_t samples, calls_per_sample;
    KgenStatistics seconds;                  /* per call */
    double spread;                           /* the seconds between the lower and the upper quartile */
    bool is_noisy;                           /* that is over 5% of the median */
    double upload_seconds, download_seconds; /* of a kernel's arrays; 0 on the CPU */
    int reading_count;
    KgenReading readings[KGEN_MAX_READINGS];
} KgenMeasurement;

/* A source of readings. Probes watch calls of their own, after the timed ones, so they never change a time. */
typedef struct KgenProbe {
    void *state;
    /* 0 to be started and stopped around the calls alone. Otherwise the sensor is slow, and watches this many
     * seconds of calls, with the restoring of data between them. */
    double window_seconds;
    /* Any may be NULL. `start` and `stop` come in pairs, perhaps many; `report` adds readings for them all, and
     * forgets them. The measurement already holds the times. */
    void (*start)(void *state);
    void (*stop)(void *state);
    void (*report)(void *state, int64_t calls, KgenMeasurement *measurement);
    void (*close)(void *state);
} KgenProbe;

/* "time", "energy", "temperature" or "papi:EVENT". Only an unknown name fails: a probe that is missing or not
 * permitted reports why. `device` may be NULL for the CPU. PAPI counts the threads of `module`, or if that is NULL
 * the calling thread. */
bool kgen_probe_open(KgenProbe *probe, const char *name, KgenDevice *device, const KgenModule *module,
                     KgenError *error);
void kgen_probe_close(KgenProbe *probe);
void kgen_reading_add(KgenMeasurement *measurement, const char *name, double value);
void kgen_reading_add_missing(KgenMeasurement *measurement, const char *name, const char *reason);

/* Zeros ask for the defaults. */
typedef struct {
    int64_t repeat;     /* the number of samples; 0 samples until the median is steady */
    double max_seconds; /* when to stop waiting for that: 2 */
    bool is_cold;       /* empties the caches before each call */
    const KgenProbe *probes;
    int probe_count;
    bool is_warm; /* it has just run, so there is no warm-up */
} KgenOptions;

typedef struct {
    void (*run)(void *data);
    void (*restore)(void *data); /* NULL, or called before every `run`, outside the timed region */
    void *data;
    KgenDevice *device; /* NULL, or where `run` queues its work */
} KgenWork;

/* Warms up, and then times. `options` may be NULL. */
bool kgen_measure(const KgenWork *work, const KgenOptions *options, KgenMeasurement *measurement, KgenError *error);
/* The same for a filled call. Its `inout` arrays are restored before every call, so afterwards the outputs are those
 * of one call. */
bool kgen_call_measure(KgenCall *call, const KgenVariant *variant, KgenDevice *device, const KgenOptions *options,
                       KgenMeasurement *measurement, KgenError *error);

/* Confines the process to a list of CPUs such as "0,2-3", and deals its present threads out among them. Gives the
 * number of CPUs, or 0 if one of them is not allowed. NULL frees the threads again. */
int kgen_pin(const char *cpus, KgenError *error);
/* Binds the calling thread to the CPU at that place in the list, counting round. */
void kgen_pin_thread(int place);
/* Loads the CPU until it is this hot. Fails without a sensor, or when the time is up. */
bool kgen_preheat(double celsius, double max_seconds, KgenError *error);

#ifdef __cplusplus
}
#endif

#endif
