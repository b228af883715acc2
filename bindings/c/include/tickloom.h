// Tickloom's C interface. It is generated from crates/ffi; docs/bindings.md is the manual.
//
// - A function returns a TickloomCode, or says what it returns on an error. Either way,
//   tickloom_error_message() tells what went wrong.
// - Set `struct_size` in every struct that has one, also in those that the library fills.
// - Strings are UTF-8. A pointer with a size beside it may be null if the size is 0.
// - A handle may move between threads, but serves one at a time.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// An event of up to this size takes no allocation.
#define TICKLOOM_EVENT_BYTES 128

// The size of the largest event.
#define TICKLOOM_MAX_EVENT_BYTES 65536

// The size of the largest datagram.
#define TICKLOOM_DATAGRAM_BYTES 1100

// An input delay that follows the link.
#define TICKLOOM_INPUT_DELAY_AUTO 4294967295

// The size of the key to a session's seats.
#define TICKLOOM_SECRET_BYTES 16

// It may not move to another seat.
#define TICKLOOM_LOCK_SEAT 1

// It may not change a team.
#define TICKLOOM_LOCK_TEAM 2

// It may not change a loadout.
#define TICKLOOM_LOCK_LOADOUT 4

// It may not change the options.
#define TICKLOOM_LOCK_OPTIONS 8

// It may not change a seat's kind.
#define TICKLOOM_LOCK_KIND 16

// It may not remove a player, or pass the room on.
#define TICKLOOM_LOCK_PLAYERS 32

// How many frames a session can keep, and how many recordings.
#define TICKLOOM_TRAINING_SLOTS 16

// The most seats in a match.
#define TICKLOOM_MAX_SEATS 64

// Stands where a seat's number is absent.
#define TICKLOOM_NO_PLAYER 255

// Plays a recorded match again: forward, backward, and against its stored hashes.
typedef struct TickloomPlayback TickloomPlayback;

// One machine's part in a match, as a player, a spectator or a referee.
//
// A frame is `tickloom_session_submit`, `tickloom_session_update`, and drawing
// `tickloom_session_state`. Pointers that a session hands out are valid until its next update,
// unless their function says otherwise.
typedef struct TickloomSession TickloomSession;

// All that changes during a match. The engine saves, restores, hashes and sends it.
typedef struct TickloomState TickloomState;

// A bot's chance to give one command. It is valid until the bot returns.
typedef struct TickloomTurn TickloomTurn;

// How a call went: `TICKLOOM_OK`, `TICKLOOM_NONE` or one of `TICKLOOM_ERROR_*`.
typedef uint32_t TickloomCode;

// Who may take a seat, and when: one of `TICKLOOM_SEAT_*`.
typedef uint32_t TickloomSeatKind;

// One place in a match. This struct will never grow.
typedef struct TickloomSeat {
    // Who may take it.
    TickloomSeatKind kind;
    // Its team.
    uint8_t team;
    // The game's own data for this seat, such as a faction.
    const void *loadout;
    // At most 1 KiB.
    size_t loadout_size;
} TickloomSeat;

// What a match starts from. It is the same on every machine, and changes only in a lobby.
typedef struct TickloomSetup {
    // `sizeof(TickloomSetup)`.
    uint32_t struct_size;
    // The number of seats, whether or not anyone is in them.
    uint32_t player_count;
    // The seed for the game's random numbers.
    uint64_t seed;
    // One for each seat. Give null for required seats, each on a team of its own.
    const struct TickloomSeat *seats;
    // The game's own options, such as a map and a mode.
    const void *options;
    // At most 16 KiB.
    size_t options_size;
} TickloomSetup;

// One tick's inputs, and the place for what it has to say. It is valid until `step` returns.
typedef struct TickloomStep {
    // How much of this struct the library has filled.
    uint32_t struct_size;
    // The tick that this step produces. The first is 1.
    uint32_t tick;
    // The tick on which the match runs out of time, or 0. Finishing on it names a winner on points.
    uint32_t last_tick;
    // The length of this tick in whole milliseconds, which add up without drift: 33, 33, 34.
    uint32_t dt_ms;
    // The length of a tick in seconds.
    float dt;
    // What the match started from.
    const struct TickloomSetup *setup;
    // The library's own.
    void *context;
} TickloomStep;

// A change in who holds a seat: one of `TICKLOOM_PRESENCE_*`.
typedef uint32_t TickloomPresence;

// A cursor over a tick's comings and goings. Set `struct_size` and leave the rest zero.
typedef struct TickloomPresenceCursor {
    // `sizeof(TickloomPresenceCursor)`.
    uint32_t struct_size;
    // How far the cursor has come.
    uint32_t position;
    // What happened.
    TickloomPresence presence;
    // To whom.
    uint8_t player;
} TickloomPresenceCursor;

// Names a thing by its cause, so that an order for it reaches that thing or nothing. Equal names
// have equal fields. Described as three `U32`s, it hashes as Rust's `Name` does. This struct will
// never grow.
typedef struct TickloomName {
    // The upper half of what stands for its maker.
    uint32_t family_high;
    // The lower half.
    uint32_t family_low;
    // Which of that maker's children it is.
    uint32_t serial;
} TickloomName;

// A cursor over a tick's commands. Set `struct_size` and leave the rest zero.
typedef struct TickloomCommandCursor {
    // `sizeof(TickloomCommandCursor)`.
    uint32_t struct_size;
    // How far the cursor has come.
    uint32_t position;
    // Who gave the command.
    uint8_t player;
    // The bytes that follow the command's struct.
    const void *tail;
    // How many there are.
    size_t tail_size;
    // The name for what a player's command makes. No other command has it, and it stays the same if
    // the command comes late.
    struct TickloomName name;
} TickloomCommandCursor;

// One place at which two states differ. Its strings are valid until the thread's next error.
typedef struct TickloomDifference {
    // `sizeof(TickloomDifference)`.
    uint32_t struct_size;
    // Where, like `ships[2].position.x`.
    const char *path;
    // The value in the first state, or in a sync test's straight run.
    const char *left;
    // The value in the other.
    const char *right;
} TickloomDifference;

// A Q32.32 number, as a count of 2^-32. Its functions saturate, and truncate toward zero.
typedef int64_t TickloomFixed;

// A seeded generator that gives the same numbers as Rust's `Rng`. This struct will never grow.
//
// A draw with a null generator or an empty range is an error, and returns 0.
typedef struct TickloomRng {
    // How far it has come.
    uint64_t position;
    // Which sequence it follows.
    uint64_t stream;
} TickloomRng;

// Who may change a match's speed: one of `TICKLOOM_SPEED_BY_*`.
typedef uint32_t TickloomSpeedControl;

