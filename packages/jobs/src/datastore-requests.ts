export type DatastoreRequests = Record<never, never>;
