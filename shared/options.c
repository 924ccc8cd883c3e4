#include "shared/options.h"

#include "shared/text.h"
#include "shared/units.h"

#include <stdio.h>

typedef enum { KIND_FLAG, KIND_NUMBER, KIND_SIZE, KIND_TEXT } OptionKind;

typedef struct {
    OptionKind kind;
    size_t offset;
    const char *name;
    const char *spelling;
    const char *meaning;
} Option;

#define AS_OPTION(field, kind, name, spelling, initial, meaning) \
    {KIND_##kind, offsetof(VmOptions, field), name, spelling, meaning},
static const Option table[] = {VM_OPTIONS(AS_OPTION)};

#define AS_DEFAULT(field, kind, name, spelling, initial, meaning) .field = initial,
const VmOptions vm_options_default = {VM_OPTIONS(AS_DEFAULT)};

/* The value that `word` gives to `option` ("+" or "-" for a flag), or NULL if the word is about another option. */
static const char *value_in(const Option *option, const char *word)
{
    const char *rest = option->spelling ? text_after(word, option->spelling) : NULL;
    if (rest)
        return option->kind != KIND_FLAG ? rest : *rest == '\0' ? "+" : NULL;
    rest = text_after(word, "-XX:");
    if (!rest)
        return NULL;
    if (option->kind == KIND_FLAG)
        return (*rest == '+' || *rest == '-') && text_equal(rest + 1, option->name) ? rest : NULL;
    rest = text_after(rest, option->name);
    return rest && *rest == '=' ? rest + 1 : NULL;
}

static Status store(const Option *option, void *field, const char *value, Problem *problem)
{
    uint64_t number;
    switch (option->kind) {
    case KIND_FLAG: *(OptionFLAG *)field = *value == '+'; return STATUS_OK;
    case KIND_SIZE: return units_parse(UNIT_BYTES, value, field, problem);
    case KIND_NUMBER:
        TRY(units_parse(UNIT_COUNT, value, &number, problem));
        if (number > INT32_MAX)
            return FAIL(problem, STATUS_MALFORMED, "'%s' is too large", value);
        *(OptionNUMBER *)field = (int64_t)number;
        return STATUS_OK;
    case KIND_TEXT:
        if (strlen(value) >= sizeof(OptionTEXT))
            return FAIL(problem, STATUS_MALFORMED, "the value is longer than %zu bytes", sizeof(OptionTEXT) - 1);
        memcpy(field, value, strlen(value) + 1);
        return STATUS_OK;
    }
    UNREACHABLE();
}

/* ParNew is a part of CMS, so their flags go together. */
static unsigned chosen_collectors(const VmOptions *options)
{
    return (unsigned)options->use_serial_gc << COLLECTOR_SERIAL |
           (unsigned)options->use_parallel_gc << COLLECTOR_PARALLEL |
           (unsigned)(options->use_parnew_gc && !options->use_cms_gc) << COLLECTOR_PARNEW |
           (unsigned)options->use_cms_gc << COLLECTOR_CMS | (unsigned)options->use_g1_gc << COLLECTOR_G1;
}

CollectorKind vm_options_collector(const VmOptions *options, CollectorKind otherwise)
{
    return chosen_collectors(options) ? (CollectorKind)__builtin_ctz(chosen_collectors(options)) : otherwise;
}

static Status check_together(const VmOptions *options, const char *word, Problem *problem)
{
    if (__builtin_popcount(chosen_collectors(options)) > 1)
        return FAIL(problem, STATUS_MALFORMED, "%s: another garbage collector is selected already", word);
    if (options->initiating_occupancy > 100 || options->cms_initiating_occupancy > 100)
        return FAIL(problem, STATUS_MALFORMED, "%s: a percentage is at most 100", word);
    if (options->max_pause_milliseconds == 0)
        return FAIL(problem, STATUS_MALFORMED, "%s: the goal is at least 1", word);
    return STATUS_OK;
}

/* `selection` follows "-Xlog:gc". */
static Status parse_gc_log(VmOptions *options, const char *word, const char *selection, Problem *problem)
{
    bool is_detailed = *selection == '*';
    const char *rest = selection + is_detailed;
    rest = text_after(rest, "=info") ? text_after(rest, "=info") : rest;
    if (*rest && !text_equal(rest, ":stdout"))
        return FAIL(problem, STATUS_MALFORMED, "%s: the logs are -Xlog:gc and -Xlog:gc*, which go to stdout", word);
    *(is_detailed ? &options->print_gc_details : &options->print_gc) = true;
    return STATUS_OK;
}

Status vm_options_parse(VmOptions *options, const char *word, Problem *problem)
{
    if (text_after(word, "-Xlog:gc"))
        return parse_gc_log(options, word, text_after(word, "-Xlog:gc"), problem);
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        const char *value = value_in(option, word);
        if (!value)
            continue;
        if (store(option, (char *)options + option->offset, value, problem) != STATUS_OK)
            return FAIL(problem, STATUS_MALFORMED, "%s: %s", word, problem->text);
        return check_together(options, word, problem);
    }
    return STATUS_NOT_FOUND;
}

void vm_options_print_help(void)
{
    static const char *const values[] = {
        [KIND_FLAG] = "", [KIND_NUMBER] = "N", [KIND_SIZE] = "SIZE", [KIND_TEXT] = "TEXT"};
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        char usage[64];
        if (option->spelling)
            snprintf(usage, sizeof usage, "%s%s", option->spelling, values[option->kind]);
        else if (option->kind == KIND_FLAG)
            snprintf(usage, sizeof usage, "-XX:+%s", option->name);
        else
            snprintf(usage, sizeof usage, "-XX:%s=%s", option->name, values[option->kind]);
        printf("  %-32s %s\n", usage, option->meaning);
    }
}
