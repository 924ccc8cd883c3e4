/* worker/verify/verifier.h: what the parts of the verifier share. Private to this folder.
 *
 * One function, instruction_apply, gives every instruction's effect on a frame. Type checking calls it once for each
 * instruction and compares frames with the stack map; type inference calls it until the frames stop changing. HotSpot
 * has two separate verifiers whose rules differ in corners, and where they do, the code here asks `inferring`.
 *
 * A function that returns false has recorded a failure. The first failure stands, and no class is loaded after it. So a
 * query such as type_is_assignable just answers no when a load fails, and what its caller reports is dropped. */
#ifndef CORDON_WORKER_VERIFY_VERIFIER_H
#define CORDON_WORKER_VERIFY_VERIFIER_H

#include "worker/verify/type.h"
#include "worker/verify/verify.h"

/* A bump allocator that can fail. */
typedef struct {
    struct ScratchChunk *chunks;
    uint8_t *next;
    size_t left;
} Scratch;

/* A class that the file names, or that inference found as a common superclass. */
typedef struct {
    Span name;
    void *loaded;
    bool names_superclass;
} ClassEntry;

typedef struct {
    Type result;
    uint32_t slot_count;
    Type slots[];
} Signature;

/* What has been worked out for one constant. */
typedef union {
    Type type;                  /* Of a Class entry or a field descriptor; TOP until known. */
    const Signature *signature; /* Of a method descriptor. */
    uint8_t protection;         /* Of a field or method reference. */
} ConstantFacts;

typedef struct {
    Type *locals;
    Type *stack;
    uint32_t local_count; /* The locals from here on are TOP. */
    uint32_t depth;
    bool this_uninitialized;
} Frame;

/* What is known of each bci. */
enum {
    MARK_INSTRUCTION = 1 << 0,
    MARK_TRY_START = 1 << 1,
    MARK_BLOCK = 1 << 2,   /* Inference keeps a frame here. */
    MARK_PENDING = 1 << 3, /* That frame has changed. */
};

typedef struct Verifier Verifier;

struct Verifier {
    const ClassFile *file;
    const VerifyContext *context;
    ClassError *error;
    VerifyResult result;
    bool inferring;
    bool is_final; /* The failure is one after which a version 50 class gets no second chance. */
    int64_t work_left;
    size_t scratch_size;

    Scratch class_scratch;
    ConstantFacts *facts;
    ClassEntry *classes;
    uint32_t *class_slots; /* A hash table of class numbers, with twice class_capacity slots. */
    uint32_t class_count;
    uint32_t class_capacity;
    bool superclasses_marked;
    Type this_type;
    Type super_type;

    Scratch method_scratch;
    const MethodInfo *method;
    const Code *code;
    uint8_t *marks;
    Type *catch_types;
    Type result_type;
    uint32_t bci;
    Frame frame; /* With room for max_locals and max_stack. Its unused locals do hold TOP. */
    /* Passes the locals of `frame` to one handler. `flow` is the state of the algorithm that does so. */
    bool (*reach_handler)(Verifier *verifier, unsigned index);
    void *flow;
    bool handlers_stale; /* The locals have changed since the handlers saw them. */
    char reason[320];
};

/* ---- verify.c ---- */

/* Zeroed memory, or NULL. */
void *verifier_allocate(Verifier *verifier, Scratch *scratch, size_t size);

#define METHOD_NEW(verifier, Element, count) \
    ((Element *)verifier_allocate(verifier, &(verifier)->method_scratch, sizeof(Element) * (size_t)(count)))

/* ---- report.c ---- */

/* Sets the explanation for the failure that is about to be reported. */
COLD PRINTF_LIKE(2, 3) void report_reason(Verifier *verifier, const char *format, ...);
/* "Type A (where) is not assignable to B". `place` is "stack" or "locals". */
COLD void report_mismatch(Verifier *verifier, Type found, const char *place, uint32_t index, Type expected,
                          const char *origin);
