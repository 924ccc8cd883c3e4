#include "worker/jit/deoptimize.h"

#include "worker/interp/arithmetic.h"
#include "worker/interp/script.h"
#include "worker/jit/debug_info.h"
#include "worker/jit/jit.h"
#include "worker/runtime/monitor.h"
#include "worker/runtime/throw.h"

/* Stands for an object that does not exist yet, by its id. The collector sees no reference in it. */
#define SLOT_OBJECT ((Slot)1 << 33)

typedef struct {
    Thread *thread;
    CompiledFrame frame;
    Pool pool;
    Scope *scopes; /* Outermost first. */
    uint32_t scope_count;
    const uint8_t *objects; /* A copy of their records: once the frame is gone, a collection may free its code. */
    uint32_t object_count;
    uint32_t taken_locks;
    uint32_t elided_locks;
    uint32_t base; /* The depth at which the new frames start. */
    /* The new frames are drafted here, since they overwrite what they are made from. */
    Slot *draft_high;
    Slot *draft_top;
    uint32_t top_frame;
} Rebuild;

/* Returns how many slots the frames and their loose values can take. */
static size_t read_site(Rebuild *rebuild)
{
    const CompiledMethod *code = rebuild->frame.code;
    for (uint32_t offset = rebuild->frame.site->scope; offset; offset = scope_at(code, offset).parent)
        rebuild->scope_count++;
    rebuild->scopes = POOL_NEW(&rebuild->pool, Scope, rebuild->scope_count);
    size_t slots = 0;
    for (uint32_t i = rebuild->scope_count, offset = rebuild->frame.site->scope; i--;) {
        Scope scope = rebuild->scopes[i] = scope_at(code, offset);
        uint32_t elided = (uint32_t)__builtin_popcount(scope.elided_locks);
        rebuild->elided_locks += elided;
        rebuild->taken_locks += scope.lock_count - elided;
        slots += scope.local_count + scope.method->script->frame_size / sizeof(Slot) + elided;
        offset = scope.parent;
    }

    const uint8_t *stream = code->debug + rebuild->frame.site->objects;
    for (uint64_t references = debug_read(&stream); references; references--)
        debug_read(&stream);
    rebuild->object_count = (uint32_t)debug_read(&stream);
    const uint8_t *records = stream;
    for (uint32_t i = 0; i < rebuild->object_count; i++) {
        for (uint32_t fields = object_record_read(&stream).field_count; fields; fields--)
            slots += type_slots(field_record_read(&stream).type);
    }
    size_t size = (size_t)(stream - records);
    rebuild->objects = size ? memcpy(pool_allocate(&rebuild->pool, size), records, size) : NULL;
    return slots + 2 * (size_t)rebuild->object_count;
}

static void draft_location(Rebuild *rebuild, Location location)
{
    static const BasicType types[] = {TYPE_INT, TYPE_LONG, TYPE_REFERENCE};
    if (location.kind == LOCATION_OBJECT)
        *--rebuild->draft_top = SLOT_OBJECT | location.number;
    else
        rebuild->draft_top =
            slots_push(rebuild->draft_top, types[location.width], compiled_frame_value(&rebuild->frame, location));
}

static void draft_slots(Rebuild *rebuild, const uint8_t **locations, uint32_t count)
{
    for (const Slot *end = rebuild->draft_top - count; rebuild->draft_top > end;)
        draft_location(rebuild, location_read(locations));
}

static uint32_t drafted_size(const Rebuild *rebuild)
{
    return (uint32_t)((size_t)(rebuild->draft_high - rebuild->draft_top) * sizeof(Slot));
}

static void draft_objects(Rebuild *rebuild)
{
    const uint8_t *stream = rebuild->objects;
    Ref *mirrors = POOL_NEW(&rebuild->pool, Ref, rebuild->object_count + 1);
    for (uint32_t i = 0; i < rebuild->object_count; i++) {
        ObjectRecord object = object_record_read(&stream);
        mirrors[i] = *object.class->mirror;
        *--rebuild->draft_top = SLOT_OBJECT | object.id;
        while (object.field_count--)
            draft_location(rebuild, field_record_read(&stream).location);
    }
    for (uint32_t i = 0; i < rebuild->object_count; i++)
        *--rebuild->draft_top = SLOT_REFERENCE | mirrors[i];
}

