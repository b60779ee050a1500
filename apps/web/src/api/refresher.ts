import type { Query, QueryClient, QueryFilters } from "@tanstack/react-query";

export type Refresh = (filters?: QueryFilters) => void;

const pauseMs = 400;

/**
 * Reads queries again, at most once per pause however many changes arrive. A query in flight may have been answered
 * before the change, so it is read once more after it lands.
 */
export function createRefresher(queryClient: QueryClient): Refresh {
  const stale = new Set<Query>();
  let timer: ReturnType<typeof setTimeout> | undefined;

  function flush(): void {
    timer = stale.size > 0 ? setTimeout(flush, pauseMs) : undefined;
    for (const query of stale) {
      if (query.state.fetchStatus === "fetching") continue;
      stale.delete(query);
      void queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true });
    }
  }

  return (filters) => {
    for (const query of queryClient.getQueryCache().findAll(filters)) {
      if (query.meta?.live !== false) stale.add(query);
    }
    if (timer === undefined) timer = setTimeout(flush, 0);
  };
}
