import type { ReactNode } from "react";
import { cn } from "./class-names.ts";

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  className?: string;
}

export interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  rowKey: (row: Row) => string;
}

const actionsHeader = "Actions";

/** On a narrow screen a row is a block, with each value under its column's name, so that nothing is out of reach. */
function narrowCell(header: string, index: number): string {
  return cn(
    "max-md:wrap-anywhere max-md:w-auto max-md:min-w-0 max-md:whitespace-normal max-md:p-0 max-md:text-left max-md:empty:hidden",
    index === 0 || header === actionsHeader
      ? "max-md:col-span-2"
      : "max-md:before:block max-md:before:font-normal max-md:before:text-muted max-md:before:text-xs max-md:before:content-[attr(data-header)]",
    header === actionsHeader && "max-md:*:flex-wrap max-md:*:justify-start",
  );
}

export function Table<Row>({ label, columns, rows, rowKey }: TableProps<Row>): ReactNode {
  return (
    <div className="relative overflow-x-auto">
      <table aria-label={label} className="w-full text-left max-md:block">
        <thead className="max-md:hidden">
          <tr className="border-b text-muted text-xs">
            {columns.map(({ header, className }) => (
              <th key={header} scope="col" className={cn("whitespace-nowrap px-4 py-2.5 font-medium", className)}>
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y max-md:block">
          {rows.map((row) => (
            <tr
              key={rowKey(row)}
              className="relative transition-colors hover:bg-subtle/50 max-md:grid max-md:grid-cols-2 max-md:gap-x-4 max-md:gap-y-2.5 max-md:px-4 max-md:py-3"
            >
              {columns.map(({ header, cell, className }, index) => (
                <td key={header} data-header={header} className={cn("px-4 py-3", className, narrowCell(header, index))}>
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
