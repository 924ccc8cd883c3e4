#include "supervisor/service/config.h"

#include "shared/path.h"
#include "supervisor/cli/input.h"
#include "supervisor/cli/site.h"
#include "supervisor/service/documents.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

typedef struct {
    size_t offset;
    bool is_text;
    Unit unit;
    const char *initial;
    uint64_t minimum;
    const char *meaning;
} Key;

#define AS_NAME(key, ...) #key,
#define AS_TEXT(key, initial, meaning) {offsetof(Config, key), true, UNIT_COUNT, initial, 0, meaning},
#define AS_AMOUNT(key, unit, initial, minimum, meaning) {offsetof(Config, key), false, unit, initial, minimum, meaning},
static const char *const names[] = {CONFIG_TEXTS(AS_NAME) CONFIG_AMOUNTS(AS_NAME) NULL};
static const Key keys[] = {CONFIG_TEXTS(AS_TEXT) CONFIG_AMOUNTS(AS_AMOUNT)};

Status config_parse_amount(Unit unit, const char *text, uint64_t minimum, uint64_t *value, Problem *problem)
{
    *value = CONFIG_NONE;
    if (strcasecmp(text, "none") != 0)
        TRY(units_parse(unit, text, value, problem));
    if (*value < minimum)
        return FAIL(problem, STATUS_MALFORMED, "'%s' is too small; the minimum is %s", text,
                    units_format(unit, minimum).text);
    return STATUS_OK;
}

static Status apply(Config *config, size_t index, const char *value, const char *base, Problem *problem)
{
    const Key *key = &keys[index];
    void *field = (char *)config + key->offset;
    if (!key->is_text)
        return config_parse_amount(key->unit, value, key->minimum, field, problem);
    if (field == &config->log_requests && !text_equal(value, "errors") && !text_equal(value, "all"))
        return FAIL(problem, STATUS_MALFORMED, "'%s' is neither errors nor all", value);
    bool is_path = field == &config->state || field == &config->tls_certificate || field == &config->tls_key ||
                   field == &config->nats_credentials || field == &config->nats_authority ||
                   field == &config->nats_certificate || field == &config->nats_key;
    text_replace(field, is_path && value[0] ? path_absolute(base, value) : text_copy(value));
    return STATUS_OK;
}

static Status apply_document(void *config, json_t *document, const char *base, Problem *problem)
{
    TRY(document_check_keys(document, names, problem));
    for (size_t index = 0; index < COUNT_OF(keys); index++) {
        json_t *value = json_object_get(document, names[index]);
        if (!value)
            continue;
        char *text = document_scalar_text(value);
        Status status = text ? apply(config, index, text, base, problem)
                             : FAIL(problem, STATUS_MALFORMED, "it must be a string or a number");
        free(text);
        if (status != STATUS_OK)
            return FAIL(problem, status, "%s: %s", names[index], problem->text);
    }
    return STATUS_OK;
}

static Status collect_flags(int count, char **words, json_t *flags, Problem *problem)
{
    for (int index = 0; index < count; index++) {
        const char *flag = text_after(words[index], "--");
        if (!flag)
            return FAIL(problem, STATUS_MALFORMED, "unexpected word '%s'; 'cordon serve --help' lists the options",
                        words[index]);
        const char *equals = strchrnul(flag, '=');
        if (!*equals && ++index == count)
            return FAIL(problem, STATUS_MALFORMED, "--%s needs a value", flag);
        char *key = text_format("%.*s", (int)(equals - flag), flag);
        for (char *dash = key; (dash = strchr(dash, '-'));)
            *dash = '_';
        json_object_set_new_nocheck(flags, key, json_string_nocheck(*equals ? equals + 1 : words[index]));
        free(key);
    }
    return STATUS_OK;
}

Status config_load(Config *config, int count, char **words, const char *working_directory, Problem *problem)
{
    *config = (Config){0};
    for (size_t index = 0; index < COUNT_OF(keys); index++)
        CHECK(apply(config, index, keys[index].initial, working_directory, problem) == STATUS_OK);
    const char *port = getenv("PORT");
    if (port && port[0])
        text_replace(&config->listen, text_format("0.0.0.0:%s", port));

    json_t *flags = json_object();
    Status status = collect_flags(count, words, flags, problem);
    const char *file = document_text(flags, "config");
    if (status == STATUS_OK && file)
        status = input_apply_json(file, working_directory, apply_document, config, problem);
    json_object_del(flags, "config");
    if (status == STATUS_OK)
        status = apply_document(config, flags, working_directory, problem);
    json_decref(flags);
    TRY(status);

    if (!config->state[0])
        text_replace(&config->state, site_state_folder());
    if (!config->state)
        return FAIL(problem, STATUS_MALFORMED, "HOME is not set, so name the state folder with --state");
    if (!config->tls_certificate[0] != !config->tls_key[0])
        return FAIL(problem, STATUS_MALFORMED, "TLS needs both tls_certificate and tls_key");
    if (!config->nats_certificate[0] != !config->nats_key[0])
        return FAIL(problem, STATUS_MALFORMED, "a certificate for NATS needs both nats_certificate and nats_key");
    return STATUS_OK;
}

void config_free(Config *config)
{
#define FREE_TEXT(key, ...) free(config->key);
    CONFIG_TEXTS(FREE_TEXT)
}

void config_print_help(void)
{
    puts("usage: cordon serve [--config FILE] [options]\n\n"
         "Each option is also a key of the JSON file, with underscores. The defaults:");
    for (size_t index = 0; index < COUNT_OF(keys); index++) {
        char usage[64];
        snprintf(usage, sizeof usage, "--%s %s", names[index], keys[index].initial);
        for (char *underscore = usage; (underscore = strchr(underscore, '_'));)
            *underscore = '-';
        printf("  %-26s %s\n", usage, keys[index].meaning);
    }
}
