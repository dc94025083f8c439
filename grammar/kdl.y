/* The grammar of KDL. Types are parsed as expressions; the checker tells them apart. */
%require "3.6"
%define api.pure full
%define api.prefix {kdl_}
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {Location}
%define parse.error custom
%define parse.lac full
%locations
%expect 0
%param {Parser *parser}
%initial-action { (void)yynerrs; /* which clang finds set but unused */ }

%code requires {
#include "front/parser.h"
}

%code provides {
int kdl_lex_token(KDL_STYPE *value, Location *location, Parser *parser);
}

%code {
#undef yylex
#define yylex kdl_lex_token
#define YYLLOC_DEFAULT(whole, parts, count) \
    ((whole) = (count) ? location_span(YYRHSLOC(parts, 1), YYRHSLOC(parts, count)) : YYRHSLOC(parts, 0))
#define NODE(kind_, location_, ...) parser_node(parser, &(Node){.kind = NODE_##kind_, .location = location_, __VA_ARGS__})
#define BINARY(op_, location_, a, b) NODE(BINARY, location_, .op = OP_##op_, .left = a, .right = b)
#define APPEND(list, node) parser_append(parser, list, node)
#define NONE ((NodeList){0})

/* With custom syntax errors, bison calls this only when its stack is full. */
static void kdl_error(const Location *location, Parser *parser, const char *message) {
    (void)message;
    parser_refuse_nesting(parser, *location);
}
}

%token <const Token *> NAME "a name" TYPE "a type" INTEGER "a number" REAL "a real number" STRING "a string"
%token <const Token *> UPDATE "'+='" KERNEL "'kernel'" '{'
%token ASSUME "'assume'" BENCH "'bench'" BREAK "'break'" BY "'by'" CONST "'const'" CONTINUE "'continue'"
%token ELSE "'else'" EXTERN "'extern'" FALSE "'false'" FN "'fn'" FOR "'for'" FORALL "'forall'" IF "'if'"
%token IMPORT "'import'" IN "'in'" INOUT "'inout'" LET "'let'" MATCH "'match'" NEXT "'next'" OUT "'out'"
%token PARAM "'param'" REPEAT "'repeat'" REQUIRE "'require'" RETURN "'return'" SCHEDULE "'schedule'"
%token STRUCT "'struct'" TRUE "'true'" VAR "'var'" WHILE "'while'"
%token SHL "'<<'" SHR "'>>'" LE "'<='" GE "'>='" EQ "'=='" NE "'!='" AND "'&&'" OR "'||'"
%token UNTIL "'..'" THROUGH "'..='" ARROW "'->'" THEN "'=>'"
%token START_FILE START_EXPRESSION

%type <Node *> item setting field parameter result origin type annotation attribute initializer choices
%type <Node *> directive bench_entry block statement conditional otherwise arm loop loop_index unroll
%type <Node *> stepped range expression postfix primary list name string
%type <NodeList> fields field_list parameters parameter_list attributes directives clauses clause_items bench_entries
%type <NodeList> arms loop_indices arguments ranges
%type <OpenBlock> statements
%type <const char *> selector label word
%type <VarKind> mode

%right '?' ':'
%left OR
%left AND
%left '<' '>' LE GE EQ NE
%left '|'
%left '^'
%left '&'
%left SHL SHR
%left '+' '-'
%left '*' '/' '%'
%precedence UNARY

%%

start
    : START_FILE items
    | START_EXPRESSION expression  { parser_add_item(parser, $2); }
    ;

/* Items */

items
    : %empty
    | items item  { parser_add_item(parser, $2); }
    | items ';'
    ;

item
    : setting
    | IMPORT STRING ';'                      { $$ = NODE(IMPORT, @2, .text = $2->text); }
    | STRUCT NAME '{' fields '}'             { $$ = NODE(STRUCT, @2, .text = $2->text, .items = $4); }
    | EXTERN FN NAME parameters result origin ';'
        { $$ = NODE(EXTERN, @3, .text = $3->text, .items = $4, .type = $5, .value = $6); }
    | FN NAME parameters result block        { $$ = NODE(FN, @2, .text = $2->text, .items = $3, .type = $4, .body = $5); }
    | KERNEL NAME parameters result block
        { $$ = NODE(KERNEL, @2, .text = $2->text, .items = $3, .type = $4, .body = $5, .detail = $1->text); }
    | SCHEDULE NAME selector '{' directives '}'
        { $$ = NODE(SCHEDULE, @2, .text = $2->text, .detail = $3, .items = $5); }
    | BENCH NAME label '{' bench_entries '}' { $$ = NODE(BENCH, @2, .text = $2->text, .detail = $3, .items = $5); }
    ;

