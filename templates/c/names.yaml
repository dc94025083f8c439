# The names that C and C++ keep for themselves; see src/emit/names.h.
names:
  # Keywords; then macros and types of the standard headers; then the functions that generated code calls.
  reserved: >
    auto break case char const continue default do double else enum extern float for goto if inline int long register
    restrict return short signed sizeof static struct switch typedef union unsigned void volatile while asm typeof
    typeof_unqual alignas alignof bool true false constexpr nullptr static_assert thread_local defined and and_eq bitand
    bitor catch class compl concept consteval constinit const_cast co_await co_return co_yield decltype delete
    dynamic_cast explicit export friend mutable namespace new noexcept not not_eq operator or or_eq private protected
    public reinterpret_cast requires static_cast template this throw try typeid typename using virtual xor xor_eq

    _* KGEN_* char*_t wchar_t size_t ptrdiff_t int*_t uint*_t M_* FP_* INT[0-9]*_M[AI][XN] UINT[0-9]*_MAX INT_* UINT_*
    INTPTR_* UINTPTR_* INTMAX_* UINTMAX_* INT[0-9]*_WIDTH UINT[0-9]*_WIDTH HUGE_VAL* SNAN* SEEK_* RENAME_* SIG_ATOMIC_* PTRDIFF_*
    WCHAR_* WINT_* MATH_ERR* KMP_* omp_* BIG_ENDIAN BUFSIZ BYTE_ORDER EOF EXIT_FAILURE EXIT_SUCCESS FD_SETSIZE
    FILENAME_MAX FOPEN_MAX I INFINITY LITTLE_ENDIAN L_ctermid L_cuserid L_tmpnam MAXFLOAT MB_CUR_MAX NAN NDEBUG NFDBITS
    NULL PDP_ENDIAN P_tmpdir RAND_MAX SIZE_MAX SIZE_WIDTH TMP_MAX WCONTINUED WEXITED WNOHANG WNOWAIT WSTOPPED WUNTRACED
    complex imaginary errno i386 linux unix math_errhandling noreturn stderr stdin stdout abort kg_team kg_choose_isa
    kg_mpi_* MPI_* PMPI_* OMPI_* OPAL_* OPEN_MPI MPICH* ompi_* CHAR_BIT CHAR_M[AI][XN] SCHAR_M[AI][XN] UCHAR_MAX
    SHRT_M[AI][XN] USHRT_MAX LONG_M[AI][XN] ULONG_MAX LLONG_M[AI][XN] ULLONG_MAX

    fmod fmodf fabs fabsf sqrt sqrtf floor floorf ceil ceilf trunc truncf round roundf exp expf exp2 exp2f log logf log2
    log2f log10 log10f sin sinf cos cosf tan tanf asin asinf acos acosf atan atanf sinh sinhf cosh coshf tanh tanhf
    asinh asinhf acosh acoshf atanh atanhf erf erff copysign copysignf pow powf atan2 atan2f fma fmaf
  # What the C library declares. A variable may hide these, but a function or a table may not.
  external: >
    FILE va_* *_unlocked a64l abort abs acos acosf acosh acoshf acoshl acosl aligned_alloc alloca arc4random
    arc4random_buf arc4random_uniform asctime asctime_r asin asinf asinh asinhf asinhl asinl asprintf assert
    at_quick_exit atan atan2 atan2f atan2l atanf atanh atanhf atanhl atanl atexit atof atoi atol atoll basename bcmp
    bcopy bsearch bzero cabs cabsf cabsl cacos cacosf cacosh cacoshf cacoshl cacosl calloc canonicalize
    canonicalize_file_name canonicalizef canonicalizel carg cargf cargl casin casinf casinh casinhf casinhl casinl catan
    catanf catanh catanhf catanhl catanl cbrt cbrtf cbrtl ccos ccosf ccosh ccoshf ccoshl ccosl ceil ceilf ceill cexp
    cexpf cexpl cimag cimagf cimagl clearenv clearerr clock clock_adjtime clock_getcpuclockid clock_getres clock_gettime
    clock_nanosleep clock_settime clog clog10 clog10f clog10l clogf clogl close conj conjf conjl copysign copysignf
    copysignl cos cosf cosh coshf coshl cosl cpow cpowf cpowl cproj cprojf cprojl creal crealf creall csin csinf csinh
    csinhf csinhl csinl csqrt csqrtf csqrtl ctan ctanf ctanh ctanhf ctanhl ctanl ctermid ctime ctime_r cuserid daddl
    daylight ddivl dfmal difftime div dmull dprintf drand48 drand48_r drem dremf dreml dsqrtl dsubl dysize ecvt ecvt_r
    erand48 erand48_r erf erfc erfcf erfcl erff erfl execl execv execve exit exp exp10 exp10f exp10l exp2 exp2f exp2l
    expf expl explicit_bzero expm1 expm1f expm1l fabs fabsf fabsl fadd faddl fclose fcloseall fcvt fcvt_r fd_mask fd_set
    fdim fdimf fdiml fdiv fdivl fdopen feclearexcept fedisableexcept feenableexcept fegetenv fegetexcept fegetexceptflag
    fegetmode fegetround feholdexcept feof feraiseexcept ferror fesetenv fesetexcept fesetexceptflag fesetmode
    fesetround fetestexcept fetestexceptflag feupdateenv fflush ffma ffmal ffs ffsl ffsll fgetc fgetpos fgetpos64 fgets
    fileno finite finitef finitel flockfile floor floorf floorl fma fmaf fmal fmax fmaxf fmaximum fmaximum_mag
    fmaximum_mag_num fmaximum_mag_numf fmaximum_mag_numl fmaximum_magf fmaximum_magl fmaximum_num fmaximum_numf
    fmaximum_numl fmaximumf fmaximuml fmaxl fmaxmag fmaxmagf fmaxmagl fmemopen fmin fminf fminimum fminimum_mag
    fminimum_mag_num fminimum_mag_numf fminimum_mag_numl fminimum_magf fminimum_magl fminimum_num fminimum_numf
    fminimum_numl fminimumf fminimuml fminl fminmag fminmagf fminmagl fmod fmodf fmodl fmul fmull fopen fopen64
    fopencookie fork fpclassify fprintf fputc fputs fread free freopen freopen64 frexp frexpf frexpl fromfp fromfpf
    fromfpl fromfpx fromfpxf fromfpxl fscanf fseek fseeko fseeko64 fsetpos fsetpos64 fsqrt fsqrtl fsub fsubl ftell
    ftello ftello64 ftrylockfile funlockfile fwrite gamma gammaf gammal gcvt getc getchar getdate getdate_err getdate_r
    getdelim getenv getline getloadavg getpayload getpayloadf getpayloadl getpt getsubopt gettext getw gmtime gmtime_r
    grantpt hypot hypotf hypotl ilogb ilogbf ilogbl index initstate initstate_r isalnum isalnum_l isalpha isalpha_l
    isascii isblank isblank_l iscntrl iscntrl_l isctype isdigit isdigit_l isfinite isgraph isgraph_l isgreater isinf
    isinff isinfl isless islower islower_l isnan isnanf isnanl isnormal isprint isprint_l ispunct ispunct_l isspace
    isspace_l isunordered isupper isupper_l isxdigit isxdigit_l j0 j0f j0l j1 j1f j1l jn jnf jnl jrand48 jrand48_r kill
    l64a labs lcong48 lcong48_r ldexp ldexpf ldexpl ldiv lgamma lgamma_r lgammaf lgammaf_r lgammal lgammal_r link llabs
    lldiv llogb llogbf llogbl llrint llrintf llrintl llround llroundf llroundl localtime localtime_r log log10 log10f
    log10l log1p log1pf log1pl log2 log2f log2l logb logbf logbl logf logl lrand48 lrand48_r lrint lrintf lrintl lround
    lroundf lroundl main malloc mblen mbstowcs mbtowc memccpy memchr memcmp memcpy memfrob memmem memmove mempcpy
    memrchr memset mkdtemp mkostemp mkostemp64 mkostemps mkostemps64 mkstemp mkstemp64 mkstemps mkstemps64 mktemp mktime
    modf modff modfl mrand48 mrand48_r nan nanf nanl nanosleep nearbyint nearbyintf nearbyintl nextafter nextafterf
    nextafterl nextdown nextdownf nextdownl nexttoward nexttowardf nexttowardl nextup nextupf nextupl nrand48 nrand48_r
    obstack_printf obstack_vprintf offsetof on_exit open open_memstream pclose perror pipe popen posix_memalign
    posix_openpt pow pow10 powf powl printf pselect ptsname ptsname_r putc putchar putenv puts putw qecvt qecvt_r qfcvt
    qfcvt_r qgcvt qsort qsort_r quick_exit raise rand rand_r random random_r rawmemchr read realloc reallocarray
    realpath remainder remainderf remainderl remove remquo remquof remquol rename renameat renameat2 rewind rindex rint
    rintf rintl round roundeven roundevenf roundevenl roundf roundl rpmatch scalb scalbf scalbl scalbln scalblnf
    scalblnl scalbn scalbnf scalbnl scanf secure_getenv seed48 seed48_r select setbuf setbuffer setenv setlinebuf
    setpayload setpayloadf setpayloadl setpayloadsig setpayloadsigf setpayloadsigl setstate setstate_r setvbuf
    sigabbrev_np sigdescr_np signal signbit signgam significand significandf significandl sin sincos sincosf sincosl
    sinf sinh sinhf sinhl sinl sleep snprintf sprintf sqrt sqrtf sqrtl srand srand48 srand48_r srandom srandom_r sscanf
    stat stderr stdin stdout stpcpy stpncpy strcasecmp strcasecmp_l strcasestr strcat strchr strchrnul strcmp strcoll
    strcoll_l strcpy strcspn strdup strerror strerror_l strerror_r strerrordesc_np strerrorname_np strfromd strfromf
    strfroml strfry strftime strftime_l strlen strncasecmp strncasecmp_l strncat strncmp strncpy strndup strnlen strpbrk
    strptime strptime_l strrchr strsep strsignal strspn strstr strtod strtod_l strtof strtof_l strtok strtok_r strtol
    strtol_l strtold strtold_l strtoll strtoll_l strtoq strtoul strtoul_l strtoull strtoull_l strtouq strverscmp strxfrm
    strxfrm_l system tan tanf tanh tanhf tanhl tanl tempnam tgamma tgammaf tgammal time timegm timelocal timer_create
    timer_delete timer_getoverrun timer_gettime timer_settime timespec_get timespec_getres timezone tmpfile tmpfile64
    tmpnam tmpnam_r toascii tolower tolower_l totalorder totalorderf totalorderl totalordermag totalordermagf
    totalordermagl toupper toupper_l trunc truncf truncl tzname tzset u_char u_int u_long u_short ufromfp ufromfpf
    ufromfpl ufromfpx ufromfpxf ufromfpxl uint ulong ungetc unlockpt unsetenv ushort va_list valloc vasprintf vdprintf
    vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf wait wcstombs wctomb write y0 y0f y0l y1 y1f y1l yn ynf
    ynl
