# The names that a module exports. Any Fortran name will do.
names:
  ignores_case: true
  longest: 63
  reserved: _*

# Compilers warn of a procedure that is defined under the name of one of the standard's intrinsics, such as `transpose`.
# It is then defined under another name, in a module of its own, and renamed on its way out.
intrinsics: >
  abs achar acos acosh adjustl adjustr aimag aint all allocated alog alog10 amax0 amax1 amin0 amin1 amod anint any asin
  asinh associated atan atan2 atanh atomic_add atomic_and atomic_cas atomic_define atomic_fetch_add atomic_fetch_and
  atomic_fetch_or atomic_fetch_xor atomic_or atomic_ref atomic_xor bessel_j0 bessel_j1 bessel_jn bessel_y0 bessel_y1
  bessel_yn bge bgt bit_size ble blt btest cabs ccos ceiling cexp char clog cmplx co_broadcast co_max co_min co_reduce
  co_sum command_argument_count conjg cos cosh coshape count cpu_time cshift csin csqrt dabs dacos dasin datan datan2
  date_and_time dble dcos dcosh ddim dexp digits dim dint dlog dlog10 dmax1 dmin1 dmod dnint dot_product dprod dshiftl
  dshiftr dsign dsin dsinh dsqrt dtan dtanh eoshift epsilon erf erfc erfc_scaled event_query execute_command_line exp
  exponent extends_type_of failed_images findloc float floor fraction gamma get_command get_command_argument
  get_environment_variable get_team huge hypot iabs iachar iall iand iany ibclr ibits ibset ichar idim idint idnint ieor
  ifix image_index image_status index int ior iparity is_contiguous is_iostat_end is_iostat_eor ishft ishftc isign kind
  lbound lcobound leadz len len_trim lge lgt lle llt log log10 log_gamma logical maskl maskr matmul max max0 max1
  maxexponent maxloc maxval merge merge_bits min min0 min1 minexponent minloc minval mod modulo move_alloc mvbits
  nearest new_line nint norm2 not null num_images out_of_range pack parity popcnt poppar precision present product radix
  random_init random_number random_seed range rank real reduce repeat reshape rrspacing same_type_as scale scan
  selected_char_kind selected_int_kind selected_real_kind set_exponent shape shifta shiftl shiftr sign sin sinh size
  sngl spacing spread sqrt stopped_images storage_size sum system_clock tan tanh team_number this_image tiny trailz
  transfer transpose trim ubound ucobound unpack verify
