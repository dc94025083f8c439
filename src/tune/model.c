/* The default strategy: a Gaussian process over the results, and the points of greatest expected improvement.
 *
 * It models the normal scores of the ranks, since times have long tails and failures have none. Two points are alike
 * by exp(-sum of weight * distance) over the parameters. A distance counts how far apart two choices are in their list,
 * whether they differ at all, and whether only one is a power of two. The weights are fitted by marginal likelihood. */
#include "tune/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_SAMPLES = 8,
    MOST_FITTED = 160,
    DRAWN = 600,
    ELITE = 5,
    MUTANTS = 60,
    CLIMBS = 3,
    CLIMBERS = 6,
    STEPS = 25
};
/* Of the logarithms of the weights: their spread a priori, and the step by which they are fitted. */
static const double PRIOR_SPREAD = 1.5, FITTING_STEP = 0.7, USUAL_NOISE = 0.01, SHARE_OF_EACH_TRAIT = 0.25;

/* What lasts from one proposal to the next. The last weight is the noise's variance. */
typedef struct Model {
    double *log_weights;
    int fitted_count, next_weight;
} Model;

/* A choice as the model sees it. */
typedef struct {
    float place, is_power;
} Trait;

typedef struct {
    Point point;
    Trait *traits;
    double improvement;
} Site;

typedef LIST(Site) SiteList;

typedef struct {
    Search *search;
    Model *model;
    Arena *arena;
    int width, count; /* of parameters, and of results */
    double *weights;
    Site *known;
    double *scores, *factor, *solved; /* the Cholesky factor of the covariance, and the scores through its inverse */
} Process;

static Site site_of(const Process *process, Point point) {
    Site site = {.point = point, .traits = NEW_ARRAY(process->arena, Trait, process->width)};
    for (int p = 0; p < process->width; p++) {
        const Parameter *parameter = &process->search->space->parameters.items[p];
        int exponent, last = parameter->choices.count - 1;
        site.traits[p] = (Trait){last ? (float)point[p] / (float)last : 0,
                                 frexp(parameter->choices.items[point[p]].number, &exponent) == 0.5};
    }
    return site;
}

static double likeness(const Process *process, const Site *a, const Site *b) {
    double sum = 0;
    for (int p = 0; p < process->width; p++) {
        double apart = a->traits[p].place - b->traits[p].place;
        double traits = (a->point[p] != b->point[p]) + (a->traits[p].is_power != b->traits[p].is_power);
        sum += process->weights[p] * (apart * apart + SHARE_OF_EACH_TRAIT * traits);
    }
    return exp(-sum);
}

static double dot(const double *a, const double *b, int count) {
    double even = 0, odd = 0;
    for (int i = 0; i + 1 < count; i += 2) even += a[i] * b[i], odd += a[i + 1] * b[i + 1];
    return even + odd + (count % 2 ? a[count - 1] * b[count - 1] : 0);
}

/* Through the inverse of the first `count` rows of the factor, in place. */
static void solve(const Process *process, double *vector, int count) {
    for (int i = 0; i < count; i++) {
        const double *row = process->factor + i * process->count;
        vector[i] = (vector[i] - dot(row, vector, i)) / row[i];
    }
}

static double usual_log_weight(const Process *process, int index) {
    int varied = 0;
    EACH (parameter, process->search->space->parameters) varied += parameter->choices.count > 1;
    return log(index == process->width ? USUAL_NOISE : 3.0 / varied);
}

/* Factors the covariance under the model's weights, and gives the logarithm of their posterior. */
static double condition(Process *process) {
    double posterior = 0;
    for (int p = 0; p <= process->width; p++) {
        double surprise = (process->model->log_weights[p] - usual_log_weight(process, p)) / PRIOR_SPREAD;
        process->weights[p] = exp(process->model->log_weights[p]);
        posterior -= surprise * surprise / 2;
    }
    for (int i = 0; i < process->count; i++) {
        double *row = process->factor + i * process->count;
        for (int j = 0; j < i; j++) row[j] = likeness(process, &process->known[i], &process->known[j]);
        solve(process, row, i);
        row[i] = sqrt(fmax(1 + process->weights[process->width] - dot(row, row, i), 1e-12));
        posterior -= log(row[i]);
    }
    memcpy(process->solved, process->scores, (size_t)process->count * sizeof(double));
    solve(process, process->solved, process->count);
    return posterior - dot(process->solved, process->solved, process->count) / 2;
}

/* The weights change slowly, so each new result buys a step for only a few of them, in turn. */
static void fit(Process *process) {
    Model *model = process->model;
    int fresh = process->search->results.count - model->fitted_count;
    int steps = (int)fmin(fresh * (process->width / 3.0 + 1), 2 * process->width + 2);
    model->fitted_count += fresh;
    double best = condition(process);
    for (int step = 0; step < steps; step++) {
        int p = model->next_weight++ % (process->width + 1);
        if (p < process->width && process->search->space->parameters.items[p].choices.count < 2) continue;
        double start = model->log_weights[p], kept = start;
        for (int sign = -1; sign <= 1 && kept == start; sign += 2) {
            model->log_weights[p] = start + sign * FITTING_STEP;
            double posterior = condition(process);
            if (posterior > best) best = posterior, kept = model->log_weights[p];
        }
        model->log_weights[p] = kept;
    }
    condition(process);
}

static double normal_share_below(double x) {
    return erfc(-x / M_SQRT2) / 2;
}

