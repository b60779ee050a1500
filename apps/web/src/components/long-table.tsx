"use client";

import { type ReactNode, useState } from "react";
import { Button } from "./button.tsx";
import { Table, type TableProps } from "./table.tsx";

const rowsAtOnce = 200;

/** For a list that arrives whole, and may have a row for each of thousands of clusters. */
export function LongTable<Row>({ rows, ...table }: TableProps<Row>): ReactNode {
  const [shown, setShown] = useState(rowsAtOnce);
  return (
    <>
      <Table {...table} rows={rows.slice(0, shown)} />
      {rows.length > shown && (
        <div className="flex items-center justify-center gap-3 border-t p-2.5">
          <p className="text-muted">
            {shown} of {rows.length}
          </p>
          <Button size="sm" onClick={() => setShown(2 * shown)}>
            Show more
          </Button>
        </div>
      )}
    </>
  );
}
