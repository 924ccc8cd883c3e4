/* supervisor/service/client/commands.h: the commands that talk to a service. A bad word is STATUS_MALFORMED, and a
 * refusal STATUS_DENIED. */
#ifndef CORDON_SUPERVISOR_SERVICE_CLIENT_COMMANDS_H
#define CORDON_SUPERVISOR_SERVICE_CLIENT_COMMANDS_H

#include "supervisor/service/client/client.h"

typedef struct {
    const Site *site;
    StringList names; /* The words that are no options, which are all valid names. */
    json_t *options;  /* For each option that was given, the list of its values. */
    StringList rest;  /* The other words, for a command that takes the options of `cordon run`. */
    const char *file; /* Of a command whose usage begins with [FILE]; or NULL, for stdin or stdout. */
} Words;

/* The last value of an option, or NULL. */
const char *words_value(const Words *words, const char *option);

/* A policy as the service takes it: with the values of its variables, those passed on from here included. */
json_t *policy_for_service(const Policy *policy, bool pass_on_here);

/*    function, command, names after it, options with a value, usage */
#define CLIENT_COMMANDS(X)                                                                                         \
    X(deploy, "deploy", 1, "--handler --isolation --warmup",                                                       \
      "NAME -cp PATH --handler CLASS[::METHOD] [--isolation reset|process|reuse] [--warmup FILE]... [--no-image] " \
      "[the options of 'cordon run']")                                                                             \
    X(update, "update", 1, "--handler --isolation --warmup", "NAME [the options of 'cordon deploy' that change]")  \
    X(rollback, "rollback", 1, "", "NAME")                                                                         \
    X(undeploy, "undeploy", 1, "", "NAME")                                                                         \
    X(invoke, "invoke", 1, "--data", "NAME [--data TEXT]    (else stdin)")                                         \
    X(logs, "logs", 1, "--request", "NAME [--request ID]")                                                         \
    X(dump, "dump", 1, "--file", "NAME [--file FILE]    (else NAME.hprof)")                                        \
    X(ps, "ps", 0, "", "")                                                                                         \
    X(event_send, "event send", 1, "--data", "NAME [--data TEXT]    (else stdin)")                                 \
    X(event_dead, "event dead", 0, "", "")                                                                         \
    X(event_retry, "event retry", 1, "", "ID")                                                                     \
    X(event_remove, "event remove", 1, "", "ID")                                                                   \
    X(export, "export", 0, "", "[FILE] [--no-events]    (else stdout)")                                            \
    X(import, "import", 0, "", "[FILE]    (else stdin)")                                                           \
    X(tenant_add, "tenant add", 1, TENANT_OPTIONS, "NAME " TENANT_USAGE)                                           \
    X(tenant_set, "tenant set", 1, TENANT_OPTIONS, "NAME " TENANT_USAGE)                                           \
    X(tenant_list, "tenant list", 0, "", "")                                                                       \
    X(tenant_show, "tenant show", 1, "", "NAME")                                                                   \
    X(tenant_remove, "tenant remove", 1, "", "NAME")                                                               \
    X(token_add, "token add", 1, "--scope", "TENANT [--scope all|invoke|run|deploy]")                              \
    X(token_list, "token list", 1, "", "TENANT")                                                                   \
    X(token_rotate, "token rotate", 2, "", "TENANT ID")                                                            \
    X(token_revoke, "token revoke", 2, "", "TENANT ID")

#define TENANT_OPTIONS "--policy --memory --concurrency --queue --storage"
#define TENANT_USAGE "[--policy FILE] [--memory TOTAL] [--concurrency N] [--queue N] [--storage SIZE]"

#define AS_DECLARATION(function, ...) MUST_CHECK Status client_##function(const Words *words, Problem *problem);
CLIENT_COMMANDS(AS_DECLARATION)
#undef AS_DECLARATION

/* Posts --data, or else stdin, to this action of the function that the words name. The caller ends with answer_free. */
MUST_CHECK Status client_send_payload(const Words *words, const char *action, Answer *answer, Problem *problem);

/* Walks all pages of a list of events. The path ends where another parameter can follow. */
typedef Status (*EventVisitor)(json_t *event, void *argument, Problem *problem);
MUST_CHECK Status client_each_event(const char *path, EventVisitor visit, void *argument, Problem *problem);

/* A member as text or as a number, for a table. */
const char *cell_text(const json_t *object, const char *key);
long long cell_number(const json_t *object, const char *key);
UnitText cell_size(long long bytes);

/* Runs the command that the words begin with, and returns the exit status. */
int client_run(const Site *site, int count, char **words);

#endif
