# The demo and the tests need only Go and git.
export CGO_ENABLED = 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
# If this checkout came from GitHub, `almanac init` points workflows at that commit.
ORIGIN := $(shell git remote get-url origin 2>/dev/null | sed -nE 's,\.git$$,,; s,^.*github\.com[:/]([A-Za-z0-9._-]+/[A-Za-z0-9._-]+)$$,\1,p')
SOURCE ?= $(if $(ORIGIN),$(ORIGIN)@$(shell git rev-parse HEAD))
BUILD = go build -trimpath -ldflags '-s -w -X main.version=$(VERSION) -X main.source=$(SOURCE)'
PREFIX ?= $(HOME)/.local
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
FUZZTIME ?= 20s

.PHONY: build install demo test test-tools lint fuzz bench dist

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

# Needs chromium, duckdb, actionlint and python3 on the PATH.
test-tools:
	go test -tags tools -run '^TestTool' ./cmd/almanac

lint:
	golangci-lint run
	go vet -tags tools ./...

fuzz:
	@for name in $$(go test -list '^Fuzz' ./harvest/artifact | grep '^Fuzz'); do \
		go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x ./harvest/artifact || exit 1; \
	done

# Needs python3 and duckdb on the PATH. ONLY names some of the benchmarks.
bench: build
	go run ./cmd/almanac/internal/bench bin/almanac $(ONLY)

# Needs tar and zip.
dist:
	rm -rf dist
	mkdir -p dist/licences
	cat render/assets/echarts/*.txt > dist/licences/echarts.txt
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/almanac | sort -u | \
		while read -r module dir; do cat "$$dir"/L[Ii][Cc][Ee][Nn][CScs][Ee]* > "dist/licences/$$(echo "$$module" | tr / _).txt" || exit 1; done
	for platform in $(PLATFORMS); do \
		name="almanac-$(VERSION)-$${platform%/*}-$${platform#*/}"; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(BUILD) -o "dist/$$name/" ./cmd/almanac && \
		cp -R README.md CHANGELOG.md LICENSE docs dist/licences "dist/$$name/" && \
		case $$platform in \
			windows/*) (cd dist && zip -qr "$$name.zip" "$$name") ;; \
			*) tar -C dist -czf "dist/$$name.tar.gz" "$$name" ;; \
		esac && rm -r "dist/$$name" || exit 1; \
	done
	rm -r dist/licences
	cd dist && if command -v sha256sum >/dev/null; then sha256sum almanac-*; else shasum -a 256 almanac-*; fi > SHA256SUMS