// How a room runs its match. Start from `tickloom_rules_default` and change what you need.
typedef struct TickloomRules {
    // `sizeof(TickloomRules)`.
    uint32_t struct_size;
    // The tick on which the match ends, unless the game ends it before, or 0 for no limit.
    uint32_t last_tick;
    // Clients vote on the hash of every tick that is a multiple of this.
    uint32_t hash_interval;
    // How late a command may arrive and still run on the tick it asked for.
    uint32_t grace_ms;
    // In lockstep, how long after it is given a command takes effect.
    uint32_t turn_ms;
    // How long the seat of a player who is away is held.
    uint32_t seat_hold_ms;
    // How long each seat may hold the others up, by pauses and lockstep waits together.
    uint32_t allowance_ms;
    // How far behind the players the relay keeps spectators.
    uint32_t spectator_delay_ms;
    // How often a player with nothing to say sends a packet.
    uint32_t promise_interval_ms;
    // How often the relay announces a seal when it has nothing else to send.
    uint32_t seal_interval_ms;
    // How many extra packets a command may cause before its round trip times out.
    uint8_t repeats;
    // Whether clients run final ticks only, instead of predicting.
    bool lockstep;
    // Whether a referee checks every vote, and not only those with no majority.
    bool always_referee;
    // Whether the last team with a seat wins by forfeit.
    bool forfeit;
    // How long the start waits for all players to load. With 0 it waits only in a room with a lobby
    // and for those who ask, for up to a minute.
    uint32_t load_time_ms;
    // How long the room lives on after the match, for chat and a rematch. 0 allows no rematch.
    uint32_t rematch_time_ms;
    // How many ticks a player may run past the others' commands before everyone holds, or 0 for no
    // such cap.
    uint32_t max_prediction;
    // Who may change the speed.
    TickloomSpeedControl speed_control;
    // Whether players can change the setup before the start, which waits until all are ready.
    bool lobby;
    // Whether a player whose state keeps differing heals for ever, and is not evicted.
    bool never_evict;
    // Whether a lockstep match slows down for a weak machine.
    bool adaptive_speed;
    // Whether a backend can put commands into the log.
    bool server_commands;
    // Whether replays hold the players' names.
    bool record_names;
    // Whether replays hold the chat that everyone hears.
    bool record_chat;
    // Whether all players have the same input delay.
    bool shared_delay;
} TickloomRules;

// What a field holds: one of `TICKLOOM_KIND_*`.
typedef uint32_t TickloomKind;

// One field of a struct. `TICKLOOM_FIELD` and its kin fill it in.
typedef struct TickloomField {
    // `sizeof(TickloomField)`.
    uint32_t struct_size;
    // What the field, or each item of it, holds.
    TickloomKind kind;
    // The name in diffs.
    const char *name;
    // The struct, for `TICKLOOM_KIND_STRUCT`.
    const struct TickloomType *type;
    // Where in its struct the field begins.
    size_t offset;
    // The size of the whole field.
    size_t size;
    // The length of a fixed array, or 0 for a single value.
    size_t count;
} TickloomField;

// A flat struct: no pointers and no unions. `TICKLOOM_TYPE` fills it in.
typedef struct TickloomType {
    // `sizeof(TickloomType)`.
    uint32_t struct_size;
    // The name in diffs and errors.
    const char *name;
    // The size of the struct, of at most 16 MiB. Its alignment is at most 16.
    size_t size;
    // Every field, in the order in which they are hashed and sent.
    const struct TickloomField *fields;
    // How many there are.
    size_t field_count;
} TickloomType;

// One part of a game's state. `TICKLOOM_VALUE` and `TICKLOOM_ARRAY` fill it in.
//
// The parts hash as a Rust struct does whose fields they are, with each array as a `Vec`.
typedef struct TickloomPart {
    // `sizeof(TickloomPart)`.
    uint32_t struct_size;
    // What the part, or each item of it, holds.
    TickloomKind kind;
    // The name in diffs.
    const char *name;
    // The struct, for `TICKLOOM_KIND_STRUCT`.
    const struct TickloomType *type;
    // Whether it is an array, which starts empty. Otherwise it is one value, which starts as zeros.
    bool is_array;
} TickloomPart;

// What a game is written in: one of `TICKLOOM_LANGUAGE_*`.
typedef uint64_t TickloomLanguage;

// The rules of a game. Functions that take one copy what they need, apart from `user`.
//
// The callbacks run only inside calls to this library, on the caller's thread. They may read their
// arguments and constants, and nothing else: `step` runs again whenever a prediction was wrong.
// If any call that a callback makes fails, so does the callback. No exception or `longjmp` may
// leave one; call `tickloom_fail` instead.
typedef struct TickloomGame {
    // `sizeof(TickloomGame)`.
    uint32_t struct_size;
    // The game's name.
    const char *name;
    // Raise it whenever a change to the game gives another state for the same commands.
    uint32_t version;
    // The ticks in a second, up to 240, or 0 for 30.
    uint32_t tick_rate;
    // A hash of the data that the simulation reads, such as maps, or 0 for none.
    uint64_t content;
    // The rules of this game's rooms, or null for the defaults.
    const struct TickloomRules *rules;
    // The parts of the state.
    const struct TickloomPart *parts;
    // How many there are.
    size_t part_count;
    // The struct that a command begins with, or null if commands are only a tail of bytes. It
    // travels as postcard encodes a Rust struct with the same fields.
    const struct TickloomType *command;
    // The struct of an event, of at most `TICKLOOM_MAX_EVENT_BYTES`, or null for none.
    const struct TickloomType *event;
    // Passed to every callback.
    void *user;
    // Refuses, with `tickloom_fail`, a setup that the game cannot play. It may be null.
    void (*accept)(void *user, const struct TickloomSetup *setup);
    // Makes the state at tick 0 out of one that is all zeros and empty arrays.
    void (*start)(void *user, struct TickloomState *state, const struct TickloomSetup *setup);
    // Advances the state by one tick. A command that makes no sense must do nothing.
    void (*step)(void *user, struct TickloomState *state, const struct TickloomStep *step);
    // Chooses the words in which a sync test gives its likely cause.
    TickloomLanguage language;
} TickloomGame;

// Where a playback stands.
typedef struct TickloomPosition {
    // `sizeof(TickloomPosition)`.
    uint32_t struct_size;
    // The tick of the state.
    uint32_t tick;
    // The first tick that the replay can show.
    uint32_t first_tick;
    // The last tick that the replay can show.
    uint32_t last_tick;
} TickloomPosition;

// Why a match ended: one of `TICKLOOM_ENDING_*`.
typedef uint32_t TickloomEnding;

// The relay's last word on a match.
typedef struct TickloomResult {
    // `sizeof(TickloomResult)`.
    uint32_t struct_size;
    // The tick of the final state.
    uint32_t tick;
    // Why the match ended.
    TickloomEnding ending;
    // Whether there are ranks. An abandoned or disputed match has none.
    bool has_outcome;
    // The rank of each of `TICKLOOM_MAX_SEATS` seats. 1 is the best.
    uint8_t ranks[64];
    // The seats whose players were evicted, and so rank last. Bit N is seat N.
    uint64_t evicted;
    // The bytes that the game gave to `tickloom_step_finish`.
    const void *data;
    // How many there are.
    size_t data_size;
    // The seats that the game declared defeated.
    uint64_t defeated;
} TickloomResult;

// What a session does in its match: one of `TICKLOOM_ROLE_*`.
typedef uint32_t TickloomRole;

