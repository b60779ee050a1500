import { type ReactNode, useId } from "react";
import { cn } from "./class-names.ts";

interface CardProps {
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  footer?: ReactNode;
  /** No padding around the content, for tables and lists. */
  flush?: boolean;
  className?: string;
  children?: ReactNode;
}

export function Card({ title, description, actions, footer, flush, className, children }: CardProps): ReactNode {
  const titleId = useId();
  return (
    <section
      aria-labelledby={title ? titleId : undefined}
      className={cn("flex min-w-0 flex-col overflow-hidden rounded-xl border bg-surface shadow-xs", className)}
    >
      {title && (
        <header className="flex flex-wrap items-center gap-x-4 gap-y-2 border-b px-4 py-3">
          <div className="min-w-0 flex-1 basis-40">
            <h2 id={titleId} className="font-medium">
              {title}
            </h2>
            {description && <p className="mt-0.5 text-[13px] text-muted">{description}</p>}
          </div>
          {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
        </header>
      )}
      {children && <div className={cn("flex-1", !flush && "space-y-4 p-4")}>{children}</div>}
      {footer && (
        <footer className="flex flex-wrap items-center justify-between gap-3 border-t bg-canvas px-4 py-2.5 [header+&]:border-t-0">
          {footer}
        </footer>
      )}
    </section>
  );
}
