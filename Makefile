# What the tests run besides Kubernetes. Installed ahead, because nothing inside the cluster's network can download.
TEST_TOOLS = mysql-8.4 mariadb prometheus seaweedfs slapd traefik

CONTROLLERS = env-operator portal-operator db-migrator

# Built together with `deps`, which `cargo run` cannot do, so that it shares the libraries that the tests build.
XTASK = cargo build --quiet --package deps --package xtask && $(or $(CARGO_TARGET_DIR),target)/debug/xtask

.DEFAULT_GOAL := help
# The targets share two things that cannot be shared: cargo's build folder and the terminal.
.NOTPARALLEL:

.PHONY: help
help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: demo
demo: ## Start a local cluster with the operators and an Apollo, and say how to log in
	@hack/demo

.PHONY: test
test: test-crates test-cluster ## Run every test

.PHONY: test-crates
test-crates: test-tools ## Run the tests that need no cluster
	cargo test --workspace --no-fail-fast

.PHONY: test-cluster
test-cluster: test-tools ## Run the tests in e2e/ on a cluster of their own; TESTS=word picks some
	hack/test-cluster $(TESTS)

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
	@# Alone, as the Dockerfiles and `cargo install` build them, they lack the features that other crates switch on.
	for program in $(CONTROLLERS) kubectl-apollo; do cargo clippy --package $$program --locked -- --deny warnings || exit; done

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
images: ## Build the three controllers' images and push them to REGISTRY
	@hack/publish images

.PHONY: installers
installers: ## Write the installers for REGISTRY into dist/, and push the OLM bundles and catalog there
	@hack/publish installers

.PHONY: bundle-validate
bundle-validate: ## Check the OLM bundles with the Operator Framework's validators
	@hack/bundle-validate

.PHONY: bench-backup
bench-backup: ## Time the backup of a 1 GiB database beside a bare dump, and measure its memory
	cargo build --package deps --package apollo-archive --example bench_backup
	$(or $(CARGO_TARGET_DIR),target)/debug/examples/bench_backup

.PHONY: test-matrix
test-matrix: ## Run the schema engine's tests on every supported database server
	@hack/tools compiler mysql-5.7 mysql-8.0 mysql-8.4 mysql-9 mariadb >/dev/null
	APOLLO_TEST_SERVERS=all cargo test --package deps --package apollo-schema

.PHONY: bench-schema
bench-schema: ## Time an upgrade of a large database; BENCH_SCALE=10 has ten times the rows
	@hack/tools compiler mysql-8.4 >/dev/null
	cargo build --release --package db-migrator
	DB_MIGRATOR=$(abspath $(or $(CARGO_TARGET_DIR),target))/release/db-migrator \
		cargo test --package deps --package apollo-schema --test engine -- --ignored --nocapture benchmark::

.PHONY: bench
bench: ## Measure the controllers' speed and size with 1,000 environments, in release builds
	cargo build --release --package deps $(addprefix --package ,$(CONTROLLERS))
	@ls -l $(addprefix $(or $(CARGO_TARGET_DIR),target)/release/,$(CONTROLLERS))
	cargo bench --package deps --package e2e --bench scale

.PHONY: soak
soak: test-tools ## Run every fault scenario on a cluster of its own; TESTS=name picks one
	APOLLO_E2E_THREADS=1 hack/test-cluster --ignored faults::$(TESTS)
