/** A workspace may import only from the rows below its own. */
export const layers: readonly (readonly string[])[] = [
  ["packages/testkit"],
  ["apps/web", "apps/worker", "apps/cli", "apps/supervisor"],
  ["packages/client"],
  ["packages/api"],
  ["packages/core"],
  ["packages/reconciler"],
  ["packages/auth", "packages/helm"],
  [
    "packages/db",
    "packages/jobs",
    "packages/etcd",
    "packages/k8s",
    "packages/local",
    "packages/hooks",
    "packages/stripe",
    "packages/backup",
    "packages/metrics",
  ],
  ["packages/controlplane", "packages/manifest"],
  ["packages/pki", "packages/settings", "packages/log"],
  ["packages/domain"],
];

/** The workspaces that may use each outside library. Tests and the test kit may use any. */
export const confinedLibraries: Readonly<Record<string, readonly string[]>> = {
  "@prisma/*": ["packages/db"],
  pg: ["packages/db"],
  bullmq: ["packages/jobs"],
  ioredis: ["packages/jobs"],
  etcd3: ["packages/etcd"],
  "@kubernetes/client-node": ["packages/k8s"],
  "@peculiar/x509": ["packages/pki"],
  "node-forge": ["packages/pki"],
  stripe: ["packages/stripe"],
  pino: ["packages/log"],
  "@aws-sdk/*": ["packages/backup"],
  "prom-client": ["packages/metrics"],
  "better-auth": ["packages/auth", "apps/web"],
  "@better-auth/*": ["packages/auth", "apps/web"],
  "@trpc/*": ["packages/api", "packages/client", "apps/web"],
  next: ["apps/web"],
  react: ["apps/web"],
};

/** The client takes the API's shape, and must not load the server. */
export const typeOnlyImports: Readonly<Record<string, { from: string; names: string[] }>> = {
  "packages/client": { from: "@airfield/api", names: ["AppRouter", "ApiInputs", "ApiOutputs"] },
};
