# The launchers of OpenCL kernels. What they call is in support.c.
inherits: gpu/host.yaml

names:
  reserved: pthread_* PTHREAD_* SCHED_* CLOCK_* CLOCKS_PER_SEC TIME_UTC TIMER_ABSTIME

spell:
  pointer, const_pointer: cl_mem $a
  launcher_head: cl_int ${a}(${b}cl_command_queue queue)
  steps_head: static cl_int ${a}(${b}kgen_call *call)
  steps_call: ${a}(${b}&call)

  launch: KGEN_TRY(KGEN_LAUNCH(KGEN_$a, $b, $c$e))
  argument: KGEN_VALUE($a)
  index_argument: KGEN_INDEX($a)
  fits: KGEN_FITS($a)
  allocate: KGEN_TRY(kgen_allocate(call, $a, $b, sizeof($T)))
  work_buffer: call->work[$a].memory
  fetch: KGEN_TRY(clEnqueueReadBuffer(call->queue, $b, CL_TRUE, 0, sizeof $a, &$a, 0, NULL, NULL))
  swap: ${exchange<void>}(&$a, &$b)
  exchange: |
    $inline void $self(cl_mem *a, cl_mem *b) {
        const cl_mem old = *a;
        *a = *b;
        *b = old;
    }

  is_too_small: |
    $inline bool $self(cl_mem buffer, size_t bytes) {
        size_t size = 0;
        if (buffer && bytes) clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
        return size < bytes;
    }
  # A buffer that the device allocates is aligned to 128 bytes or more.
  is_misaligned: |
    $inline bool $self(cl_mem buffer, size_t alignment) {
        size_t offset = 0;
        void *host = NULL;
        if (!buffer) return false;
        clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof offset, &offset, NULL);
        clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof host, &host, NULL);
        return (host ? (uintptr_t)host : offset) % alignment != 0;
    }
  whole_buffer: |
    /* The buffer that this one is a part of, and where in it; or itself. */
    $inline cl_mem $self(cl_mem buffer, size_t *offset) {
        cl_mem whole = NULL;
        clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof whole, &whole, NULL);
        if (whole) clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof *offset, offset, NULL);
        return whole ? whole : buffer;
    }
  overlap: |
    $inline bool $self(cl_mem a, size_t a_bytes, cl_mem b, size_t b_bytes) {
        size_t a_start = 0, b_start = 0;
        if (!a_bytes || !b_bytes || $whole_buffer(a, &a_start) != $whole_buffer(b, &b_start)) return false;
        return a_start < b_start + b_bytes && b_start < a_start + a_bytes;
    }
