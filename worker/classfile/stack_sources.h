/* worker/classfile/stack_sources.h: which instruction pushed each operand of a verified method. Private to this folder.
 * The analysis sweeps the code in order and stops as soon as it has reached the instruction of interest. HotSpot's does
 * too, and the wording of its messages depends on that. */
#ifndef CORDON_WORKER_CLASSFILE_STACK_SOURCES_H
#define CORDON_WORKER_CLASSFILE_STACK_SOURCES_H

#include "worker/classfile/classfile.h"

/* Several instructions, or one that is not known. */
enum { NO_SOURCE = UINT16_MAX };

/* The state before one instruction. */
typedef struct {
    uint64_t written_locals; /* Of the first 64. */
    uint32_t depth;
    uint16_t sources[]; /* One for each slot, from the bottom. */
} SourceStack;

typedef struct {
    const ClassFile *file;
    const Code *code;
    SourceStack **stacks; /* By bci; NULL where the analysis did not get. */
    Pool pool;
    bool grew;
} StackSources;

/* Gives up, with less known, where a method would take much memory. */
void stack_sources_analyze(StackSources *sources, const ClassFile *file, const Code *code, uint32_t bci);
void stack_sources_release(StackSources *sources);
/* The source of the operand that has `above` slots on top of it before `bci`. */
uint32_t stack_sources_at(const StackSources *sources, uint32_t bci, uint32_t above);

#endif
