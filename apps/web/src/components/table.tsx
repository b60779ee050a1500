import type { ReactNode } from "react";
import { cn } from "./class-names.ts";

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  className?: string;
  /** Left out on narrow screens. */
  wide?: boolean;
}

export interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  rowKey: (row: Row) => string;
}

export function Table<Row>({ label, columns, rows, rowKey }: TableProps<Row>): ReactNode {
  return (
    <div className="relative overflow-x-auto">
      <table aria-label={label} className="w-full text-left">
        <thead>
          <tr className="border-b text-muted text-xs">
            {columns.map(({ header, className, wide }) => (
              <th
                key={header}
                scope="col"
                className={cn("whitespace-nowrap px-4 py-2.5 font-medium", wide && "max-md:hidden", className)}
              >
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y">
          {rows.map((row) => (
            <tr key={rowKey(row)} className="relative transition-colors hover:bg-subtle/50">
              {columns.map(({ header, cell, className, wide }) => (
                <td key={header} className={cn("px-4 py-3", wide && "max-md:hidden", className)}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
