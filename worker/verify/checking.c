/* worker/verify/checking.c: verification by type checking (JVMS 4.10.1): one pass over the code, with the stack map
 * giving the frame wherever paths meet. */
#include "worker/verify/verifier.h"

#include <stdio.h>

static const Frame *frame_at(const Verifier *verifier, uint32_t bci)
{
    const StackMap *map = verifier->flow;
    uint32_t low = 0;
    uint32_t high = map->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (map->frames[middle].bci == bci)
            return &map->frames[middle].frame;
        if (map->frames[middle].bci < bci)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static bool slots_match(Verifier *verifier, const Type *from, const Type *to, uint32_t count, const char *place)
{
    for (uint32_t i = 0; i < count; i++) {
        if (LIKELY(type_is_assignable(verifier, from[i], to[i])))
            continue;
        char origin[40];
        snprintf(origin, sizeof origin, " (stack map, %s[%u])", place, i);
        report_mismatch(verifier, from[i], place, i, to[i], origin);
        return false;
    }
    return verifier_spend(verifier, count + 4);
}

/* Sets only the reason when they do not match. */
static bool frames_match(Verifier *verifier, const Frame *from, const Frame *to)
{
    if (from->depth != to->depth) {
        report_reason(verifier, "Current frame's stack size doesn't match stackmap.");
        return false;
    }
    REQUIRE(slots_match(verifier, from->locals, to->locals, to->local_count, "locals") &&
            slots_match(verifier, from->stack, to->stack, to->depth, "stack"));
    if (from->this_uninitialized && !to->this_uninitialized) {
        report_reason(verifier, "Current frame's flags are not assignable to stack map frame's.");
        return false;
    }
    return true;
}

/* Finds the frame of a target, and blames the target's instruction for a mismatch, as HotSpot does. */
static bool reach(Verifier *verifier, const Frame *from, uint32_t target, bool handler)
{
    const Frame *to = frame_at(verifier, target);
    if (to && frames_match(verifier, from, to))
        return true;
    if (!to)
        report_reason(verifier, "Expected stackmap frame at this location.");
    if (to || handler)
        verifier->bci = target;
    if (!to)
        return REJECT(verifier, "Expecting a stackmap frame at branch target %d", (int32_t)target);
    return REJECT(verifier,
                  handler ? "Stack map does not match the one at exception handler %u"
                          : "Inconsistent stackmap frames at branch target %u",
                  target);
}

static bool reach_branch_target(Verifier *verifier, uint32_t target)
{
    int32_t offset = (int32_t)(target - verifier->bci);
    if (offset < -UINT16_MAX || offset > UINT16_MAX)
        return REJECT(verifier, "Illegal target of jump or branch (bci %u + offset %d)", verifier->bci, offset);
    return reach(verifier, &verifier->frame, target, false);
}

static bool reach_handler(Verifier *verifier, unsigned index)
{
    Frame thrown = verifier->frame;
    thrown.stack = &verifier->catch_types[index];
    thrown.depth = 1;
    return reach(verifier, &thrown, verifier->code->handlers[index].handler, true);
}

static bool is_store(const uint8_t *instruction)
{
    Opcode opcode = instruction[instruction[0] == OP_WIDE];
    return opcode >= OP_ISTORE && opcode <= OP_ASTORE_3;
}

/* A handler sees the locals from before a store. Other instructions leave them alone, and their own faults come first.
 */
static bool check_instruction(Verifier *verifier)
{
    bool guarded = verifier->code->handler_count > 0;
    if (guarded && is_store(verifier->code->bytes + verifier->bci))
        return frame_reach_handlers(verifier) && instruction_apply(verifier);
    return code_check_operands(verifier) && instruction_apply(verifier) &&
           code_visit_targets(verifier, reach_branch_target) && (!guarded || frame_reach_handlers(verifier));
}

static bool check_instructions(Verifier *verifier, const StackMap *map)
{
    const Code *code = verifier->code;
    uint32_t next_frame = 0;
    bool falls_through = true;
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        verifier->bci = bci;
        if (next_frame < map->count && map->frames[next_frame].bci == bci) {
            const Frame *declared = &map->frames[next_frame++].frame;
            if (falls_through && !frames_match(verifier, &verifier->frame, declared))
                return REJECT(verifier, "Instruction type does not match stack map");
            REQUIRE(frame_load(verifier, declared));
        } else if (!falls_through) {
            return REJECT(verifier, "Expecting a stack map frame");
        }
        REQUIRE(check_instruction(verifier));
        falls_through = !(opcode_info[code->bytes[bci]].flags & OPCODE_STOPS);
    }
    verifier->bci = code->length;
    return !falls_through || REJECT(verifier, "Control flow falls through code end");
}

bool check_method(Verifier *verifier)
{
    StackMap *map = METHOD_NEW(verifier, StackMap, 1);
    verifier->flow = map;
    verifier->reach_handler = reach_handler;
    return map && code_check_handlers(verifier) && code_check_variable_ranges(verifier) &&
           stack_map_read(verifier, map) && check_instructions(verifier, map);
}
