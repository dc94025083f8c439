/* The report for people. */
#include "runner.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { KERNEL, CASE, VARIANT, TIME, SPREAD, SAMPLES, FLOPS, FLOPS_SHARE, BYTES, BYTES_SHARE, SPEED, COLUMN_COUNT };

typedef struct {
    char cells[COLUMN_COUNT][2 * KGEN_NAME_BYTES];
} Line;

static const Line heading = {
    {"kernel", "case", "target", "median", "spread", "samples", "GFLOP/s", "of peak", "GB/s", "of memory", "speed"}};

void kgen_row_title(const KgenRow *row, char title[4 * KGEN_NAME_BYTES]) {
    kgen_print_into(title, 4 * KGEN_NAME_BYTES, "%s%s%s%s%s %s", row->kernel, *row->label ? " " : "", row->label,
                    *row->sweep ? " " : "", row->sweep, row->variant);
}

double kgen_row_rate(const KgenRow *row, double work) {
    return row->measurement.seconds.median > 0 ? work / row->measurement.seconds.median : NAN;
}

static int decimals_for(double number) {
    return number >= 99.95 ? 0 : number >= 9.995 ? 1 : number >= 0.1 ? 2 : 4;
}

void kgen_seconds_text(double seconds, char text[KGEN_VALUE_TEXT_BYTES]) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    int unit = 0;
    for (; unit + 1 < KGEN_COUNT_OF(units) && seconds < 0.9995; unit++) seconds *= 1000;
    kgen_print_into(text, KGEN_VALUE_TEXT_BYTES, "%.*f %s", seconds < 1 ? 2 : decimals_for(seconds), seconds,
                    units[unit]);
}

static void set_rate(Line *line, int column, double rate, double peak) {
    if (rate > 0) KGEN_SET_TEXT(line->cells[column], "%.*f", decimals_for(1e-9 * rate), 1e-9 * rate);
    if (rate > 0 && peak > 0) KGEN_SET_TEXT(line->cells[column + 1], "%.0f%%", 100 * rate / peak);
}

static bool is_same_work(const KgenRow *a, const KgenRow *b) {
    return strcmp(a->kernel, b->kernel) == 0 && strcmp(a->label, b->label) == 0 && strcmp(a->sweep, b->sweep) == 0;
}

static void fill_line(const KgenReport *report, int index, Line *line) {
    const KgenRow *row = &report->items[index], *first = row;
    const KgenMeasurement *measurement = &row->measurement;
    double median = measurement->seconds.median;
    KGEN_SET_TEXT(line->cells[KERNEL], "%s", row->kernel);
    KGEN_SET_TEXT(line->cells[CASE], "%s%s%s", row->label, *row->label && *row->sweep ? " " : "", row->sweep);
    KGEN_SET_TEXT(line->cells[VARIANT], "%s", row->variant);
    kgen_seconds_text(median, line->cells[TIME]);
    if (measurement->samples > 1 && median > 0)
        KGEN_SET_TEXT(line->cells[SPREAD], "%.1f%%", 100 * measurement->spread / median);
    KGEN_SET_TEXT(line->cells[SAMPLES], "%" PRId64, measurement->samples);
    set_rate(line, FLOPS, kgen_row_rate(row, row->flops), row->peak_flops);
    set_rate(line, BYTES, kgen_row_rate(row, row->bytes), row->peak_bytes);
    while (first != report->items && is_same_work(first - 1, row)) first--;
    bool has_rival = first != row || (index + 1 < report->count && is_same_work(row + 1, row));
    if (has_rival && median > 0) KGEN_SET_TEXT(line->cells[SPEED], "%.2fx", first->measurement.seconds.median / median);
}

/* In characters of UTF-8. */
static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++) width += (*text & 0xc0) != 0x80;
    return width;
}

