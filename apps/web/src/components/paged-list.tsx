import type { Page } from "@airfield/domain";
import type { ReactNode } from "react";
import { describeError } from "@/api/errors.ts";
import { Button } from "./button.tsx";
import { type Loadable, QueryState } from "./states.tsx";

/** The options that `infiniteQueryOptions` needs for any of the API's lists. */
export const paging = {
  getNextPageParam: (page: { nextCursor: string | null }): string | undefined => page.nextCursor ?? undefined,
};

interface PagedListProps<Item> {
  query: Loadable<{ pages: Page<Item>[] }> & {
    hasNextPage: boolean;
    isFetchingNextPage: boolean;
    isFetchNextPageError: boolean;
    fetchNextPage(): unknown;
  };
  empty: ReactNode;
  children: (items: Item[]) => ReactNode;
}

export function PagedList<Item>({ query, empty, children }: PagedListProps<Item>): ReactNode {
  return (
    <QueryState query={query}>
      {({ pages }) => {
        const items = pages.flatMap((page) => page.items);
        if (items.length === 0 && !query.hasNextPage) return empty;
        return (
          <>
            {children(items)}
            {query.hasNextPage && (
              <div className="flex flex-wrap items-center justify-center gap-3 border-t p-2.5">
                {query.isFetchNextPageError && <p className="text-danger">{describeError(query.error)}</p>}
                <Button size="sm" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
                  Show more
                </Button>
              </div>
            )}
          </>
        );
      }}
    </QueryState>
  );
}
