/* Finding modules and devices, and the commands `list` and `query`. Lists have one item a line, with tabs between
 * its fields; queries give lines of `key: value`. */
#include "runner.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_file(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

static char *path_in(const char *folder, const char *name, bool is_debug) {
    char *path = kgen_format("%s/lib%skernel%s.so", folder, name, is_debug ? "_debug" : "");
    if (is_file(path)) return path;
    free(path);
    path = kgen_format("%s/%s", folder, name);
    if (strstr(name, ".so") && is_file(path)) return path;
    free(path);
    return NULL;
}

const KgenModule *kgen_find_module(const KgenSession *session, const KgenJob *job, int *next, KgenError *error) {
    if (session->built_in) return session->built_in;
    if (*next >= job->operands.count) return kgen_fail(error, "no module was given"), NULL;
    const char *name = job->operands.items[(*next)++];
    if (strchr(name, '/')) return kgen_module_load(name, error);
    char *path = NULL;
    for (int i = 0; !path && i <= job->folders.count; i++)
        path = path_in(i < job->folders.count ? job->folders.items[i] : ".", name, job->is_debug);
    const KgenModule *module = path ? kgen_module_load(path, error) : NULL;
    if (!path)
        kgen_fail(error, "there is no module '%s' in the current folder or along -L; `kgenc build` makes one", name);
    free(path);
    return module;
}

static const char *or_variable(const char *given, const char *name) {
    const char *value = given ? given : getenv(name);
    return value && *value ? value : NULL;
}

KgenDeviceChoice kgen_job_choice(const KgenJob *job, KgenDeviceKind kind) {
    const KgenDeviceChoice *given = &job->choice;
    if (kind == KGEN_CPU) return (KgenDeviceChoice){0};
    if (kind == KGEN_CUDA) return (KgenDeviceChoice){.device = or_variable(given->device, "CUDADEVICE")};
    return (KgenDeviceChoice){or_variable(given->platform, "CLPLATFORM"), or_variable(given->device, "CLDEVICE"),
                              or_variable(given->vendor, "CLVENDOR"), or_variable(given->type, "CLDEVICETYPE")};
}

static void list_platform(const KgenDeviceInfo *info) {
    printf("%s\t%d\t%s\t%s\n", kgen_device_kind_name(info->kind), info->platform_index, info->platform,
           info->platform_version);
}

static void list_device(const KgenDeviceInfo *info) {
    printf("%s\t%d\t%d\t%s\t%s\n", kgen_device_kind_name(info->kind), info->platform_index, info->index, info->type,
           info->name);
}

static void query_platform(const KgenDeviceInfo *info) {
    printf("kind: %s\nplatform: %d\nname: %s\nvendor: %s\nversion: %s\n", kgen_device_kind_name(info->kind),
           info->platform_index, info->platform, info->platform_vendor, info->platform_version);
}

static void query_device(const KgenDeviceInfo *info) {
    printf("kind: %s\nplatform: %d\ndevice: %d\nname: %s\nvendor: %s\ntype: %s\nversion: %s\n",
           kgen_device_kind_name(info->kind), info->platform_index, info->index, info->name, info->vendor, info->type,
           info->version);
    printf("units: %d\nmemory_bytes: %" PRIu64 "\ncache_bytes: %" PRIu64 "\n", info->units, info->memory_bytes,
           info->cache_bytes);
}

static void list_kernels(const KgenModule *module) {
    for (int i = 0; i < module->kernel_count; i++) puts(module->kernels[i].name);
}

static void list_variants(const KgenModule *module) {
    for (const KgenKernel *kernel = module->kernels; kernel != module->kernels + module->kernel_count; kernel++)
        for (const KgenVariant *variant = kernel->variants; variant != kernel->variants + kernel->variant_count;
             variant++)
            printf("%s\t%s\t%s%s\n", kernel->name, variant->name, variant->flags,
                   variant->is_supported && !variant->is_supported() ? "\tnot for this CPU" : "");
}

static void query_version(const KgenModule *module) {
    printf("module: %s\nsource_hash: %s\ngenerator: %s\nabi_version: %d\n", module->name, module->source_hash,
           module->generator, module->abi_version);
}

typedef struct {
    const char *verb, *object;
    void (*show_device)(const KgenDeviceInfo *info);
    void (*show_module)(const KgenModule *module);
} Command;

