"use client";

import { bundleSetName, hasHealth, type ObjectResult, objectTitle, replaceName } from "@airfield/domain";
import type { ReactNode } from "react";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { HealthBadge, Message, ObjectName, StateBadge } from "./standing.tsx";

export function resultKey(object: ObjectResult): string {
  return `${object.apiVersion} ${objectTitle(object)}`;
}

/** Undefined for an add-on or an entry of the catalogue, which no member changes. */
export function bundleOfSet(set: string): string | undefined {
  const prefix = bundleSetName("");
  return set.startsWith(prefix) ? set.slice(prefix.length) : undefined;
}

interface ObjectSummaryProps {
  object: ObjectResult;
  onReplace(name: string): void;
}

export function ObjectSummary({ object, onReplace }: ObjectSummaryProps): ReactNode {
  const { can } = useOrganization();
  const { message, leaving, health, replaceable, helmHook } = object;
  return (
    <div className="min-w-0">
      <div className="flex flex-wrap items-center gap-x-2">
        <ObjectName {...object} /> {helmHook && <Badge>Helm hook</Badge>} {leaving && <Badge>To be removed</Badge>}
      </div>
      <Message text={message} />
      <Message text={health.message} />
      {replaceable && can("member") && bundleOfSet(object.set) !== undefined && (
        <Button
          size="sm"
          className="relative mt-1.5"
          aria-label={`Replace ${objectTitle(object)}`}
          onClick={() => onReplace(replaceName(object))}
        >
          Replace…
        </Button>
      )}
    </div>
  );
}

/** Its health once it is applied, and until then its state. */
export function ObjectBadge({ object }: { object: ObjectResult }): ReactNode {
  return hasHealth(object) ? <HealthBadge health={object.health} /> : <StateBadge state={object.state} />;
}
