/* The C half of jdk.internal.cordon.FunctionRunner. */
#include "classlib-bridge/natives.h"
#include "worker/diagnose/diagnose.h"
#include "worker/host/host.h"
#include "worker/runtime/lifecycle.h"

/* Stops every thread until a command comes, so that nothing runs between calls. Returns its kind and, from bit 8, its
 * flags. */
NATIVE(await_command)
{
    int64_t paused_at = clock_pause();
    const Command *command = host_command_await();
    for (; command->kind == COMMAND_DUMP; command = host_command_await()) {
        host_command_read(NULL);
        heap_collect_fully(thread, CAUSE_SYSTEM_GC);
        diagnose_note_memory();
        diagnose_dump_heap();
        host_event_send(EVENT_READY);
    }
    clock_resume(paused_at);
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

/* (int kind, byte[] bytes or null) */
NATIVE(send_event)
{
    if (arguments[1].ref)
        add_array(arguments[1].ref);
    host_event_send((EventKind)arguments[0].i);
    return NO_VALUE;
}

/* (boolean isJson, byte[] body) */
NATIVE(send_reply)
{
    host_event_add(&(uint8_t){arguments[0].i != 0}, 1);
    add_array(arguments[1].ref);
    host_event_send(EVENT_REPLY);
    return NO_VALUE;
}

NATIVE(finish_if_out_of_memory)
{
    runtime_finish_if_out_of_memory(thread, arguments[0].ref);
    return NO_VALUE;
}

NATIVE(refuse_without_image)
{
    return ref_value(string_of(thread, "this version of Cordon makes no function images"));
}

NATIVE_CLASS("jdk/internal/cordon/FunctionRunner", ROW("awaitCommand", "()I", CAPABILITY_COMPUTE, await_command),
             ROW("takePayload", "()[B", CAPABILITY_COMPUTE, take_payload),
             ROW("requestId", "()Ljava/lang/String;", CAPABILITY_COMPUTE, request_id),
             ROW("deadline", "()J", CAPABILITY_COMPUTE, deadline),
             ROW("sendEvent", "(I[B)V", CAPABILITY_COMPUTE, send_event),
             ROW("sendReply", "(Z[B)V", CAPABILITY_COMPUTE, send_reply),
             ROW("finishIfOutOfMemory", "(Ljava/lang/Throwable;)V", CAPABILITY_COMPUTE, finish_if_out_of_memory),
             ROW("capture", "()Ljava/lang/String;", CAPABILITY_COMPUTE, refuse_without_image),
             ROW("reset", "()Ljava/lang/String;", CAPABILITY_COMPUTE, refuse_without_image));
