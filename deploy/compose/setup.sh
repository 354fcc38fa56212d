#!/bin/sh
# Makes a Redis password and a self-signed certificate for a host name. It overwrites nothing.
#
#   ./setup.sh planner.example.org
set -eu
name=${1:?give the host name by which clients will call the server}
cd "$(dirname "$0")"
umask 077
mkdir -p secrets backups

[ -e secrets/tls.key ] || openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 825 \
    -subj /CN=cotakt -addext "subjectAltName=DNS:$name,DNS:localhost,IP:127.0.0.1" \
    -keyout secrets/tls.key -out secrets/tls.crt

# The containers run as the owner of these folders, who is never root.
user=$(id -u):$(id -g)
if [ "$(id -u)" = 0 ]; then
    user=10001:10001
    chown -R "$user" secrets backups
fi
[ -e .env ] || printf 'COTAKT_USER=%s\nREDIS_PASSWORD=%s\n' "$user" "$(openssl rand -hex 24)" >.env
