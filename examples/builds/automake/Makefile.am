@KGENC_RULES@
total_KGENCFLAGS = --vary T=f32,f64

bin_PROGRAMS = demo
demo_SOURCES = main.c
nodist_demo_SOURCES = total.c
demo_LDADD = -lm
BUILT_SOURCES = total.h
EXTRA_DIST = total.kdl gain.kdl

clean-local: kgenc-clean
