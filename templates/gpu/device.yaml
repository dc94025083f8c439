# What device code has in common on every GPU target.
inherits: c/family.yaml

names:
  reserved: kgen_* index_t

spell:
  index_type: index_t
  unrolled: "#pragma unroll"
  unrolled_by: "#pragma unroll $a"
  is_narrow: sizeof(index_t) == 4
  rolled: "#pragma unroll 1"
  widen: ($T)$a
  is_aligned: (size_t)&$a % $b == 0

  min: {float: "fmin${float_suffix}($a, $b)"}
  max: {float: "fmax${float_suffix}($a, $b)"}
  rsqrt: rsqrt${float_suffix}($a)
  # `for_index` starts a helper on index_t, and `on_index` follows its name in a call.
  index_min: ${least_index}${on_index}($a, $b)
  index_max: ${greatest_index}${on_index}($a, $b)
  index_mod: ${wrap_index}${on_index}($a, $b)
  least_index: |
    $for_index $self(index_t a, index_t b) { return b < a ? b : a; }
  greatest_index: |
    $for_index $self(index_t a, index_t b) { return b > a ? b : a; }
  wrap_index: |
    /* An index that wraps around is seldom more than one period out, and a division is slow. */
    $for_index $self(index_t a, index_t b) {
        const index_t near = a < 0 ? a + (b > 0 ? b : 0) : a < b || b < 0 ? a : a - b;
        if (near >= 0 && near < b) return near;
        const index_t r = a % b;
        return r != 0 && (r < 0) != (b < 0) ? r + b : r;
    }

  # The operators of reductions, in which signed integers wrap.
  sum: {signed: ($T)(($T<unsigned>)$a + ($T<unsigned>)$b), any: "$add($a, $b)"}
  difference: {signed: ($T)(($T<unsigned>)$a - ($T<unsigned>)$b), any: "$sub($a, $b)"}
  product: {signed !8bit !16bit: ($T)(($T<unsigned>)$a * ($T<unsigned>)$b), any: "$mul($a, $b)"}

  # `team_total` and `exchanging` are each target's own; $a combines `value` with `other`.
  team_add: |
    $team_total($sum(value, other))
  team_mul: |
    $team_total($product(value, other))
  team_and: |
    $team_total($and(value, other))
  team_or: |
    $team_total($or(value, other))
  team_xor: |
    $team_total($xor(value, other))
  team_min: |
    $team_total($min(value, other))
  team_max: |
    $team_total($max(value, other))

  # Atomic updates that the hardware lacks.
  atomic_add: $atomically_add(&$a, $b)
  atomic_sub: $atomically_sub(&$a, $b)
  atomic_mul: $atomically_mul(&$a, $b)
  atomic_and: $atomically_and(&$a, $b)
  atomic_or: $atomically_or(&$a, $b)
  atomic_xor: $atomically_xor(&$a, $b)
  atomic_min: $atomically_min(&$a, $b)
  atomic_max: $atomically_max(&$a, $b)
  atomically_add: |
    $exchanging($sum(other, value))
  atomically_sub: |
    $exchanging($difference(other, value))
  atomically_mul: |
    $exchanging($product(other, value))
  atomically_and: |
    $exchanging($and(other, value))
  atomically_or: |
    $exchanging($or(other, value))
  atomically_xor: |
    $exchanging($xor(other, value))
  atomically_min: |
    $exchanging($min(other, value))
  atomically_max: |
    $exchanging($max(other, value))
  # An 8- or 16-bit element is changed within the 32-bit word around it.
  exchanging, exchanging_word: |-
    $inline void $self($space$T *place, $T value) {
        union { $word word; $T parts[sizeof($word) / sizeof($T)]; } wanted;
        const size_t part = $part_of_word(place);
        $space$word *const word = ($space$word *)(place - part);
        for ($word seen = $peek(word);;) {
            wanted.word = seen;
            const $T other = wanted.parts[part];
            wanted.parts[part] = $a;
            if (wanted.word == seen) return;
            const $word found = $compare_exchange(word, seen, wanted.word);
            if (found == seen) return;
            seen = found;
        }
    }
  part_of_word: {"32bit, 64bit": "0", any: (size_t)$a % 4 / sizeof($T)}
