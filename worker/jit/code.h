/* worker/jit/code.h: compiled methods, and the arena that holds their instructions.
 *
 * Instructions are never patched. A method is entered through Method.entry, objects are read from globals, and an
 * invalid frame is caught by moving its return address to where nothing is mapped. Nothing here collects or throws. */
#ifndef CORDON_WORKER_JIT_CODE_H
#define CORDON_WORKER_JIT_CODE_H

#include "worker/runtime/thread.h"

/* A place where compiled code can be stopped. */
typedef enum __attribute__((packed)) {
    SITE_CALL,  /* `detail`: the offset of its catch block, or zero. `result`: the BasicType returned. */
    SITE_TRAP,  /* `detail`: a TrapReason. The interpreter takes over at the start of the instruction. */
    SITE_FAULT, /* A trap that a load or store through null raises. */
    /* The rest ask for a service, with operands and result in the registers that the site names. */
    SITE_POLL,
    SITE_HOT_LOOP,
    SITE_NEW_OBJECT,       /* `detail`: the Class. */
    SITE_NEW_ARRAY,        /* The length; the Class in `detail`, or if that is zero in the second operand. */
    SITE_NEW_NESTED_ARRAY, /* `detail`: the Class. operands[0] counts the lengths in Transfer.overflow. */
    SITE_NEW_EXCEPTION,    /* `detail`: a FailedCheck, whose numbers are the operands. */
    SITE_LOCK,
    SITE_UNLOCK,
    SITE_THROW,
    SITE_SUBTYPE,     /* The class; its supposed supertype in `detail`, or else the second operand. */
    SITE_FIND_METHOD, /* The receiver's class. `detail`: the interface Method. */
} SiteKind;

typedef enum __attribute__((packed)) {
    TRAP_UNREACHED,     /* Code that had not run. */
    TRAP_UNINITIALIZED, /* A class that is not initialized yet. */
    TRAP_EXCEPTION,     /* The instruction is about to throw. */
    TRAP_CLASS,         /* A class, or a null, that the profile had not seen. */
    TRAP_GUESS,         /* Anything else that was taken for granted; sets NOTE_MISJUDGED. */
    TRAP_HOISTED,       /* A check that was moved out of a loop. */
    TRAP_RANGE,         /* The bounds checks of a whole loop, made before it. */
    TRAP_LOOP_EXIT,     /* A jump to a loop that is better compiled from its own start. */
    TRAP_CATCH,         /* A handler that was not compiled. Has no site of its own. */
} TrapReason;

typedef struct {
    uint32_t offset;  /* Of the return address; for SITE_FAULT, one past the instruction's first byte. */
    uint32_t scope;   /* In `debug`: the innermost scope, or zero where nothing can observe the frame. */
    uint32_t objects; /* In `debug`: the slots that hold references, then the objects that were never allocated. */
    uint32_t detail;
    uint16_t reference_registers;
    SiteKind kind;
    uint8_t operands[2];
    uint8_t result;
} CodeSite;

/* What STUB_REQUEST pushes, by register number: general registers, then the low halves of the vector registers. */
typedef struct {
    uint64_t values[32];
} SavedRegisters;

/* An object that the code uses as a constant, and the way to it: the global `source` if `parent` is NO_PARENT, else the
 * reference at offset `source` in an earlier embedded object. */
typedef struct {
    uint32_t global; /* What the code reads. With a parent: a weak global of its own, or zero if unread. */
    uint32_t source;
    uint16_t parent;
} EmbeddedObject;

/* Saved code has the second for what would have no parent; an assumption leads to it. */
enum { NO_PARENT = UINT16_MAX, FOUND_BY_ASSUMPTION = UINT16_MAX - 1 };

/* What the code relies on without checking. Saved code may be installed again when all of its assumptions hold. */
typedef enum __attribute__((packed)) {
    ASSUME_LOADED,      /* Class `subject`, of a group that can be unloaded. `value` is a weak global for its mirror. */
    ASSUME_INITIALIZED, /* Class `subject`. */
    ASSUME_NOT_OVERRIDDEN, /* Method `subject`. */
    ASSUME_VALUE,          /* The variable of `type` at offset `subject` of embedded object `object` holds `value`. */
    ASSUME_TARGET,         /* Embedded object `object`, a call site, keeps its target. */
    /* The rest are only in saved code. */
    ASSUME_SHAPE,    /* Embedded object `object` has the class `subject`, and `value` as its code_shape_detail. */
    ASSUME_RESOLVED, /* Entry `object` of class `subject` resolves to the class, field or method `value`. */
    /* These lead to an embedded object: `object` is its index plus one, or zero for null. */
    ASSUME_MIRROR,   /* Of class `subject`. */
    ASSUME_CONSTANT, /* Entry `value` of class `subject`. */
    ASSUME_ADAPTER,  /* The appendix of a call in method `subject`. `value` is the target's id << 32 | the bci. */
} AssumptionKind;

