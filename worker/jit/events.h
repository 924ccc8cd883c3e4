/* worker/jit/events.h: telling of compiled code, in the log and the perf map, if the job has asked for those. */
#ifndef CORDON_WORKER_JIT_EVENTS_H
#define CORDON_WORKER_JIT_EVENTS_H

#include "worker/jit/code.h"

typedef struct {
    char text[512];
} QualifiedName;

/* As in `java.lang.String::length`, cut to fit. */
QualifiedName qualified_name(const Method *method);

/* A line of -XX:+PrintCompilation, in HotSpot's columns. It ends with `event` and `detail`. */
void events_print(const CompiledMethod *code, const char *event, const char *detail);
void events_name_code(const CompiledMethod *code);

#endif