// Which match to join, as what, and with which settings. Zero gives the default for each field.
typedef struct TickloomJoin {
    // `sizeof(TickloomJoin)`.
    uint32_t struct_size;
    // What to join as.
    TickloomRole role;
    // The room's name.
    const char *room;
    // In a quick match, meets only those who name the same pool.
    const char *pool;
    // A join token, or a referee's credential.
    const char *token;
    // Names this build in desync reports.
    const char *build;
    // Creates the room from this if it does not exist.
    const struct TickloomSetup *setup;
    // Gives a room that is created other rules than the game's.
    const struct TickloomRules *rules;
    // Has a room that is created go on from the file that `tickloom_session_save` gave.
    const void *saved_state;
    // Its size.
    size_t saved_state_size;
    // `TICKLOOM_SECRET_BYTES` bytes: those of an earlier session to take its seats back, or random
    // ones. `tickloom_session_connect` draws them itself if this is null.
    const uint8_t *secret;
    // Mixed into the fingerprint, which must be equal for all in a room. Give it
    // `tickloom_compiler_arithmetic()`, and a hash of any other arithmetic that the game relies on.
    uint64_t arithmetic;
    // How many ticks a player's own commands wait, or `TICKLOOM_INPUT_DELAY_AUTO`.
    uint32_t input_delay;
    // An update starts no further step once it has worked this long. The default is 12 ms.
    uint32_t time_budget_us;
    // The most steps in one update. It is the only bound on `tickloom_session_update_at`.
    uint32_t step_budget;
    // Snapshots only every so many ticks, up to 20.
    uint32_t snapshot_interval;
    // Thins old snapshots out past this many bytes. The default is 128 MiB.
    size_t snapshot_memory;
    // How many seats a player takes. The default is 1.
    uint8_t seats;
    // Delivers events only once they are confirmed.
    bool confirmed_events_only;
    // Produces a replay file as the match goes: see `tickloom_session_recorded`.
    bool record;
    // Runs the sync test on every sealed tick, and reports its first fault as a notice.
    bool sync_test;
    // The seats to ask for, where bit N is seat N. By default it takes the lowest that are free.
    uint64_t wanted_seats;
    // The name that the others see, of at most 64 bytes.
    const char *name;
    // In a quick match, keeps those who give this code on one team.
    const char *party;
    // A loadout to bring for this session's seats, or null for none. It needs a room with a lobby.
    const void *loadout;
    // Its size.
    size_t loadout_size;
    // Fails once no relay has answered for this long. The default is about 8 minutes.
    uint32_t give_up_after_ms;
    // How many seats the party has.
    uint8_t party_size;
    // Stays in the lobby until `tickloom_session_set_ready`, and gives a new room a lobby.
    bool lobby;
    // Has the start wait until `tickloom_session_set_loaded` says 100.
    bool loading;
    // Never creates the room. If its match is over, the refusal is "room closed".
    bool existing_only;
    // Runs exactly one tick in each update, where updates come at about the tick rate.
    bool one_tick_per_frame;
} TickloomJoin;

// What a hosted session needs done: one of `TICKLOOM_ACTION_*`.
typedef uint32_t TickloomActionKind;

// One thing for a caller to do. Its pointers are valid until the next call on the session.
typedef struct TickloomAction {
    // `sizeof(TickloomAction)`.
    uint32_t struct_size;
    // What to do.
    TickloomActionKind kind;
    // The relay that the session was sent on to, or null for the first one.
    const char *url;
    // The datagram to send.
    const void *datagram;
    // At most `TICKLOOM_DATAGRAM_BYTES`.
    size_t datagram_size;
} TickloomAction;

// One machine in the room.
typedef struct TickloomParticipant {
    // `sizeof(TickloomParticipant)`.
    uint32_t struct_size;
    // Its round trip to the relay, or 0 until that is known.
    uint32_t round_trip_us;
    // Its seats. Bit N is seat N.
    uint64_t seats;
    // Its name, valid until the next participant is read. A stranger chose it: show it as text.
    const char *name;
    // How much of the match it has loaded, in percent.
    uint32_t loaded;
    // Whether the relay has heard it lately.
    bool is_connected;
    // Whether it has left for good.
    bool has_left;
    // Whether it owns the room.
    bool is_owner;
    // Whether it has agreed to the lobby's present terms.
    bool is_ready;
    // Whether it has asked for a rematch.
    bool wants_rematch;
} TickloomParticipant;

// What a change to a lobby does: one of `TICKLOOM_CHANGE_*`.
typedef uint32_t TickloomChangeKind;

// A change to a lobby. Its kind says which fields count.
typedef struct TickloomLobbyChange {
    // `sizeof(TickloomLobbyChange)`.
    uint32_t struct_size;
    // What it does.
    TickloomChangeKind kind;
    // The seat that it is about.
    uint8_t seat;
    // Another seat, a team or a seat's kind.
    uint8_t value;
    // A loadout, or the options.
    const void *data;
    // Its size.
    size_t data_size;
} TickloomLobbyChange;

// How sure an event is: one of `TICKLOOM_EVENT_*`. Each comes once as predicted, and then once as
// confirmed or as cancelled.
typedef uint32_t TickloomEventStage;

// News about something that a step emitted.
typedef struct TickloomEvent {
    // `sizeof(TickloomEvent)`.
    uint32_t struct_size;
    // How sure it is.
    TickloomEventStage stage;
    // The same for an event's prediction and for its confirmation or cancellation.
    uint64_t id;
    // The tick on which it happened.
    uint32_t tick;
} TickloomEvent;

// What a notice is about: one of `TICKLOOM_NOTICE_*`. Ignore one that you do not know.
typedef uint32_t TickloomNoticeKind;

// Something that happened outside the simulation. Its kind says which fields are set.
typedef struct TickloomNotice {
    // `sizeof(TickloomNotice)`.
    uint32_t struct_size;
    // What it is about.
    TickloomNoticeKind kind;
    // When.
    uint32_t tick;
    // How a player comes or goes.
    TickloomPresence presence;
    // By how many ticks the simulation is behind.
    uint32_t behind;
    // Who, or `TICKLOOM_NO_PLAYER`.
    uint8_t player;
    // Whether only the sender's team got a message.
    bool team_only;
    // Bytes with no NUL at their end, valid until the next call on the session.
    const void *text;
    // How many there are.
    size_t text_size;
    // A spectator's name, or null. It is valid for as long as `text`.
    const char *name;
    // The new speed, in percent.
    uint32_t speed;
    // The input delay that would make up for a slow link, in ticks.
    uint32_t needed_delay;
} TickloomNotice;

// A bad link, to test with. It applies to each direction.
typedef struct TickloomLink {
    // `sizeof(TickloomLink)`.
    uint32_t struct_size;
    // What it adds to the round trip.
    uint32_t round_trip_ms;
    // How much the delay varies.
    uint32_t jitter_ms;
    // The share of datagrams that it loses, from 0 to 1.
    float loss;
    // Picks which.
    uint64_t seed;
} TickloomLink;

