/* worker/gc/check.h: the heap checker of -XX:+VerifyHeap. */
#ifndef CORDON_WORKER_GC_CHECK_H
#define CORDON_WORKER_GC_CHECK_H

/* Charges its table, if it needs one. */
void check_initialize(void);
/* Tests the invariants of spaces.h. If one fails, says where and `when`, and ends the run as a crash. */
void check_heap(const char *when);

#endif
