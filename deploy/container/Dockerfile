# Build from the project's root: docker build --file deploy/container/Dockerfile --tag ensig .
ARG BASE=debian:12-slim

FROM $BASE AS build
COPY . /src
RUN /src/scripts/package

FROM $BASE
COPY --from=build /src/build/dist/ensig_*.deb /tmp/
# Nextflow needs ps.
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
       ca-certificates procps /tmp/ensig_*.deb >/dev/null \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
    && useradd --uid 10001 --no-create-home ensig \
    && install --directory --owner ensig --mode 700 /state
USER 10001
VOLUME /state
EXPOSE 7464
HEALTHCHECK --interval=15s CMD ["ensig", "health", "--http", "127.0.0.1:7465"]
CMD ["ensig", "serve", "--listen", "0.0.0.0:7464", "--http", "127.0.0.1:7465", "--state", "/state", \
     "--tls-cert", "/run/secrets/ensig/tls.crt", "--tls-key", "/run/secrets/ensig/tls.key", \
     "--tokens", "/run/secrets/ensig/tokens"]
