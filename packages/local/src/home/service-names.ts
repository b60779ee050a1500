export const serviceNames = ["postgres", "valkey", "etcd", "router", "worker", "web"] as const;
export type ServiceName = (typeof serviceNames)[number];
