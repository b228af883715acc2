//! Moves the objects of the script class `TickloomBody`.

use godot::prelude::*;
use tickloom::kit::{Aabb, Body, Physics, Shape, Solver};
use tickloom::math::Vec2;

use super::{godots, ours};

/// Moves bodies among walls, with the same result on every machine.
#[derive(GodotClass)]
#[class(no_init)]
pub struct TickloomPhysics;

#[godot_api]
impl TickloomPhysics {
    /// Moves each `TickloomBody` by one tick of `delta` seconds, and parts those that overlap. `walls` are
    /// `Rect2`s, through which nothing passes at any speed. `friction` is the share of its velocity
    /// that a body loses in each tick.
    #[func]
    fn step(bodies: AnyArray, walls: AnyArray, delta: f32, gravity: Vector2, friction: f32) {
        let objects: Option<Vec<Gd<Object>>> =
            bodies.iter_shared().map(|it| it.try_to().ok()).collect();
        let bodies =
            objects.as_ref().and_then(|it| it.iter().map(body_of).collect::<Option<Vec<_>>>());
        let (Some(objects), Some(mut bodies), Some(walls)) = (objects, bodies, shapes_of(&walls))
        else {
            return godot_error!("the bodies must all be TickloomBody, and the walls Rect2");
        };
        let physics = Physics::new((1.0 / delta).round() as u32).with_gravity(ours(gravity));
        physics.with_friction(friction).step(&mut bodies, &walls, &mut Solver::default());
        for (mut object, body) in objects.into_iter().zip(bodies) {
            for (name, value) in [
                ("position", body.position),
                ("velocity", body.velocity),
                ("blocked", body.blocked),
            ] {
                object.set(name, &godots(value).to_variant());
            }
        }
    }

    /// Where a ray from `origin` to `origin + reach` first meets a wall, or null.
    #[func]
    fn ray_cast(walls: AnyArray, origin: Vector2, reach: Vector2) -> Variant {
        let Some(walls) = shapes_of(&walls) else {
            godot_error!("the walls must all be Rect2");
            return Variant::nil();
        };
        let hits = walls.iter().filter_map(|wall| wall.ray_cast(ours(origin), ours(reach)));
        let first = hits.reduce(|first, hit| if hit.is_before(&first) { hit } else { first });
        first.map(|hit| godots(ours(origin) + hit.travel).to_variant()).unwrap_or_default()
    }
}

fn body_of(object: &Gd<Object>) -> Option<Body<f32>> {
    let vector = |name| object.get(name).try_to().ok().map(ours);
    let number = |name| object.get(name).try_to::<f32>().ok();
    let shape = match vector("size")? {
        size if size == Vec2::ZERO => Shape::circle(Vec2::ZERO, number("radius")?),
        size => Shape::rectangle(Vec2::ZERO, size),
    };
    let mut body = Body::new(vector("position")?, shape);
    (body.velocity, body.mass, body.bounce) =
        (vector("velocity")?, number("mass")?, number("bounce")?);
    Some(body)
}

fn shapes_of(walls: &AnyArray) -> Option<Vec<Shape<f32>>> {
    let shape = |wall: Rect2| Shape::from_box(Aabb::new(ours(wall.position), ours(wall.end())));
    walls.iter_shared().map(|wall| wall.try_to().ok().map(shape)).collect()
}
