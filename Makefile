# Static programs run in images that hold nothing else.
export CGO_ENABLED := 0

# macOS has make 3.81, which knows no .SHELLFLAGS, and bash 3.2.
SHELL := bash

.PHONY: build-libpcap test-libpcap lint-libpcap
.PHONY: test test-long test-wire test-race properties
.PHONY: build install uninstall dist demo up down lint check-macos bench bench-real-time fast-study profile answer validation soak clean
.PHONY: install-nfpm demo-containers

# A tag such as v1.2.0 names a release. Before the first, and without git, the version is this one.
UNRELEASED := v0.1.0-dev
describe = $(shell test -e .git && git describe --dirty $(1) 2>/dev/null)
VERSION := $(or $(call describe,--tags --match 'v[0-9]*'),$(UNRELEASED)$(addprefix +,$(call describe,--always --exclude '*')))

BIN := bin
PROGRAMS := gselab gselab-containers switchd trafficd
PACKAGES := ./orchestrator/cmd/gselab ./orchestrator/cmd/gselab-containers ./switchd/cmd/switchd ./traffic/cmd/trafficd
LINK := -s -w -X gselab/orchestrator/internal/cli.release=$(VERSION)
GO_BUILD = go build -buildvcs=false -ldflags="$(LINK)" -o "$(BIN)/"
ALL_BUILT = $(addprefix $(BIN)/,$(PROGRAMS))

build:
	$(GO_BUILD) $(PACKAGES)

PREFIX ?= /usr/local
# The shell does not expand a tilde within quotes.
TO = $(DESTDIR)$(if $(filter ~%,$(firstword $(PREFIX))),$(HOME)$(subst ~,,$(PREFIX)),$(PREFIX))
BASH_COMPLETION := share/bash-completion/completions/gselab
ZSH_COMPLETION := share/zsh/site-functions/_gselab
FISH_COMPLETION := share/fish/vendor_completions.d/gselab.fish

# Under sudo, Go is often not on the PATH, so what the user has built is installed.
install: $(if $(SUDO_USER),$(ALL_BUILT),build)
	umask 022 && for dir in bin $(dir $(BASH_COMPLETION) $(ZSH_COMPLETION) $(FISH_COMPLETION)); do mkdir -p "$(TO)/$$dir" || exit; done
	install -m 755 $(addprefix "$(BIN)"/,$(PROGRAMS)) "$(TO)/bin"
	umask 022 && "$(BIN)/gselab" completion bash >"$(TO)/$(BASH_COMPLETION)"
	umask 022 && "$(BIN)/gselab" completion zsh >"$(TO)/$(ZSH_COMPLETION)"
	umask 022 && "$(BIN)/gselab" completion fish >"$(TO)/$(FISH_COMPLETION)"

uninstall:
	rm -f $(addprefix "$(TO)"/,$(addprefix bin/,$(PROGRAMS)) $(BASH_COMPLETION) $(ZSH_COMPLETION) $(FISH_COMPLETION))

ARCHES ?= amd64 arm64
DIST_SYSTEMS ?= linux darwin
DIST_FORMATS ?= tar.gz deb rpm
DIST := dist
# This keeps the builder's folders out of the programs. It costs a compilation of every package.
DIST_FLAGS := -trimpath
# nfpm writes the .deb and the .rpm. Named with its version, it adds nothing to go.mod.
NFPM_PACKAGE := github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
NFPM ?= go run $(NFPM_PACKAGE)

dist:
	VERSION="$(VERSION)" ARCHES="$(ARCHES)" BIN="$(BIN)" DIST="$(DIST)" PACKAGES="$(PACKAGES)" \
		DIST_SYSTEMS="$(DIST_SYSTEMS)" DIST_FORMATS="$(DIST_FORMATS)" NFPM="$(NFPM)" \
		.ci/dist -buildvcs=false $(DIST_FLAGS) -ldflags="$(LINK)"

# For the tests of the packages, which download nothing.
install-nfpm:
	go install $(NFPM_PACKAGE)

# Virtual time needs only gselab. Any other program that is already there is rebuilt with it, since an old one may have the same version.
DEMO_PACKAGES = $(foreach p,$(PACKAGES),$(if $(filter %/gselab,$(p)),$(p),$(shell test -e "$(BIN)/$(notdir $(p))" && echo $(p))))

