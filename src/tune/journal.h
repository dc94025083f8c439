/* The record of a search: a file of JSON lines for each shard, to which each result is added as it arrives. The first
 * line says what the results are good for. Shards learn of each other's results by reading these files. */
#pragma once

#include "tune/search.h"

#include "base/context.h"

/* Results hold only while each of these stays the same. */
typedef struct {
    const char *name; /* as in "the NAME changed" */
    const char *value;
    bool is_local; /* it may differ between shards */
} Condition;

typedef struct {
    Context *context;
    const SearchSpace *space;
    const char *stem; /* the path without the shard and the extension */
    LIST(Condition) conditions;
    const char *search_name; /* the strategy and the seed */
    const char *launch;      /* as in TuneRequest */

    const char *path;
    FILE *stream;
    ResultList own;   /* of this search */
    ResultList other; /* of searches with another strategy or seed, which need not be measured again */
    Map ignored;      /* the shards' files that were warned of */
} Journal;

/* Opens and reads a shard's file, or that of a whole search if `shard_count` is 1. False after reporting an error. */
bool journal_open(Journal *journal, int shard, int shard_count, bool restarts);
/* False after reporting an error. */
bool journal_add(Journal *journal, const Result *result);
/* Says that this shard of this launch has ended. */
void journal_finish(Journal *journal);
/* What the other shards have found, with costs scaled so that the default has `usual_cost`. Counts those that have
 * ended in `finished`. */
ResultList journal_read_shards(Journal *journal, Arena *arena, double usual_cost, int *finished);
/* The file of a shard that has none yet, or NULL. */
const char *journal_find_missing(const Journal *journal, int shard_count);
void journal_close(Journal *journal);

/* Name to value, for the caller to release. */
struct json_t *point_json(const SearchSpace *space, Point point);
