/* Hints come from a worker that has run the guest, so every id and index in them is checked. */
#include "shared/units.h"
#include "worker/image/hints/ahead.h"
#include "worker/image/hints/format.h"
#include "worker/image/hints/hints.h"
#include "worker/jit/tiering.h"
#include "worker/runtime/native.h"
#include "worker/runtime/throw.h"

#include <stdlib.h>

/* What is not compiled by then is left to the next image. */
#define COMPILING_TIME (4 * SECOND)

/* After so many new classes, the JDK's code that the calls ran was mostly busy loading and linking them. */
enum { MANY_CLASSES = 8 };

typedef struct {
    ClassId id;
    Class *class;
} KnownClass;

typedef struct {
    Method *method;
    int32_t loop_bci;
    uint16_t locks;
    Heat heat;
} Wish;

typedef struct {
    Thread *thread;
    bool initializes_library;
    Buffer classes; /* KnownClass: those of the image, by id; and then those of the sample, by id. */
    size_t image_class_count;
    Buffer wishes;
    size_t new_classes;
    bool has_linked; /* Or initialized. */
} Learner;

#define COUNT_IN(buffer, Type) ((buffer).size / sizeof(Type))

static int by_id(const void *left, const void *right)
{
    ClassId first = ((const KnownClass *)left)->id;
    ClassId second = ((const KnownClass *)right)->id;
    return (first > second) - (first < second);
}

static void know(Learner *learner, ClassId id, Class *class)
{
    buffer_append(&learner->classes, &(KnownClass){id, class}, sizeof(KnownClass));
}

static void sort_classes(const Learner *learner, size_t first)
{
    qsort((KnownClass *)learner->classes.bytes + first, COUNT_IN(learner->classes, KnownClass) - first,
          sizeof(KnownClass), by_id);
}

/* NULL if it is unknown. */
static Class *find_class(const Learner *learner, ClassId id)
{
    const KnownClass *all = (const KnownClass *)learner->classes.bytes;
    size_t old = learner->image_class_count;
    const KnownClass *found = bsearch(&(KnownClass){.id = id}, all, old, sizeof *all, by_id);
    if (!found)
        found = bsearch(&(KnownClass){.id = id}, all + old, COUNT_IN(learner->classes, KnownClass) - old, sizeof *all,
                        by_id);
    return found ? found->class : NULL;
}

static Loader *built_in_loader(LoaderKind kind)
{
    for (const ClassGroup *group = class_groups(); group && kind != LOADER_CUSTOM; group = group->next) {
        if (group->loader->kind == kind)
            return group->loader;
    }
    return NULL;
}

static Class *load_class(Learner *learner, const ClassHint *hint, Reader name_bytes)
{
    Loader *loader = built_in_loader(hint->loader);
    if (!loader)
        return NULL;
    Symbol *name = symbol_intern((const char *)name_bytes.next, name_bytes.left);
    bool was_loaded = loader_has_at_hand(loader, name);
    Class *class = ahead_load(learner->thread, loader, name);
    symbol_release(name);
    if (class)
        know(learner, hint->id, class);
    learner->new_classes += class && !was_loaded && class->file;
    return class;
}

static Status apply_class(Learner *learner, Reader *in)
{
    ClassHint hint;
    Reader name;
    TRY(reader_copy(in, &hint, sizeof hint));
    TRY(reader_slice(in, hint.name_length, &name));
    Class *class = name.left ? load_class(learner, &hint, name) : find_class(learner, hint.id);
    if (!class || hint.state == CLASS_LOADED || hint.state == CLASS_ERRONEOUS)
        return STATUS_OK;
    ClassState before = class->state;
    ahead_prepare(learner->thread, class, hint.state == CLASS_INITIALIZED, learner->initializes_library);
    learner->has_linked |= class->state != before;
    return learner->thread->exception ? STATUS_UNSUPPORTED : STATUS_OK;
}

static void merge_count(uint8_t *count, uint8_t hinted)
{
    *count = MAX(*count, MIN(hinted, UINT8_MAX - 1));
}

