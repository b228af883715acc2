//! The fingerprint on this machine, as it is and with its float settings really changed.

use tickloom::math::{fingerprint, fingerprint_parts};

const STANDARD: u64 = 0x7fe1_711a_5907_c48b;

fn first_fault() -> Option<&'static str> {
    fingerprint_parts().iter().find(|part| !part.is_standard()).map(|part| part.name())
}

#[test]
fn this_machine_has_the_standard_fingerprint() {
    assert_eq!((first_fault(), fingerprint()), (None, STANDARD));
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[expect(unsafe_code, reason = "only assembly can change the float settings")]
mod changed_settings {
    use std::arch::asm;

    use super::*;

    /// Flush-to-zero and denormals-are-zero; then rounding down, up and toward zero.
    #[cfg(target_arch = "x86_64")]
    const SETTINGS: (&[u32], &[u32]) = (&[1 << 15, 1 << 6], &[1 << 13, 2 << 13, 3 << 13]);
    #[cfg(target_arch = "aarch64")]
    const SETTINGS: (&[u32], &[u32]) = (&[1 << 24], &[2 << 22, 1 << 22, 3 << 22]);

    fn set_control_bits(bits: u32) {
        // SAFETY: no memory is touched, and float exceptions stay masked. Rust assumes the default
        // settings, so this is as wrong as the host programs that it stands for, but only on a
        // thread that computes the fingerprint and ends.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            asm!("ldmxcsr [{}]", in(reg) &(0x1f80 | bits));
            #[cfg(target_arch = "aarch64")]
            asm!("msr fpcr, {}", in(reg) u64::from(bits));
        }
    }

    fn assert_noticed(settings: &[u32], part: &'static str) {
        for &bits in settings {
            let thread = std::thread::spawn(move || {
                set_control_bits(bits);
                (fingerprint(), first_fault())
            });
            let (changed, fault) = thread.join().unwrap();
            assert_ne!(changed, STANDARD, "control bits {bits:#x}");
            assert_eq!(fault, Some(part), "control bits {bits:#x}");
        }
    }

    #[test]
    fn flushing_to_zero_is_noticed_and_named() {
        assert_noticed(SETTINGS.0, "subnormals");
    }

    #[test]
    fn every_other_rounding_mode_is_noticed_and_named() {
        assert_noticed(SETTINGS.1, "rounding");
    }
}
