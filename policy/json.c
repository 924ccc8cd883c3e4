#include "policy/json.h"

#include "policy/library.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    Policy *policy;
    const char *base;
    Problem *problem;
} Import;

Status json_parse_object(const char *text, size_t size, json_t **out, Problem *problem)
{
    size_t mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    *out = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &error);
    if (!*out)
        return FAIL(problem, STATUS_MALFORMED, "line %d, column %d: %s", error.line, error.column, error.text);
    if (json_is_object(*out))
        return STATUS_OK;
    json_decref(*out);
    *out = NULL;
    return FAIL(problem, STATUS_MALFORMED, "it must be a JSON object, in braces");
}

static Status apply(const Import *import, const Setting *setting, const char *value)
{
    Status status = setting_apply(setting, import->policy, value, import->base, import->problem);
    return status == STATUS_OK ? status : FAIL(import->problem, status, "%s: %s", setting->key, import->problem->text);
}

static Status import_limit(const Import *import, const Setting *setting, const json_t *value)
{
    char number[40];
    if (json_is_string(value))
        return apply(import, setting, json_string_value(value));
    if (!json_is_number(value))
        return FAIL(import->problem, STATUS_MALFORMED, "%s must be a number, or a string such as \"none\"",
                    setting->key);
    snprintf(number, sizeof number, "%.15g", json_number_value(value));
    return apply(import, setting, number);
}

/* {"NAME": "value", "PASSED_ON": null} */
static Status import_variables(const Import *import, const Setting *setting, json_t *variables)
{
    for (void *next = json_object_iter(variables); next; next = json_object_iter_next(variables, next)) {
        const char *name = json_object_iter_key(next);
        const json_t *value = json_object_iter_value(next);
        if (strchr(name, '='))
            return FAIL(import->problem, STATUS_MALFORMED, "env: a variable's name cannot hold '='");
        if (!json_is_string(value) && !json_is_null(value))
            return FAIL(import->problem, STATUS_MALFORMED, "env.%s must be a string, or null to pass it on", name);
        char *entry = json_is_null(value) ? text_copy(name) : text_format("%s=%s", name, json_string_value(value));
        Status status = apply(import, setting, entry);
        free(entry);
        TRY(status);
    }
    return STATUS_OK;
}

/* "PATH@sha256:DIGEST", or {"path": PATH, "sha256": DIGEST}. A file outlasts the library that its author saw. */
static Status import_library(const Import *import, const Setting *setting, json_t *value)
{
    const char *path = json_string_value(value);
    const char *digest;
    if (path && library_digest(path))
        return apply(import, setting, path);
    if (json_unpack(value, "{ss ss !}", "path", &path, "sha256", &digest) != 0)
        return FAIL(import->problem, STATUS_MALFORMED,
                    "%s: each library must be pinned, as PATH" LIBRARY_PIN "DIGEST; sha256sum prints the digest",
                    setting->key);
    char *entry = text_format("%s" LIBRARY_PIN "%s", path, digest);
    Status status = apply(import, setting, entry);
    free(entry);
    return status;
}

static Status import_libraries(const Import *import, const Setting *setting, json_t *value)
{
    if (!json_is_array(value))
        return import_library(import, setting, value);
    for (size_t index = 0; index < json_array_size(value); index++)
        TRY(import_library(import, setting, json_array_get(value, index)));
    return STATUS_OK;
}

static Status import_setting(const Import *import, const Setting *setting, json_t *value)
{
    if (setting->kind == SETTING_LIMIT)
        return import_limit(import, setting, value);
    if (setting->kind == SETTING_LIBRARY)
        return import_libraries(import, setting, value);
    if (setting->kind == SETTING_VARIABLE && json_is_object(value))
        return import_variables(import, setting, value);
    if (json_is_string(value))
        return apply(import, setting, json_string_value(value));
    if (!json_is_array(value))
        return FAIL(import->problem, STATUS_MALFORMED, "%s must be a list of strings", setting->key);
    for (size_t index = 0; index < json_array_size(value); index++) {
        const char *entry = json_string_value(json_array_get(value, index));
        if (!entry)
            return FAIL(import->problem, STATUS_MALFORMED, "%s[%zu] must be a string", setting->key, index);
        TRY(apply(import, setting, entry));
    }
    return STATUS_OK;
}

