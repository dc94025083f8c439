/* A batch of candidates, and working through it in child processes. */
#include "drive/cache.h"
#include "drive/scratch.h"
#include "support.h"
#include "tune/lab.h"

#include <math.h>
#include <string.h>

Batch *batch_new(Lab *lab) {
    Context *context = lab_context(lab, NULL);
    Batch *batch = NEW(context->arena, Batch);
    *batch =
        (Batch){.lab = lab, .driver = {.context = context, .settings = lab->driver->settings}, .arena = context->arena};
    const char *target = lab->options.target;
    map_put_string(batch->arena, &batch->driver.devices, target, driver_device(lab->driver, target));
    return batch;
}

bool batch_use_folder(Batch *batch) {
    if (module_use_subfolder(&batch->driver, arena_printf(batch->arena, "batch-%p", (void *)batch))) {
        batch->folder = batch->driver.cache->scratch;
        return true;
    }
    report_error(batch->lab->driver->context, NOWHERE, "%s", LAST(batch->driver.context->diagnostics.messages).message);
    return false;
}

void batch_free(Batch *batch) {
    batch_finish_building(batch);
    if (batch->folder) scratch_remove(batch->folder);
    context_free(batch->driver.context);
}

SpecimenList batch_specimens(Batch *batch, PointList points) {
    SpecimenList specimens = {0};
    EACH (point, points) {
        PUSH(batch->arena, specimens, NEW(batch->arena, Specimen));
        LAST(specimens)->result = (Result){.point = *point, .code = "", .message = ""};
    }
    return specimens;
}

void batch_fail(const Batch *batch, Specimen *specimen, Outcome outcome, const char *message) {
    specimen->result.outcome = outcome;
    specimen->result.cost = INFINITY;
    specimen->result.message = arena_printf(batch->lab->space->arena, "%s", message);
}

void batch_note(const Batch *batch, Specimen *specimen, const Finding *finding) {
    specimen->result.outcome = finding->outcome;
    specimen->result.cost = finding->cost;
    if (*finding->code) specimen->result.code = arena_printf(batch->lab->space->arena, "%s", finding->code);
    if (finding->outcome > OUTCOME_SLOW) batch_fail(batch, specimen, finding->outcome, finding->message);
}

/* ---- Children ---- */

typedef enum { NOTE_ALIVE, NOTE_READY, NOTE_UNREADY, NOTE_FINDING } NoteKind;

typedef struct {
    NoteKind kind;
    int index;
    Finding finding;
} Note;

typedef struct {
    Batch *batch;
    SpecimenList specimens;
    const Examiner *examiner;
    SpecimenSink *sink;
    void *data;
    int next;
    size_t heard_bytes;
    bool is_ready;
    const char *unready; /* why */
} Examination;

static void send_note(FILE *reply, const Note *note) {
    fwrite(note, sizeof *note, 1, reply);
    fflush(reply);
}

void batch_heartbeat(FILE *heartbeat) {
    send_note(heartbeat, &(Note){.kind = NOTE_ALIVE});
}

/* Skips those that have failed, and gives whether there is one to examine, and time. */
static bool has_next(Examination *examination) {
    SpecimenList specimens = examination->specimens;
    while (examination->next < specimens.count && specimens.items[examination->next]->result.outcome > OUTCOME_SLOW)
        examination->next++;
    double deadline = examination->batch->deadline;
    return examination->next < specimens.count && (deadline == 0 || kgen_now() < deadline);
}

static int examine_in_child(void *data, FILE *reply) {
    Examination *examination = data;
    const Examiner *examiner = examination->examiner;
    KgenError error = {""};
    Note note = {.kind = !examiner->prepare || examiner->prepare(examiner->data, reply, &error) ? NOTE_READY
                                                                                                : NOTE_UNREADY};
    KGEN_SET_TEXT(note.finding.message, "%s", error.message);
    send_note(reply, &note);
    while (note.kind != NOTE_UNREADY && !note.finding.ends_child && has_next(examination)) {
        Specimen *specimen = examination->specimens.items[examination->next];
        note = (Note){.kind = NOTE_FINDING, .index = examination->next++};
        examiner->examine(examiner->data, specimen, &note.finding);
        specimen->result.outcome = note.finding.outcome;
        specimen->is_checked = true;
        send_note(reply, &note);
    }
    return 0;
}

static void conclude(Examination *examination, int index, const Finding *finding) {
    Specimen *specimen = examination->specimens.items[index];
    batch_note(examination->batch, specimen, finding);
    examination->next = index + 1;
    if (examination->sink) examination->sink(examination->data, specimen);
}

static void hear(void *data, const char *reply, size_t bytes) {
    Examination *examination = data;
    for (Note note; examination->heard_bytes + sizeof note <= bytes; examination->heard_bytes += sizeof note) {
        memcpy(&note, reply + examination->heard_bytes, sizeof note);
        examination->is_ready |= note.kind == NOTE_READY;
        if (note.kind == NOTE_UNREADY)
            examination->unready = arena_printf(examination->batch->arena, "%s", note.finding.message);
        if (note.kind == NOTE_FINDING) conclude(examination, note.index, &note.finding);
    }
}

bool batch_examine(Batch *batch, SpecimenList specimens, const Examiner *examiner, SpecimenSink *sink, void *data) {
    Examination examination = {
        .batch = batch, .specimens = specimens, .examiner = examiner, .sink = sink, .data = data};
    while (has_next(&examination)) {
        examination.heard_bytes = 0;
        examination.is_ready = false;
        Isolated child =
            isolate_listen(batch->driver.context, examine_in_child, hear, &examination, examiner->limit_seconds);
        Finding death = {.outcome = child.is_late ? OUTCOME_TIMEOUT : examiner->outcome_of_death};
        if (child.failure)
            KGEN_SET_TEXT(death.message, "it %s%s%s", child.failure, *child.messages ? ": " : "", child.messages);
        if (!examination.is_ready) {
            report_error(batch->lab->driver->context, NOWHERE, "cannot run the default of %s: %s",
                         batch->lab->options.kernels.items[0],
                         examination.unready ? examination.unready : death.message);
            return false;
        }
        if (child.failure && has_next(&examination)) conclude(&examination, examination.next, &death);
    }
    return true;
}
