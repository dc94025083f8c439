/* "Did you mean": start with `Suggestion suggestion = {.wanted = name}`, offer each known name, and read `best`. */
#pragma once

typedef struct {
    const char *wanted;
    const char *best; /* NULL unless a candidate is close enough to be a likely slip; the first of equals */
    int distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
