import { listed, quoted, refuseField } from "@airfield/domain";
import semver from "semver";

const shownVersions = 5;

/** As in Helm: that very version, else the highest in the range, and by default the highest that is no pre-release. */
export function chooseVersion(offered: readonly string[], wanted: string | undefined): string {
  if (wanted !== undefined && offered.includes(wanted)) return wanted;
  const sorted = offered.filter((version) => semver.valid(version)).sort(semver.rcompare);
  // Helm's ranges may have commas, and one with a pre-release, as in ">=1.0.0-0", admits any.
  const range = (wanted ?? "*").replaceAll(",", " ");
  const chosen = sorted.find((version) => semver.satisfies(version, range, { includePrerelease: /\d-\w/.test(range) }));
  if (chosen !== undefined) return chosen;
  const cause = wanted === undefined ? "The chart has no stable version" : `No version matches ${quoted(wanted)}`;
  const choices = sorted.length > 0 ? ` Choose one of ${listed(sorted, shownVersions)}.` : "";
  throw refuseField("chart.version", `${cause}.${choices}`);
}
