/* worker/interp/script.h: a method's bytecode in the form that the interpreter runs, with its profile.
 *
 * Each byte of bytecode becomes one two-byte Cell, so an instruction keeps its index, and has room beside its opcode
 * for notes and a native-endian operand. An instruction that names a constant is rewritten to a quick form when it is
 * first linked; the compiler reads those links and never resolves anything itself. */
#ifndef CORDON_WORKER_INTERP_SCRIPT_H
#define CORDON_WORKER_INTERP_SCRIPT_H

#include <string.h>

#include "worker/link/link.h"

typedef struct {
    uint8_t opcode;
    uint8_t notes;
} Cell;

enum {
    NOTE_REACHED = 1 << 0,      /* A switch or an exception has jumped here. */
    NOTE_NULL_SEEN = 1 << 1,    /* By checkcast or instanceof, or by an instruction that threw for it. */
    NOTE_THREW = 1 << 2,        /* The instruction has thrown, or let an exception pass. */
    NOTE_MISJUDGED = 1 << 3,    /* Compiled code guessed wrong about a class or an intrinsic's arguments here. */
    NOTE_NO_HOISTING = 1 << 4,  /* A check failed that was moved out of the loop that starts here. */
    NOTE_NO_RANGES = 1 << 5,    /* The same, for a check of all its indexes at once. */
    NOTE_CHECK_FAILED = 1 << 6, /* Its index, divisor or cast has been wrong. */
    NOTE_WAS_LINKED = 1 << 7,   /* In the run that a program image was made from. */
};

/* The operand of each is given beside it. */
#define QUICK_OPCODES(X)                                                              \
    X(GET_BYTE) /* The field's offset, for all GET and PUT forms up to GET_STATIC. */ \
    X(GET_CHAR)                                                                       \
    X(GET_SHORT)                                                                      \
    X(GET_WORD)                                                                       \
    X(GET_WIDE)                                                                       \
    X(GET_REFERENCE)                                                                  \
    X(GET_REFERENT)                                                                   \
    X(PUT_BOOLEAN)                                                                    \
    X(PUT_BYTE)                                                                       \
    X(PUT_SHORT)                                                                      \
    X(PUT_WORD)                                                                       \
    X(PUT_WIDE)                                                                       \
    X(PUT_REFERENCE)                                                                  \
    X(THIS_WORD) /* aload_0 that also runs the GET after it. */                       \
    X(THIS_REFERENCE)                                                                 \
    X(GET_STATIC) /* Field */                                                         \
    X(PUT_STATIC)                                                                     \
    X(PUT_VOLATILE)                                                                   \
    X(CALL_STATIC) /* Method */                                                       \
    X(CALL_DIRECT)                                                                    \
    X(CALL_VIRTUAL) /* Site */                                                        \
    X(CALL_INTERFACE)                                                                 \
    X(CALL_UNUSUAL)   /* Site, with an appendix or a required interface. */           \
    X(CALL_PADDING)   /* The last two cells of a five-byte call. */                   \
    X(NEW_OBJECT)     /* Class */                                                     \
    X(NEW_REFERENCES) /* The array's Class. */                                        \
    X(CAST)           /* Site */                                                      \
    X(INSTANCE_TEST)                                                                  \
    X(LOAD_NUMBER) /* The pool index of an ldc. */                                    \
    X(LOAD_OBJECT)                                                                    \
    X(RETURN_NARROW)      /* ireturn of a boolean, byte, char or short. */            \
    X(RETURN_CONSTRUCTED) /* The end of Object's constructor. */

#define QUICK_AS_ENUM(name) OP_##name,
enum { OP_LAST_STANDARD = OPCODE_COUNT - 1, QUICK_OPCODES(QUICK_AS_ENUM) };
#undef QUICK_AS_ENUM

/* Every call returns to the instruction this many cells on. */
enum { CALL_CELLS = 3 };

/* The operand of a conditional branch or goto. The counts keep their ratio: both halve when one is full, and neither
 * returns to zero. */
typedef struct {
    int16_t offset;
    uint8_t counts[2]; /* Not taken, taken. */
} Branch;

enum { PROFILED_CLASSES = 3 };

/* The first classes that a call or type test saw. The last count is for all others. */
typedef struct {
    ClassId classes[PROFILED_CLASSES];
    uint8_t counts[PROFILED_CLASSES + 1];
} ClassProfile;

