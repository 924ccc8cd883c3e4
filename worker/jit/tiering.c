#include "worker/jit/tiering.h"

#include <fnmatch.h>
#include <stdio.h>

#include "worker/host/cores.h"
#include "worker/host/host.h"
#include "worker/interp/script.h"
#include "worker/jit/background.h"
#include "worker/jit/compiler.h"
#include "worker/jit/deoptimize.h"
#include "worker/jit/events.h"
#include "worker/jit/jit.h"
#include "worker/jit/renewal.h"
#include "worker/jit/saved.h"
#include "worker/jit/x86_64/machine.h"
#include "worker/link/rewind.h"
#include "worker/runtime/monitor.h"

/* Each threshold is about where the time lost by waiting equals the time that compiling takes. */
enum {
    DEFAULT_CALL_THRESHOLD = 500,
    DEFAULT_LOOP_PERCENTAGE = 1200,
    OPTIMIZING_FACTOR = 30, /* The optimizing tier's threshold over the quick tier's. */
    /* Once a script has spent its first budget, its loops report after this many iterations. */
    LOOP_SLICE = 64,
    /* Calls that are interpreted after code is retired, to fill in the profile. */
    REWARMING_CALLS = 16,
    /* A method whose loops spent its budget is compiled whole first if it has been called this often. */
    REPEATED_CALLS = 3,
    /* A trap costs about as much as compiling this many bytes of code. */
    CODE_BYTES_PER_TRAP = 48,
    LOOP_EXITS_TOLERATED = 3,
};

enum {
    TIER_STATE_GIVEN_UP = 1 << 0,
    TIER_STATE_HOT = 1 << 1,        /* Has earned the optimizing tier. */
    TIER_STATE_QUICK_ONLY = 1 << 2, /* The optimizing tier failed on it. */
};

typedef struct {
    int64_t total_time;
    int64_t start_time;
    bool is_preparing; /* tiering_compile_for_image is under way. */
    bool is_saving;    /* So is tiering_save. */
    bool uses_saved;   /* The options are those that saved code is for. */
    bool linking;      /* -Xcomp or saved code is linking, which must not start another compilation. */
} Tiering;

MODULE_STATE(Tiering, tiering, STATE_COMPILER);

int64_t jit_total_time(void)
{
    return tiering->total_time;
}

static const VmOptions *options(void)
{
    return &host_job()->options;
}

static int64_t option_or(int64_t option, int64_t otherwise)
{
    return option == OPTION_UNSET ? otherwise : option;
}

static int32_t clamp_budget(int64_t budget)
{
    return (int32_t)MIN(budget, INT32_MAX);
}

static int64_t call_threshold(void)
{
    return options()->compile_always ? 0 : option_or(options()->compile_threshold, DEFAULT_CALL_THRESHOLD);
}

static int64_t loop_threshold(void)
{
    return call_threshold() * option_or(options()->on_stack_replace_percentage, DEFAULT_LOOP_PERCENTAGE) / 100;
}

static int64_t highest_tier(void)
{
    if (options()->interpret_only || !machine_is_supported())
        return 0;
    return option_or(options()->tiered_stop_at_level, TIER_OPTIMIZING);
}

int32_t tiering_first_budget(void)
{
    return highest_tier() ? clamp_budget(call_threshold() * BUDGET_PER_CALL) : INT32_MAX;
}

static int32_t quick_code_budget(void)
{
    return clamp_budget(MAX(call_threshold(), 4) * OPTIMIZING_FACTOR * BUDGET_PER_CALL);
}

static uint16_t current_period(void)
{
    int64_t half_life = options()->counter_half_life;
    return half_life ? (uint16_t)((clock_now() - tiering->start_time) / 1000000000 / half_life) : 0;
}

/* Counts of calls decay, so that a long run does not end up compiling all that it ever calls. That is reckoned only
 * when a budget runs out: refunds what the whole half-lives since the last time would have. */
static bool refund_decay(Script *script, int32_t *budget, int32_t whole)
{
    uint16_t period = current_period();
    uint16_t passed = period - script->period;
    script->period = period;
    if (passed < 2 || !whole)
        return false;
    *budget = whole - (whole >> MIN(passed - 1, 30));
    return true;
}

