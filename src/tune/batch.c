/* Generating and building a batch of candidates, and working through it in child processes. */
#include "drive/scratch.h"
#include "support.h"
#include "tune/lab.h"

#include <math.h>
#include <string.h>

enum { GENERATOR_SECONDS = 60, COMPILER_SECONDS = 300 };

Batch *batch_new(Lab *lab) {
    Context *context = lab_context(lab, NULL);
    Batch *batch = NEW(context->arena, Batch);
    *batch =
        (Batch){.lab = lab, .driver = {.context = context, .settings = lab->driver->settings}, .arena = context->arena};
    const char *target = lab->options.target;
    map_put_string(batch->arena, &batch->driver.devices, target, driver_device(lab->driver, target));
    return batch;
}

void batch_free(Batch *batch) {
    context_free(batch->driver.context);
    scratch_empty();
}

SpecimenList batch_specimens(Batch *batch, PointList points) {
    SpecimenList specimens = {0};
    EACH (point, points) {
        PUSH(batch->arena, specimens, NEW(batch->arena, Specimen));
        LAST(specimens)->result = (Result){.point = *point, .code = "", .message = ""};
    }
    return specimens;
}

static void fail_specimen(const Batch *batch, Specimen *specimen, Outcome outcome, const char *message) {
    specimen->result.outcome = outcome;
    specimen->result.cost = INFINITY;
    specimen->result.message = arena_printf(batch->lab->space->arena, "%s", message);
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
    specimen->result.outcome = finding->outcome;
    specimen->result.cost = finding->cost;
    if (*finding->code)
        specimen->result.code = arena_printf(examination->batch->lab->space->arena, "%s", finding->code);
    if (finding->outcome > OUTCOME_SLOW)
        fail_specimen(examination->batch, specimen, finding->outcome, finding->message);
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

/* ---- Generating and building ---- */

const char *batch_code_hash(const Generation *generation, const char *flags) {
    KgenHash hash = kgen_hash_new();
    EACH (file, generation->files) kgen_hash_add(&hash, file->text, strlen(file->text));
    kgen_hash_add(&hash, flags, strlen(flags));
    char *text = arena_alloc(generation->context->arena, KGEN_HASH_TEXT_BYTES);
    kgen_hash_text(hash, text);
    return text;
}

static void identify(void *data, const Specimen *specimen, Finding *finding) {
    const Lab *lab = data;
    Context *context = lab_context(lab, specimen->result.point);
    const Generation *generation = generate(context, &lab->options);
    if (generation)
        KGEN_SET_TEXT(finding->code, "%s", batch_code_hash(generation, lab_flags(lab, specimen->result.point)));
    finding->outcome = generation ? OUTCOME_OK : OUTCOME_REFUSED;
    EACH (message, context->diagnostics.messages)
        if (message->severity == SEVERITY_ERROR && !*finding->message)
            KGEN_SET_TEXT(finding->message, "%s", message->message);
    context_free(context);
}

void batch_identify(Batch *batch, SpecimenList specimens) {
    double deadline = batch->deadline;
    batch->deadline = 0;
    batch_examine(batch, specimens, &(Examiner){NULL, identify, batch->lab, OUTCOME_REFUSED, GENERATOR_SECONDS}, NULL,
                  NULL);
    batch->deadline = deadline;
}

typedef LIST(SpecimenList) GroupList;

/* Those of a group share a file, and so their flags. */
static void add_to_group(Batch *batch, GroupList *groups, Specimen *specimen, int group_size) {
    const char *flags = lab_flags(batch->lab, specimen->result.point);
    SpecimenList *home = NULL;
    EACH (group, *groups)
        if (group->count < group_size && lab_flags(batch->lab, group->items[0]->result.point) == flags) home = group;
    if (!home) PUSH(batch->arena, *groups, {0});
    if (!home) home = &LAST(*groups);
    specimen->kernel = home->count;
    PUSH(batch->arena, *home, specimen);
}

/* An empty group stands for the default. */
static ModuleBuild build_of(Batch *batch, SpecimenList group) {
    const Lab *lab = batch->lab;
    GenerateOptions *options = arena_copy(batch->arena, &lab->options, sizeof *options);
    EACH (specimen, group)
        PUSH(batch->arena, options->tunings.instances, lab_values(lab, batch->arena, (*specimen)->result.point));
    ModuleBuild build = {.request = {.path = options->path, .kernels = options->kernels, .options = options}};
    PUSH(batch->arena, build.request.variants,
         {.target = options->target,
          .isa = options->isas.count ? options->isas.items[0] : NULL,
          .flags = group.count ? lab_flags(lab, group.items[0]->result.point) : NULL});
    return build;
}

static GroupList form_groups(Batch *batch, SpecimenList specimens, int group_size) {
    GroupList groups = {0};
    EACH (specimen, specimens) {
        bool is_usual = point_equal(batch->lab->space, (*specimen)->result.point, batch->lab->space->usual);
        if ((*specimen)->result.outcome == OUTCOME_OK && !is_usual) add_to_group(batch, &groups, *specimen, group_size);
    }
    PUSH(batch->arena, groups, {0});
    return groups;
}

bool batch_build(Batch *batch, SpecimenList specimens, int group_size) {
    GroupList groups = form_groups(batch, specimens, group_size);
    ModuleBuild *builds = NEW_ARRAY(batch->arena, ModuleBuild, groups.count), *usual = &builds[groups.count - 1];
    for (int i = 0; i < groups.count; i++) builds[i] = build_of(batch, groups.items[i]);
    module_build_all(&batch->driver, builds, groups.count, COMPILER_SECONDS);
    if (!(batch->usual_module = usual->path)) {
        diagnostics_print(batch->driver.context, stderr);
        report_error(batch->lab->driver->context, NOWHERE, "cannot build the default: %s", usual->failure);
        return false;
    }
    EACH (specimen, specimens) (*specimen)->module = usual->path;
    SpecimenList suspects = {0};
    for (int i = 0; i < groups.count; i++) {
        EACH (specimen, groups.items[i]) {
            (*specimen)->module = builds[i].path;
            if (builds[i].failure && groups.items[i].count > 1) PUSH(batch->arena, suspects, *specimen);
            if (builds[i].failure && groups.items[i].count == 1)
                fail_specimen(batch, *specimen, OUTCOME_COMPILE_ERROR, builds[i].failure);
        }
    }
    return suspects.count == 0 || batch_build(batch, suspects, 1);
}