// Figures for an overlay. Counts run from the session's creation.
typedef struct TickloomStats {
    // `sizeof(TickloomStats)`.
    uint32_t struct_size;
    // The smoothed round trip to the relay.
    uint32_t round_trip_us;
    // The share of the relay's recent packets that were lost.
    float loss;
    // How many ticks the drawn state is past the last seal.
    uint32_t lead;
    // The input delay in force, in ticks.
    uint32_t input_delay;
    // Ticks that were run for the first time.
    uint64_t ticks;
    // Calls of the game's `step`.
    uint64_t steps;
    // Corrections that restored a snapshot.
    uint64_t rollbacks;
    // Ticks that were run again.
    uint64_t ticks_resimulated;
    // How many ticks the latest rollback went back.
    uint32_t rollback_depth;
    // How many ticks the deepest rollback went back.
    uint32_t max_rollback_depth;
    // The time spent waiting, in ticks.
    uint64_t ticks_stalled;
    // Commands that were submitted.
    uint64_t commands_sent;
    // Those of them that were read back from the log.
    uint64_t commands_applied;
    // Those of them that run on another tick than they first asked for.
    uint64_t commands_moved;
    // Desyncs that were mended.
    uint64_t heals;
    // Connections that were made.
    uint64_t connections;
    // Datagram bytes sent, without the transport's headers.
    uint64_t bytes_up;
    // Datagram bytes received, without the transport's headers.
    uint64_t bytes_down;
    // Datagrams sent.
    uint64_t packets_up;
    // Datagrams received.
    uint64_t packets_down;
    // Datagrams that were dropped as malformed.
    uint64_t malformed;
    // Whether the relay's packets have stopped coming, if only for a moment.
    bool has_hiccup;
} TickloomStats;

// How the way to one other player stands.
typedef struct TickloomPeer {
    // `sizeof(TickloomPeer)`.
    uint32_t struct_size;
    // The round trip to it, on the faster way.
    uint32_t round_trip_us;
    // Its seats. Bit N is seat N.
    uint64_t seats;
    // How much the round trip changes from one packet to the next.
    uint32_t jitter_us;
    // The frame advantage: by how many ticks this session runs ahead of it.
    float advantage;
    // Whether the faster way is a direct link.
    bool is_direct;
    // Whether its packets have stopped reaching the relay, if only for a moment.
    bool has_hiccup;
} TickloomPeer;

// Where a session stands: one of `TICKLOOM_PHASE_*`. Commands can be given in all but the last three.
typedef uint32_t TickloomPhase;

// Where a session stands, as of its last update. In a set of seats, bit N is seat N.
typedef struct TickloomStatus {
    // `sizeof(TickloomStatus)`.
    uint32_t struct_size;
    // The phase.
    TickloomPhase phase;
    // The tick of the state. It never goes back.
    uint32_t tick;
    // The last tick that no correction can change any more.
    uint32_t confirmed_tick;
    // How far the match's clock is on its way to the next tick, from 0 to 1.
    float fraction;
    // While catching up, by how many ticks it is behind.
    uint32_t behind;
    // The session's seats.
    uint64_t players;
    // The seats that a lobby, or a lockstep match, waits for.
    uint64_t waiting_for;
    // Once the match has ended, the hash of this session's own final state.
    uint64_t final_hash;
    // The room's name once it is known, or null.
    const char *room;
    // Why the session has failed, or null.
    const char *failure;
    // If that is because the relay refused it, the reason's name, such as "token expired", or null.
    // Unlike the words of `failure`, these never change.
    const char *refusal;
    // How it has lost its seats, or 0.
    TickloomPresence removal;
    // The key to its seats, of `TICKLOOM_SECRET_BYTES`. Store it with the room to take them back
    // after a restart.
    uint8_t secret[16];
    // Its first seat, or `TICKLOOM_NO_PLAYER`.
    uint8_t player;
    // Who has paused the match, or `TICKLOOM_NO_PLAYER`.
    uint8_t paused_by;
    // Whether the relay has been heard lately. The session reconnects by itself.
    bool is_connected;
    // Whether the phase will never change again, unless there is a rematch.
    bool is_over;
    // Whether it has also said and heard its last word, and can be destroyed with nothing lost.
    bool is_settled;
    // The seats of the other players who have gone silent.
    uint64_t away;
    // Why the game refuses the lobby's present setup, or null. Nobody is ready until it is mended.
    const char *setup_problem;
    // The longest that the room will still hold any seat of `away`.
    uint32_t seat_hold_left_ms;
    // How many rematches have led to this match.
    uint32_t round;
    // How fast the match's clock runs, in percent of real time.
    uint32_t speed;
    // What this session may not change in the lobby: a sum of `TICKLOOM_LOCK_*`.
    uint32_t locks;
    // In the lobby's phase, whether everyone is there and the start waits for someone who loads.
    bool waits_for_loading;
    // Whether the setup is final, and this session is to load it and `tickloom_session_set_loaded`.
    bool is_loading;
    // Whether `tickloom_session_rematch` can still lead to one.
    bool can_rematch;
} TickloomStatus;

// What a sync test plays. It needs a `bot` or a `replay`; zero gives the default for the rest.
typedef struct TickloomSyncTest {
    // `sizeof(TickloomSyncTest)`.
    uint32_t struct_size;
    // The length of the match. The default is 30 seconds.
    uint32_t ticks;
    // The deepest rollback. The default is 8 ticks.
    uint32_t max_rollback;
    // How often each bot is asked, on average. The default is 10 times a second.
    float commands_per_second;
    // The seats, the options and the seed. The default is two players and seed 1.
    const struct TickloomSetup *setup;
    // Plays every seat, through `tickloom_turn_submit`. It gets the game's `user`.
    void (*bot)(void *user,
                const struct TickloomState *state,
                uint8_t player,
                struct TickloomRng *rng,
                struct TickloomTurn *turn);
    // A replay file whose setup and commands are played instead, such as one that desynced.
    const void *replay;
    // Its size.
    size_t replay_size;
} TickloomSyncTest;

// What a sync test has covered. After a fault, only `tick` is set.
typedef struct TickloomSyncReport {
    // `sizeof(TickloomSyncReport)`.
    uint32_t struct_size;
    // The last tick, or the one on which the fault shows.
    uint32_t tick;
    // How many steps all runs took together.
    uint64_t steps;
    // How many commands were given.
    uint64_t commands;
    // The hash of the last state.
    uint64_t hash;
} TickloomSyncReport;

// C or C++.
#define TICKLOOM_LANGUAGE_C 0

// C#.
#define TICKLOOM_LANGUAGE_CSHARP 1

// The call succeeded.
#define TICKLOOM_OK 0

// There is no such item: the list is at its end, or the time has not come. This is no error.
#define TICKLOOM_NONE 1

// A pointer is null, a size is wrong, or a value is out of range.
#define TICKLOOM_ERROR_ARGUMENT 2

// The description of a state, command or event does not fit its struct.
#define TICKLOOM_ERROR_DESCRIPTION 3

// The match cannot begin: its terms are out of bounds, of another game, or refused by `accept`.
#define TICKLOOM_ERROR_START 4

// A command, message or pause was not taken. The session goes on.
#define TICKLOOM_ERROR_SUBMIT 5

// One of the game's callbacks failed. The handle is good only for destroying.
#define TICKLOOM_ERROR_CALLBACK 6

// The thread does not round to nearest, or flushes tiny floats to zero.
#define TICKLOOM_ERROR_FLOAT_MODE 7

// The bytes are not a replay that this build can read.
#define TICKLOOM_ERROR_REPLAY 8

// States that should be equal are not. `tickloom_error_difference` may tell where.
#define TICKLOOM_ERROR_MISMATCH 9

// The handle is in use, by another thread or by the call that runs this callback.
#define TICKLOOM_ERROR_BUSY 10

// This build of the library, or this kind of session, cannot do that.
#define TICKLOOM_ERROR_UNSUPPORTED 11

