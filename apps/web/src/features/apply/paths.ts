export function bundlesPath(org: string): string {
  return `/orgs/${org}/bundles`;
}

export function bundlePath(org: string, name: string): string {
  return `${bundlesPath(org)}/${name}`;
}
