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

Status vm_options_parse(VmOptions *options, const char *word, Problem *problem)
{
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        const char *value = value_in(option, word);
        if (!value)
            continue;
        if (store(option, (char *)options + option->offset, value, problem) != STATUS_OK)
            return FAIL(problem, STATUS_MALFORMED, "%s: %s", word, problem->text);
        return STATUS_OK;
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