static double normal_quantile(double share) {
    double low = -8, high = 8;
    while (high - low > 1e-6) *(normal_share_below((low + high) / 2) < share ? &low : &high) = (low + high) / 2;
    return low;
}

/* Equal costs share a score. */
static double score_of(ResultList ranking, int place) {
    int first = place, last = place;
    while (first > 0 && ranking.items[first - 1].cost == ranking.items[place].cost) first--;
    while (last + 1 < ranking.count && ranking.items[last + 1].cost == ranking.items[place].cost) last++;
    return normal_quantile(((first + last) / 2.0 + 0.5) / ranking.count);
}

/* Of a long search, it takes the best results and an even sample of the rest. */
static Process process_new(Search *search, Arena *arena) {
    ResultList all = search_ranking(search, arena), ranking = {0};
    int width = search->space->parameters.count, count = all.count < MOST_FITTED ? all.count : MOST_FITTED,
        half = count / 2;
    for (int i = 0; i < count; i++)
        PUSH(arena, ranking,
             all.items[i < half ? i : half + (int64_t)(i - half) * (all.count - half) / (count - half)]);
    Process process = {search,
                       search->model,
                       arena,
                       width,
                       count,
                       NEW_ARRAY(arena, double, width + 1),
                       NEW_ARRAY(arena, Site, count),
                       NEW_ARRAY(arena, double, count),
                       NEW_ARRAY(arena, double, count *count),
                       NEW_ARRAY(arena, double, count)};
    for (int i = 0; i < count; i++) {
        process.known[i] = site_of(&process, ranking.items[i].point);
        process.scores[i] = score_of(ranking, i);
    }
    if (process.model) return process;
    process.model = search->model = NEW(search->space->arena, Model);
    process.model->log_weights = NEW_ARRAY(search->space->arena, double, width + 1);
    for (int p = 0; p <= width; p++) process.model->log_weights[p] = usual_log_weight(&process, p);
    return process;
}

static double expected_improvement(const Process *process, const Site *site, double *projection) {
    for (int i = 0; i < process->count; i++) projection[i] = likeness(process, site, &process->known[i]);
    solve(process, projection, process->count);
    double deviation = sqrt(fmax(1 - dot(projection, projection, process->count), 1e-12));
    double lead = (process->scores[0] - dot(projection, process->solved, process->count)) / deviation;
    return deviation * (lead * normal_share_below(lead) + exp(-lead * lead / 2) / sqrt(2 * M_PI));
}

typedef struct {
    SiteList sites;
    Map seen;
    double *projection;
} Shortlist;

/* Whether a point is allowed is asked here only if that is free. */
static void consider(const Process *process, Shortlist *list, Point point) {
    SearchSpace *space = process->search->space;
    const char *key = point_key(space, process->arena, point);
    const bool *verdict = map_get_string(&space->verdicts, key);
    if (verdict ? !*verdict : space->is_complete) return;
    if (map_get_string(&list->seen, key) || !search_is_open(process->search, process->arena, point)) return;
    map_put_string(process->arena, &list->seen, key, point);
    Site site = site_of(process, point);
    site.improvement = expected_improvement(process, &site, list->projection);
    PUSH(process->arena, list->sites, site);
}

static int most_promising_first(const void *a, const void *b) {
    double first = ((const Site *)a)->improvement, second = ((const Site *)b)->improvement;
    return (first < second) - (first > second);
}

static void sort_sites(SiteList sites) {
    if (sites.count) qsort(sites.items, (size_t)sites.count, sizeof(Site), most_promising_first);
}

/* A sample of the space, the neighbours of the best results, and then the neighbours of the most promising of those. */
static SiteList shortlist(const Process *process) {
    Search *search = process->search;
    PointList pool = search->space->pool;
    Shortlist list = {.projection = NEW_ARRAY(process->arena, double, process->count)};
    for (int i = 0; i < DRAWN && i < pool.count; i++)
        consider(process, &list, pool.items[pool.count <= DRAWN ? i : random_below(&search->random, pool.count)]);
    for (int i = 0; i < ELITE * MUTANTS; i++)
        consider(process, &list, search_mutate(search, process->arena, process->known[i % ELITE].point));
    for (int climb = 0; climb < CLIMBS; climb++) {
        sort_sites(list.sites);
        for (int i = 0; i < CLIMBERS * STEPS && i / STEPS < list.sites.count; i++)
            consider(process, &list, search_mutate(search, process->arena, list.sites.items[i / STEPS].point));
    }
    return list.sites;
}

/* Each pick makes those like it less attractive, so a batch spreads out. */
static void pick(const Process *process, SiteList sites, int count, PointList *proposals) {
    while (proposals->count < count && sites.count > 0) {
        Site *best = sites.items;
        EACH (site, sites)
            if (site->improvement > best->improvement) best = site;
        Site picked = *best;
        *best = sites.items[--sites.count];
        if (!search_take(process->search, picked.point, proposals) || proposals->count == count) continue;
        EACH (site, sites) site->improvement *= 1 - likeness(process, site, &picked);
    }
}

void model_propose(Search *search, int count, PointList *proposals) {
    if (search->results.count < FIRST_SAMPLES || space_size(search->space) <= 1) return;
    Arena arena = {0};
    Process process = process_new(search, &arena);
    fit(&process);
    pick(&process, shortlist(&process), count, proposals);
    arena_free(&arena);
}
