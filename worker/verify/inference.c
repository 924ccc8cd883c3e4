/* worker/verify/inference.c: verification by type inference (JVMS 4.10.2), for classes without stack maps.
 *
 * A frame is kept at the start of each block, and blocks are swept in order until none changes. A subroutine is
 * analyzed once for all its callers: each frame lists the subroutines that every path to it is inside, with the locals
 * that each has used. At a ret, those locals keep their types and the others regain the ones they had at the jsr. */
#include "worker/verify/verifier.h"

/* Running subroutines, outermost first. Each takes `stride` words: its first bci, then a bit for each local. */
typedef struct {
    uint32_t *words;
    uint32_t count;
} Subroutines;

typedef struct {
    Frame frame;
    Subroutines running;
} State;

/* A jsr instruction. Both it and each ret start a block, so that their frames are at hand. */
typedef struct Call {
    struct Call *next;
    uint32_t bci;
    uint32_t subroutine;
    uint32_t ret; /* One more than the bci of the ret that returns to it; zero until one is found. */
} Call;

typedef struct {
    State **states; /* By bci; NULL until reached. */
    Call *calls;
    uint32_t call_count;
    uint32_t stride;
    Subroutines running; /* Those of the verifier's frame. */
    Type *returned_locals;
    bool changed;
} Inference;

static uint32_t *subroutine_at(const Inference *inference, const Subroutines *list, uint32_t index)
{
    return list->words + (size_t)index * inference->stride;
}

/* The position of a subroutine in the list, searching from `start`; the list's count if it is absent. */
static uint32_t find_subroutine(const Inference *inference, const Subroutines *list, uint32_t start, uint32_t entry)
{
    while (start < list->count && *subroutine_at(inference, list, start) != entry)
        start++;
    return start;
}

static void copy_subroutines(const Inference *inference, Subroutines *to, const Subroutines *from)
{
    to->count = from->count;
    if (from->count)
        memcpy(to->words, from->words, (size_t)from->count * inference->stride * sizeof(uint32_t));
}

bool infer_note_access(Verifier *verifier, uint32_t local)
{
    Inference *inference = verifier->flow;
    for (uint32_t i = 0; i < inference->running.count; i++) {
        subroutine_at(inference, &inference->running, i)[1 + local / 32] |= 1U << local % 32;
        verifier->handlers_stale = true;
    }
    return verifier_spend(verifier, inference->running.count);
}

static void mark_pending(Verifier *verifier, uint32_t bci)
{
    verifier->marks[bci] |= MARK_PENDING;
    ((Inference *)verifier->flow)->changed = true;
}

static bool save_state(Verifier *verifier, const Frame *frame, uint32_t bci)
{
    Inference *inference = verifier->flow;
    State *state = METHOD_NEW(verifier, State, 1);
    Type *slots = METHOD_NEW(verifier, Type, frame->local_count + frame->depth);
    uint32_t *words = METHOD_NEW(verifier, uint32_t, (size_t)inference->running.count * inference->stride);
    REQUIRE(state && slots && words);
    state->frame = *frame;
    state->frame.locals = memcpy(slots, frame->locals, frame->local_count * sizeof(Type));
    state->frame.stack = memcpy(slots + frame->local_count, frame->stack, frame->depth * sizeof(Type));
    state->running.words = words;
    copy_subroutines(inference, &state->running, &inference->running);
    inference->states[bci] = state;
    mark_pending(verifier, bci);
    return true;
}

/* Keeps the subroutines that both lists have in the same order. Returns whether `into` changed. */
static bool merge_subroutines(Verifier *verifier, Subroutines *into)
{
    const Inference *inference = verifier->flow;
    const Subroutines *from = &inference->running;
    if (!verifier_spend(verifier, (size_t)into->count * (from->count + inference->stride)))
        return false;
    bool changed = false;
    uint32_t kept = 0;
    uint32_t start = 0;
    for (uint32_t i = 0; i < into->count; i++) {
        const uint32_t *present = subroutine_at(inference, into, i);
        uint32_t match = find_subroutine(inference, from, start, *present);
        if (match == from->count)
            continue;
        start = match + 1;
        const uint32_t *incoming = subroutine_at(inference, from, match);
        uint32_t *merged = subroutine_at(inference, into, kept++);
        for (uint32_t word = 0; word < inference->stride; word++) {
            changed |= (incoming[word] & ~present[word]) != 0;
            merged[word] = present[word] | incoming[word];
        }
    }
    changed |= kept < into->count;
    into->count = kept;
    return changed;
}