setting
    : CONST NAME annotation '=' expression ';' { $$ = NODE(CONST, @2, .text = $2->text, .type = $3, .value = $5); }
    | PARAM NAME annotation choices initializer ';'
        { $$ = NODE(PARAM, @2, .text = $2->text, .type = $3, .choices = $4, .value = $5); }
    | REQUIRE expression ';'                   { $$ = NODE(REQUIRE, @$, .value = $2); }
    ;

choices:     %empty { $$ = NULL; } | IN stepped     { $$ = $2; } ;
initializer: %empty { $$ = NULL; } | '=' expression { $$ = $2; } ;
annotation:  %empty { $$ = NULL; } | ':' type       { $$ = $2; } ;
result:      %empty { $$ = NULL; } | ARROW postfix  { $$ = $2; } ;
origin:      %empty { $$ = NULL; } | NAME string    { $$ = NODE(ATTRIBUTE, @1, .text = $1->text, .value = $2); } ;
selector:    %empty { $$ = NULL; } | FOR NAME       { $$ = $2->text; } ;
label:       %empty { $$ = ""; }   | STRING         { $$ = $1->text; } ;

fields: field_list | field_list ',' ;

field_list
    : field                 { $$ = APPEND(NONE, $1); }
    | field_list ',' field  { $$ = APPEND($1, $3); }
    ;

field: NAME ':' type  { $$ = NODE(FIELD, @1, .text = $1->text, .type = $3); } ;

parameters
    : '(' ')'                     { $$ = NONE; }
    | '(' parameter_list ')'      { $$ = $2; }
    | '(' parameter_list ',' ')'  { $$ = $2; }
    ;

parameter_list
    : parameter                     { $$ = APPEND(NONE, $1); }
    | parameter_list ',' parameter  { $$ = APPEND($1, $3); }
    ;

parameter: mode NAME ':' type  { $$ = NODE(PARAMETER, @2, .mode = $1, .text = $2->text, .type = $4); } ;

mode
    : %empty  { $$ = VAR_VALUE; }
    | IN      { $$ = VAR_IN; }
    | OUT     { $$ = VAR_OUT; }
    | INOUT   { $$ = VAR_INOUT; }
    ;

type
    : postfix
    | postfix attributes  { $$ = NODE(QUALIFIED, @$, .left = $1, .items = $2); }
    ;

attributes
    : attribute             { $$ = APPEND(NONE, $1); }
    | attributes attribute  { $$ = APPEND($1, $2); }
    ;

attribute
    : NAME                     { $$ = NODE(ATTRIBUTE, @$, .text = $1->text); }
    | NAME '(' expression ')'  { $$ = NODE(ATTRIBUTE, @$, .text = $1->text, .value = $3); }
    ;

/* Schedules and benches */

directives
    : %empty                { $$ = NONE; }
    | directives setting    { $$ = APPEND($1, $2); }
    | directives directive  { $$ = APPEND($1, $2); }
    ;

directive
    : clauses ';'       { $$ = NODE(DIRECTIVE, @$, .items = $1); }
    | clauses word ';'  { $$ = NODE(DIRECTIVE, @$, .items = APPEND($1, NODE(CLAUSE, @2, .text = $2))); }
    | NAME ';'          { $$ = NODE(DIRECTIVE, @$, .items = APPEND(NONE, NODE(CLAUSE, @1, .text = $1->text))); }
    ;

clauses
    : NAME clause_items          { $$ = APPEND(NONE, NODE(CLAUSE, @1, .text = $1->text, .items = $2)); }
    | NAME BY clause_items
        { $$ = APPEND(APPEND(NONE, NODE(CLAUSE, @1, .text = $1->text)), NODE(CLAUSE, @2, .text = "by", .items = $3)); }
    | clauses word clause_items  { $$ = APPEND($1, NODE(CLAUSE, @2, .text = $2, .items = $3)); }
    ;

word: NAME { $$ = $1->text; } | BY { $$ = "by"; } | IN { $$ = "in"; } ;

clause_items
    : expression                   { $$ = APPEND(NONE, $1); }
    | clause_items ',' expression  { $$ = APPEND($1, $3); }
    ;

