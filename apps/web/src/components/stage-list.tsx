import { Circle, CircleCheck, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

/** The stages of long work, of which the one at `reached` is under way. */
export function StageList({ titles, reached }: { titles: readonly string[]; reached: number }): ReactNode {
  return (
    <ol className="space-y-2.5">
      {titles.map((title, index) => (
        <li key={title} aria-current={index === reached ? "step" : undefined} className="flex items-center gap-2.5">
          {index < reached && <CircleCheck role="img" aria-label="done" className="size-4 shrink-0 text-success" />}
          {index === reached && <LoaderCircle className="size-4 shrink-0 text-info motion-safe:animate-spin" />}
          {index > reached && <Circle className="size-4 shrink-0 text-muted/50" />}
          <span className={index > reached ? "text-muted" : undefined}>{title}</span>
        </li>
      ))}
    </ol>
  );
}