/* Whether a slot can stay as it is. HotSpot asks this only up to the first that cannot, and loads classes accordingly.
 */
static bool can_stay(Verifier *verifier, Type incoming, Type present, bool widened)
{
    return incoming == present || (!widened && type_is_assignable(verifier, incoming, present));
}

static bool merge_stack(Verifier *verifier, const Frame *from, Frame *into, bool *changed)
{
    if (from->depth != into->depth)
        return REJECT(verifier, "Inconsistent stack height %u != %u", from->depth, into->depth);
    bool widened = false;
    for (uint32_t i = into->depth; i-- > 0;) {
        /* TOP takes any value in a local, but here it could hide half of a long. */
        if (can_stay(verifier, from->stack[i], into->stack[i], widened || into->stack[i] == TOP))
            continue;
        Type merged = type_merge(verifier, from->stack[i], into->stack[i]);
        if (merged == TOP) {
            report_mismatch(verifier, from->stack[i], "stack", i, into->stack[i], "");
            return REJECT(verifier, "Mismatched stack types");
        }
        widened |= merged != into->stack[i];
        into->stack[i] = merged;
    }
    *changed |= widened;
    return true;
}

static bool merge_locals(Verifier *verifier, const Frame *from, Frame *into)
{
    bool widened = false;
    bool shortened = from->local_count < into->local_count;
    into->local_count = MIN(into->local_count, from->local_count);
    for (uint32_t i = 0; i < into->local_count; i++) {
        if (can_stay(verifier, from->locals[i], into->locals[i], widened))
            continue;
        Type merged = type_merge(verifier, from->locals[i], into->locals[i]);
        widened |= merged != into->locals[i];
        into->locals[i] = merged;
    }
    return widened || shortened;
}

/* Only forget_new_objects puts TOP on the stack. */
static bool holds_forgotten_object(const Frame *frame)
{
    for (uint32_t i = 0; i < frame->depth; i++)
        if (frame->stack[i] == TOP)
            return true;
    return false;
}

/* Lets `from`, with the subroutines that are running, flow to the block at `target`. */
static bool flow_to(Verifier *verifier, const Frame *from, uint32_t target)
{
    if (target >= verifier->code->length)
        return REJECT(verifier, "Falling off the end of the code");
    State *state = ((Inference *)verifier->flow)->states[target];
    if (!state)
        return save_state(verifier, from, target);
    Frame *into = &state->frame;
    bool changed = from->this_uninitialized && !into->this_uninitialized;
    REQUIRE(verifier_spend(verifier, into->local_count + into->depth + 4) &&
            merge_stack(verifier, from, into, &changed));
    into->this_uninitialized |= from->this_uninitialized;
    changed |= merge_locals(verifier, from, into);
    /* HotSpot refuses to widen any operand above such an object, and a wider local may yet be pushed there. */
    if (changed && holds_forgotten_object(into))
        return REJECT(verifier, "Mismatched stack types above an object that a subroutine left unconstructed");
    if (merge_subroutines(verifier, &state->running) || changed)
        mark_pending(verifier, target);
    return verifier->result == VERIFY_ACCEPTED;
}

static bool reach_target(Verifier *verifier, uint32_t target)
{
    return flow_to(verifier, &verifier->frame, target);
}

static bool reach_handler(Verifier *verifier, unsigned index)
{
    Frame thrown = verifier->frame;
    thrown.stack = &verifier->catch_types[index];
    thrown.depth = 1;
    return flow_to(verifier, &thrown, verifier->code->handlers[index].handler);
}

static bool is_new_object(Type type)
{
    return type_kind(type) == KIND_UNINITIALIZED && type != UNINITIALIZED_THIS;
}

/* An object that awaits its constructor neither enters nor leaves a subroutine. */
static bool forget_new_objects(Verifier *verifier)
{
    Frame *frame = &verifier->frame;
    for (uint32_t i = 0; i < frame->local_count; i++)
        frame->locals[i] = is_new_object(frame->locals[i]) ? TOP : frame->locals[i];
    for (uint32_t i = 0; i < frame->depth; i++)
        frame->stack[i] = is_new_object(frame->stack[i]) ? TOP : frame->stack[i];
    verifier->handlers_stale = true;
    return verifier_spend(verifier, frame->local_count + frame->depth);
}

