# Both images must be of one Debian release, because the binary needs the C library that it was linked with.
ARG BUILDER=docker.io/library/rust:@RUST_VERSION@-trixie
ARG BASE=gcr.io/distroless/cc-debian13

# To use a binary that is already built, put it in DIR/out and pass --build-context build=DIR.
FROM ${BUILDER} AS build
ARG TARGETARCH
# The first two flags make the binary smaller. Frame pointers shorten its unwind tables. Packed relocations need glibc 2.36,
# which Debian has from 12 on. The linker script saves resident memory.
ARG RUSTFLAGS="-C force-frame-pointers=yes -C link-arg=-Wl,-z,pack-relative-relocs -C link-arg=-T/src/hack/cold-code.ld"
WORKDIR /src
COPY . .
RUN --mount=type=cache,id=apollo-cargo,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,id=apollo-target-${TARGETARCH},target=/src/target,sharing=locked \
    cargo build --release --locked --package @NAME@ \
    && install -D target/release/@NAME@ /out/@NAME@

FROM ${BASE}
LABEL org.opencontainers.image.title="@NAME@" org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /out/@NAME@ /usr/local/bin/@NAME@
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/@NAME@"]
