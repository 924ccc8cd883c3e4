/* cordon tenant and cordon token. */
#include "supervisor/service/tenants.h"
#include "supervisor/cli/input.h"
#include "supervisor/service/client/commands.h"

static Status read_settings(const Words *words, json_t **settings, Problem *problem)
{
    Policy policy = policy_unset();
    const char *file = words_value(words, "--policy");
    Status status = file ? input_read_policy(file, words->site->working_directory, &policy, problem) : STATUS_OK;
    if (status == STATUS_OK) {
        *settings = json_pack("{so*}", "policy", file ? policy_for_service(&policy, false) : NULL);
#define ADD_QUOTA(field, ...)            \
    if (words_value(words, "--" #field)) \
        json_object_set_new(*settings, #field, json_string_nocheck(words_value(words, "--" #field)));
        QUOTAS(ADD_QUOTA)
    }
    policy_free(&policy);
    return status;
}

static Status print_token(json_t *reply)
{
    puts(cell_text(reply, "token"));
    json_decref(reply);
    return STATUS_OK;
}

Status client_tenant_add(const Words *words, Problem *problem)
{
    json_t *settings;
    json_t *reply;
    TRY(read_settings(words, &settings, problem));
    json_object_set_new(settings, "name", json_string(words->names.items[0]));
    TRY(client_call(EVHTTP_REQ_POST, settings, &reply, problem, "/v1/tenants"));
    return print_token(reply);
}

Status client_tenant_set(const Words *words, Problem *problem)
{
    json_t *settings;
    TRY(read_settings(words, &settings, problem));
    return client_call(EVHTTP_REQ_PATCH, settings, NULL, problem, "/v1/tenants/%s", words->names.items[0]);
}

Status client_tenant_list(const Words *words, Problem *problem)
{
    json_t *reply;
    TRY(client_call(EVHTTP_REQ_GET, NULL, &reply, problem, "/v1/tenants"));
    const json_t *list = json_object_get(reply, "tenants");
    printf("%-24s %9s %8s %8s %10s %10s %8s %8s\n", "TENANT", "FUNCTIONS", "MEMORY", "BUDGET", "CPU", "CALLS", "RUNS",
           "REFUSED");
    for (size_t index = 0; index < json_array_size(list); index++) {
        const json_t *tenant = json_array_get(list, index);
        const json_t *used = json_object_get(tenant, "used");
        printf("%-24s %9lld %8s %8s %9.1fs %10lld %8lld %8lld\n", cell_text(tenant, "name"),
               cell_number(used, "functions"), cell_size(cell_number(used, "memory")).text,
               cell_size(cell_number(json_object_get(tenant, "quotas"), "memory")).text,
               (double)cell_number(used, "cpu_ms") / 1000, cell_number(used, "calls"), cell_number(used, "runs"),
               cell_number(used, "refusals"));
    }
    json_decref(reply);
    return STATUS_OK;
}

Status client_tenant_show(const Words *words, Problem *problem)
{
    json_t *reply;
    TRY(client_call(EVHTTP_REQ_GET, NULL, &reply, problem, "/v1/tenants/%s", words->names.items[0]));
    json_dumpf(reply, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(reply);
    return STATUS_OK;
}

Status client_tenant_remove(const Words *words, Problem *problem)
{
    return client_call(EVHTTP_REQ_DELETE, NULL, NULL, problem, "/v1/tenants/%s", words->names.items[0]);
}

Status client_token_add(const Words *words, Problem *problem)
{
    json_t *reply;
    const char *scope = words_value(words, "--scope");
    TRY(client_call(EVHTTP_REQ_POST, json_pack("{so}", "scope", json_string_nocheck(scope ? scope : "all")), &reply,
                    problem, "/v1/tenants/%s/tokens", words->names.items[0]));
    return print_token(reply);
}

Status client_token_list(const Words *words, Problem *problem)
{
    json_t *reply;
    TRY(client_call(EVHTTP_REQ_GET, NULL, &reply, problem, "/v1/tenants/%s/tokens", words->names.items[0]));
    const json_t *list = json_object_get(reply, "tokens");
    printf("%-12s %-6s %s\n", "ID", "SCOPE", "CREATED");
    for (size_t index = 0; index < json_array_size(list); index++) {
        const json_t *token = json_array_get(list, index);
        printf("%-12s %-6s %s\n", cell_text(token, "id"), cell_text(token, "scope"), cell_text(token, "created"));
    }
    json_decref(reply);
    return STATUS_OK;
}

Status client_token_rotate(const Words *words, Problem *problem)
{
    json_t *reply;
    TRY(client_call(EVHTTP_REQ_POST, NULL, &reply, problem, "/v1/tenants/%s/tokens/%s/rotate", words->names.items[0],
                    words->names.items[1]));
    return print_token(reply);
}

Status client_token_revoke(const Words *words, Problem *problem)
{
    return client_call(EVHTTP_REQ_DELETE, NULL, NULL, problem, "/v1/tenants/%s/tokens/%s", words->names.items[0],
                       words->names.items[1]);
}
