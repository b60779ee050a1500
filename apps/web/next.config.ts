import { join } from "node:path";
import type { NextConfig } from "next";

const securityHeaders = {
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  // Set-up, invitation and reset links carry a token in the address.
  "referrer-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "permissions-policy": "camera=(), microphone=(), geolocation=(), payment=(), usb=()",
  // Browsers ignore it over plain HTTP.
  "strict-transport-security": "max-age=31536000",
};

const root = join(import.meta.dirname, "../..");

const config: NextConfig = {
  // The one server that the checkout, the npm package and the image all run.
  output: "standalone",
  outputFileTracingRoot: root,
  // A compressor would hold back live events until its buffer fills.
  compress: false,
  poweredByHeader: false,
  // No generated instruction files, and no update check during a build.
  agentRules: false,
  experimental: { agentUpgrade: false },
  images: { unoptimized: true },
  // `npm test` checks types; a first start should not wait for it.
  typescript: { ignoreBuildErrors: true },
  turbopack: { root },
  serverExternalPackages: ["bullmq", "ioredis", "node-forge", "@prisma/adapter-pg"],
  headers: async () => [
    { source: "/:path*", headers: Object.entries(securityHeaders).map(([key, value]) => ({ key, value })) },
  ],
};

export default config;