# GOGC has the compiler collect its garbage less often, which shortens the wait for a little more memory.
demo:
	@echo "Building $(notdir $(DEMO_PACKAGES)). The first time, Go downloads and compiles the libraries, which can take a minute."
	@GOGC=$${GOGC:-400} $(GO_BUILD) $(DEMO_PACKAGES)
	"$(BIN)/gselab" run demo
	@why=$$(DOCKER_SOCKET="$(DOCKER_SOCKET)" .ci/why-no-containers) || exit; echo; \
	if [ -z "$$why" ]; then $(MAKE) --no-print-directory demo-containers; else \
		echo "That was virtual time. Containers were left out, because $$why."; \
		echo 'For them, and for deploy, serve and doctor, `make build` builds the other programs.'; fi

demo-containers:
	@echo "That was virtual time. Containers can run here, so the same demo follows as containers that exchange real frames."
	@echo "Building containerlab, Docker's client and the nodes. The first time takes some minutes; Ctrl-C keeps the results above."
	@$(GO_BUILD) $(PACKAGES)
	"$(BIN)/gselab" run demo --engine auto

PULL ?= 1
DOCKER_SOCKET := /var/run/docker.sock
# Sudo asks for no password here. It says that one is required only to those who may use it.
MAY_SUDO = [ "$$(id -u)" != 0 ] && { sudo -n true || LC_ALL=C sudo -nv 2>&1 | grep -Eq 'password|authentication'; } 2>/dev/null

# Containers need root, so sudo is used if it would get them. Otherwise gselab says why the lab runs in virtual time.
up: build
	@if [ "$$(uname)" = Linux ] && [ -S "$(DOCKER_SOCKET)" ] && $(MAY_SUDO) && sudo true; then as_root=sudo; else as_root=; fi; \
	$$as_root "$(BIN)/gselab" deploy demo --engine auto --loop $(if $(filter 0,$(PULL)),,--pull)

# Status 3 says that the lab may be root's.
down: $(ALL_BUILT)
	@said=$$("$(BIN)/gselab" destroy demo 2>&1); status=$$?; \
	if [ $$status = 3 ] && $(MAY_SUDO); then sudo "$(BIN)/gselab" destroy demo; else echo "$$said"; exit $$status; fi

# `make demo` may have built only the first.
$(ALL_BUILT):
	@command -v go >/dev/null || { echo '$@ is not built, and Go is not on the PATH: run `make build` first, without sudo' >&2; exit 1; }
	$(MAKE) build

# Property tests draw the same cases on every run, and leave no files.
export RAPID_SEED := 1
export RAPID_NOFAILFILE := true

# With -short, some tests take smaller labs or a sample of their cases. Vetting is left to lint.
test:
	@set -o pipefail; go test -short -vet=off -json -timeout 20m ./... | go run ./orchestrator/internal/tools/testlog

test-long:
	@set -o pipefail; go test -json -timeout 40m ./... | go run ./orchestrator/internal/tools/testlog

# Real programs on real-time labs. These tests need root and Docker, and run one at a time, as the labs follow the wall clock.
test-wire:
	@set -o pipefail; GSELAB_TEST_WIRE=1 go test -count=1 -p 1 -vet=off -json -timeout 30m -run '^TestWire' $(WITH_WIRE_TESTS) | \
		go run ./orchestrator/internal/tools/testlog
WITH_WIRE_TESTS = $(sort $(dir $(shell grep -rl --include='*_test.go' '^func TestWire' ./orchestrator ./switchd)))

# The packages whose goroutines share data. guards runs every preset side by side, on 1, 2, 3 or 16 threads. This needs a C compiler.
CONCURRENT := ./orchestrator ./switchd/daemon ./switchd/node ./switchd/internal/crew $(addprefix ./orchestrator/internal/,\
	run/comparison study/campaign live live/gnmi live/loopback live/prometheus live/telemetry tools/guards)
