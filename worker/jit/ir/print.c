/* worker/jit/ir/print.c: the IR as text. A line is `vN:kind = OPERATION detail inputs @ states`. */
#include <stdarg.h>
#include <stdio.h>

#include "worker/classfile/descriptor.h"
#include "worker/jit/ir/constants.h"

typedef struct {
    char text[1024];
    size_t length;
} Line;

static PRINTF_LIKE(2, 3) void append(Line *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line->text + line->length, sizeof line->text - line->length, format, arguments);
    va_end(arguments);
    line->length = MIN(line->length + (size_t)length, sizeof line->text - 1);
}

static void append_value(Line *line, const Node *node)
{
    if (!node)
        append(line, " _");
    else if (!node_is_constant(node))
        append(line, " v%u", node->id);
    else if (kind_is_floating(node->kind))
        append(line, " %#g", constant_as_double(node));
    else if (node->kind == KIND_REF)
        append(line, node->value ? " <%s>" : " null", node->value ? node->bound->name->text : "");
    else
        append(line, " %lld", (long long)node->value);
}

static void append_detail(Line *line, const Node *node)
{
    static const char *const relations[] = {"never", "<", "==", "<=", ">", "!=", ">=", "ordered"};
    switch (node->operation) {
    case IR_SELECT:
    case IR_GUARD:
    case IR_BRANCH:
        append(line, " %s%s%s", node->condition & IF_UNSIGNED ? "u" : "", relations[node->condition & IF_ORDERED],
               node->condition & IF_UNORDERED ? "?" : "");
        break;
    case IR_LOAD_FIELD:
    case IR_STORE_FIELD: append(line, " %s", node->field->info->name->text); break;
    case IR_NEW_OBJECT:
    case IR_NEW_NESTED_ARRAY:
    case IR_CLASS_IS_OPEN: append(line, " %s", node->class->name->text); break;
    case IR_CALL:
    case IR_FIND_METHOD: append(line, " %s.%s", node->method->owner->name->text, method_name(node->method)); break;
    case IR_NARROW: append(line, " %s", primitive_name(node->type)); break;
    case IR_PARAMETER:
    case IR_METADATA:
    case IR_ROUND:
    case IR_NEW_EXCEPTION:
    case IR_CALL_LEAF: append(line, " #%lld", (long long)node->value); break;
    default: break;
    }
}

static void append_node(Line *line, const Node *node)
{
#define IR_AS_NAME(name, traits) #name,
    static const char *const names[] = {IR_OPERATIONS(IR_AS_NAME)};
    append(line, "  ");
    if (node->kind != KIND_VOID)
        append(line, "v%u:%c = ", node->id, "-ijfda"[node->kind]);
    append(line, "%s", names[node->operation]);
    append_detail(line, node);
    for (uint32_t i = 0; i < node->input_count; i++)
        append_value(line, node->inputs[i]);
    for (uint32_t i = 0; node_has(node, ENDS_BLOCK) && i < node->block->successor_count; i++)
        append(line, " b%u", node->block->successors[i]->id);
    for (const FrameState *state = node->state; state; state = state->parent) {
        append(line, "  @ %s:%u [", method_name(state->method), state->bci);
        for (uint32_t i = 0; i < (uint32_t)state->local_count + state->stack_count; i++)
            append_value(line, state->values[i]);
        append(line, " ]");
    }
    for (const Snapshot *snapshot = node->snapshots; snapshot; snapshot = snapshot->next) {
        append(line, "  v%u {", snapshot->allocation->id);
        for (uint32_t i = 0; i < snapshot->count; i++)
            append_value(line, snapshot->fields[i].value);
        append(line, " }");
    }
}

void graph_print(Graph *graph, void (*write)(const char *line, void *context), void *context)
{
    Line line;
    FOR_EACH_BLOCK(block, graph) {
        line.length = 0;
        append(&line, "b%u: %sfrequency %.3g", block->id, block_is_loop_header(block) ? "loop, " : "",
               block->frequency);
        for (uint32_t i = 0; i < block->predecessor_count; i++)
            append(&line, "%s b%u", i ? "" : ", from", block->predecessors[i]->id);
        write(line.text, context);
        for (const Node *node = block->first; node; node = node->next) {
            line.length = 0;
            append_node(&line, node);
            write(line.text, context);
        }
    }
}
