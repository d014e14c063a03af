# The demo and the tests need only Go and git.
export CGO_ENABLED = 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
# If this checkout came from GitHub, `almanac init` points workflows at that commit.
ORIGIN := $(shell git remote get-url origin 2>/dev/null | sed -nE 's,\.git$$,,; s,^.*github\.com[:/]([A-Za-z0-9._-]+/[A-Za-z0-9._-]+)$$,\1,p')
SOURCE ?= $(if $(ORIGIN),$(ORIGIN)@$(shell git rev-parse HEAD))
BUILD = go build -trimpath -ldflags '-s -w -X main.version=$(VERSION) -X main.source=$(SOURCE)'
PREFIX ?= $(HOME)/.local
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DIST = dist
FUZZTIME ?= 20s

# The packages that start goroutines. A night also drives those of analyze, render and site.
CONCURRENT = ./internal/parallel ./internal/gh/... ./data/... ./harvest ./cmd/almanac/internal/night \
	./cmd/almanac/internal/scaffold
# Tests that repeat one path very often. Under the race detector they take minutes, and reach nothing new.
REPETITIVE = FullDiskAtAnyWrite|EveryKindOfValue|SmallBudgets|DeletionsBetweenPages|PastTheSearchCap
# The packages that are in the binary, between commas.
SHIPPED = $(shell go list -deps ./cmd/almanac | grep '^almanac/' | paste -sd , -)

.PHONY: build install demo test test-race test-tools cover lint tidy schemas fuzz bench dist

build:
	$(BUILD) -o bin/ ./cmd/almanac

install: build
	mkdir -p '$(PREFIX)/bin'
	cp bin/almanac '$(PREFIX)/bin/'
	@echo 'Installed in $(PREFIX)/bin, which must be on your PATH.'

demo: build
	@bin/almanac demo

test:
	go test ./...

# Needs a C compiler.
test-race:
	CGO_ENABLED=1 go test -race -skip '$(REPETITIVE)' $(CONCURRENT)

# Needs chromium, duckdb, actionlint, shellcheck, act, weed (SeaweedFS), curl and python3 on the PATH.
# These tests build almanac themselves, so Go's cache of results would not notice a change to it.
test-tools:
	go -C tools test -count=1 ./...

# Counts what any test runs, in its own process or in one that it starts.
cover:
	mkdir -p bin
	go test -coverpkg=$(SHIPPED) -coverprofile=bin/cover.out ./... >bin/cover.log || { cat bin/cover.log; exit 1; }
	go tool cover -html=bin/cover.out -o bin/cover.html
	@awk -f tools/cover.awk bin/cover.out
	@echo 'Each line is in bin/cover.html.'

lint:
	golangci-lint run
	go vet ./...
	cd tools && golangci-lint run
	go -C tools vet ./...

# tools/ requires almanac, so a change to almanac's requirements changes both modules.
tidy:
	go mod tidy
	go -C tools mod tidy

# Writes the JSON Schemas of report.json in docs, from the types of the records and their comments.
schemas:
	go -C tools test -count=1 -run TestTheSchemasFollowTheTypes . -write-schemas

fuzz:
	@for file in $$(git grep -l '^func Fuzz' -- '*_test.go' ':!tools'); do \
		for name in $$(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\).*/\1/p' $$file); do \
			go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x ./$$(dirname $$file) || exit 1; \
		done; \
	done

# Needs python3, duckdb and chromium on the PATH. ONLY names some of the benchmarks.
bench: build
	go -C tools run ./bench ../bin/almanac $(ONLY)

# Needs tar and zip. action/install.sh relies on the names of the archives, and on SHA256SUMS.
dist:
	rm -rf $(DIST)
	mkdir -p $(DIST)/licences
	cat render/assets/echarts/*.txt > $(DIST)/licences/echarts.txt
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/almanac | sort -u | \
		while read -r module dir; do \
			file="$(DIST)/licences/$$(echo "$$module" | tr / _).txt"; \
			cat "$$dir"/L[Ii][Cc][Ee][Nn][CScs][Ee]* > "$$file" || exit 1; \
			find "$$dir" -maxdepth 1 -name 'NOTICE*' -exec cat {} + >> "$$file" || exit 1; \
		done
	for platform in $(PLATFORMS); do \
		name="almanac-$(VERSION)-$${platform%/*}-$${platform#*/}"; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(BUILD) -o "$(DIST)/$$name/" ./cmd/almanac && \
		cp -R README.md CHANGELOG.md LICENSE docs $(DIST)/licences "$(DIST)/$$name/" && \
		case $$platform in \
			windows/*) (cd $(DIST) && zip -qr "$$name.zip" "$$name") ;; \
			*) tar -C $(DIST) -czf "$(DIST)/$$name.tar.gz" "$$name" ;; \
		esac && rm -r "$(DIST)/$$name" || exit 1; \
	done
	rm -r $(DIST)/licences
	cd $(DIST) && if command -v sha256sum >/dev/null; then sha256sum almanac-*; else shasum -a 256 almanac-*; fi > SHA256SUMS
