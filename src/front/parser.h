/* From text to a syntax tree, and what grammar/kdl.l and grammar/kdl.y call on the way. The whole text is cut into
 * tokens first, so that recovery from a syntax error can look ahead. */
#pragma once

#include "base/text.h"
#include "front/ast.h"

/* The items of one file; false after a syntax error. */
bool parse_items(Context *context, const Source *source, NodeList *items);
/* A value from the command line, or NULL. Messages give `origin` as its file. */
Node *parse_expression(Context *context, const char *origin, const char *text);

typedef struct {
    int kind;
    Op op;     /* of an update such as `+=` */
    int depth; /* braces around it; a brace is outside itself */
    Location location;
    const char *text; /* a name, number or string; the documentation of `kernel`; what is wrong with a bad token */
} Token;

typedef struct {
    const Token *brace;
    NodeList statements;
} OpenBlock;

typedef struct {
    Context *context;
    const Source *source;

    Location scanned; /* the latest match */
    int line, depth;
    Text documentation;
    LIST(Token) tokens;

    int start;      /* the token that chooses what to parse, until it has been read */
    int next_token; /* one past the lookahead */
    int refused;    /* the token at which the latest error was found */
    bool lacks_semicolon, is_too_deep;
    NodeList items;
} Parser;

void parser_scan(Parser *parser);
void parser_advance(Parser *parser, int length);
void parser_add_token(Parser *parser, int kind, Op op, const char *message);
void parser_add_documentation(Parser *parser);
const char *parser_describe_character(const Parser *parser);

Node *parser_node(Parser *parser, const Node *node);
Node *parser_parenthesize(Node *node, Location location);
NodeList parser_append(Parser *parser, NodeList list, Node *node);
void parser_add_item(Parser *parser, Node *item);
void parser_refuse_token(Parser *parser, const char *const *names, int count);
void parser_refuse_nesting(Parser *parser, Location location);
/* Moves to where the next statement of the block seems to start; false if the block does not seem to go on. */
bool parser_skip_statement(Parser *parser, const Token *brace);
