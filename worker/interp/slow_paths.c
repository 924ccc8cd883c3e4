#include "worker/interp/slow_paths.h"

#include "worker/interp/interpreter.h"
#include "worker/runtime/monitor.h"
#include "worker/runtime/throw.h"

static void push_on_top_frame(Thread *thread, BasicType type, Value value)
{
    Frame *frame = stack_top_frame(thread);
    slots_push(frame_operands(frame), type, value);
    frame->stack_count += type_slots(type);
}

bool slow_load_constant(Thread *thread)
{
    const Frame *frame = stack_top_frame(thread);
    Cell *instruction = metadata_at(frame->pc);
    Value value;
    BasicType type;
    if (!link_constant(thread, method_at(frame->method)->owner, cell_short_operand(instruction), &value, &type))
        return false;
    if (instruction->opcode == OP_LDC && type == TYPE_REFERENCE && value.ref)
        instruction->opcode = OP_LOAD_OBJECT;
    push_on_top_frame(thread, type, value);
    return true;
}

static Ref new_levels(Thread *thread, Class *class, const int32_t *lengths, uint32_t dimensions)
{
    Ref array = heap_new_array_blocking(thread, class, lengths[0]);
    if (!array || dimensions == 1)
        return array;
    ROOT(thread, array);
    for (int32_t i = 0; i < lengths[0]; i++) {
        Ref element = new_levels(thread, class->component, lengths + 1, dimensions - 1);
        if (!element)
            return 0;
        array_store(array, i, element);
    }
    return array;
}

Ref new_nested_array(Thread *thread, Class *class, const int32_t *lengths, uint32_t dimensions)
{
    for (uint32_t i = 0; i < dimensions; i++) {
        if (lengths[i] < 0) {
            throw_new(thread, "java/lang/NegativeArraySizeException", "%d", lengths[i]);
            return 0;
        }
    }
    return new_levels(thread, class, lengths, dimensions);
}

bool slow_new_nested_array(Thread *thread)
{
    Frame *frame = stack_top_frame(thread);
    const Method *method = method_at(frame->method);
    const uint8_t *bytes = method->info->code.bytes + frame_bci(frame);
    int32_t lengths[UINT8_MAX] = {0};
    for (uint32_t i = 0; i < bytes[3]; i++)
        lengths[i] = (int32_t)frame_operands(frame)[bytes[3] - 1 - i];
    frame->stack_count -= bytes[3];
    Class *class = link_class(thread, method->owner, bytes_u2(bytes + 1));
    Ref array = class ? new_nested_array(thread, class, lengths, bytes[3]) : 0;
    if (array)
        push_on_top_frame(thread, TYPE_REFERENCE, (Value){.ref = array});
    return array;
}

bool frame_lock(Thread *thread, Frame *frame, Ref object)
{
    uint32_t depth = monitor_depth(thread);
    if (!monitor_enter(thread, object))
        return false;
    if (!(frame->caller.flags & FRAME_LOCKING))
        frame->lock_floor = depth;
    frame->caller.flags |= FRAME_LOCKING;
    return true;
}

/* The lock-stack depth above which the frame's monitorenter instructions push. */
static uint32_t block_lock_floor(const Frame *frame)
{
    return frame->lock_floor + !!(method_at(frame->method)->access & ACC_SYNCHRONIZED);
}

bool slow_unlock(Thread *thread, Ref object)
{
    const Frame *frame = stack_top_frame(thread);
    if (frame->caller.flags & FRAME_LOCKING && monitor_exit(thread, object, block_lock_floor(frame)))
        return true;
    throw_new(thread, "java/lang/IllegalMonitorStateException", NULL);
    return false;
}

bool frame_release_locks(Thread *thread)
{
    Frame *frame = stack_top_frame(thread);
    bool balanced = monitor_depth(thread) == block_lock_floor(frame);
    while (monitor_depth(thread) > frame->lock_floor)
        monitor_exit(thread, thread->lock_top[-1].object, frame->lock_floor);
    frame->caller.flags &= ~FRAME_LOCKING;
    if (!balanced) {
        exception_take(thread);
        throw_new(thread, "java/lang/IllegalMonitorStateException", NULL);
    }
    return balanced;
}

