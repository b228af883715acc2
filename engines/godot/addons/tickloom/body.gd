class_name TickloomBody
extends RefCounted
## Something that [method TickloomPhysics.step] moves. Extend it, to add variables of your own.

## Where its middle is.
var position: Vector2
## In units a second.
var velocity: Vector2
## It is a box of this size, or with zero a circle.
var size: Vector2
## The radius of a circle.
var radius: float = 1.0
## How hard it is to push.
var mass: float = 1.0
## The share of its speed with which it rebounds, from 0 to 1.
var bounce: float = 0.0
## The sum of the normals of all that it ran into in the last step.
var blocked: Vector2
