/* A search space: the values of each parameter, and which combinations are allowed. */
#pragma once

#include "base/list.h"
#include "base/map.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *text;
    double number; /* NaN if it is none */
} Choice;

typedef struct {
    const char *name;
    LIST(Choice) choices;
} Parameter;

/* For each parameter, the place of its choice. */
typedef const int *Point;
typedef LIST(Point) PointList;

typedef struct {
    Arena *arena;
    LIST(Parameter) parameters;
    Point usual; /* what is used without tuning, or NULL */
    /* Asked once about each point; NULL if only those in `pool` are allowed. */
    bool (*allows)(void *data, Point point);
    void *data;
    PointList pool;   /* allowed points */
    bool is_complete; /* the pool has them all */
    Map verdicts;     /* by key */
} SearchSpace;

typedef struct {
    uint64_t state;
} Random;

/* From 0 up to `count`, which is excluded. */
int random_below(Random *random, int count);

/* The number of combinations, allowed or not. */
double space_size(const SearchSpace *space);
/* Lists a small space, and samples a large one. */
void space_fill_pool(SearchSpace *space, Random *random);
void space_add_allowed(SearchSpace *space, Point point);
bool space_allows(SearchSpace *space, Point point);
/* -1 if the parameter has no such choice. */
int space_find_choice(const Parameter *parameter, const char *text);
const char *space_choice_text(const SearchSpace *space, Point point, int parameter);

int *point_copy(const SearchSpace *space, Arena *arena, Point point); /* NULL gives the first point */
int *point_at_random(const SearchSpace *space, Arena *arena, Random *random);
/* Steps to the next in order. False after the last. */
bool point_advance(const SearchSpace *space, int *point);
bool point_equal(const SearchSpace *space, Point a, Point b);
/* A text that stands for it in a Map. */
const char *point_key(const SearchSpace *space, Arena *arena, Point point);
/* "U=4 i_tile=64" */
const char *point_text(const SearchSpace *space, Point point);