/* Drafts the frames, and then, as extra operands of the last so that the collector sees them, the loose values: the
 * objects of elided locks; for each missing object a slot for itself followed by its fields; and the mirrors of those
 * objects' classes, which may have nothing else to keep them. */
static void draft_frames(Rebuild *rebuild, Link caller)
{
    uint32_t lock_floor = monitor_depth(rebuild->thread) - rebuild->taken_locks;
    Frame *frame = NULL;
    for (Scope *scope = rebuild->scopes; scope < rebuild->scopes + rebuild->scope_count; scope++) {
        bool entering = scope->bci == BCI_ENTERING;
        draft_slots(rebuild, &scope->locations, scope->local_count);
        frame = (Frame *)rebuild->draft_top - 1;
        rebuild->draft_top = (Slot *)frame;
        caller.flags = (entering ? FRAME_ENTERING : 0) | (scope->lock_count ? FRAME_LOCKING : 0);
        *frame = (Frame){.caller = caller,
                         .method = metadata_id(scope->method),
                         .pc = entering ? 0 : metadata_id(scope->method->script->code + scope->bci),
                         .lock_floor = lock_floor,
                         .local_count = (uint16_t)scope->local_count,
                         .stack_count = (uint16_t)scope->stack_count};
        lock_floor += scope->lock_count;
        rebuild->top_frame = rebuild->base + drafted_size(rebuild);
        caller = (Link){.depth = rebuild->top_frame};
        draft_slots(rebuild, &scope->locations, scope->stack_count);
    }
    for (Scope *scope = rebuild->scopes; scope < rebuild->scopes + rebuild->scope_count; scope++)
        draft_slots(rebuild, &scope->locations, (uint32_t)__builtin_popcount(scope->elided_locks));
    draft_objects(rebuild);
    CHECK((Slot *)frame - rebuild->draft_top <= UINT16_MAX);
    frame->stack_count = (uint16_t)((Slot *)frame - rebuild->draft_top);
}

static void replace_slots(Slot *first, size_t count, Slot old, Slot new)
{
    for (size_t i = 0; i < count; i++) {
        if (first[i] == old)
            first[i] = new;
    }
}

static const Slot *loose_at(const Rebuild *rebuild, uint32_t offset)
{
    return (Slot *)stack_top_frame(rebuild->thread) - 1 - offset;
}

static uint32_t first_object_offset(const Rebuild *rebuild)
{
    return rebuild->scopes[rebuild->scope_count - 1].stack_count + rebuild->elided_locks;
}

/* `fields` is the first slot of a box's value, which its cache follows. Returns null for a value outside the cache. */
static Ref cached_box(const Slot *fields, BasicType type)
{
    Value value = slots_read(fields, type);
    uint64_t index = (uint64_t)(type == TYPE_INT ? value.i : value.j) - (uint64_t)BOX_CACHE_LOW;
    Ref cache = (Ref) * (fields - type_slots(type));
    return index < (uint64_t)array_length(cache) ? array_load(cache, (int32_t)index) : 0;
}

static bool allocate_objects(Rebuild *rebuild)
{
    Thread *thread = rebuild->thread;
    const uint8_t *stream = rebuild->objects;
    for (uint32_t i = 0, offset = first_object_offset(rebuild); i < rebuild->object_count; i++) {
        ObjectRecord record = object_record_read(&stream);
        const Slot *fields = loose_at(rebuild, ++offset);
        Ref object = 0;
        for (BasicType previous = TYPE_VOID; record.field_count--; offset += type_slots(previous)) {
            FieldRecord field = field_record_read(&stream);
            if (field.offset == BOX_CACHE_OFFSET)
                object = cached_box(fields, previous);
            previous = field.type;
        }
        if (!object)
            object = class_is_array(record.class) ? heap_new_array(thread, record.class, record.length)
                                                  : heap_new_object(thread, record.class);
        if (!object)
            return false;
        for (uint32_t depth = rebuild->top_frame, left = rebuild->scope_count; left--;) {
            Frame *frame = stack_at(thread, depth);
            replace_slots(frame_operands(frame), frame->stack_count, SLOT_OBJECT | record.id, SLOT_REFERENCE | object);
            replace_slots((Slot *)(frame + 1), frame->local_count, SLOT_OBJECT | record.id, SLOT_REFERENCE | object);
            depth = frame->caller.depth;
        }
    }
    return true;
}

