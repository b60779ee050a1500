import { newId } from "@airfield/domain";

/** The HTTP status that a call through the typed client ends with. */
export function statusOf(call) {
  return call.then(
    () => 200,
    (error) => error.data?.httpStatus ?? Promise.reject(error),
  );
}

export async function newOrg(platform) {
  return (await platform.api.orgs.create.mutate({ name: newId("t") })).name;
}

export function getMe(platform, cookie) {
  return fetch(`${platform.url}/api/v1/me`, { headers: { cookie } });
}

/** Calls a procedure as a signed-in browser does. */
export function mutateWithCookie(platform, cookie, path, input, headers = { origin: platform.url }) {
  return fetch(`${platform.url}/api/trpc/${path}`, {
    method: "POST",
    headers: { cookie, "content-type": "application/json", ...headers },
    body: JSON.stringify(input),
  });
}

export async function actionsOn(platform, target) {
  return (await platform.api.admin.audit.list.query({ target })).items.map(({ action }) => action).reverse();
}
