import type { Role } from "@airfield/domain";
import type { ReactNode } from "react";
import { RoleBadge } from "./role-field.tsx";

interface TwoLinesProps {
  first: ReactNode;
  second: ReactNode;
  /** Shown on narrow screens, which have no room for its own column. */
  narrowRole?: Role | null;
}

/** A table's cell with a name, and under it what tells it apart. */
export function TwoLines({ first, second, narrowRole }: TwoLinesProps): ReactNode {
  return (
    <div className="wrap-anywhere min-w-28">
      <div className="flex flex-wrap items-center gap-x-2">
        <span className="font-medium">{first}</span>
        {narrowRole && (
          <span className="md:hidden">
            <RoleBadge role={narrowRole} />
          </span>
        )}
      </div>
      <div className="text-[13px] text-muted">{second}</div>
    </div>
  );
}
