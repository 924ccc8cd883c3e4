/* worker/classfile/symbol.h: interned modified-UTF-8 text. Equal text is the same Symbol, so `==` compares names.
 * Symbols are counted: each intern or retain is one reference, which symbol_release gives back. */
#ifndef CORDON_WORKER_CLASSFILE_SYMBOL_H
#define CORDON_WORKER_CLASSFILE_SYMBOL_H

#include "worker/memory/layout.h"

struct Symbol {
    uint32_t hash;
    uint32_t references;
    uint16_t length;
    char text[]; /* NUL-terminated; modified UTF-8 has no zero byte. */
};

/* `length` is at most 65535. */
Symbol *symbol_intern(const char *text, size_t length);
Symbol *symbol_of(const char *text);
/* The existing symbol or NULL; takes no reference. Any length is allowed. */
Symbol *symbol_find(const char *text, size_t length);
Symbol *symbol_retain(Symbol *symbol);
void symbol_release(Symbol *symbol);
bool symbol_equals(const Symbol *symbol, const char *text);
/* The `hash` that a symbol with this text has. */
uint32_t symbol_hash(const char *text, size_t length);
/* How many symbols exist. */
size_t symbol_count(void);

/* The symbol for a string literal, interned on first use and kept for good. */
#define SYMBOL(literal)                                        \
    ({                                                         \
        static IMAGE_CACHE Symbol *cached_;                    \
        cached_ ? cached_ : (cached_ = symbol_of("" literal)); \
    })

/* For an image: keeps every symbol so far for good, so that using one writes nothing. */
void symbols_seal(void);

#endif