/* The inline cache and profile of one instruction. */
typedef struct {
    ClassProfile seen;
    uint32_t target;   /* A Method, or the Class of a type test. */
    MethodId selected; /* What an interface call runs for seen.classes[0]. */
    uint32_t appendix; /* A global, or zero. */
    ClassId required_interface;
    uint32_t next; /* In the script's list. */
    uint8_t argument_slots;
    Dispatch dispatch;
} Site;

/* Whose run a profile describes; see worker/jit/renewal.h. */
typedef enum __attribute__((packed)) { PROFILE_OWN, PROFILE_FOREIGN, PROFILE_RENEWING } ProfileOrigin;

typedef struct Script {
    /* Calls and loop iterations draw on it; the compiler is consulted when it is spent. */
    int32_t budget;
    uint32_t frame_size; /* Bytes beyond the arguments, with all that a call from this frame needs. */
    uint32_t sites;
    uint32_t calls;                  /* Those that were interpreted. */
    struct CompiledMethod *compiled; /* The method's active code, for each entry that has some. */
    struct CompiledMethod *saved;    /* Its code that waits for assumptions to hold; see worker/jit/saved.h. */
    uint32_t warm_at;                /* How many classes had been initialized, plus one, at its first compilation. */
    uint16_t max_locals;
    uint16_t patience; /* The compiler's, as are the next five. */
    uint16_t period;
    uint8_t compilations;
    uint8_t tier_state;
    ProfileOrigin profile;
    bool is_renewed_for_itself;
    _Alignas(uint16_t) Cell code[];
} Script;

enum { BUDGET_PER_CALL = 8, BUDGET_PER_ITERATION = 1 };

/* Gives a bound METHOD_BYTECODE method its script. */
void script_create(Method *method);

/* Links the instruction at `bci` and rewrites it to its quick form, if it has one. May collect, run Java code and
 * throw. */
MUST_CHECK bool script_link(Thread *thread, Method *method, uint32_t bci);
/* Links those instructions that can be linked without running Java code or failing, for -Xcomp. May collect. */
void script_link_at_hand(Thread *thread, Method *method);

/* The constant-pool entry that the instruction at `bci` has been linked through, or zero. */
uint16_t script_linked_entry(const Method *method, uint32_t bci);
/* Whether the instruction, which has a linked entry, keeps its link in a program image. */
bool script_link_lasts(const Method *method, uint32_t bci);
/* Gives the instruction the form that it had before it was linked. */
void script_unlink(const Method *method, uint32_t bci);

/* The link of the invoke instruction at `bci`; false if it has none yet. */
bool script_linked_call(const Script *script, uint32_t bci, LinkedCall *call);
/* The site of a virtual call, interface call or type test, or NULL. */
const Site *script_site(const Script *script, uint32_t bci);

/* Leaves the links, and no other trace of the method's having run. */
void script_forget_profile(const Method *method);
/* Removes the classes of dead groups from all profiles. */
void scripts_forget_dead(void);

static inline bool handler_covers(const ExceptionHandler *handler, uint32_t bci)
{
    return handler->start <= bci && bci < handler->end;
}

static inline uint32_t cell_operand(const Cell *instruction)
{
    uint32_t operand;
    memcpy(&operand, instruction + 1, sizeof operand);
    return operand;
}

static inline uint16_t cell_short_operand(const Cell *instruction)
{
    return *(const uint16_t *)(instruction + 1);
}

static inline bool opcode_has_branch_counts(Opcode opcode)
{
    return (opcode >= OP_IFEQ && opcode <= OP_GOTO) || opcode == OP_IFNULL || opcode == OP_IFNONNULL;
}

static inline Branch *cell_branch(const Cell *instruction)
{
    return (Branch *)(instruction + 1);
}

static inline void counts_increment(uint8_t *counts, size_t length, size_t index)
{
    if (LIKELY(++counts[index] != UINT8_MAX))
        return;
    for (size_t i = 0; i < length; i++)
        counts[i] = (uint8_t)((counts[i] + 1) / 2);
}

/* Counts `class` and returns its place, which is PROFILED_CLASSES when the profile is full. */
static inline size_t class_profile_record(ClassProfile *profile, ClassId class)
{
    size_t index = 0;
    while (index < PROFILED_CLASSES && profile->classes[index] != class) {
        if (!profile->classes[index]) {
            profile->classes[index] = class;
            break;
        }
        index++;
    }
    counts_increment(profile->counts, PROFILED_CLASSES + 1, index);
    return index;
}

#endif
