/* The syntax tree. A declaration is located at its name, and a block at its closing brace. */
#pragma once

#include "base/map.h"
#include "ir/op.h"
#include "ir/var.h"

typedef enum {
    /* Expressions, types among them. */
    NODE_NAME,
    NODE_TYPE, /* a reserved name such as f32x4 */
    NODE_INTEGER,
    NODE_REAL,
    NODE_STRING,
    NODE_TRUE,
    NODE_FALSE,
    NODE_LIST,      /* [items] */
    NODE_UNARY,     /* op left */
    NODE_BINARY,    /* left op right */
    NODE_CHOICE,    /* value ? body : otherwise */
    NODE_CALL,      /* left(items) */
    NODE_INDEX,     /* left[items] */
    NODE_MEMBER,    /* left.right */
    NODE_RANGE,     /* left..right if op is OP_LT, left..=right if it is OP_LE */
    NODE_STEPPED,   /* left by right */
    NODE_QUALIFIED, /* the type left, then attributes */
    NODE_ATTRIBUTE, /* a free word and perhaps a value: `colmajor`, `unroll(4)`, `flops 2 * n` */

    /* Statements. */
    NODE_BLOCK,
    NODE_LET, /* let text: type = value */
    NODE_VAR,
    NODE_ASSIGN, /* left op= right */
    NODE_NEXT,
    NODE_EVALUATE, /* value; */
    NODE_IF,       /* if value body else otherwise */
    NODE_WHILE,
    NODE_MATCH, /* match value { items } */
    NODE_ARM,   /* items => body; `else` has no items */
    NODE_FOR,   /* for items body */
    NODE_FORALL,
    NODE_LOOP_INDEX, /* text in value unroll */
    NODE_REPEAT,
    NODE_LABEL, /* text: body */
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN,
    NODE_ASSUME,

    /* Items and their parts. */
    NODE_IMPORT,
    NODE_CONST,
    NODE_PARAM, /* param text: type in choices = value */
    NODE_REQUIRE,
    NODE_STRUCT,
    NODE_FIELD,
    NODE_EXTERN, /* extern fn text(items) -> type value */
    NODE_FN,     /* fn text(items) -> type body */
    NODE_KERNEL,
    NODE_PARAMETER, /* mode text: type */
    NODE_SCHEDULE,
    NODE_DIRECTIVE,
    NODE_CLAUSE,
    NODE_BENCH,
    NODE_INPUT /* text[items] = value */
} NodeKind;

typedef struct Node Node;
typedef LIST(Node *) NodeList;

struct Node {
    NodeKind kind;
    Op op;
    VarKind mode;
    int height;
    Location location;
    const char *text;
    const char *detail; /* a kernel's documentation, a schedule's selector, a bench's label */
    union {
        Node *left, *value;
    };
    union {
        Node *right, *type, *otherwise;
    };
    union {
        Node *body, *choices, *unroll;
    };
    NodeList items;
};

typedef struct Ast {
    NodeList items; /* those of an imported file stand in place of its first import */
    LIST(const Source *) sources;
    Map header_paths;
    Map files;   /* the real paths that have been read */
    Map headers; /* for the `from` of an `extern fn`, the Source that it names if that is at hand */
    size_t bytes;
} Ast;
