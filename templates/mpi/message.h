/* A call travels as shared memory that starts with this. Each array follows, at the offset that its `data` holds. The
 * server reads the memory's path as a line of its input, and answers with a line that starts with ANSWER. */
typedef struct {
    int kernel, variant, threads, count;
    double seconds; /* of the entry point alone, on the slowest rank */
    KgenArgument arguments[];
} Message;

#define ANSWER "kgen: answered\n"
