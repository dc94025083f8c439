#include "job.h"

#include "value.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define AT(kind, member) KGEN_TAKES_##kind, offsetof(KgenJob, member)

const KgenJobOption kgen_job_options[] = {
    {"library", 'L', true, AT(TEXTS, folders), "DIR", "look for modules in DIR"},
    {"debug", 0, true, AT(NOTHING, is_debug), NULL, "take the module's debug flavour"},
    {"kernel", 'k', true, AT(ITEMS, kernels), "NAME", "take only this kernel; may be repeated"},
    {"variant", 't', true, AT(ITEMS, variants), "NAME", "take only this variant or target; may be repeated"},
    {"case", 0, false, AT(TEXTS, cases), "LABEL", "take only this bench block; may be repeated"},
    {"set", 0, false, AT(TEXTS, settings), "NAME=VALUE",
     "set a scalar, sweep it (n=1,2,4), or read an array (a=FILE.npy)"},
    {"seed", 0, false, AT(INTEGER, seed), "N", "seed the random inputs"},
    {"repeat", 0, false, AT(COUNT, repeat), "N", "take N samples"},
    {"max-time", 0, false, AT(AMOUNT, max_seconds), "SECONDS", "stop waiting for steady times after so long (2)"},
    {"timeout", 0, false, AT(AMOUNT, timeout), "SECONDS", "give up a measurement that takes longer"},
    {"cold", 0, false, AT(NOTHING, is_cold), NULL, "empty the caches before each call"},
    {"probe", 0, false, AT(ITEMS, probes), "LIST", "any of time, papi:EVENT, energy and temperature"},
    {"peaks", 0, false, AT(CHOICE, peaks), "no|once|afresh", "when to measure the device's bandwidth and peak"},
    {"threads", 0, false, AT(COUNT, threads), "N", "use N threads on the CPU"},
    {"pin", 0, false, AT(TEXT, pin), "CPUS", "bind the threads to CPUs, such as 0,2-3"},
    {"preheat", 0, false, AT(AMOUNT, preheat), "CELSIUS", "first load the CPU until it is this hot"},
    {"preheat-limit", 0, false, AT(AMOUNT, preheat_limit), "SECONDS", "give up preheating after so long (60)"},
    {"platform", 0, false, AT(TEXT, choice.platform), "WHICH", "the platform, by index or by part of its name"},
    {"device", 0, false, AT(TEXT, choice.device), "WHICH", "the device, by index or by part of its name"},
    {"vendor", 0, false, AT(TEXT, choice.vendor), "NAME", "the device's vendor"},
    {"device-type", 0, false, AT(CHOICE, choice.type), "cpu|gpu|accelerator|all", "the device's type"},
    {"format", 0, false, AT(CHOICE, format), "table|json|yaml|csv", "the form of the report"},
    {"json", 0, false, AT(NOTHING, is_json), NULL, "the same as --format json"},
    {"plot", 0, false, AT(TEXT, plot), "FILE.svg", "draw the sweep, or else a roofline"},
    {"roofline", 0, false, AT(NOTHING, is_roofline), NULL, "make that plot a roofline, even of a sweep"},
    {"output", 'o', false, AT(TEXT, output), "DIR", "save LABEL.timings, and the outputs as LABEL.NAME.npy"},
    {"label", 0, false, AT(TEXT, label), "LABEL", "name the saved files"},
    {"stdin", 0, true, AT(NOTHING, is_batch), NULL, "run each line of the input, TAG ARGUMENT..., as a job"},
    {"tag", 0, true, AT(TEXT, tag), "TAG", NULL},
    {"help", 'h', true, AT(NOTHING, wants_help), NULL, "print this help"},
    {0},
};

enum { OPTION_COUNT = KGEN_COUNT_OF(kgen_job_options) - 1, FIRST_LONG_CODE = 256, MOST_THREADS = 4096 };

static bool is_listed(const char *text, const char *separated_by_bars) {
    char *list = kgen_format("|%s|", separated_by_bars), *item = kgen_format("|%s|", text);
    bool is_found = !strchr(text, '|') && strstr(list, item);
    free(list);
    free(item);
    return is_found;
}

static bool store_number(const KgenJobOption *option, void *place, const char *text, KgenError *error) {
    KgenValue value;
    if (option->kind == KGEN_TAKES_AMOUNT) {
        if (!kgen_value_parse(KGEN_F64, text, &value) || !isfinite(value.f) || value.f <= 0)
            return kgen_fail(error, "--%s takes a number above 0, not '%s'", option->name, text);
        *(double *)place = value.f;
        return true;
    }
    int least = option->kind == KGEN_TAKES_COUNT;
    if (!kgen_value_parse(KGEN_I64, text, &value) || value.i < least)
        return kgen_fail(error, "--%s takes a whole number of at least %d, not '%s'", option->name, least, text);
    *(int64_t *)place = value.i;
    return true;
}

