export * from "./billing/index.ts";
export * from "./datastores/index.ts";
export * from "./nodes/index.ts";
export * from "./provisioning/reconcile.ts";
export * from "./provisioning/sign-kubeconfig.ts";
export * from "./services.ts";
export * from "./sweep.ts";
export * from "./tenant.ts";
