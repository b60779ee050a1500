import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "@airfield/testkit";

const unanswered = { status: 0, body: "" };

/** As an informer does: it lists once, watches on from the last version, and lists again only when told it is gone. */
export function followConfigMaps(client, configMaps) {
  const versions = [];
  const held = new Map();
  let version;
  let running = true;

  function note(type, { metadata, data }) {
    if (type === "DELETED") held.delete(metadata.name);
    else if (metadata.name !== "kube-root-ca.crt") held.set(metadata.name, data?.of);
  }
  function advance({ metadata }) {
    version = metadata.resourceVersion;
    versions.push(Number(version));
  }
  async function step() {
    const query = version ? `?watch&timeoutSeconds=1&resourceVersion=${version}` : "";
    const { status, body } = await client.send("GET", configMaps + query).catch(() => unanswered);
    if (status === 410) version = undefined;
    if (status !== 200) return sleep(100);
    if (version === undefined) {
      const list = JSON.parse(body);
      held.clear();
      for (const item of list.items) note("ADDED", item);
      return advance(list);
    }
    for (const line of body.split("\n").filter(Boolean)) {
      const { type, object } = JSON.parse(line);
      if (type === "ERROR") {
        if (object.code === 410) version = undefined;
        return;
      }
      note(type, object);
      advance(object);
    }
  }
  const ended = (async () => {
    while (running) await step();
  })();
  return {
    versions,
    view: () => Object.fromEntries(held),
    stop() {
      running = false;
      return ended;
    },
  };
}

/** Creates ConfigMaps and deletes every third. What got no clear answer may have happened or not, and is in no list. */
export function startWriter(client, configMaps) {
  const [present, deleted, versions] = [[], [], []];
  let running = true;
  const send = (...request) => client.send(...request).catch(() => unanswered);
  const ended = (async () => {
    for (let count = 0; running; count += 1) {
      const name = `write-${count}`;
      const { status, body } = await send("POST", configMaps, { metadata: { name } });
      if (status === 201) {
        present.push(name);
        versions.push(Number(JSON.parse(body).metadata.resourceVersion));
      }
      if (status === 201 && versions.length % 3 === 0) {
        const oldest = present.shift();
        if ((await send("DELETE", `${configMaps}/${oldest}`)).status === 200) deleted.push(oldest);
      }
      await sleep(50);
    }
  })();
  return {
    /** Waits for a few more deletions, and so for creations too. */
    async progress() {
      const enough = deleted.length + 3;
      await eventually(() => deleted.length >= enough);
    },
    async stop() {
      running = false;
      await ended;
      return { present, deleted, versions };
    },
  };
}
