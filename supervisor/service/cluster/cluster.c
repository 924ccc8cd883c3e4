#include "supervisor/service/cluster/cluster.h"

#include "supervisor/service/cluster/forward.h"
#include "supervisor/service/cluster/records.h"
#include "supervisor/service/cluster/replica.h"
#include "supervisor/service/cluster/shares.h"
#include "supervisor/service/service.h"

#include <openssl/crypto.h>

enum { LONGEST_NAME = 32, MOST_REPLICAS = 5 };

static char node[17];
static bool is_member;
static Digest own_admin;
static bool is_sharing_admin;

static void receive(void *owner, Errand *errand)
{
    Letter letter;
    const char *subject = document_text(errand->order, "subject");
    if (!is_member || !subject)
        return;
    const char *topic = text_after(subject + strlen(service.config.nats_name), ".news.");
    if (topic && text_equal(topic, "records")) {
        records_notice();
    } else if (topic) {
        shares_notice();
    } else if (letter_receive(errand, &letter)) {
        (letter.exchange ? forward_receive : stand_in_receive)(&letter);
        letter_free(&letter);
    }
}

Status cluster_open(Problem *problem)
{
    const Config *config = &service.config;
    TRY(replica_open(problem));
    if (!service.is_clustered)
        return STATUS_OK;
    if (name_check(config->nats_name, problem) != STATUS_OK || strlen(config->nats_name) > LONGEST_NAME)
        return FAIL(problem, STATUS_MALFORMED, "nats_name: use up to %d letters, digits, '_' and '-'", LONGEST_NAME);
    if (config->nats_replicas > MOST_REPLICAS)
        return FAIL(problem, STATUS_MALFORMED, "nats_replicas: JetStream keeps at most %d", MOST_REPLICAS);
    /* At exit, the NATS client 3.4 frees a list of OpenSSL's that OpenSSL would free again. This precedes its first
     * use. */
    CHECK(OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL));
    random_hexadecimal(node, sizeof node - 1);
    return connection_prepare(node, receive, problem);
}

static void on_admin_shared(void *owner, Status status, const Problem *problem)
{
    is_sharing_admin = false;
    if (status == STATUS_OK)
        replica_set_note("admin", json_string(own_admin.text));
}

/* The first node's token is the cluster's, until a node starts with another than it had before. */
static void share_admin(void)
{
    const char *before = json_string_value(replica_note("admin"));
    if (is_sharing_admin || !records_are_reachable())
        return;
    if (tenants_have_shared_admin() && (!before || text_equal(before, own_admin.text))) {
        if (!before)
            replica_set_note("admin", json_string(own_admin.text));
        return;
    }
    is_sharing_admin = true;
    json_t *record = json_pack("{ss}", "sha256", own_admin.text);
    change_submit(&(Change){RECORD_ADMIN, DEFAULT_TENANT, "", .record = record}, NULL, on_admin_shared, NULL);
    json_decref(record);
}

Status cluster_join(const char *admin_token, Problem *problem)
{
    if (!service.is_clustered)
        return STATUS_OK;
    own_admin = digest_of(reader_of(admin_token, strlen(admin_token)));
    TRY(records_join(problem));
    for (share_admin(); is_sharing_admin; records_tick())
        errands_wait();
    is_member = true;
    shares_join(json_string_value(replica_note("node")));
    replica_set_note("node", json_string(node));
    stand_in_tick();
    return STATUS_OK;
}

const char *cluster_node(void)
{
    return service.is_clustered ? node : NULL;
}

void cluster_tick(void)
{
    if (!is_member)
        return;
    records_tick();
    shares_tick();
    forward_tick();
    stand_in_tick();
    letters_expire();
    share_admin();
}

void cluster_leave(void)
{
    if (!is_member)
        return;
    is_member = false;
    records_stop();
    shares_leave();
}

void cluster_close(void)
{
    connection_close();
    replica_close();
}