static const Command commands[] = {
    {"list", "platforms", list_platform, NULL},  {"list", "devices", list_device, NULL},
    {"query", "platform", query_platform, NULL}, {"query", "device", query_device, NULL},
    {"list", "kernels", NULL, list_kernels},     {"list", "variants", NULL, list_variants},
    {"query", "version", NULL, query_version},
};

static bool is_wanted_kind(const KgenJob *job, KgenDeviceKind kind) {
    const KgenWords *targets = &job->variants;
    if (targets->count == 0 || kgen_words_contain(targets, kgen_device_kind_name(kind))) return true;
    return kind == KGEN_CPU && (kgen_words_contain(targets, "c") || kgen_words_contain(targets, "fortran"));
}

static bool show_devices(const KgenJob *job, const Command *command, KgenError *error) {
    KgenDeviceList list = {0};
    kgen_fail(error, "no device matches the choice");
    for (KgenDeviceKind kind = KGEN_CPU; kind <= KGEN_CUDA; kind++)
        if (is_wanted_kind(job, kind)) kgen_device_list(kind, &list, job->variants.count ? error : NULL);
    const KgenDeviceInfo *last = NULL;
    for (int i = 0; i < list.count; i++) {
        const KgenDeviceInfo *info = &list.items[i];
        bool is_same_platform = last && last->kind == info->kind && last->platform_index == info->platform_index;
        if (!kgen_device_matches(info, &job->choice) || (is_same_platform && *command->object == 'p')) continue;
        if (last && *command->verb == 'q') putchar('\n');
        command->show_device(last = info);
    }
    bool has_any = last != NULL;
    free(list.items);
    return has_any;
}

/* Each under its path. A module that cannot be loaded does not hide the others. */
static int show_modules_in(const char *folder, const KgenJob *job, const Command *command) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort), shown = 0;
    for (int i = 0; i < count; i++) {
        if (fnmatch(job->is_debug ? "lib*kernel_debug.so" : "lib*kernel.so", entries[i]->d_name, 0) == 0) {
            char *path = kgen_format("%s/%s", folder, entries[i]->d_name);
            KgenError error;
            const KgenModule *module = kgen_module_load(path, &error);
            if (!module) fprintf(stderr, "warning: %s\n", error.message);
            if (module) printf("%s:\n", path), command->show_module(module), shown++;
            free(path);
        }
        free(entries[i]);
    }
    free(entries);
    return shown;
}

static bool show_all_modules(const KgenJob *job, const Command *command, KgenError *error) {
    int shown = job->folders.count ? 0 : show_modules_in(".", job, command);
    for (int i = 0; i < job->folders.count; i++) shown += show_modules_in(job->folders.items[i], job, command);
    return shown || kgen_fail(error, "there is no module %s; `kgenc build` makes one",
                              job->folders.count ? "along -L" : "in the current folder");
}

/* Where `list` or `query` stands among the operands: first, or after the module that a batch is given. Else -1. */
static int verb_place(const KgenJob *job) {
    for (int i = 0; i < job->operands.count && i < 2; i++)
        if (strcmp(job->operands.items[i], "list") == 0 || strcmp(job->operands.items[i], "query") == 0) return i;
    return -1;
}

bool kgen_is_inventory(const KgenJob *job) {
    return verb_place(job) >= 0;
}

bool kgen_inventory(const KgenSession *session, const KgenJob *job, KgenError *error) {
    int place = verb_place(job), next = place == 0 ? 2 : 0;
    const char *verb = job->operands.items[place], *object = job->operands.items[place + 1];
    if (strcmp(job->format, "table") != 0 && !job->is_batch) return kgen_fail(error, "%s prints only plain text", verb);
    for (const Command *command = commands; object && command != commands + KGEN_COUNT_OF(commands); command++) {
        if (strcmp(command->verb, verb) != 0 || strcmp(command->object, object) != 0) continue;
        if (command->show_device) return show_devices(job, command, error);
        if (!session->built_in && next == job->operands.count) return show_all_modules(job, command, error);
        const KgenModule *module = kgen_find_module(session, job, &next, error);
        if (module) command->show_module(module);
        return module != NULL;
    }
    return kgen_fail(error, "%s takes %s", verb,
                     *verb == 'l' ? "platforms, devices, kernels or variants" : "platform, device or version");
}
