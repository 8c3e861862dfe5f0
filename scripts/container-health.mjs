// The image's health check: exits with 0 if the service in this container is ready.
import http from "node:http";
import https from "node:https";

const transport = process.env.WARDWATCH_TLS_CERT ? https : http;
const request = {
  host: "127.0.0.1",
  port: process.env.WARDWATCH_HTTP_PORT,
  path: "/health/ready",
  // The certificate names the service's public host, and this request carries no secret.
  rejectUnauthorized: false,
};
transport.get(request, ({ statusCode }) => process.exit(statusCode === 200 ? 0 : 1));
