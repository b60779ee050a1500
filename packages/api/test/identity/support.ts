import { failureOf } from "@airfield/client";
import { newId } from "@airfield/domain";

/** The HTTP status that a call through the typed client ends with. */
export function statusOf(call) {
  return call.then(
    () => 200,
    (error) => failureOf(error).status,
  );
}

export async function newOrg(platform) {
  return (await platform.api.orgs.create.mutate({ name: newId("t") })).name;
}

export function getMe(platform, cookie) {
  return fetch(`${platform.url}/api/v1/me`, { headers: { cookie } });
}
