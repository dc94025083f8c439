/* What a kernel shares with the user's own code: the layout of structs, and functions defined elsewhere. */
#pragma once

#include "base/list.h"
#include "base/source.h"
#include "ir/type.h"

/* What the bits of a u16 stand for. */
typedef enum { STORAGE_PLAIN, STORAGE_F16, STORAGE_BF16 } Storage;

typedef struct Record Record;

typedef struct {
    const char *name;
    Scalar scalar;        /* u16 for an f16 or a bf16 */
    const Record *record; /* in place of `scalar` */
    LIST(int64_t) extents;
    Storage storage;
} RecordField;

/* A struct, as a header declares it. The IR itself sees only an array with one more dimension, over the fields. If
 * they differ in type, its elements are unsigned integers as wide as the narrowest. */
struct Record {
    const char *name;
    LIST(RecordField) fields;
    bool is_mixed;
};

/* An `extern fn`. It takes and gives scalars, and its result depends only on its arguments. */
typedef struct {
    const char *name;
    const char *header;   /* or NULL */
    const Source *source; /* the header, if it lies where an import would */
    LIST(Scalar) parameters;
    Scalar result;
    Location location;
} Extern;

enum { MAX_EXTERN_PARAMETERS = 32 };
