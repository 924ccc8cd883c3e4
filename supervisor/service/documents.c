#include "supervisor/service/documents.h"

#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A tree takes up to a hundred times the room of its text, so its size is judged before it is built. */
static Status check_shape(Reader text, Problem *problem)
{
    int64_t depth = 0;
    size_t values = 0;
    bool in_string = false;
    for (size_t index = 0; index < text.left; index++) {
        uint8_t byte = text.next[index];
        if (byte == '"') {
            in_string = !in_string;
        } else if (in_string) {
            if (text.left - index >= strlen("\\u0000") && byte == '\\' &&
                memcmp(text.next + index, "\\u0000", strlen("\\u0000")) == 0)
                return FAIL(problem, STATUS_MALFORMED, "a string holds \\u0000; send such a text as base64");
            index += byte == '\\';
        } else {
            bool opens = byte == '[' || byte == '{';
            depth += opens - (byte == ']' || byte == '}');
            values += opens || byte == ',';
        }
        if (depth > DOCUMENT_MOST_DEPTH)
            return FAIL(problem, STATUS_MALFORMED, "the body is nested more than %d deep", DOCUMENT_MOST_DEPTH);
        if (values > DOCUMENT_MOST_VALUES)
            return FAIL(problem, STATUS_MALFORMED, "the body has more than %d values", DOCUMENT_MOST_VALUES);
    }
    return STATUS_OK;
}

Status document_parse(Reader text, json_t **out, Problem *problem)
{
    *out = NULL;
    TRY(check_shape(text, problem));
    if (text.left == 0)
        text = reader_of("{}", 2);
    if (json_parse_object((const char *)text.next, text.left, out, problem) != STATUS_OK)
        return FAIL(problem, STATUS_MALFORMED, "the body is not a JSON object: %s", problem->text);
    return STATUS_OK;
}

Status document_check_keys(json_t *object, const char *const *known, Problem *problem)
{
    for (void *next = json_object_iter(object); next; next = json_object_iter_next(object, next)) {
        char key[64];
        snprintf(key, sizeof key, "%s", json_object_iter_key(next));
        const char *nearest = known[0];
        for (const char *const *name = known; *name; name++)
            if (text_distance(key, *name) < text_distance(key, nearest))
                nearest = *name;
        if (!text_equal(key, nearest))
            return FAIL(problem, STATUS_MALFORMED, "unknown key '%s'; did you mean '%s'?", key, nearest);
    }
    return STATUS_OK;
}

static bool holds_only_strings(json_t *value)
{
    for (size_t index = 0; index < json_array_size(value); index++)
        if (!json_is_string(json_array_get(value, index)))
            return false;
    for (void *next = json_object_iter(value); next; next = json_object_iter_next(value, next))
        if (!json_is_string(json_object_iter_value(next)))
            return false;
    return true;
}

Status document_expect(json_t *object, const char *key, json_type type, bool strings, Problem *problem)
{
    static const char *const words[] = {[JSON_OBJECT] = "an object",
                                        [JSON_ARRAY] = "a list",
                                        [JSON_STRING] = "a string",
                                        [JSON_TRUE] = "true or false"};
    json_t *value = json_object_get(object, key);
    if (!value || json_is_null(value))
        return STATUS_OK;
    if ((json_is_boolean(value) ? JSON_TRUE : json_typeof(value)) != type || (strings && !holds_only_strings(value)))
        return FAIL(problem, STATUS_MALFORMED, "%s must be %s%s", key, words[type], strings ? " of strings" : "");
    return STATUS_OK;
}

const char *document_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

int64_t document_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

Reader document_bytes(const json_t *string)
{
    return reader_of(json_string_value(string), json_string_length(string));
}

char *document_scalar_text(const json_t *value)
{
    if (json_is_string(value))
        return text_copy(json_string_value(value));
    if (json_is_integer(value))
        return text_format("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return json_is_real(value) ? text_format("%.15g", json_real_value(value)) : NULL;
}

/* NULL unless the bytes are UTF-8. */
static json_t *exact_string(Reader bytes)
{
    return json_stringn(bytes.left ? (const char *)bytes.next : "", bytes.left);
}

json_t *document_lossy_string(Reader bytes)
{
    json_t *string = exact_string(bytes);
    if (string)
        return string;
    char *raw = checked_allocate(bytes.left + 1);
    char *clean = checked_allocate(bytes.left + 1);
    for (size_t index = 0; index < bytes.left; index++)
        raw[index] = bytes.next[index] ? (char)bytes.next[index] : '?';
    text_sanitize(clean, bytes.left + 1, raw, false);
    string = json_string(clean);
    free(clean);
    free(raw);
    return string;
}

json_t *document_lossy_text(const char *text)
{
    return document_lossy_string(reader_of(text, strlen(text)));
}

void document_set_bytes(json_t *object, const char *key, Reader bytes)
{
    json_t *string = exact_string(bytes);
    char *name = text_format("%s%s", key, string ? "" : "_base64");
    json_object_set_new(object, name, string ? string : document_base64(bytes));
    free(name);
}

json_t *document_base64(Reader bytes)
{
    char *text = checked_allocate(bytes.left / 3 * 4 + 5);
    EVP_EncodeBlock((uint8_t *)text, bytes.next, (int)bytes.left);
    json_t *string = json_string_nocheck(text);
    free(text);
    return string;
}

Status base64_decode(Reader text, Buffer *out)
{
    uint8_t *digits = checked_allocate(text.left + 4);
    size_t count = 0;
    for (size_t index = 0; index < text.left; index++)
        if (text.next[index] > ' ')
            digits[count++] = text.next[index];
    while (count > 0 && digits[count - 1] == '=')
        count--;
    /* OpenSSL decodes whole groups of four, and takes '=' anywhere for a zero. */
    size_t padded = align_up(count, 4);
    memset(digits + count, 'A', padded - count);
    uint8_t *bytes = checked_allocate(padded + 1);
    bool valid = count % 4 != 1 && !memchr(digits, '=', count) &&
                 EVP_DecodeBlock(bytes, digits, (int)padded) == (int)(padded / 4 * 3);
    if (valid)
        buffer_append(out, bytes, count * 3 / 4);
    free(bytes);
    free(digits);
    return valid ? STATUS_OK : STATUS_MALFORMED;
}

int64_t wall_clock_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

json_t *document_time(int64_t milliseconds)
{
    char text[32];
    struct tm fields;
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&(time_t){milliseconds / 1000}, &fields));
    return json_sprintf("%s.%03dZ", text, (int)(milliseconds % 1000));
}