static bool may_compile(const Method *method)
{
    return highest_tier() && !(method->script->tier_state & TIER_STATE_GIVEN_UP) &&
           (!*options()->compile_only || !fnmatch(options()->compile_only, qualified_name(method).text, 0));
}

static uint32_t locks_of_top_frame(const Thread *thread)
{
    const Frame *frame = stack_top_frame(thread);
    return frame->caller.flags & FRAME_LOCKING ? monitor_depth(thread) - frame->lock_floor : 0;
}

static CompiledMethod *begin_code(Method *method, Tier tier, int32_t loop_bci, uint32_t loop_locks)
{
    renewal_end(method);
    CompiledMethod *code = code_create(method, tier, loop_bci);
    code->is_general = tiering->is_preparing;
    code->loop_locks = loop_locks;
    bool counts = tier == TIER_QUICK && highest_tier() >= TIER_OPTIMIZING &&
                  !(method->script->tier_state & TIER_STATE_QUICK_ONLY);
    *code->budget = counts ? quick_code_budget() : 0;
    if (!method->script->warm_at)
        method->script->warm_at = link_initialization_count() + 1;
    events_print(code, "", "");
    return code;
}

static CompiledMethod *end_code(CompiledMethod *code, const char *failure)
{
    if (failure) {
        events_print(code, "   COMPILE SKIPPED: ", failure);
        code_discard(code);
        return NULL;
    }
    code_install(code);
    events_name_code(code);
    return code;
}

static CompiledMethod *compile_with(Method *method, Tier tier, int32_t loop_bci, uint32_t loop_locks)
{
    int64_t start = clock_now();
    CompiledMethod *code = begin_code(method, tier, loop_bci, loop_locks);
    code = end_code(code, compile(code));
    tiering->total_time += clock_now() - start;
    return code;
}

/* Returns whether the method's quick code is to run on, because another core optimizes it now or can do so soon. A
 * function that is reset or imaged keeps no unfinished work. */
static bool leave_to_background(Method *method)
{
    if (cores_count() == 1 || !options()->background_compilation || options()->compile_always || options()->print_ir ||
        host_resets() || host_makes_image() || tiering->is_preparing)
        return false;
    if (!code_of(method, NO_LOOP) || method->script->tier_state != TIER_STATE_HOT || !may_compile(method))
        return false;
    BackgroundState state = background_state(method);
    if (state == BACKGROUND_FREE) {
        int64_t start = clock_now();
        background_compile(begin_code(method, TIER_OPTIMIZING, NO_LOOP, 0));
        tiering->total_time += clock_now() - start;
    }
    return state != BACKGROUND_ABSENT;
}

void tiering_background_done(CompiledMethod *code, const char *failure, bool still_holds, int64_t time)
{
    Script *script = code->method->script;
    const CompiledMethod *replaced = code_of(code->method, NO_LOOP);
    tiering->total_time += time;
    /* Quick code that has been given up meanwhile has met what the profile did not know. */
    if (!still_holds || !replaced || replaced->number > code->number)
        end_code(code, "outdated");
    else if (end_code(code, failure))
        script->budget = LOOP_SLICE;
    else
        script->tier_state |= TIER_STATE_QUICK_ONLY;
}

/* Returns whether there is no need to compile: saved code has been installed, or is worth waiting for. It is tried at
 * doubling intervals, for about as long as the method would take to earn its next tier. */
static bool take_saved(Thread *thread, Method *method, int32_t loop_bci)
{
    CompiledMethod *saved = tiering->uses_saved ? saved_code_of(method, loop_bci) : NULL;
    if (!saved)
        return false;
    Script *script = method->script;
    tiering->linking = true;
    SavedResult result = saved_try_install(thread, saved);
    tiering->linking = false;
    if (result != SAVED_NOT_YET)
        events_print(saved, result == SAVED_INSTALLED ? "   from the image" : "   of the image does not fit", "");
    if (result == SAVED_INSTALLED) {
        events_name_code(saved);
        script->tier_state |= TIER_STATE_HOT;
        script->budget = LOOP_SLICE;
        return true;
    }
    if (loop_bci != NO_LOOP || tiering->is_preparing)
        return false;
    CompiledMethod *quick = code_of(method, NO_LOOP);
    int32_t usual = quick ? quick_code_budget() : tiering_first_budget();
    if (saved->wait > usual)
        return false;
    saved->wait *= 2;
    *(quick ? quick->budget : &script->budget) = result == SAVED_DROPPED ? usual : saved->wait;
    script->tier_state &= ~TIER_STATE_HOT;
    return true;
}

