/* The main process of kgen-run: one job, or a batch of them. */
#include "runner.h"

#include <stdlib.h>
#include <string.h>

enum { EXIT_BAD_USAGE = 2 };

static void print_help(const char *program, bool has_module) {
    const char *module = has_module ? "" : " MODULE";
    printf("Usage: %s [OPTION]...%s [KERNEL]... [NAME=VALUE]...\n", program, module);
    printf("       %s list platforms|devices\n       %s list kernels|variants%s\n", program, program, module);
    printf("       %s query platform|device\n       %s query version%s\n", program, program, module);
    printf("Times kernels that kgenc has built.%s\n\n", has_module ? "" : " MODULE is a path, or x for libxkernel.so.");
    kgen_job_print_options();
}

static int run_job(KgenWorker *worker, const KgenWords *words, const KgenJob *job) {
    KgenReport report = {0};
    KgenError error;
    bool is_done = kgen_worker_run(worker, words, job, &report);
    if (strcmp(job->format, "table") == 0)
        kgen_report_table(stdout, &report);
    else if (!kgen_is_inventory(job))
        kgen_report_records(stdout, &report, job->format, job->tag);
    if (job->plot && report.count && !kgen_report_plot(job->plot, &report, job->is_roofline, &error)) {
        kgen_complain(words->items[0], job->tag, error.message);
        is_done = false;
    }
    free(report.items);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The batch's own arguments, and then the line's. */
static KgenWords words_for_line(const KgenWords *shared, const KgenWords *line) {
    KgenWords words = {0};
    kgen_words_add(&words, shared->items[0]);
    kgen_words_add(&words, "--tag");
    kgen_words_add(&words, line->items[0]);
    for (int i = 1; i < shared->count; i++) kgen_words_add(&words, shared->items[i]);
    for (int i = 1; i < line->count; i++) kgen_words_add(&words, line->items[i]);
    return words;
}

/* Every job gets an answer on the standard output, so that a program can wait for it. */
static bool run_line(KgenWorker *worker, const KgenWords *shared, const char *format, const char *text) {
    KgenWords line = {0};
    bool is_whole = kgen_words_add_quoted(&line, text);
    if (line.count == 0) return true;
    KgenWords words = words_for_line(shared, &line);
    KgenJob job = {0};
    KgenError error = {"a quote is not closed"};
    const char *tag = line.items[0];
    bool is_parsed = is_whole && kgen_job_parse(&words, &job, &error);
    bool is_done = is_parsed && run_job(worker, &words, &job) == EXIT_SUCCESS;
    if (!is_parsed) kgen_complain(words.items[0], tag, error.message);
    if (strcmp(is_parsed ? job.format : format, "table") == 0)
        printf("%s: %s\n", tag, is_done ? "ok" : "failed");
    else if (!is_parsed)
        kgen_report_records(stdout, &(KgenReport){0}, format, tag);
    fflush(stdout);
    kgen_job_free(&job);
    kgen_words_free(&words);
    kgen_words_free(&line);
    return is_done;
}

static int run_batch(KgenWorker *worker, const KgenWords *shared, const char *format) {
    char *text = NULL;
    bool is_done = true;
    for (size_t room = 0; getline(&text, &room, stdin) >= 0;) is_done &= run_line(worker, shared, format, text);
    free(text);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_words(KgenWorker *worker, const KgenWords *words, KgenJob *job) {
    const char *program = words->items[0];
    KgenError error = {"no module was given"};
    if (!kgen_job_parse(words, job, &error) ||
        !(worker->built_in || job->operands.count || job->is_batch || job->wants_help)) {
        fprintf(stderr, "%s: %s\nTry '%s --help' for more information.\n", program, error.message, program);
        return EXIT_BAD_USAGE;
    }
    if (!job->wants_help) return job->is_batch ? run_batch(worker, words, job->format) : run_job(worker, words, job);
    print_help(program, worker->built_in != NULL);
    return EXIT_SUCCESS;
}

int kgen_runner_main(int argc, char **argv, const KgenModule *built_in) {
    KgenWords words = {0};
    kgen_words_add(&words, argc ? basename(argv[0]) : "kgen-run");
    for (int i = 1; i < argc; i++) kgen_words_add(&words, argv[i]);
    KgenWorker worker = {.built_in = built_in};
    KgenJob job;
    int status = run_words(&worker, &words, &job);
    kgen_worker_stop(&worker);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        kgen_complain(words.items[0], NULL, "cannot write to the standard output");
        status = EXIT_FAILURE;
    }
    kgen_job_free(&job);
    kgen_words_free(&words);
    return status;
}
