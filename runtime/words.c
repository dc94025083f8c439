/* Lists of strings, and the splitting of lines into them. wordexp would also expand variables and file names. */
#include "support.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void add_owned(KgenWords *words, char *word) {
    words->items = kgen_resize(words->items, (size_t)words->count + 2, sizeof(char *));
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

void kgen_words_add(KgenWords *words, const char *word) {
    add_owned(words, kgen_format("%s", word));
}

void kgen_words_add_items(KgenWords *words, const char *separated_by_commas) {
    for (const char *item = separated_by_commas;; item++) {
        int length = (int)strcspn(item, ",");
        add_owned(words, kgen_format("%.*s", length, item));
        item += length;
        if (!*item) return;
    }
}

/* Copies one word without its quotes. Gives the text after it, or NULL if a quote is left open. */
static const char *unquote(const char *at, char *word) {
    char quote = 0;
    for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
        bool is_escape = *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])));
        if (is_escape)
            *word++ = *++at;
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            *word++ = *at;
    }
    *word = '\0';
    return quote ? NULL : at;
}

bool kgen_words_add_quoted(KgenWords *words, const char *line) {
    char *word = kgen_allocate(strlen(line) + 1, 1);
    while (line) {
        while (isspace((unsigned char)*line)) line++;
        if (!*line || *line == '#') break;
        line = unquote(line, word);
        kgen_words_add(words, word);
    }
    free(word);
    return line != NULL;
}

bool kgen_words_contain(const KgenWords *words, const char *word) {
    for (int i = 0; i < words->count; i++)
        if (strcmp(words->items[i], word) == 0) return true;
    return false;
}

void kgen_words_free(KgenWords *words) {
    for (int i = 0; i < words->count; i++) free(words->items[i]);
    free(words->items);
    *words = (KgenWords){0};
}
