extends Node
## An autoload, for a game to keep something in by mistake.

var hits := 0
