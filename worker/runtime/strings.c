/* A String is a byte[] and a coder. The library requires that text which fits in Latin-1 is stored that way. */
#include "worker/runtime/strings.h"

#include "worker/link/reflect.h"

#include <string.h>

enum { REPLACEMENT_CHARACTER = 0xfffd, SYMBOL_MAX_LENGTH = 65535, SHORT_TEXT = 256 };

Ref string_bytes(Ref string)
{
    return object_load(string, FIELD_OFFSET("java/lang/String", "value"));
}

static uint8_t *coder(Ref string)
{
    return &OBJECT_FIELD(uint8_t, string, FIELD_OFFSET("java/lang/String", "coder"));
}

bool string_is_wide(Ref string)
{
    return *coder(string);
}

int32_t string_length(Ref string)
{
    return array_length(string_bytes(string)) >> *coder(string);
}

uint16_t string_char_at(Ref string, int32_t index)
{
    Ref bytes = string_bytes(string);
    return string_is_wide(string) ? ARRAY_DATA(uint16_t, bytes)[index] : ARRAY_DATA(uint8_t, bytes)[index];
}

bool text_is_ascii(const void *text, size_t length)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < length; i++)
        bits |= ((const uint8_t *)text)[i];
    return bits < 0x80;
}

/* Reads one code point. Surrogates pass, as does the two-byte zero, since modified UTF-8 has both. */
static uint32_t decode(const uint8_t **cursor, const uint8_t *end)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    uint32_t point = *(*cursor)++;
    if (point < 0x80)
        return point;
    if (point < 0xc0 || point >= 0xf8)
        return REPLACEMENT_CHARACTER;
    unsigned trailing = 1U + (point >= 0xe0) + (point >= 0xf0);
    point &= 0x3fU >> trailing;
    for (unsigned i = 0; i < trailing; i++) {
        if (*cursor == end || (**cursor & 0xc0) != 0x80)
            return REPLACEMENT_CHARACTER;
        point = point << 6 | (*(*cursor)++ & 0x3fU);
    }
    bool is_overlong = point < smallest[trailing] && !(point == 0 && trailing == 1);
    return is_overlong || point > 0x10ffff ? REPLACEMENT_CHARACTER : point;
}

static void decode_into(Ref bytes, bool wide, const uint8_t *text, const uint8_t *end)
{
    uint8_t *narrow = ARRAY_DATA(uint8_t, bytes);
    uint16_t *units = ARRAY_DATA(uint16_t, bytes);
    while (text != end) {
        uint32_t point = decode(&text, end);
        if (!wide) {
            *narrow++ = (uint8_t)point;
        } else if (point <= 0xffff) {
            *units++ = (uint16_t)point;
        } else {
            *units++ = (uint16_t)(0xd800 + ((point - 0x10000) >> 10));
            *units++ = (uint16_t)(0xdc00 + (point & 0x3ff));
        }
    }
}

Ref string_new(Thread *thread, const char *text, size_t length)
{
    const uint8_t *start = (const uint8_t *)text;
    bool ascii = text_is_ascii(start, length);
    bool wide = false;
    size_t units = ascii ? length : 0;
    for (const uint8_t *cursor = start; !ascii && cursor != start + length;) {
        uint32_t point = decode(&cursor, start + length);
        wide |= point > 0xff;
        units += point > 0xffff ? 2 : 1;
    }

    Ref bytes = heap_new_primitive_array(thread, TYPE_BYTE, (int32_t)MIN(units << wide, INT32_MAX));
    if (!bytes)
        return 0;
    if (!ascii)
        decode_into(bytes, wide, start, start + length);
    else if (length)
        memcpy(ARRAY_DATA(uint8_t, bytes), text, length);

    ROOT(thread, bytes);
    Ref string = heap_new_object(thread, core_class(CORE_STRING));
    if (!string)
        return 0;
    object_store(string, FIELD_OFFSET("java/lang/String", "value"), bytes);
    *coder(string) = wide;
    return string;
}

Ref string_of(Thread *thread, const char *text)
{
    return string_new(thread, text, strlen(text));
}

Ref string_array_of(Thread *thread, const char *const *texts, size_t count)
{
    Ref array = array_of_class(thread, core_class(CORE_STRING), (int32_t)count);
    ROOT(thread, array);
    for (size_t i = 0; array && i < count; i++) {
        if (!texts[i])
            continue;
        Ref string = string_of(thread, texts[i]);
        if (!string)
            return 0;
        array_store(array, (int32_t)i, string);
    }
    return array;
}

static size_t encode(uint32_t point, Encoding encoding, uint8_t bytes[static 4])
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t trailing = (size_t)(point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    if (point == 0 && encoding == ENCODING_MODIFIED_UTF8)
        trailing = 1;
    for (size_t i = trailing; i > 0; i--, point >>= 6)
        bytes[i] = 0x80 | (point & 0x3f);
    bytes[0] = (uint8_t)(leads[trailing] | point);
    return trailing + 1;
}

/* Joins a surrogate pair. A lone surrogate becomes '?', as in String.getBytes. */
static uint32_t next_code_point(Ref string, int32_t *index, int32_t length)
{
    uint32_t unit = string_char_at(string, (*index)++);
    if ((unit & 0xf800) != 0xd800)
        return unit;
    if (unit >= 0xdc00 || *index == length || (string_char_at(string, *index) & 0xfc00) != 0xdc00)
        return '?';
    return 0x10000 + ((unit & 0x3ff) << 10) + (string_char_at(string, (*index)++) & 0x3ffU);
}

size_t string_encode(Ref string, Encoding encoding, char *buffer, size_t size)
{
    int32_t length = string_length(string);
    const uint8_t *narrow = ARRAY_DATA(uint8_t, string_bytes(string));
    size_t total = 0;
    size_t written = 0;
    if (!string_is_wide(string) && text_is_ascii(narrow, (size_t)length) && !memchr(narrow, 0, (size_t)length)) {
        total = (size_t)length;
        written = size ? MIN(total, size - 1) : 0;
        if (written)
            memcpy(buffer, narrow, written);
    } else {
        for (int32_t index = 0; index < length;) {
            uint32_t point =
                encoding == ENCODING_UTF8 ? next_code_point(string, &index, length) : string_char_at(string, index++);
            uint8_t bytes[4];
            size_t count = encode(point, encoding, bytes);
            total += count;
            if (total < size) {
                memcpy(buffer + written, bytes, count);
                written = total;
            }
        }
    }
    if (size)
        buffer[written] = '\0';
    return total;
}

Symbol *string_to_symbol(Ref string, bool dots_to_slashes)
{
    if (string_length(string) > SYMBOL_MAX_LENGTH)
        return NULL;
    char short_text[SHORT_TEXT];
    char *text = short_text;
    size_t length = string_encode(string, ENCODING_MODIFIED_UTF8, text, sizeof short_text);
    if (length > SYMBOL_MAX_LENGTH)
        return NULL;
    if (length >= sizeof short_text) {
        text = memory_allocate(ARENA_SCRATCH, length + 1);
        string_encode(string, ENCODING_MODIFIED_UTF8, text, length + 1);
    }
    for (size_t i = 0; dots_to_slashes && i < length; i++)
        if (text[i] == '.')
            text[i] = '/';
    Symbol *symbol = symbol_intern(text, length);
    if (text != short_text)
        memory_free(ARENA_SCRATCH, text, length + 1);
    return symbol;
}
