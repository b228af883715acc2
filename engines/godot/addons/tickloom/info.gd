class_name TickloomInfo
extends RefCounted
## A game's name, its version, and the rules of its rooms. Times are in seconds.

## Only games of one name and version share a room.
var name: String
## Raise it whenever a change gives another state for the same commands.
var version: int
## The ticks in a second, from 1 to 240.
var tick_rate: int = 30
## The tick on which the match ends, unless the game ends it before. With 0 there is no limit.
var last_tick: int = 0
## Above 0, the match runs in lockstep, and a command takes effect this long after it is given.
var lockstep_turn: float = 0.0
## How late a command may arrive and still run on the tick that it asked for.
var grace: float = 0.5
## How long the seat of a player who is away is held.
var seat_hold: float = 120.0
## How long the room lives on after the match. With 0 there is no rematch.
var rematch_time: float = 0.0
## How many ticks a player may run past the others' commands before everyone holds. 0 is no cap.
var max_prediction: int = 0
## Whether all players have the same input delay.
var shared_delay: bool = false
## Whether the room's owner may change the speed.
var owner_sets_speed: bool = false
## Whether a backend can put commands into the match.
var server_commands: bool = false
## Whether a player whose state keeps differing heals for ever, and is not evicted.
var never_evict: bool = false
## Whether a referee checks every vote.
var always_referee: bool = false


func _init(game_name: String = "game", game_version: int = 1) -> void:
	name = game_name
	version = game_version
