/* Choosing the points to try next, from the results so far. A lower cost is better. */
#pragma once

#include "tune/space.h"

typedef enum { STRATEGY_MODEL, STRATEGY_EXHAUSTIVE, STRATEGY_RANDOM, STRATEGY_GENETIC, STRATEGY_COUNT } Strategy;

typedef enum {
    OUTCOME_OK,
    OUTCOME_SLOW,    /* right, but dropped after a rough timing */
    OUTCOME_REFUSED, /* by the generator */
    OUTCOME_COMPILE_ERROR,
    OUTCOME_CRASH,
    OUTCOME_TIMEOUT,
    OUTCOME_WRONG,
    OUTCOME_COUNT
} Outcome;

typedef struct {
    Point point;
    Outcome outcome;
    double cost;         /* infinite after a failure */
    double spent;        /* seconds of the search that went into it */
    const char *code;    /* a hash of what was compiled; "" if unknown */
    const char *message; /* about a failure, or "" */
    bool is_foreign;     /* found by another shard */
} Result;

typedef LIST(Result) ResultList;

typedef struct {
    SearchSpace *space;
    Strategy strategy;
    Random random;
    int shard, shard_count; /* each point belongs to one shard */
    ResultList results;
    Map taken;      /* by key: the points that were proposed or have a result */
    int *cursor;    /* how far a walk through the whole space has come */
    int walked;     /* the same, through a pool */
    bool is_walked; /* to its end */
    struct Model *model;
} Search;

extern const char *const strategy_names[STRATEGY_COUNT];
extern const char *const outcome_names[OUTCOME_COUNT];

void search_start(Search *search, SearchSpace *space, Strategy strategy, uint64_t seed, int shard, int shard_count);
/* Up to `count` allowed points that are new. None once the space is used up. */
PointList search_propose(Search *search, int count);
void search_learn(Search *search, Result result);
/* The results, from the lowest cost up. */
ResultList search_ranking(const Search *search, Arena *arena);

/* For the strategies: whether a point is new and this shard's; and, if it is allowed too, adding it to `proposals`. */
bool search_is_open(const Search *search, Arena *arena, Point point);
bool search_take(Search *search, Point point, PointList *proposals);
/* A copy with one parameter changed, mostly to a value nearby. */
int *search_mutate(Search *search, Arena *arena, Point point);
/* model.c. It may propose fewer than `count`. */
void model_propose(Search *search, int count, PointList *proposals);