bench_entries
    : %empty                     { $$ = NONE; }
    | bench_entries bench_entry  { $$ = APPEND($1, $2); }
    ;

bench_entry
    : NAME '=' expression ';'       { $$ = NODE(INPUT, @1, .text = $1->text, .value = $3); }
    | NAME list '=' expression ';'  { $$ = NODE(INPUT, @1, .text = $1->text, .items = $2->items, .value = $4); }
    | NAME expression ';'           { $$ = NODE(ATTRIBUTE, @1, .text = $1->text, .value = $2); }
    | REPEAT expression ';'         { $$ = NODE(ATTRIBUTE, @1, .text = "repeat", .value = $2); }
    ;

/* Statements */

block: statements '}'  { $$ = NODE(BLOCK, @2, .items = $1.statements); } ;

statements
    : '{'                   { $$ = (OpenBlock){.brace = $1}; }
    | statements statement  { $$ = (OpenBlock){$1.brace, APPEND($1.statements, $2)}; }
    | statements ';'
    | statements error      { $$ = $1; yyclearin; yyerrok; if (!parser_skip_statement(parser, $1.brace)) YYABORT; }
    ;

statement
    : LET NAME annotation '=' expression ';'  { $$ = NODE(LET, @2, .text = $2->text, .type = $3, .value = $5); }
    | VAR NAME annotation initializer ';'     { $$ = NODE(VAR, @2, .text = $2->text, .type = $3, .value = $4); }
    | postfix '=' expression ';'              { $$ = NODE(ASSIGN, @$, .left = $1, .right = $3); }
    | postfix UPDATE expression ';'           { $$ = NODE(ASSIGN, @$, .op = $2->op, .left = $1, .right = $3); }
    | NEXT postfix '=' expression ';'         { $$ = NODE(NEXT, @$, .left = $2, .right = $4); }
    | NEXT postfix UPDATE expression ';'      { $$ = NODE(NEXT, @$, .op = $3->op, .left = $2, .right = $4); }
    | postfix ';'                             { $$ = NODE(EVALUATE, @$, .value = $1); }
    | WHILE expression block                  { $$ = NODE(WHILE, location_span(@1, @2), .value = $2, .body = $3); }
    | MATCH expression '{' arms '}'           { $$ = NODE(MATCH, location_span(@1, @2), .value = $2, .items = $4); }
    | BREAK ';'                               { $$ = NODE(BREAK, @1, .text = "break"); }
    | CONTINUE ';'                            { $$ = NODE(CONTINUE, @1, .text = "continue"); }
    | RETURN ';'                              { $$ = NODE(RETURN, @1, .value = NULL); }
    | RETURN expression ';'                   { $$ = NODE(RETURN, @$, .value = $2); }
    | ASSUME expression ';'                   { $$ = NODE(ASSUME, @$, .value = $2); }
    | NAME ':' loop                           { $$ = NODE(LABEL, @1, .text = $1->text, .body = $3); }
    | loop
    | conditional
    | block
    ;

conditional
    : IF expression block otherwise  { $$ = NODE(IF, location_span(@1, @2), .value = $2, .body = $3, .otherwise = $4); }
    ;

otherwise
    : %empty            { $$ = NULL; }
    | ELSE block        { $$ = $2; }
    | ELSE conditional  { $$ = $2; }
    ;

arms
    : %empty        { $$ = NONE; }
    | arms arm      { $$ = APPEND($1, $2); }
    | arms arm ','  { $$ = APPEND($1, $2); }
    ;

arm
    : ranges THEN block  { $$ = NODE(ARM, @1, .items = $1, .body = $3); }
    | ELSE THEN block    { $$ = NODE(ARM, @1, .body = $3); }
    ;

loop
    : FOR loop_indices block     { $$ = NODE(FOR, location_span(@1, @2), .items = $2, .body = $3); }
    | FORALL loop_indices block  { $$ = NODE(FORALL, location_span(@1, @2), .items = $2, .body = $3); }
    | REPEAT expression block    { $$ = NODE(REPEAT, location_span(@1, @2), .value = $2, .body = $3); }
    ;

loop_indices
    : loop_index                   { $$ = APPEND(NONE, $1); }
    | loop_indices ',' loop_index  { $$ = APPEND($1, $3); }
    ;