/* The same, of types that are in no slot. */
COLD void report_types(Verifier *verifier, Type found, Type expected);
/* "Invalid type", of the slot that was just popped. */
COLD void report_popped(Verifier *verifier);
COLD PRINTF_LIKE(2, 3) void report_verify_error(Verifier *verifier, const char *format, ...);
COLD PRINTF_LIKE(2, 3) void report_format_error(Verifier *verifier, const char *format, ...);
/* A stack map that cannot be decoded. This outranks a lesser fault in the same frame. */
COLD void report_unreadable_map(Verifier *verifier, const char *fault);
COLD void report_unlinkable(Verifier *verifier);
COLD void report_limit(Verifier *verifier, const char *exception, const char *resource);

#define REJECT(verifier, ...) (report_verify_error(verifier, __VA_ARGS__), false)
#define REJECT_FORMAT(verifier, ...) (report_format_error(verifier, __VA_ARGS__), false)
/* HotSpot's two verifiers word most faults differently. */
#define WORDING(verifier, checking, inference) ((verifier)->inferring ? (inference) : (checking))

typedef struct {
    char text[128];
} ReportText;

/* The name of the instruction at `bci`, in lower case. */
ReportText report_mnemonic(const Verifier *verifier);
/* The name of the verified class, with dots. */
ReportText report_class(const Verifier *verifier);

/* Accounts for a loop of `steps` cheap steps. Every loop whose total is not linear in the file's size does so. */
MUST_CHECK static inline bool verifier_spend(Verifier *verifier, size_t steps)
{
    verifier->work_left -= (int64_t)steps;
    if (LIKELY(verifier->work_left >= 0))
        return true;
    report_limit(verifier, "java/lang/VerifyError", "time");
    return false;
}

/* ---- types.c. A function that gives a Type gives TOP when it fails. ---- */

MUST_CHECK bool types_open(Verifier *verifier);
Type type_of_class(Verifier *verifier, uint16_t class_index);
Type type_of_field(Verifier *verifier, uint16_t descriptor_index);
const Signature *signature_of(Verifier *verifier, uint16_t descriptor_index);
/* Loads a class that is no array. */
void *type_load(Verifier *verifier, Type type);
/* The type of a loaded class, which the verified class's loader need not know by that name. */
Type type_of_loaded(Verifier *verifier, void *loaded);
/* Whether some superclass of the verified class has the name of `type`. */
bool type_names_superclass(Verifier *verifier, Type type);

/* ---- subtypes.c ---- */

bool loaded_is_interface(const Verifier *verifier, void *loaded);
bool loaded_extends(Verifier *verifier, void *subclass, void *superclass);
bool type_is_assignable_slow(Verifier *verifier, Type from, Type to);
/* The most that is known of a value that has one of two different types. For inference. */
Type type_merge(Verifier *verifier, Type incoming, Type present);

static inline bool type_is_assignable(Verifier *verifier, Type from, Type to)
{
    return from == to || to == TOP || type_is_assignable_slow(verifier, from, to);
}

/* ---- code.c: the static constraints (JVMS 4.9.1) ---- */

/* Marks the instructions, which must fill the code exactly. */
MUST_CHECK bool code_mark_instructions(Verifier *verifier);
/* Fills in catch_types and marks the start of each range. */
MUST_CHECK bool code_check_handlers(Verifier *verifier);
MUST_CHECK bool code_check_variable_ranges(Verifier *verifier);
/* All operands of the instruction at `bci` except its locals and targets. */
MUST_CHECK bool code_check_operands(Verifier *verifier);
/* Calls `visit` with each branch or switch target of the instruction at `bci`. They may lie anywhere. */
MUST_CHECK bool code_visit_targets(Verifier *verifier, bool (*visit)(Verifier *verifier, uint32_t target));

static inline bool code_is_instruction(const Verifier *verifier, uint32_t bci)
{
    return bci < verifier->code->length && (verifier->marks[bci] & MARK_INSTRUCTION);
}

