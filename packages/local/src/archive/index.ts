export { captureHome } from "./capture.ts";
export { raiseEtcdRevision } from "./etcd-revision.ts";
export { type RestoreOptions, restoreHome } from "./restore.ts";
