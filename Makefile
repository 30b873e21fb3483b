TEMPL_VERSION := v0.3.1118
SQLC_VERSION  := v1.31.1
LINT_VERSION  := v2.15.0
VULN_VERSION  := v1.10.0
FGA_VERSION   := v1.23.0

# Tools are built once per version and shared by every clone.
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/stale/tools
TEMPL := $(TOOLS)/templ-$(TEMPL_VERSION)/templ
SQLC  := $(TOOLS)/sqlc-$(SQLC_VERSION)/sqlc
LINT  := $(TOOLS)/golangci-lint-$(LINT_VERSION)/golangci-lint
VULN  := $(TOOLS)/govulncheck-$(VULN_VERSION)/govulncheck
FGA   := $(TOOLS)/openfga-$(FGA_VERSION)/openfga

PKG ?= ./...
SEED ?= 1
FAULTS ?= 200
SIZES ?= 10000 100000 1000000
FACTS ?= 0 1000 100000 1000000
PEER_FACTS ?= 100000
TICKETS ?= 300000

# BENCHED holds the packages that have benchmarks of their own, which `make bench` runs first.
BENCHED := $(addprefix ./memory/,firewall controls oddity review ingest importer connect recall)

absolute = $(if $(filter-out /%,$(firstword $1)),$(CURDIR)/)$1

.PHONY: build dist fuzz vulncheck generate templ sqlc css tools-doc test check-generated format check-format vet lint typecheck browser ocr shell-tools peers soak without-revision-check bench
.NOTPARALLEL:

build:
	go build -o stale ./cmd/stale

dist:
	.tools/dist.sh $(or $(PLATFORMS),linux/amd64 linux/arm64 darwin/amd64 darwin/arm64)

generate: templ sqlc css tools-doc

templ: $(TEMPL)
	$(TEMPL) generate -log-level warn

sqlc: $(SQLC)
	$(SQLC) generate -f db/postgres/sqlc.yaml

css:
	.tools/web/build.sh

tools-doc:
	go run ./handlers/api/toolsdoc

# Tests spend much of their time waiting on the stores and the browser, so more run at once than there are cores.
test: browser ocr shell-tools peers check-generated check-format vet lint typecheck
	go test -race -vet off -p 4 -timeout 30m $(PKG)

check-generated:
	.tools/unchanged-by.sh "run 'make generate'" $(MAKE) generate

format: $(TEMPL) $(LINT)
	$(LINT) fmt
	$(TEMPL) fmt -log-level warn .

check-format: $(TEMPL) $(LINT)
	.tools/unchanged-by.sh "run 'make format'" $(MAKE) format

vet:
	go vet $(PKG)

lint: $(LINT)
	$(LINT) run $(PKG)

fuzz:
	.tools/fuzz.sh $(or $(FUZZTIME),30s) $(PKG)

vulncheck: $(VULN)
	$(VULN) $(PKG)

typecheck:
	.tools/web/typecheck.sh

browser:
	.tools/ensure-program.sh chromium

ocr:
	.tools/ensure-program.sh tesseract

# The tutorial's test runs its commands. They use curl's --json, which came in 7.82.
shell-tools:
	.tools/ensure-program.sh curl
	.tools/ensure-program.sh jq
	@curl --help all | grep -q -e '--json' || { echo "The tests need curl 7.82 or later. Put one first on PATH." >&2; exit 1; }

peers:
	.tools/peers/install.sh

soak: without-revision-check
	go test -v -count 1 -timeout 0 -run 'Incidents|Reaffirms|Killed|Histories' ./memory/recall -incidents 1000 -histories 300 -kills 25 -seed $(SEED)
	go test -v -count 1 -timeout 0 -run ThroughFaults ./cmd/stale -faults $(FAULTS) -faults.seed $(SEED)

without-revision-check:
	.tools/without-revision-check.sh

# The cmd/stale package goes last, so that the run ends with its tables. docs/performance.md explains the variables.
bench: $(FGA)
	$(if $(STEPS),,go test -run '^$$' -timeout 30m -bench . $(BENCHED))
	go test -run '^$$' -timeout 0 -bench '$(if $(STEPS),Targets|History,.)' ./cmd/stale \
		-args -seed '$(SEED)' -sizes '$(SIZES)' -steps '$(STEPS)' -graph '$(call absolute,$(GRAPH))' -keep '$(call absolute,$(KEEP))' \
		-questions '$(call absolute,$(QUESTIONS))' -facts '$(FACTS)' -peer-facts '$(PEER_FACTS)' -tickets '$(TICKETS)' -openfga '$(FGA)'

$(FGA):
	GOBIN=$(@D) go install github.com/openfga/openfga/cmd/openfga@$(FGA_VERSION)

$(TEMPL):
	GOBIN=$(@D) go install github.com/a-h/templ/cmd/templ@$(TEMPL_VERSION)

$(SQLC):
	GOBIN=$(@D) CGO_ENABLED=0 go install github.com/sqlc-dev/sqlc/cmd/sqlc@$(SQLC_VERSION)

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(VULN):
	GOBIN=$(@D) go install golang.org/x/vuln/cmd/govulncheck@$(VULN_VERSION)