/* Both return NULL if the method is to stay in the interpreter. */
static CompiledMethod *compile_for_state(Method *method, int32_t loop_bci, uint32_t loop_locks)
{
    Script *script = method->script;
    CompiledMethod *code = NULL;
    if (may_compile(method)) {
        if (script->tier_state == TIER_STATE_HOT &&
            !(code = compile_with(method, TIER_OPTIMIZING, loop_bci, loop_locks)))
            script->tier_state |= TIER_STATE_QUICK_ONLY;
        if (!code)
            code = compile_with(method, TIER_QUICK, loop_bci, loop_locks);
    }
    if (!code) {
        script->tier_state |= TIER_STATE_GIVEN_UP;
        script->budget = INT32_MAX;
        return NULL;
    }
    script->budget = LOOP_SLICE;
    script->patience = 0;
    return code;
}

static CompiledMethod *compile_entry(Thread *thread, Method *method, int32_t loop_bci)
{
    if (tiering->linking)
        return NULL;
    if (take_saved(thread, method, loop_bci) || (loop_bci == NO_LOOP && leave_to_background(method)))
        return code_of(method, loop_bci);
    if (options()->compile_always) {
        tiering->linking = true;
        script_link_at_hand(thread, method);
        tiering->linking = false;
    }
    return compile_for_state(method, loop_bci, loop_bci == NO_LOOP ? 0 : locks_of_top_frame(thread));
}

static bool has_spent_budget(const CompiledMethod *code)
{
    return *code->budget < 0;
}

/* A function that is reset would do it again in every call. */
static bool needs_renewal(const CompiledMethod *code)
{
    return code->has_foreign_profile && !host_resets() && !saved_code_of(code->method, code->loop_bci);
}

static void renew(Method *method)
{
    renewal_begin(method, tiering_first_budget() / 2);
}

/* Replaces quick code that has proved hot. The old code stops counting for a while, so its frames can finish. */
static void promote(Thread *thread, CompiledMethod *code)
{
    *code->budget = clamp_budget(MAX(loop_threshold(), LOOP_SLICE));
    code->method->script->tier_state |= TIER_STATE_HOT;
    if (needs_renewal(code))
        renew(code->method);
    else
        compile_entry(thread, code->method, code->loop_bci);
}

static void count_interpreted_call(Thread *thread, Method *method)
{
    Script *script = method->script;
    if (script->profile == PROFILE_FOREIGN) {
        renewal_forget(method);
        script->budget = saved_code_of(method, NO_LOOP) ? 0 : tiering_first_budget();
    }
    if (!script->calls++)
        script->period = current_period();
    script->budget -= BUDGET_PER_CALL;
    if (script->budget < 0 && !refund_decay(script, &script->budget, tiering_first_budget()))
        compile_entry(thread, method, NO_LOOP);
}

const CompiledMethod *tiering_method_called(Thread *thread, Method *method)
{
    Script *script = method->script;
    if (!tiering->start_time)
        tiering->start_time = clock_now();
    if (script->profile == PROFILE_RENEWING && (script->budget -= BUDGET_PER_CALL) >= 0)
        return NULL;
    renewal_end(method);
    CompiledMethod *code = code_of(method, NO_LOOP);
    if (!code)
        count_interpreted_call(thread, method);
    else if (has_spent_budget(code) && !refund_decay(script, code->budget, quick_code_budget()))
        promote(thread, code);
    return script->profile == PROFILE_RENEWING ? NULL : code_of(method, NO_LOOP);
}

static void enter_loop(Thread *thread, bool compile_now, Step *step)
{
    const Frame *frame = stack_top_frame(thread);
    Method *method = method_at(frame->method);
    int32_t bci = (int32_t)frame_bci(frame);
    if (frame->stack_count)
        return;
    const CompiledMethod *code = code_of(method, bci);
    if (!code && compile_now)
        code = compile_entry(thread, method, bci);
    if (!code || code->loop_locks != locks_of_top_frame(thread))
        return;
    stack_force_room(thread, (size_t)thread->stack.top + code->stack_need, stack_used(thread));
    step->kind = STEP_LOOP;
    step->target = code_address(code);
}

