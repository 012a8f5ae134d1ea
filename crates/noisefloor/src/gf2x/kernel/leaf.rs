//! Products of up to eight digits, unrolled so that they stay in registers.
//!
//! With `y = x^128`, an operand is `E(y) + x^64 O(y)`: its even and its odd words. The three
//! products `EE`, `OO` and `(E + O)(E + O)` each have whole digits as coefficients, so only the
//! last step moves words within a lane.

use bytemuck::Zeroable;

use super::Clmul;

/// The most digits in an operand.
pub(super) const DIGITS: usize = 8;

/// `product = a * b`, where `a` and `b` have `N` digits.
#[inline(always)]
fn mul_exact<C: Clmul, const N: usize>(
    c: C,
    product: &mut [C::Digit],
    a: &[C::Digit],
    b: &[C::Digit],
) {
    let (product, a, b) = (&mut product[..2 * N], &a[..N], &b[..N]);
    let zero = C::Digit::zeroed();
    let (mut a_sums, mut b_sums) = ([zero; N], [zero; N]);
    for i in 0..N {
        a_sums[i] = c.add(a[i], c.straddle(a[i], a[i]));
        b_sums[i] = c.add(b[i], c.straddle(b[i], b[i]));
    }
    let mixed = up_to_8::<C, false>(c, &a_sums, &b_sums);
    let even = up_to_8::<C, false>(c, a, b);
    let odd = up_to_8::<C, true>(c, a, b);
    let (mut last_odd, mut last_middle) = (zero, zero);
    for i in 0..2 * N {
        let middle = c.add(c.add(even[i], odd[i]), mixed[i]);
        product[i] = c.add(c.add(even[i], last_odd), c.straddle(last_middle, middle));
        (last_odd, last_middle) = (odd[i], middle);
    }
}

/// `product = a * b`, where `a` and `b` have one length of at most [`DIGITS`].
#[inline(always)]
pub(super) fn mul<C: Clmul>(c: C, product: &mut [C::Digit], a: &[C::Digit], b: &[C::Digit]) {
    macro_rules! by_length {
        ($($n:literal)+) => {
            match a.len() {
                $($n => c.run(#[inline(always)] move || mul_exact::<C, $n>(c, product, a, b)),)+
                _ => unreachable!("a leaf has 1 to 8 digits"),
            }
        };
    }
    by_length!(1 2 3 4 5 6 7 8);
}

/// Defines one level of Karatsuba over the next. Each multiplies one word of every lane, and
/// returns the coefficients padded with zeros. Lengths are constants once it is inlined.
macro_rules! level {
    ($name:ident, $half:literal, $next:ident) => {
        #[inline(always)]
        fn $name<C: Clmul, const HIGH: bool>(
            c: C,
            a: &[C::Digit],
            b: &[C::Digit],
        ) -> [C::Digit; 4 * $half] {
            let mut product = [C::Digit::zeroed(); 4 * $half];
            let n = a.len();
            if n <= $half {
                product[..2 * $half].copy_from_slice(&$next::<C, HIGH>(c, a, b));
                return product;
            }
            if n == 3 {
                product[..5].copy_from_slice(&three::<C, HIGH>(c, a, b));
                return product;
            }
            let h = n.div_ceil(2);
            let (mut a_sum, mut b_sum) = ([a[0]; $half], [b[0]; $half]);
            for i in 0..h {
                a_sum[i] = if h + i < n { c.add(a[i], a[h + i]) } else { a[i] };
                b_sum[i] = if h + i < n { c.add(b[i], b[h + i]) } else { b[i] };
            }
            let low = $next::<C, HIGH>(c, &a[..h], &b[..h]);
            let high = $next::<C, HIGH>(c, &a[h..], &b[h..]);
            let middle = $next::<C, HIGH>(c, &a_sum[..h], &b_sum[..h]);
            for i in 0..h {
                let shared = c.add(low[h + i], high[i]);
                product[i] = low[i];
                product[h + i] = c.add(c.add(shared, low[i]), middle[i]);
                product[2 * h + i] = c.add(c.add(shared, high[h + i]), middle[h + i]);
                product[3 * h + i] = high[h + i];
            }
            product
        }
    };
}

level!(up_to_8, 4, up_to_4);
level!(up_to_4, 2, up_to_2);
level!(up_to_2, 1, one);

#[inline(always)]
fn one<C: Clmul, const HIGH: bool>(c: C, a: &[C::Digit], b: &[C::Digit]) -> [C::Digit; 2] {
    [c.mul::<HIGH>(a[0], b[0]), C::Digit::zeroed()]
}

/// Three digits take six products, where halving would take seven.
#[inline(always)]
fn three<C: Clmul, const HIGH: bool>(c: C, a: &[C::Digit], b: &[C::Digit]) -> [C::Digit; 5] {
    let (p0, p1, p2) =
        (c.mul::<HIGH>(a[0], b[0]), c.mul::<HIGH>(a[1], b[1]), c.mul::<HIGH>(a[2], b[2]));
    let p01 = c.mul::<HIGH>(c.add(a[0], a[1]), c.add(b[0], b[1]));
    let p02 = c.mul::<HIGH>(c.add(a[0], a[2]), c.add(b[0], b[2]));
    let p12 = c.mul::<HIGH>(c.add(a[1], a[2]), c.add(b[1], b[2]));
    let low = c.add(p0, p1);
    [p0, c.add(p01, low), c.add(c.add(p02, p2), low), c.add(c.add(p12, p1), p2), p2]
}
