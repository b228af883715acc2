//! `State` for `glam`'s vectors, quaternions, matrices and transforms.

use crate::state::{DecodeError, Decoder, Encoder, Layout, Packer, State, Value};

macro_rules! in_memory {
    ($name:ident { $($field:ident: $type:ty),* }) => {
        #[expect(unsafe_code, reason = "it lets slices be copied and hashed in bulk")]
        // SAFETY: the row lists every field, except for the padding at the end of `Vec3A`. That
        // is a float too, and leaving it uncovered keeps it out of the encoding.
        const LAYOUT: Layout<Self> = unsafe {
            Layout::of_struct(&[$((std::mem::offset_of!($name, $field), <$type>::LAYOUT.shape())),*])
        };
    };
}

/// Each row lists a type's coordinates or columns, in declared order.
macro_rules! states {
    ($layout:ident: $($name:ident { $($field:ident: $type:ty),* })*) => {$(
        impl State for $name {
            $layout!($name { $($field: $type),* });

            #[inline]
            fn copy(&self) -> Self {
                *self
            }

            #[inline]
            fn encode(&self, out: &mut Encoder<'_>) {
                $(self.$field.encode(out);)*
            }

            #[inline(always)]
            fn pack(&self, out: &mut Packer<'_>) {
                $(self.$field.pack(out);)*
            }

            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                let mut value = Self::default();
                $(value.$field.decode_into(input).map_err(|error| error.in_field(stringify!($field)))?;)*
                Ok(value)
            }

            fn describe(&self) -> Value {
                Value::record(stringify!($name))$(.field(stringify!($field), self.$field.describe()))*
            }

            #[inline]
            fn heap_size(&self) -> usize {
                0
            }
        }
    )*};
}

#[cfg(feature = "glam")]
mod scalar {
    use glam::*;

    use super::{DecodeError, Decoder, Encoder, Layout, Packer, State, Value};

    states! {
        in_memory:
        Vec2 { x: f32, y: f32 }
        Vec3 { x: f32, y: f32, z: f32 }
        Vec3A { x: f32, y: f32, z: f32 }
        Vec4 { x: f32, y: f32, z: f32, w: f32 }
        Quat { x: f32, y: f32, z: f32, w: f32 }
        Mat2 { x_axis: Vec2, y_axis: Vec2 }
        Mat3 { x_axis: Vec3, y_axis: Vec3, z_axis: Vec3 }
        Mat3A { x_axis: Vec3A, y_axis: Vec3A, z_axis: Vec3A }
        Mat4 { x_axis: Vec4, y_axis: Vec4, z_axis: Vec4, w_axis: Vec4 }
        Affine2 { matrix2: Mat2, translation: Vec2 }
        Affine3 { matrix3: Mat3, translation: Vec3 }
        Affine3A { matrix3: Mat3A, translation: Vec3A }

        DVec2 { x: f64, y: f64 }
        DVec3 { x: f64, y: f64, z: f64 }
        DVec4 { x: f64, y: f64, z: f64, w: f64 }
        DQuat { x: f64, y: f64, z: f64, w: f64 }
        DMat2 { x_axis: DVec2, y_axis: DVec2 }
        DMat3 { x_axis: DVec3, y_axis: DVec3, z_axis: DVec3 }
        DMat4 { x_axis: DVec4, y_axis: DVec4, z_axis: DVec4, w_axis: DVec4 }
        DAffine2 { matrix2: DMat2, translation: DVec2 }
        DAffine3 { matrix3: DMat3, translation: DVec3 }

        IVec2 { x: i32, y: i32 }
        IVec3 { x: i32, y: i32, z: i32 }
        IVec4 { x: i32, y: i32, z: i32, w: i32 }
        UVec2 { x: u32, y: u32 }
        UVec3 { x: u32, y: u32, z: u32 }
        UVec4 { x: u32, y: u32, z: u32, w: u32 }
        BVec2 { x: bool, y: bool }
        BVec3 { x: bool, y: bool, z: bool }
        BVec4 { x: bool, y: bool, z: bool, w: bool }
    }
}

/// Bevy's release, whose features are left as Bevy sets them.
#[cfg(feature = "glam-0_32")]
mod bevy {
    use glam_0_32::*;

    use super::{DecodeError, Decoder, Encoder, Layout, Packer, State, Value};

    /// A SIMD register has no fields whose offsets could be taken.
    macro_rules! in_a_register {
        ($($row:tt)*) => {};
    }

    states! {
        in_memory:
        Vec2 { x: f32, y: f32 }
        Vec3 { x: f32, y: f32, z: f32 }
        Mat3 { x_axis: Vec3, y_axis: Vec3, z_axis: Vec3 }
        DVec2 { x: f64, y: f64 }
        DVec3 { x: f64, y: f64, z: f64 }
        DQuat { x: f64, y: f64, z: f64, w: f64 }
        IVec2 { x: i32, y: i32 }
        IVec3 { x: i32, y: i32, z: i32 }
        IVec4 { x: i32, y: i32, z: i32, w: i32 }
        UVec2 { x: u32, y: u32 }
        UVec3 { x: u32, y: u32, z: u32 }
        UVec4 { x: u32, y: u32, z: u32, w: u32 }
        BVec2 { x: bool, y: bool }
        BVec3 { x: bool, y: bool, z: bool }
    }

    states! {
        in_a_register:
        Vec3A { x: f32, y: f32, z: f32 }
        Vec4 { x: f32, y: f32, z: f32, w: f32 }
        Quat { x: f32, y: f32, z: f32, w: f32 }
    }
}