/* A cached box gets the value that it has already. */
static void fill_objects(const Rebuild *rebuild)
{
    const Slot *loose = loose_at(rebuild, first_object_offset(rebuild));
    const uint8_t *stream = rebuild->objects;
    for (uint32_t i = 0; i < rebuild->object_count; i++) {
        uint8_t *object = object_address((Ref)*loose--);
        for (uint32_t fields = object_record_read(&stream).field_count; fields; fields--) {
            FieldRecord field = field_record_read(&stream);
            if (field.offset != BOX_CACHE_OFFSET)
                variable_write(object + field.offset, field.type, slots_read(loose, field.type));
            if (field.offset != BOX_CACHE_OFFSET && field.type == TYPE_REFERENCE)
                card_mark(object + field.offset);
            loose -= type_slots(field.type);
        }
    }
}

/* Takes each elided lock, which no other thread can hold, and moves its entry to its place in the order. */
static void take_elided_locks(const Rebuild *rebuild, const Slot *loose)
{
    Thread *thread = rebuild->thread;
    uint32_t place = monitor_depth(thread) - rebuild->taken_locks;
    for (const Scope *scope = rebuild->scopes; scope < rebuild->scopes + rebuild->scope_count; scope++) {
        for (uint32_t lock = 0; lock < scope->lock_count; lock++, place++) {
            if (!(scope->elided_locks >> lock & 1))
                continue;
            CHECK(monitor_enter(thread, (Ref)*loose--));
            LockEntry entry = thread->lock_top[-1];
            memmove(thread->locks + place + 1, thread->locks + place,
                    (monitor_depth(thread) - 1 - place) * sizeof entry);
            thread->locks[place] = entry;
        }
    }
}

bool deoptimize(Thread *thread, Step *step)
{
    Rebuild rebuild = {.thread = thread, .pool = {.arena = ARENA_SCRATCH}};
    rebuild.frame = compiled_frame_at(thread, thread->stack.top);
    Link caller = compiled_frame_caller(thread, &rebuild.frame);
    rebuild.base = compiled_frame_end(rebuild.frame.code, thread->stack.top);
    if (!caller.compiled || caller.from_c)
        rebuild.base -= (uint32_t)(sizeof(uintptr_t) + sizeof(Link));
    caller.result_type = 0;

    size_t slots = read_site(&rebuild);
    rebuild.draft_top = rebuild.draft_high = POOL_NEW(&rebuild.pool, Slot, slots) + slots;
    draft_frames(&rebuild, caller);
    stack_force_room(thread, rebuild.base + slots * sizeof(Slot), rebuild.base);
    memcpy(stack_at(thread, rebuild.base + drafted_size(&rebuild)), rebuild.draft_top, drafted_size(&rebuild));
    stack_set_top(thread, (Link){.depth = rebuild.top_frame});

    Ref pending = exception_take(thread);
    ROOT(thread, pending);
    bool allocated = allocate_objects(&rebuild);
    if (allocated) {
        Frame *top = stack_top_frame(thread);
        top->stack_count = (uint16_t)rebuild.scopes[rebuild.scope_count - 1].stack_count;
        take_elided_locks(&rebuild, frame_operands(top) - 1);
        fill_objects(&rebuild);
        thread->exception = pending;
    } else {
        while (rebuild.taken_locks--)
            monitor_exit(thread, thread->lock_top[-1].object, 0);
        stack_set_top(thread, caller);
        step->kind = caller.from_c ? STEP_FINISH : STEP_THROW;
    }
    pool_release(&rebuild.pool);
    return allocated;
}

void deoptimize_invalid_frames_later(Thread *thread)
{
    thread->stack.code_epoch = code_epoch();
    Link link = {.depth = thread->stack.top, .compiled = thread->stack.top_is_compiled};
    while (link.depth) {
        if (!link.compiled) {
            link = ((Frame *)stack_at(thread, link.depth))->caller;
            continue;
        }
        CompiledFrame frame = compiled_frame_at(thread, link.depth);
        if (frame.code->state == CODE_INVALID)
            *frame.return_address |= INVALID_RETURN_BIAS;
        link = compiled_frame_caller(thread, &frame);
    }
}

/* A frame that is in a call has kept nothing that it loaded before. */
void jit_forget_loads(Thread *thread)
{
    if (!thread->stack.top || !thread->stack.top_is_compiled)
        return;
    CompiledFrame frame = compiled_frame_at(thread, thread->stack.top);
    if (frame.site->kind != SITE_CALL)
        *frame.return_address |= INVALID_RETURN_BIAS;
}
