import { objectTitle } from "@airfield/domain";

export function claim(name, namespace = "default") {
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  return { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name, namespace }, spec };
}

export function workload(kind, name, namespace = "default") {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: "main", image: "example.test/app:1" }] } };
  const spec = { selector: { matchLabels: labels }, template };
  return { apiVersion: "apps/v1", kind, metadata: { name, namespace }, spec };
}

export function annotated(object, annotations) {
  return { ...object, metadata: { ...object.metadata, annotations } };
}

/** The objects that events name as deleted and as kept, oldest first, of one bundle or of all sets. */
export async function departuresOf(platform, bundleName) {
  async function named(type) {
    const events = await platform.sql(`SELECT data FROM "Event" WHERE type = $1 ORDER BY sequence`, [type]);
    return events
      .filter(({ data }) => bundleName === undefined || data.set === `bundle/${bundleName}`)
      .flatMap(({ data }) => data.objects.map((object) => ({ ...object, title: objectTitle(object) })));
  }
  return { deleted: await named("cluster.objects_deleted"), kept: await named("cluster.object_kept") };
}
