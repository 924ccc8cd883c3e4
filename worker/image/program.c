#include "worker/image/program.h"

#include "worker/classfile/descriptor.h"
#include "worker/image/code.h"
#include "worker/image/effects.h"
#include "worker/image/image.h"
#include "worker/interp/script.h"
#include "worker/jit/tiering.h"
#include "worker/link/loader.h"
#include "worker/link/rewind.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/lifecycle.h"
#include "worker/runtime/strings.h"
#include "worker/runtime/throw.h"

#include <stdlib.h>

/* An invokedynamic instruction that the run linked. */
typedef struct {
    MethodId method;
    uint32_t bci;
    uint32_t order; /* The id of its appendix. Sites that make identical classes get them back in this order. */
} LinkedSite;

typedef struct {
    LinkedSite *sites;
    size_t site_count;
} Program;

MODULE_STATE(Program, program, STATE_PROGRAM);

static void note_site(const Method *method, uint32_t bci)
{
    LinkedCall call;
    script_linked_call(method->script, bci, &call);
    size_t size = program->site_count * sizeof(LinkedSite);
    program->sites = memory_resize(ARENA_METADATA, program->sites, size, size + sizeof(LinkedSite));
    program->sites[program->site_count++] = (LinkedSite){metadata_id(method), bci, metadata_id(call.appendix)};
}

/* If such a literal were linked ahead of time, String.intern would no longer return the program's own string. */
static bool loads_programs_string(const Method *method, uint32_t bci)
{
    uint16_t index = script_linked_entry(method, bci);
    return method->owner->file->tags[index] == CONSTANT_STRING &&
           string_is_programs(*linked_constant(method->owner, index));
}

static void rewind_method(Method *method, void *context)
{
    const Code *code = &method->info->code;
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        if (!script_linked_entry(method, bci) || script_link_lasts(method, bci))
            continue;
        if (code->bytes[bci] == OP_INVOKEDYNAMIC && method->owner->lasting)
            note_site(method, bci);
        if (!loads_programs_string(method, bci))
            method->script->code[bci].notes |= NOTE_WAS_LINKED;
        script_unlink(method, bci);
    }
    tiering_rewind(method);
}

static void end_training(void)
{
    /* Daemon threads and a concurrent cycle would go on, in code and state that are about to be replaced. */
    carriers_stop();
    heap_keep_to_one_core();
    image_save_code(PROGRAM_WARM_CALLS);
    image_visit_scripts(rewind_method, NULL);
    link_rewind();
    image_capture_rewound();
}

void program_begin_training(void)
{
    code_set_aside();
    runtime_on_exit(end_training);
}

static bool links_silently(Thread *thread, Class *from, uint16_t index)
{
    BootstrapKind kind = bootstrap_kind(from->file, index);
    if (kind != BOOTSTRAP_LAMBDA)
        return kind == BOOTSTRAP_SILENT;
    const char *result = descriptor_result(classfile_member(from->file, index).descriptor->text);
    const Class *interface = loader_load_type(thread, class_loader(from), result);
    return interface && initializes_silently(interface, NULL);
}

static int by_order(const void *left, const void *right)
{
    uint32_t first = ((const LinkedSite *)left)->order;
    uint32_t second = ((const LinkedSite *)right)->order;
    return (first > second) - (first < second);
}

static void link_sites(Thread *thread)
{
    if (program->site_count)
        qsort(program->sites, program->site_count, sizeof(LinkedSite), by_order);
    for (const LinkedSite *site = program->sites; site != program->sites + program->site_count; site++) {
        Method *method = method_at(site->method);
        uint16_t index = bytes_u2(method->info->code.bytes + site->bci + 1);
        if (!links_silently(thread, method->owner, index) || !script_link(thread, method, site->bci))
            exception_take(thread);
    }
    *program = (Program){0};
}

static bool link_instruction(Thread *thread, Method *method, uint32_t bci)
{
    const uint8_t *bytes = method->info->code.bytes + bci;
    if (bytes[0] > OP_LDC2_W)
        return bytes[0] == OP_INVOKEDYNAMIC || script_link(thread, method, bci);
    uint16_t index = bytes[0] == OP_LDC ? bytes[1] : bytes_u2(bytes + 1);
    return method->owner->file->tags[index] == CONSTANT_DYNAMIC ||
           link_constant(thread, method->owner, index, &(Value){0}, &(BasicType){0});
}

static void link_method(Method *method, void *thread)
{
    const Code *code = &method->info->code;
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        bool was_linked = method->script->code[bci].notes & NOTE_WAS_LINKED;
        if (was_linked && !script_linked_entry(method, bci) && !link_instruction(thread, method, bci))
            exception_take(thread);
    }
}

/* Compiled code then needs no check for them. */
static void initialize_silent_classes(Thread *thread)
{
    for (const ClassGroup *group = class_groups(); group; group = group->next) {
        for (Class *class = group->classes; class; class = class->next_in_group) {
            if (class->state == CLASS_LINKED && initializes_silently(class, NULL) && !class_initialize(thread, class))
                exception_take(thread);
        }
    }
}

void program_link_again(Thread *thread)
{
    link_sites(thread);
    image_keep_all_classes();
    image_visit_scripts(link_method, thread);
    initialize_silent_classes(thread);
}
