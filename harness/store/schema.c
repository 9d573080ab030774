#include "store/schema.h"

#include "base/embed.h"

EMBED_TEXT(schema_version_1, "harness/store/schema-1.sql");
EMBED_TEXT(schema_version_2, "harness/store/schema-2.sql");

static const char *const scripts[] = {schema_version_1, schema_version_2};

const store_schema current_schema = {scripts, (int)COUNT_OF(scripts)};
