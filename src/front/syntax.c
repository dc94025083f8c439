/* Tokens, tree nodes, syntax errors and recovery from them. */
#include "base/spelling.h"
#include "front/limits.h"
#include "grammar/kdl.tab.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

void parser_advance(Parser *parser, int length) {
    int offset = parser->scanned.offset + parser->scanned.length;
    parser->scanned = (Location){parser->source, parser->line, offset, length};
    for (int i = 0; i < length; i++) parser->line += parser->source->text[offset + i] == '\n';
}

static const char *scanned_text(const Parser *parser) {
    return parser->source->text + parser->scanned.offset;
}

static const char *unquote(Arena *arena, const char *text, int length) {
    char *string = arena_alloc(arena, (size_t)length), *end = string;
    for (int i = 1; i < length - 1; i++) {
        i += text[i] == '\\';
        *end++ = text[i];
    }
    return string;
}

static const char *token_text(Parser *parser, int kind) {
    Arena *arena = parser->context->arena;
    switch (kind) {
    case TOKEN_NAME:
    case TOKEN_TYPE:
    case TOKEN_INTEGER:
    case TOKEN_REAL: return arena_strndup(arena, scanned_text(parser), (size_t)parser->scanned.length);
    case TOKEN_STRING: return unquote(arena, scanned_text(parser), parser->scanned.length);
    case TOKEN_KERNEL: return parser->documentation.data ? text_string(&parser->documentation) : NULL;
    default: return NULL;
    }
}

void parser_add_token(Parser *parser, int kind, Op op, const char *message) {
    Arena *arena = parser->context->arena;
    if (kind == TOKEN_NAME && parser->scanned.length > MAX_NAME_LENGTH) {
        kind = TOKEN_KDL_error;
        message = arena_printf(arena, "this name is longer than the limit of %d characters", MAX_NAME_LENGTH);
    }
    parser->depth -= kind == '}' && parser->depth > 0;
    PUSH(arena, parser->tokens,
         {kind, op, parser->depth, parser->scanned, message ? message : token_text(parser, kind)});
    parser->depth += kind == '{';
    parser->documentation = (Text){.arena = arena};
}

void parser_add_documentation(Parser *parser) {
    if (parser->tokens.count && LAST(parser->tokens).location.line == parser->scanned.line) return;
    const char *start = scanned_text(parser) + strlen("///"), *end = scanned_text(parser) + parser->scanned.length;
    while (end > start && isspace((unsigned char)end[-1])) end--;
    text_printf(&parser->documentation, "%s%.*s", parser->documentation.data ? "\n" : "", (int)(end - start), start);
}

const char *parser_describe_character(const Parser *parser) {
    Arena *arena = parser->context->arena;
    const unsigned char *bytes = (const unsigned char *)scanned_text(parser);
    int length = parser->scanned.length;
    if (length == 1 && bytes[0] > ' ' && bytes[0] < 0x7f) return arena_printf(arena, "unexpected '%c'", bytes[0]);
    if (length == 1) return arena_printf(arena, "unexpected byte 0x%02X", bytes[0]);
    unsigned code = bytes[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) code = code << 6 | (bytes[i] & 0x3fU);
    return arena_printf(arena, "unexpected character U+%04X; only comments and strings may hold more than ASCII", code);
}

int kdl_lex_token(KDL_STYPE *value, Location *location, Parser *parser) {
    int start = parser->start;
    parser->start = 0;
    const Token *token = &parser->tokens.items[MIN(parser->next_token, parser->tokens.count - 1)];
    *location = token->location;
    if (start) return start;
    value->TOKEN_NAME = token;
    if (token->kind == TOKEN_KDL_error) {
        location->length = MIN(location->length, (int)strcspn(parser->source->text + location->offset, "\n"));
        report_error(parser->context, *location, "%s", token->text);
        parser->refused = parser->next_token;
        parser->lacks_semicolon = false;
    }
    parser->next_token++;
    return parser->is_too_deep ? TOKEN_KDL_error : token->kind;
}

void parser_refuse_nesting(Parser *parser, Location location) {
    if (!parser->is_too_deep)
        report_error(parser->context, location, "this nests deeper than the limit of %d levels", MAX_NESTING);
    parser->is_too_deep = true;
}

static int height_of(const Node *node) {
    return node ? node->height : 0;
}

