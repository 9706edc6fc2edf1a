FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /installed

FROM debian:bookworm-slim
# HTTPS is checked against the system's root certificates.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --create-home enrich
COPY --from=build /installed/bin/enrich /usr/local/bin/
COPY LICENSE CREDITS.md /usr/share/doc/enrich/
# A number, so that Kubernetes can see that it is not root.
USER 10001
WORKDIR /data
ENTRYPOINT ["enrich"]
