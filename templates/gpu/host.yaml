# What the launchers of every GPU target have in common.
inherits: c/family.yaml

names:
  reserved: kgen_* call stream queue work status

spell:
  helper_name: kg_host_$a
  mul:
    float strict: |
      /* Keeps the product from fusing with an addition. */
      $binary {
          const volatile $T product = a * b;
          return product;
      }
  update_mul: {float strict: "$a = $mul($a, $b)"}
  byte_count: sizeof($T) * (size_t)$a
  is_aligned: "!$is_misaligned($a, $b)"
  argument, index_argument: $a
  lane_bits: |
    /* How many threads share the inner loops of one iteration, as a power of two. Each should have a few trips, more
     * once a team spans several warps, unless there are too few teams to fill the device. */
    $inline int64_t $self(int64_t trips, int64_t teams, int64_t threads) {
        int64_t bits = 0;
        for (int64_t lanes = 1; lanes < threads && lanes < trips; lanes *= 2, bits++)
            if (trips <= lanes * (lanes < 32 ? 2 : 8) && teams >= 65536 / lanes) break;
        return bits;
    }
