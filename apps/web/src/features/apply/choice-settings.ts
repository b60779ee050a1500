import { type AddonsSpec, type CatalogueOffer, listed, noCni } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/api/trpc.ts";
import type { Setting } from "@/features/settings/change.ts";
import { yesNo } from "@/features/settings/formats.ts";
import { catalogueField, cniField } from "./settings.ts";

export function useOffers(): CatalogueOffer[] | undefined {
  return useQuery(useTRPC().catalogue.list.queryOptions()).data?.items;
}

function titleOf({ title, version }: CatalogueOffer): string {
  return version === null ? title : `${title} ${version}`;
}

/** `current` is a cluster's own choice. Without it, the setting is for a new cluster. */
export function cniSetting(offers: CatalogueOffer[], current?: AddonsSpec): Setting {
  const cnis = offers.filter(({ cni }) => cni);
  const given = current ? undefined : cnis.find(({ policy }) => policy !== "optional");
  const none = "None: I bring my own";
  const others = Object.fromEntries(cnis.filter((each) => each !== given).map((each) => [each.name, titleOf(each)]));
  const hint = "Nodes need one to become ready.";
  if (given?.policy === "enforced") {
    return { ...cniField, choices: { "": titleOf(given) }, hint: "Your operator enforces it." };
  }
  if (given) return { ...cniField, choices: { "": `${titleOf(given)} (default)`, ...others, [noCni]: none }, hint };
  if (!current?.cni) return { ...cniField, choices: { "": none, ...others }, hint };
  return {
    ...cniField,
    choices: { [current.cni]: current.cni, [noCni]: none, ...others },
    hint: current.cni === noCni ? hint : "To replace it, choose None first. Pods lose their network meanwhile.",
  };
}

/** One setting for each entry that is no CNI. An empty value stands for what the cluster has without saying so. */
export function entrySettings(offers: CatalogueOffer[], current?: AddonsSpec): Setting[] {
  const { field, flag } = catalogueField;
  const lost = Object.keys(current?.catalogue ?? {})
    .filter((name) => current?.catalogue[name] && !offers.some((offer) => offer.name === name))
    .map(
      (name) =>
        ({ name, title: name, description: "No longer in the catalogue.", policy: "optional", version: null }) as const,
    );
  return [...offers.filter(({ cni }) => !cni), ...lost].map((offer): Setting => {
    const { name, policy, description } = offer;
    const said = current?.catalogue[name];
    const unsaid: Record<string, string> =
      !current && policy === "default" ? { "": "On (default)", false: "Off" } : { "": "Off", true: "On" };
    const choices = said === undefined ? unsaid : { false: "Off", true: "On" };
    return {
      field: `${field}.${name}`,
      flag,
      label: titleOf({ ...offer, cni: false }),
      hint: description,
      choices: policy === "enforced" ? { [String(said ?? "")]: "On: your operator enforces it" } : choices,
      format: { ...yesNo, flags: (_, value) => [`--${flag}`, `${name}=${value}`] },
    };
  });
}

export function givenByDefault(offers: CatalogueOffer[]): string {
  const titles = offers.filter(({ cni, policy }) => !cni && policy !== "optional").map(({ title }) => title);
  return titles.length > 0 ? `By default ${listed(titles, 3)}` : "By default nothing more";
}
