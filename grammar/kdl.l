/* The tokens of KDL. The text has been through source_new, so every line ends with "\n". */
%option reentrant noyywrap nounput noinput nodefault never-interactive 8bit warn
%option prefix="kdl_" extra-type="Parser *"

%{
#include "grammar/kdl.tab.h"

#define YY_USER_ACTION parser_advance(yyextra, yyleng);
#define ADD(kind) parser_add_token(yyextra, kind, OP_NONE, NULL)
#define ADD_UPDATE(op) parser_add_token(yyextra, TOKEN_UPDATE, op, NULL)
#define REFUSE(message) parser_add_token(yyextra, TOKEN_KDL_error, OP_NONE, message)
%}

digits    [0-9]+(_[0-9]+)*
hex       0[xX][0-9a-fA-F]+(_[0-9a-fA-F]+)*
exponent  [eE][-+]?{digits}
scalar    bool|[iu](8|16|32|64)|f(16|32|64)|bf16
string    \"([^"\\\n\0]|\\["\\])*

%%

[ \t\n\f\v]+
"///"([^/\n].*)?                 parser_add_documentation(yyextra);
"//".*
"/*"([^*]|"*"+[^*/])*"*"+"/"
"/*"([^*]|"*"+[^*/])*"*"*        REFUSE("this comment has no end");

"assume"    ADD(TOKEN_ASSUME);
"bench"     ADD(TOKEN_BENCH);
"break"     ADD(TOKEN_BREAK);
"by"        ADD(TOKEN_BY);
"const"     ADD(TOKEN_CONST);
"continue"  ADD(TOKEN_CONTINUE);
"else"      ADD(TOKEN_ELSE);
"extern"    ADD(TOKEN_EXTERN);
"false"     ADD(TOKEN_FALSE);
"fn"        ADD(TOKEN_FN);
"for"       ADD(TOKEN_FOR);
"forall"    ADD(TOKEN_FORALL);
"if"        ADD(TOKEN_IF);
"import"    ADD(TOKEN_IMPORT);
"in"        ADD(TOKEN_IN);
"inout"     ADD(TOKEN_INOUT);
"kernel"    ADD(TOKEN_KERNEL);
"let"       ADD(TOKEN_LET);
"match"     ADD(TOKEN_MATCH);
"next"      ADD(TOKEN_NEXT);
"out"       ADD(TOKEN_OUT);
"param"     ADD(TOKEN_PARAM);
"repeat"    ADD(TOKEN_REPEAT);
"require"   ADD(TOKEN_REQUIRE);
"return"    ADD(TOKEN_RETURN);
"schedule"  ADD(TOKEN_SCHEDULE);
"struct"    ADD(TOKEN_STRUCT);
"true"      ADD(TOKEN_TRUE);
"var"       ADD(TOKEN_VAR);
"while"     ADD(TOKEN_WHILE);

{scalar}(x(2|4|8|16|32|64))?     ADD(TOKEN_TYPE);
[A-Za-z_][A-Za-z0-9_]*           ADD(TOKEN_NAME);

{digits}|{hex}                   ADD(TOKEN_INTEGER);
{digits}("."{digits})?{exponent}? ADD(TOKEN_REAL);
{digits}"."/[^.0-9]              REFUSE("a number needs digits on both sides of its dot, as in 1.0");
"."{digits}                      REFUSE("a number needs digits on both sides of its dot, as in 0.5");
{digits}("."{digits})?{exponent}?[A-Za-z_][A-Za-z0-9_]* {
    REFUSE("this is not a number; numbers look like 42, 1_000, 0xff, 0.5 or 1e-9, and have no suffix");
}

{string}\"                       ADD(TOKEN_STRING);
{string}\\                       REFUSE("a backslash in a string must be followed by '\"' or another backslash");
{string}                         REFUSE("this string has no closing quote");

"+="   ADD_UPDATE(OP_ADD);
"-="   ADD_UPDATE(OP_SUB);
"*="   ADD_UPDATE(OP_MUL);
"/="   ADD_UPDATE(OP_DIV);
"%="   ADD_UPDATE(OP_REM);
"&="   ADD_UPDATE(OP_AND);
"|="   ADD_UPDATE(OP_OR);
"^="   ADD_UPDATE(OP_XOR);
"<<="  ADD_UPDATE(OP_SHL);
">>="  ADD_UPDATE(OP_SHR);
"<<"   ADD(TOKEN_SHL);
">>"   ADD(TOKEN_SHR);
"<="   ADD(TOKEN_LE);
">="   ADD(TOKEN_GE);
"=="   ADD(TOKEN_EQ);
"!="   ADD(TOKEN_NE);
"&&"   ADD(TOKEN_AND);
"||"   ADD(TOKEN_OR);
".."   ADD(TOKEN_UNTIL);
"..="  ADD(TOKEN_THROUGH);
"->"   ADD(TOKEN_ARROW);
"=>"   ADD(TOKEN_THEN);
[-+*/%&|^~!<>=?:;,.(){}\[\]]     ADD(yytext[0]);

"++"   REFUSE("there is no '++'; write '+= 1'");
"**"   REFUSE("there is no '**'; write 'pow(x, y)'");
"#"    REFUSE("unexpected '#'; comments start with '//', and there is no preprocessor");
[\xc2-\xf4][\x80-\xbf]{1,3}|.    REFUSE(parser_describe_character(yyextra));

%%

void parser_scan(Parser *parser) {
    /* The scanner writes into its buffer, which must end with two zeros. */
    size_t length = parser->source->length;
    char *buffer = memcpy(arena_alloc(parser->context->arena, length + 2), parser->source->text, length);
    yyscan_t scanner;
    if (kdl_lex_init_extra(parser, &scanner) != 0) BUG("no memory for a scanner");
    kdl__scan_buffer(buffer, length + 2, scanner);
    kdl_lex(scanner);
    kdl_lex_destroy(scanner);
}