static bool enter_subroutine(Verifier *verifier)
{
    Inference *inference = verifier->flow;
    Subroutines *running = &inference->running;
    uint32_t entry = bytecode_branch_target(verifier->code->bytes, verifier->bci);
    if (find_subroutine(inference, running, 0, entry) < running->count)
        return REJECT(verifier, "Recursive call to jsr entry");
    uint32_t *subroutine = subroutine_at(inference, running, running->count++);
    memset(subroutine, 0, inference->stride * sizeof *subroutine);
    subroutine[0] = entry;
    for (const Call *call = inference->calls; call; call = call->next) {
        if (call->bci == verifier->bci && call->ret)
            mark_pending(verifier, call->ret - 1);
    }
    return verifier_spend(verifier, 2 * inference->call_count + inference->stride) && reach_target(verifier, entry);
}

static bool return_to_call(Verifier *verifier, const Call *call, const uint32_t *used)
{
    const Inference *inference = verifier->flow;
    const Frame *before = &inference->states[call->bci]->frame;
    Frame after = verifier->frame;
    after.local_count = MAX(after.local_count, before->local_count);
    after.locals = inference->returned_locals;
    for (uint32_t i = 0; i < after.local_count; i++) {
        Type kept = i < before->local_count ? before->locals[i] : TOP;
        after.locals[i] = used[i / 32] >> i % 32 & 1 ? verifier->frame.locals[i] : kept;
    }
    return verifier_spend(verifier, after.local_count) &&
           flow_to(verifier, &after, call->bci + bytecode_length(verifier->code->bytes, call->bci));
}

static bool leave_subroutine(Verifier *verifier, uint32_t entry)
{
    Inference *inference = verifier->flow;
    uint32_t position = find_subroutine(inference, &inference->running, 0, entry);
    if (position == inference->running.count)
        return REJECT(verifier, "Illegal return from subroutine");
    const uint32_t *used = subroutine_at(inference, &inference->running, position) + 1;
    inference->running.count = position;
    for (Call *call = inference->calls; call; call = call->next) {
        if (call->subroutine != entry)
            continue;
        if (call->ret && call->ret != verifier->bci + 1)
            return REJECT(verifier, "Multiple returns to single jsr");
        if (call->bci + bytecode_length(verifier->code->bytes, call->bci) == verifier->code->length)
            return REJECT(verifier, "Falling off the end of the code");
        call->ret = verifier->bci + 1;
        if (inference->states[call->bci])
            REQUIRE(return_to_call(verifier, call, used));
    }
    return verifier_spend(verifier, 2 * inference->call_count);
}

static bool is_wide_access(Opcode access)
{
    return access == OP_LLOAD || access == OP_DLOAD || access == OP_LSTORE || access == OP_DSTORE;
}

/* Clears `*continues` if control does not pass straight to the next instruction. */
static bool infer_instruction(Verifier *verifier, bool *continues)
{
    const uint8_t *bytes = verifier->code->bytes;
    Opcode opcode = bytes[verifier->bci];
    uint32_t local = 0;
    Opcode access = bytecode_local_access(bytes, verifier->bci, &local);
    bool calls = opcode == OP_JSR || opcode == OP_JSR_W;
    if (calls || access == OP_RET)
        REQUIRE(forget_new_objects(verifier));
    REQUIRE(verifier_spend(verifier, 8) && frame_reach_handlers(verifier) && instruction_apply(verifier));
    if (access != OP_NOP)
        REQUIRE(infer_note_access(verifier, local) && infer_note_access(verifier, local + is_wide_access(access)));
    *continues = !calls && access != OP_RET && !(opcode_info[opcode].flags & OPCODE_STOPS);
    if (calls)
        return enter_subroutine(verifier);
    if (access == OP_RET)
        return leave_subroutine(verifier, type_payload(verifier->frame.locals[local]));
    return code_visit_targets(verifier, reach_target);
}

static bool infer_block(Verifier *verifier, uint32_t bci)
{
    Inference *inference = verifier->flow;
    const State *state = inference->states[bci];
    copy_subroutines(inference, &inference->running, &state->running);
    REQUIRE(verifier_spend(verifier, (size_t)state->running.count * inference->stride) &&
            frame_load(verifier, &state->frame));
    for (;;) {
        bool continues = false;
        verifier->bci = bci;
        REQUIRE(infer_instruction(verifier, &continues));
        if (!continues)
            return true;
        bci += bytecode_length(verifier->code->bytes, bci);
        if (bci == verifier->code->length || (verifier->marks[bci] & MARK_BLOCK))
            return reach_target(verifier, bci);
    }
}

