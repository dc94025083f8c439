# ISO C99 with no vectors, for any compiler. Every other ISA builds on this one.
inherits: c/family.yaml

machine:
  target: c
  isa: scalar
  vector_bytes: 0
  natural_bytes: 8
  vector_registers: 16
  l1_bytes: 32768
  l2_bytes: 262144

isa:
  rank: 0

spell:
  # Given `k | (a & b ? x[i] : 0)`, gcc 13 loads x[i] whatever the condition; with `&&` it does not.
  and: {bool scalar: $a && $b}
  or: {bool scalar: $a || $b}
  function: static
  outlined: KGEN_NOINLINE void
  aligned: ""
  address: (int64_t)(uintptr_t)&$a
  prefetch, store_fence: ""

  # With a constant that is not NaN, these are one instruction.
  min_by_constant:
    float scalar: |
      $binary { return a < b ? a : b; }
  max_by_constant:
    float scalar: |
      $binary { return a > b ? a : b; }

  # Entry checks.
  fail: |
    #if !defined(KGEN_FAIL) && !__STDC_HOSTED__
    #error "without a C library, define KGEN_FAIL(kernel, reason)"
    #elif !defined(KGEN_FAIL)
    #define KGEN_FAIL(kernel, reason) (fprintf(stderr, "%s: %s\n", kernel, reason), abort())
    #endif

    static KGEN_COLD void $self(const char *kernel, const char *reason) {
        (void)kernel, (void)reason;
        KGEN_FAIL(kernel, reason);
    }
  is_misaligned: (uintptr_t)$a % $b != 0
  byte_count: sizeof($T) * (size_t)$a
  overlap: |
    $inline bool $self(const void *a, size_t a_bytes, const void *b, size_t b_bytes) {
        const uintptr_t distance = (uintptr_t)b - (uintptr_t)a;
        return (distance < a_bytes && b_bytes != 0) || (-distance < b_bytes && a_bytes != 0);
    }

  # Work buffers.
  allocate: ($T *)$allocate_aligned<void>($a, sizeof($T))
  allocate_if_large: "$a <= $b ? $c : $allocate($a)"
  allocate_aligned: |
    #if defined(KGEN_MALLOC) != defined(KGEN_FREE) || (!defined(KGEN_MALLOC) && !__STDC_HOSTED__)
    #error "define both KGEN_MALLOC(bytes) and KGEN_FREE(block)"
    #elif !defined(KGEN_MALLOC)
    #define KGEN_MALLOC(bytes) malloc(bytes)
    #define KGEN_FREE(block) free(block)
    #endif

    /* Aligned to 64 bytes. The byte before the buffer says how far back its block starts. */
    #ifdef __GNUC__
    __attribute__((malloc))
    #endif
    static void *$self(int64_t count, size_t size) {
        if (count < 0) count = 0;
        if ((uint64_t)count > (PTRDIFF_MAX - 64) / size) return NULL;
        unsigned char *block = (unsigned char *)KGEN_MALLOC((size_t)count * size + 64);
        if (!block) return NULL;
        const size_t gap = 64 - (uintptr_t)block % 64;
        block[gap - 1] = (unsigned char)gap;
        return block + gap;
    }
  release: |
    static void $self(void *buffer) {
        unsigned char *start = (unsigned char *)buffer;
        KGEN_FREE(start - start[-1]);
    }

  # Threads. `kg_team` is null when one thread does all the work.
  team_state: |
    /* What the threads of a parallel region share. */
    typedef struct {
        int64_t claimed; /* iterations of the dynamic loop in hand */
        int is_locked;
    } $self;
  team_parameter: $team_state *kg_team
  team_start: $team_state kg_team = {0, 0}
  team_pragma: "#pragma omp parallel"
  team_argument: "&kg_team"
  team_abort: $leave_team(kg_team)
  leave_team: |
    /* The other threads would wait for this one for ever. */
    $inline void $self(const $team_state *team) {
    #ifdef _OPENMP
        if (team) abort();
    #endif
        (void)team;
    }
  max_threads: |
    $inline int64_t $self(void) {
    #ifdef _OPENMP
        return omp_get_active_level() < omp_get_max_active_levels() ? omp_get_max_threads() : 1;
    #else
        return 1;
    #endif
    }
  thread_count: ${max_threads<void>}()
  has_threads: $thread_count > 1
  team_test: $a && $thread_count > 1

  range: |
    typedef struct {
        int64_t start, end;
    } $self;
  share_start: $a.start
  share_end: $a.end
  trip_count: |
    $inline int64_t $self(int64_t start, int64_t end, int64_t step) {
        if (step > 0) return end > start ? (end - start - 1) / step + 1 : 0;
        return end < start ? (start - end - 1) / -step + 1 : 0;
    }
  static_loop: const $range $e = $share(kg_team, $a, $b, $c)
  share: |
    /* This thread's part of a loop. */
    $inline $range $self(const $team_state *team, int64_t start, int64_t end, int64_t step) {
        $range part = {start, end};
        if (!team) return part;
        int64_t thread = 0, threads = 1;
    #ifdef _OPENMP
        thread = omp_get_thread_num();
        threads = omp_get_num_threads();
    #endif
        const int64_t count = $trip_count(start, end, step), each = count / threads, extra = count % threads;
        part.start = start + (thread * each + (thread < extra ? thread : extra)) * step;
        part.end = part.start + (each + (thread < extra)) * step;
        return part;
    }
  static_end: $wait(kg_team)
  wait: |
    $inline void $self(const $team_state *team) {
        if (team) {
            #pragma omp barrier
        }
    }
  dynamic_loop: for ($range $e = {0, 0}; $claim(kg_team, &$e, $a, $b, $c, $d);)
  claim: |
    /* Takes the next `chunk` iterations of a loop, if any are left. A lone thread takes them all. */
    $inline bool $self($team_state *team, $range *part, int64_t start, int64_t end, int64_t step, int64_t chunk) {
        const int64_t count = $trip_count(start, end, step);
        int64_t first = part->start == part->end ? 0 : count;
        if (team) {
            #pragma omp atomic capture
            { first = team->claimed; team->claimed += chunk; }
        }
        if (first >= count) return false;
        part->start = start + first * step;
        part->end = start + (team && chunk < count - first ? first + chunk : count) * step;
        return true;
    }
  dynamic_end: $finish_claims(kg_team)
  finish_claims: |
    $inline void $self($team_state *team) {
        if (team) {
            #pragma omp barrier
            #pragma omp single
            team->claimed = 0;
        }
    }
  critical_start: $lock(kg_team)
  critical_end: $unlock(kg_team)
  lock: |
    $inline void $self($team_state *team) {
        for (int was_locked = team != NULL; was_locked;) {
            #pragma omp atomic capture seq_cst
            { was_locked = team->is_locked; team->is_locked = 1; }
        }
    }
  unlock: |
    $inline void $self($team_state *team) {
        if (team) {
            #pragma omp atomic write seq_cst
            team->is_locked = 0;
        }
    }

  # Atomic updates. Signed ones are made on the unsigned type, since they may wrap.
  atomic_add: $shared_add($team_or_none, &$a, $b)
  atomic_sub: $shared_sub($team_or_none, &$a, $b)
  atomic_mul: $shared_mul($team_or_none, &$a, $b)
  atomic_and: $shared_and($team_or_none, &$a, $b)
  atomic_or: $shared_or($team_or_none, &$a, $b)
  atomic_xor: $shared_xor($team_or_none, &$a, $b)
  atomic_min: $shared_min($team_or_none, &$a, $b)
  atomic_max: $shared_max($team_or_none, &$a, $b)
  team_or_none: {team: kg_team, any: "NULL"}
  wrapped: {signed: $T<unsigned>, any: $T}
  factor: {"8bit, 16bit": unsigned, any: $wrapped}
  shared_update: $inline void $self(const $team_state<void> *team, $T *place, $T value)
  atomically: |-
    if (team) {
            #pragma omp atomic
            *($wrapped *)place $a ($factor)value;
        } else {
            *($wrapped *)place $a ($factor)value;
        }
  shared_add: |
    $shared_update {
        $atomically(+=)
    }
  shared_sub: |
    $shared_update {
        $atomically(-=)
    }
  shared_mul: |
    $shared_update {
        $atomically(*=)
    }
  shared_and: |
    $shared_update {
        $atomically(&=)
    }
  shared_or: |
    $shared_update {
        $atomically(|=)
    }
  shared_xor: |
    $shared_update {
        $atomically(^=)
    }
  exclusively: |-
    if (team) {
            $T seen;
            #pragma omp atomic read
            seen = *place;
            if ($a == seen) return;
            #pragma omp critical(kgen_extreme)
            {
                seen = *place;
                #pragma omp atomic write
                *place = $a;
            }
        } else {
            const $T seen = *place;
            *place = $a;
        }
  shared_min: |
    $shared_update {
        $exclusively($min(seen, value))
    }
  shared_max: |
    $shared_update {
        $exclusively($max(seen, value))
    }
