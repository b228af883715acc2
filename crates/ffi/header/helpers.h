// Initializers for descriptions. A kind is the end of a TICKLOOM_KIND_* name, such as F32.

#define TICKLOOM_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Any field. The four that follow cover the usual cases.
#define TICKLOOM_ANY_FIELD(Struct, member, kind, type, count)                                      \
    {                                                                                              \
        sizeof(TickloomField), kind, #member, type, offsetof(Struct, member),                      \
            sizeof(TICKLOOM_MEMBER(Struct, member)), count                                         \
    }
#define TICKLOOM_FIELD(Struct, member, KIND)                                                       \
    TICKLOOM_ANY_FIELD(Struct, member, TICKLOOM_KIND_##KIND, NULL, 0)
#define TICKLOOM_STRUCT_FIELD(Struct, member, type)                                                \
    TICKLOOM_ANY_FIELD(Struct, member, TICKLOOM_KIND_STRUCT, type, 0)
#define TICKLOOM_ARRAY_FIELD(Struct, member, KIND)                                                 \
    TICKLOOM_ANY_FIELD(Struct, member, TICKLOOM_KIND_##KIND, NULL,                                 \
                       TICKLOOM_COUNT(TICKLOOM_MEMBER(Struct, member)))
#define TICKLOOM_STRUCT_ARRAY_FIELD(Struct, member, type)                                          \
    TICKLOOM_ANY_FIELD(Struct, member, TICKLOOM_KIND_STRUCT, type,                                 \
                       TICKLOOM_COUNT(TICKLOOM_MEMBER(Struct, member)))

// A struct, from an array of its fields.
#define TICKLOOM_TYPE(Struct, fields)                                                              \
    { sizeof(TickloomType), #Struct, sizeof(Struct), fields, TICKLOOM_COUNT(fields) }

// A part of a state: one value, or a growable array. `type` is NULL unless the kind is STRUCT.
#define TICKLOOM_VALUE(name, KIND, type)                                                           \
    { sizeof(TickloomPart), TICKLOOM_KIND_##KIND, name, type, false }
#define TICKLOOM_ARRAY(name, KIND, type)                                                           \
    { sizeof(TickloomPart), TICKLOOM_KIND_##KIND, name, type, true }

#ifdef __cplusplus
#define TICKLOOM_MEMBER(Struct, member) (static_cast<Struct *>(nullptr)->member)
#else
#define TICKLOOM_MEMBER(Struct, member) (((Struct *)0)->member)
#endif

// How the calling file's compiler and flags depart from IEEE 754, for TickloomJoin's `arithmetic`.
// Call it from a file that is built as the simulation is. It is 0 for arithmetic that is Rust's.
static inline uint64_t tickloom_compiler_arithmetic(void) {
    // Volatile, so that the compiler cannot work out the answers by rules of its own.
    static const volatile float inputs[] = {1.000244140625f, 1.00048828125f, 16777216.0f, 1, 5};
    const float root = inputs[0], square = inputs[1], large = inputs[2], one = inputs[3];
    const float five = inputs[4];
    volatile float fused = root * root - square;
    volatile float wider_or_reordered = (large + one) - large;
    volatile float by_reciprocal = five / 3.0f;

    uint64_t departures = 0;
    departures |= fused > 0.0f ? 1u : 0u;
    departures |= wider_or_reordered > 0.0f ? 2u : 0u;
    departures |= by_reciprocal > 1.66666662693023681640625f ? 4u : 0u;
#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
    departures |= 8u;
#endif
    return departures;
}
