dist_man_MANS += man/kgen-kdl.5