/* The interpreter takes the first class of an interface call's profile for an inline cache. */
static void merge_receiver(Site *site, Class *class, uint8_t count)
{
    size_t index = 0;
    while (index < PROFILED_CLASSES && site->seen.classes[index] && site->seen.classes[index] != metadata_id(class))
        index++;
    if (site->dispatch != DISPATCH_STATIC) {
        Method *target = method_at(site->target);
        Class *required = site->required_interface ? class_at(site->required_interface) : target->owner;
        if (class->state == CLASS_LOADED || class_is_interface(class) || !class_is_subtype(class, required))
            return;
        const Method *selected = site->dispatch == DISPATCH_DIRECT ? target : class_select(class, target);
        if (!selected)
            return;
        if (index == 0)
            site->selected = metadata_id(selected);
    }
    if (index < PROFILED_CLASSES)
        site->seen.classes[index] = metadata_id(class);
    merge_count(&site->seen.counts[index], MAX(count, 1));
}

/* A class that the call made for itself counts among the others. */
static void merge_profile(const Learner *learner, Site *site, const ClassProfile *seen)
{
    for (size_t index = 0; index <= PROFILED_CLASSES; index++) {
        Class *class = index < PROFILED_CLASSES ? find_class(learner, seen->classes[index]) : NULL;
        if (class)
            merge_receiver(site, class, seen->counts[index]);
        else if (index == PROFILED_CLASSES || !learner->new_classes)
            merge_count(&site->seen.counts[PROFILED_CLASSES], seen->counts[index]);
    }
}

static void merge_instruction(Learner *learner, Method *method, const InstructionHint *hint, const ClassProfile *seen)
{
    if (hint->is_linked && !instruction_is_linked(method, hint->bci)) {
        ahead_link(learner->thread, method, hint->bci);
        learner->has_linked |= instruction_is_linked(method, hint->bci);
    }
    Cell *cell = method->script->code + hint->bci;
    cell->notes |= hint->notes;
    for (size_t side = 0; side < 2 && opcode_has_branch_counts(method->info->code.bytes[hint->bci]); side++)
        merge_count(&cell_branch(cell)->counts[side], hint->branch_counts[side]);
    Site *site = (Site *)script_site(method->script, hint->bci);
    if (site && hint->has_profile)
        merge_profile(learner, site, seen);
}

/* Moves `*at` along the instructions, and tells whether one starts at `bci`. */
static bool reach_instruction(const Method *method, uint32_t *at, uint32_t bci)
{
    const Code *code = &method->info->code;
    while (*at < bci && *at < code->length)
        *at += bytecode_length(code->bytes, *at);
    return *at == bci && bci < code->length;
}

static void wish(Learner *learner, Wish wanted)
{
    buffer_append(&learner->wishes, &wanted, sizeof wanted);
}

/* Returns the method if it has a script now. */
static Method *prepare_method(const Learner *learner, const MethodHint *hint)
{
    Class *class = find_class(learner, hint->class);
    if (!class || class->state == CLASS_LOADED || class->state == CLASS_ERRONEOUS || hint->index >= class->method_count)
        return NULL;
    Method *method = &class->methods[hint->index];
    bool has_done_its_work = class->state == CLASS_INITIALIZED && method->info->member.name == SYMBOL("<clinit>");
    if (has_done_its_work || (!method->bound && !native_bind(learner->thread, method)) ||
        method->kind != METHOD_BYTECODE)
        return NULL;
    if (!method->script)
        script_create(method);
    return method;
}

static Status apply_method(Learner *learner, Reader *in)
{
    MethodHint hint;
    TRY(reader_copy(in, &hint, sizeof hint));
    Method *method = prepare_method(learner, &hint);
    for (uint32_t index = 0, at = 0; index < hint.instruction_count && !learner->thread->exception; index++) {
        InstructionHint instruction;
        ClassProfile seen = {0};
        TRY(reader_copy(in, &instruction, sizeof instruction));
        TRY(reader_copy(in, &seen, instruction.has_profile ? sizeof seen : 0));
        if (method && reach_instruction(method, &at, instruction.bci))
            merge_instruction(learner, method, &instruction, &seen);
    }
    if (learner->thread->exception)
        return STATUS_UNSUPPORTED;
    for (uint32_t index = 0; index < hint.loop_count; index++) {
        LoopHint loop;
        TRY(reader_copy(in, &loop, sizeof loop));
        if (method && reach_instruction(method, &(uint32_t){0}, loop.bci))
            wish(learner, (Wish){method, loop.bci, loop.locks, HEAT_HOT});
    }
    if (method && hint.heat)
        wish(learner, (Wish){method, NO_LOOP, 0, (Heat)MIN(hint.heat, HEAT_HOT)});
    return STATUS_OK;
}

