// Plays Gems with a bot at the helm, referees it, runs its sync test, or verifies a replay.

#define _POSIX_C_SOURCE 200809L

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "gems.h"

static void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static void check(TickloomCode code) {
    if (code != TICKLOOM_OK) {
        fail(tickloom_error_message());
    }
}

// Waits for the next frame, and brings the session up to it.
static TickloomStatus next_frame(TickloomSession *session) {
    const struct timespec frame = {0, 8 * 1000 * 1000};
    nanosleep(&frame, NULL);
    check(tickloom_session_update(session));
    TickloomStatus status = {.struct_size = sizeof status};
    check(tickloom_session_status(session, &status));
    if (status.failure) {
        fail(status.failure);
    }
    return status;
}

static unsigned count_confirmed_events(TickloomSession *session) {
    unsigned confirmed = 0;
    Collected collected;
    TickloomEvent event = {.struct_size = sizeof event};
    for (size_t index = 0;
         tickloom_session_event(session, index, &event, &collected, sizeof collected) == TICKLOOM_OK;
         index++) {
        confirmed += event.stage == TICKLOOM_EVENT_CONFIRMED;
    }
    return confirmed;
}

static void record(TickloomSession *session, FILE *replay) {
    const void *bytes;
    size_t size;
    check(tickloom_session_recorded(session, &bytes, &size));
    if (fwrite(bytes, 1, size, replay) != size) {
        fail("cannot write the replay");
    }
}

static void play(const TickloomGame *game, const char *url, const char *room, float loss_percent,
                 const char *replay_path) {
    FILE *replay = fopen(replay_path, "wb");
    if (!replay) {
        fail("cannot create the replay");
    }
    const TickloomSetup setup = {.struct_size = sizeof setup, .player_count = 3, .seed = 7};
    const TickloomJoin join = {
        .struct_size = sizeof join,
        .room = room,
        .setup = &setup,
        .arithmetic = tickloom_compiler_arithmetic(),
        .record = true,
    };
    TickloomSession *session;
    check(tickloom_session_connect(game, url, &join, &session));
    const TickloomLink link = {sizeof link, 80, 0, loss_percent / 100.0f, 2};
    check(tickloom_session_shape(session, &link));

    TickloomRng rng = tickloom_rng_new(2);
    uint32_t steered_at = 0;
    unsigned collected = 0;
    float loss = 0.0f;
    TickloomStats stats = {.struct_size = sizeof stats};
    TickloomStatus status;
    do {
        status = next_frame(session);
        record(session, replay);
        check(tickloom_session_stats(session, &stats));
        loss = status.is_connected ? stats.loss : loss;
        collected += count_confirmed_events(session);
        Steer steer;
        if (status.phase == TICKLOOM_PHASE_PLAYING && status.tick >= steered_at + 4 &&
            gems_bot(tickloom_session_state(session), status.player, &rng, &steer)) {
            steered_at = status.tick;
            check(tickloom_session_submit(session, &steer, sizeof steer));
        }
    } while (!status.is_settled);

    TickloomResult result = {.struct_size = sizeof result};
    if (tickloom_session_result(session, &result) != TICKLOOM_OK) {
        fail("this player was removed from the match");
    }
    printf("tick=%" PRIu32 " hash=%016" PRIx64 " collected=%u commands=%" PRIu64
           " rollbacks=%" PRIu64 " heals=%" PRIu64 " loss=%.3f\n",
           result.tick, status.final_hash, collected, stats.commands_applied, stats.rollbacks,
           stats.heals, (double)loss);
    check(tickloom_session_close(session));
    check(tickloom_session_destroy(session));
    if (fclose(replay) != 0) {
        fail("cannot write the replay");
    }
}

// Stands by until the relay has a dispute, decides it, and stands by again.
static void referee(const TickloomGame *game, const char *url) {
    const TickloomJoin join = {
        .struct_size = sizeof join,
        .role = TICKLOOM_ROLE_REFEREE,
        .arithmetic = tickloom_compiler_arithmetic(),
    };
    for (;;) {
        TickloomSession *session;
        check(tickloom_session_connect(game, url, &join, &session));
        while (!next_frame(session).is_settled) {
        }
        check(tickloom_session_destroy(session));
    }
}

static void bot(void *user, const TickloomState *state, uint8_t player, TickloomRng *rng,
                TickloomTurn *turn) {
    (void)user;
    Steer steer;
    if (gems_bot(state, player, rng, &steer)) {
        tickloom_turn_submit(turn, &steer, sizeof steer, NULL, 0);
    }
}

static void sync_test(const TickloomGame *game) {
    const TickloomSyncTest test = {.struct_size = sizeof test, .bot = bot};
    TickloomSyncReport report = {.struct_size = sizeof report};
    check(tickloom_sync_test(game, &test, &report));
    printf("tick=%" PRIu32 " hash=%016" PRIx64 " commands=%" PRIu64 "\n", report.tick, report.hash,
           report.commands);
}

static void verify(const TickloomGame *game, const char *path) {
    static char bytes[1 << 20];
    FILE *file = fopen(path, "rb");
    if (!file) {
        fail("cannot open the replay");
    }
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    if (!feof(file)) {
        fail("cannot read the whole replay");
    }
    fclose(file);

    TickloomPlayback *playback;
    size_t hashes;
    TickloomPosition position = {.struct_size = sizeof position};
    check(tickloom_playback_open(game, bytes, size, &playback));
    check(tickloom_playback_verify(playback, &hashes));
    check(tickloom_playback_position(playback, &position));
    printf("tick=%" PRIu32 " hash=%016" PRIx64 " hashes=%zu\n", position.tick,
           tickloom_state_hash(tickloom_playback_state(playback), position.tick), hashes);
    check(tickloom_playback_destroy(playback));
}

int main(int count, char **arguments) {
    TickloomRules rules;
    const TickloomGame game = gems_game(&rules);
    if (count == 6 && strcmp(arguments[1], "play") == 0) {
        play(&game, arguments[2], arguments[3], strtof(arguments[4], NULL), arguments[5]);
    } else if (count == 3 && strcmp(arguments[1], "referee") == 0) {
        referee(&game, arguments[2]);
    } else if (count == 2 && strcmp(arguments[1], "synctest") == 0) {
        sync_test(&game);
    } else if (count == 3 && strcmp(arguments[1], "verify") == 0) {
        verify(&game, arguments[2]);
    } else {
        fail("usage: gems play URL ROOM LOSS_PERCENT REPLAY | referee URL | synctest | verify REPLAY");
    }
    return EXIT_SUCCESS;
}
