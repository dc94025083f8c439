/*     var bins: u32[16];   =>   var bins: u32[16];   forall bins_0 in 0..16 { bins[bins_0] = 0; }
 */
#include "passes/passes.h"

#include "analysis/coverage.h"
#include "ir/nest.h"
#include "ir/walk.h"

typedef struct {
    Context *context;
    const Kernel *kernel;
} Search;

static bool drop_needless_zeroing(Stmt *stmt, void *data) {
    const Search *search = data;
    if (stmt->is_zeroed && coverage_writes_before_reads(search->context, search->kernel, stmt->var))
        stmt->is_zeroed = false;
    return false;
}

static void expand(Context *context, Stmt *stmt, Block *out, void *unused) {
    (void)unused;
    block_add(context, out, stmt);
    if (!stmt->is_zeroed) return;
    stmt->is_zeroed = false;
    block_add_all(context, out,
                  nest_fill(context, stmt->var, expr_number(context, stmt->var->type, 0), stmt->location));
}

void pass_expand_zeroing(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    block_visit(kernel->body, drop_needless_zeroing, &(Search){context, kernel});
    block_expand(context, &kernel->body, expand, NULL);
}
