# The programs that the tests run besides Kubernetes. They are installed first, because nothing can be downloaded from
# inside the cluster's network.
TEST_TOOLS = gateway-api mysql-8.4 mariadb prometheus seaweedfs slapd traefik

CONTROLLERS := $(shell cat deploy/controllers.txt)
TARGET_DIR = $(abspath $(or $(CARGO_TARGET_DIR),target))
MAKE_HERE = $(MAKE) --no-print-directory

# xtask is built together with `deps`, so that it reuses the libraries that the tests build. `cargo run` cannot do that.
XTASK = cargo build --quiet --package deps --package xtask && $(TARGET_DIR)/debug/xtask

.DEFAULT_GOAL := help
# The targets all use cargo's build folder and the terminal, so make must not run several of them at once.
.NOTPARALLEL:

.PHONY: help
help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: demo
demo: ## Start a local cluster with the operators and an Apollo, and say how to log in
	@hack/demo

# The exclusive tests run one at a time and mostly wait, so they have a second cluster beside the other tests.
.PHONY: test
test: test-build ## Run every test
	@hack/side-by-side '$(MAKE_HERE) test-exclusive' '$(MAKE_HERE) --keep-going test-shared test-crates'

# These tests often wait for MySQL or for a timeout, so two cores have room for four at a time.
.PHONY: test-crates
test-crates: export RUST_TEST_THREADS ?= 4
test-crates: test-tools ## Run the tests that need no cluster
	cargo test --workspace --no-fail-fast

.PHONY: test-cluster
test-cluster: test-build ## Run the tests in e2e/ on clusters of their own; TESTS=word picks some
ifdef TESTS
	hack/test-cluster $(TESTS)
else
	@hack/side-by-side '$(MAKE_HERE) test-exclusive' '$(MAKE_HERE) test-shared'
endif

.PHONY: test-shared
test-shared: test-tools
	hack/test-cluster --skip exclusive::

.PHONY: test-exclusive
test-exclusive: test-tools
	APOLLO_E2E_THREADS=1 hack/test-cluster exclusive::

# Compiles the programs and the cluster tests, and meanwhile downloads what the tests run.
.PHONY: test-build
test-build:
	@hack/tools compiler >/dev/null
	@hack/side-by-side '$(MAKE_HERE) test-tools' 'hack/test-cluster --no-run'

.PHONY: test-upgrade
test-upgrade: test-tools ## Install the released controllers on a cluster of their own, and upgrade them to this checkout's
	hack/test-upgrade

.PHONY: test-recovery
test-recovery: test-tools ## Take backups on one cluster, remove it, and follow docs/recovery.md on a new one
	hack/test-recovery

.PHONY: test-tools
test-tools:
	@hack/tools compiler containers kubernetes $(TEST_TOOLS) >/dev/null

.PHONY: lint
lint: ## Run rustfmt, shellcheck, luacheck, actionlint and clippy
	@hack/tools compiler >/dev/null
	cargo fmt --all --check
	hack/lint-shell
	"$$(hack/tools luacheck)/bin/luacheck" --quiet --std lua51 --read-globals obj -- deploy/argocd
	"$$(hack/tools actionlint)/bin/actionlint"
	cargo clippy --workspace --all-targets --locked -- --deny warnings
	cargo clippy --workspace --test cluster --locked -- --deny warnings
	@# The Dockerfiles and `cargo install` build each program alone, without the features that other crates switch on.
	for program in $(CONTROLLERS) kubectl-apollo; do \
		cargo clippy --package $$program --package macro-deps --locked -- --deny warnings || exit; \
	done

.PHONY: generate
generate: ## Write the generated files again: CRDs, manifests, chart, bundle and API reference
	$(XTASK) generate

.PHONY: deploy
deploy: ## Build and push the images to REGISTRY, and install into kubectl's current cluster
	@hack/deploy

.PHONY: snapshot
snapshot: ## Add new fields, flags, chart values, reasons and metrics to those that must never be removed
	EXTEND_SNAPSHOT=1 cargo test --package deps --package xtask nothing_released_is_removed_or_tightened

.PHONY: images
images: ## Build the controllers' images and push them to REGISTRY
	@hack/publish images

.PHONY: installers
installers: ## Write the installers for REGISTRY into dist/, and push the OLM bundles and catalog there
	@hack/publish installers

.PHONY: bundle-validate
bundle-validate: ## Check the OLM bundles with the Operator Framework's validators
	@hack/bundle-validate

.PHONY: bench-backup
bench-backup: ## Time the backup and the restore of a 1 GiB database beside MySQL's own tools, and measure their memory
	cargo build --release --package deps --package apollo-archive --example bench_backup
	$(TARGET_DIR)/release/examples/bench_backup

.PHONY: test-matrix
test-matrix: ## Run the schema engine's tests on every supported database server
	@hack/tools compiler mysql-5.7 mysql-8.0 mysql-8.4 mysql-9 mariadb >/dev/null
	APOLLO_TEST_SERVERS=all cargo test --package deps --package apollo-schema

.PHONY: bench-schema bench-purge
bench-schema: BENCHMARK = upgrade ## Time an upgrade of a large database; BENCH_SCALE=10 has ten times the rows
bench-purge: BENCHMARK = purge ## Time a purge of that database
bench-schema bench-purge:
	@hack/tools compiler $(or $(BENCH_SERVER),mysql-8.4) >/dev/null
	cargo build --release --package deps --package db-migrator
	DB_MIGRATOR=$(TARGET_DIR)/release/db-migrator \
		cargo test --package deps --package apollo-schema --test engine -- --ignored --nocapture benchmark::$(BENCHMARK)

# The controllers are compiled with the same flags as in their images, where this folder is /src.
.PHONY: bench
bench: export RUSTFLAGS ?= $(subst /src/,$(CURDIR)/,$(shell sed -n 's/^ARG RUSTFLAGS="\(.*\)"/\1/p' Dockerfile.env))
bench: ## Measure the controllers' speed and size with 1,000 environments, in release builds
	cargo build --release --package deps $(addprefix --package ,$(CONTROLLERS))
	@ls -l $(addprefix $(TARGET_DIR)/release/,$(CONTROLLERS))
	PATH="$(TARGET_DIR)/release:$$PATH" cargo bench --package deps --package e2e --bench scale

.PHONY: bench-content
bench-content: test-tools ## Measure config-operator with 1,000 apps and mirrors, on the Apollo in APOLLO_DIST
	hack/bench-content

.PHONY: bench-outage
bench-outage: test-tools ## Take MySQL away for ten minutes from each version in APOLLO_DIST, and count the failed reads
	hack/test-cluster --ignored outage::bench

.PHONY: bench-sizing
bench-sizing: test-tools ## Measure the config service in APOLLO_DIST with 1,000 and 5,000 clients
	APOLLO_E2E_THREADS=1 hack/test-cluster --ignored sizing::bench

.PHONY: test-autoscaling
test-autoscaling: test-tools ## Run the autoscaling sample with the prometheus-adapter that PROMETHEUS_ADAPTER names
	hack/test-cluster --ignored exclusive::autoscaling

.PHONY: soak
soak: test-tools ## Run every fault scenario on a cluster of its own; TESTS=name picks one
	APOLLO_E2E_THREADS=1 hack/test-cluster --ignored faults::$(TESTS)
