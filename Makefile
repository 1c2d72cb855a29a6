# Whatever these targets install goes into build/library; none needs root.

LIBRARY := $(CURDIR)/build/library
export R_LIBS := $(LIBRARY)$(if $(R_LIBS),:$(R_LIBS))

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
NEED := Rscript tools/dependencies.R "$(LIBRARY)"
INSTALLED := build/library/lithe/DESCRIPTION

C_SOURCES := $(wildcard src/*.c src/*/*.c)
C_HEADERS := $(wildcard src/*/*.h inst/include/lithe/*.h)
# The folders are listed so that removing a file counts as a change.
PACKAGE := DESCRIPTION NAMESPACE configure src/Makevars.in R man \
  $(wildcard R/*.R man/*.Rd inst/*/*) $(C_SOURCES) $(C_HEADERS)

C_FLAGS = -Isrc -Iinst/include -isystem "$(shell Rscript -e 'cat(R.home("include"))')" \
  $(filter -D%,$(shell grep ^PKG_CPPFLAGS src/Makevars.in))
EACH_SOURCE = printf '%s\n' $(C_SOURCES) | xargs -P $(JOBS) -I FILE

ENGINES ?= lithe
WORKLOADS ?= all
SEEDS ?= 1

.PHONY: demo test install lint lint-r lint-format lint-tidy lint-warnings \
  docs check bench clean

demo: install
	Rscript inst/examples/pump.R

# FILTER is a regular expression that picks test files by name.
test: install
	@$(NEED) testthat
	@Rscript tools/test.R '$(FILTER)'

install: $(INSTALLED)

$(INSTALLED): $(PACKAGE)
	@$(NEED)
	MAKEFLAGS=-j$(JOBS) R CMD INSTALL --library="$(LIBRARY)" .

lint: lint-r lint-format lint-warnings lint-tidy

lint-r: install
	@$(NEED) lintr
	Rscript tools/lint.R

lint-format:
	@echo clang-format
	@clang-format --dry-run -Werror $(C_SOURCES) $(C_HEADERS)

# Optimised, since some warnings need the optimiser's analysis.
lint-warnings:
	@echo "cc -Wall -Wextra -Werror"
	@$(EACH_SOURCE) $(shell R CMD config CC) $(C_FLAGS) -O2 \
	  -Wall -Wextra -Werror -S FILE -o /dev/null

lint-tidy:
	@echo clang-tidy
	@$(EACH_SOURCE) clang-tidy --quiet FILE -- $(C_FLAGS) -fno-caret-diagnostics

docs:
	@$(NEED) roxygen2 pkgload pkgbuild
	Rscript -e 'roxygen2::roxygenise()'
	@# roxygen2 leaves unoptimised objects, which an install would reuse.
	rm -f src/*.o src/*/*.o src/*.so

check:
	@$(NEED) testthat knitr rmarkdown
	cd build && rm -f lithe_*.tar.gz && R CMD build .. && \
	  R CMD check --no-manual lithe_*.tar.gz
	@! grep -q '^Status:.*WARNING' build/lithe.Rcheck/00check.log

bench: install
	@$(NEED) jsonlite posterior
	Rscript bench/compare.R $(ENGINES) $(WORKLOADS) $(SEEDS)

clean:
	rm -rf build src/Makevars src/*.o src/*/*.o src/*.so
