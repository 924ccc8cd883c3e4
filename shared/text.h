/* shared/text.h: strings, lists of strings and byte buffers on malloc. They hold what the operator configured, never
 * anything that a guest can grow, so running out of memory here ends the process. */
#ifndef CORDON_SHARED_TEXT_H
#define CORDON_SHARED_TEXT_H

#include "shared/reader.h"

/* Zeroed memory, and realloc, that do not fail. */
void *checked_allocate(size_t size);
void *checked_resize(void *memory, size_t size);

/* The caller frees the result. */
char *text_copy(const char *text);
PRINTF_LIKE(1, 2) char *text_format(const char *format, ...);

/* Frees `*field` and hands it `text` to own. */
void text_replace(char **field, char *text);

/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *text_after(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

static inline bool text_equal(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

/* Copies untrusted text into `out`, cut to fit, as valid UTF-8: each bad byte becomes '?'. With `one_line`, so does
 * each control character, which keeps the text from forging lines or steering a terminal. */
void text_sanitize(char *out, size_t capacity, const char *text, bool one_line);

/* The number of single-character edits between two words, ignoring case; for "did you mean". */
size_t text_distance(const char *left, const char *right);

/* All zeros is an empty buffer. */
typedef struct {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
} Buffer;

void buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_append_string(Buffer *buffer, const char *text); /* With its NUL. */
void buffer_free(Buffer *buffer);

/* Owns its strings. All zeros is an empty list. */
typedef struct {
    char **items;
    size_t count;
} StringList;

void string_list_add(StringList *list, const char *text);
void string_list_adopt(StringList *list, char *text);
void string_list_add_all(StringList *list, const StringList *more);
bool string_list_contains(const StringList *list, const char *text);
void string_list_free(StringList *list);
void string_list_encode(const StringList *list, Buffer *out);
MUST_CHECK Status string_list_decode(Reader *in, StringList *list);

#endif
