/* supervisor/service/tenants.h: who may use the service, with what, and how much they have used.
 *
 * A tenant is its record in the store: {"id", "policy", "memory", "concurrency", "queue", "storage", "tokens"}. The
 * fields of Tenant are derived from that, or count what this process has done. */
#ifndef CORDON_SUPERVISOR_SERVICE_TENANTS_H
#define CORDON_SUPERVISOR_SERVICE_TENANTS_H

#include "policy/job.h"
#include "shared/verdict.h"
#include "supervisor/service/documents.h"
#include "supervisor/service/identifiers.h"

#include <sys/queue.h>

#define DEFAULT_TENANT "default"
#define NAME_MAX_LENGTH 64
#define SMALLEST_MEMORY (8 * MIB)

/*    field and key, unit, minimum */
#define QUOTAS(X)                          \
    X(memory, UNIT_BYTES, SMALLEST_MEMORY) \
    X(concurrency, UNIT_COUNT, 1)          \
    X(queue, UNIT_COUNT, 0)                \
    X(storage, UNIT_BYTES, 0)

typedef struct {
#define AS_FIELD(field, ...) uint64_t field;
    QUOTAS(AS_FIELD)
#undef AS_FIELD
} Quotas;

/* Sets of these. The admin's token has them all, and a tenant's at most SCOPE_TENANT. */
typedef enum {
    SCOPE_INVOKE = 1,
    SCOPE_RUN = 2,
    SCOPE_DEPLOY = 4,
    SCOPE_MANAGE = 8,
    SCOPE_ADMIN = 16,
    SCOPE_TENANT = SCOPE_INVOKE | SCOPE_RUN | SCOPE_DEPLOY | SCOPE_MANAGE,
} Scope;

/* Calls are counted by their duration: up to 100 µs, and then up to each ten times as much. */
enum { DURATION_BUCKETS = 7 };
#define SHORTEST_DURATION (MILLISECOND / 10)

typedef struct {
    uint64_t calls[VERDICT_COUNT];
    uint64_t runs[VERDICT_COUNT];
    uint64_t durations[DURATION_BUCKETS];
    uint64_t call_time;
    uint64_t cpu_time;
    uint64_t refusals;
    uint64_t workers_started;
    uint64_t resets_refused;
    uint64_t images_improved;
    uint64_t calls_passed;
    uint64_t events_accepted;
    uint64_t events_dead;
} TenantUsage;

/* The part of a tenant's budget that this node of a cluster may use (cluster/shares.h). */
typedef struct {
    uint64_t granted;
    uint64_t claimed; /* What the node last told the others that it holds. */
    uint64_t wish;    /* What it would like, while that is more than is granted. */
    uint64_t needed_at;
    uint64_t grown_at;
    int64_t wished_since; /* By the wall clock, which only decides who goes first. */
    bool is_starved;      /* The wish has been turned down. */
} Share;

/* What this node is doing about a tenant's asynchronous calls (backlog/backlog.h). */
typedef struct {
    uint64_t running;
    uint64_t requests; /* That wait for the shelves. */
    bool may_have_due;
    bool is_taking;
} BacklogState;

typedef struct Tenant {
    char name[NAME_MAX_LENGTH + 1];
    char id[NAME_MAX_LENGTH + 1]; /* Never that of an earlier tenant of the same name. */
    json_t *record;
    Policy ceiling; /* Complete, and its memory is within the budget. */
    Quotas quotas;
    Quotas used;
    uint64_t shared_budget; /* For all nodes together. CONFIG_NONE if there is none, or no cluster. */
    Share share;
    BacklogState backlog;
    uint64_t offers_resume_at; /* Of its calls to other nodes. */
    bool is_deleting_file;
    TenantUsage usage;
    struct Activity *activity; /* One block, or NULL. */
    uint64_t runs_in_progress;
    bool is_leaving;         /* Nothing more is admitted. */
    uint64_t stuck_in_round; /* Of admission, in which it found no memory. */
    struct Token *tokens;
    size_t token_count;
    TAILQ_HEAD(, Task) waiting;
    TAILQ_HEAD(, Function) functions;
    TAILQ_HEAD(, StoredFile) files;
    TAILQ_HEAD(, Submission) submissions;
    uint64_t submissions_size;
    TAILQ_HEAD(, FunctionImage) images; /* The one used longest ago comes first. */
    uint64_t images_size;
    TAILQ_HEAD(, LoggedCall) logged_calls;
    uint64_t logged_size;
    uint64_t requests_size; /* Of the bodies of its requests that have no reply yet. */
    uint64_t rested_at;     /* When it will have made up for the time that its requests took of the event loop. */
    TAILQ_ENTRY(Tenant) in_all;
    TAILQ_ENTRY(Tenant) in_line; /* While it has something waiting. */
} Tenant;

typedef TAILQ_HEAD(, Tenant) TenantList;
extern TenantList tenants;

/* For tenants and functions. */
MUST_CHECK Status name_check(const char *name, Problem *problem);

/* Reads the store, and adds the default tenant if it is not there. */
MUST_CHECK Status tenants_load(const char *admin_token, Problem *problem);

Tenant *tenant_find(const char *name);

/* NULL for a token that is not known. */
Tenant *tenant_by_token(const char *token, Scope *scope);

/* Takes a RECORD_ADMIN, or NULL. The other tells whether there is one. */
void tenants_share_admin(const json_t *record);
bool tenants_have_shared_admin(void);

MUST_CHECK Status tenant_check(const char *name, json_t *record, Problem *problem);

/* Takes up the record, or changes nothing. Makes the tenant if it is new. */
MUST_CHECK Status tenant_apply(const char *name, json_t *record, Problem *problem);

/* For the record of a new tenant. */
void tenant_give_id(json_t *record);

/* Why a tenant is leaving. */
const char *tenant_leaving_reason(void);

/* Forgets a tenant that holds nothing any more. */
void tenant_free(Tenant *tenant);

/* Gives a job that has its options the policy that `document` asks for, completed. With `clamp` it is cut down to the
 * ceiling, and otherwise refused if it is above. */
MUST_CHECK Status tenant_grant_policy(const Tenant *tenant, json_t *document, bool clamp, Job *job, Problem *problem);

/* Whether the policy that a job was granted is under the present ceiling. */
bool tenant_still_grants(const Tenant *tenant, const Job *job);

/* Adds a token to a record that is yet to be saved, and returns its entry with the secret, for the one reply. */
json_t *token_add(json_t *record, const char *scope);

#endif
