"use client";

import {
  type ChangeAction,
  type ClusterPreview,
  changeAction,
  listed,
  type ObjectChange,
  objectTitle,
} from "@airfield/domain";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Badge, type Tone } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { cn } from "@/components/class-names.ts";
import { SearchInput, Select } from "@/components/controls.tsx";
import { Notice } from "@/components/notice.tsx";
import { counted } from "@/features/console/parts.tsx";
import { Message, ObjectName } from "../standing.tsx";
import { countOf, groupPreviews, type PreviewGroup, tally } from "./changes.ts";

const looks: Record<ChangeAction, { tone: Tone; verb: string; outcome: string }> = {
  delete: { tone: "danger", verb: "Delete", outcome: "deleted" },
  replace: { tone: "danger", verb: "Replace", outcome: "replaced" },
  refuse: { tone: "warning", verb: "Refused", outcome: "refused" },
  keep: { tone: "neutral", verb: "Keep", outcome: "kept" },
  change: { tone: "info", verb: "Change", outcome: "changed" },
  create: { tone: "success", verb: "Make", outcome: "made" },
  run: { tone: "neutral", verb: "Run hook", outcome: "run" },
};

const rowsAtOnce = 50;
const fewRows = 12;
const namedClusters = 3;
const namedFields = 6;

function ChangeRow({ change }: { change: ObjectChange }): ReactNode {
  const { tone, verb } = looks[change.action];
  return (
    <li
      className={cn(
        "flex items-baseline gap-x-2.5 gap-y-1 px-3 py-1.5 max-sm:flex-col",
        tone === "danger" && "bg-danger/5",
      )}
    >
      <span className="w-18 shrink-0">
        <Badge tone={tone} className={cn(tone === "danger" && "bg-danger text-canvas")}>
          {verb}
        </Badge>
      </span>{" "}
      <div className="min-w-0">
        <ObjectName {...change} />
        {change.fields.length > 0 && (
          <p className="wrap-anywhere font-mono text-muted text-xs">{listed(change.fields, namedFields)}</p>
        )}
        <Message text={change.message} />
      </div>
    </li>
  );
}

function ChangeList({ label, changes }: { label: string; changes: ObjectChange[] }): ReactNode {
  const [shown, setShown] = useState(rowsAtOnce);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard has to be able to scroll it
    <ul aria-label={label} tabIndex={0} className="-outline-offset-2 max-h-80 divide-y overflow-y-auto border-t">
      {changes.slice(0, shown).map((change) => (
        <ChangeRow
          key={[change.action, change.apiVersion, objectTitle(change), change.message].join()}
          change={change}
        />
      ))}
      {changes.length > shown && (
        <li className="flex items-center justify-center gap-3 p-2 text-muted">
          {shown} of {changes.length}
          <Button size="sm" onClick={() => setShown(4 * shown)}>
            Show more
          </Button>
        </li>
      )}
    </ul>
  );
}

function Counts({ group }: { group: PreviewGroup }): ReactNode {
  const { unchanged, unknown } = group;
  const actions = changeAction.options.filter((action) => countOf(group, action) > 0);
  const still = actions.length === 0 && unknown === null;
  return (
    <span className="flex flex-wrap items-center gap-1.5">
      {actions.map((action) => (
        <Badge key={action} tone={looks[action].tone}>
          {countOf(group, action)} {looks[action].outcome}
        </Badge>
      ))}
      {unknown !== null && <Badge tone="warning">Not known</Badge>}
      {(still || unchanged > 0) && (
        <span className="text-muted text-xs">{still ? "Nothing changes" : `${unchanged} unchanged`}</span>
      )}
    </span>
  );
}

