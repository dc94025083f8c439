/* A report as a picture: the rate along a sweep, or a roofline. */
#include "chart.h"
#include "runner.h"

#include <math.h>
#include <string.h>

/* The first swept scalar, of the name given if there is one. */
static const KgenNamed *swept_scalar(const KgenRow *row, const char *name) {
    for (const KgenNamed *scalar = row->parameters; scalar != row->parameters + row->parameter_count; scalar++)
        if (scalar->is_swept && (!name || strcmp(scalar->name, name) == 0)) return scalar;
    return NULL;
}

static double number_of(const KgenNamed *scalar) {
    if (!scalar) return NAN;
    char kind = kgen_type_kind(scalar->type);
    return kind == 'f' ? scalar->value.f : kind == 'u' ? (double)scalar->value.u : (double)scalar->value.i;
}

/* The row's title, without the setting of the scalar `along`, which may be NULL. */
static void series_name(const KgenRow *row, const char *along, char name[4 * KGEN_NAME_BYTES]) {
    char setting[KGEN_NAME_BYTES + 2];
    kgen_row_title(row, name);
    KGEN_SET_TEXT(setting, " %s=", along ? along : "");
    char *start = along ? strstr(name, setting) : NULL, *end = start ? strchr(start + 1, ' ') : NULL;
    if (end) memmove(start, end, strlen(end) + 1);
}

static void draw_sweep(KgenChart *chart, const KgenReport *report, const char *along) {
    double low = INFINITY, high = -INFINITY;
    bool has_flops = true, has_bytes = true;
    for (const KgenRow *row = report->items; row != report->items + report->count; row++) {
        low = fmin(low, number_of(swept_scalar(row, along)));
        high = fmax(high, number_of(swept_scalar(row, along)));
        has_flops &= row->flops > 0;
        has_bytes &= row->bytes > 0;
    }
    chart->title =
        has_flops || has_bytes ? "Rate at the median time (higher is better)" : "Median time (lower is better)";
    chart->x = (KgenAxis){along, low > 0 && high >= 16 * low};
    chart->y.title = has_flops ? "GFLOP/s" : has_bytes ? "GB/s" : "microseconds";
    for (const KgenRow *row = report->items; row != report->items + report->count; row++) {
        char name[4 * KGEN_NAME_BYTES];
        series_name(row, along, name);
        double rate = 1e-9 * kgen_row_rate(row, has_flops ? row->flops : row->bytes);
        kgen_chart_add(chart, name, false, number_of(swept_scalar(row, along)),
                       has_flops || has_bytes ? rate : 1e6 * row->measurement.seconds.median);
    }
}

static void draw_roof(KgenChart *chart, const KgenRow *row, double low, double high) {
    char name[4 * KGEN_NAME_BYTES];
    double flops = 1e-9 * row->peak_flops, bytes = 1e-9 * row->peak_bytes;
    KGEN_SET_TEXT(name, "%s: memory %.1f GB/s, peak %.1f GFLOP/s", row->device, bytes, flops);
    kgen_chart_add(chart, name, true, low, low * bytes);
    kgen_chart_add(chart, name, true, flops / bytes, flops);
    kgen_chart_add(chart, name, true, high, flops);
}

static void draw_roofline(KgenChart *chart, const KgenReport *report, const char *along) {
    *chart = (KgenChart){.title = "Roofline", .x = {"FLOP per byte", true}, .y = {"GFLOP/s", true}};
    double low = INFINITY, high = 0;
    for (const KgenRow *row = report->items; row != report->items + report->count; row++) {
        double intensity = row->flops > 0 && row->bytes > 0 ? row->flops / row->bytes : NAN;
        char name[4 * KGEN_NAME_BYTES];
        series_name(row, along, name);
        kgen_chart_add(chart, name, false, intensity, 1e-9 * kgen_row_rate(row, row->flops));
        low = fmin(low, fmin(intensity, row->peak_flops / row->peak_bytes));
        high = fmax(high, fmax(intensity, row->peak_flops / row->peak_bytes));
    }
    if (chart->count == 0) return;
    for (const KgenRow *row = report->items; row != report->items + report->count; row++)
        if (row->peak_flops > 0 && row->peak_bytes > 0)
            draw_roof(chart, row, pow(10, floor(log10(low / 2))), pow(10, ceil(log10(2 * high))));
}

bool kgen_report_plot(const char *path, const KgenReport *report, bool is_roofline, KgenError *error) {
    const char *along = NULL;
    for (const KgenRow *row = report->items; row != report->items + report->count; row++)
        if (!along && swept_scalar(row, NULL)) along = swept_scalar(row, NULL)->name;
    KgenChart chart = {0};
    is_roofline |= !along;
    (is_roofline ? draw_roofline : draw_sweep)(&chart, report, along);
    bool is_written = is_roofline && chart.count == 0
                          ? kgen_fail(error, "a roofline needs floating-point work; state `flops` in the bench block")
                          : kgen_charts_write(&chart, 1, path, error);
    kgen_chart_free(&chart);
    return is_written;
}