static bool mark_target(Verifier *verifier, uint32_t target)
{
    if (!code_is_instruction(verifier, target)) {
        Opcode opcode = verifier->code->bytes[verifier->bci];
        if (opcode_info[opcode].flags & OPCODE_BRANCH)
            return REJECT(verifier, "Illegal target of jump or branch");
        bool is_default = target == bytecode_switch(verifier->code->bytes, verifier->bci).default_target;
        return REJECT(verifier, is_default ? "Illegal default target in switch" : "Illegal branch in tableswitch");
    }
    verifier->marks[target] |= MARK_BLOCK;
    return true;
}

/* The static constraints hold for every instruction, whether or not anything reaches it. */
static bool survey_instruction(Verifier *verifier)
{
    Inference *inference = verifier->flow;
    const uint8_t *bytes = verifier->code->bytes;
    uint32_t bci = verifier->bci;
    uint32_t local = 0;
    Opcode access = bytecode_local_access(bytes, bci, &local);
    if (access != OP_NOP && local + is_wide_access(access) >= verifier->code->max_locals)
        return REJECT(verifier, "Illegal local variable number");
    REQUIRE(code_check_operands(verifier) && code_visit_targets(verifier, mark_target));
    if (access == OP_RET)
        verifier->marks[bci] |= MARK_BLOCK;
    if (bytes[bci] != OP_JSR && bytes[bci] != OP_JSR_W)
        return true;
    Call *call = METHOD_NEW(verifier, Call, 1);
    REQUIRE(call);
    *call = (Call){.next = inference->calls, .bci = bci, .subroutine = bytecode_branch_target(bytes, bci)};
    inference->calls = call;
    inference->call_count++;
    verifier->marks[bci] |= MARK_BLOCK;
    verifier->marks[bci + bytecode_length(bytes, bci)] |= MARK_BLOCK;
    return true;
}

static bool prepare(Verifier *verifier, Inference *inference)
{
    const Code *code = verifier->code;
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        verifier->bci = bci;
        REQUIRE(survey_instruction(verifier));
    }
    verifier->bci = 0;
    REQUIRE(code_check_handlers(verifier));
    for (unsigned i = 0; i < code->handler_count; i++)
        verifier->marks[code->handlers[i].handler] |= MARK_BLOCK;
    inference->stride = 1 + (code->max_locals + 31U) / 32;
    inference->states = METHOD_NEW(verifier, State *, code->length);
    inference->running.words = METHOD_NEW(verifier, uint32_t, (size_t)inference->call_count * inference->stride);
    inference->returned_locals = METHOD_NEW(verifier, Type, inference->calls ? code->max_locals : 0);
    return inference->states && inference->running.words && inference->returned_locals;
}

static bool check_unreached_calls(Verifier *verifier, const Inference *inference)
{
    const Code *code = verifier->code;
    uint32_t *depths = METHOD_NEW(verifier, uint32_t, code->length);
    REQUIRE(depths);
    for (uint32_t bci = 0; bci < code->length; bci++)
        depths[bci] = inference->states[bci] ? inference->states[bci]->frame.depth + 1 : 0;
    for (const Call *call = inference->calls; call; call = call->next) {
        if (call->ret)
            REQUIRE(dead_code_reach(verifier, depths, call->bci + bytecode_length(code->bytes, call->bci),
                                    depths[call->ret - 1] - 1));
    }
    return dead_code_follow(verifier, depths);
}

bool infer_method(Verifier *verifier)
{
    Inference *inference = METHOD_NEW(verifier, Inference, 1);
    verifier->flow = inference;
    verifier->reach_handler = reach_handler;
    REQUIRE(inference && prepare(verifier, inference) && reach_target(verifier, 0));
    while (inference->changed) {
        inference->changed = false;
        REQUIRE(verifier_spend(verifier, verifier->code->length));
        for (uint32_t bci = 0; bci < verifier->code->length; bci++) {
            if (!(verifier->marks[bci] & MARK_PENDING))
                continue;
            verifier->marks[bci] &= ~MARK_PENDING;
            REQUIRE(infer_block(verifier, bci));
        }
    }
    return !inference->calls || check_unreached_calls(verifier, inference);
}
