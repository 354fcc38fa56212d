# From the root of a clone: docker build --file deploy/Dockerfile --tag cotakt:0.1.0 .
FROM python:3.11-slim-bookworm AS build
ARG EXTRAS=""
WORKDIR /source
COPY . .
RUN deploy/install.sh /opt/cotakt

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --home-dir /data --create-home --shell /usr/sbin/nologin cotakt
COPY --from=build /opt/cotakt /opt/cotakt
ENV PATH=/opt/cotakt/bin:$PATH NUMBA_CACHE_DIR=/tmp/kernels
USER 10001:10001
WORKDIR /data
VOLUME /data
# gRPC, the board, and metrics with the probes.
EXPOSE 50051 8051 9464
HEALTHCHECK --start-period=60s CMD ["env", "no_proxy=*", "python", "-c", \
    "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/readyz')"]
ENTRYPOINT ["/opt/cotakt/bin/start"]
CMD ["serve", "--listen=0.0.0.0:50051", "--board=0.0.0.0:8051", "--metrics=0.0.0.0:9464", \
     "--tls-cert=/etc/cotakt/tls.crt", "--tls-key=/etc/cotakt/tls.key", "--tokens=/etc/cotakt/tokens.json"]