Node *parser_node(Parser *parser, const Node *node) {
    Node *copy = arena_copy(parser->context->arena, node, sizeof *node);
    int below = MAX(height_of(node->left), MAX(height_of(node->right), height_of(node->body)));
    EACH (item, node->items) below = MAX(below, height_of(*item));
    copy->height = below + 1;
    if (copy->height > MAX_NESTING) parser_refuse_nesting(parser, node->location);
    return copy;
}

Node *parser_parenthesize(Node *node, Location location) {
    node->location = location;
    return node;
}

NodeList parser_append(Parser *parser, NodeList list, Node *node) {
    PUSH(parser->context->arena, list, node);
    return list;
}

void parser_add_item(Parser *parser, Node *item) {
    PUSH(parser->context->arena, parser->items, item);
}

typedef struct {
    const char *const *names;
    int count;
} Expected;

static bool expects(Expected expected, const char *name) {
    for (int i = 0; i < expected.count; i++)
        if (strcmp(expected.names[i], name) == 0) return true;
    return false;
}

/* Names what would finish the construct, and not the dozens of tokens that could prolong it. */
static const char *describe_expected(Arena *arena, Expected expected) {
    static const char *const groups[][2] = {{"'kernel'", "an item such as 'kernel', 'fn' or 'const'"},
                                            {"'let'", "a statement or '}'"},
                                            {"'require'", "a directive or '}'"},
                                            {"'repeat'", "a name, 'repeat' or '}'"},
                                            {"'inout'", "a parameter"},
                                            {"'+='", "'=' or an update such as '+='"},
                                            {"'~'", "an expression"},
                                            {"a type", "a type"}};
    static const char *const closers[] = {"','", "';'", "')'", "']'",  "'{'",
                                          "'}'", "':'", "'='", "'=>'", "end of file"};
    for (int i = 0; i < COUNT_OF(groups); i++)
        if (expects(expected, groups[i][0])) return groups[i][1];
    StringList shown = {0};
    for (int i = 0; i < COUNT_OF(closers); i++)
        if (expects(expected, closers[i])) PUSH(arena, shown, closers[i]);
    if (!shown.count)
        for (int i = 0; i < expected.count; i++) PUSH(arena, shown, expected.names[i]);
    Text text = {.arena = arena};
    for (int i = 0; i < shown.count; i++)
        text_printf(&text, "%s%s", i == 0 ? "" : i + 1 < shown.count ? ", " : " or ", shown.items[i]);
    return text_string(&text);
}

static bool starts_line(const Token *token) {
    return token->location.line > token[-1].location.line;
}

static bool starts_item(const Token *token) {
    switch (token->kind) {
    case TOKEN_YYEOF: return true;
    case TOKEN_KERNEL:
    case TOKEN_FN:
    case TOKEN_EXTERN:
    case TOKEN_STRUCT:
    case TOKEN_SCHEDULE:
    case TOKEN_BENCH:
    case TOKEN_IMPORT:
        return starts_line(token) && token[1].kind != ':' && token[1].kind != '[' && token[1].kind != '=';
    case TOKEN_CONST:
    case TOKEN_PARAM:
    case TOKEN_REQUIRE: return starts_line(token) && token->depth == 0 && token[-1].kind != ',';
    default: return false;
    }
}

static void suggest_keyword(Parser *parser, const Token *word) {
    static const char *const keywords[] = {"kernel", "const",  "param",  "require", "import", "schedule", "bench",
                                           "struct", "extern", "forall", "for",     "while",  "repeat",   "return",
                                           "assume", "match",  "next",   "let",     "var",    "inout",    "else"};
    if (word->kind != TOKEN_NAME) return;
    Suggestion suggestion = {.wanted = word->text};
    for (int i = 0; i < COUNT_OF(keywords); i++) suggestion_offer(&suggestion, keywords[i]);
    if (suggestion.best) report_note(parser->context, word->location, "did you mean '%s'?", suggestion.best);
}

static void note_open_brace(Parser *parser, const Token *token) {
    int depth = token->depth;
    while (token->kind != '{' || token->depth != depth - 1) token--;
    report_note(parser->context, token->location, "to close this '{'");
}

