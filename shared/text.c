#include "shared/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *checked_allocate(size_t size)
{
    void *memory = calloc(1, size);
    CHECK(memory != NULL);
    return memory;
}

void *checked_resize(void *memory, size_t size)
{
    void *resized = realloc(memory, size);
    CHECK(resized != NULL);
    return resized;
}

char *text_copy(const char *text)
{
    char *copy = strdup(text);
    CHECK(copy != NULL);
    return copy;
}

char *text_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    CHECK(length >= 0);
    return text;
}

void text_replace(char **field, char *text)
{
    free(*field);
    *field = text;
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && text_equal(text + length - suffix_length, suffix);
}

/* The length of the well-formed UTF-8 sequence at `text`, or 0 (RFC 3629). */
static size_t decode_character(const uint8_t *text, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *character = text[0];
    if (text[0] < 0x80)
        return 1;
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return 0;
    size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    *character &= 0x7fU >> length;
    for (size_t index = 1; index < length; index++) {
        if ((text[index] & 0xc0) != 0x80)
            return 0;
        *character = *character << 6 | (text[index] & 0x3f);
    }
    bool surrogate = *character >= 0xd800 && *character <= 0xdfff;
    return *character < smallest[length] || *character > 0x10ffff || surrogate ? 0 : length;
}

void text_sanitize(char *out, size_t capacity, const char *text, bool one_line)
{
    size_t used = 0;
    while (*text) {
        uint32_t character;
        size_t length = decode_character((const uint8_t *)text, &character);
        bool control = character < 0x20 || (character >= 0x7f && character < 0xa0);
        bool kept = length > 0 && !(one_line && control);
        size_t written = kept ? length : 1;
        if (used + written >= capacity)
            break;
        memcpy(out + used, kept ? text : "?", written);
        used += written;
        text += MAX(length, 1);
    }
    out[used] = '\0';
}

size_t text_distance(const char *left, const char *right)
{
    enum { LONGEST = 64 };
    size_t columns = strnlen(right, LONGEST);
    size_t row[LONGEST + 1];
    for (size_t column = 0; column <= columns; column++)
        row[column] = column;
    for (; *left; left++) {
        size_t diagonal = row[0]++;
        for (size_t column = 1; column <= columns; column++) {
            size_t replace = diagonal + (tolower((uint8_t)*left) != tolower((uint8_t)right[column - 1]));
            size_t insert_or_delete = MIN(row[column], row[column - 1]) + 1;
            diagonal = row[column];
            row[column] = MIN(replace, insert_or_delete);
        }
    }
    return row[columns];
}

void buffer_append(Buffer *buffer, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    if (size > buffer->capacity - buffer->size) {
        buffer->capacity = MAX(2 * buffer->capacity, buffer->size + size + 256);
        buffer->bytes = checked_resize(buffer->bytes, buffer->capacity);
    }
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

void buffer_append_string(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text) + 1);
}

void buffer_free(Buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (Buffer){0};
}

void string_list_adopt(StringList *list, char *text)
{
    bool full = (list->count & (list->count - 1)) == 0; /* The capacity is the next power of two. */
    if (full)
        list->items = checked_resize(list->items, MAX(2 * list->count, 1) * sizeof *list->items);
    list->items[list->count++] = text;
}

void string_list_add(StringList *list, const char *text)
{
    string_list_adopt(list, text_copy(text));
}

void string_list_add_all(StringList *list, const StringList *more)
{
    for (size_t index = 0; index < more->count; index++)
        string_list_add(list, more->items[index]);
}

bool string_list_contains(const StringList *list, const char *text)
{
    for (size_t index = 0; index < list->count; index++)
        if (text_equal(list->items[index], text))
            return true;
    return false;
}

void string_list_free(StringList *list)
{
    for (size_t index = 0; index < list->count; index++)
        free(list->items[index]);
    free(list->items);
    *list = (StringList){0};
}

void string_list_encode(const StringList *list, Buffer *out)
{
    buffer_append(out, &list->count, sizeof list->count);
    for (size_t index = 0; index < list->count; index++)
        buffer_append_string(out, list->items[index]);
}

Status string_list_decode(Reader *in, StringList *list)
{
    size_t count;
    TRY(reader_copy(in, &count, sizeof count));
    for (size_t index = 0; index < count; index++) {
        const char *text;
        TRY(reader_string(in, &text));
        string_list_add(list, text);
    }
    return STATUS_OK;
}
