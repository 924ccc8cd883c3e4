/* supervisor/service/cluster/letters.h: messages between nodes, which may be larger than NATS takes at once.
 *
 * Each part is a JSON head, a NUL and some of the body. A letter is delivered whole or not at all, and at most once. */
#ifndef CORDON_SUPERVISOR_SERVICE_CLUSTER_LETTERS_H
#define CORDON_SUPERVISOR_SERVICE_CLUSTER_LETTERS_H

#include "supervisor/service/cluster/connection.h"

/* The subject under which this node receives the letters of one exchange. */
Subject letters_address(uint64_t exchange);

/* Takes over the head, which is small, and the body. */
void letter_send(const char *to, const char *from, json_t *head, Buffer body);

typedef struct {
    uint64_t exchange; /* Of the address that it came to; 0 for any other subject. */
    const char *from;  /* Borrowed from the errand. */
    json_t *head;      /* NULL if it is NATS that says that nobody listens. */
    Buffer body;
} Letter;

/* Takes a message that the connection received. If that completes a letter, the caller ends with letter_free. */
bool letter_receive(Errand *errand, Letter *letter);
void letter_free(Letter *letter);

/* Drops letters whose other parts have not come. */
void letters_expire(void);

#endif