RACE := CGO_ENABLED=1 go test -race -json -timeout 20m
# Of fast-forward's tests, which are long, only those on threads.
test-race:
	@set -o pipefail; { $(RACE) $(CONCURRENT) && $(RACE) -run Threads ./orchestrator/internal/run/accuracy; } | \
		go run ./orchestrator/internal/tools/testlog

# Tries each property on CASES new cases. A seed of 0 asks for a random one, which a failure prints.
CASES ?= 3000
WITH_PROPERTIES = $(shell go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./... | awk '/pgregory.net\/rapid/ {print $$1}')
properties:
	RAPID_SEED=0 RAPID_CHECKS=$(CASES) go test -count=1 -timeout 0 $(WITH_PROPERTIES)

# A Node.js that is not Debian's does not look there for the modules of Debian's eslint.
lint: export NODE_PATH := /usr/share/nodejs
lint:
	golangci-lint run
	go vet ./...
	eslint --format unix dashboards
	tsc -p dashboards

# Compiles for macOS, and vets what is built there, tests included.
MACOS_ARCHES ?= arm64 amd64
check-macos:
	for arch in $(MACOS_ARCHES); do \
		GOOS=darwin GOARCH=$$arch go vet -pgo=off ./... && \
		GOOS=darwin GOARCH=$$arch go build -buildvcs=false -pgo=off -o "$(BIN)/darwin-$$arch/" $(PACKAGES) || exit; \
	done

# Build, test and lint, for a switchd that does its I/O through libpcap. These need a C compiler and libpcap-dev.
build-libpcap: build
	CGO_ENABLED=1 go build -tags libpcap -ldflags="-s -w" -o bin/ ./switchd/cmd/switchd

test-libpcap:
	@set -o pipefail; CGO_ENABLED=1 go test -tags libpcap -json ./switchd/internal/packetio | go run ./orchestrator/internal/tools/testlog

lint-libpcap:
	CGO_ENABLED=1 golangci-lint run --build-tags libpcap ./switchd/internal/packetio
	CGO_ENABLED=1 go vet -tags libpcap ./switchd/internal/packetio

# HTSIM is the folder of htsim's programs, UET_HTSIM that of htsim_uec if it is another, and INPUTS one with perm128.cm,
# perm1024.cm and perm8192.cm. ROWS picks rows. All are optional.
bench: build
	go run ./orchestrator/internal/tools/bench -gselab bin/gselab -htsim "$(HTSIM)" -uet-htsim "$(UET_HTSIM)" -inputs "$(INPUTS)" -only "$(ROWS)"

# Runs ping and iperf3 through a real-time lab, and through bare forwarders. This needs root and Docker.
bench-real-time: build
	go test ./switchd/daemon -run '^$$' -bench RealTime -benchtime 5x -gselab "$(abspath $(BIN))/gselab"

# STUDY has flags for the program, such as STUDY='-seed 2 -labs 16'.
fast-study: build
	go run ./orchestrator/internal/tools/faststudy -gselab bin/gselab $(STUDY)

# Rewrites the profile that the compiler optimises gselab by. It is worth doing after the devices have changed much.
profile:
	scratch=$$(mktemp -d) && trap 'rm -r "$$scratch"' EXIT && \
	go test -trimpath -run '^$$' -bench TypicalRuns -benchtime 6x -o "$$scratch/" -cpuprofile "$$scratch/cpu" ./orchestrator/internal/cli && \
	cp "$$scratch/cpu" orchestrator/cmd/gselab/default.pgo

# CAMPAIGN has flags for each campaign, such as CAMPAIGN='--slurm --tasks 100'. Stored runs serve one build of gselab,
# so this one has no version, which would change with every commit and with the page itself.
answer:
	go build -buildvcs=false -o "$(BIN)/answer/" ./orchestrator/cmd/gselab
	go run ./orchestrator/internal/tools/answer -gselab "$(BIN)/answer/gselab" -- $(CAMPAIGN)

# TABLES has the starts of the names of the tables to rewrite, such as TABLES=hardware. By default all are.
validation:
	go run ./orchestrator/internal/tools/validation docs/reference/validation.md $(TABLES)

# SOAK has flags for the program, such as SOAK='-seed 5000 -chaos 0'.
soak:
	go run ./orchestrator/internal/tools/soak $(SOAK)

clean:
	rm -rf bin dist
