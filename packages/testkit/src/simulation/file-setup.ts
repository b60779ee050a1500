import { afterAll } from "vitest";
import { closeSharedEtcd } from "./shared-etcd.ts";

// Declared before a test file's own hooks, so it runs after them.
afterAll(closeSharedEtcd);
