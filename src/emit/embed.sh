#!/bin/sh
# embed.sh FOLDER: prints the C source that defines the table of embedded.h.
set -eu
export LC_ALL=C
cd "$1"
echo '#include "emit/embedded.h"'
echo 'const EmbeddedFile embedded_templates[] = {'
find . -type f ! -name local.mk ! -name '.*' ! -name '*~' | sort | while read -r path; do
    echo "{\"${path#./}\", \"\""
    sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' "$path"
    echo '},'
done
echo '{0, 0}};'
