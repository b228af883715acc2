//! The numbers as parts of a state: their encodings, and how they show in a diff.

use tickloom::math::{Angle, Decimal, Fixed, Millimetres, Vec2};
use tickloom::{Rng, State, Tick, state};

fn encoding(value: &impl State) -> Vec<u8> {
    state::encode(Tick::default(), value)
}

#[test]
fn numbers_encode_as_their_integers() {
    let numbers =
        (Vec2::new(Fixed::ONE, -Fixed::DELTA), Decimal::HALF, Angle::HALF_TURN, Millimetres(7));
    assert_eq!(encoding(&numbers), encoding(&([1i64 << 32, -1], 500i64, 0x8000u16, 7i32)));
}

#[test]
fn numbers_are_described_as_people_write_them() {
    let numbers = (Fixed::from_ratio(-3, 2), Decimal::DELTA, Millimetres(7));
    assert_eq!(numbers.describe().to_string(), "(-1.5, 0.001, 7 mm)");
}

#[test]
fn a_decoded_generator_carries_on_where_it_was() {
    let mut rng = Rng::with_stream(42, 54);
    rng.next_u32();
    let mut decoded = Rng::new(0);
    state::decode(&encoding(&rng), &mut decoded).unwrap();
    assert_eq!(decoded.next_u32(), 0x7b47f409);
}

#[cfg(feature = "glam")]
#[test]
fn glam_types_encode_as_their_coordinates_without_padding() {
    use tickloom::math::glam::{Affine3A, DQuat, Mat4, Vec3A, Vec4};

    let coordinates: [f32; 16] = std::array::from_fn(|index| index as f32);
    let values = vec![(
        Mat4::from_cols_array(&coordinates),
        Affine3A::from_cols_slice(&coordinates),
        DQuat::from_xyzw(1.0, 2.0, 3.0, 4.0),
    )];
    let plain =
        vec![(coordinates, *coordinates.first_chunk::<12>().unwrap(), [1.0, 2.0, 3.0, 4.0])];
    assert_eq!(encoding(&values), encoding(&plain));

    let mut decoded = values[..0].to_vec();
    state::decode(&encoding(&values), &mut decoded).unwrap();
    assert_eq!(decoded, values);

    let padded = vec![Vec3A::from_vec4(Vec4::new(1.0, -f32::NAN, 3.0, 4.0)); 40];
    assert_eq!(encoding(&padded), encoding(&vec![[1.0, f32::NAN, 3.0]; 40]));
}
