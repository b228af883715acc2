# Turns tickloom.h into a C program that prints the numbers which a compiler bakes into its callers:
#
#   constant NAME VALUE
#   field STRUCT NAME OFFSET SIZE
#   struct STRUCT SIZE growable|fixed
BEGIN { print "#include <stdio.h>\n#include <tickloom.h>\nint main(void) {" }
END { print "}" }

/^ *\/\// { next }

/^#define TICKLOOM_[A-Z0-9_]+ / {
    printf "printf(\"constant %s %%lld\\n\", (long long)%s);\n", $2, $2
}

/^typedef struct [A-Za-z]+ \{/ { type = $3; kind = "fixed"; next }

type && /^}/ {
    printf "printf(\"struct %s %%zu %s\\n\", sizeof(%s));\n", type, kind, type
    type = ""
}

# A field starts at this depth. The parameters of a callback, on later lines, are deeper.
type && /^    [^ ]/ {
    field = $0
    sub(/[[;)].*/, "", field)
    sub(/.*[ *]/, "", field)
    if (field == "struct_size") kind = "growable"
    printf "printf(\"field %s %s %%zu %%zu\\n\", offsetof(%s, %s), sizeof(((%s *)0)->%s));\n",
        type, field, type, field, type, field
}
