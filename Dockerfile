FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

# The image holds the service alone: give it DATABASE_URL and REDIS_URL, as docker-compose.yml does.
FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/proto proto
COPY --from=build /app/dist dist
RUN ln -s /app/dist/src/cli/main.js /usr/local/bin/wardwatch
ENV NODE_ENV=production WARDWATCH_HOST=0.0.0.0 WARDWATCH_GRPC_PORT=50051 WARDWATCH_HTTP_PORT=8080
USER node
EXPOSE 50051 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["node", "/app/container-health.mjs"]
COPY scripts/container-health.mjs ./
ENTRYPOINT ["wardwatch"]
CMD ["serve"]
