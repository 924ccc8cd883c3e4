#include "supervisor/service/client/commands.h"

#include "supervisor/service/tenants.h"

#include <stdlib.h>

typedef struct {
    Status (*run)(const Words *words, Problem *problem);
    const char *name;
    size_t name_count;
    const char *options;
    const char *usage;
} ClientCommand;

#define AS_COMMAND(function, ...) {client_##function, __VA_ARGS__},
static const ClientCommand commands[] = {CLIENT_COMMANDS(AS_COMMAND)};

const char *words_value(const Words *words, const char *option)
{
    const json_t *values = json_object_get(words->options, option);
    return json_string_value(json_array_get(values, json_array_size(values) - 1));
}

const char *cell_text(const json_t *object, const char *key)
{
    const char *text = document_text(object, key);
    return text ? text : "-";
}

long long cell_number(const json_t *object, const char *key)
{
    return document_integer(object, key);
}

UnitText cell_size(long long bytes)
{
    return units_format(UNIT_BYTES, align_up((size_t)bytes, MIB));
}

json_t *policy_for_service(const Policy *policy, bool pass_on_here)
{
    json_t *document = policy_to_json(policy);
    json_t *variables = json_object();
    for (size_t index = 0; index < policy->env.count; index++) {
        const char *entry = policy->env.items[index];
        size_t length = strcspn(entry, "=");
        const char *value = entry[length] ? entry + length + 1 : pass_on_here ? getenv(entry) : NULL;
        if (value || !pass_on_here)
            json_object_setn_new_nocheck(variables, entry, length, value ? json_string_nocheck(value) : json_null());
    }
    if (policy->env.count > 0)
        json_object_set(document, "env", variables);
    json_decref(variables);
    return document;
}

static bool is_listed(const char *list, const char *word, size_t length)
{
    for (; *list; list += strcspn(list, " "), list += *list == ' ')
        if (strcspn(list, " ") == length && strncmp(list, word, length) == 0)
            return true;
    return false;
}

static void add_value(json_t *options, const char *option, size_t length, const char *value)
{
    if (!json_object_getn(options, option, length))
        json_object_setn_new(options, option, length, json_array());
    json_array_append_new(json_object_getn(options, option, length), json_string_nocheck(value));
}

static Status sort_words(const ClientCommand *command, int count, char **raw, Words *words, Problem *problem)
{
    bool takes_rest = command->run == client_deploy || command->run == client_update;
    for (int index = 0; index < count; index++) {
        const char *word = raw[index];
        size_t length = strcspn(word, "=");
        if (is_listed(command->options, word, length)) {
            if (!word[length] && ++index == count)
                return FAIL(problem, STATUS_MALFORMED, "%s needs a value", word);
            add_value(words->options, word, length, word[length] ? word + length + 1 : raw[index]);
        } else if (takes_rest && (text_equal(word, "--no-image") || text_equal(word, "--image"))) {
            add_value(words->options, "image", strlen("image"), word);
        } else if (command->run == client_export && text_equal(word, "--no-events")) {
            add_value(words->options, word, length, word);
        } else if (word[0] != '-' && words->names.count < command->name_count && words->rest.count == 0) {
            TRY(name_check(word, problem));
            string_list_add(&words->names, word);
        } else if (text_after(command->usage, "[FILE]") && !words->file && (word[0] != '-' || !word[1])) {
            words->file = text_equal(word, "-") ? NULL : word;
        } else if (takes_rest) {
            string_list_add(&words->rest, word);
        } else {
            return FAIL(problem, STATUS_MALFORMED, "unexpected word '%s'; usage: cordon %s %s", word, command->name,
                        command->usage);
        }
    }
    if (words->names.count < command->name_count)
        return FAIL(problem, STATUS_MALFORMED, "usage: cordon %s %s", command->name, command->usage);
    return STATUS_OK;
}

static int run_command(const ClientCommand *command, const Site *site, int count, char **raw)
{
    Problem problem;
    Words words = {.site = site, .options = json_object()};
    Status status = sort_words(command, count, raw, &words, &problem);
    if (status == STATUS_OK)
        status = command->run(&words, &problem);
    if (status == STATUS_OK && fflush(stdout) != 0)
        status = FAIL(&problem, STATUS_SYSTEM, "cannot write to stdout: %m");
    if (status != STATUS_OK) {
        fputs("cordon: ", stderr);
        client_print_text(stderr, problem.text);
    }
    json_decref(words.options);
    string_list_free(&words.names);
    string_list_free(&words.rest);
    return status == STATUS_OK ? 0 : status == STATUS_DENIED ? 1 : EXIT_INTERNAL;
}

int client_run(const Site *site, int count, char **words)
{
    bool wants_help = text_equal(words[count - 1], "--help") && !(count > 2 && text_equal(words[count - 2], "--data"));
    for (const ClientCommand *command = commands; !wants_help && command < commands + COUNT_OF(commands); command++) {
        const char *rest = text_after(command->name, words[0]);
        if (rest && !*rest)
            return run_command(command, site, count - 1, words + 1);
        if (rest && *rest == ' ' && count > 1 && text_equal(rest + 1, words[1]))
            return run_command(command, site, count - 2, words + 2);
    }
    FILE *stream = wants_help ? stdout : stderr;
    for (const ClientCommand *command = commands; command < commands + COUNT_OF(commands); command++)
        if (text_after(command->name, words[0]))
            fprintf(stream, "usage: cordon %s %s\n", command->name, command->usage);
    fputs("CORDON_URL names the service, and CORDON_TOKEN the token.\n", stream);
    return wants_help ? 0 : EXIT_INTERNAL;
}
