import { useSyncExternalStore } from "react";

const neverChanges = (): (() => void) => () => {};

/** False in what the server rendered, until the page's script has taken it over. A click before then is lost. */
export function useHydrated(): boolean {
  return useSyncExternalStore(
    neverChanges,
    () => true,
    () => false,
  );
}