typedef struct {
    AssumptionKind kind;
    BasicType type;
    uint16_t object;
    uint32_t subject;
    uint64_t value;
} Assumption;

typedef enum __attribute__((packed)) { TIER_QUICK = 1, TIER_OPTIMIZING = 4 } Tier;

typedef enum __attribute__((packed)) {
    CODE_ACTIVE,
    CODE_RETIRED,   /* No longer entered; its frames run on. */
    CODE_SET_ASIDE, /* The same, until code_rewind. */
    CODE_INVALID,   /* Its frames must not run on. */
} CodeState;

enum { NO_LOOP = -1 };

/* The value of the first box in the caches of Integer and Long. */
enum { BOX_CACHE_LOW = -128 };

typedef struct CompiledMethod {
    /* Quick-tier code counts calls and iterations down here, towards the optimizing tier. */
    int32_t *budget;
    uint32_t start; /* From CODE_BASE. */
    uint32_t size;
    uint32_t frame_size; /* Without the return address. */
    uint32_t stack_need; /* What a call takes above the stack's limit. */
    int32_t loop_bci;    /* Where it replaces an interpreted frame, or NO_LOOP for an ordinary entry. */
    uint32_t number;
    uint32_t traps;
    uint32_t loop_exits;
    uint32_t loop_locks; /* How many locks the replaced frame must hold. */
    int32_t wait;        /* For saved code: the budget to spend before it is tried again. */
    Method *method;
    struct CompiledMethod *next;    /* Of all code. */
    struct CompiledMethod *sibling; /* The method's next active code. */
    CodeSite *sites;                /* By offset. */
    uint8_t *debug;
    EmbeddedObject *objects;
    Assumption *assumptions;
    uint32_t site_count;
    uint32_t debug_size;
    uint16_t object_count;
    uint16_t assumption_count;
    Tier tier;
    CodeState state;
    bool is_general; /* For programs other than the one that was profiled: it takes no branch or class for granted. */
    bool is_saved;   /* It is compiled for later runs; see saved.h. */
    bool has_foreign_profile; /* Its method's, or that of one that it inlines; see renewal.h. */
    bool needs_one_carrier;   /* It does without an atomic instruction or a fence. */
    bool has_snapshot_barrier;
    bool on_stack; /* Seen by the current full collection. */
} CompiledMethod;

/* Added to the return address into an invalid frame. */
#define INVALID_RETURN_BIAS ((uintptr_t)1 << 42)

static inline uintptr_t code_address(const CompiledMethod *code)
{
    return CODE_BASE + code->start;
}

static inline uint8_t *code_writable(uintptr_t address)
{
    return (uint8_t *)(address - CODE_BASE + CODE_WRITE_BASE);
}

/* Makes an empty record, which is then either installed or discarded. */
CompiledMethod *code_create(Method *method, Tier tier, int32_t loop_bci);
/* Gives it `size` bytes of the arena. False if the arena or the memory limit has no room. */
MUST_CHECK bool code_reserve(CompiledMethod *code, size_t size);
/* Makes it the method's code for its entry, and retires any that was. */
void code_install(CompiledMethod *code);
void code_discard(CompiledMethod *code);
void code_retire(CompiledMethod *code, const char *reason);

void code_invalidate_all(const char *reason);

/* The method's active code for `loop_bci`, or NULL. */
CompiledMethod *code_of(const Method *method, int32_t loop_bci);
/* The code that holds `address`, or NULL. Async-signal-safe. */
CompiledMethod *code_at(uintptr_t address);
const CodeSite *code_site_at(const CompiledMethod *code, uintptr_t address);

/* The `number` of the code that was created last. */
uint32_t code_newest_number(void);

/* Counts invalidations. A thread whose stack.code_epoch differs must mark its frames before it runs compiled code. */
uint32_t code_epoch(void);

/* For a full collection: the code is in use, and with it every class and object that it mentions. */
void code_keep_alive(CompiledMethod *code, RefVisitor visit, void *context);

/* What the compiler may know of a constant beside its class and its variables: an array's length, or a mirror's class.
 */
uint32_t code_shape_detail(Ref object);

/* All installed code, chained by `next`. */
const CompiledMethod *code_first(void);
/* For a program image. The first stops using the image's code, which fills in no profile. The second takes back what is
 * still valid, for methods that have since been called fewer than `calls` times, and frees all other installed code. */
void code_set_aside(void);
void code_rewind(uint32_t calls);
/* Makes later code lie above all that there is. */
void code_close_gaps(void);

/* For an image: returns the size of the arena, in whole pages. No code is written there afterwards. */
size_t code_seal(void);
bool code_has_unsealed(void);
/* For a reset: gives back the pages of all code that came after code_seal. None of it may run again. */
void code_discard_unsealed(void);

#endif
