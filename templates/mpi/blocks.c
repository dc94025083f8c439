static int kg_mpi_locate(kg_mpi_stencil stencil, int k, int64_t *first, int64_t *extent, MPI_Comm comm) {
    kg_mpi_ranks ranks;
    int status = kg_mpi_survey(&stencil, comm, &ranks);
    if (status == MPI_SUCCESS) status = kg_mpi_check_extents(&stencil);
    if (status != MPI_SUCCESS) return status;
    const kg_mpi_array part = kg_mpi_part(stencil.arrays[k], kg_mpi_block_at(&stencil, ranks.size, ranks.place));
    for (int d = 0; d < part.rank; d++) {
        const int subscript = part.is_column_major ? part.rank - 1 - d : d;
        if (first) first[subscript] = part.dimensions[d].low;
        if (extent) extent[subscript] = part.dimensions[d].extent;
    }
    return MPI_SUCCESS;
}

/* The type of `part` where it lies in `array`, which begins `*offset` bytes further on. */
static int kg_mpi_type(const kg_mpi_array *array, const kg_mpi_array *part, MPI_Datatype *type, size_t *offset) {
    int status = MPI_Type_contiguous((int)array->element_bytes, MPI_BYTE, type);
    *offset = 0;
    for (int d = array->rank - 1; d >= 0 && status == MPI_SUCCESS; d--) {
        MPI_Datatype inner = *type;
        const size_t step = kg_mpi_bytes(array, d + 1);
        *offset += (size_t)(part->dimensions[d].low - array->dimensions[d].low) * step;
        status = MPI_Type_create_hvector((int)part->dimensions[d].extent, 1, (MPI_Aint)step, inner, type);
        MPI_Type_free(&inner);
    }
    return status == MPI_SUCCESS ? MPI_Type_commit(type) : status;
}

/* Starts to send or to receive `part`, which lies in `array`. */
static int kg_mpi_post(bool sends, const void *data, const kg_mpi_array *array, const kg_mpi_array *part, int peer,
                       MPI_Comm comm, MPI_Request *request) {
    MPI_Datatype type;
    size_t offset;
    *request = MPI_REQUEST_NULL;
    if (!kg_mpi_bytes(part, 0)) return MPI_SUCCESS;
    int status = kg_mpi_type(array, part, &type, &offset);
    if (status != MPI_SUCCESS) return status;
    char *start = (char *)(uintptr_t)data + offset;
    status = sends ? MPI_Isend(start, 1, type, peer, 0, comm, request)
                   : MPI_Irecv(start, 1, type, peer, 0, comm, request);
    MPI_Type_free(&type);
    return status;
}

/* The root's side of a scatter or a gather. */
static int kg_mpi_serve(const kg_mpi_stencil *stencil, int k, const void *whole, bool scatters, kg_mpi_ranks ranks) {
    int status = MPI_SUCCESS;
    for (int peer = 0; peer < ranks.size[0] * ranks.size[1] * ranks.size[2] && status == MPI_SUCCESS; peer++) {
        MPI_Request request;
        if ((status = MPI_Cart_coords(ranks.comm, peer, KGEN_MPI_AXES, ranks.place)) != MPI_SUCCESS) break;
        const kg_mpi_array part = kg_mpi_part(stencil->arrays[k], kg_mpi_block_at(stencil, ranks.size, ranks.place));
        status = kg_mpi_post(scatters, whole, &stencil->arrays[k], &part, peer, ranks.comm, &request);
        if (status == MPI_SUCCESS) status = MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return status;
}

static int kg_mpi_check_move(const kg_mpi_array *part, const void *block, int root, const kg_mpi_ranks *ranks) {
    for (int d = 0; d < part->rank; d++)
        if (part->dimensions[d].extent > INT_MAX) return MPI_ERR_COUNT;
    if (root < 0 || root >= ranks->size[0] * ranks->size[1] * ranks->size[2]) return MPI_ERR_ROOT;
    return !block && kg_mpi_bytes(part, 0) ? MPI_ERR_BUFFER : MPI_SUCCESS;
}

static int kg_mpi_move(kg_mpi_stencil stencil, int k, const void *whole, const void *block, bool scatters, int root,
                       MPI_Comm comm) {
    kg_mpi_ranks ranks;
    MPI_Request request = MPI_REQUEST_NULL;
    int rank = 0, status = kg_mpi_join(&stencil, comm, &ranks);
    if (status != MPI_SUCCESS) return status;
    const kg_mpi_array part = kg_mpi_part(stencil.arrays[k], kg_mpi_block_at(&stencil, ranks.size, ranks.place));
    status = MPI_Comm_rank(ranks.comm, &rank);
    if (status == MPI_SUCCESS) status = kg_mpi_check_extents(&stencil);
    if (status == MPI_SUCCESS) status = kg_mpi_check_move(&part, block, root, &ranks);
    if (status == MPI_SUCCESS && rank == root && !whole && kg_mpi_bytes(&stencil.arrays[k], 0)) status = MPI_ERR_BUFFER;
    status = kg_mpi_agree(&stencil, ranks.comm, root, status);
    if (status == MPI_SUCCESS) status = kg_mpi_post(!scatters, block, &part, &part, root, ranks.comm, &request);
    if (status == MPI_SUCCESS && rank == root) status = kg_mpi_serve(&stencil, k, whole, scatters, ranks);
    if (status == MPI_SUCCESS) status = MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&ranks.comm);
    return status;
}
