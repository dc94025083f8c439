#include "tune/search.h"

#include "support.h"

#include <stdlib.h>

enum { RANDOM_TRIES = 200, POPULATION = 16, TOURNAMENT = 3, BREEDING_TRIES = 200 };

const char *const strategy_names[] = {"model", "exhaustive", "random", "genetic"};
const char *const outcome_names[] = {"ok", "slow", "refused", "compile_error", "crash", "timeout", "wrong"};

void search_start(Search *search, SearchSpace *space, Strategy strategy, uint64_t seed, int shard, int shard_count) {
    *search = (Search){.space = space, .strategy = strategy, .shard = shard, .shard_count = shard_count};
    search->random.state = kgen_scramble(kgen_scramble(seed) + (uint64_t)shard);
    space_fill_pool(space, &search->random);
}

static bool is_own(const Search *search, Point point) {
    uint64_t hash = 1;
    for (int p = 0; search->shard_count > 1 && p < search->space->parameters.count; p++)
        hash = kgen_scramble(hash + (uint64_t)point[p]);
    return (int)(hash % (uint64_t)search->shard_count) == search->shard;
}

bool search_is_open(const Search *search, Arena *arena, Point point) {
    return is_own(search, point) && !map_get_string(&search->taken, point_key(search->space, arena, point));
}

static void mark_taken(Search *search, Point point) {
    Arena *arena = search->space->arena;
    map_put_string(arena, &search->taken, point_key(search->space, arena, point), search);
}

bool search_take(Search *search, Point point, PointList *proposals) {
    SearchSpace *space = search->space;
    if (!search_is_open(search, space->arena, point) || !space_allows(space, point)) return false;
    mark_taken(search, point);
    PUSH(space->arena, *proposals, point_copy(space, space->arena, point));
    return true;
}

void search_learn(Search *search, Result result) {
    mark_taken(search, result.point);
    PUSH(search->space->arena, search->results, result);
}

static int compare_costs(const void *a, const void *b) {
    double first = ((const Result *)a)->cost, second = ((const Result *)b)->cost;
    return (first > second) - (first < second);
}

ResultList search_ranking(const Search *search, Arena *arena) {
    ResultList ranking = {0};
    EACH (result, search->results) PUSH(arena, ranking, *result);
    if (ranking.count) qsort(ranking.items, (size_t)ranking.count, sizeof(Result), compare_costs);
    return ranking;
}

int *search_mutate(Search *search, Arena *arena, Point point) {
    const SearchSpace *space = search->space;
    int *changed = point_copy(space, arena, point);
    if (space_size(space) <= 1) return changed;
    int p, count;
    do {
        p = random_below(&search->random, space->parameters.count);
        count = space->parameters.items[p].choices.count;
    } while (count < 2);
    int step = random_below(&search->random, 2)   ? 1 + random_below(&search->random, count - 1)
               : random_below(&search->random, 2) ? 1
                                                  : count - 1;
    changed[p] = (point[p] + step) % count;
    return changed;
}

/* Through the pool, and then, unless that is the whole space, through everything. */
static bool take_next(Search *search, PointList *proposals) {
    SearchSpace *space = search->space;
    while (search->walked < space->pool.count)
        if (search_take(search, space->pool.items[search->walked++], proposals)) return true;
    if (space->is_complete || search->strategy != STRATEGY_EXHAUSTIVE) return false;
    if (!search->cursor) search->cursor = point_copy(space, space->arena, NULL);
    while (!search->is_walked) {
        bool is_taken = space->allows(space->data, search->cursor) && search_take(search, search->cursor, proposals);
        search->is_walked = !point_advance(space, search->cursor);
        if (is_taken) return true;
    }
    return false;
}

static bool take_at_random(Search *search, PointList *proposals) {
    SearchSpace *space = search->space;
    for (int try = 0; try < RANDOM_TRIES; try++) {
        bool is_pooled = space->is_complete && space->pool.count;
        Point point = is_pooled ? space->pool.items[random_below(&search->random, space->pool.count)]
                                : point_at_random(space, space->arena, &search->random);
        if (search_take(search, point, proposals)) return true;
    }
    return take_next(search, proposals);
}

static Point choose_parent(Search *search, ResultList ranking) {
    int best = POPULATION;
    for (int i = 0; i < TOURNAMENT; i++) {
        int place = random_below(&search->random, POPULATION);
        if (place < best) best = place;
    }
    return ranking.items[best].point;
}

/* The population is always the best results so far. */
static bool take_offspring(Search *search, PointList *proposals) {
    if (search->results.count < POPULATION) return false;
    Arena arena = {0};
    ResultList ranking = search_ranking(search, &arena);
    bool is_taken = false;
    for (int try = 0; try < BREEDING_TRIES && !is_taken; try++) {
        int *child = point_copy(search->space, &arena, choose_parent(search, ranking));
        Point other = choose_parent(search, ranking);
        for (int p = 0; p < search->space->parameters.count; p++)
            if (random_below(&search->random, 2)) child[p] = other[p];
        while (random_below(&search->random, 2)) child = search_mutate(search, &arena, child);
        is_taken = search_take(search, child, proposals);
    }
    arena_free(&arena);
    return is_taken;
}

PointList search_propose(Search *search, int count) {
    PointList proposals = {0};
    if (search->strategy == STRATEGY_MODEL) model_propose(search, count, &proposals);
    for (bool has_more = true; has_more && proposals.count < count;) {
        if (search->strategy == STRATEGY_GENETIC && take_offspring(search, &proposals)) continue;
        has_more = (search->strategy == STRATEGY_EXHAUSTIVE ? take_next : take_at_random)(search, &proposals);
    }
    return proposals;
}