/* A key may be misspelt, or spelt well in the wrong place; a section may be misspelt too. */
static Status refuse_key(const Import *import, const char *key, const char *name)
{
    char nearest[64] = "";
    size_t least = SIZE_MAX;
    for (const Setting *setting = policy_settings; setting->key; setting++) {
        const char *dot = strchrnul(setting->key, '.');
        char section[64];
        snprintf(section, sizeof section, "%.*s", (int)(dot - setting->key), setting->key);
        size_t to_key = MIN(text_distance(key, setting->key), text_distance(name, *dot ? dot + 1 : setting->key));
        size_t to_section = text_distance(key, section);
        if (MIN(to_key, to_section) < least) {
            least = MIN(to_key, to_section);
            snprintf(nearest, sizeof nearest, "%s", to_section < to_key ? section : setting->key);
        }
    }
    return FAIL(import->problem, STATUS_MALFORMED, "unknown key '%s'; did you mean '%s'?", key, nearest);
}

static Status import_object(const Import *import, const char *prefix, json_t *object);

static Status import_member(const Import *import, const char *prefix, const char *name, json_t *value)
{
    char key[128];
    char section[sizeof key + 1];
    snprintf(key, sizeof key, "%s%s", prefix, name);
    snprintf(section, sizeof section, "%s.", key);
    for (const Setting *setting = policy_settings; setting->key; setting++) {
        if (text_equal(setting->key, key))
            return import_setting(import, setting, value);
        if (text_after(setting->key, section))
            return json_is_object(value) ? import_object(import, section, value)
                                         : FAIL(import->problem, STATUS_MALFORMED, "%s must be an object", key);
    }
    return refuse_key(import, key, name);
}

static Status import_object(const Import *import, const char *prefix, json_t *object)
{
    for (void *next = json_object_iter(object); next; next = json_object_iter_next(object, next))
        TRY(import_member(import, prefix, json_object_iter_key(next), json_object_iter_value(next)));
    return STATUS_OK;
}

Status policy_from_json(Policy *policy, json_t *document, const char *base, Problem *problem)
{
    return import_object(&(Import){policy, base, problem}, "", document);
}

static json_t *export_setting(const Setting *setting, const Policy *policy)
{
    if (setting->kind == SETTING_LIMIT) {
        uint64_t limit = setting_limit(setting, policy);
        if (limit == LIMIT_UNSET)
            return NULL;
        bool is_number = setting->unit == UNIT_COUNT && limit != LIMIT_NONE;
        return is_number ? json_integer((json_int_t)limit) : json_string(limit_format(setting->unit, limit).text);
    }
    const StringList *list = setting_list(setting, policy);
    if (setting->kind == SETTING_COLLECTOR)
        return list->count ? json_string(list->items[list->count - 1]) : NULL;
    json_t *entries = list->count > 0 ? json_array() : NULL;
    for (size_t index = 0; index < list->count; index++) {
        const char *entry = list->items[index];
        json_array_append_new(entries,
                              json_stringn(entry, strcspn(entry, setting->kind == SETTING_VARIABLE ? "=" : "")));
    }
    return entries;
}

json_t *policy_to_json(const Policy *policy)
{
    json_t *document = json_object();
    for (const Setting *setting = policy_settings; setting->key; setting++) {
        json_t *value = export_setting(setting, policy);
        const char *dot = strchr(setting->key, '.');
        if (!value)
            continue;
        if (!dot) {
            json_object_set_new(document, setting->key, value);
            continue;
        }
        size_t length = (size_t)(dot - setting->key);
        if (!json_object_getn(document, setting->key, length))
            json_object_setn_new(document, setting->key, length, json_object());
        json_object_set_new(json_object_getn(document, setting->key, length), dot + 1, value);
    }
    return document;
}
