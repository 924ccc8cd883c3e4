/* worker/jit/x86_64/emit_control.c: entries, calls, branches, guards, and the ways out to the driver. */
#include "worker/interp/script.h"
#include "worker/jit/backend/emitter.h"
#include "worker/jit/leaves.h"
#include "worker/runtime/frame.h"

/* A frame that makes no call can do without a stack check if it fits in the slack beside saved registers. */
enum { UNCHECKED_FRAME_SIZE = STACK_SLACK - sizeof(SavedRegisters) - 4 * sizeof(uintptr_t) };

Chain *begin_slow_path(Emitter *emitter, Fragment *label, Fragment *resume)
{
    Chain *hot = emitter->assembler.chain;
    if (emitter->assembler.open)
        asm_jump(&emitter->assembler, resume);
    asm_bind_in(&emitter->assembler, &emitter->slow_paths, label);
    return hot;
}

void end_slow_path(Emitter *emitter, Chain *hot, Fragment *resume)
{
    asm_bind_in(&emitter->assembler, hot, resume);
}

void emit_request(Emitter *emitter, CodeSite site)
{
    asm_call_address(&emitter->assembler, stub_address(STUB_REQUEST));
    record_site(emitter, site, 0);
}

void emit_slow_request(Emitter *emitter, Fragment *label, CodeSite site)
{
    Fragment *resume = asm_label(&emitter->assembler);
    Chain *hot = begin_slow_path(emitter, label, resume);
    emit_request(emitter, site);
    end_slow_path(emitter, hot, resume);
}

static void emit_guard(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    ConditionCode fails = emit_test(emitter, test_of(node)) ^ 1;
    CodeSite site = {.kind = SITE_TRAP, .detail = node->reason};
    describe_site(emitter, &site);
    const CodeSite *last = &emitter->last_trap_site;
    if (site.scope == last->scope && site.objects == last->objects && site.detail == last->detail) {
        asm_branch(assembler, fails, emitter->last_trap);
        return;
    }
    emitter->last_trap = asm_label(assembler);
    emitter->last_trap_site = site;
    Fragment *resume = asm_label(assembler);
    asm_fork(assembler, fails, emitter->last_trap, resume);
    Chain *hot = begin_slow_path(emitter, emitter->last_trap, resume);
    emit_request(emitter, site);
    asm_stop(assembler);
    end_slow_path(emitter, hot, resume);
}

/* Only quick code that has a budget counts. */
static void spend_budget(Emitter *emitter, int32_t amount, Fragment *spent)
{
    const CompiledMethod *code = emitter->graph->code;
    asm_alu_immediate(&emitter->assembler, ALU_SUB, 0, in_metadata(NO_REGISTER, metadata_id(code->budget)), amount);
    asm_branch(&emitter->assembler, CC_SIGN, spent);
}

static void emit_poll(Emitter *emitter)
{
    Assembler *assembler = &emitter->assembler;
    if (*emitter->graph->code->budget) {
        Fragment *hot = asm_label(assembler);
        spend_budget(emitter, BUDGET_PER_ITERATION, hot);
        emit_slow_request(emitter, hot, (CodeSite){.kind = SITE_HOT_LOOP});
    }
    Fragment *wanted = asm_label(assembler);
    asm_alu(assembler, ALU_CMP, WIDE, RSP, THREAD_FIELD(poll_limit));
    asm_branch(assembler, CC_BELOW, wanted);
    emit_slow_request(emitter, wanted, (CodeSite){.kind = SITE_POLL});
}

/* ---- Calls ---- */

void emit_to_transfer(Emitter *emitter, const Node *value, uint32_t place)
{
    Assembler *assembler = &emitter->assembler;
    Move move = move_of(emitter, direct(SCRATCH), value);
    write_moves(emitter, &move, 1);
    asm_move(assembler, direct(VECTOR_SCRATCH), direct(SCRATCH));
    asm_move(assembler, direct(SCRATCH), THREAD_FIELD(transfer));
    asm_move(assembler, based(SCRATCH, place * sizeof(uint64_t)), direct(VECTOR_SCRATCH));
}

