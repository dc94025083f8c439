/* Schedule blocks. Their constants are worked out here; what the directives mean is for src/schedule to say. */
#include "front/checker.h"

#include <string.h>

static bool names(const char *selector, const char *name) {
    return name && strcmp(selector, name) == 0;
}

int schedule_fit(const Machine *machine, const Node *node) {
    const char *selector = node->detail;
    if (!selector) return 1;
    if (names(selector, machine->is_gpu ? "gpu" : "cpu")) return 2;
    if (names(names(selector, "cl") ? "opencl" : selector, machine->target)) return 3;
    return names(selector, machine->isa) ? 4 : 0;
}

static DirectiveItem check_item(Checker *checker, const Node *node) {
    DirectiveItem item = {.location = node->location};
    if (node->kind == NODE_STRING) {
        item.string = node->text;
    } else if (node->kind == NODE_NAME) {
        const Symbol *symbol = scope_find(checker, node->text);
        bool is_setting = symbol && (symbol->node->kind == NODE_CONST || symbol->node->kind == NODE_PARAM);
        const Operand *value = is_setting ? check_operand(checker, node) : NULL;
        const DataType *type = value ? operand_type(checker, value) : NULL;
        item.name = node->text;
        if (type && !type->rank && type->type.lanes == 1 && scalar_is_integer(type_computed(type).scalar))
            item.is_number = convert_to_constant(checker, value, "a number in a schedule", &item.number);
    } else {
        item.is_number =
            convert_to_constant(checker, check_value(checker, node), "a number in a schedule", &item.number);
    }
    return item;
}

static Directive check_directive(Checker *checker, const Node *node) {
    Directive directive = {.location = node->location};
    EACH (part, node->items) {
        DirectiveClause clause = {(*part)->text, .location = (*part)->location};
        EACH (item, (*part)->items) PUSH(checker->arena, clause.items, check_item(checker, *item));
        PUSH(checker->arena, directive.clauses, clause);
    }
    return directive;
}

Schedule schedule_check(Checker *checker, const Node *node, bool applies) {
    Schedule schedule = {node->detail, .location = node->location};
    Position outside = checker->at;
    checker->at = (Position){.frame = &(Frame){0}, .block = &(Block){0}};
    checker->ignores_definitions = !applies;
    EACH (item, node->items)
        if ((*item)->kind == NODE_CONST || (*item)->kind == NODE_PARAM)
            scope_declare(checker, *item, setting_value(checker, *item));
    EACH (item, node->items) {
        if ((*item)->kind == NODE_REQUIRE) setting_require(checker, *item);
        if ((*item)->kind == NODE_DIRECTIVE) PUSH(checker->arena, schedule.directives, check_directive(checker, *item));
    }
    scope_close(checker, 0);
    checker->ignores_definitions = false;
    checker->at = outside;
    return schedule;
}