// Tickloom has a bug. The handle is good only for destroying.
#define TICKLOOM_ERROR_INTERNAL 12

// A player took the seat. Those who were there from the start join on the first tick.
#define TICKLOOM_PRESENCE_JOINED 1

// Nothing was heard for 3 seconds. The seat is held.
#define TICKLOOM_PRESENCE_AWAY 2

// The player is heard again.
#define TICKLOOM_PRESENCE_BACK 3

// The player gave the seat up.
#define TICKLOOM_PRESENCE_QUIT 4

// The player stayed away for longer than the seat is held.
#define TICKLOOM_PRESENCE_TIMED_OUT 5

// The relay removed the player.
#define TICKLOOM_PRESENCE_EVICTED 6

// The game said so.
#define TICKLOOM_ENDING_FINISHED 1

// It reached its last tick.
#define TICKLOOM_ENDING_TIME_LIMIT 2

// Only one team still had a seat.
#define TICKLOOM_ENDING_FORFEIT 3

// Nobody still had a seat, or the relay stopped the match.
#define TICKLOOM_ENDING_ABANDONED 4

// The players' states parted, and there was no majority and no referee to say who was right.
#define TICKLOOM_ENDING_DISPUTED 5

// Nobody.
#define TICKLOOM_SPEED_BY_NOBODY 0

// The room's owner.
#define TICKLOOM_SPEED_BY_OWNER 1

// Any player.
#define TICKLOOM_SPEED_BY_ANYONE 2

// A struct, which `type` describes.
#define TICKLOOM_KIND_STRUCT 1

// A `bool` of one byte.
#define TICKLOOM_KIND_BOOL 2

// A `uint8_t`.
#define TICKLOOM_KIND_U8 3

// A `uint16_t`.
#define TICKLOOM_KIND_U16 4

// A `uint32_t`.
#define TICKLOOM_KIND_U32 5

// A `uint64_t`.
#define TICKLOOM_KIND_U64 6

// An `int8_t`.
#define TICKLOOM_KIND_I8 7

// An `int16_t`.
#define TICKLOOM_KIND_I16 8

// An `int32_t`.
#define TICKLOOM_KIND_I32 9

// An `int64_t`.
#define TICKLOOM_KIND_I64 10

// A `float`.
#define TICKLOOM_KIND_F32 11

// A `double`.
#define TICKLOOM_KIND_F64 12

// A `TickloomFixed`.
#define TICKLOOM_KIND_FIXED 13

// A `TickloomRng`.
#define TICKLOOM_KIND_RNG 14

// Bytes that mean nothing, beyond those that the fields' alignment explains.
#define TICKLOOM_KIND_PADDING 15

// Drop any connection, keep trying for a new one, and then call `tickloom_session_handle_connected`.
#define TICKLOOM_ACTION_CONNECT 1

// Send a datagram. It may be lost.
#define TICKLOOM_ACTION_SEND 2

// Drop the connection for good.
#define TICKLOOM_ACTION_DISCONNECT 3

// Takes seats. Without a room, this asks for a quick match.
#define TICKLOOM_ROLE_PLAYER 0

// Watches sealed ticks, a little behind the players.
#define TICKLOOM_ROLE_SPECTATOR 1

// Decides disputes. Without a room, it stands by until the relay has one.
#define TICKLOOM_ROLE_REFEREE 2

// Moves from one's own `seat` to the free seat `value`.
#define TICKLOOM_CHANGE_MOVE 1

// Puts `seat` on the team `value`.
#define TICKLOOM_CHANGE_TEAM 2

// Gives `seat` the loadout in `data`.
#define TICKLOOM_CHANGE_LOADOUT 3

// For the owner: replaces the game's options with `data`.
#define TICKLOOM_CHANGE_OPTIONS 4

// For the owner: gives a free `seat` the kind `value`.
#define TICKLOOM_CHANGE_KIND 5

// For the owner: removes the player in `seat`, who cannot come back.
#define TICKLOOM_CHANGE_REMOVE 6

// For the owner: passes the room on to the player in `seat`.
#define TICKLOOM_CHANGE_OWNER 7

// It has happened, as far as this session knows. Play the sound.
#define TICKLOOM_EVENT_PREDICTED 1

// It has happened for everyone. Award the achievement.
#define TICKLOOM_EVENT_CONFIRMED 2

// It did not happen after all, or not on that tick. Fade the sound out.
#define TICKLOOM_EVENT_CANCELLED 3

// `player` comes or goes on `tick`, as `presence` says.
#define TICKLOOM_NOTICE_PRESENCE 1

// `player` has sent `text`. Treat its bytes as untrusted.
#define TICKLOOM_NOTICE_CHAT 2

// The state of `player` differed from the agreed one on `tick`.
#define TICKLOOM_NOTICE_LOST_VOTE 3

// This session's state differs from the agreed one on `tick`, and it has begun to heal.
#define TICKLOOM_NOTICE_DESYNCED 4

// It has the agreed state again. `text` names the fields that were wrong on `tick`, one a line.
#define TICKLOOM_NOTICE_HEALED 5

// The sync test has found a fault on `tick`, which `text` describes.
#define TICKLOOM_NOTICE_SYNC_FAULT 6

// The simulation cannot keep up, and is `behind` by some ticks.
#define TICKLOOM_NOTICE_TOO_SLOW 7

// The spectator `name` has sent `text` to the spectators. Treat both as untrusted.
#define TICKLOOM_NOTICE_SPECTATOR_CHAT 8

// The lobby has not taken a change, since another player's came first. `text` says why.
#define TICKLOOM_NOTICE_LOBBY_REFUSED 9

// A quick match has fallen through before its start, and the session is in the queue again.
#define TICKLOOM_NOTICE_REQUEUED 10

// The room was there already, and does not go on from the join's `saved_state`.
#define TICKLOOM_NOTICE_SAVE_UNUSED 11

// A rematch has begun. The session has forgotten the last match, and starts a new recording.
#define TICKLOOM_NOTICE_REMATCH 12

// `player` has changed the `speed`.
#define TICKLOOM_NOTICE_SPEED 13

// The vote on `tick` has agreed that `player` is defeated.
#define TICKLOOM_NOTICE_DEFEATED 14

// The link to the relay is slower than the room's grace allows, unless it gets `needed_delay`.
#define TICKLOOM_NOTICE_SLOW_LINK 15

// It has not entered a room yet, or still waits for the state to start from.
#define TICKLOOM_PHASE_JOINING 1

// The room waits for its players: to come, to be ready, or to load.
#define TICKLOOM_PHASE_LOBBY 2

// The match runs, perhaps on prediction alone.
#define TICKLOOM_PHASE_PLAYING 3

// The state is well behind the match, and moves faster than real time.
#define TICKLOOM_PHASE_CATCHING_UP 4

// The next tick cannot be run yet, or the result waits for players who are away.
#define TICKLOOM_PHASE_WAITING 5

// The match is paused.
#define TICKLOOM_PHASE_PAUSED 6

// The match is over and the state is final.
#define TICKLOOM_PHASE_ENDED 7

// The session has lost its seats, by quitting, timing out or eviction.
#define TICKLOOM_PHASE_REMOVED 8

// The session cannot go on.
#define TICKLOOM_PHASE_FAILED 9