/* Moves the inputs from `first` on to where a callee takes them, and `method`, unless it is NULL, to RBX. */
static void pass_arguments(Emitter *emitter, const Node *node, uint32_t first, const Node *method,
                           RegisterSet clobbered)
{
    Move moves[INTEGER_ARGUMENT_REGISTERS + FLOAT_ARGUMENT_REGISTERS + 1];
    size_t count = 0;
    ArgumentPlaces places = {0};
    save_registers(emitter, clobbered);
    for (uint32_t i = first; i < node->input_count; i++) {
        uint32_t place = argument_place(&places, kind_is_floating(node->inputs[i]->kind));
        if (place >= FIRST_OVERFLOW_PLACE)
            emit_to_transfer(emitter, node->inputs[i], place);
        else
            moves[count++] = move_of(emitter, direct(argument_register(place)), node->inputs[i]);
    }
    if (method)
        moves[count++] = move_of(emitter, direct(RBX), method);
    write_moves(emitter, moves, count);
    forget_registers(emitter, clobbered);
}

static void receive_result(Emitter *emitter, const Node *node)
{
    if (node->kind == KIND_VOID || dies_here(emitter, node))
        return;
    if (kind_is_floating(node->kind)) {
        if (place_of(emitter, node)->hint == NO_REGISTER)
            place_of(emitter, node)->hint = XMM0;
        asm_move(&emitter->assembler, direct(define(emitter, 0)), direct(XMM0));
    } else {
        asm_instruction(&emitter->assembler, X86_LOAD | width_of(node->kind), define(emitter, 0), direct(RAX));
    }
}

static void emit_call(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    const Node *method = node->inputs[0];
    pass_arguments(emitter, node, 1, node_is_constant(method) ? NULL : method, ANY_OPERAND);
    if (node_is_constant(method))
        load_constant(emitter, SCRATCH, method);
    else
        asm_instruction(assembler, X86_LOAD, SCRATCH, direct(RBX));
    asm_instruction(assembler, X86_INDIRECT, INDIRECT_CALL, in_metadata(SCRATCH, offsetof(Method, entry)));
    PendingSite *site = record_site(emitter, (CodeSite){.kind = SITE_CALL, .result = node->type}, 0);
    if (node->next->operation == IR_CATCHING)
        site->catch_block = emitter->blocks[node->block->successors[1]->id].label;
    emitter->most_argument_slots = MAX(emitter->most_argument_slots, node->method->argument_slots);
    receive_result(emitter, node);
}

static void emit_leaf_call(Emitter *emitter, const Node *node)
{
    pass_arguments(emitter, node, 0, NULL, ~LEAF_SAVED_REGISTERS);
    asm_load_immediate(&emitter->assembler, SCRATCH, (uint64_t)node->value * sizeof(LeafFunction));
    asm_call_address(&emitter->assembler, stub_address(node->value == LEAF_COPY_BYTES ? STUB_COPY : STUB_LEAF));
    receive_result(emitter, node);
}

/* ---- Entry and exit ---- */

static void emit_parameter(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    if (node->value < (int64_t)offsetof(Transfer, overflow))
        return;
    Register result = define(emitter, 0);
    asm_move(assembler, direct(SCRATCH), THREAD_FIELD(transfer));
    asm_instruction(assembler, X86_LOAD | width_of(node->kind), result < XMM0 ? result : SCRATCH,
                    based(SCRATCH, node->value));
    if (result >= XMM0)
        asm_move(assembler, direct(result), direct(SCRATCH));
}

static void move_stack_pointer(Emitter *emitter, Alu direction)
{
    uint32_t size = emitter->graph->code->frame_size;
    if (size)
        asm_alu_immediate(&emitter->assembler, direction, WIDE, direct(RSP), (int32_t)size);
}

/* A call that finds no stack, a request to poll, or its budget spent is handed to the interpreter's entry, which
 * mends that and calls again. Entries in loops have had their room made. */
