import { useSyncExternalStore } from "react";

function onHashChange(notify: () => void): () => void {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

/** Remembered for the tab, so that it survives a trip to the OIDC provider without travelling in a URL. */
function readToken(): string {
  const key = `link ${location.pathname}`;
  if (location.hash.length > 1) sessionStorage.setItem(key, location.hash.slice(1));
  return sessionStorage.getItem(key) ?? "";
}

/** The token after the # of a one-time link: undefined on the server, which never sees it, and empty without one. */
export function useLinkToken(): string | undefined {
  return useSyncExternalStore(onHashChange, readToken, () => undefined);
}
