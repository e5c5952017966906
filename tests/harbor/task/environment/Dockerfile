FROM debian:trixie-slim
WORKDIR /app
