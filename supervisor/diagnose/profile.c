#include "supervisor/diagnose/profile.h"

#include "shared/channel.h"
#include "shared/text.h"

#include <stdlib.h>

enum { ENTRY_OVERHEAD = 128, GRAPH_WIDTH = 1200, ROW_HEIGHT = 16, CHARACTER_WIDTH = 7, MOST_ROWS = 512 };

/* Narrower boxes are left out, with all that they call. */
#define NARROWEST_BOX 0.5

typedef struct {
    const char *frames;
    double weight;
} Stack;

Status profile_add(Profile *profile, Reader sample)
{
    uint64_t microseconds;
    const char *raw;
    if (reader_copy(&sample, &microseconds, sizeof microseconds) != STATUS_OK ||
        reader_string(&sample, &raw) != STATUS_OK || sample.left > 0)
        return STATUS_PROTOCOL;
    char clean[MESSAGE_MAX_SIZE];
    text_sanitize(clean, sizeof clean, raw, true);
    if (!profile->stacks)
        profile->stacks = json_object();
    const char *frames = clean;
    if (!json_object_get(profile->stacks, frames)) {
        profile->bytes = MIN(profile->bytes + strlen(frames) + ENTRY_OVERHEAD, PROFILE_MOST_BYTES);
        frames = profile->bytes < PROFILE_MOST_BYTES ? frames : "[other]";
    }
    uint64_t sum =
        (uint64_t)json_integer_value(json_object_get(profile->stacks, frames)) + MIN(microseconds, INT64_MAX);
    json_object_set_new(profile->stacks, frames, json_integer((json_int_t)MIN(sum, INT64_MAX)));
    return STATUS_OK;
}

void profile_free(Profile *profile)
{
    json_decref(profile->stacks);
    *profile = (Profile){0};
}

void profile_write_collapsed(const Profile *profile, FILE *out)
{
    const char *frames;
    json_t *weight;
    json_object_foreach(profile->stacks, frames, weight)
    {
        fprintf(out, "%s %" JSON_INTEGER_FORMAT "\n", frames, json_integer_value(weight));
    }
}

/* Frame by frame, so that stacks that begin with the same frames are neighbours. */
static int compare_stacks(const void *left_stack, const void *right_stack)
{
    const unsigned char *left = (const unsigned char *)((const Stack *)left_stack)->frames;
    const unsigned char *right = (const unsigned char *)((const Stack *)right_stack)->frames;
    for (; *left && *left == *right; left++)
        right++;
    return (*left == ';' ? 1 : *left) - (*right == ';' ? 1 : *right);
}

/* XML has no U+FFFE or U+FFFF, which are valid UTF-8. A cut falls between characters. */
static void put_escaped(FILE *out, const char *text, size_t length)
{
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    for (size_t index = 0; index < length; index++) {
        if (text_after(text + index, "\xef\xbf\xbe") || text_after(text + index, "\xef\xbf\xbf")) {
            fputc('?', out);
            index += 2;
        } else if (strchr("<>&", text[index])) {
            fprintf(out, "&#%d;", text[index]);
        } else {
            fputc(text[index], out);
        }
    }
}

typedef struct {
    FILE *out; /* NULL while only the rows are counted. */
    double total;
    int rows;
} Graph;

/* A name that is too long for its box loses its package first, which says least. */
static void put_label(FILE *out, const char *name, size_t length, size_t room)
{
    const char *method = memrchr(name, '.', length);
    const char *class = method && length > room ? memrchr(name, '.', (size_t)(method - name)) : NULL;
    const char *start = class ? class + 1 : name;
    put_escaped(out, start, MIN(length - (size_t)(start - name), room));
}

static void draw_box(const Graph *graph, const char *name, size_t length, double left, double weight, int row)
{
    unsigned hash = 0;
    for (size_t index = 0; index < length; index++)
        hash = hash * 31 + (unsigned char)name[index];
    double x = left / graph->total * GRAPH_WIDTH;
    double width = weight / graph->total * GRAPH_WIDTH;
    int y = (graph->rows - 1 - row) * ROW_HEIGHT;
    fputs("<g><title>", graph->out);
    put_escaped(graph->out, name, length);
    fprintf(graph->out,
            " (%.1f ms, %.1f%%)</title><rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"#f0%02x50\"/>"
            "<text x=\"%.1f\" y=\"%d\">",
            weight / 1000, 100 * weight / graph->total, x, y, width, ROW_HEIGHT - 1, 120 + hash % 100, x + 2,
            y + ROW_HEIGHT - 4);
    put_label(graph->out, name, length, (size_t)(MAX(width - 4, 0) / CHARACTER_WIDTH));
    fputs("</text></g>\n", graph->out);
}

/* The stacks agree in their first `offset` bytes, and start `left` microseconds from the edge. */
static void draw_row(Graph *graph, const Stack *stack, const Stack *end, size_t offset, double left, int row)
{
    while (stack != end && row < MOST_ROWS) {
        if (offset > 0 && stack->frames[offset - 1] == '\0') {
            left += stack++->weight;
            continue;
        }
        const char *name = stack->frames + offset;
        size_t length = strcspn(name, ";");
        const Stack *first = stack;
        double weight = 0;
        while (stack != end && strcspn(stack->frames + offset, ";") == length &&
               memcmp(stack->frames + offset, name, length) == 0)
            weight += stack++->weight;
        if (weight / graph->total * GRAPH_WIDTH >= NARROWEST_BOX) {
            graph->rows = MAX(graph->rows, row + 1);
            if (graph->out)
                draw_box(graph, name, length, left, weight, row);
            draw_row(graph, first, stack, offset + length + 1, left, row + 1);
        }
        left += weight;
    }
}

void profile_write_graph(const Profile *profile, FILE *out)
{
    Stack *stacks = checked_allocate((json_object_size(profile->stacks) + 1) * sizeof *stacks);
    Graph graph = {.total = 1, .rows = 1};
    size_t count = 0;
    const char *frames;
    json_t *weight;
    json_object_foreach(profile->stacks, frames, weight)
    {
        stacks[count] = (Stack){frames, json_number_value(weight)};
        graph.total += stacks[count++].weight;
    }
    qsort(stacks, count, sizeof *stacks, compare_stacks);
    draw_row(&graph, stacks, stacks + count, 0, 0, 0);
    graph.out = out;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-family=\"monospace\" "
            "font-size=\"11\">\n",
            GRAPH_WIDTH, graph.rows * ROW_HEIGHT);
    draw_row(&graph, stacks, stacks + count, 0, 0, 0);
    fputs("</svg>\n", out);
    free(stacks);
}
