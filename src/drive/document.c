#include "drive/document.h"

#include "base/file.h"

#include <string.h>

Location document_location(const Source *source, yaml_mark_t mark) {
    const char *at = source->text;
    for (size_t line = 0; line < mark.line && strchr(at, '\n'); line++) at = strchr(at, '\n') + 1;
    size_t length = strcspn(at, "\r\n"), column = mark.column < length ? mark.column : length;
    return (Location){source, (int)mark.line + 1, (int)(at + column - source->text), (int)(length - column)};
}

const char *document_text(const yaml_node_t *node) {
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

void document_read_all(Context *context, const char *path, DocumentReader *read, void *data) {
    const Source *source = file_read_source(context, path);
    if (!source) return;
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)source->text, source->length);
    yaml_document_t document;
    for (bool has_more = true; has_more && yaml_parser_load(&parser, &document); yaml_document_delete(&document)) {
        const yaml_node_t *root = yaml_document_get_root_node(&document);
        has_more = root != NULL;
        if (root) read(data, source, &document, root);
    }
    if (parser.error) report_error(context, document_location(source, parser.problem_mark), "%s", parser.problem);
    yaml_parser_delete(&parser);
}
