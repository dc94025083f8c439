#include "stencil/timetile.h"

#include "stencil/stencil.h"

bool directive_timetile(Scheduler *scheduler, const Arguments *arguments) {
    const char *reason;
    if (!stencil_recognise(scheduler->context, arguments->loops.items[0], &reason))
        return schedule_refuse(scheduler, "this loop is not a stencil: %s", reason);
    return schedule_refuse(scheduler, "time tiling is not available");
}

void timetile_by_default(Scheduler *scheduler) {
    (void)scheduler;
}