function Group(props: { group: PreviewGroup; changes: ObjectChange[]; opened: boolean }): ReactNode {
  const { group, changes, opened } = props;
  const [chosen, setChosen] = useState<boolean>();
  const title = listed(group.clusters, namedClusters);
  const unnamed = group.clusters.length > namedClusters;
  const omitted = group.omitted.reduce((sum, { count }) => sum + count, 0);
  const opens = changes.length > 0 || unnamed;
  const open = opens && (chosen ?? opened);
  return (
    <li>
      <button
        type="button"
        disabled={!opens}
        aria-expanded={opens ? open : undefined}
        className="-outline-offset-2 flex w-full flex-wrap items-center gap-x-3 gap-y-1 bg-canvas px-3 py-2 text-left"
        onClick={() => setChosen(!open)}
      >
        <span className="wrap-anywhere flex flex-1 basis-40 items-center gap-1.5 font-medium text-[13px]">
          <ChevronRight className={cn("size-4 shrink-0 text-muted", open && "rotate-90", !opens && "invisible")} />
          {title}
        </span>{" "}
        <Counts group={group} />
      </button>
      {group.unknown !== null && (
        <div className="bg-canvas pr-3 pb-2 pl-8.5">
          <Message text={group.unknown} />
        </div>
      )}
      {open && unnamed && (
        <p className="wrap-anywhere bg-canvas pr-3 pb-2 pl-8.5 text-muted text-xs">
          The same in each of {group.clusters.join(", ")}.
        </p>
      )}
      {open && changes.length > 0 && <ChangeList label={`Changes in ${title}`} changes={changes} />}
      {omitted > 0 && (
        <p className="border-t px-3 py-2 text-muted text-xs">
          {counted(omitted, "more object")} would make the preview too long, and {omitted === 1 ? "is" : "are"} only
          counted.
        </p>
      )}
    </li>
  );
}

function Verdicts({ previews }: { previews: readonly ClusterPreview[] }): ReactNode {
  const sentence = (action: ChangeAction): string => {
    const { objects, clusters } = tally(previews, action);
    const where = previews.length > 1 ? ` in ${counted(clusters, "cluster")}` : "";
    return objects > 0 ? `${counted(objects, "object")} would be ${looks[action].outcome}${where}.` : "";
  };
  const unknown = previews.filter((preview) => preview.unknown !== null).length;
  const [losses, refusals] = [`${sentence("delete")} ${sentence("replace")}`.trim(), sentence("refuse")];
  return (
    <>
      {losses && <Notice tone="danger" title={losses} />}
      {refusals && (
        <Notice tone="warning" title={refusals}>
          The change would stop there until that is put right.
        </Notice>
      )}
      {unknown > 0 && previews.length > 1 && (
        <Notice tone="warning" title={`What would happen in ${counted(unknown, "cluster")} is not known.`} />
      )}
    </>
  );
}

/** What a change of a bundle would do in each cluster. */
export function Previews({ previews }: { previews: readonly ClusterPreview[] }): ReactNode {
  const groups = useMemo(() => groupPreviews(previews), [previews]);
  const [search, setSearch] = useState("");
  const [only, setOnly] = useState("");
  if (groups.length === 0) return null;

  const all = groups.flatMap(({ objects }) => objects);
  const has = (text: string): boolean => text.toLowerCase().includes(search.toLowerCase());
  const narrowed = search !== "" || only !== "";
  const shown = groups.flatMap((group) => {
    const named = group.clusters.some(has);
    const changes = group.objects.filter(
      (change) => (only === "" || change.action === only) && (named || has(objectTitle(change))),
    );
    return changes.length > 0 || (named && only === "") ? [{ group, changes }] : [];
  });
  const brief = shown.reduce((rows, { changes }) => rows + changes.length, 0) <= fewRows;
  return (
    <>
      <Verdicts previews={previews} />
      {all.length + groups.length > fewRows && (
        // Enter in a search box would send the form around it, and so make the change.
        <search
          className="flex flex-wrap gap-2"
          onKeyDownCapture={(event) => event.key === "Enter" && event.preventDefault()}
        >
          <SearchInput label="Find an object or a cluster" onSearch={setSearch} />
          <Select aria-label="Show" value={only} onChange={(event) => setOnly(event.target.value)}>
            <option value="">Every change</option>
            {changeAction.options
              .filter((action) => all.some((change) => change.action === action))
              .map((action) => (
                <option key={action} value={action}>
                  Only {looks[action].outcome}
                </option>
              ))}
          </Select>
        </search>
      )}
      {shown.length === 0 && narrowed ? (
        <p className="rounded-lg border p-4 text-center text-muted">Nothing matches.</p>
      ) : (
        <ul aria-label="Clusters" className="divide-y overflow-hidden rounded-lg border">
          {shown.map((each, index) => (
            <Group key={each.group.clusters[0]} {...each} opened={brief || index === 0} />
          ))}
        </ul>
      )}
    </>
  );
}
