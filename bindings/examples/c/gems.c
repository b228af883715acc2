// The rules of Gems. This file is both C and C++.

#include "gems.h"

static const float FIELD = 100.0f;
static const float REACH = 6.0f;
enum { MAX_SPEED = 200, MAX_GEMS = 12 };

typedef struct Point {
    float x, y;
} Point;

typedef struct Ship {
    bool is_crewed;
    Point position;
    float heading;
    uint16_t speed;
    uint32_t score;
} Ship;

typedef struct Gem {
    Point position;
    uint8_t value;
} Gem;

static const TickloomField point_fields[] = {
    TICKLOOM_FIELD(Point, x, F32),
    TICKLOOM_FIELD(Point, y, F32),
};
static const TickloomType point_type = TICKLOOM_TYPE(Point, point_fields);

static const TickloomField ship_fields[] = {
    TICKLOOM_FIELD(Ship, is_crewed, BOOL),
    TICKLOOM_STRUCT_FIELD(Ship, position, &point_type),
    TICKLOOM_FIELD(Ship, heading, F32),
    TICKLOOM_FIELD(Ship, speed, U16),
    TICKLOOM_FIELD(Ship, score, U32),
};
static const TickloomType ship_type = TICKLOOM_TYPE(Ship, ship_fields);

static const TickloomField gem_fields[] = {
    TICKLOOM_STRUCT_FIELD(Gem, position, &point_type),
    TICKLOOM_FIELD(Gem, value, U8),
};
static const TickloomType gem_type = TICKLOOM_TYPE(Gem, gem_fields);

enum { RNG, SHIPS, GEMS };
static const TickloomPart parts[] = {
    TICKLOOM_VALUE("rng", RNG, NULL),
    TICKLOOM_ARRAY("ships", STRUCT, &ship_type),
    TICKLOOM_ARRAY("gems", STRUCT, &gem_type),
};

static const TickloomField steer_fields[] = {
    TICKLOOM_FIELD(Steer, heading, F32),
    TICKLOOM_FIELD(Steer, speed, U16),
};
static const TickloomType steer_type = TICKLOOM_TYPE(Steer, steer_fields);

static const TickloomField collected_fields[] = {
    TICKLOOM_FIELD(Collected, player, U8),
    TICKLOOM_FIELD(Collected, value, U32),
};
static const TickloomType collected_type = TICKLOOM_TYPE(Collected, collected_fields);

// The draws are statements of their own, since C leaves the order within an expression open.
static Point anywhere(TickloomRng *rng) {
    Point point;
    point.x = tickloom_rng_f32(rng) * FIELD;
    point.y = tickloom_rng_f32(rng) * FIELD;
    return point;
}

static float on_field(float coordinate) {
    return tickloom_minf(tickloom_maxf(coordinate, 0.0f), FIELD);
}

static bool is_near(Point ship, Point gem) {
    const float x = gem.x - ship.x, y = gem.y - ship.y;
    return x * x + y * y < REACH * REACH;
}

static void start(void *user, TickloomState *state, const TickloomSetup *setup) {
    (void)user;
    TickloomRng *rng = (TickloomRng *)tickloom_state_write(state, RNG, sizeof *rng, NULL);
    *rng = tickloom_rng_new(setup->seed);
    for (uint32_t player = 0; player < setup->player_count; player++) {
        Ship *ship = (Ship *)tickloom_state_push(state, SHIPS, sizeof *ship);
        ship->position = anywhere(rng);
    }
}

static void obey(Ship *ships, const TickloomStep *step) {
    TickloomPresenceCursor change = {.struct_size = sizeof change};
    while (tickloom_step_next_presence(step, &change) == TICKLOOM_OK) {
        ships[change.player].is_crewed = change.presence == TICKLOOM_PRESENCE_JOINED ||
                                         change.presence == TICKLOOM_PRESENCE_BACK;
    }
    Steer steer;
    TickloomCommandCursor command = {.struct_size = sizeof command};
    while (tickloom_step_next_command(step, &command, &steer, sizeof steer) == TICKLOOM_OK) {
        // Commands come from other machines: one that makes no sense, or is NaN, does nothing.
        if (steer.heading >= -4.0f && steer.heading <= 4.0f && steer.speed <= MAX_SPEED) {
            ships[command.player].heading = steer.heading;
            ships[command.player].speed = steer.speed;
        }
    }
}

