#include "supervisor/cli/argfile.h"

#define LINE_ENDS "\r\n"
#define BLANKS " \t\f" LINE_ENDS

/* `text` is just past a backslash. Returns where to go on. */
static const char *take_escape(const char *text, Buffer *word)
{
    static const char letters[] = "nrtf";
    static const char meanings[] = "\n\r\t\f";
    if (strchr(LINE_ENDS, *text)) /* Or the end of the text. */
        return text + strspn(text, BLANKS);
    const char *letter = strchr(letters, *text);
    buffer_append(word, letter ? &meanings[letter - letters] : text, 1);
    return text + 1;
}

static const char *take_word(const char *text, Buffer *word)
{
    for (char quote = '\0'; *text && !strchr(quote ? LINE_ENDS : BLANKS "#", *text);) {
        char next = *text++;
        if (quote && next == '\\')
            text = take_escape(text, word);
        else if (quote ? next == quote : next == '"' || next == '\'')
            quote = quote ? '\0' : next;
        else
            buffer_append(word, &next, 1);
    }
    return text;
}

void argfile_split(const char *text, StringList *words)
{
    const char *after_mark = text_after(text, "\xef\xbb\xbf");
    for (text = after_mark ? after_mark : text; *(text += strspn(text, BLANKS));) {
        if (*text == '#') {
            text += strcspn(text, LINE_ENDS);
            continue;
        }
        Buffer word = {0};
        text = take_word(text, &word);
        buffer_append_string(&word, "");
        string_list_adopt(words, (char *)word.bytes);
    }
}
