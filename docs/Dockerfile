# From the root of the repository: docker build -f docs/Dockerfile -t deskforce .

FROM golang:1.26-bookworm AS build
WORKDIR /src
# The source is mounted, not copied, so that a .env in it reaches no layer.
RUN --mount=type=bind,target=. go build -trimpath -o /deskforce ./cmd/deskforce

FROM debian:bookworm-slim
# For checks, add --build-arg TOOLS="bubblewrap python3 nodejs npm chromium", and see running.md.
ARG TOOLS=""
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates $TOOLS \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home --home-dir /office deskforce
COPY --from=build /deskforce /usr/local/bin/deskforce
USER deskforce
WORKDIR /office
ENV DESKFORCE_DATA=/office/data
VOLUME /office
ENTRYPOINT ["deskforce"]
