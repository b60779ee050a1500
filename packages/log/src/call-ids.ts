import { AsyncLocalStorage } from "node:async_hooks";

/** What ties the log lines of one API call together, in the web process and in a worker. */
export interface CallIds {
  requestId: string;
  clusterId?: string;
}

const current = new AsyncLocalStorage<CallIds>();

export function withCallIds<Result>(ids: CallIds, work: () => Result): Result {
  return current.run(ids, work);
}

/** Undefined outside an API call. */
export function callIds(): CallIds | undefined {
  return current.getStore();
}

/** Says which cluster the present API call is about. */
export function noteCluster(clusterId: string): void {
  const ids = current.getStore();
  if (ids) ids.clusterId = clusterId;
}
