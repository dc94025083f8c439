#include "tune/space.h"

#include "base/text.h"
#include "support.h"

#include <string.h>

enum { MOST_LISTED = 20000, POOL_SIZE = 3000, MOST_DRAWS = 100000 };

int random_below(Random *random, int count) {
    return (int)(kgen_scramble(random->state += 0x9e3779b97f4a7c15) % (uint64_t)count);
}

double space_size(const SearchSpace *space) {
    double size = 1;
    EACH (parameter, space->parameters) size *= parameter->choices.count;
    return size;
}

int *point_copy(const SearchSpace *space, Arena *arena, Point point) {
    int *copy = NEW_ARRAY(arena, int, space->parameters.count + 1);
    if (point) memcpy(copy, point, (size_t)space->parameters.count * sizeof *copy);
    return copy;
}

int *point_at_random(const SearchSpace *space, Arena *arena, Random *random) {
    int *point = point_copy(space, arena, NULL);
    for (int p = 0; p < space->parameters.count; p++)
        point[p] = random_below(random, space->parameters.items[p].choices.count);
    return point;
}

bool point_advance(const SearchSpace *space, int *point) {
    for (int p = space->parameters.count - 1; p >= 0; p--) {
        if (++point[p] < space->parameters.items[p].choices.count) return true;
        point[p] = 0;
    }
    return false;
}

bool point_equal(const SearchSpace *space, Point a, Point b) {
    return memcmp(a, b, (size_t)space->parameters.count * sizeof *a) == 0;
}

/* Each place in base 32, with its last digit in lower case: a search makes thousands of these for each step. */
const char *point_key(const SearchSpace *space, Arena *arena, Point point) {
    char *key = arena_alloc(arena, 7 * (size_t)space->parameters.count + 1), *at = key;
    for (int p = 0; p < space->parameters.count; p++) {
        int rest = point[p];
        for (; rest >= 32; rest /= 32) *at++ = (char)('@' + rest % 32);
        *at++ = (char)('`' + rest);
    }
    return key;
}

const char *space_choice_text(const SearchSpace *space, Point point, int parameter) {
    return space->parameters.items[parameter].choices.items[point[parameter]].text;
}

const char *point_text(const SearchSpace *space, Point point) {
    Text text = {.arena = space->arena};
    for (int p = 0; p < space->parameters.count; p++)
        text_printf(&text, "%s%s=%s", p ? " " : "", space->parameters.items[p].name,
                    space_choice_text(space, point, p));
    return text_string(&text);
}

int space_find_choice(const Parameter *parameter, const char *text) {
    for (int i = 0; i < parameter->choices.count; i++)
        if (strcmp(parameter->choices.items[i].text, text) == 0) return i;
    return -1;
}

static const bool truths[] = {false, true};

void space_add_allowed(SearchSpace *space, Point point) {
    map_put_string(space->arena, &space->verdicts, point_key(space, space->arena, point), &truths[true]);
    PUSH(space->arena, space->pool, point_copy(space, space->arena, point));
}

bool space_allows(SearchSpace *space, Point point) {
    const char *key = point_key(space, space->arena, point);
    const bool *verdict = map_get_string(&space->verdicts, key);
    if (verdict || space->is_complete) return verdict && *verdict;
    bool is_allowed = space->allows(space->data, point);
    map_put_string(space->arena, &space->verdicts, key, &truths[is_allowed]);
    return is_allowed;
}

void space_fill_pool(SearchSpace *space, Random *random) {
    if (space->is_complete) return;
    if (space_size(space) <= MOST_LISTED) {
        int *point = point_copy(space, space->arena, NULL);
        do {
            if (space->allows(space->data, point)) space_add_allowed(space, point);
        } while (point_advance(space, point));
        space->is_complete = true;
        return;
    }
    for (int draw = 0; draw < MOST_DRAWS && space->pool.count < POOL_SIZE; draw++) {
        Point point = point_at_random(space, space->arena, random);
        if (space_allows(space, point)) PUSH(space->arena, space->pool, point);
    }
}
