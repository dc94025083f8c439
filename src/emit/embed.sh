#!/bin/sh
# embed.sh FOLDER [TABLE]: prints the C source that defines a table like that of embedded.h.
set -eu
export LC_ALL=C
cd "$1"
echo '#include "emit/embedded.h"'
echo "const EmbeddedFile ${2:-embedded_templates}[] = {"
find . -type f ! -name local.mk ! -name "*.o" ! -path "*/.deps/*" ! -name '.*' ! -name '*~' | sort | while read -r path; do
    echo "{\"${path#./}\", \"\""
    sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' "$path"
    echo '},'
done
echo '{0, 0}};'
