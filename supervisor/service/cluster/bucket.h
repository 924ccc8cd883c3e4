/* supervisor/service/cluster/bucket.h: how records and files lie in NATS, and the errands that read and write them.
 *
 * The bucket has the key `format`, with {"format", "cluster"}, and keys KIND.TENANT.NAME with {"change", "record"},
 * where a record that is null is a deletion and "change" is a random id. The kind `removal` voids all that its tenant
 * had before it. A file's bytes are the messages TENANT.DIGEST.INDEX of the stream of files, and are written before its
 * record.
 *
 * A write expects the last sequence of the whole bucket. In NATS 2.9 a replicated stream checks the last sequence of
 * one key before it orders the writes, so two of them can both pass that check. */
#ifndef CORDON_SUPERVISOR_SERVICE_CLUSTER_BUCKET_H
#define CORDON_SUPERVISOR_SERVICE_CLUSTER_BUCKET_H

#include "supervisor/service/changes.h"

/* A change that owns its parts. */
typedef struct Entry {
    RecordKind kind;
    char tenant[NAME_MAX_LENGTH + 1];
    char name[NAME_MAX_LENGTH + 1];
    char id[25];
    json_t *record;
    Buffer bytes;
    bool has_bytes;
    bool has_failed;
    TAILQ_ENTRY(Entry) in_list;
} Entry;

/* With a new id. */
Entry *entry_of_change(const Change *change);

/* From a message of bucket_read; NULL if it is no change. */
Entry *entry_of_message(const json_t *message);

Change entry_as_change(const Entry *entry);
bool entry_is_upload(const Entry *entry);
bool entry_is_removal(const Entry *entry);
void entry_free(Entry *entry); /* Takes NULL too. */

typedef void (*ErrandDone)(void *owner, Errand *errand);

/* The answer is {"cluster", "messages"}, with those after `position`. If `cluster` is not NULL, it first connects and
 * checks that the bucket is that cluster's; or, for the empty text, makes what is missing. STATUS_UNSUPPORTED is a
 * newer format. */
void bucket_read(const char *cluster, int64_t position, ErrandDone done);

/* Adds the entry at `position` + 1, or gives STATUS_OUTDATED. Whatever the result, the answer may be what bucket_tidy
 * needs. */
void bucket_write(const Entry *entry, int64_t position, ErrandDone done, void *owner);

/* Frees the room of what a deletion, which stands at `sequence`, has voided. `bound` is the answer of its write. */
void bucket_tidy(const Entry *entry, int64_t sequence, int64_t bound);

/* Each moves a file's bytes: into the errand, where they come back, or out of NATS. */
void bucket_upload(Entry *entry, ErrandDone done, void *owner);
void bucket_download(const Entry *entry, ErrandDone done, void *owner);

#endif
