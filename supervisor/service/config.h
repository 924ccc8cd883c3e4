/* supervisor/service/config.h: the settings of `cordon serve`. Each is a key of its file and, with dashes, a flag. */
#ifndef CORDON_SUPERVISOR_SERVICE_CONFIG_H
#define CORDON_SUPERVISOR_SERVICE_CONFIG_H

#include "shared/text.h"
#include "shared/units.h"

/*    key, default, meaning */
#define CONFIG_TEXTS(X)                                                                    \
    X(listen, "127.0.0.1:8750", "HOST:PORT; 0.0.0.0:$PORT if that variable is set")        \
    X(state, "", "the folder of the store and the admin token; ~/.local/state/cordon")     \
    X(user, "nobody", "whom to run as, when started as root")                              \
    X(tls_certificate, "", "a PEM file with the certificate chain; turns TLS on")          \
    X(tls_key, "", "a PEM file with its private key")                                      \
    X(nats, "", "URLs of NATS servers, with commas between them; joins a cluster")         \
    X(nats_name, "cordon", "of the cluster, which its streams and subjects begin with")    \
    X(nats_credentials, "", "a .creds file; a password or a token goes in the URL")        \
    X(nats_authority, "", "a PEM file with the certificates to trust; turns TLS on")       \
    X(nats_certificate, "", "a PEM file with this node's certificate chain; turns TLS on") \
    X(nats_key, "", "a PEM file with its private key")                                     \
    X(log_requests, "errors", "which requests the service's log shows: errors or all")

/*    key, unit, default, minimum, meaning */
#define CONFIG_AMOUNTS(X)                                                                                  \
    X(memory, UNIT_BYTES, "none", 8 * MIB, "for all workers together; at most the machine's")              \
    X(workers, UNIT_COUNT, "512", 1, "worker processes, busy and idle")                                    \
    X(concurrency, UNIT_COUNT, "64", 1, "calls, runs and deploys in progress")                             \
    X(tenant_memory, UNIT_BYTES, "1g", 8 * MIB, "a tenant's budget, unless it has its own")                \
    X(tenant_concurrency, UNIT_COUNT, "8", 1, "the same, for calls, runs and deploys in progress")         \
    X(tenant_queue, UNIT_COUNT, "64", 0, "the same, for those that wait")                                  \
    X(tenant_storage, UNIT_BYTES, "1g", 0, "the same, for stored files")                                   \
    X(tenant_requests, UNIT_BYTES, "128m", KIB, "for the bodies of a tenant's requests in progress")       \
    X(tenant_burst, UNIT_TIME, "2s", 0, "of the service's own time, before a tenant is held to a quarter") \
    X(tenant_log_size, UNIT_BYTES, "16m", 16 * KIB, "for the logs of all a tenant's functions")            \
    X(tenant_events, UNIT_COUNT, "4096", 0, "a tenant's asynchronous calls, with its dead letters")        \
    X(event_attempts, UNIT_COUNT, "3", 1, "before an asynchronous call becomes a dead letter")             \
    X(event_retry_time, UNIT_TIME, "5s", 0, "after its first failure, and twice as long each time")        \
    X(nats_replicas, UNIT_COUNT, "3", 1, "of each stream that this node makes; 1 on a lone server")        \
    X(nats_time, UNIT_TIME, "15s", SECOND, "for NATS to come back before a request gets 503")              \
    X(node_time, UNIT_TIME, "30s", 3 * SECOND, "before others take over a silent node's memory and calls") \
    X(idle_time, UNIT_TIME, "5m", 0, "after which an idle worker ends")                                    \
    X(queue_time, UNIT_TIME, "30s", 0, "after which a waiting call is refused")                            \
    X(init_time, UNIT_TIME, "1m", MILLISECOND, "for a function to initialize, and for a warm-up")          \
    X(drain_time, UNIT_TIME, "25s", 0, "for work in progress to finish after SIGTERM")                     \
    X(connections, UNIT_COUNT, "4096", 1, "open at once")                                                  \
    X(request_time, UNIT_TIME, "10s", MILLISECOND, "to send a request, or to take its reply")              \
    X(keep_alive_time, UNIT_TIME, "2m", MILLISECOND, "between the requests of a connection")               \
    X(header_size, UNIT_BYTES, "32k", KIB, "of a request's line and headers")                              \
    X(body_size, UNIT_BYTES, "16m", KIB, "of a JSON request")                                              \
    X(upload_size, UNIT_BYTES, "64m", KIB, "of a jar")                                                     \
    X(run_output, UNIT_BYTES, "64m", KIB, "that the inputs of a run are sure to have kept")                \
    X(log_size, UNIT_BYTES, "256k", 16 * KIB, "of each function's log")

/* An amount that was given as `none` is CONFIG_NONE, to which a time or a size can be added without overflow. */
#define CONFIG_NONE (UINT64_C(1) << 62)

typedef struct {
#define AS_FIELD(key, ...) char *key;
    CONFIG_TEXTS(AS_FIELD)
#undef AS_FIELD
#define AS_FIELD(key, ...) uint64_t key;
    CONFIG_AMOUNTS(AS_FIELD)
#undef AS_FIELD
} Config;

/* From the defaults, PORT, the file of --config, and the flags, each over those before it. Paths come out absolute.
 * The caller frees `config` whatever the result. */
MUST_CHECK Status config_load(Config *config, int count, char **words, const char *working_directory, Problem *problem);
void config_free(Config *config);
void config_print_help(void);

/* units_parse, and `none`. */
MUST_CHECK Status config_parse_amount(Unit unit, const char *text, uint64_t minimum, uint64_t *value, Problem *problem);

#endif