// The match starts once all such seats are taken.
#define TICKLOOM_SEAT_REQUIRED 0

// A player may drop in at any time.
#define TICKLOOM_SEAT_DROP_IN 1

// Nobody can take it: the game plays it inside `step`.
#define TICKLOOM_SEAT_UNOWNED 2

// Nobody plays it: the game gives it nothing.
#define TICKLOOM_SEAT_CLOSED 3

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.2.0". The text is never freed.
const char *tickloom_version(void);

// Has each call that can run the game set the standard floating-point mode, and put the thread's own
// back before it returns. That is for a thread on which an audio or physics engine has turned on
// flush-to-zero. It holds for all threads, and is off at first. Returns whether it is now on, which
// it can be only on x86-64 and 64-bit ARM.
bool tickloom_manage_float_mode(bool is_managed);

// Moves to the next coming or going, or returns `TICKLOOM_NONE`. They happen before the commands.
TickloomCode tickloom_step_next_presence(const struct TickloomStep *step,
                                         struct TickloomPresenceCursor *cursor);

// Moves to the next command and decodes its struct into `value`, or returns `TICKLOOM_NONE`.
//
// Commands come by seat, then in the order in which that seat gave them. One whose struct does not
// decode is skipped, on every machine alike.
TickloomCode tickloom_step_next_command(const struct TickloomStep *step,
                                        struct TickloomCommandCursor *cursor,
                                        void *value,
                                        size_t value_size);

// Like `tickloom_step_next_command`, for the commands that the game's backend has given. No player
// can forge one. They have no player and no name.
TickloomCode tickloom_step_next_server_command(const struct TickloomStep *step,
                                               struct TickloomCommandCursor *cursor,
                                               void *value,
                                               size_t value_size);

// Declares that `player` can no longer win, and so cannot win by forfeit. It keeps its seat, and the
// game must still finish the match.
TickloomCode tickloom_step_defeat(const struct TickloomStep *step,
                                  uint8_t player);

// Tells sounds and effects that something happened. It is delivered once, however often this tick
// is run again.
TickloomCode tickloom_step_emit(const struct TickloomStep *step,
                                const void *event,
                                size_t event_size);

// Makes this tick the match's last, with a rank for each seat and up to 256 bytes of the game's own.
//
// Rank 1 is the best. Seats that are left out share the worst rank, so no ranks make a draw.
TickloomCode tickloom_step_finish(const struct TickloomStep *step,
                                  const uint8_t *ranks,
                                  size_t rank_count,
                                  const void *data,
                                  size_t data_size);

// What the last error on this thread was. It is never null, and valid until the next error.
const char *tickloom_error_message(void);

// Reads one of the fields that the thread's last error names, or returns `TICKLOOM_NONE`.
TickloomCode tickloom_error_difference(size_t index, struct TickloomDifference *difference);

// Fails the callback that is running, once it returns. In `accept`, this refuses the setup.
void tickloom_fail(const char *message);

// A hash of how this library computes on this thread, equal on all machines that can stay in sync.
uint64_t tickloom_fingerprint(void);

// `numerator / denominator`: the way to write a constant.
TickloomFixed tickloom_fixed_from_ratio(int32_t numerator, int32_t denominator);

// The nearest value. NaN becomes zero.
TickloomFixed tickloom_fixed_from_double(double x);

// The value as a `double`, for display.
double tickloom_fixed_to_double(TickloomFixed x);

// The sum.
TickloomFixed tickloom_fixed_add(TickloomFixed x, TickloomFixed y);

// The difference.
TickloomFixed tickloom_fixed_subtract(TickloomFixed x, TickloomFixed y);

// The product.
TickloomFixed tickloom_fixed_multiply(TickloomFixed x, TickloomFixed y);

// The quotient. Dividing by zero saturates, and 0 / 0 is zero.
TickloomFixed tickloom_fixed_divide(TickloomFixed x, TickloomFixed y);

// The square root, rounded down. That of a negative number is zero.
TickloomFixed tickloom_fixed_sqrt(TickloomFixed x);

// The sine of `x` radians.
TickloomFixed tickloom_fixed_sin(TickloomFixed x);

// The cosine of `x` radians.
TickloomFixed tickloom_fixed_cos(TickloomFixed x);

// The angle from the positive x axis to the point (`x`, `y`).
TickloomFixed tickloom_fixed_atan2(TickloomFixed y, TickloomFixed x);

// The length of (`x`, `y`), without overflow on the way.
TickloomFixed tickloom_fixed_hypot(TickloomFixed x, TickloomFixed y);

// The sine of `x` radians.
float tickloom_sinf(float x);

// The cosine of `x` radians.
float tickloom_cosf(float x);

// The tangent of `x` radians.
float tickloom_tanf(float x);

// The angle whose sine is `x`.
float tickloom_asinf(float x);

// The angle whose cosine is `x`.
float tickloom_acosf(float x);

// The angle whose tangent is `x`.
float tickloom_atanf(float x);

// The angle from the positive x axis to the point (`x`, `y`).
float tickloom_atan2f(float y, float x);

// e to the power of `x`.
float tickloom_expf(float x);

// The natural logarithm of `x`.
float tickloom_lnf(float x);

// `x` to the power of `y`.
float tickloom_powf(float x, float y);

// The square root of `x`.
float tickloom_sqrtf(float x);

// The length of (`x`, `y`), without overflow on the way.
float tickloom_hypotf(float x, float y);

// The smaller number. -0 is below +0, and a NaN loses to any number.
float tickloom_minf(float x, float y);

// The larger number. +0 is above -0, and a NaN loses to any number.
float tickloom_maxf(float x, float y);

// The sine of `x` radians.
double tickloom_sin(double x);

// The cosine of `x` radians.
double tickloom_cos(double x);

// The tangent of `x` radians.
double tickloom_tan(double x);

// The angle whose sine is `x`.
double tickloom_asin(double x);

// The angle whose cosine is `x`.
double tickloom_acos(double x);

// The angle whose tangent is `x`.
double tickloom_atan(double x);

// The angle from the positive x axis to the point (`x`, `y`).
double tickloom_atan2(double y, double x);

// e to the power of `x`.
double tickloom_exp(double x);

// The natural logarithm of `x`.
double tickloom_ln(double x);

// `x` to the power of `y`.
double tickloom_pow(double x, double y);

// The square root of `x`.
double tickloom_sqrt(double x);

// The length of (`x`, `y`), without overflow on the way.
double tickloom_hypot(double x, double y);

// The smaller number. -0 is below +0, and a NaN loses to any number.
double tickloom_min(double x, double y);

// The larger number. +0 is above -0, and a NaN loses to any number.
double tickloom_max(double x, double y);

// A generator that starts from `seed`.
struct TickloomRng tickloom_rng_new(uint64_t seed);

// A new generator with a sequence of its own, seeded from this one.
struct TickloomRng tickloom_rng_fork(struct TickloomRng *rng);

// 32 random bits.
uint32_t tickloom_rng_next_u32(struct TickloomRng *rng);

// A number from 0 up to, but not including, `bound`.
uint32_t tickloom_rng_below(struct TickloomRng *rng, uint32_t bound);

// A number from `low` up to, but not including, `high`.
int32_t tickloom_rng_range(struct TickloomRng *rng, int32_t low, int32_t high);