void tiering_loop_reached(Thread *thread, Step *step)
{
    Method *method = method_at(stack_top_frame(thread)->method);
    Script *script = method->script;
    renewal_end(method);
    script->budget = LOOP_SLICE;
    if (script->calls >= REPEATED_CALLS && !code_of(method, NO_LOOP)) {
        compile_entry(thread, method, NO_LOOP);
        return;
    }
    script->patience += script->patience < UINT16_MAX;
    enter_loop(thread, script->patience >= MIN(loop_threshold() / LOOP_SLICE, UINT16_MAX), step);
}

void tiering_compiled_loop_is_hot(Thread *thread, const CompiledFrame *frame, Step *step)
{
    CompiledMethod *code = frame->code;
    bool is_renewing = code->method->script->profile == PROFILE_RENEWING;
    if (code->state == CODE_ACTIVE && code->loop_bci == NO_LOOP && !is_renewing) {
        promote(thread, code);
        return;
    }
    /* The frame has outlasted its replacement, so it changes over in the middle of the loop. */
    *code->budget = LOOP_SLICE;
    code->method->script->tier_state |= TIER_STATE_HOT;
    bool renews = is_renewing || needs_renewal(code);
    code_retire(code, "hot");
    if (!deoptimize(thread, step))
        return;
    step->kind = STEP_INTERPRET;
    Method *method = method_at(stack_top_frame(thread)->method);
    method->script->tier_state |= TIER_STATE_HOT;
    if (renews) {
        renew(method);
        method->script->patience = UINT16_MAX;
    } else {
        enter_loop(thread, true, step);
    }
}

/* Recompiling waits until traps have cost about as much, and twice as long for every other time that it was needed. */
static uint32_t tolerated_traps(const CompiledMethod *code)
{
    if (options()->compile_always)
        return (1U << MIN(code->method->script->compilations, 20)) - 1;
    return (2 + code->size / CODE_BYTES_PER_TRAP) << MIN(code->method->script->compilations / 2, 14);
}

void tiering_trap(Thread *thread, const CompiledFrame *frame, TrapReason reason, Step *step)
{
    static const char *const names[] = {"unreached code",   "uninitialized class", "exception",
                                        "unexpected class", "wrong guess",         "hoisted check",
                                        "hoisted range",    "loop exit",           "exception caught"};
    CompiledMethod *code = frame->code;
    Scope scope = scope_at(code, frame->site->scope);
    static const uint8_t notes[TRAP_CATCH + 1] = {
        [TRAP_GUESS] = NOTE_MISJUDGED, [TRAP_HOISTED] = NOTE_NO_HOISTING, [TRAP_RANGE] = NOTE_NO_RANGES};
    if (notes[reason])
        scope.method->script->code[scope.bci].notes |= notes[reason];
    /* New code would do no better with these. */
    bool expected = reason == TRAP_LOOP_EXIT || reason == TRAP_UNINITIALIZED;
    if (!expected && code->state == CODE_ACTIVE &&
        (++code->traps > tolerated_traps(code) || reason == TRAP_HOISTED || reason == TRAP_RANGE)) {
        char text[640];
        snprintf(text, sizeof text, "%s at %s @ %u", names[reason], qualified_name(scope.method).text, scope.bci);
        code_retire(code, text);
        code->method->script->compilations += code->method->script->compilations < UINT8_MAX;
    }
    bool leaves_often = reason == TRAP_LOOP_EXIT && ++code->loop_exits > LOOP_EXITS_TOLERATED;
    if (leaves_often && code->tier == TIER_OPTIMIZING)
        scope.method->script->tier_state |= TIER_STATE_HOT;
    /* A loop that the exception does not end goes back to compiled code at its next round. */
    if (reason == TRAP_EXCEPTION && code->state == CODE_ACTIVE)
        code->method->script->budget = 0;
    if (!deoptimize(thread, step))
        return;
    step->kind = reason == TRAP_CATCH ? STEP_THROW : STEP_INTERPRET;
    if (reason == TRAP_LOOP_EXIT)
        enter_loop(thread, leaves_often, step);
}

