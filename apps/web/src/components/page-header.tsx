import { ChevronRight } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";

interface PageHeaderProps {
  /** The list that this page is an item of. */
  parent?: { href: string; label: string };
  title: ReactNode;
  description?: ReactNode;
  badge?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ parent, title, description, badge, actions }: PageHeaderProps): ReactNode {
  return (
    <header className="flex flex-wrap items-center gap-x-6 gap-y-3">
      <div className="min-w-0 flex-1 basis-64">
        {parent && (
          <Link
            href={parent.href}
            className="inline-flex items-center gap-0.5 rounded text-[13px] text-muted hover:text-ink"
          >
            {parent.label} <ChevronRight className="size-3.5" />
          </Link>
        )}
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <h1 className="wrap-anywhere font-semibold text-2xl tracking-tight">{title}</h1>
          {badge}
        </div>
        {description && <div className="mt-1 text-muted">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </header>
  );
}