// A `float` from 0 up to, but not including, 1.
float tickloom_rng_f32(struct TickloomRng *rng);

// A `double` from 0 up to, but not including, 1.
double tickloom_rng_f64(struct TickloomRng *rng);

// The name of something that is there from the start. No command or child has it.
struct TickloomName tickloom_name_root(uint32_t number);

// The name of the thing that `maker` made after it had made `count` others. Keep the count in the
// maker: one that several makers share lets a late command shift everyone's names.
struct TickloomName tickloom_name_child(struct TickloomName maker, uint32_t count);

// Opens the bytes of a replay file at its first tick. They are not needed afterwards.
TickloomCode tickloom_playback_open(const struct TickloomGame *game,
                                    const void *replay,
                                    size_t replay_size,
                                    struct TickloomPlayback **playback);

// Frees a playback. Null is allowed.
TickloomCode tickloom_playback_destroy(struct TickloomPlayback *playback);

// Runs the next tick, or returns `TICKLOOM_NONE` once the replay is over.
TickloomCode tickloom_playback_step(const struct TickloomPlayback *playback);

// Goes to `tick`, or as near to it as the match reaches.
TickloomCode tickloom_playback_seek(const struct TickloomPlayback *playback, uint32_t tick);

// Plays the whole match, and returns `TICKLOOM_ERROR_MISMATCH` at the first stored hash or result
// that it does not give. Sets `hashes`, unless that is null, to how many it compared.
TickloomCode tickloom_playback_verify(const struct TickloomPlayback *playback, size_t *hashes);

// Tells where a playback stands.
TickloomCode tickloom_playback_position(const struct TickloomPlayback *playback,
                                        struct TickloomPosition *position);

// The state at the present tick, valid until the playback moves. On an error this returns null.
const struct TickloomState *tickloom_playback_state(const struct TickloomPlayback *playback);

// Copies one of the present tick's events into `value`, or returns `TICKLOOM_NONE`.
TickloomCode tickloom_playback_event(const struct TickloomPlayback *playback,
                                     size_t index,
                                     void *value,
                                     size_t value_size);

// Tells what the match started from. Its pointers are valid as long as the playback is.
TickloomCode tickloom_playback_setup(const struct TickloomPlayback *playback,
                                     struct TickloomSetup *setup);

// Tells how the match ended, or returns `TICKLOOM_NONE` for a replay that was cut short.
TickloomCode tickloom_playback_result(const struct TickloomPlayback *playback,
                                      struct TickloomResult *result);

// Fills in the default rules.
TickloomCode tickloom_rules_default(struct TickloomRules *rules);

// Starts the match that `join` would create, with the room in this process and no socket. The
// session owns every seat that the match waits for.
TickloomCode tickloom_session_offline(const struct TickloomGame *game,
                                      const struct TickloomJoin *join,
                                      struct TickloomSession **session);

// Reads what has arrived, corrects wrong predictions, runs the game up to the present, and sends.
// Call it once a frame, at any frame rate. It never waits for the network.
TickloomCode tickloom_session_update(const struct TickloomSession *session);

// Updates a hosted or an offline session at the caller's time, in microseconds from any fixed zero.
TickloomCode tickloom_session_update_at(const struct TickloomSession *session, uint64_t now_us);

// Leaves the match, and gives up any seats. Online, it blocks for about a round trip and at most
// 3 s. The session is then good only for destroying. A hosted session must quit instead.
TickloomCode tickloom_session_close(const struct TickloomSession *session);

// Frees a session. Unless it was closed, the relay holds its seats for a return. Null is allowed.
TickloomCode tickloom_session_destroy(struct TickloomSession *session);

// Makes a session with no socket, clock or thread. `join` needs a `secret`.
//
// Once a frame: hand over what has arrived, call `tickloom_session_update_at`, and call
// `tickloom_session_poll` until there is nothing left. All times are on one clock.
TickloomCode tickloom_session_hosted(const struct TickloomGame *game,
                                     const struct TickloomJoin *join,
                                     struct TickloomSession **session);

// Takes the next thing for the caller to do, or returns `TICKLOOM_NONE`.
TickloomCode tickloom_session_poll(const struct TickloomSession *session,
                                   uint64_t now_us,
                                   struct TickloomAction *action);

// A connection has been made, as `TICKLOOM_ACTION_CONNECT` asked.
TickloomCode tickloom_session_handle_connected(const struct TickloomSession *session,
                                               uint64_t now_us);

// The connection is lost. The session will ask for another if it still needs one.
TickloomCode tickloom_session_handle_disconnected(const struct TickloomSession *session,
                                                  uint64_t now_us);

// No connection can be made, and the caller has given up.
TickloomCode tickloom_session_handle_failure(const struct TickloomSession *session,
                                             const char *cause);

// A datagram has arrived. One that is malformed is dropped and counted.
TickloomCode tickloom_session_handle_datagram(const struct TickloomSession *session,
                                              uint64_t arrival_us,
                                              const void *datagram,
                                              size_t datagram_size);

// Reads one of the players in the room, this one included, or returns `TICKLOOM_NONE`.
TickloomCode tickloom_session_participant(const struct TickloomSession *session,
                                          size_t index,
                                          struct TickloomParticipant *participant);

// Changes the lobby, which shows in `tickloom_session_setup` after a round trip, and clears
// everyone's ready. The game's `accept` must agree.
TickloomCode tickloom_session_change_lobby(const struct TickloomSession *session,
                                           const struct TickloomLobbyChange *change);

// Agrees to the lobby's terms, or takes that back. It is for a session that joined with `lobby`.
TickloomCode tickloom_session_set_ready(const struct TickloomSession *session, bool is_ready);

// Says how much of the match is loaded, in percent, while the status says `is_loading`.
TickloomCode tickloom_session_set_loaded(const struct TickloomSession *session, uint8_t percent);

// Asks to play again. Once all who have stayed have asked, each gets `TICKLOOM_NOTICE_REMATCH`.
TickloomCode tickloom_session_rematch(const struct TickloomSession *session);

// Reads one of the last update's events, with its struct in `value`, or returns `TICKLOOM_NONE`.
TickloomCode tickloom_session_event(const struct TickloomSession *session,
                                    size_t index,
                                    struct TickloomEvent *event,
                                    void *value,
                                    size_t value_size);

// Points to the bytes that the last update added to the replay file, if the join asked for one.
TickloomCode tickloom_session_recorded(const struct TickloomSession *session,
                                       const void **data,
                                       size_t *size);

// Points to the newest state that the players have agreed on, for a later join's `saved_state`,
// or returns `TICKLOOM_NONE`. The bytes are valid until the next save.
TickloomCode tickloom_session_save(const struct TickloomSession *session,
                                   const void **data,
                                   size_t *size);

// Like `tickloom_session_save`, of the confirmed tick, which in a pause is the one on the screen.
// The file also says who was there, and whose seat was whose. No vote has checked its state.
TickloomCode tickloom_session_save_confirmed(const struct TickloomSession *session,
                                             const void **data,
                                             size_t *size);

// Reads one of the last update's notices, or returns `TICKLOOM_NONE`.
TickloomCode tickloom_session_notice(const struct TickloomSession *session,
                                     size_t index,
                                     struct TickloomNotice *notice);