/* The two-byte constant-pool index of the instruction at `bci`. */
static inline uint16_t code_constant(const Verifier *verifier)
{
    return bytes_u2(verifier->code->bytes + verifier->bci + 1);
}

/* The name (`first`) and descriptor (`second`) of a member reference or dynamic constant. */
static inline Constant name_and_type_of(const Verifier *verifier, uint16_t index)
{
    return verifier->file->constants[verifier->file->constants[index].second];
}

/* ---- frame.c ---- */

/* Makes `frame` that of the method's entry. */
MUST_CHECK bool frame_at_entry(Verifier *verifier);
MUST_CHECK bool frame_load(Verifier *verifier, const Frame *from);
/* Replaces a type throughout the frame. */
MUST_CHECK bool frame_replace(Verifier *verifier, Type old_type, Type new_type);
/* Lets each handler that covers `bci` see the locals. */
MUST_CHECK bool frame_reach_handlers(Verifier *verifier);
COLD void frame_report_overflow(Verifier *verifier);
MUST_CHECK bool frame_pop_wide(Verifier *verifier, Type expected);
MUST_CHECK bool frame_pop_slow(Verifier *verifier, Type expected, const char *complaint);

MUST_CHECK static inline bool frame_push(Verifier *verifier, Type type)
{
    Frame *frame = &verifier->frame;
    if (UNLIKELY(frame->depth + 1 + type_is_wide(type) > verifier->code->max_stack)) {
        frame_report_overflow(verifier);
        return false;
    }
    frame->stack[frame->depth++] = type;
    if (type_is_wide(type))
        frame->stack[frame->depth++] = type_second_half(type);
    return true;
}

/* Pops one slot that is assignable to `expected`; frame_popped then gives it. `complaint`, unless NULL, is what
 * inference says of an object of the wrong class. */
MUST_CHECK static inline bool frame_pop_slot(Verifier *verifier, Type expected, const char *complaint)
{
    Frame *frame = &verifier->frame;
    if (frame->depth == 0 || frame->stack[frame->depth - 1] != expected)
        return frame_pop_slow(verifier, expected, complaint);
    frame->depth--;
    return true;
}

MUST_CHECK static inline bool frame_pop(Verifier *verifier, Type expected, const char *complaint)
{
    return type_is_wide(expected) ? frame_pop_wide(verifier, expected) : frame_pop_slot(verifier, expected, complaint);
}

static inline Type frame_popped(const Verifier *verifier)
{
    return verifier->frame.stack[verifier->frame.depth];
}

/* ---- instruction.c and member.c: the structural constraints (JVMS 4.9.2) ---- */

/* Applies the instruction at `bci`, whose operands have been checked, to `frame`. It does not follow branches. */
MUST_CHECK bool instruction_apply(Verifier *verifier);
MUST_CHECK bool member_apply_field(Verifier *verifier, Opcode opcode);
MUST_CHECK bool member_apply_call(Verifier *verifier, Opcode opcode);

/* ---- stack_map.c ---- */

typedef struct {
    Frame frame;
    uint32_t bci;
} MapFrame;

/* In rising order of bci, each at an instruction. */
typedef struct {
    MapFrame *frames;
    uint32_t count;
} StackMap;

/* The verifier's frame is that of the method's entry. */
MUST_CHECK bool stack_map_read(Verifier *verifier, StackMap *map);

/* ---- dead_code.c. `depths` holds one more than the stack's depth at each bci where that is known. ---- */

MUST_CHECK bool dead_code_reach(Verifier *verifier, uint32_t *depths, uint32_t bci, uint32_t depth);
/* Goes on from what dead_code_reach found to be new. */
MUST_CHECK bool dead_code_follow(Verifier *verifier, uint32_t *depths);

/* ---- checking.c and inference.c. Each starts from the frame of the method's entry. ---- */

MUST_CHECK bool check_method(Verifier *verifier);
MUST_CHECK bool infer_method(Verifier *verifier);
/* Tells the subroutines that are running that they have read or written a local. */
MUST_CHECK bool infer_note_access(Verifier *verifier, uint32_t local);

#endif