/* A column with nothing in it has a width of 0, and is left out. */
static void print_line(FILE *stream, const Line *line, const int *widths) {
    for (int column = 0; column < COLUMN_COUNT; column++) {
        if (widths[column] == 0) continue;
        const char *text = *line->cells[column] ? line->cells[column] : "-";
        int padding = widths[column] - width_of(text);
        fprintf(stream, "%*s%s%*s", (column ? 2 : 0) + (column > VARIANT ? padding : 0), "", text,
                column > VARIANT ? 0 : padding, "");
    }
    fputc('\n', stream);
}

static void print_details(FILE *stream, const KgenRow *row) {
    const KgenMeasurement *measurement = &row->measurement;
    char text[KGEN_VALUE_TEXT_BYTES], other[KGEN_VALUE_TEXT_BYTES];
    for (int i = 0; i < row->result_count; i++) {
        kgen_value_text(row->results[i].type, row->results[i].value, text);
        fprintf(stream, "    %s = %s\n", row->results[i].name, text);
    }
    kgen_seconds_text(measurement->upload_seconds, text);
    kgen_seconds_text(measurement->download_seconds, other);
    if (!row->threads) fprintf(stream, "    not counted: upload %s, download %s\n", text, other);
    for (const KgenReading *reading = measurement->readings;
         reading != measurement->readings + measurement->reading_count; reading++) {
        if (isnan(reading->value))
            fprintf(stream, "    %s is unavailable: %s\n", reading->name, reading->reason);
        else
            fprintf(stream, "    %s = %.6g\n", reading->name, reading->value);
    }
}

static bool is_same_device(const KgenRow *a, const KgenRow *b) {
    bool is_same_peak = a->peak_flops == b->peak_flops || (isnan(a->peak_flops) && isnan(b->peak_flops));
    return strcmp(a->device, b->device) == 0 && a->threads == b->threads && is_same_peak;
}

static void print_device(FILE *stream, const KgenRow *row) {
    fputs(row->device, stream);
    if (row->threads) fprintf(stream, ", %d thread%s", row->threads, row->threads > 1 ? "s" : "");
    if (row->peak_bytes > 0) fprintf(stream, ": memory %.1f GB/s", 1e-9 * row->peak_bytes);
    if (row->peak_flops > 0) fprintf(stream, ", peak %.1f GFLOP/s", 1e-9 * row->peak_flops);
    fputc('\n', stream);
}

static void print_notes(FILE *stream, const KgenReport *report) {
    int noisy = 0;
    bool is_cached = false, has_noisy_team = false;
    fputc('\n', stream);
    for (const KgenRow *row = report->items; row != report->items + report->count; row++) {
        const KgenRow *earlier = report->items;
        while (!is_same_device(earlier, row)) earlier++;
        if (earlier == row) print_device(stream, row);
        noisy += row->measurement.is_noisy;
        has_noisy_team |= row->measurement.is_noisy && row->threads > 1;
        is_cached |= kgen_row_rate(row, row->bytes) > 1.2 * row->peak_bytes;
    }
    if (is_cached) fputs("Well over 100% of memory's bandwidth means data in cache; --cold empties it.\n", stream);
    if (noisy) fputs("warning: a spread over 5% is noisy; try --pin, or a quieter machine.\n", stream);
    if (has_noisy_team)
        fputs("On a busy one, threads wait long for each other; try --threads 1, or OMP_WAIT_POLICY=passive.\n",
              stream);
}

void kgen_report_table(FILE *stream, const KgenReport *report) {
    if (report->count == 0) return;
    Line *lines = kgen_allocate((size_t)report->count, sizeof *lines);
    int widths[COLUMN_COUNT] = {0};
    for (int i = 0; i < report->count; i++) {
        fill_line(report, i, &lines[i]);
        for (int column = 0; column < COLUMN_COUNT; column++) {
            int width = width_of(lines[i].cells[column]), least = width_of(heading.cells[column]);
            if (width > widths[column]) widths[column] = width > least ? width : least;
        }
    }
    print_line(stream, &heading, widths);
    for (int i = 0; i < report->count; i++) {
        print_line(stream, &lines[i], widths);
        print_details(stream, &report->items[i]);
    }
    print_notes(stream, report);
    free(lines);
}
