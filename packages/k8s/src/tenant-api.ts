import { isRecord, type JsonObject, type JsonValue, recordsIn } from "@airfield/domain";
import { KubernetesError, undefinedIfMissing } from "./api-error.ts";
import { type ApiRequest, Connection, fieldManager } from "./connection.ts";

export interface KindRef {
  apiVersion: string;
  kind: string;
  namespace?: string | undefined;
}

export interface ObjectRef extends KindRef {
  name: string;
}

export interface ListOptions {
  labelSelector?: string | undefined;
  fieldSelector?: string | undefined;
}

export interface WriteOptions {
  dryRun?: boolean | undefined;
  timeoutMs?: number | undefined;
}

export interface ApiResource {
  plural: string;
  namespaced: boolean;
}

export interface WatchEvent {
  type: "ADDED" | "MODIFIED" | "DELETED";
  object: JsonObject;
}

const watchSeconds = 300;

async function* watchEvents(lines: AsyncIterable<string>): AsyncGenerator<WatchEvent> {
  for await (const line of lines) {
    const event = JSON.parse(line) as WatchEvent | { type: "ERROR" };
    if (event.type === "ERROR") return;
    yield event;
  }
}

const patchTypes = {
  merge: "application/merge-patch+json",
  json: "application/json-patch+json",
  strategic: "application/strategic-merge-patch+json",
};

export function refOf({ apiVersion, kind, metadata }: JsonObject): ObjectRef {
  const { name, namespace } = isRecord(metadata) ? metadata : {};
  return {
    apiVersion: String(apiVersion),
    kind: String(kind),
    name: String(name),
    namespace: typeof namespace === "string" ? namespace : undefined,
  };
}

function rootOf(apiVersion: string): string {
  return `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion.split("/").map(encodeURIComponent).join("/")}`;
}

function writeQuery({ dryRun }: WriteOptions): Record<string, string | undefined> {
  return { fieldManager, fieldValidation: "Strict", dryRun: dryRun ? "All" : undefined };
}

/** Objects of any kind, as plain JSON. Idle connections close by themselves within seconds. */
export class TenantApi extends Connection {
  private readonly discovered = new Map<string, Promise<JsonObject | undefined>>();

  async json(request: ApiRequest): Promise<JsonObject> {
    return JSON.parse(await this.text(request)) as JsonObject;
  }

  /** Undefined when the kind is not served. Answers are kept until `forgetKinds`. */
  async resourceOf({ apiVersion, kind }: Omit<KindRef, "namespace">): Promise<ApiResource | undefined> {
    const found = (await this.discover(apiVersion)).find((entry) => entry.kind === kind);
    return found && { plural: String(found.name), namespaced: found.namespaced === true };
  }

  /** The kinds of one API version that can be listed. */
  async listableKinds(apiVersion: string): Promise<(KindRef & { namespaced: boolean })[]> {
    return (await this.discover(apiVersion))
      .filter(({ verbs }) => Array.isArray(verbs) && verbs.includes("list"))
      .map(({ kind, namespaced }) => ({ apiVersion, kind: String(kind), namespaced: namespaced === true }));
  }

  /** Every API version that the server lists, with the core group's first. */
  async apiVersions(): Promise<string[]> {
    const groups = recordsIn((await this.discovery("/apis", () => this.json({ path: "/apis" })))?.groups);
    return ["v1", ...groups.flatMap(({ versions }) => recordsIn(versions).map((each) => String(each.groupVersion)))];
  }

  /** Whether an autoscaler can set the number of the kind's replicas. */
  async hasScale(ref: KindRef): Promise<boolean> {
    const scale = `${(await this.resourceOf(ref))?.plural}/scale`;
    return (await this.resourcesOf(ref.apiVersion)).some(({ name }) => name === scale);
  }

  forgetKinds(): void {
    this.discovered.clear();
  }

  /** Undefined when there is no such object or kind. */
  read(ref: ObjectRef): Promise<JsonObject | undefined> {
    return this.objectPath(ref)
      .then((path) => this.json({ path }))
      .catch(undefinedIfMissing);
  }

  /** Like `read`, but "absent" only when the server says so of this very name, which it cannot for an unserved version. */
  lookUp(ref: ObjectRef): Promise<JsonObject | "absent" | "unserved"> {
    return this.objectPath(ref)
      .then((path) => this.json({ path }))
      .catch((error: unknown) => {
        if (!(error instanceof KubernetesError && error.status === 404)) throw error;
        return error.message.endsWith(`${JSON.stringify(ref.name)} not found`) ? "absent" : "unserved";
      });
  }

  /** Without a namespace, from all of them. */
  async list(ref: KindRef, { labelSelector, fieldSelector }: ListOptions = {}): Promise<JsonObject[]> {
    const path = await this.collectionPath(ref);
    const found: JsonObject[] = [];
    let next: string | undefined;
    do {
      const query = { labelSelector, fieldSelector, limit: "250", continue: next };
      const { items, metadata } = await this.json({ path, query });
      for (const item of Array.isArray(items) ? items : []) {
        found.push({ apiVersion: ref.apiVersion, kind: ref.kind, ...(item as JsonObject) });
      }
      next = isRecord(metadata) && metadata.continue ? String(metadata.continue) : undefined;
    } while (next !== undefined);
    return found;
  }

