# Vector math. exp, exp2, log, log2, tanh, sin and cos are written out once for all ISAs; the polynomials are
# minimax fits.
# The other functions come from the library that --math names, where the ISA says how to call it, or lane by lane.
inherits: c/vectors.yaml

spell:
  # a * b + c, fused where that is as fast.
  madd: $a * $b + $c
  two_terms: $madd_constant($madd_constant($a, $b, $c), $b, $d)
  madd_constant: $madd($a, $b, $broadcast($literal($c)))
  exponent_bias: {f32: "127", f64: "1023"}
  # Adding this rounds a number to an integer, whose biased form is then in the lowest bits.
  rounder: $literal(0x1.8p$fraction_bits) + $exponent_bias
  log2_e: $literal(1.4426950408889634)
  # The first part is short enough that a product with an exponent is exact.
  ln2_high: {f32: 0.693145751953125f, f64: "0.6931471803691238"}
  ln2_low: {f32: 1.42860677e-6f, f64: "1.9082149292705877e-10"}

  reduced: $madd(n, $broadcast(-$ln2_low), $madd(n, $broadcast(-$ln2_high), $a))
  power_of_two: ($T)(($T<unsigned>)$a << $fraction_bits)
  scale: |
    /* (1 + q) * 2^n, where `rounded` is n plus the rounding constant. */
    $inline $T $self($T q, $T n, $T rounded) {
        if ($unlikely($any<mask>($gt($abs(n), $broadcast($exponent_bias - 2))))) {
            /* In two steps, each of which is a normal number. */
            const $T limit = $broadcast(2 * $exponent_bias - 4);
            const $T half = n * $literal(0.5) + $rounder, first = $power_of_two(half);
            const $T result = $madd(q, first, first) * $power_of_two(n - (half - $rounder) + $rounder);
            return $clear($lt(n, -limit), $select($gt(n, limit), $broadcast($infinity<scalar>), result));
        }
        const $T power = $power_of_two(rounded);
        return $madd(q, power, power);
    }
  horner: $madd_constant(p, a, $a)
  exp_series:
    f32: |
      /* (e^a - 1) / a */
      $unary {
          $T p = $broadcast($literal(0.00829069875));
          p = $horner(0.0418964699);
          p = $horner(0.166676164);
          p = $horner(0.499991655);
          return $horner(0.999999702);
      }
    f64: |
      /* (e^a - 1) / a */
      $unary {
          $T p = $broadcast($literal(2.4991540963963952e-8));
          p = $horner(2.763058535661199e-7);
          p = $horner(2.7557623336035444e-6);
          p = $horner(2.4801492014251656e-5);
          p = $horner(0.00019841269445772163);
          p = $horner(0.001388888894487185);
          p = $horner(0.008333333333541209);
          p = $horner(0.041666666666524264);
          p = $horner(0.1666666666666625);
          p = $horner(0.5000000000000011);
          return $horner(1.0);
      }
  exp:
    vector: |
      $unary {
          const $T rounded = $madd(a, $broadcast($log2_e), $broadcast($rounder));
          const $T n = rounded - $rounder;
          const $T r = $reduced(a);
          return $scale($exp_series(r) * r, n, rounded);
      }
  exp2_series:
    f32: |
      /* (2^a - 1) / a */
      $unary {
          $T p = $broadcast($literal(0.00132653769));
          p = $horner(0.00967116654);
          p = $horner(0.0555072725);
          p = $horner(0.240222499);
          return $horner(0.693147004);
      }
    f64: |
      /* (2^a - 1) / a */
      $unary {
          $T p = $broadcast($literal(4.4348001419950053e-10));
          p = $horner(7.073664888907059e-9);
          p = $horner(1.0178198241864657e-7);
          p = $horner(1.3215436035337462e-6);
          p = $horner(1.5252733500298578e-5);
          p = $horner(0.00015403530455435107);
          p = $horner(0.0013333558146760708);
          p = $horner(0.00961812910759563);
          p = $horner(0.05550410866482019);
          p = $horner(0.24022650695910128);
          return $horner(0.6931471805599453);
      }
  exp2:
    vector: |
      $unary {
          const $T rounded = a + $rounder, n = rounded - $rounder, r = a - n;
          return $scale($exp2_series(r) * r, n, rounded);
      }

  expm1_series:
    f32: |
      /* (e^a - 1 - a) / a^2 */
      $unary {
          $T p = $broadcast($literal(0.00138824956));
          p = $horner(0.00836658113);
          p = $horner(0.041667202);
          p = $horner(0.166665432);
          return $horner(0.499999981);
      }
    f64: |
      /* (e^a - 1 - a) / a^2 */
      $unary {
          $T p = $broadcast($literal(2.5053921995001772e-8));
          p = $horner(2.7626165845218053e-7);
          p = $horner(2.7557407418139836e-6);
          p = $horner(2.4801504965858697e-5);
          p = $horner(0.00019841269718823285);
          p = $horner(0.0013888888931808223);
          p = $horner(0.0083333333333897484);
          p = $horner(0.041666666666576056);
          p = $horner(0.16666666666666589);
          return $horner(0.50000000000000052);
      }
  tanh:
    vector: |
      /* t / (t + 2), where t = e^(2 |a|) - 1. From 20 on that rounds to 1. */
      $unary {
          const $T x = 2 * $lesser($broadcast(20), $abs(a));
          const $T rounded = $madd(x, $broadcast($log2_e), $broadcast($rounder)), n = rounded - $rounder;
          const $T r = $reduced(x), power = $power_of_two(rounded);
          const $T t = $madd($madd($expm1_series(r), r * r, r), power, power - 1);
          return $copysign(t / (t + 2), a);
      }

  # For ISAs that fuse `madd`, which keeps the multiples of pi exact enough up to `many_turns`.
  pi_high: {f32: 0x1.921fb6p+1f, f64: 0x1.921fb54442d18p+1}
  pi_middle: {f32: (-0x1.777a5cp-24f), f64: 0x1.1a62633145c07p-53}
  pi_low: {f32: (-0x1.ee59dap-49f), f64: (-0x1.f1976b7ed8fbcp-109)}
  many_turns: {f32: 0x1p14f, f64: 0x1p30}
  inverse_pi: $literal(0.3183098861837907)
  even_rounder: $literal(0x1.8p$fraction_bits)
  sine_series:
    f32: |
      /* (sin r - r) / r^3, where a = r^2 */
      $unary {
          $T p = $broadcast($literal(2.60488021e-6));
          p = $horner(-0.000198092167);
          p = $horner(0.0083330613);
          return $horner(-0.166666594);
      }
    f64: |
      /* (sin r - r) / r^3, where a = r^2 */
      $unary {
          $T p = $broadcast($literal(2.7206331677376506e-15));
          p = $horner(-7.6429409499570659e-13);
          p = $horner(1.6058937801029892e-10);
          p = $horner(-2.5052106835689548e-8);
          p = $horner(2.7557319210740999e-6);
          p = $horner(-0.00019841269841206963);
          p = $horner(0.0083333333333331882);
          return $horner(-0.16666666666666666);
      }
  sine_past: |
    /* sin(a - n pi), negated where the last bit of `parity` is set. */
    $inline $T $self($T a, $T n, $T parity) {
        $T r = $madd(n, $broadcast(-$pi_high), a);
        r = $madd(n, $broadcast(-$pi_middle), r);
        r = $madd(n, $broadcast(-$pi_low), r);
        const $T square = r * r, sine = $madd($sine_series(square) * square, r, r);
        return ($T)(($T<unsigned>)sine ^ ($T<unsigned>)parity << ($bits - 1));
    }
  fused_sin: |
    $unary {
        const $T x = $abs(a), rounded = $madd(x, $broadcast($inverse_pi), $broadcast($even_rounder));
        if ($unlikely($any<mask>($gt(x, $broadcast($many_turns))))) return $any_sin(a);
        return ($T)(($T<unsigned>)$sine_past(x, rounded - $even_rounder, rounded) ^ (($T<unsigned>)a & $sign_bit));
    }
  fused_cos: |
    $unary {
        const $T x = $abs(a), rounded = $madd(x, $broadcast($inverse_pi), $broadcast(0.5)) + $even_rounder;
        if ($unlikely($any<mask>($gt(x, $broadcast($many_turns))))) return $any_cos(a);
        return $sine_past(x, rounded - $even_rounder - $literal(0.5), rounded);
    }
  any_sin: |
    $unary { return ($T){$each(sin${float_suffix}(a[$lane]))}; }
  any_cos: |
    $unary { return ($T){$each(cos${float_suffix}(a[$lane]))}; }
  sin: {vector: $any_sin($a)}
  cos: {vector: $any_cos($a)}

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
  log_series:
    f32: |
      /* (log(1 + a) - a) / a^2 */
      $unary {
          $T p = $broadcast($literal(0.0876788273));
          p = $horner(-0.143089682);
          p = $horner(0.149065197);
          p = $horner(-0.165698469);
          p = $horner(0.19963187);
          p = $horner(-0.250018001);
          p = $horner(0.333339185);
          return $horner(-0.499999911);
      }
    f64: |
      /* (2 atanh(s) - 2 s) / s^3, where a = s^2 */
      $unary {
          $T p = $broadcast($literal(0.1473406104933033));
          p = $horner(0.1532055210460368);
          p = $horner(0.1818329543937819);
          p = $horner(0.22222204095039566);
          p = $horner(0.28571428684281264);
          p = $horner(0.399999999997016);
          return $horner(0.6666666666666685);
      }
  log1p:
    f32: |
      $unary { return $madd($log_series(a), a * a, a); }
    f64: |
      /* log(1 + a) = 2 atanh(s), and 2 s = a - a s. */
      $unary {
          const $T s = a / (a + 2), square = s * s;
          return $madd(s, $madd($log_series(square), square, -a), a);
      }
  log:
    vector: |
      $unary {
          $T r;
          const $T n = $split_exponent(a, &r);
          return $madd(n, $broadcast($literal(0.6931471805599453)), $log1p(r));
      }
  log2:
    vector: |
      $unary {
          $T r;
          const $T n = $split_exponent(a, &r);
          return $madd($log1p(r), $broadcast($log2_e), n);
      }
  rsqrt: {vector: 1 / $sqrt($a)}

  log10, tan, asin, acos, atan, sinh, cosh, asinh, acosh, atanh, erf:
    vector: |
      $unary { return ($T){$each($same<scalar>(a[$lane]))}; }
  pow, atan2:
    vector: |
      $binary { return ($T){$each($same<scalar>(a[$lane], b[$lane]))}; }