void tiering_code_retired(const CompiledMethod *code, const char *reason)
{
    /* Before the first call, only an image's code is dropped. */
    if (tiering->start_time)
        events_print(code, "   made not entrant: ", reason);
    if (code->loop_bci != NO_LOOP)
        return;
    /* Code from an image is no sign that its method is hot in this run. */
    int32_t rewarming = code->is_general ? tiering_first_budget() : REWARMING_CALLS * BUDGET_PER_CALL;
    Script *script = code->method->script;
    script->budget = options()->compile_always || script->profile == PROFILE_FOREIGN ? 0 : rewarming;
}

void tiering_restart(Method *method)
{
    Script *script = method->script;
    CompiledMethod *saved = tiering->uses_saved ? saved_code_of(method, NO_LOOP) : NULL;
    CompiledMethod *code = code_of(method, NO_LOOP);
    renewal_end(method);
    script->budget = (saved || script->profile == PROFILE_FOREIGN) && !code ? 0 : tiering_first_budget();
    script->warm_at = script->calls = script->patience = script->period = script->compilations = 0;
    script->tier_state = code && code->tier == TIER_OPTIMIZING ? TIER_STATE_HOT : 0;
    if (code && code->tier == TIER_QUICK)
        *code->budget = saved ? 0 : quick_code_budget();
    if (saved)
        saved->wait = BUDGET_PER_CALL;
}

void tiering_compile_for_image(Thread *thread, Method *method)
{
    renewal_end(method);
    tiering->is_preparing = true;
    if (code_of(method, NO_LOOP))
        take_saved(thread, method, NO_LOOP);
    else
        compile_entry(thread, method, NO_LOOP);
    tiering->is_preparing = false;
}

bool tiering_compile_ahead(Method *method, Tier tier, int32_t loop_bci, uint32_t loop_locks)
{
    Script *script = method->script;
    const CompiledMethod *replaced = code_of(method, loop_bci);
    if (replaced && replaced->tier == TIER_OPTIMIZING)
        script->compilations += script->compilations < UINT8_MAX;
    if (tier == TIER_OPTIMIZING && highest_tier() >= TIER_OPTIMIZING)
        script->tier_state |= TIER_STATE_HOT;
    return compile_for_state(method, loop_bci, loop_locks) != NULL;
}

void tiering_round_up(Method *method)
{
    const CompiledMethod *code = code_of(method, NO_LOOP);
    if (saved_code_of(method, NO_LOOP) || options()->compile_always)
        return;
    if (code ? *code->budget && *code->budget < quick_code_budget() / 2
             : method->script->calls && method->script->budget < tiering_first_budget() / 2)
        tiering_compile_ahead(method, code ? TIER_OPTIMIZING : TIER_QUICK, NO_LOOP, 0);
}

void tiering_save(Method *method, int32_t loop_bci, uint32_t loop_locks)
{
    CompiledMethod *code = code_create(method, TIER_OPTIMIZING, loop_bci);
    code->is_saved = tiering->is_saving = true;
    code->loop_locks = loop_locks;
    code->wait = BUDGET_PER_CALL;
    if (highest_tier() >= TIER_OPTIMIZING && may_compile(method) && !compile(code))
        saved_add(code);
    else
        code_discard(code);
    tiering->is_saving = false;
}

bool tiering_is_saving(void)
{
    return tiering->is_saving;
}

void tiering_rewind(Method *method)
{
    Script *script = method->script;
    uint32_t calls = script->warm_at ? DEFAULT_CALL_THRESHOLD : script->calls;
    tiering_restart(method);
    script->calls = calls;
    script->budget = saved_code_of(method, NO_LOOP) ? 0 : DEFAULT_CALL_THRESHOLD * BUDGET_PER_CALL;
}

bool tiering_resume(void)
{
    *tiering = (Tiering){0};
    tiering->uses_saved = highest_tier() >= TIER_OPTIMIZING && call_threshold() == DEFAULT_CALL_THRESHOLD &&
                          !*options()->compile_only && options()->max_inline_size == OPTION_UNSET;
    return tiering->uses_saved;
}
