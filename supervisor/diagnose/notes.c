#include "supervisor/diagnose/notes.h"

#include "shared/text.h"

static json_t *number(uint64_t value)
{
    return json_integer((json_int_t)MIN(value, INT64_MAX));
}

/* The member `key` of `object`, which is made if it is missing. */
static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

/* NULL for none. Jansson's setters do nothing with that, so a note that is out of place is dropped. */
static json_t *last_of(const json_t *object, const char *key)
{
    const json_t *array = json_object_get(object, key);
    return json_array_get(array, json_array_size(array) - 1);
}

static void take_thread_note(json_t *findings, Note note, const char *text)
{
    json_t *thread = last_of(findings, "threads");
    switch (note.kind) {
    case NOTE_THREAD:
        json_array_append_new(member(findings, "threads", json_array),
                              json_pack("{ss so}", "name", text, "id", number(note.count)));
        break;
    case NOTE_STATE: json_object_set_new(thread, "state", json_string(text)); break;
    case NOTE_AWAITS: json_object_set_new(thread, "waiting_for", json_string(text)); break;
    case NOTE_HOLDER: json_object_set_new(thread, "held_by", json_string(text)); break;
    case NOTE_FRAME: json_array_append_new(member(thread, "stack", json_array), json_string(text)); break;
    case NOTE_LEFT_OUT: json_object_set_new(findings, "threads_left_out", number(note.count)); break;
    case NOTE_DEADLOCK:
        if (note.count == 0)
            json_array_append_new(member(findings, "deadlocks", json_array), json_array());
        json_array_append_new(last_of(findings, "deadlocks"), json_string(text));
        break;
    default: break;
    }
}

static void take_memory_note(json_t *findings, Note note, const char *text)
{
    if (note.kind == NOTE_ACCOUNT)
        json_object_set_new(member(findings, "memory_bytes", json_object), text, number(note.bytes));
    if (note.kind == NOTE_CLASS)
        json_array_append_new(
            member(findings, "largest_classes", json_array),
            json_pack("{ss so so}", "class", text, "instances", number(note.count), "bytes", number(note.bytes)));
}

static void name_deadlock(Outcome *outcome)
{
    const json_t *cycle = json_array_get(json_object_get(outcome->findings, "deadlocks"), 0);
    for (size_t index = 0; index < json_array_size(cycle); index++)
        outcome_set(outcome, outcome->verdict, "%s%s\"%s\"", outcome->message, index == 0 ? "deadlock of " : ", ",
                    json_string_value(json_array_get(cycle, index)));
}

static json_t *read_notes(Reader notes, void (*take)(json_t *findings, Note note, const char *text))
{
    json_t *findings = json_object();
    Note note;
    const char *raw;
    while (reader_copy(&notes, &note, sizeof note) == STATUS_OK && reader_string(&notes, &raw) == STATUS_OK) {
        char text[NOTE_TEXT_CAPACITY];
        text_sanitize(text, sizeof text, raw, true);
        take(findings, note, text);
    }
    return findings;
}

json_t *notes_about_memory(Reader notes)
{
    return read_notes(notes, take_memory_note);
}

void notes_explain(Reader notes, Outcome *outcome)
{
    if (outcome->verdict == VERDICT_MEMORY_LIMIT)
        outcome->findings = notes_about_memory(notes);
    else if (outcome_is_time_limit(outcome))
        outcome->findings = read_notes(notes, take_thread_note);
    name_deadlock(outcome);
}
