# meson setup build && meson compile -C build
project('demo', 'c', default_options: ['optimization=2'])

kgenc = generator(
  find_program('kgenc', native: true),
  arguments: ['@INPUT@', '-o', '@OUTPUT0@', '-MF', '@DEPFILE@', '--arch', host_machine.cpu_family(), '@EXTRA_ARGS@'],
  output: ['@BASENAME@.c', '@BASENAME@.h'],
  depfile: '@BASENAME@.d',
)

executable('demo', 'main.c', kgenc.process('power.kdl'), dependencies: meson.get_compiler('c').find_library('m'))
