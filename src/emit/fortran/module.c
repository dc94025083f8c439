/* The module and its procedures. */
#include "emit/fortran/fortran.h"

#include "emit/entry_checks.h"
#include "emit/fortran/lanes.h"
#include "emit/fortran/lines.h"
#include "emit/fortran/sequence.h"
#include "emit/fortran/writer.h"
#include "emit/layout.h"
#include "ir/linear.h"
#include "ir/walk.h"
#include "passes/passes.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NAME = 63 };

/* The first sequencing lets the work on lanes be moved ahead of its statement; the second is for masked loads. */
static Block scalar_statements(Context *context, Block block) {
    block = fortran_lane_loops(context, fortran_sequence_block(context, block));
    return fortran_hide_subscripts(context, fortran_sequence_block(context, block));
}

static Expr *write_steps_to(Writer *writer, Expr *expr) {
    Block before = {0};
    expr = fortran_sequence_expr(writer->context, expr, &before);
    fortran_statements(writer, before);
    return expr;
}

static Spelled name_of(Writer *writer, const Var *var) {
    return spelled_atom(names_of(writer->printer->names, var));
}

static Spelled bytes_of(Writer *writer, const Var *array) {
    Context *context = writer->context;
    return print_expr(writer->printer, expr_times(context, var_element_count(context, array), type_bytes(array->type)));
}

static void write_checks(Writer *writer, const Kernel *kernel) {
    Context *context = writer->context;
    Speller *speller = writer->printer->speller;
    EACH (check, kernel->checks) {
        Expr *is_broken = expr_unary(context, OP_NOT, write_steps_to(writer, check->condition));
        fortran_stop_if(writer, fortran_text(writer, is_broken), check->reason);
    }
    EACH (item, kernel->parameters) {
        const Var *array = *item;
        if (array->alignment <= type_bytes(array->type)) continue;
        Spelled operands[] = {name_of(writer, array),
                              print_expr(writer->printer, expr_index(context, array->alignment))};
        fortran_stop_if(writer, spell(speller, "is_misaligned", TYPE_INDEX, TYPE_BOOL, 2, operands).text,
                        entry_alignment_reason(context, array));
    }
    ArrayPairList pairs = entry_disjoint_pairs(context, kernel);
    EACH (pair, pairs) {
        Spelled operands[] = {name_of(writer, pair->first), bytes_of(writer, pair->first),
                              name_of(writer, pair->second), bytes_of(writer, pair->second)};
        fortran_stop_if(writer, spell(speller, "overlap", TYPE_INDEX, TYPE_BOOL, 4, operands).text, pair->reason);
    }
    if (writer->text.length) text_append(&writer->text, "\n");
}

/* Whether code, outside its comments and strings, holds `word` as a name or as the kind of a literal. */
static bool mentions(const char *code, const char *word) {
    size_t length = strlen(word);
    for (const char *at = code; *at;) {
        size_t span = 1;
        if (*at == '!' && at[1] != '$') span = strcspn(at, "\n");
        if (*at == '#') span = strcspn(at, "\n");
        if (*at == '"' && strchr(at + 1, '"')) span = strcspn(at + 1, "\"") + 2;
        while (isalpha((unsigned char)*at) && (isalnum((unsigned char)at[span]) || at[span] == '_')) span++;
        if (span == length && strncmp(at, word, length) == 0) return true;
        at += span;
    }
    return false;
}

static void describe_parameters(Writer *writer, const Kernel *kernel, const char *body, Fields *fields) {
    Arena *arena = writer->context->arena;
    StringList arguments = {0};
    fields_flag(fields, "unused", false);
    EACH (parameter, kernel->parameters) {
        const char *name = name_of(writer, *parameter).text;
        PUSH(arena, arguments, name);
        if (mentions(body, name)) continue;
        /* An assumed-size array cannot be named as a whole. */
        Spelled whole = spelled_atom(name);
        if ((*parameter)->leading) whole = spell(writer->printer->speller, "address", TYPE_INDEX, TYPE_BOOL, 1, &whole);
        fields_text(fields_item(fields, "unused"), "name", whole.text);
    }
    fields_text(fields, "arguments", layout_join(arena, arguments, ", "));
}

static void describe_documentation(Arena *arena, const Kernel *kernel, Fields *fields) {
    StringList lines = layout_lines(arena, kernel->documentation ? kernel->documentation : "");
    fields_flag(fields, "documentation", false);
    EACH (line, lines)
        fields_text(fields_item(fields, "documentation"), "line", layout_comment(arena, *line + (**line == ' ')));
}

static const char *joined_lines(Arena *arena, const char *first, const char *second) {
    return layout_join(arena, layout_lines(arena, arena_printf(arena, "%s%s%s", first, *first ? "\n" : "", second)),
                       "\n");
}

