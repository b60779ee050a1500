import type { IStatusResponse } from "etcd3";
import type { EtcdClient } from "./client.ts";
import { markerKey } from "./inspection.ts";

export interface MemberSpace {
  id: string;
  name: string;
  endpoint: string;
  leader: boolean;
  sizeBytes: number;
  usedBytes: number;
}

const defragmentDeadlineMs = 600_000;

/** The read goes through the quorum and the member's own files, so it also shows that the member is serving. */
export async function readMemberSpace(admin: EtcdClient, endpoint: string): Promise<MemberSpace> {
  return admin.callMember(endpoint, async (etcd) => {
    await etcd.kv.range({ key: markerKey });
    const status = (await etcd.maintenance.status()) as IStatusResponse & { dbSizeInUse: string };
    const { members } = await etcd.cluster.memberList({});
    const id = status.header.member_id;
    return {
      id,
      endpoint,
      name: members.find(({ ID }) => ID === id)?.name ?? id,
      leader: status.leader === id,
      sizeBytes: Number(status.dbSize),
      usedBytes: Number(status.dbSizeInUse),
    };
  });
}

/** The member serves nothing until this returns. */
export async function defragmentMember(admin: EtcdClient, endpoint: string): Promise<void> {
  await admin.callMember(endpoint, (etcd) =>
    etcd.maintenance.defragment({ deadline: Date.now() + defragmentDeadlineMs }),
  );
}

/** etcd refuses writes until someone does this. If it is still full, it raises the alarm again. */
export async function clearSpaceAlarms(admin: EtcdClient): Promise<void> {
  const { alarms } = await admin.call((etcd) => etcd.maintenance.alarm({ action: "Get" }));
  for (const { memberID, alarm } of alarms) {
    if (alarm !== "Nospace") continue;
    await admin.call((etcd) => etcd.maintenance.alarm({ action: "Deactivate", memberID, alarm }));
  }
}