loop_index: NAME IN stepped unroll  { $$ = NODE(LOOP_INDEX, @1, .text = $1->text, .value = $3, .unroll = $4); } ;

unroll: %empty { $$ = NULL; } | attribute ;

/* Expressions */

stepped
    : range
    | range BY expression  { $$ = NODE(STEPPED, @$, .left = $1, .right = $3); }
    ;

range
    : expression
    | expression UNTIL expression    { $$ = NODE(RANGE, @$, .op = OP_LT, .left = $1, .right = $3); }
    | expression THROUGH expression  { $$ = NODE(RANGE, @$, .op = OP_LE, .left = $1, .right = $3); }
    ;

expression
    : postfix
    | '-' expression %prec UNARY  { $$ = NODE(UNARY, @$, .op = OP_NEG, .left = $2); }
    | '!' expression %prec UNARY  { $$ = NODE(UNARY, @$, .op = OP_NOT, .left = $2); }
    | '~' expression %prec UNARY  { $$ = NODE(UNARY, @$, .op = OP_INVERT, .left = $2); }
    | expression '*' expression   { $$ = BINARY(MUL, @$, $1, $3); }
    | expression '/' expression   { $$ = BINARY(DIV, @$, $1, $3); }
    | expression '%' expression   { $$ = BINARY(REM, @$, $1, $3); }
    | expression '+' expression   { $$ = BINARY(ADD, @$, $1, $3); }
    | expression '-' expression   { $$ = BINARY(SUB, @$, $1, $3); }
    | expression SHL expression   { $$ = BINARY(SHL, @$, $1, $3); }
    | expression SHR expression   { $$ = BINARY(SHR, @$, $1, $3); }
    | expression '&' expression   { $$ = BINARY(AND, @$, $1, $3); }
    | expression '^' expression   { $$ = BINARY(XOR, @$, $1, $3); }
    | expression '|' expression   { $$ = BINARY(OR, @$, $1, $3); }
    | expression '<' expression   { $$ = BINARY(LT, @$, $1, $3); }
    | expression '>' expression   { $$ = BINARY(GT, @$, $1, $3); }
    | expression LE expression    { $$ = BINARY(LE, @$, $1, $3); }
    | expression GE expression    { $$ = BINARY(GE, @$, $1, $3); }
    | expression EQ expression    { $$ = BINARY(EQ, @$, $1, $3); }
    | expression NE expression    { $$ = BINARY(NE, @$, $1, $3); }
    | expression AND expression   { $$ = BINARY(AND_THEN, @$, $1, $3); }
    | expression OR expression    { $$ = BINARY(OR_ELSE, @$, $1, $3); }
    | expression '?' expression ':' expression  { $$ = NODE(CHOICE, @$, .value = $1, .body = $3, .otherwise = $5); }
    ;

postfix
    : primary
    | postfix '(' arguments ')'  { $$ = NODE(CALL, @$, .left = $1, .items = $3); }
    | postfix '[' ranges ']'     { $$ = NODE(INDEX, @$, .left = $1, .items = $3); }
    | postfix '.' name           { $$ = NODE(MEMBER, @$, .left = $1, .right = $3); }
    ;

primary
    : name
    | string
    | list
    | TYPE           { $$ = NODE(TYPE, @$, .text = $1->text); }
    | INTEGER        { $$ = NODE(INTEGER, @$, .text = $1->text); }
    | REAL           { $$ = NODE(REAL, @$, .text = $1->text); }
    | TRUE           { $$ = NODE(TRUE, @$, .text = NULL); }
    | FALSE          { $$ = NODE(FALSE, @$, .text = NULL); }
    | '(' range ')'  { $$ = parser_parenthesize($2, @$); }
    ;

name:   NAME    { $$ = NODE(NAME, @$, .text = $1->text); } ;
string: STRING  { $$ = NODE(STRING, @$, .text = $1->text); } ;
list:   '[' arguments ']'  { $$ = NODE(LIST, @$, .items = $2); } ;

arguments: %empty { $$ = NONE; } | ranges | ranges ',' ;

ranges
    : range             { $$ = APPEND(NONE, $1); }
    | ranges ',' range  { $$ = APPEND($1, $3); }
    ;

%%

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser) {
    yysymbol_kind_t kinds[YYNTOKENS];
    const char *names[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);
    for (int i = 0; i < count; i++) names[i] = yysymbol_name(kinds[i]);
    parser_refuse_token(parser, names, count);
    return 0;
}
