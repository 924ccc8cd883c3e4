/* worker/verify/dead_code.c: the stack's depth in code that follows a jsr which nothing reaches.
 * Such code never runs. HotSpot's linker still takes each ret to every caller of its subroutine, and refuses the class
 * if the depths disagree from there on. This check refuses the same classes. */
#include "worker/verify/verifier.h"

static COLD bool reject(Verifier *verifier)
{
    report_unlinkable(verifier);
    return false;
}

bool dead_code_reach(Verifier *verifier, uint32_t *depths, uint32_t bci, uint32_t depth)
{
    if (bci >= verifier->code->length || (depths[bci] && depths[bci] != depth + 1))
        return reject(verifier);
    if (!depths[bci])
        verifier->marks[bci] |= MARK_PENDING;
    depths[bci] = depth + 1;
    return true;
}

static bool reach_target(Verifier *verifier, uint32_t target)
{
    return dead_code_reach(verifier, verifier->flow, target, verifier->frame.depth);
}

static bool follow_instruction(Verifier *verifier, uint32_t *depths, uint32_t bci)
{
    const uint8_t *bytes = verifier->code->bytes;
    Opcode opcode = bytes[bci + (bytes[bci] == OP_WIDE)];
    StackEffect effect = bytecode_stack_effect(verifier->file, bytes, bci);
    uint32_t depth = depths[bci] - 1;
    if (effect.pops > depth || depth - effect.pops + effect.pushes > verifier->code->max_stack)
        return reject(verifier);
    verifier->bci = bci;
    verifier->frame.depth = depth - effect.pops + effect.pushes;
    bool stops = (opcode_info[opcode].flags & OPCODE_STOPS) || opcode == OP_JSR || opcode == OP_JSR_W;
    return verifier_spend(verifier, 16 + 4 * (size_t)effect.pops) && code_visit_targets(verifier, reach_target) &&
           (stops || reach_target(verifier, bci + bytecode_length(bytes, bci)));
}

bool dead_code_follow(Verifier *verifier, uint32_t *depths)
{
    verifier->flow = depths;
    for (bool found = true; found;) {
        found = false;
        REQUIRE(verifier_spend(verifier, verifier->code->length));
        for (uint32_t bci = 0; bci < verifier->code->length; bci++) {
            if (!(verifier->marks[bci] & MARK_PENDING))
                continue;
            verifier->marks[bci] &= ~MARK_PENDING;
            found = true;
            REQUIRE(follow_instruction(verifier, depths, bci));
        }
    }
    return true;
}
