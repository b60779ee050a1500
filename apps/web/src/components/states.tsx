import { CloudOff, Lock, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { describeError, errorCode } from "@/api/errors.ts";
import { Button } from "./button.tsx";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="flex flex-col items-center px-6 py-14 text-center">
      <span className="mb-4 grid size-11 place-items-center rounded-xl border bg-canvas text-muted shadow-xs">
        <Icon className="size-5" />
      </span>
      <h2 className="wrap-anywhere font-medium text-base">{title}</h2>
      {children && <div className="wrap-anywhere mt-1 max-w-md text-balance text-muted">{children}</div>}
      {action && <div className="mt-5 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

export function LoadingState(): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="space-y-4 p-4 motion-safe:animate-pulse">
      <div className="h-4 w-1/3 rounded bg-line/70" />
      <div className="h-4 w-5/6 rounded bg-line/70" />
      <div className="h-4 w-2/3 rounded bg-line/70" />
    </div>
  );
}

export function NotAllowed({ children }: { children: ReactNode }): ReactNode {
  return (
    <EmptyState icon={Lock} title="You do not have access to this">
      {children}
    </EmptyState>
  );
}

export function ErrorState({ error, onRetry }: { error: unknown; onRetry?: () => void }): ReactNode {
  if (errorCode(error) === "FORBIDDEN") return <NotAllowed>{describeError(error)}</NotAllowed>;
  return (
    <div role="alert">
      <EmptyState
        icon={CloudOff}
        title="This could not be loaded"
        action={onRetry && <Button onClick={onRetry}>Try again</Button>}
      >
        {describeError(error)}
      </EmptyState>
    </div>
  );
}

export interface Loadable<Data> {
  data: Data | undefined;
  error: unknown;
  refetch(): unknown;
}

/** What was loaded stays on screen through an outage, but not once it is gone or no longer the viewer's to see. */
export function QueryState<Data>(props: { query: Loadable<Data>; children: (data: Data) => ReactNode }): ReactNode {
  const { data, error, refetch } = props.query;
  const code = errorCode(error);
  if (data !== undefined && code !== "FORBIDDEN" && code !== "NOT_FOUND") return props.children(data);
  return error ? <ErrorState error={error} onRetry={() => refetch()} /> : <LoadingState />;
}
