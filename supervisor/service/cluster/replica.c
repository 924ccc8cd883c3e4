#include "supervisor/service/cluster/replica.h"

#include "supervisor/service/files.h"
#include "supervisor/service/service.h"

/* The bucket keeps only the last entry of each key, so its order is not one in which they can be applied. */
typedef enum { RANK_REMOVAL, RANK_TENANT, RANK_UPLOAD, RANK_FUNCTION, RANK_FILE_DELETION, RANK_COUNT } Rank;

static TAILQ_HEAD(, Entry) pending = TAILQ_HEAD_INITIALIZER(pending);
static json_t *notes;
static bool has_contents;

static Status load_notes(const char *tenant, const char *name, json_t *record, Problem *problem)
{
    json_object_update(notes, record);
    return STATUS_OK;
}

static Status notice_record(const char *tenant, const char *name, json_t *record, Problem *problem)
{
    has_contents = true;
    return STATUS_OK;
}

static Status notice_file(const char *tenant, const char *digest, uint64_t size, Problem *problem)
{
    has_contents = true;
    return STATUS_OK;
}

Status replica_open(Problem *problem)
{
    notes = json_object();
    TRY(store_each_record(service.store, RECORD_NOTE, load_notes, problem));
    if (replica_note("cluster") && !service.is_clustered)
        return FAIL(problem, STATUS_MALFORMED, "%s belongs to a node of a cluster, which needs --nats",
                    service.config.state);
    if (replica_note("cluster") || !service.is_clustered)
        return STATUS_OK;
    TRY(store_each_record(service.store, RECORD_TENANT, notice_record, problem));
    TRY(store_each_file(service.store, notice_file, problem));
    if (has_contents)
        return FAIL(problem, STATUS_MALFORMED,
                    "%s holds a service of one node; give this node another --state, and move that service with "
                    "'cordon export' and 'cordon import'",
                    service.config.state);
    return STATUS_OK;
}

static void drop(Entry *entry)
{
    TAILQ_REMOVE(&pending, entry, in_list);
    entry_free(entry);
}

void replica_close(void)
{
    while (!TAILQ_EMPTY(&pending))
        drop(TAILQ_FIRST(&pending));
    json_decref(notes);
}

const json_t *replica_note(const char *key)
{
    return json_object_get(notes, key);
}

void replica_set_note(const char *key, json_t *value)
{
    Problem problem;
    bool is_new = !json_equal(replica_note(key), value);
    json_object_set_new(notes, key, value);
    if (is_new && store_put_record(service.store, RECORD_NOTE, "", "", notes, &problem) != STATUS_OK)
        service_log_error(NULL, "%s", problem.text);
}

void replica_add(Entry *entry)
{
    for (Entry *old = TAILQ_FIRST(&pending), *next; old; old = next) {
        next = TAILQ_NEXT(old, in_list);
        if (text_equal(old->tenant, entry->tenant) &&
            (entry_is_removal(entry) ||
             (old->kind == entry->kind && !entry_is_removal(old) && text_equal(old->name, entry->name))))
            drop(old);
    }
    TAILQ_INSERT_TAIL(&pending, entry, in_list);
}

static Rank rank_of(const Entry *entry)
{
    switch (entry->kind) {
    case RECORD_FILE: return entry->record ? RANK_UPLOAD : RANK_FILE_DELETION;
    case RECORD_FUNCTION: return RANK_FUNCTION;
    default: return entry_is_removal(entry) ? RANK_REMOVAL : RANK_TENANT;
    }
}

void replica_fail(Entry *entry, const Problem *problem)
{
    entry->has_failed = true;
    service_log_error(NULL, "cannot take up the cluster's change to %s/%s: %s", entry->tenant, entry->name,
                      problem->text);
}

bool replica_has_failed_for(const char *tenant)
{
    const Entry *entry;
    TAILQ_FOREACH(entry, &pending, in_list)
        if (entry->has_failed && (!tenant || text_equal(entry->tenant, tenant)))
            return true;
    return false;
}

/* A record takes effect even if the disk is full, and is stored only if it is good. A file is of no use unless stored.
 * After a failure the store takes no more for that tenant, so that it never holds a function without its files. */
static Status apply(const Entry *entry, bool may_store, Problem *problem)
{
    Change change = entry_as_change(entry);
    if (entry->kind != RECORD_FILE)
        TRY(change_take_effect(&change, problem));
    if (!may_store)
        return FAIL(problem, STATUS_SYSTEM, "an earlier change could not be stored");
    TRY(change_store(&change, problem));
    return entry->kind == RECORD_FILE ? change_take_effect(&change, problem) : STATUS_OK;
}

static bool lacks_bytes(const Entry *entry)
{
    Tenant *tenant = entry_is_upload(entry) && !entry->has_bytes ? tenant_find(entry->tenant) : NULL;
    return tenant && !file_is_stored(tenant, entry->name);
}

Entry *replica_apply(int64_t position)
{
    Problem problem;
    bool has_failures = replica_has_failed_for(NULL);
    for (Rank rank = 0; rank < RANK_COUNT; rank++) {
        for (Entry *entry = TAILQ_FIRST(&pending), *next; entry; entry = next) {
            next = TAILQ_NEXT(entry, in_list);
            if (entry->has_failed || rank_of(entry) != rank)
                continue;
            if (lacks_bytes(entry))
                return entry;
            if (apply(entry, !has_failures || !replica_has_failed_for(entry->tenant), &problem) == STATUS_OK) {
                drop(entry);
            } else {
                replica_fail(entry, &problem);
                has_failures = true;
            }
        }
    }
    if (TAILQ_EMPTY(&pending) && position > 0)
        replica_set_note("position", json_integer(position));
    return NULL;
}

void replica_retry(void)
{
    Entry *entry;
    TAILQ_FOREACH(entry, &pending, in_list)
        entry->has_failed = false;
}

bool replica_lacks(bool (*matches)(const Entry *lacking, const Entry *argument), const Entry *argument)
{
    const Entry *entry;
    TAILQ_FOREACH(entry, &pending, in_list)
        if (!entry->has_failed && matches(entry, argument))
            return true;
    return false;
}