static Status apply_sample(Learner *learner, Reader *in)
{
    SampleHint sample;
    TRY(reader_copy(in, &sample, sizeof sample));
    learner->classes.size = learner->image_class_count * sizeof(KnownClass);
    for (uint32_t index = 0; index < sample.class_count; index++)
        TRY(apply_class(learner, in));
    sort_classes(learner, learner->image_class_count);
    for (uint32_t index = 0; index < sample.method_count; index++)
        TRY(apply_method(learner, in));
    return STATUS_OK;
}

/* The hottest first, and the wishes for one entry together. */
static int by_urgency(const void *left, const void *right)
{
    const Wish *first = left;
    const Wish *second = right;
    if (first->heat != second->heat)
        return second->heat - first->heat;
    if (first->method != second->method)
        return first->method < second->method ? -1 : 1;
    return first->loop_bci - second->loop_bci;
}

/* Each image takes a method one tier further, so only those that are still called by themselves get optimized code. */
static bool grant(const Learner *learner, const Wish *wanted, uint32_t newest_before)
{
    const CompiledMethod *code = code_of(wanted->method, wanted->loop_bci);
    if (code && code->number > newest_before)
        return false;
    bool was_linking = learner->new_classes >= MANY_CLASSES && wanted->method->owner->trusted;
    bool optimizes = wanted->heat == HEAT_HOT || (wanted->heat == HEAT_QUICK && !was_linking);
    if (code && !optimizes)
        return false;
    return tiering_compile_ahead(wanted->method, optimizes ? TIER_OPTIMIZING : TIER_QUICK, wanted->loop_bci,
                                 wanted->locks);
}

static bool grant_wishes(const Learner *learner)
{
    Wish *wishes = (Wish *)learner->wishes.bytes;
    size_t count = COUNT_IN(learner->wishes, Wish);
    if (count)
        qsort(wishes, count, sizeof *wishes, by_urgency);
    uint32_t newest_before = code_newest_number();
    int64_t deadline = clock_processor_time() + (int64_t)COMPILING_TIME;
    bool has_compiled = false;
    for (size_t index = 0; index < count && clock_processor_time() < deadline; index++)
        has_compiled |= grant(learner, &wishes[index], newest_before);
    return has_compiled;
}

static Status learn(Learner *learner, Reader hints, Problem *problem)
{
    while (hints.left) {
        Status status = apply_sample(learner, &hints);
        Ref exception = exception_take(learner->thread);
        if (exception)
            return FAIL(problem, status, "following the hints threw %s", object_class(exception)->name->text);
        if (status != STATUS_OK)
            return FAIL(problem, STATUS_MALFORMED, "the hints are cut short");
    }
    if (!grant_wishes(learner) && !learner->new_classes && !learner->has_linked)
        return FAIL(problem, STATUS_EMPTY, "the hints tell nothing new");
    return STATUS_OK;
}

Status hints_apply(Thread *thread, Reader hints, bool initializes_library, Problem *problem)
{
    /* Every class of an image is permanent, and so is every class of a built-in loader. */
    Learner learner = {.thread = thread, .initializes_library = initializes_library};
    for (const ClassGroup *group = class_groups(); group; group = group->next) {
        for (Class *class = group->classes; class && group->permanent; class = class->next_in_group)
            know(&learner, metadata_id(class), class);
    }
    sort_classes(&learner, 0);
    learner.image_class_count = COUNT_IN(learner.classes, KnownClass);
    Status status = learn(&learner, hints, problem);
    buffer_free(&learner.classes);
    buffer_free(&learner.wishes);
    return status;
}