void emit_prologue(Emitter *emitter, Chain *chain)
{
    Assembler *assembler = &emitter->assembler;
    CompiledMethod *code = emitter->graph->code;
    uint32_t beyond_slack =
        (MAX(emitter->most_argument_slots, STACK_SLACK_SLOTS) - STACK_SLACK_SLOTS) * (uint32_t)sizeof(Slot);
    code->stack_need = code->frame_size + beyond_slack + (uint32_t)(sizeof(Link) + sizeof(uintptr_t));
    bool is_call = code->loop_bci == NO_LOOP;
    bool checks = is_call && (emitter->checks_stack || code->frame_size > UNCHECKED_FRAME_SIZE);
    bool counts = is_call && *code->budget;
    Fragment *no_room = asm_label(assembler);
    Fragment *decline = asm_label(assembler);

    asm_bind_in(assembler, chain, asm_label(assembler));
    if (counts)
        spend_budget(emitter, BUDGET_PER_CALL, decline);
    move_stack_pointer(emitter, ALU_SUB);
    if (checks && beyond_slack)
        asm_instruction(assembler, X86_LEA | WIDE, RBX, based(RSP, -(int64_t)beyond_slack));
    if (checks) {
        asm_alu(assembler, ALU_CMP, WIDE, beyond_slack ? RBX : RSP, THREAD_FIELD(poll_limit));
        asm_branch(assembler, CC_BELOW, no_room);
    }
    asm_jump(assembler, emitter->blocks[0].label);
    if (!checks && !counts)
        return;
    asm_bind_in(assembler, &emitter->slow_paths, no_room);
    move_stack_pointer(emitter, ALU_ADD);
    asm_bind(assembler, decline);
    asm_jump_address(assembler, stub_address(STUB_INTERPRETER_ENTRY));
}

void emit_epilogue(Emitter *emitter)
{
    move_stack_pointer(emitter, ALU_ADD);
    asm_plain(&emitter->assembler, X86_RETURN, NO_REGISTER);
    asm_stop(&emitter->assembler);
}

/* ---- The ends of blocks ---- */

static Fragment *successor_label(const Emitter *emitter, uint32_t index)
{
    return emitter->blocks[emitter->block->successors[index]->id].label;
}

static void emit_switch(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    Register index = use_register(emitter, node->inputs[0]);
    Fragment **entries = POOL_NEW(&emitter->graph->pool, Fragment *, node->table->count);
    for (uint32_t i = 0; i < node->table->count; i++)
        entries[i] = successor_label(emitter, node->table->successors[i]);
    asm_instruction(assembler, X86_LEA | WIDE, SCRATCH, asm_table(assembler, entries, node->table->count));
    asm_instruction(assembler, X86_INDIRECT, INDIRECT_JUMP, indexed(SCRATCH, index, 3, 0));
    asm_stop(assembler);
}

static void emit_return(Emitter *emitter, const Node *node)
{
    if (node->input_count) {
        Move move = move_of(emitter, direct(kind_is_floating(node->inputs[0]->kind) ? XMM0 : RAX), node->inputs[0]);
        write_moves(emitter, &move, 1);
    }
    asm_jump(&emitter->assembler, emitter->blocks[emitter->block->id].tail);
}

void emit_control(Emitter *emitter, Node *node)
{
    Assembler *assembler = &emitter->assembler;
    switch (node->operation) {
    case IR_PARAMETER: emit_parameter(emitter, node); break;
    case IR_CAUGHT: receive_result(emitter, node); break;
    case IR_POLL: emit_poll(emitter); break;
    case IR_GUARD: emit_guard(emitter, node); break;
    case IR_CALL: emit_call(emitter, node); break;
    case IR_CALL_LEAF: emit_leaf_call(emitter, node); break;
    case IR_JUMP: asm_jump(assembler, emitter->blocks[emitter->block->id].tail); break;
    case IR_BRANCH: {
        ConditionCode holds = emit_test(emitter, test_of(node));
        asm_fork(assembler, holds, successor_label(emitter, 0), successor_label(emitter, 1));
        break;
    }
    case IR_SWITCH: emit_switch(emitter, node); break;
    case IR_CATCHING: asm_jump(assembler, successor_label(emitter, 0)); break;
    case IR_RETURN: emit_return(emitter, node); break;
    case IR_THROW:
        emit_request(emitter,
                     (CodeSite){.kind = SITE_THROW, .operands = {(uint8_t)use_register(emitter, node->inputs[0])}});
        asm_stop(assembler);
        break;
    case IR_TRAP:
        emit_request(emitter, (CodeSite){.kind = SITE_TRAP, .detail = node->reason});
        asm_stop(assembler);
        break;
    default: UNREACHABLE();
    }
}
