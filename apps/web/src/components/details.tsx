import { Fragment, type ReactNode } from "react";

export function Details({ items }: { items: [label: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-6 gap-y-2">
      {items.map(([label, value]) => (
        <Fragment key={label}>
          <dt className="text-[13px] text-muted">{label}</dt>
          <dd className="wrap-anywhere">{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
