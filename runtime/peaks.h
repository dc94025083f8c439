/* What a device can do at best, to set a kernel's rates against. */
#pragma once

#include "device.h"

/* Per second; NaN where unknown. */
typedef struct {
    double bytes, f32_flops, f64_flops;
} KgenPeaks;

typedef enum { KGEN_PEAKS_NONE, KGEN_PEAKS_IF_KNOWN, KGEN_PEAKS_ONCE, KGEN_PEAKS_AFRESH } KgenPeakPolicy;

/* They are kept in the cache folder, by device and by number of CPU threads. */
KgenPeaks kgen_peaks(KgenDevice *device, int threads, KgenPeakPolicy policy);
