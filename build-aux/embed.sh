#!/bin/sh
# Prints the C source that compiles files into the binary: embed.sh ROOT FILE...
set -eu
root=$1
shift

# One line a file, "name path", in the name order that base/embed.c searches by.
files=$(for path; do echo "${path#core/} $path"; done | LC_ALL=C sort)

echo '#include "base/embed.h"'
echo "$files" | awk -v root="$root" 'NF {
    printf "__asm__(\".pushsection .rodata\\n tn_file_%d: .incbin \\\"%s/%s\\\"\\n\"\n", NR, root, $2
    printf "        \"tn_file_%d_end: .byte 0\\n .popsection\");\n", NR
    printf "extern const char tn_file_%d[], tn_file_%d_end[];\n", NR, NR
    rows = rows sprintf("    {\"%s\", tn_file_%d, tn_file_%d_end},\n", $1, NR, NR)
}
END { printf "const struct tn_embedded tn_embedded_files[] = {\n%s    {0},\n};\n", rows }'
