/* Line charts as SVG. */
#pragma once

#include "support.h"

typedef struct {
    double x, y;
} KgenPoint;

typedef struct {
    char *name;
    bool is_guide; /* a dashed line with no marks */
    KgenPoint *points;
    int count;
} KgenSeries;

typedef struct {
    const char *title;
    bool is_logarithmic;
} KgenAxis;

typedef struct {
    const char *title;
    KgenAxis x, y;
    KgenSeries *series;
    int count;
} KgenChart;

/* Adds a point to the series of that name, which is made if it is new. One that the axes cannot show is dropped. */
void kgen_chart_add(KgenChart *chart, const char *name, bool is_guide, double x, double y);
/* Draws them one below the other. */
bool kgen_charts_write(const KgenChart *charts, int count, const char *path, KgenError *error);
void kgen_chart_free(KgenChart *chart);
