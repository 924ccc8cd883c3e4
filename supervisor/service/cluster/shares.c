#include "supervisor/service/cluster/shares.h"

#include "supervisor/process.h"
#include "supervisor/service/admission.h"
#include "supervisor/service/cluster/cluster.h"
#include "supervisor/service/cluster/streams.h"
#include "supervisor/service/driver.h"
#include "supervisor/service/service.h"

#define ROUND_INTERVAL SECOND

/* Work that waits asks again at each tick, so a wish that is older than this has no work behind it. */
#define WISH_LIFE (600 * MILLISECOND)

/* For this long a share that has grown gives way to no wish, so that it is used before it moves on. */
#define TURN (500 * MILLISECOND)

/* Then the share of a tenant without workers is given up. */
#define UNUSED_TIME (10 * SECOND)

static LANE(lane, 1);
static json_t *ledger;      /* For each other node {TENANT: {"held", "wish", "since"}}, as last read. */
static json_t *last_claims; /* The same for this node, as last written. */
static bool is_in_round;
static bool wants_round;
static bool has_left;
static uint64_t next_round;
static uint64_t failing_since; /* 0 if the last round succeeded. */

static uint64_t less(uint64_t amount, uint64_t taken)
{
    return amount - MIN(amount, taken);
}

static uint64_t amount_in(const json_t *claim, const char *key)
{
    return (uint64_t)MAX(document_integer(claim, key), 0);
}

/* What the other nodes leave of the budget; with `gives_way`, once the wishes that go before ours are met too. */
static uint64_t room_for(const Tenant *tenant, bool gives_way)
{
    uint64_t room = tenant->shared_budget;
    for (void *next = json_object_iter(ledger); next; next = json_object_iter_next(ledger, next)) {
        const json_t *claim = json_object_get(json_object_iter_value(next), tenant->id);
        int64_t since = document_integer(claim, "since");
        bool goes_first =
            !tenant->share.wish || since < tenant->share.wished_since ||
            (since == tenant->share.wished_since && strcmp(json_object_iter_key(next), cluster_node()) < 0);
        room = less(room, MAX(amount_in(claim, "held"), gives_way && goes_first ? amount_in(claim, "wish") : 0));
    }
    return room;
}

/* ---- Rounds ---- */

static Status write_claims(Errand *errand)
{
    const json_t *claims = json_object_get(errand->order, "claims");
    return claims ? stream_put_json(STREAM_SHARES, document_text(errand->order, "node"), NULL, claims, &errand->problem)
                  : STATUS_OK;
}

static Status write_and_read(Errand *errand)
{
    TRY(write_claims(errand));
    return stream_read(STREAM_SHARES, 1, &errand->answer, &errand->problem);
}

static void withdraw(const char *node)
{
    errand_start(&lane, (Errand){.work = write_claims, .order = json_pack("{ss s{}}", "node", node, "claims")});
}

static void drop_wish(Share *share)
{
    share->wish = 0;
    share->is_starved = false;
}

static json_t *claim_of(Tenant *tenant, uint64_t now)
{
    Share *share = &tenant->share;
    if (tenant->shared_budget >= CONFIG_NONE) {
        *share = (Share){0};
        return NULL;
    }
    if (now - share->needed_at > WISH_LIFE)
        drop_wish(share);
    if (tenant->used.memory == 0 && now - share->needed_at > UNUSED_TIME)
        share->granted = 0;
    share->claimed = MAX(MAX(share->granted, tenant->used.memory), MIN(share->wish, room_for(tenant, true)));
    if (share->claimed == 0 && share->wish == 0)
        return NULL;
    return json_pack("{sI sI sI}", "held", (json_int_t)share->claimed, "wish", (json_int_t)share->wish, "since",
                     (json_int_t)share->wished_since);
}

static void grow(Share *share, uint64_t granted)
{
    share->granted = granted;
    share->grown_at = monotonic_now();
    if (granted >= share->wish)
        drop_wish(share);
}

static void settle(Tenant *tenant, uint64_t now)
{
    Share *share = &tenant->share;
    uint64_t fair = room_for(tenant, true);
    uint64_t most = now - share->grown_at < TURN ? room_for(tenant, false) : fair;
    uint64_t offer = MIN(MIN(share->claimed, fair), share->wish);
    if (share->granted > most) {
        share->granted = most;
        wants_round = true;
    } else if (offer > share->granted) {
        grow(share, offer);
    }
    if (MIN(share->wish, fair) > share->claimed)
        wants_round = true;
    else if (share->wish > 0)
        share->is_starved = true;
}

