# From the repository's root: docker build -f packaging/Dockerfile -t cordon .

FROM eclipse-temurin:25-jdk AS jdk

FROM debian:12-slim AS base
COPY --from=jdk /opt/java/openjdk /usr/lib/jvm/temurin-25

FROM base AS build
WORKDIR /source
COPY scripts scripts
RUN scripts/install-packages
COPY . .
RUN make -j"$(nproc)" deb

FROM base
RUN --mount=from=build,source=/source/build,target=/build \
    apt-get update \
    && apt-get install -y --no-install-recommends /build/cordon_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && test -e /usr/lib/cordon/images/boot.image \
    && install -d -m 700 -o 8750 -g 8750 /var/lib/cordon /var/cache/cordon
ENV XDG_STATE_HOME=/var/lib XDG_CACHE_HOME=/var/cache TMPDIR=/var/tmp PORT=8750
USER 8750:8750
VOLUME ["/var/lib/cordon", "/var/cache/cordon", "/var/tmp"]
EXPOSE 8750
ENTRYPOINT ["cordon"]
CMD ["serve"]
