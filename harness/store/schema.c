#include "store/schema.h"

#include "base/embed.h"

EMBED_TEXT(schema_version_1, "harness/store/schema-1.sql");

static const char *const scripts[] = {schema_version_1};

const store_schema current_schema = {scripts, (int)COUNT_OF(scripts)};
