# From the top of the repository:
#   docker build -f docs/deploy/Dockerfile -t stale .
# The image has no stores of its own. Give it STALE_DATABASE_URL and STALE_FALKORDB_URL.

FROM golang:1.26-bookworm AS build
# Fetch a newer Go if go.mod asks for one.
ENV CGO_ENABLED=0 GOTOOLCHAIN=auto
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=unversioned
RUN go build -trimpath -ldflags "-s -w -X main.release=${VERSION}" -o /out/stale ./cmd/stale

FROM debian:12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/stale --shell /usr/sbin/nologin stale
COPY --from=build /out/stale /usr/local/bin/stale
USER 10001:10001
WORKDIR /var/lib/stale
ENV STALE_DATA=/var/lib/stale/data STALE_LISTEN=0.0.0.0:8080 STALE_LOG_FORMAT=json
# It holds the generated secret key, unless STALE_SECRET_KEY is set.
VOLUME /var/lib/stale
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=1m CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["stale"]
CMD ["serve"]