// Joins a match on the relay at `url`. What goes wrong later, such as a relay that cannot be
// reached or that refuses, shows as `TICKLOOM_PHASE_FAILED`.
TickloomCode tickloom_session_connect(const struct TickloomGame *game,
                                      const char *url,
                                      const struct TickloomJoin *join,
                                      struct TickloomSession **session);

// Puts a simulated link in front of an online session's real one, or changes it.
TickloomCode tickloom_session_shape(const struct TickloomSession *session,
                                    const struct TickloomLink *link);

// Allows direct links to the other players who allow them too, or ends them. Those players learn
// this machine's addresses, so ask the player first.
TickloomCode tickloom_session_allow_direct_links(const struct TickloomSession *session,
                                                 bool is_allowed);

// Gives a command for the session's first seat. It shows on the next tick, and lands exactly once,
// even if it is given before the match starts or while the link is down.
TickloomCode tickloom_session_submit(const struct TickloomSession *session,
                                     const void *value,
                                     size_t value_size);

// Gives a command for one of the session's seats, or for its first with `TICKLOOM_NO_PLAYER`. A
// tail of bytes, such as a list of units, may follow the struct, up to 64 KiB in all.
TickloomCode tickloom_session_submit_as(const struct TickloomSession *session,
                                        uint8_t player,
                                        const void *value,
                                        size_t value_size,
                                        const void *tail,
                                        size_t tail_size);

// Sends up to 512 bytes to the other players, or to the team. They are not part of the match.
TickloomCode tickloom_session_chat(const struct TickloomSession *session,
                                   bool team_only,
                                   const void *message,
                                   size_t message_size);

// For a spectator: sends up to 512 bytes to the other spectators. No player hears them.
TickloomCode tickloom_session_chat_to_spectators(const struct TickloomSession *session,
                                                 const void *message,
                                                 size_t message_size);

// Asks for another speed, from 25 to 400 percent, if the rules' `speed_control` allows it.
TickloomCode tickloom_session_set_speed(const struct TickloomSession *session, uint32_t percent);

// Asks to stop the clock. A pause draws on this session's allowance, and ends when that does.
TickloomCode tickloom_session_pause(const struct TickloomSession *session);

// Ends any player's pause.
TickloomCode tickloom_session_resume(const struct TickloomSession *session);

// Changes the input delay, to a number of ticks or to `TICKLOOM_INPUT_DELAY_AUTO`.
TickloomCode tickloom_session_set_input_delay(const struct TickloomSession *session,
                                              uint32_t ticks);

// Gives up the session's seats without blocking. Keep updating until it is settled.
TickloomCode tickloom_session_quit(const struct TickloomSession *session);

// Gives figures for an overlay.
TickloomCode tickloom_session_stats(const struct TickloomSession *session,
                                    struct TickloomStats *stats);

// Reads one of the other players of a room of up to four machines, or returns `TICKLOOM_NONE`.
TickloomCode tickloom_session_peer(const struct TickloomSession *session,
                                   size_t index,
                                   struct TickloomPeer *peer);

// Tells where a session stands.
TickloomCode tickloom_session_status(const struct TickloomSession *session,
                                     struct TickloomStatus *status);

// The state to draw, which is a prediction until the match has ended. It is null until the session
// is in a room, and on an error.
const struct TickloomState *tickloom_session_state(const struct TickloomSession *session);

// Tells what the match starts from, or returns `TICKLOOM_NONE` until the session is in a room. In a
// lobby that can still change.
TickloomCode tickloom_session_setup(const struct TickloomSession *session,
                                    struct TickloomSetup *setup);

// Tells how the match ended, or returns `TICKLOOM_NONE` until it has.
TickloomCode tickloom_session_result(const struct TickloomSession *session,
                                     struct TickloomResult *result);

// Keeps the frame that is on the screen in a slot, or returns `TICKLOOM_NONE` before the start.
TickloomCode tickloom_training_save(const struct TickloomSession *session, uint32_t slot);

// Goes on from the frame in a slot. Like an update, it ends what the session has pointed to.
TickloomCode tickloom_training_load(const struct TickloomSession *session, uint32_t slot);

// Goes back by some ticks, of the last 10 s since the first call of any training function. Like an
// update, it ends what the session has pointed to.
TickloomCode tickloom_training_rewind(const struct TickloomSession *session, uint32_t ticks);

// Sets the speed, in percent. At 0 the match is frozen.
TickloomCode tickloom_training_set_speed(const struct TickloomSession *session, uint32_t percent);

// Freezes the match, and has the next update run one tick.
TickloomCode tickloom_training_step(const struct TickloomSession *session);

// Begins to record the commands of one seat.
TickloomCode tickloom_training_start_recording(const struct TickloomSession *session,
                                               uint8_t player);

// Ends the recording and keeps it in a slot, or returns `TICKLOOM_NONE` if none was begun.
TickloomCode tickloom_training_stop_recording(const struct TickloomSession *session, uint32_t slot);

// Has a seat repeat the recording in a slot, tick for tick, again and again.
TickloomCode tickloom_training_play(const struct TickloomSession *session,
                                    uint8_t player,
                                    uint32_t slot);

// Ends what `tickloom_training_play` began.
TickloomCode tickloom_training_stop_playing(const struct TickloomSession *session);

// Points to a part, by its index in the game's `parts`, and sets `count` unless that is null.
//
// `item_size` is the `sizeof` that the caller will read by. On an error this returns null and a
// count of 0. The pointer is valid as long as the state is, and until the part changes its length.
const void *tickloom_state_read(const struct TickloomState *state,
                                uint32_t part,
                                size_t item_size,
                                size_t *count);

// Like `tickloom_state_read`, for `start` and `step` to write through.
void *tickloom_state_write(struct TickloomState *state,
                           uint32_t part,
                           size_t item_size,
                           size_t *count);

// Sets the length of an array. New items are zeros.
TickloomCode tickloom_state_resize(struct TickloomState *state, uint32_t part, size_t count);

// Adds an item of zeros to the end of an array, and points to it. On an error this returns null.
void *tickloom_state_push(struct TickloomState *state, uint32_t part, size_t item_size);

// Takes an item out of an array. Those after it move up, and the array stays where it is.
TickloomCode tickloom_state_remove(struct TickloomState *state, uint32_t part, size_t index);

// The hash that players vote on, for a state at `tick`. On an error this returns 0.
uint64_t tickloom_state_hash(const struct TickloomState *state, uint32_t tick);

// Returns `TICKLOOM_ERROR_MISMATCH`, and names the fields, unless two states are equal.
TickloomCode tickloom_state_compare(const struct TickloomState *left,
                                    const struct TickloomState *right);

// Gives a bot's command, as `tickloom_session_submit` takes one. A second replaces the first.
TickloomCode tickloom_turn_submit(struct TickloomTurn *turn,
                                  const void *value,
                                  size_t value_size,
                                  const void *tail,
                                  size_t tail_size);

// Plays a match straight through, and holds other runs to it on every tick: ones that roll back,
// one that steps from a decoded state, and a fresh one. A difference or a NaN is
// `TICKLOOM_ERROR_MISMATCH`, whose message names the tick, the fields and the likely cause.
TickloomCode tickloom_sync_test(const struct TickloomGame *game,
                                const struct TickloomSyncTest *test,
                                struct TickloomSyncReport *report);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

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
