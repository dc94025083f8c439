/* The user's YAML files, with locations for errors. */
#pragma once

#include "base/context.h"

#include <yaml.h>

typedef void DocumentReader(void *data, const Source *source, yaml_document_t *document, const yaml_node_t *root);

/* Gives each document of a file to `read`. Reports a file that cannot be read or parsed. */
void document_read_all(Context *context, const char *path, DocumentReader *read, void *data);
/* From a mark to the end of its line. */
Location document_location(const Source *source, yaml_mark_t mark);
/* NULL unless it is a scalar. */
const char *document_text(const yaml_node_t *node);
