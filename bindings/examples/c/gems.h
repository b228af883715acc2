// Gems: ships race to collect what turns up on a small field. The Rust and C# games are the same.
#pragma once

#include <tickloom.h>

typedef struct Steer {
    float heading;
    uint16_t speed;
} Steer;

typedef struct Collected {
    uint8_t player;
    uint32_t value;
} Collected;

// The game, which points to `rules`.
TickloomGame gems_game(TickloomRules *rules);

// Heads for the oldest gem. Returns false if there is none.
bool gems_bot(const TickloomState *state, uint8_t player, TickloomRng *rng, Steer *steer);