static bool store(const KgenJobOption *option, KgenJob *job, const char *text, KgenError *error) {
    void *place = (char *)job + option->offset;
    if (option->kind == KGEN_TAKES_CHOICE && !is_listed(text, option->argument))
        return kgen_fail(error, "--%s takes %s, not '%s'", option->name, option->argument, text);
    switch (option->kind) {
    case KGEN_TAKES_NOTHING: *(bool *)place = true; return true;
    case KGEN_TAKES_TEXT:
    case KGEN_TAKES_CHOICE: *(const char **)place = text; return true;
    case KGEN_TAKES_TEXTS: kgen_words_add(place, text); return true;
    case KGEN_TAKES_ITEMS: kgen_words_add_items(place, text); return true;
    default: return store_number(option, place, text, error);
    }
}

static void describe_to_getopt(struct option *longs, char *shorts) {
    shorts += sprintf(shorts, "-:");
    for (int i = 0; i < OPTION_COUNT; i++) {
        const KgenJobOption *option = &kgen_job_options[i];
        longs[i] = (struct option){option->name, option->argument ? required_argument : no_argument, NULL,
                                   option->letter ? option->letter : FIRST_LONG_CODE + i};
        if (option->letter) shorts += sprintf(shorts, "%c%s", option->letter, option->argument ? ":" : "");
    }
}

/* NAME=VALUE is short for --set. */
static void add_operand(KgenJob *job, const char *word) {
    kgen_words_add(word[strcspn(word, "=/")] == '=' ? &job->settings : &job->operands, word);
}

static bool read_words(const KgenWords *words, KgenJob *job, KgenError *error) {
    struct option longs[OPTION_COUNT + 1] = {0};
    char shorts[2 * OPTION_COUNT + 3];
    describe_to_getopt(longs, shorts);
    optind = 0;
    for (int code, at = 1; (code = getopt_long(words->count, words->items, shorts, longs, NULL)) != -1; at = optind) {
        if (code == ':') return kgen_fail(error, "the option '%s' needs a value", words->items[at]);
        if (code == '?') return kgen_fail(error, "the option '%s' is not known", words->items[at]);
        if (code == 1) add_operand(job, optarg);
        for (int i = 0; i < OPTION_COUNT; i++)
            if (longs[i].val == code && !store(&kgen_job_options[i], job, optarg, error)) return false;
    }
    for (int i = optind; i < words->count; i++) add_operand(job, words->items[i]);
    return true;
}

static void add_papi_events(KgenJob *job, const char *list) {
    KgenWords events = {0};
    kgen_words_add_items(&events, list);
    for (int i = 0; i < events.count; i++) {
        char *name = kgen_format("papi:%s", events.items[i] + strspn(events.items[i], " "));
        kgen_words_add(&job->probes, name);
        free(name);
    }
    kgen_words_free(&events);
}

static bool is_sound(const KgenJob *job, KgenError *error) {
    for (int i = 0; i < job->settings.count; i++)
        if (!strchr(job->settings.items[i], '='))
            return kgen_fail(error, "--set takes NAME=VALUE, not '%s'", job->settings.items[i]);
    for (int i = 0; i < job->probes.count; i++) {
        KgenProbe probe;
        if (!kgen_probe_open(&probe, job->probes.items[i], NULL, NULL, error)) return false;
        kgen_probe_close(&probe);
    }
    if (job->threads > MOST_THREADS) return kgen_fail(error, "--threads takes at most %d", MOST_THREADS);
    if (job->is_roofline && !job->plot) return kgen_fail(error, "--roofline needs --plot FILE.svg");
    return !job->output || *job->output || kgen_fail(error, "--output needs the name of a folder");
}

bool kgen_job_parse(const KgenWords *words, KgenJob *job, KgenError *error) {
    *job = (KgenJob){.format = "table", .preheat_limit = 60};
    if (!read_words(words, job, error)) return false;
    const char *events = getenv("PAPI");
    if (job->probes.count == 0 && events && *events) add_papi_events(job, events);
    if (job->is_json) job->format = "json";
    return is_sound(job, error);
}

void kgen_job_free(KgenJob *job) {
    kgen_words_free(&job->operands);
    for (const KgenJobOption *option = kgen_job_options; option->name; option++)
        if (option->kind == KGEN_TAKES_TEXTS || option->kind == KGEN_TAKES_ITEMS)
            kgen_words_free((void *)((char *)job + option->offset));
}

void kgen_job_print_options(void) {
    for (const KgenJobOption *option = kgen_job_options; option->name; option++) {
        if (!option->help) continue;
        char form[64];
        KGEN_SET_TEXT(form, "--%s %s", option->name, option->argument ? option->argument : "");
        printf(option->letter ? "  -%c, " : "      ", option->letter);
        printf("%-24s %s\n", form, option->help);
    }
}
