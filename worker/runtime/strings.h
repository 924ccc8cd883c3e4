/* worker/runtime/strings.h: java.lang.String from and to C text. A function that takes a Thread may collect and throw,
 * and then returns null. */
#ifndef CORDON_WORKER_RUNTIME_STRINGS_H
#define CORDON_WORKER_RUNTIME_STRINGS_H

#include "worker/runtime/thread.h"

/* Accepts standard and modified UTF-8; anything else becomes U+FFFD. `text` is not in the Java heap. */
Ref string_new(Thread *thread, const char *text, size_t length);
Ref string_of(Thread *thread, const char *text);
/* A String[]; a NULL text gives a null element. */
Ref string_array_of(Thread *thread, const char *const *texts, size_t count);
Ref string_intern(Thread *thread, Ref string);
Ref string_intern_text(Thread *thread, const char *bytes, size_t length);
Ref string_intern_symbol(Thread *thread, const Symbol *symbol);
/* String.intern, and whether that has put this interned string in the table during this run. */
Ref string_intern_for_program(Thread *thread, Ref string);
bool string_is_programs(Ref string);
/* For an image: strings that are interned later go in a table of their own. */
void strings_seal(void);

/* The byte[] that holds the text: UTF-16 units if it is wide, else Latin-1. */
Ref string_bytes(Ref string);
bool string_is_wide(Ref string);
int32_t string_length(Ref string);
uint16_t string_char_at(Ref string, int32_t index);

bool text_is_ascii(const void *text, size_t length);

typedef enum { ENCODING_UTF8, ENCODING_MODIFIED_UTF8 } Encoding;

/* Like snprintf: writes at most `size` bytes with the terminator, and returns the length of the whole text. */
size_t string_encode(Ref string, Encoding encoding, char *buffer, size_t size);
/* A new reference to the string's symbol, with dots turned to slashes if asked. NULL if it is too long for one. */
Symbol *string_to_symbol(Ref string, bool dots_to_slashes);

#endif
