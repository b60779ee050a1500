"use client";

import type { ReactNode } from "react";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { Editor } from "@/features/settings/editor.tsx";
import { cniSetting, entrySettings, useOffers } from "./choice-settings.ts";

export function ChoiceEditor(): ReactNode {
  const { addons } = useCluster().cluster.spec;
  const offers = useOffers();
  if (offers === undefined) return null;
  return (
    <Editor
      title="From the catalogue"
      description="Software that your operator offers, and keeps up to date."
      settings={[cniSetting(offers, addons), ...entrySettings(offers, addons)]}
    />
  );
}
