# npm run build && docker build --file infra/Dockerfile --tag REGISTRY/airfield:0.1.0 dist
#
# dist holds no native code and nothing is run here, so any machine builds the image for any processor.
FROM node:24.16.0-bookworm-slim
COPY . /app
WORKDIR /app
ENV NODE_ENV=production NEXT_TELEMETRY_DISABLED=1 BETTER_AUTH_TELEMETRY=0 HOSTNAME=0.0.0.0 PORT=3000
USER 1000:1000
EXPOSE 3000
# The other programs are lib/worker.js, lib/setup.js and lib/cli.js.
ENTRYPOINT ["node"]
CMD ["web/apps/web/server.js"]
