# What users' builds, shells and editors read.
dist_pkgdata_DATA = integration/kgenc.mk
aclocaldir = $(datadir)/aclocal
dist_aclocal_DATA = integration/kgenc.m4

cmakedir = $(datadir)/cmake/kgenc
cmake_DATA = kgenc-config.cmake kgenc-config-version.cmake
CLEANFILES += $(cmake_DATA)
$(cmake_DATA): %: integration/%.in Makefile
	$(AM_V_GEN)sed -e 's|@version[@]|$(VERSION)|' \
	    -e "s|@bindir_from_cmakedir[@]|$(call relative_path,$(cmakedir),$(bindir))|" $< >$@

# For kgenc --print-datadir.
nodist_kgenc_SOURCES = datadir.c
CLEANFILES += datadir.c
datadir.c: Makefile
	$(AM_V_GEN)echo "const char datadir_from_bindir[] = \"$(call relative_path,$(bindir),$(pkgdatadir))\";" >$@

completiondir = $(datadir)/bash-completion/completions
completion_DATA = integration/bash/kgenc integration/bash/kgen-run
CLEANFILES += $(completion_DATA)
$(completion_DATA): integration/completion.bash
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp $< $@

# These are installed as the folders that they are: docs/ and examples/ side by side, so that links between them hold.
doc_DATA = CHANGELOG.md LICENSE $(notdir $(wildcard $(srcdir)/README.md))
files_under = $$(cd $(srcdir) && find $1 -type f ! -name local.mk ! -name '*~' ! -name '.*')
install_folders = for file in $(call files_under,$1); do \
    $(MKDIR_P) "$(DESTDIR)$2/$${file%/*}" && $(INSTALL_DATA) "$(srcdir)/$$file" "$(DESTDIR)$2/$$file" || exit; done
uninstall_folders = for file in $(call files_under,$1); do rm -f "$(DESTDIR)$2/$$file"; done

install-data-local:
	$(call install_folders,docs examples,$(docdir))
	$(call install_folders,editors,$(pkgdatadir))

uninstall-local:
	$(call uninstall_folders,docs examples,$(docdir))
	$(call uninstall_folders,editors,$(pkgdatadir))

uninstall-hook:
	for folder in '$(DESTDIR)$(docdir)' '$(DESTDIR)$(pkgdatadir)' '$(DESTDIR)$(cmakedir)'; do \
	    test ! -d "$$folder" || find "$$folder" -type d -empty -delete; done