bool slow_register_finalizer(Thread *thread, Ref object)
{
    Value argument = {.ref = object};
    java_call_static(thread, "java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V", &argument);
    return !thread->exception;
}

bool slow_bad_array_store(Thread *thread, const Class *value)
{
    char name[512];
    throw_new(thread, "java/lang/ArrayStoreException", "%s", class_external_name(value, name, sizeof name));
    return false;
}

bool slow_failed_check(Thread *thread, FailedCheck check, uint32_t first, uint32_t second)
{
    Cell *instruction = metadata_at(stack_top_frame(thread)->pc);
    instruction->notes |= check == FAILED_NULL_CHECK ? NOTE_NULL_SEEN : NOTE_CHECK_FAILED;
    throw_failed_check(thread, check, first, second);
    return false;
}

Method *slow_select(Thread *thread, Site *site, Class *receiver)
{
    Method *target = method_at(site->target);
    Class *required = site->required_interface ? class_at(site->required_interface) : target->owner;
    Method *selected = NULL;
    if (class_is_subtype(receiver, required))
        selected = site->dispatch == DISPATCH_DIRECT ? target : class_select(receiver, target);
    if (!selected) {
        const Frame *frame = stack_top_frame(thread);
        link_throw_bad_receiver(thread, receiver, required,
                                method_at(frame->method)->info->code.bytes[frame_bci(frame)]);
        return NULL;
    }
    if (class_profile_record(&site->seen, metadata_id(receiver)) == 0)
        site->selected = metadata_id(selected);
    return selected;
}

static Method *member_target(Ref member)
{
    return method_at(OBJECT_FIELD(uint32_t, member, FIELD_OFFSET("java/lang/invoke/MemberName", "vmtarget")));
}

/* The method that a primitive of java.lang.invoke runs. Only the library links these, and its types are trusted. */
static Method *primitive_target(Thread *thread, const Method *primitive, Slot **top)
{
    Ref first = (Ref)(*top)[primitive->argument_slots - 1];
    if (primitive->kind != METHOD_LINK_TO_STATIC && !first) {
        throw_null_pointer(thread);
        return NULL;
    }
    if (primitive->kind == METHOD_INVOKE_BASIC) {
        Ref form = object_load(first, FIELD_OFFSET("java/lang/invoke/MethodHandle", "form"));
        return member_target(object_load(form, FIELD_OFFSET("java/lang/invoke/LambdaForm", "vmentry")));
    }
    Method *target = member_target((Ref)(*top)[0]);
    ++*top;
    if (primitive->kind == METHOD_LINK_TO_STATIC || primitive->kind == METHOD_LINK_TO_SPECIAL)
        return target;
    Method *selected = class_select(object_class(first), target);
    if (!selected)
        link_throw_bad_receiver(thread, object_class(first), target->owner, OP_INVOKEINTERFACE);
    return selected;
}

Method *slow_redirect(Thread *thread, Method *method, Link caller, Step *step)
{
    if (method->kind == METHOD_FORWARD)
        return method->forward;
    stack_set_top(thread, caller);
    Method *target = NULL;
    if (method->kind == METHOD_ABSTRACT || method->kind == METHOD_ERROR)
        link_throw_bad_selection(thread, object_class((Ref)step->arguments[method->argument_slots - 1]), method);
    else
        target = primitive_target(thread, method, &step->arguments);
    step->kind = caller.from_c ? STEP_FINISH : STEP_THROW;
    return target;
}

Cell *switch_destination(const Method *method, const Cell *instruction, int32_t key)
{
    Cell *code = method->script->code;
    SwitchTable table = bytecode_switch(method->info->code.bytes, (uint32_t)(instruction - code));
    if (table.is_table) {
        uint32_t index = (uint32_t)key - (uint32_t)table.low;
        return code + (index < table.count ? switch_target(&table, index) : table.default_target);
    }
    for (uint32_t low = 0, high = table.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        int32_t candidate = switch_key(&table, middle);
        if (candidate == key)
            return code + switch_target(&table, middle);
        if (candidate < key)
            low = middle + 1;
        else
            high = middle;
    }
    return code + table.default_target;
}
