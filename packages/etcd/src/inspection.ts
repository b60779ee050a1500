import { type DatastoreMember, newId } from "@airfield/domain";
import type { EtcdClient } from "./client.ts";
import { tolerate } from "./failure.ts";

/** Outside "/", and so outside every tenant's range. */
export const markerKey = Buffer.from("airfield/incarnation");

/**
 * Reads the store's marker, writing one if there is none. etcd's own cluster id cannot tell that a store was wiped,
 * since it follows from the configuration. The read is linearizable, so it also shows that there is a quorum.
 */
export async function ensureIncarnation(admin: EtcdClient): Promise<string> {
  for (;;) {
    const [marker] = (await admin.call((etcd) => etcd.kv.range({ key: markerKey }))).kvs;
    if (marker !== undefined) return marker.value.toString();
    await admin.call((etcd) =>
      etcd
        .if(markerKey, "Create", "==", 0)
        .then(etcd.put(markerKey).value(newId("i")))
        .commit(),
    );
  }
}

const longestHistory = 500_000;

/** etcd does not tell its flags. What shows is whether it still serves its first revision, or a very old one. */
export async function isCompacted(admin: EtcdClient): Promise<boolean> {
  const { header } = await admin.call((etcd) => etcd.kv.range({ key: markerKey }));
  const revision = Math.max(1, Number(header.revision) - longestHistory);
  const gone = tolerate(/has been compacted/);
  return (await admin.call((etcd) => etcd.kv.range({ key: markerKey, revision }).catch(gone))) === undefined;
}

export interface MemberReport {
  members: DatastoreMember[];
  version: string | null;
  /** Of the largest member: the quota applies to each. */
  sizeBytes: number;
  outOfSpace: boolean;
  revision: number;
}

export async function readMembers(admin: EtcdClient): Promise<MemberReport> {
  const { endpoints } = admin.identity;
  const { members } = await admin.call((etcd) => etcd.cluster.memberList({}));
  const answers = await Promise.allSettled(
    endpoints.map((endpoint) => admin.callMember(endpoint, (etcd) => etcd.maintenance.status())),
  );
  const statuses = answers.flatMap((answer) => (answer.status === "fulfilled" ? [answer.value] : []));
  if (statuses.length === 0) statuses.push(await admin.call((etcd) => etcd.maintenance.status()));
  const silent = endpoints.filter((_, index) => answers[index]?.status === "rejected");
  const versions = statuses.map(({ version }) => version).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return {
    members: members
      .map(({ ID, name, clientURLs }) => {
        const answered = statuses.some(({ header }) => header.member_id === ID);
        return {
          name,
          urls: clientURLs,
          leader: statuses.some(({ leader }) => leader === ID),
          answers: answered || (clientURLs.some((url) => silent.includes(url)) ? false : null),
        };
      })
      .sort((a, b) => a.name.localeCompare(b.name)),
    version: versions[0] ?? null,
    sizeBytes: Math.max(...statuses.map(({ dbSize }) => Number(dbSize))),
    revision: Math.max(...statuses.map(({ header }) => Number(header.revision))),
    outOfSpace: statuses.some(({ errors }) => errors.some((error) => error.includes("NOSPACE"))),
  };
}