static const char *procedure_text(Writer *writer, Templates *templates, const Entry *entry, const char *name) {
    Context *context = writer->context;
    Arena *arena = context->arena;
    const Kernel *kernel = entry->variants.items[0].kernel;
    VarList tables = kernel_tables(context, kernel);
    EACH (table, tables) fortran_declare_table(writer, *table);

    writer->entry_name = entry->name;
    writer->text = (Text){.arena = arena};
    writer->slots = writer->alive = (SlotList){0};
    names_open_scope(writer->printer->names);
    const char *parameters = fortran_declare_parameters(writer, kernel), *result = NULL;
    Block statements = kernel->body;
    if (kernel->result) {
        Var *answer = var_new(context, VAR_LOCAL, "answer", kernel->result->type);
        result = fortran_declare_local(writer, answer);
        block_add(context, &statements, stmt_assign(context, expr_var(context, answer), kernel->result));
    }
    if (!context->omits_checks) write_checks(writer, kernel);
    fortran_statements(writer, scalar_statements(context, statements));

    Fields *fields = fields_new(arena);
    const char *body = joined_lines(arena, "", text_string(&writer->text));
    fields_text(fields, "name", name);
    fields_text(fields, "label", arena_printf(arena, "%s_fortran", entry->name));
    fields_text(fields, "unit", result ? "function" : "subroutine");
    fields_text(fields, "result", result);
    fields_text(fields, "declarations",
                joined_lines(arena, parameters, fortran_slot_declarations(writer, writer->slots)));
    fields_text(fields, "body", body);
    describe_parameters(writer, kernel, body, fields);
    describe_documentation(arena, kernel, fields);
    names_close_scope(writer->printer->names);
    return joined_lines(arena, "", template_render(templates, "fortran/procedure.f90", fields));
}

static const char *kinds_in(Arena *arena, const Table *table, const char *code) {
    StringList imports = {0};
    const TableNode *kinds = table_child(table->root, "kinds");
    if (!kinds) return "";
    EACH (item, kinds->children) {
        const TableNode *kind = *item;
        if (!kind->text || !mentions(code, kind->key)) continue;
        bool is_renamed = strcmp(kind->key, kind->text) != 0;
        PUSH(arena, imports, is_renamed ? arena_printf(arena, "%s => %s", kind->key, kind->text) : kind->key);
    }
    return layout_join(arena, imports, ", ");
}

static bool is_intrinsic(StringList intrinsics, const char *name) {
    EACH (intrinsic, intrinsics)
        if (strcasecmp(*intrinsic, name) == 0) return true;
    return false;
}

StringList fortran_name_entries(Generation *generation, const char *module_ending, const char *entry_ending,
                                Names *names, Fields *fields) {
    Arena *arena = generation->context->arena;
    const Table *public_table = table_load(generation->templates, "fortran/public.yaml");
    if (!public_table) return (StringList){0};
    StringList intrinsics = table_words(arena, public_table, "intrinsics", NULL), inner_names = {0};
    Names *public_names = names_new(generation->context, public_table);
    int room = LONGEST_NAME - (int)strlen(module_ending);
    const char *module =
        names_take(public_names, arena_printf(arena, "%.*s%s", room, generate_identifier(generation), module_ending));
    bool renames = false;
    names_take(names, module);
    EACH (entry, generation->entries) {
        const char *name = arena_printf(arena, "%s%s", entry->name, entry_ending);
        names_export(public_names, name, entry->kernel->location);
        const char *wanted = is_intrinsic(intrinsics, name) ? arena_printf(arena, "%s_kernel", name) : name;
        PUSH(arena, inner_names, names_take(names, wanted));
        if (strcmp(LAST(inner_names), name) == 0) continue;
        renames = true;
        Fields *item = fields_item(fields, "renamed");
        fields_text(item, "name", name);
        fields_text(item, "inner_name", LAST(inner_names));
    }
    fields_flag(fields, "renames", renames);
    fields_text(fields, "module", module);
    fields_text(fields, "inner_module",
                renames ? names_take(names, arena_printf(arena, "%.57s_inner", module)) : module);
    return inner_names;
}

static void describe_module(Generation *generation, Names *names, StringList inner_names, Fields *fields) {
    Context *context = generation->context;
    Arena *arena = context->arena;
    Helpers helpers = {0};
    Writer writer = {.context = context,
                     .printer = printer_new(speller_new(context, generation->table, names, &helpers)),
                     .constants = {.arena = arena},
                     .has_line_directives = generation->options.has_line_directives};
    writer.printer->expr_hook = fortran_expr_hook;
    writer.printer->data = &writer;
    Text code = {.arena = arena};
    fields_flag(fields, "entries", false);
    for (int k = 0; k < generation->entries.count; k++) {
        const Entry *entry = &generation->entries.items[k];
        const char *procedure = procedure_text(&writer, generation->templates, entry, inner_names.items[k]);
        Fields *item = fields_item(fields, "entries");
        fields_text(item, "inner_name", inner_names.items[k]);
        fields_text(item, "procedure", procedure);
        text_printf(&code, "%s\n", procedure);
    }
    fields_text(fields, "helpers", joined_lines(arena, "", helpers_text(arena, &helpers)));
    fields_text(fields, "constants", joined_lines(arena, "", text_string(&writer.constants)));
    text_printf(&code, "%s\n%s", helpers_text(arena, &helpers), text_string(&writer.constants));
    fields_text(fields, "kinds", kinds_in(arena, generation->table, text_string(&code)));
}

void emit_fortran(Generation *generation) {
    Context *context = generation->context;
    EACH (entry, generation->entries)
        if (!passes_lower_for_cpu(context, entry->variants.items[0].kernel, entry->variants.items[0].machine)) return;

    Fields *fields = generate_fields(generation);
    Names *names = names_new(context, generation->table);
    StringList inner_names = fortran_name_entries(generation, "_kernels", "", names, fields);
    if (!inner_names.count) return;
    describe_module(generation, names, inner_names, fields);
    generate_file(generation, ".f90", "fortran/module.f90", fields);
    LAST(generation->files).text =
        fortran_fit_lines(context, LAST(generation->files).text, generation->options.line_length);
}
