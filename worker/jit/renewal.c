#include "worker/jit/renewal.h"

#include "worker/interp/interpreter.h"
#include "worker/interp/script.h"
#include "worker/jit/saved.h"

/* A renewal spreads for this many of the interpreter's calls into code with a foreign profile, and this deep below the
 * hot method. */
enum { SPREADING_CALLS = 2000, SPREADING_DEPTH = 16 };

PROCESS_STATE static struct {
    uint32_t calls_left;
    int32_t budget;
} spreading;

void renewal_disown(Method *method)
{
    CompiledMethod *code = code_of(method, NO_LOOP);
    if (code) {
        code->has_foreign_profile = true;
        method->script->profile = PROFILE_FOREIGN;
    } else {
        script_forget_profile(method);
    }
}

void renewal_forget(Method *method)
{
    if (method->script->profile == PROFILE_FOREIGN) {
        script_forget_profile(method);
        method->script->profile = PROFILE_OWN;
    }
}

static void interpret_for(Method *method, int32_t budget)
{
    CompiledMethod *code = code_of(method, NO_LOOP);
    if (code)
        code->has_foreign_profile = false;
    renewal_forget(method);
    method->script->profile = PROFILE_RENEWING;
    method->script->budget = budget;
    method->entry = interpreter_entry();
}

void renewal_begin(Method *method, int32_t budget)
{
    interpret_for(method, budget);
    method->script->is_renewed_for_itself = true;
    spreading.calls_left = SPREADING_CALLS;
    spreading.budget = budget;
}

void renewal_end(Method *method)
{
    if (method->script->profile != PROFILE_RENEWING)
        return;
    method->script->profile = PROFILE_OWN;
    method->script->is_renewed_for_itself = false;
    const CompiledMethod *code = code_of(method, NO_LOOP);
    if (code)
        method->entry = code_address(code);
}

static bool serves_hot_method(const Thread *thread, Link caller)
{
    for (int depth = 0; depth < SPREADING_DEPTH && caller.depth && !caller.compiled && !caller.from_c; depth++) {
        const Frame *frame = stack_at(thread, caller.depth);
        if (method_at(frame->method)->script->is_renewed_for_itself)
            return true;
        caller = frame->caller;
    }
    return false;
}

bool renewal_claims_call(const Thread *thread, Link caller, Method *method)
{
    if (LIKELY(!spreading.calls_left))
        return false;
    const CompiledMethod *code = code_of(method, NO_LOOP);
    if (!code || !code->has_foreign_profile || saved_code_of(method, NO_LOOP))
        return false;
    spreading.calls_left--;
    if (!serves_hot_method(thread, caller))
        return false;
    interpret_for(method, spreading.budget);
    return true;
}
