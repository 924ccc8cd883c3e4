#include "supervisor/service/tenants.h"

#include "supervisor/service/service.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_TOKENS = 256 };

/* Found by its digest, so the time of a search tells nothing about any secret. */
typedef struct Token {
    Digest digest;
    Tenant *tenant;
    Scope scope;
} Token;

TenantList tenants = TAILQ_HEAD_INITIALIZER(tenants);
static void *token_tree;
static Digest admin_digest;
static Digest shared_admin_digest;

Status name_check(const char *name, Problem *problem)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    if (length == 0 || length > NAME_MAX_LENGTH || name[length] || name[0] == '-')
        return FAIL(problem, STATUS_MALFORMED,
                    "'%.80s' is no name: use up to %d letters, digits, '_' and '-', and do not start with '-'", name,
                    NAME_MAX_LENGTH);
    return STATUS_OK;
}

Tenant *tenant_find(const char *name)
{
    Tenant *tenant;
    TAILQ_FOREACH(tenant, &tenants, in_all)
        if (text_equal(tenant->name, name))
            break;
    return tenant;
}

static int compare_tokens(const void *left, const void *right)
{
    return strcmp(((const Token *)left)->digest.text, ((const Token *)right)->digest.text);
}

Tenant *tenant_by_token(const char *token, Scope *scope)
{
    Token wanted = {.digest = digest_of(reader_of(token, strlen(token)))};
    if (text_equal(wanted.digest.text, admin_digest.text) || text_equal(wanted.digest.text, shared_admin_digest.text)) {
        *scope = SCOPE_TENANT | SCOPE_ADMIN;
        return tenant_find(DEFAULT_TENANT);
    }
    Token **found = tfind(&wanted, &token_tree, compare_tokens);
    *scope = found ? (*found)->scope : 0;
    return found ? (*found)->tenant : NULL;
}

void tenants_share_admin(const json_t *record)
{
    const char *digest = document_text(record, "sha256");
    snprintf(shared_admin_digest.text, sizeof shared_admin_digest.text, "%s", digest ? digest : "");
}

bool tenants_have_shared_admin(void)
{
    return shared_admin_digest.text[0];
}

void tenant_give_id(json_t *record)
{
    char id[25];
    random_hexadecimal(id, sizeof id - 1);
    json_object_set_new(record, "id", json_string(id));
}

const char *tenant_leaving_reason(void)
{
    return service.is_draining ? "the service is stopping" : "the tenant was removed";
}

json_t *token_add(json_t *record, const char *scope)
{
    char id[13];
    char secret[65];
    random_hexadecimal(id, sizeof id - 1);
    random_hexadecimal(secret, sizeof secret - 1);
    json_t *shown =
        json_pack("{ss ss so}", "id", id, "scope", scope, "created", document_time(wall_clock_milliseconds()));
    json_t *kept = json_copy(shown);
    json_object_set_new(kept, "sha256", json_string(digest_of(reader_of(secret, strlen(secret))).text));
    json_object_set_new(shown, "token", json_string(secret));
    if (!json_object_get(record, "tokens"))
        json_object_set_new(record, "tokens", json_array());
    json_array_append_new(json_object_get(record, "tokens"), kept);
    return shown;
}

static Status read_token(const json_t *entry, Token *token, Problem *problem)
{
    static const struct {
        const char *name;
        Scope scope;
    } scopes[] = {{"all", SCOPE_TENANT}, {"invoke", SCOPE_INVOKE}, {"run", SCOPE_RUN}, {"deploy", SCOPE_DEPLOY}};
    const char *scope = document_text(entry, "scope");
    const char *digest = document_text(entry, "sha256");
    for (size_t index = 0; scope && digest && document_text(entry, "id") && index < COUNT_OF(scopes); index++) {
        if (text_equal(scope, scopes[index].name)) {
            token->scope = scopes[index].scope;
            snprintf(token->digest.text, sizeof token->digest.text, "%s", digest);
            return STATUS_OK;
        }
    }
    return FAIL(problem, STATUS_MALFORMED, "a token's scope is all, invoke, run or deploy");
}

static Status read_quota(json_t *record, const char *key, Unit unit, uint64_t minimum, uint64_t *quota,
                         Problem *problem)
{
    json_t *value = json_object_get(record, key);
    if (!value || json_is_null(value))
        return STATUS_OK;
    char *text = document_scalar_text(value);
    Status status = text ? config_parse_amount(unit, text, minimum, quota, problem)
                         : FAIL(problem, STATUS_MALFORMED, "it must be a string or a number");
    free(text);
    return status == STATUS_OK ? status : FAIL(problem, status, "%s: %s", key, problem->text);
}

static Status read_policy(json_t *document, Policy *policy, Problem *problem)
{
    *policy = policy_unset();
    if (!document || json_is_null(document))
        return STATUS_OK;
    if (!json_is_object(document))
        return FAIL(problem, STATUS_MALFORMED, "policy must be an object");
    Status status = policy_from_json(policy, document, "/", problem);
    return status == STATUS_OK ? status : FAIL(problem, STATUS_MALFORMED, "policy: %s", problem->text);
}