  /** The first `limit` objects, with only their metadata. */
  async listMetadata(ref: KindRef, limit: number): Promise<{ items: JsonObject[]; complete: boolean }> {
    const { items, metadata } = await this.json({
      path: await this.collectionPath(ref),
      query: { limit: String(limit) },
      headers: { accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json" },
    });
    return {
      items: recordsIn(items).map((item) => ({ ...item, apiVersion: ref.apiVersion, kind: ref.kind })),
      complete: !(isRecord(metadata) && metadata.continue),
    };
  }

  /** Every object as ADDED, then each change. It ends within minutes, or with `close`; the caller then starts anew. */
  async watch(ref: KindRef, options: ListOptions = {}): Promise<AsyncIterable<WatchEvent>> {
    const query = { ...options, watch: "true", timeoutSeconds: String(watchSeconds) };
    const path = await this.collectionPath(ref);
    return watchEvents(await this.lines({ path, query, timeoutMs: (watchSeconds + 10) * 1000 }));
  }

  /** Server-side apply. Without `force`, a field that another manager holds is a 409. */
  async apply(object: JsonObject, options: WriteOptions & { force?: boolean } = {}): Promise<JsonObject> {
    return this.json({
      method: "PATCH",
      path: await this.objectPath(refOf(object)),
      query: { ...writeQuery(options), force: String(options.force === true) },
      headers: { "content-type": "application/apply-patch+yaml" },
      body: object,
      timeoutMs: options.timeoutMs,
    });
  }

  async create(object: JsonObject, options: WriteOptions = {}): Promise<JsonObject> {
    const path = await this.collectionPath(refOf(object));
    return this.json({ method: "POST", path, query: writeQuery(options), body: object, timeoutMs: options.timeoutMs });
  }

  async patch(
    ref: ObjectRef,
    type: keyof typeof patchTypes,
    body: JsonValue,
    options: WriteOptions = {},
  ): Promise<JsonObject> {
    return this.json({
      method: "PATCH",
      path: await this.objectPath(ref),
      query: writeQuery(options),
      headers: { "content-type": patchTypes[type] },
      body,
      timeoutMs: options.timeoutMs,
    });
  }

  /** False when it was not there. With `uid`, another object of that name is a 409. */
  async delete(ref: ObjectRef, options: WriteOptions & { uid?: string } = {}): Promise<boolean> {
    return (await this.requestDeletion(ref, options)) !== undefined;
  }

  /** Like `delete`, with the answer: a Status only when the object is gone already. */
  async requestDeletion(
    ref: ObjectRef,
    { uid, dryRun, timeoutMs }: WriteOptions & { uid?: string } = {},
  ): Promise<JsonObject | undefined> {
    const body = {
      propagationPolicy: "Background",
      ...(uid === undefined ? {} : { preconditions: { uid } }),
      ...(dryRun ? { dryRun: ["All"] } : {}),
    };
    return this.objectPath(ref)
      .then((path) => this.json({ method: "DELETE", path, body, timeoutMs }))
      .catch(undefinedIfMissing);
  }

  private discovery(path: string, ask: () => Promise<JsonObject | undefined>): Promise<JsonObject | undefined> {
    const pending = this.discovered.get(path) ?? ask();
    this.discovered.set(path, pending);
    return pending;
  }

  /** For an aggregated API that is down, the server's own answer is a bare 503. */
  private async blameApiService(apiVersion: string, error: unknown): Promise<never> {
    const [group, version] = apiVersion.split("/");
    const failed = error instanceof KubernetesError && (error.status >= 500 || error.reason === "Timeout");
    if (!failed || version === undefined) throw error;
    const name = `${version}.${group}`;
    const path = `/apis/apiregistration.k8s.io/v1/apiservices/${encodeURIComponent(name)}`;
    const { spec, status } = await this.json({ path }).catch(() => Promise.reject(error));
    if (!isRecord(spec) || !isRecord(spec.service)) throw error;
    const conditions = recordsIn(isRecord(status) ? status.conditions : []);
    const cause = conditions.find((each) => each.status === "False")?.message ?? error.message;
    const message = `The APIService ${name} is not available: ${cause}. Repair it, or delete it.`;
    throw new KubernetesError(503, "ApiUnavailable", message);
  }

  private async discover(apiVersion: string): Promise<JsonObject[]> {
    return (await this.resourcesOf(apiVersion)).filter(({ name }) => !String(name).includes("/"));
  }

  /** With the subresources. */
  private async resourcesOf(apiVersion: string): Promise<JsonObject[]> {
    const path = rootOf(apiVersion);
    const found = await this.discovery(path, () =>
      this.json({ path })
        .catch(undefinedIfMissing)
        .catch((error: unknown) => this.blameApiService(apiVersion, error)),
    );
    return recordsIn(found?.resources);
  }

  private async collectionPath(ref: KindRef): Promise<string> {
    const resource = await this.resourceOf(ref);
    if (resource === undefined) {
      throw new KubernetesError(404, "NoSuchKind", `The cluster does not serve ${ref.kind} in ${ref.apiVersion}`);
    }
    const scope = resource.namespaced && ref.namespace ? `/namespaces/${encodeURIComponent(ref.namespace)}` : "";
    return `${rootOf(ref.apiVersion)}${scope}/${encodeURIComponent(resource.plural)}`;
  }

  private async objectPath(ref: ObjectRef): Promise<string> {
    return `${await this.collectionPath(ref)}/${encodeURIComponent(ref.name)}`;
  }
}
