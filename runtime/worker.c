/* Both ends of the channel to the worker process. A request is a header and the words of a job; news comes back. */
#include "runner.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    int skip, word_count;
} Request;

static bool send_bytes(int channel, const void *data, size_t bytes) {
    for (const char *at = data; bytes > 0;) {
        ssize_t sent = send(channel, at, bytes, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return false;
        if (sent > 0) at += sent, bytes -= (size_t)sent;
    }
    return true;
}

static bool receive_bytes(int channel, void *data, size_t bytes) {
    for (char *at = data; bytes > 0;) {
        ssize_t received = read(channel, at, bytes);
        if (received == 0 || (received < 0 && errno != EINTR)) return false;
        if (received > 0) at += received, bytes -= (size_t)received;
    }
    return true;
}

static void send_request(int channel, const KgenWords *words, int skip) {
    send_bytes(channel, &(Request){skip, words->count}, sizeof(Request));
    for (int i = 0; i < words->count; i++) {
        size_t length = strlen(words->items[i]);
        send_bytes(channel, &length, sizeof length);
        send_bytes(channel, words->items[i], length);
    }
}

static bool receive_request(int channel, Request *request, KgenWords *words) {
    bool is_whole = receive_bytes(channel, request, sizeof *request);
    for (size_t length; is_whole && words->count < request->word_count;) {
        if (!receive_bytes(channel, &length, sizeof length)) return false;
        char *word = kgen_allocate(length + 1, 1);
        is_whole = receive_bytes(channel, word, length);
        kgen_words_add(words, word);
        free(word);
    }
    return is_whole;
}

void kgen_session_send(const KgenSession *session, KgenNewsKind kind, const KgenRow *row, const KgenError *error) {
    KgenNews *news = kgen_allocate(1, sizeof *news);
    news->kind = kind;
    if (row) news->row = *row;
    if (error) news->error = *error;
    fflush(NULL);
    if (!send_bytes(session->channel, news, sizeof *news) || kind == KGEN_NEWS_SPOILT) _exit(EXIT_FAILURE);
    free(news);
}

static _Noreturn void serve(KgenSession session) {
    kgen_become_child();
    Request request;
    for (KgenWords words = {0}; receive_request(session.channel, &request, &words); kgen_words_free(&words)) {
        KgenJob job;
        KgenError error;
        bool is_done = kgen_job_parse(&words, &job, &error) &&
                       (kgen_is_inventory(&job) ? kgen_inventory(&session, &job, &error)
                                                : kgen_perform(&session, &job, request.skip, &error));
        if (!is_done) kgen_session_send(&session, KGEN_NEWS_FAILED, NULL, &error);
        kgen_session_send(&session, KGEN_NEWS_DONE, NULL, NULL);
        kgen_job_free(&job);
    }
    _exit(EXIT_SUCCESS);
}

static bool start_worker(KgenWorker *worker, KgenError *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return kgen_fail(error, "cannot start a worker: %s", strerror(errno));
    fflush(NULL);
    pid_t process = fork();
    if (process < 0) kgen_fail(error, "cannot start a worker: %s", strerror(errno));
    close(ends[process == 0 ? 0 : 1]);
    if (process == 0) serve((KgenSession){.built_in = worker->built_in, .channel = ends[1]});
    if (process < 0) close(ends[0]);
    *worker = (KgenWorker){worker->built_in, process > 0 ? process : 0, ends[0]};
    return process > 0;
}

/* Gives the result of waitpid. */
static int end_worker(KgenWorker *worker, bool is_by_force) {
    int status = 0;
    if (is_by_force) kill(worker->process, SIGKILL);
    close(worker->channel);
    waitpid(worker->process, &status, 0);
    worker->process = 0;
    return status;
}

void kgen_worker_stop(KgenWorker *worker) {
    if (worker->process) end_worker(worker, false);
}

/* The worker's death is news too. */
static void await_news(KgenWorker *worker, double timeout, KgenNews *news) {
    struct pollfd channel = {.fd = worker->channel, .events = POLLIN};
    bool is_late = poll(&channel, 1, timeout > 0 ? (int)fmin(ceil(1000 * timeout), INT32_MAX) : -1) == 0;
    bool is_received = !is_late && receive_bytes(worker->channel, news, sizeof *news);
    if (is_received && news->kind != KGEN_NEWS_SPOILT) return;
    int status = end_worker(worker, is_late);
    news->kind = KGEN_NEWS_SPOILT;
    if (is_late)
        kgen_fail(&news->error, "did not end within %g s", timeout);
    else if (!is_received)
        kgen_describe_death(status, &news->error);
}

void kgen_complain(const char *program, const char *tag, const char *message) {
    fprintf(stderr, "%s: %s%serror: %s\n", program, tag ? tag : "", tag ? ": " : "", message);
}

/* How far a job has come. */
typedef struct {
    const KgenWords *words;
    const KgenJob *job;
    KgenReport *report;
    int begun;
    char running[4 * KGEN_NAME_BYTES]; /* the title of the row under way, or "" */
    bool has_failed;
} Progress;

static void show_running(Progress *progress, const KgenRow *row) {
    bool was_shown = *progress->running;
    *progress->running = '\0';
    if (row) kgen_row_title(row, progress->running);
    if ((row || was_shown) && isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[K%.70s%s", progress->running, row ? " " : "");
}

/* Gives whether the job goes on. */
static bool take_news(Progress *progress, KgenNews *news) {
    bool was_running = *progress->running, is_bad = news->kind == KGEN_NEWS_FAILED || news->kind == KGEN_NEWS_SPOILT;
    if (is_bad && was_running) kgen_fail(&news->error, "%s: %s", progress->running, news->error.message);
    show_running(progress, news->kind == KGEN_NEWS_BEGUN ? &news->row : NULL);
    progress->begun += news->kind == KGEN_NEWS_BEGUN;
    progress->has_failed |= is_bad;
    if (is_bad) kgen_complain(progress->words->items[0], progress->job->tag, news->error.message);
    if (news->kind == KGEN_NEWS_MEASURED) {
        KgenReport *report = progress->report;
        report->items = kgen_resize(report->items, (size_t)report->count + 1, sizeof(KgenRow));
        report->items[report->count++] = news->row;
    }
    return news->kind == KGEN_NEWS_SPOILT ? was_running : news->kind != KGEN_NEWS_DONE;
}

bool kgen_worker_run(KgenWorker *worker, const KgenWords *words, const KgenJob *job, KgenReport *report) {
    Progress progress = {.words = words, .job = job, .report = report};
    KgenNews *news = kgen_allocate(1, sizeof *news);
    bool is_sent = false;
    do {
        news->kind = KGEN_NEWS_SPOILT;
        if (!worker->process && !start_worker(worker, &news->error)) continue;
        if (!is_sent) send_request(worker->channel, words, progress.begun);
        await_news(worker, job->timeout, news);
        is_sent = worker->process != 0;
    } while (take_news(&progress, news));
    free(news);
    return !progress.has_failed;
}