static void explain_refusal(Parser *parser, const Token *token, Expected expected) {
    Context *context = parser->context;
    const Token *previous = parser->refused > 0 ? token - 1 : token;
    const char *text = location_text(context->arena, token->location);
    bool is_reserved = token->kind != TOKEN_NAME && isalpha((unsigned char)text[0]);
    if (token->kind == TOKEN_CONST && expects(expected, "'let'"))
        report_note(context, token->location, "'const' stands outside kernels and functions; here, use 'let'");
    else if (token->kind == TOKEN_TYPE && token[1].kind == TOKEN_NAME)
        report_note(context, token->location, "the name comes first, as in '%s: %s'", token[1].text, text);
    else if (previous->kind == TOKEN_TYPE && token->kind == TOKEN_NAME && expects(expected, "'+='"))
        report_note(context, token->location, "declare it as 'var %s: %s'", text, previous->text);
    else if (is_reserved && expects(expected, "a name"))
        report_note(context, token->location, "'%s' is reserved, so it cannot be a name", text);
    else if (token->kind == '=' && expects(expected, "'=='"))
        report_note(context, token->location, "to compare, write '=='");
    else if (token->kind == '(' && (previous->kind == TOKEN_FOR || previous->kind == TOKEN_FORALL))
        report_note(context, token->location, "a loop looks like 'for i in 0..n { }'");
    else if (expects(expected, "'kernel'"))
        suggest_keyword(parser, token);
    else
        suggest_keyword(parser, previous);
}

void parser_refuse_token(Parser *parser, const char *const *names, int count) {
    Context *context = parser->context;
    Expected expected = {names, count};
    parser->refused = MIN(parser->next_token, parser->tokens.count) - 1;
    const Token *token = &parser->tokens.items[parser->refused];
    bool is_end = token->kind == TOKEN_YYEOF, is_first = parser->refused == 0;
    bool is_between = expects(expected, "'let'") || expects(expected, "'require'") || expects(expected, "'repeat'");
    parser->lacks_semicolon =
        !is_between && expects(expected, "';'") && (is_end || token->kind == '}' || starts_line(token));
    if (parser->lacks_semicolon) {
        Location after = token[-1].location;
        report_error(context, (Location){after.source, after.line, after.offset + after.length, 0}, "expected ';'");
        return;
    }
    const char *found = is_end ? "the end of the text"
                               : arena_printf(context->arena, "'%s'", location_text(context->arena, token->location));
    if (is_between && !is_first && token->depth > 0 && starts_item(token)) {
        report_error(context, token->location, "expected '}', not %s", found);
        note_open_brace(parser, token);
        return;
    }
    report_error(context, token->location, "expected %s, not %s", describe_expected(context->arena, expected), found);
    explain_refusal(parser, token, expected);
}

/* Only a new line after a finished statement is trusted: anything sooner tends to give a second, spurious error. */
bool parser_skip_statement(Parser *parser, const Token *brace) {
    if (parser->is_too_deep) return false;
    const Token *refused = &parser->tokens.items[parser->refused];
    for (const Token *token = refused; !starts_item(token); token++) {
        bool is_after_statement =
            token == refused ? parser->lacks_semicolon : token[-1].kind == ';' || token[-1].kind == '}';
        bool starts_statement = token->depth == brace->depth + 1 && starts_line(token) && is_after_statement &&
                                token->kind != TOKEN_ELSE && token->kind != '}';
        if (!starts_statement && (token->kind != '}' || token->depth != brace->depth)) continue;
        parser->next_token = (int)(token - parser->tokens.items);
        return true;
    }
    return false;
}

static Parser scan(Context *context, const Source *source) {
    Parser parser = {.context = context, .source = source, .line = 1, .documentation = {.arena = context->arena}};
    parser_scan(&parser);
    Location last = parser.tokens.count ? LAST(parser.tokens).location : (Location){source, 1, 0, 0};
    parser.scanned = (Location){source, last.line, last.offset + last.length, 0};
    parser_add_token(&parser, TOKEN_YYEOF, OP_NONE, NULL);
    return parser;
}

/* An error outside any block ends a run of the parser; the next run starts at the next item. */
bool parse_items(Context *context, const Source *source, NodeList *items) {
    int errors = context->diagnostics.error_count;
    Parser parser = scan(context, source);
    for (int first = 0; first < parser.tokens.count - 1; parser.next_token = first) {
        parser.start = TOKEN_START_FILE;
        if (kdl_parse(&parser) == 0 || parser.is_too_deep) break;
        first = MAX(parser.refused, first + 1);
        while (!starts_item(&parser.tokens.items[first])) first++;
    }
    *items = parser.items;
    return context->diagnostics.error_count == errors;
}

Node *parse_expression(Context *context, const char *origin, const char *text) {
    Parser parser = scan(context, source_new(context->arena, origin, text, strlen(text)));
    parser.start = TOKEN_START_EXPRESSION;
    return kdl_parse(&parser) == 0 && !parser.is_too_deep ? parser.items.items[0] : NULL;
}
