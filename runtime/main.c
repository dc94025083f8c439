#include "job.h"

int main(int argc, char **argv) {
    return kgen_runner_main(argc, argv, NULL);
}
