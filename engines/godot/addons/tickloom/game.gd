class_name TickloomGame
extends RefCounted
## The rules of a game. Its script variables are its state: all of them are saved, restored and
## compared between machines.
##
## [method _start] and [method _step] may read those variables, their argument and constants, and
## nothing else, because a step runs again whenever a prediction was wrong.


## The game's name, version and rules.
func _info() -> TickloomInfo:
	return TickloomInfo.new("game", 1)


## An example of a command. Every command must have its type, and one from another machine that
## does not is skipped. With null a command may be of any type, and [method _step] must check that.
func _command() -> Variant:
	return null


## Why the game cannot play this setup, or "". Setups come from other machines, so refuse whatever
## [method _start] would fail on.
func _accept(_setup: TickloomSetup) -> String:
	return ""


## Sets the variables for tick 0.
func _start(_setup: TickloomSetup) -> void:
	pass


## Advances the variables by one tick. A command that makes no sense must do nothing.
func _step(_tick: TickloomStep) -> void:
	push_error("the game has no method `_step`")


## A command for a player, or null for none. [TickloomCheck] plays the game with it.
func _bot(_player: int, _rng: TickloomRng) -> Variant:
	return null
