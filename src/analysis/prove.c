#include "analysis/prove.h"

#include "analysis/bounds.h"
#include "analysis/races.h"

bool prove_kernel(Context *context, Kernel *kernel) {
    int errors_before = context->diagnostics.error_count;
    const Survey *survey = survey_new(context, kernel, NULL, NULL);
    Solver solver = solver_new(survey);
    PreconditionList preconditions = {0};
    bounds_prove(&solver, &preconditions);
    EACH (group, survey->groups)
        if ((*group)->is_written) races_prove(&solver, *group, &preconditions);
    preconditions_finish(&solver, &preconditions, kernel);
    solver_free(&solver);
    return context->diagnostics.error_count == errors_before;
}
