# Build from the project's root: docker build -f deploy/Dockerfile -t graphwarden:0.1.0 .
ARG NODE_IMAGE=node:22-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.mjs

FROM ${NODE_IMAGE}
WORKDIR /opt/graphwarden
COPY package.json package-lock.json .npmrc ./
# Optional peers of the database client would bring the whole toolchain back.
RUN npm ci --omit=dev --omit=optional --ignore-scripts --no-audit --no-fund \
    && npm cache clean --force
COPY LICENSE config.schema.json graphs.schema.json ./
COPY bin bin
COPY docs docs
COPY prisma/migrations prisma/migrations
COPY --from=build /source/dist dist
COPY --from=build /source/out out
RUN chmod +x bin/graphwarden.js \
    && ln -s /opt/graphwarden/bin/graphwarden.js /usr/local/bin/graphwarden \
    && install -d -o 1000 -g 1000 -m 700 /var/lib/graphwarden

ENV NODE_ENV=production GRAPHWARDEN_DATA_DIR=/var/lib/graphwarden
# By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /var/lib/graphwarden
EXPOSE 7400 7401
ENTRYPOINT ["graphwarden"]
CMD ["--help"]
