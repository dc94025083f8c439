#include "cli/output.h"

#include "base/file.h"
#include "cli/depfile.h"
#include "emit/generate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_is_stream(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode));
}

static bool is_among(const struct stat *file, StringList paths) {
    struct stat other;
    EACH (path, paths)
        if (stat(*path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino) return true;
    return false;
}

static bool is_own(Context *context, const Output *output) {
    const char *old = file_read_text(context->arena, output->path);
    return old && (output->is_depfile ? depfile_is_own_text(old) : generate_is_own_text(old));
}

static bool may_replace(Context *context, const Output *output, StringList inputs, bool is_forced) {
    const char *path = output->path;
    struct stat status;
    if (stat(path, &status) != 0 || output_is_stream(path)) return true;
    if (!S_ISREG(status.st_mode)) {
        report_error(context, NOWHERE, "cannot write %s: it is not a file", path);
    } else if (is_among(&status, inputs)) {
        report_error(context, NOWHERE, "%s is an input, so it cannot be an output too", path);
    } else if (!is_forced && status.st_size > 0 && !is_own(context, output)) {
        report_error(context, NOWHERE, "%s exists and kgenc did not write it", path);
        report_note(context, NOWHERE, "choose another name with -o, or overwrite it with --force");
    } else {
        return true;
    }
    return false;
}

static bool write_and_close(FILE *file, const char *text) {
    if (!file) return false;
    bool is_written = fputs(text, file) != EOF;
    return fclose(file) == 0 && is_written;
}

/* Where a symbolic link leads, so that the link survives. */
static const char *destination(Arena *arena, const char *path) {
    char *resolved = realpath(path, NULL);
    if (resolved) path = arena_strndup(arena, resolved, strlen(resolved));
    free(resolved);
    return path;
}

/* A new file in the same folder as `path`, or NULL with errno set. */
static const char *write_draft(Arena *arena, const char *path, const char *text) {
    char *draft = arena_printf(arena, "%.*s.kgenc-XXXXXX", (int)(basename(path) - path), path);
    int descriptor = mkstemp(draft);
    if (descriptor < 0) return NULL;
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, 0666 & ~mask);
    if (write_and_close(fdopen(descriptor, "w"), text)) return draft;
    int reason = errno;
    unlink(draft);
    errno = reason;
    return NULL;
}

static bool are_all_writable(Context *context, OutputList outputs, StringList inputs, bool is_forced) {
    Map paths = {0};
    EACH (output, outputs) {
        if (!may_replace(context, output, inputs, is_forced)) return false;
        const char *path = destination(context->arena, output->path);
        if (map_get_string(&paths, path) && !output_is_stream(path)) {
            report_error(context, NOWHERE, "two outputs have the name %s", output->path);
            return false;
        }
        map_put_string(context->arena, &paths, path, path);
    }
    return true;
}

bool output_write(Context *context, OutputList outputs, StringList inputs, bool is_forced) {
    Arena *arena = context->arena;
    if (!are_all_writable(context, outputs, inputs, is_forced)) return false;
    const char **drafts = NEW_ARRAY(arena, const char *, outputs.count);
    const Output *failed = NULL;
    for (int k = 0; k < outputs.count && !failed; k++) {
        const Output *output = &outputs.items[k];
        bool is_written =
            output_is_stream(output->path)
                ? write_and_close(fopen(output->path, "w"), output->text)
                : (drafts[k] = write_draft(arena, destination(arena, output->path), output->text)) != NULL;
        if (!is_written) failed = output;
    }
    /* The main source comes last, so that make never finds it fresh beside a stale header. */
    for (int k = outputs.count - 1; k >= 0 && !failed; k--) {
        if (drafts[k] && rename(drafts[k], destination(arena, outputs.items[k].path)) != 0)
            failed = &outputs.items[k];
        else
            drafts[k] = NULL;
    }
    if (failed) report_error(context, NOWHERE, "cannot write %s: %m", failed->path);
    for (int k = 0; k < outputs.count; k++)
        if (drafts[k]) unlink(drafts[k]);
    return !failed;
}
