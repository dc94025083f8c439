# HIP C++ on the device. A wavefront has `warpSize` lanes, which is 64 or 32 depending on the card.
inherits: cuda/device.yaml

machine:
  target: hip

names:
  reserved: hip[A-Z_]* HIP_* HIP[A-Z]* ADDRESS_SPACE_* CUDA_SUCCESS GENERIC_GRID_LAUNCH MASK[12] uchar ullong lane_id

spell:
  # The second number counts wavefronts on each of a compute unit's four SIMDs, and not blocks.
  resident_bounds: __launch_bounds__($a, ($a * $b + 255) / 256)
  from_f16: (float)__builtin_bit_cast(_Float16, (uint16_t)$a)
  to_f16: |
    $inline uint32_t $self(float a) {
        return a == a ? __builtin_bit_cast(uint16_t, (_Float16)a) : 0x7e00u | (__float_as_uint(a) >> 16 & 0x8000u);
    }
  texture, streamed: {any: $a}
  mul:
    float strict: |
      /* Keeps the product from fusing with an addition. */
      $binary {
          $T product = a * b;
          __asm__("" : "+v"(product));
          return product;
      }
  # Only these types have a minimum and a maximum in every version of HIP.
  atomic_min: {i64: "$atomically_min(&$a, $b)"}
  atomic_max: {i64: "$atomically_max(&$a, $b)"}
  # The lanes of a wavefront cannot wait for each other at a lock.
  exchanging: |-
    $exchanging_word($a)
  warp_size: warpSize
  shuffle_xor: {"8bit, 16bit, bool": "($T)__shfl_xor((int)$a, $b)", any: "__shfl_xor($a, $b)"}