static void scatter(TickloomState *state) {
    size_t count;
    tickloom_state_read(state, GEMS, sizeof(Gem), &count);
    if (count < MAX_GEMS) {
        TickloomRng *rng = (TickloomRng *)tickloom_state_write(state, RNG, sizeof *rng, NULL);
        Gem *gem = (Gem *)tickloom_state_push(state, GEMS, sizeof *gem);
        gem->position = anywhere(rng);
        gem->value = (uint8_t)(1 + tickloom_rng_below(rng, 5));
    }
}

static void sail(TickloomState *state, const TickloomStep *step, uint8_t player, Ship *ship) {
    const float distance = (float)ship->speed * step->dt;
    ship->position.x = on_field(ship->position.x + tickloom_cosf(ship->heading) * distance);
    ship->position.y = on_field(ship->position.y + tickloom_sinf(ship->heading) * distance);

    size_t count;
    const Gem *gems = (const Gem *)tickloom_state_read(state, GEMS, sizeof *gems, &count);
    for (size_t index = 0; index < count; index++) {
        if (is_near(ship->position, gems[index].position)) {
            const Collected collected = {player, gems[index].value};
            ship->score += collected.value;
            tickloom_state_remove(state, GEMS, index);
            tickloom_step_emit(step, &collected, sizeof collected);
            return;
        }
    }
}

static void finish(const TickloomStep *step, const Ship *ships, size_t count) {
    uint8_t ranks[TICKLOOM_MAX_SEATS] = {0};
    for (size_t player = 0; player < count; player++) {
        ranks[player] = 1;
        for (size_t other = 0; other < count; other++) {
            if (ships[other].score > ships[player].score) {
                ranks[player]++;
            }
        }
    }
    tickloom_step_finish(step, ranks, count, NULL, 0);
}

static void advance(void *user, TickloomState *state, const TickloomStep *step) {
    (void)user;
    size_t count;
    Ship *ships = (Ship *)tickloom_state_write(state, SHIPS, sizeof *ships, &count);
    obey(ships, step);
    if (step->tick % 5 == 0) {
        scatter(state);
    }
    for (size_t player = 0; player < count; player++) {
        if (ships[player].is_crewed) {
            sail(state, step, (uint8_t)player, &ships[player]);
        }
    }
    if (step->tick == step->last_tick) {
        finish(step, ships, count);
    }
}

TickloomGame gems_game(TickloomRules *rules) {
    rules->struct_size = sizeof *rules;
    tickloom_rules_default(rules);
    rules->last_tick = 180;
    const TickloomGame game = {
        .struct_size = sizeof game,
        .name = "gems",
        .version = 1,
        .rules = rules,
        .parts = parts,
        .part_count = TICKLOOM_COUNT(parts),
        .command = &steer_type,
        .event = &collected_type,
        .start = start,
        .step = advance,
    };
    return game;
}

bool gems_bot(const TickloomState *state, uint8_t player, TickloomRng *rng, Steer *steer) {
    size_t count;
    const Gem *gems = (const Gem *)tickloom_state_read(state, GEMS, sizeof *gems, &count);
    if (count == 0) {
        return false;
    }
    const Ship *ships = (const Ship *)tickloom_state_read(state, SHIPS, sizeof *ships, NULL);
    const Point from = ships[player].position, to = gems[0].position;
    steer->heading = tickloom_atan2f(to.y - from.y, to.x - from.x);
    steer->speed = (uint16_t)(60 + tickloom_rng_below(rng, 120));
    return true;
}
