/* The C half of jdk.internal.cordon.FunctionRunner. */
#include "classlib-bridge/function/checkpoint.h"
#include "classlib-bridge/function/pauses.h"
#include "classlib-bridge/function/state.h"
#include "classlib-bridge/io/state.h"
#include "classlib-bridge/natives.h"
#include "worker/diagnose/diagnose.h"
#include "worker/host/host.h"
#include "worker/image/code.h"
#include "worker/link/rewind.h"
#include "worker/runtime/lifecycle.h"
#include "worker/runtime/scheduler.h"

NATIVE(begin)
{
    io_state->notes_origins = host_makes_image() || host_resets();
    if (host_makes_image())
        link_pack_all();
    return NO_VALUE;
}

/* (boolean captures) */
NATIVE(checkpoint)
{
    checkpoint_pass(thread, arguments[0].i);
    return NO_VALUE;
}

/* Says READY, and stops every thread until a command comes, so that nothing runs between calls. Returns its kind and,
 * from bit 8, its flags. */
NATIVE(await_command)
{
    pause_begin();
    host_event_send(EVENT_READY);
    const Command *command = host_command_await();
    for (; command->kind == COMMAND_DUMP; command = host_command_await()) {
        host_command_read(NULL);
        heap_collect_fully(thread, CAUSE_SYSTEM_GC);
        diagnose_note_memory();
        diagnose_dump_heap();
        host_event_send(EVENT_READY);
    }
    /* What fell due since an earlier call runs now. But a first call finds the timers as initialization left them. */
    pause_end(!function_state->has_served);
    /* What is warm from here on has run in a warm-up call. */
    if (!function_state->has_served && host_makes_image())
        image_restart_tiering();
    function_state->has_served = true;
    return int_value((int32_t)(command->kind | command->flags << 8));
}

NATIVE(take_payload)
{
    Ref payload = heap_new_primitive_array(thread, TYPE_BYTE, (int32_t)host_command()->payload_size);
    host_command_read(payload ? ARRAY_DATA(uint8_t, payload) : NULL);
    return ref_value(payload);
}

NATIVE(request_id)
{
    return ref_value(string_of(thread, host_command()->request_id));
}

NATIVE(deadline)
{
    return long_value(host_command()->deadline);
}

static void add_array(Ref array)
{
    host_event_add(ARRAY_DATA(uint8_t, array), (size_t)array_length(array));
}

/* The reset is part of the native that sends the result, so no Java code has a say in it. */
static Value finish_call(Thread *thread, EventKind kind)
{
    if (host_resets())
        scheduler_clear_carriers();
    host_event_send(kind);
    if (host_resets())
        checkpoint_return(thread);
    return NO_VALUE;
}

/* (boolean isJson, byte[] body) */
NATIVE(send_reply)
{
    host_event_add(&(uint8_t){arguments[0].i != 0}, 1);
    add_array(arguments[1].ref);
    return finish_call(thread, EVENT_REPLY);
}

/* (byte[] texts, boolean isOfCall) */
NATIVE(send_failure)
{
    add_array(arguments[0].ref);
    if (!arguments[1].i)
        function_end_with(EVENT_FAILURE, "");
    return finish_call(thread, EVENT_FAILURE);
}

NATIVE(finish_if_out_of_memory)
{
    runtime_finish_if_out_of_memory(thread, arguments[0].ref);
    return NO_VALUE;
}

NATIVE_CLASS("jdk/internal/cordon/FunctionRunner", ROW("begin", "()V", CAPABILITY_COMPUTE, begin),
             ROW("checkpoint", "(Z)V", CAPABILITY_COMPUTE, checkpoint),
             ROW("awaitCommand", "()I", CAPABILITY_COMPUTE, await_command),
             ROW("takePayload", "()[B", CAPABILITY_COMPUTE, take_payload),
             ROW("requestId", "()Ljava/lang/String;", CAPABILITY_COMPUTE, request_id),
             ROW("deadline", "()J", CAPABILITY_COMPUTE, deadline),
             ROW("sendReply", "(Z[B)V", CAPABILITY_COMPUTE, send_reply),
             ROW("sendFailure", "([BZ)V", CAPABILITY_COMPUTE, send_failure),
             ROW("finishIfOutOfMemory", "(Ljava/lang/Throwable;)V", CAPABILITY_COMPUTE, finish_if_out_of_memory));
