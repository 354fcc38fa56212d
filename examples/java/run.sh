#!/usr/bin/env bash
# Generates, compiles and runs the client without Maven, from these Debian packages:
#   default-jdk-headless libgrpc-java libnetty-java libprotobuf-dev protobuf-compiler
#   protobuf-compiler-grpc-java-plugin libperfmark-java libprotobuf-java
set -euo pipefail
cd "$(dirname "$0")"
built=$(mktemp -d)
trap 'rm -r "$built"' EXIT

protoc --proto_path=../../proto --plugin=protoc-gen-grpc-java="$(command -v grpc_java_plugin)" \
    --java_out="$built" --grpc-java_out="$built" ../../proto/cotakt/v1/*.proto
jars=$(printf '%s:' /usr/share/java/{grpc-*,netty-*,perfmark-api,protobuf,guava,gson,geronimo-annotation-1.3-spec}.jar)
javac -nowarn -proc:none -cp "$jars" -sourcepath "$built" -d "$built" src/main/java/SiteClient.java
java -cp "$jars$built" SiteClient "$@"
