#include "chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 760, LEFT = 72, RIGHT = 730, TOP = 48, BOTTOM = 400, LEGEND_TOP = 468, LEGEND_STEP = 20 };

/* Told apart with any colour vision. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};

static bool can_show(KgenAxis axis, double value) {
    return isfinite(value) && (!axis.is_logarithmic || value > 0);
}

void kgen_chart_add(KgenChart *chart, const char *name, bool is_guide, double x, double y) {
    if (!can_show(chart->x, x) || !can_show(chart->y, y)) return;
    int place = 0;
    while (place < chart->count && strcmp(chart->series[place].name, name) != 0) place++;
    if (place == chart->count) {
        chart->series = kgen_resize(chart->series, (size_t)++chart->count, sizeof(KgenSeries));
        chart->series[place] = (KgenSeries){.name = kgen_format("%s", name), .is_guide = is_guide};
    }
    KgenSeries *series = &chart->series[place];
    series->points = kgen_resize(series->points, (size_t)series->count + 1, sizeof(KgenPoint));
    for (place = series->count++; place > 0 && series->points[place - 1].x > x; place--)
        series->points[place] = series->points[place - 1];
    series->points[place] = (KgenPoint){x, y};
}

void kgen_chart_free(KgenChart *chart) {
    for (int i = 0; i < chart->count; i++) {
        free(chart->series[i].name);
        free(chart->series[i].points);
    }
    free(chart->series);
}

/* Ticks stand at first, first + step and so on: values, or on a logarithmic axis their exponents. */
typedef struct {
    bool is_logarithmic;
    double first, step;
    int steps;
    int from, to; /* pixels */
} Scale;

static Scale scale_for(const KgenChart *chart, bool is_x) {
    bool is_logarithmic = (is_x ? chart->x : chart->y).is_logarithmic;
    double low = is_x || is_logarithmic ? INFINITY : 0, high = -INFINITY;
    bool are_whole = true;
    for (const KgenSeries *series = chart->series; series != chart->series + chart->count; series++) {
        for (int i = 0; i < series->count; i++) {
            double value = is_x ? series->points[i].x : series->points[i].y;
            are_whole &= value == floor(value);
            low = fmin(low, is_logarithmic ? log10(value) : value);
            high = fmax(high, is_logarithmic ? log10(value) : value);
        }
    }
    double rough = (high > low ? high - low : fmax(fabs(high), 1)) / 7, power = pow(10, floor(log10(rough)));
    double step = is_logarithmic ? ceil(rough) : power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
    if (are_whole) step = fmax(step, 1);
    double first = step * floor(low / step + 1e-9);
    int steps = (int)fmin(fmax(ceil((high - first) / step - 1e-9), 1), 20);
    return (Scale){is_logarithmic, first, step, steps, is_x ? LEFT : BOTTOM, is_x ? RIGHT : TOP};
}

static double pixel(const Scale *scale, double value) {
    double share = ((scale->is_logarithmic ? log10(value) : value) - scale->first) / (scale->step * scale->steps);
    return scale->from + share * (scale->to - scale->from);
}

static void print_text(FILE *stream, double x, double y, const char *attributes, const char *text) {
    fprintf(stream, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        fprintf(stream, strchr("<>&", *at) ? "&#%d;" : "%c", *at < ' ' ? ' ' : *at);
    fputs("</text>\n", stream);
}

static void print_line(FILE *stream, KgenPoint from, KgenPoint to, const char *attributes) {
    fprintf(stream, "<line x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\" %s/>\n", from.x, from.y, to.x, to.y,
            attributes);
}

static void print_ticks(FILE *stream, const Scale *scale, bool is_x) {
    for (int i = 0; i <= scale->steps; i++) {
        double tick = scale->first + i * scale->step, value = scale->is_logarithmic ? pow(10, tick) : tick;
        double at = pixel(scale, value);
        char label[32];
        KGEN_SET_TEXT(label, "%.8g", value);
        print_line(stream, is_x ? (KgenPoint){at, TOP} : (KgenPoint){LEFT, at},
                   is_x ? (KgenPoint){at, BOTTOM} : (KgenPoint){RIGHT, at}, i ? "stroke=\"#ddd\"" : "stroke=\"#555\"");
        print_text(stream, is_x ? at : LEFT - 8, is_x ? BOTTOM + 18 : at + 4,
                   is_x ? "text-anchor=\"middle\"" : "text-anchor=\"end\"", label);
    }
}

static void print_mark(FILE *stream, double x, double y, const char *colour) {
    fprintf(stream, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\" fill=\"%s\"/>\n", x, y, colour);
}

static void print_series(FILE *stream, const KgenSeries *series, int index, const Scale *x, const Scale *y) {
    const char *colour = colours[index % KGEN_COUNT_OF(colours)];
    char stroke[96];
    KGEN_SET_TEXT(stroke, "stroke=\"%s\" stroke-width=\"2\"%s", colour,
                  series->is_guide ? " stroke-dasharray=\"6 4\"" : "");
    fprintf(stream, "<polyline fill=\"none\" %s points=\"", stroke);
    for (int i = 0; i < series->count; i++)
        fprintf(stream, "%s%.1f,%.1f", i ? " " : "", pixel(x, series->points[i].x), pixel(y, series->points[i].y));
    fputs("\"/>\n", stream);
    for (int i = 0; i < series->count && !series->is_guide; i++)
        print_mark(stream, pixel(x, series->points[i].x), pixel(y, series->points[i].y), colour);
    double row = LEGEND_TOP + index * LEGEND_STEP;
    print_line(stream, (KgenPoint){LEFT, row}, (KgenPoint){LEFT + 26, row}, stroke);
    if (!series->is_guide) print_mark(stream, LEFT + 13, row, colour);
    print_text(stream, LEFT + 34, row + 4, "", series->name);
}

static int height_of(const KgenChart *chart) {
    return chart->count ? LEGEND_TOP + chart->count * LEGEND_STEP : 0;
}

static void print_chart(FILE *stream, const KgenChart *chart, int top) {
    Scale x = scale_for(chart, true), y = scale_for(chart, false);
    fprintf(stream, "<g transform=\"translate(0 %d)\">\n", top);
    print_text(stream, LEFT, TOP - 20, "font-size=\"16\"", chart->title);
    print_text(stream, (LEFT + RIGHT) / 2.0, BOTTOM + 40, "text-anchor=\"middle\"", chart->x.title);
    print_text(stream, -(TOP + BOTTOM) / 2.0, 18, "text-anchor=\"middle\" transform=\"rotate(-90)\"", chart->y.title);
    print_ticks(stream, &x, true);
    print_ticks(stream, &y, false);
    for (int i = 0; i < chart->count; i++) print_series(stream, &chart->series[i], i, &x, &y);
    fputs("</g>\n", stream);
}

bool kgen_charts_write(const KgenChart *charts, int count, const char *path, KgenError *error) {
    int height = 0;
    for (int i = 0; i < count; i++) height += height_of(&charts[i]);
    KgenOutput output;
    if (height == 0) return kgen_fail(error, "there is nothing to draw in %s", path);
    if (!kgen_output_open(&output, path, error)) return false;
    fprintf(output.stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
            "font-family=\"sans-serif\" font-size=\"12\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            WIDTH, height, WIDTH, height);
    for (int i = 0, top = 0; i < count; top += height_of(&charts[i++]))
        if (charts[i].count) print_chart(output.stream, &charts[i], top);
    fputs("</svg>\n", output.stream);
    return kgen_output_close(&output, error);
}
