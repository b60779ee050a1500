import type { ReactNode } from "react";

/** A table's cell with a name, and under it what tells it apart. */
export function TwoLines({ first, second }: { first: ReactNode; second: ReactNode }): ReactNode {
  return (
    <div className="wrap-anywhere min-w-28">
      <div className="font-medium">{first}</div>
      <div className="text-[13px] text-muted">{second}</div>
    </div>
  );
}