static void start_round(void);

static void take_ledger(const json_t *messages)
{
    json_decref(ledger);
    ledger = json_object();
    for (size_t index = 0; index < json_array_size(messages); index++) {
        const json_t *message = json_array_get(messages, index);
        json_object_set(ledger, document_text(message, "key"), json_object_get(message, "value"));
    }
    json_object_del(ledger, cluster_node());
}

static void on_round(void *owner, Errand *errand)
{
    uint64_t now = monotonic_now();
    is_in_round = false;
    if (has_left)
        return;
    admission_wake();
    if (errand->status != STATUS_OK) {
        failing_since = failing_since ? failing_since : now;
        next_round = 0;
        return;
    }
    failing_since = 0;
    take_ledger(errand->answer);
    json_t *claims = json_object_get(errand->order, "claims");
    if (claims && !json_equal(claims, last_claims))
        connection_announce("shares");
    json_decref(last_claims);
    last_claims = json_incref(claims);
    Tenant *tenant;
    TAILQ_FOREACH(tenant, &tenants, in_all)
        if (tenant->shared_budget < CONFIG_NONE)
            settle(tenant, now);
    drivers_end_idle();
    if (wants_round)
        start_round();
}

static void start_round(void)
{
    wants_round = is_in_round;
    if (is_in_round || has_left)
        return;
    uint64_t now = monotonic_now();
    json_t *claims = json_object();
    Tenant *tenant;
    TAILQ_FOREACH(tenant, &tenants, in_all) {
        json_t *claim = claim_of(tenant, now);
        if (claim)
            json_object_set_new(claims, tenant->id, claim);
    }
    bool has_news = json_object_size(claims) > 0 || json_object_size(last_claims) > 0;
    json_t *order = json_pack("{ss sO*}", "node", cluster_node(), "claims", has_news ? claims : NULL);
    json_decref(claims);
    is_in_round = true;
    next_round = now + ROUND_INTERVAL;
    errand_start(&lane, (Errand){.work = write_and_read, .order = order, .done = on_round});
}

/* ---- Asking ---- */

/* A node that cannot ask keeps its share. So that it can serve at all, a tenant's only piece of work may have what it
 * needs: at once if that was free at the last look, and otherwise once NATS has been gone for `nats_time`. */
static void help_itself(Tenant *tenant, uint64_t least, uint64_t now)
{
    bool is_alone = tenant->used.concurrency <= 1;
    if (is_alone && least > tenant->share.granted &&
        (least <= room_for(tenant, false) || now - failing_since >= service.config.nats_time))
        grow(&tenant->share, least);
}

bool shares_ask(Tenant *tenant, uint64_t bytes, uint64_t slack)
{
    Share *share = &tenant->share;
    uint64_t wish = MIN(tenant->used.memory + bytes, tenant->quotas.memory);
    uint64_t least = tenant->used.memory - slack + bytes;
    if (wish <= shares_allowance(tenant) || least > tenant->quotas.memory)
        return false;
    uint64_t now = share->needed_at = monotonic_now();
    bool is_new = share->wish == 0;
    share->wish = wish;
    if (is_new)
        share->wished_since = wall_clock_milliseconds();
    if (failing_since) {
        share->is_starved = true;
        help_itself(tenant, least, now);
    } else if (is_new) {
        start_round();
    }
    return shares_are_awaited(tenant);
}

void shares_tick(void)
{
    bool is_unsettled = false;
    const Tenant *tenant;
    TAILQ_FOREACH(tenant, &tenants, in_all)
        is_unsettled |= tenant->share.wish > 0 || tenant->share.claimed > tenant->share.granted;
    if (!is_in_round && (is_unsettled || monotonic_now() >= next_round))
        start_round();
}

void shares_notice(void)
{
    start_round();
}

void shares_join(const char *earlier)
{
    if (earlier)
        withdraw(earlier);
    start_round();
}

void shares_leave(void)
{
    has_left = true;
    withdraw(cluster_node());
}
