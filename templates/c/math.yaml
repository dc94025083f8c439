# Vector math. exp, exp2, log and log2 are written out once for all ISAs; the polynomials are minimax fits.
# The other functions come from the library that --math names, where the ISA says how to call it, or lane by lane.
inherits: c/vectors.yaml

spell:
  # a * b + c, fused where that is as fast.
  madd: $a * $b + $c
  madd_constant: $madd($a, $b, $broadcast($literal($c)))
  exponent_bias: {f32: "127", f64: "1023"}
  # Adding this rounds a number to an integer, whose biased form is then in the lowest bits.
  rounder: $literal(0x1.8p$fraction_bits) + $exponent_bias
  log2_e: $literal(1.4426950408889634)
  # The first part is short enough that a product with an exponent is exact.
  ln2_high: {f32: 0.693145751953125f, f64: "0.6931471803691238"}
  ln2_low: {f32: 1.42860677e-6f, f64: "1.9082149292705877e-10"}

  power_of_two: ($T)(($T<unsigned>)$a << $fraction_bits)
  scale: |
    /* (1 + q) * 2^n, where `rounded` is n plus the rounding constant. */
    $inline $T $self($T q, $T n, $T rounded) {
        if ($unlikely($any<mask>($gt($abs(n), $broadcast($exponent_bias - 2))))) {
            /* In two steps, each of which is a normal number. */
            const $T limit = $broadcast(2 * $exponent_bias - 4);
            const $T half = n * $literal(0.5) + ($rounder), first = $power_of_two(half);
            const $T result = $madd(q, first, first) * $power_of_two(n - (half - ($rounder)) + ($rounder));
            return $clear($lt(n, -limit), $select($gt(n, limit), $broadcast($infinity<scalar>), result));
        }
        const $T power = $power_of_two(rounded);
        return $madd(q, power, power);
    }
  # Horner's rule, continuing from p.
  two_terms: $madd_constant($madd_constant($a, $b, $c), $b, $d)
  four_terms: $two_terms($two_terms($a, $b, $c, $d), $b, $e, $f)
  exp_series:
    f32: |-
      const $T p = $four_terms($broadcast(0.00829069875f), r, 0.0418964699, 0.166676164, 0.499991655, 0.999999702);
    f64: |-
      $T p = $two_terms($broadcast(2.4991540963963952e-8), r, 2.763058535661199e-7, 2.7557623336035444e-6);
          p = $four_terms(p, r, 2.4801492014251656e-5, 1.9841269445772163e-4, 0.001388888894487185, 0.008333333333541209);
          p = $four_terms(p, r, 0.041666666666524264, 0.1666666666666625, 0.5000000000000011, 1.0);
  exp:
    vector: |
      $unary {
          const $T rounded = $madd(a, $broadcast($log2_e), $broadcast($rounder)), n = rounded - ($rounder);
          const $T r = $madd(n, $broadcast(-$ln2_low), $madd(n, $broadcast(-$ln2_high), a));
          $exp_series
          return $scale(p * r, n, rounded);
      }
  exp2_series:
    f32: |-
      const $T p = $four_terms($broadcast(0.00132653769f), r, 0.00967116654, 0.0555072725, 0.240222499, 0.693147004);
    f64: |-
      $T p = $two_terms($broadcast(4.4348001419950053e-10), r, 7.073664888907059e-9, 1.0178198241864657e-7);
          p = $four_terms(p, r, 1.3215436035337462e-6, 1.5252733500298578e-5, 1.5403530455435107e-4, 0.0013333558146760708);
          p = $four_terms(p, r, 0.00961812910759563, 0.05550410866482019, 0.24022650695910128, 0.6931471805599453);
  exp2:
    vector: |
      $unary {
          const $T rounded = a + ($rounder), n = rounded - ($rounder), r = a - n;
          $exp2_series
          return $scale(p * r, n, rounded);
      }

  root_half_bits: {f32: 0x3f3504f3u, f64: 0x3fe6a09e667f3bcdu}
  one_bits: {f32: 0x3f800000u, f64: 0x3ff0000000000000u}
  least_normal: {f32: 0x1p-126f, f64: 0x1p-1022}
  small_integer_value:
    f32: $convert<i32 -> f32>(($T<i32>)$a - $exponent_bias)
    f64: ($T)($a | 0x4330000000000000u) - (0x1p52 + $exponent_bias)
  split_normal: |
    /* Gives n and sets r, such that a = (1 + r) * 2^n and 1 + r is within a factor of sqrt(2) of 1. */
    $inline $T $self($T a, $T *r) {
        const $T<unsigned> bits = ($T<unsigned>)a + ($one_bits - $root_half_bits);
        *r = ($T)((bits & ((($E<unsigned>)1 << $fraction_bits) - 1)) + $root_half_bits) - 1;
        return $small_integer_value(bits >> $fraction_bits);
    }
  split_exponent: |
    /* The same for any number. Where the logarithm is not finite, n is that logarithm. */
    $inline $T $self($T a, $T *r) {
        const $M is_large = $ge(a, $broadcast($least_normal)), is_finite = $lt(a, $broadcast($infinity<scalar>));
        if ($unlikely(!$all<mask>(is_large & is_finite))) {
            const $T n = $split_normal($select(is_large, a, a * $least_without_fraction), r);
            const $T beyond = $select($eq(a, $zero), $broadcast(-$infinity<scalar>), $broadcast($nan<scalar>));
            return $select($gt(a, $zero), $select(is_finite, n - $clear(is_large, $broadcast($fraction_bits)), a), beyond);
        }
        return $split_normal(a, r);
    }
  log_near_one:
    f32: |
      /* log(1 + r) */
      $inline $T $self($T r) {
          $T p = $madd_constant($broadcast(0.0876788273f), r, -0.143089682);
          p = $four_terms(p, r, 0.149065197, -0.165698469, 0.19963187, -0.250018001);
          return $madd($two_terms(p, r, 0.333339185, -0.499999911), r * r, r);
      }
    f64: |
      /* log(1 + r) = 2 atanh(s), and 2 s = r - r s. */
      $inline $T $self($T r) {
          const $T s = r / (r + 2), square = s * s;
          $T p = $two_terms($broadcast(0.1473406104933033), square, 0.1532055210460368, 0.1818329543937819);
          p = $four_terms(p, square, 0.22222204095039566, 0.28571428684281264, 0.399999999997016, 0.6666666666666685);
          return $madd(s, $madd(p, square, -r), r);
      }
  log:
    vector: |
      $unary {
          $T r;
          const $T n = $split_exponent(a, &r);
          return $madd(n, $broadcast($literal(0.6931471805599453)), $log_near_one(r));
      }
  log2:
    vector: |
      $unary {
          $T r;
          const $T n = $split_exponent(a, &r);
          return $madd($log_near_one(r), $broadcast($log2_e), n);
      }
  rsqrt: {vector: 1 / $sqrt($a)}

  log10, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, erf:
    vector: |
      $unary { return ($T){$each($same<scalar>(a[$lane]))}; }
  pow, atan2:
    vector: |
      $binary { return ($T){$each($same<scalar>(a[$lane], b[$lane]))}; }
