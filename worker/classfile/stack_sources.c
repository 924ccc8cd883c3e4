#include "worker/classfile/stack_sources.h"

#include "worker/classfile/opcodes.h"

#include <string.h>

#define MEMORY_BUDGET MIB

static size_t stack_size(uint32_t depth)
{
    return offsetof(SourceStack, sources) + depth * sizeof(uint16_t);
}

static void merge_into(StackSources *sources, uint32_t bci, const SourceStack *from)
{
    if (bci >= sources->code->length)
        return;
    SourceStack *into = sources->stacks[bci];
    if (!into && sources->pool.size < MEMORY_BUDGET) {
        into = pool_allocate(&sources->pool, stack_size(from->depth));
        sources->stacks[bci] = memcpy(into, from, stack_size(from->depth));
        sources->grew = true;
    } else if (into) {
        into->written_locals |= from->written_locals;
        for (uint32_t i = 0; i < MIN(into->depth, from->depth); i++) {
            if (into->sources[i] != from->sources[i])
                into->sources[i] = NO_SOURCE;
        }
    }
}

/* Code that was never type-checked, such as a handler that nothing reaches, may break the stack's bounds. */
static bool replace_top(const StackSources *sources, SourceStack *stack, StackEffect effect, uint32_t bci)
{
    if (effect.pops > stack->depth || stack->depth - effect.pops + effect.pushes > sources->code->max_stack)
        return false;
    stack->depth -= effect.pops;
    const char *shuffle = opcode_shuffle(sources->code->bytes[bci]).result;
    uint16_t *top = stack->sources + stack->depth;
    uint16_t popped[4] = {0};
    if (shuffle)
        memcpy(popped, top, effect.pops * sizeof *top);
    for (uint32_t i = 0; i < effect.pushes; i++)
        top[i] = shuffle ? popped[shuffle[i] - '0'] : (uint16_t)bci;
    stack->depth += effect.pushes;
    return true;
}

static void step(StackSources *sources, uint32_t bci, SourceStack *stack)
{
    const uint8_t *code = sources->code->bytes;
    Opcode opcode = code[bci];
    /* A cast leaves its operand where it came from. */
    if (opcode != OP_CHECKCAST && !replace_top(sources, stack, bytecode_stack_effect(sources->file, code, bci), bci))
        return;
    uint32_t local;
    Opcode access = bytecode_local_access(code, bci, &local);
    if (access >= OP_ISTORE && access <= OP_ASTORE && local < 64)
        stack->written_locals |= (uint64_t)(access == OP_LSTORE || access == OP_DSTORE ? 3 : 1) << local;
    if (opcode_info[opcode].flags & OPCODE_BRANCH)
        merge_into(sources, bytecode_branch_target(code, bci), stack);
    if (opcode == OP_TABLESWITCH || opcode == OP_LOOKUPSWITCH) {
        SwitchTable table = bytecode_switch(code, bci);
        merge_into(sources, table.default_target, stack);
        for (uint32_t i = 0; i < table.count; i++)
            merge_into(sources, switch_target(&table, i), stack);
    }
    if (!(opcode_info[opcode].flags & OPCODE_STOPS) && opcode != OP_JSR && opcode != OP_JSR_W && access != OP_RET)
        merge_into(sources, bci + bytecode_length(code, bci), stack);
}

void stack_sources_analyze(StackSources *sources, const ClassFile *file, const Code *code, uint32_t bci)
{
    enum { MAXIMUM_SWEEPS = 64 };
    *sources = (StackSources){.file = file, .code = code, .pool = {.arena = ARENA_SCRATCH}};
    sources->stacks = POOL_NEW(&sources->pool, SourceStack *, code->length);
    SourceStack *stack = pool_allocate(&sources->pool, stack_size(code->max_stack + 1U));
    merge_into(sources, 0, stack);
    stack->depth = 1;
    for (unsigned i = 0; i < code->handler_count; i++) {
        stack->sources[0] = code->handlers[i].handler;
        merge_into(sources, code->handlers[i].handler, stack);
    }
    for (unsigned sweep = 0; sweep < MAXIMUM_SWEEPS && sources->grew; sweep++) {
        sources->grew = false;
        for (uint32_t at = 0; at < code->length; at += bytecode_length(code->bytes, at)) {
            if (at == bci && sources->stacks[at])
                return;
            if (sources->stacks[at])
                step(sources, at, memcpy(stack, sources->stacks[at], stack_size(sources->stacks[at]->depth)));
        }
    }
}

void stack_sources_release(StackSources *sources)
{
    pool_release(&sources->pool);
}

uint32_t stack_sources_at(const StackSources *sources, uint32_t bci, uint32_t above)
{
    const SourceStack *stack = sources->stacks[bci];
    return stack && above < stack->depth ? stack->sources[stack->depth - 1 - above] : NO_SOURCE;
}
