#include "shared/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct {
    uint64_t scale;
    const char *spellings[6]; /* units_format uses the first. */
} Suffix;

/* Largest first; each list ends with a zero scale. */
static const Suffix byte_suffixes[] = {
    {KIB * GIB, {"t", "tb", "tib", "ti"}}, {GIB, {"g", "gb", "gib", "gi"}}, {MIB, {"m", "mb", "mib", "mi"}},
    {KIB, {"k", "kb", "kib", "ki"}},       {1, {"", "b", "bytes"}},         {0},
};
static const Suffix time_suffixes[] = {
    {3600 * SECOND, {"h", "hour", "hours"}},
    {60 * SECOND, {"m", "min", "minute", "minutes"}},
    {SECOND, {"s", "", "sec", "second", "seconds"}},
    {MILLISECOND, {"ms"}},
    {1000, {"us"}},
    {1, {"ns"}},
    {0},
};
static const Suffix count_suffixes[] = {{1, {""}}, {0}};

static const struct {
    const Suffix *suffixes;
    const char *expected;
} units[] = {
    [UNIT_BYTES] = {byte_suffixes, "a size such as 256m or 1.5g"},
    [UNIT_TIME] = {time_suffixes, "a time such as 500ms, 2s or 1.5m"},
    [UNIT_COUNT] = {count_suffixes, "a whole number"},
};

static uint64_t scale_of(Unit unit, const char *text)
{
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    for (const Suffix *suffix = units[unit].suffixes; suffix->scale; suffix++)
        for (const char *const *spelling = suffix->spellings; *spelling; spelling++)
            if (strlen(*spelling) == length && strncasecmp(text, *spelling, length) == 0)
                return suffix->scale;
    return 0;
}

Status units_parse(Unit unit, const char *text, uint64_t *value, Problem *problem)
{
    enum { MOST_DIGITS = 24 }; /* Times the largest scale, this still fits in 128 bits. */
    unsigned __int128 mantissa = 0;
    unsigned __int128 divisor = 1;
    size_t digits = 0;
    bool fraction = false;
    const char *next = text + strspn(text, " ");
    for (; digits < MOST_DIGITS && (isdigit((uint8_t)*next) || (*next == '.' && !fraction)); next++) {
        if (*next == '.') {
            fraction = true;
            continue;
        }
        mantissa = mantissa * 10 + (unsigned)(*next - '0');
        divisor *= fraction ? 10 : 1;
        digits++;
    }
    uint64_t scale = scale_of(unit, next + strspn(next, " "));
    if (digits == 0 || scale == 0 || (scale == 1 && mantissa % divisor != 0))
        return FAIL(problem, STATUS_MALFORMED, "'%s' is not %s", text, units[unit].expected);
    unsigned __int128 result = mantissa * scale / divisor;
    if (result >> 62)
        return FAIL(problem, STATUS_MALFORMED, "'%s' is too large", text);
    *value = (uint64_t)result;
    return STATUS_OK;
}

UnitText units_format(Unit unit, uint64_t value)
{
    UnitText out = {"0"};
    const Suffix *suffix = units[unit].suffixes;
    while (value % suffix->scale != 0)
        suffix++;
    if (value != 0)
        snprintf(out.text, sizeof out.text, "%" PRIu64 "%s", value / suffix->scale, suffix->spellings[0]);
    return out;
}
