/* supervisor/files/conversation.h: the file broker's ends of the pipes and the socket of shared/broker.h. There is one
 * conversation in a process, and it takes SIGALRM. A worker that breaks its rules ends the run, and the call does not
 * return. */
#ifndef CORDON_SUPERVISOR_FILES_CONVERSATION_H
#define CORDON_SUPERVISOR_FILES_CONVERSATION_H

#include "supervisor/files/operations.h"

/* Hands the worker its pipes. */
void conversation_open(void);

/* While it is wanted, a tick comes every 10 ms, whatever the worker does. */
void conversation_set_ticking(bool wanted);

/* Returns true with a request, which lasts until the next call and is at least a FileRequest; or false for a tick.
 * Once the worker has hung up, there are only ticks. */
bool conversation_await(Reader *request);

/* Never waits, or a worker that does not read could keep its files from being measured. */
void conversation_reply(const FileAnswer *answer);

#endif
