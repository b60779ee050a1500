# npm run build && docker build --file infra/Dockerfile --tag REGISTRY/airfield:0.1.0 dist
#
# dist holds no native code, and Helm is only downloaded, so any machine builds the image for any processor.
FROM --platform=$BUILDPLATFORM mambaorg/micromamba:2.3.2 AS helm
ARG TARGETARCH
RUN micromamba create --yes --prefix /tmp/helm --platform "linux-$(echo "$TARGETARCH" | sed 's/amd64/64/; s/arm64/aarch64/')" \
  --override-channels --channel conda-forge kubernetes-helm==4.2.0

FROM node:24.16.0-bookworm-slim
COPY --from=helm --chown=0:0 /tmp/helm/bin/helm /opt/airfield/helm-4.2.0/bin/helm
COPY . /app
WORKDIR /app
ENV NODE_ENV=production AIRFIELD_CACHE=/opt/airfield NEXT_TELEMETRY_DISABLED=1 BETTER_AUTH_TELEMETRY=0 HOSTNAME=0.0.0.0 PORT=3000
USER 1000:1000
EXPOSE 3000
# The other programs are lib/worker.js, lib/setup.js and lib/cli.js.
ENTRYPOINT ["node"]
CMD ["web/apps/web/server.js"]