/* Fills the ceiling, quotas and tokens of a draft. */
static Status derive(Tenant *draft, const char *name, json_t *record, Problem *problem)
{
    const Config *config = &service.config;
    const char *id = document_text(record, "id") ? document_text(record, "id") : name;
    TRY(name_check(name, problem));
    TRY(name_check(id, problem));
    snprintf(draft->id, sizeof draft->id, "%s", id);
    draft->quotas = (Quotas){text_equal(name, DEFAULT_TENANT) ? CONFIG_NONE : config->tenant_memory,
                             config->tenant_concurrency, config->tenant_queue, config->tenant_storage};
#define READ_QUOTA(field, unit, minimum) TRY(read_quota(record, #field, unit, minimum, &draft->quotas.field, problem));
    QUOTAS(READ_QUOTA)
    TRY(read_policy(json_object_get(record, "policy"), &draft->ceiling, problem));
    policy_complete(&draft->ceiling, NULL);
    draft->shared_budget = service.is_clustered ? draft->quotas.memory : CONFIG_NONE;
    draft->quotas.memory = MIN(draft->quotas.memory, config->memory);
    draft->ceiling.limits.memory = MIN(draft->ceiling.limits.memory, draft->quotas.memory);

    json_t *tokens = json_object_get(record, "tokens");
    draft->token_count = json_array_size(tokens);
    if (draft->token_count > MOST_TOKENS)
        return FAIL(problem, STATUS_DENIED, "a tenant has at most %d tokens", MOST_TOKENS);
    draft->tokens = checked_allocate((draft->token_count + 1) * sizeof(Token));
    for (size_t index = 0; index < draft->token_count; index++)
        TRY(read_token(json_array_get(tokens, index), &draft->tokens[index], problem));
    return STATUS_OK;
}

static void drop_record(Tenant *tenant)
{
    for (size_t index = 0; index < tenant->token_count; index++)
        tdelete(&tenant->tokens[index], &token_tree, compare_tokens);
    free(tenant->tokens);
    policy_free(&tenant->ceiling);
    json_decref(tenant->record);
}

static Tenant *find_or_add(const char *name)
{
    Tenant *tenant = tenant_find(name);
    if (tenant)
        return tenant;
    tenant = checked_allocate(sizeof *tenant);
    snprintf(tenant->name, sizeof tenant->name, "%s", name);
    TAILQ_INIT(&tenant->waiting);
    TAILQ_INIT(&tenant->functions);
    TAILQ_INIT(&tenant->files);
    TAILQ_INIT(&tenant->submissions);
    TAILQ_INIT(&tenant->images);
    TAILQ_INIT(&tenant->logged_calls);
    TAILQ_INSERT_TAIL(&tenants, tenant, in_all);
    return tenant;
}

static void drop_draft(Tenant *draft)
{
    free(draft->tokens);
    policy_free(&draft->ceiling);
}

Status tenant_check(const char *name, json_t *record, Problem *problem)
{
    Tenant draft = {0};
    Status status = derive(&draft, name, record, problem);
    drop_draft(&draft);
    return status;
}

Status tenant_apply(const char *name, json_t *record, Problem *problem)
{
    Tenant draft = {0};
    Status status = derive(&draft, name, record, problem);
    if (status != STATUS_OK) {
        drop_draft(&draft);
        return status;
    }
    Tenant *tenant = find_or_add(name);
    drop_record(tenant);
    tenant->record = json_incref(record);
    tenant->ceiling = draft.ceiling;
    tenant->quotas = draft.quotas;
    tenant->shared_budget = draft.shared_budget;
    memcpy(tenant->id, draft.id, sizeof tenant->id);
    tenant->tokens = draft.tokens;
    tenant->token_count = draft.token_count;
    for (size_t index = 0; index < tenant->token_count; index++) {
        tenant->tokens[index].tenant = tenant;
        CHECK(tsearch(&tenant->tokens[index], &token_tree, compare_tokens));
    }
    return STATUS_OK;
}

static Status load_admin(const char *tenant, const char *name, json_t *record, Problem *problem)
{
    tenants_share_admin(record);
    return STATUS_OK;
}

static Status load_tenant(const char *tenant, const char *name, json_t *record, Problem *problem)
{
    return tenant_apply(tenant, record, problem);
}

Status tenants_load(const char *admin_token, Problem *problem)
{
    admin_digest = digest_of(reader_of(admin_token, strlen(admin_token)));
    /* It comes first in the list, where each of the admin's requests looks for it. */
    json_t *empty = json_object();
    Status status = tenant_apply(DEFAULT_TENANT, empty, problem);
    json_decref(empty);
    TRY(status);
    TRY(store_each_record(service.store, RECORD_ADMIN, load_admin, problem));
    return store_each_record(service.store, RECORD_TENANT, load_tenant, problem);
}

void tenant_free(Tenant *tenant)
{
    TAILQ_REMOVE(&tenants, tenant, in_all);
    drop_record(tenant);
    free(tenant->activity);
    free(tenant);
}

Status tenant_grant_policy(const Tenant *tenant, json_t *document, bool clamp, Job *job, Problem *problem)
{
    Policy *policy = &job->policy;
    TRY(read_policy(document, policy, problem));
    policy_make_room_for_heap(policy, job->options.max_heap_size, tenant->ceiling.limits.memory);
    policy_complete(policy, &tenant->ceiling);
    if (clamp)
        policy_clamp(policy, &tenant->ceiling);
    else if (policy_fit_under(policy, &tenant->ceiling, problem) != STATUS_OK)
        return FAIL(problem, STATUS_DENIED, "%s; 'cordon tenant set %s' changes the ceiling", problem->text,
                    tenant->name);
    return STATUS_OK;
}

bool tenant_still_grants(const Tenant *tenant, const Job *job)
{
    Job clamped = job_default();
    job_copy(&clamped, job);
    policy_clamp(&clamped.policy, &tenant->ceiling);
    bool is_same = job_equal(&clamped, job);
    job_free(&clamped);
    return is_same;
}
