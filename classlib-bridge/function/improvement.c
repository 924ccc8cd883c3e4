#include "classlib-bridge/function/improvement.h"

#include "classlib-bridge/function/state.h"
#include "shared/units.h"
#include "worker/host/host.h"
#include "worker/image/hints/hints.h"
#include "worker/image/reset.h"
#include "worker/link/loader.h"
#include "worker/link/rewind.h"
#include "worker/runtime/scheduler.h"
#include "worker/runtime/strings.h"

#define MAP_NODE "java/util/concurrent/ConcurrentHashMap$Node"

/* How long calls take in all before the first hints are sent. It doubles with every other image and with each sending,
 * so a function that never stops teaching spends ever less of its time on it. */
#define FIRST_PATIENCE (100 * MILLISECOND)
#define MOST_HINT_BYTES (3 * MIB / 2)

enum {
    MOST_DOUBLINGS = 16,
    /* Calls run this many times as long as sampling does. */
    SAMPLING_SHARE = 16,
    MOST_SAMPLES = 8,
};

typedef struct {
    int64_t busy; /* The time in calls since hints were last sent. */
    int64_t next_sample;
    unsigned empty_samples;
    unsigned sendings;
    bool sets_properties;
    Buffer hints;
} Observer;

PROCESS_STATE static Observer observer;

static int64_t doubled(int64_t time, unsigned count)
{
    return time << MIN(count, MOST_DOUBLINGS);
}

static bool field_differs(Ref object, uint32_t offset)
{
    return reset_differs(object_address(object) + offset, sizeof(Ref));
}

/* The library sets user.timezone by itself. */
static bool is_set_by_call(Ref node)
{
    Ref key = object_load(node, FIELD_OFFSET(MAP_NODE, "key"));
    char name[sizeof "user.timezone" + 1] = "";
    if (object_is_instance(key, core_class(CORE_STRING)))
        string_encode(key, ENCODING_UTF8, name, sizeof name);
    return field_differs(node, FIELD_OFFSET(MAP_NODE, "val")) && !text_equal(name, "user.timezone");
}

/* The library's initializers read system properties, so they must wait for a call that sets some. */
static bool call_has_set_properties(void)
{
    const Class *system = loader_find_loaded(loader_of_object(0), SYMBOL("java/lang/System"));
    uint32_t offset = FIELD_OFFSET("java/lang/System", "props");
    if (field_differs(*system->mirror, offset))
        return true;
    Ref map = object_load(object_load(*system->mirror, offset), FIELD_OFFSET("java/util/Properties", "map"));
    Ref table = map ? object_load(map, FIELD_OFFSET("java/util/concurrent/ConcurrentHashMap", "table")) : 0;
    for (int32_t index = 0; table && index < array_length(table); index++) {
        for (Ref node = array_load(table, index); node; node = object_load(node, FIELD_OFFSET(MAP_NODE, "next"))) {
            if (is_set_by_call(node))
                return true;
        }
    }
    return false;
}

static void take_sample(int64_t patience)
{
    size_t size = observer.hints.size;
    int64_t start = clock_now();
    hints_gather(&observer.hints, MOST_HINT_BYTES);
    observer.sets_properties |= call_has_set_properties();
    reset_release_shared_pages();
    observer.empty_samples = observer.hints.size == size ? observer.empty_samples + 1 : 0;
    int64_t pause = MAX((clock_now() - start) * SAMPLING_SHARE, patience / 2 / MOST_SAMPLES);
    observer.next_sample = observer.busy + doubled(pause, observer.empty_samples / 2);
}

/* This worker would have been replaced if its last hints had made an image. The library's initializers may be why they
 * did not, so every other time the first byte asks to do without. */
static void send_hints(void)
{
    host_event_add(&(uint8_t){observer.sendings++ % 2 == 0 && !observer.sets_properties}, 1);
    host_event_add(observer.hints.bytes, observer.hints.size);
    host_event_send(EVENT_HINTS);
    buffer_free(&observer.hints);
    observer.busy = observer.next_sample = 0;
}

void improvement_observe(void)
{
    int64_t patience = doubled((int64_t)FIRST_PATIENCE, function_state->improvements / 2 + observer.sendings);
    observer.busy += clock_now() - function_state->resumed_at;
    if (observer.busy >= MAX(observer.next_sample, patience / 2))
        take_sample(patience);
    if (observer.busy >= patience && observer.hints.size)
        send_hints();
}

Status improvement_make(Thread *thread, Problem *problem)
{
    clock_stop();
    link_pack_all();
    host_event_send(EVENT_READY);
    size_t size = host_command_await()->payload_size;
    uint8_t *bytes = memory_allocate(ARENA_SCRATCH, size + 1);
    host_command_read(bytes);
    Status status = hints_apply(thread, reader_of(bytes + 1, size ? size - 1 : 0), bytes[0], problem);
    memory_free(ARENA_SCRATCH, bytes, size + 1);
    function_state->improvements++;
    return status;
}
