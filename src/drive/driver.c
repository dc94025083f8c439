#include "drive/driver.h"

#include "device.h"
#include "drive/isolate.h"
#include "drive/toolchain.h"

#include <stdlib.h>
#include <string.h>

enum { DEVICE_SEARCH_SECONDS = 60 };

Driver *driver_new(Context *context, const char *config_path) {
    Driver *driver = NEW(context->arena, Driver);
    driver->context = context;
    return settings_load(context, config_path, &driver->settings) ? driver : NULL;
}

static const char *choice_of(const Driver *driver, SettingName name) {
    const char *value = driver->settings.items[name].value;
    return *value ? value : NULL;
}

KgenDeviceChoice driver_device_choice(const Driver *driver, const char *target) {
    if (toolchain_of(target)->device == KGEN_CUDA)
        return (KgenDeviceChoice){.device = choice_of(driver, SETTING_CUDADEVICE)};
    return (KgenDeviceChoice){choice_of(driver, SETTING_CLPLATFORM), choice_of(driver, SETTING_CLDEVICE),
                              choice_of(driver, SETTING_CLVENDOR), choice_of(driver, SETTING_CLDEVICETYPE)};
}

typedef struct {
    KgenDeviceKind kind;
    KgenDeviceChoice choice;
} Search;

/* Gives the number of devices on the platform of the one found. */
static int search_for_device(void *data, FILE *reply) {
    const Search *search = data;
    KgenDeviceInfo info;
    KgenError error;
    bool is_found = kgen_device_choose(search->kind, &search->choice, &info, &error);
    if (is_found)
        fprintf(reply, "%s%c%s", info.name, '\0', info.version);
    else
        fputs(error.message, reply);
    KgenDeviceList list = {0};
    int count = 0;
    if (is_found) kgen_device_list(search->kind, &list, NULL);
    for (int i = 0; i < list.count; i++) count += list.items[i].platform_index == info.platform_index;
    free(list.items);
    return count;
}

const DriverDevice *driver_device(Driver *driver, const char *target) {
    Arena *arena = driver->context->arena;
    DriverDevice *device = map_get_string(&driver->devices, target);
    if (device) return device;
    device = NEW(arena, DriverDevice);
    map_put_string(arena, &driver->devices, toolchain_of(target)->target, device);
    Search search = {toolchain_of(target)->device, driver_device_choice(driver, target)};
    Isolated outcome = isolate_run(driver->context, search_for_device, &search, DEVICE_SEARCH_SECONDS);
    if (outcome.failure)
        device->missing = arena_printf(arena, "the search for a device %s", outcome.failure);
    else if (outcome.status == 0)
        device->missing = outcome.reply;
    else
        *device = (DriverDevice){
            .name = outcome.reply, .version = outcome.reply + strlen(outcome.reply) + 1, .count = outcome.status};
    return device;
}

const char *driver_missing(Driver *driver, const char *target) {
    const Toolchain *toolchain = toolchain_of(target);
    const char *missing = toolchain_missing(driver, SETTING_CC);
    if (!missing) missing = toolchain_missing(driver, toolchain->compiler);
    if (!missing && toolchain->device != KGEN_CPU) missing = driver_device(driver, target)->missing;
    return missing;
}
