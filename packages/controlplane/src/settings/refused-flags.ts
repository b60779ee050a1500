interface Refusal {
  names: RegExp;
  /** Follows the flag's name in a sentence. */
  reason: string;
}

function ownedBy(field: string, names: RegExp): Refusal {
  return { names, reason: `is set through spec.${field}. Use that field.` };
}

function reserved(subject: string, names: RegExp): Refusal {
  return { names, reason: `is refused: Airfield manages ${subject}. Remove it.` };
}

const refusals: readonly Refusal[] = [
  ownedBy("featureGates", /^feature-gates$/),
  ownedBy("admissionPlugins", /^((en|dis)able-admission-plugins|admission-control)$/),
  ownedBy("oidc", /^oidc-(?!required-claim$|signing-algs$)/),
  ownedBy("auditPolicy", /^audit-policy-file$/),
  ownedBy("cloudProvider", /^cloud-provider$/),
  ownedBy("network.serviceCidrs", /^service-cluster-ip-range$/),
  ownedBy("network.podCidrs", /^cluster-cidr$/),
  ownedBy("endpoint.hostname", /^external-hostname$/),
  ownedBy("replicas", /^apiserver-count$/),
  ownedBy("version", /^(emulated-version|min-compatibility-version|.*emulation-forward-compatible)$/),
  reserved("etcd and how data is stored in it", /^(etcd-|encryption-|storage-(backend|media-type)$|lease-reuse-)/),
  reserved(
    "addresses, ports and serving certificates",
    /^(bind-|advertise-|secure-port$|permit-|peer-|master$|endpoint-reconciler-|disable-http2-|tls-(?!min-version$|cipher-suites$))/,
  ),
  reserved(
    "the control plane's own authentication and authorisation",
    /^(authentication-|authorization-|requestheader-|proxy-client-|kubelet-client-|anonymous-auth$|enable-bootstrap-token-auth$|use-service-account-credentials$|service-account-(?!(extend|max)-token-expiration$))/,
  ),
  reserved("how processes start and stop", /^(leader-|enable-leader-|shutdown-|help$|version$)/),
  reserved("where the audit log goes and how large it gets", /^audit-(webhook-|log-(path|maxsize|maxbackup)$)/),
  { names: /^vmodule$/, reason: "is refused: it could put secrets in the log. Use --v." },
];

// By the words of a name, so that a flag which a later Kubernetes adds is refused until someone has looked at it.
const pathWord =
  /(^|-)(\w*(file|path|config)s?|dir|directory|folder|manifest|socket|endpoint|cert|certificate|key|ca|ur[il]|plugin)(-|$)/;
const pathlessTypes = /^(bool|u?int\d*|float\d*|duration)$/;
const knownPathless = ["runtime-config"];
const hostAccess = ["enable-logs-handler", "enable-hostpath-provisioner"];

/** Why a user may not give this flag, whatever its value. `type` is undefined when the version lacks the flag. */
export function refusalOf(name: string, type: string | undefined): string | undefined {
  const listed = refusals.find(({ names }) => names.test(name));
  if (listed !== undefined) return listed.reason;
  const takesText = type !== undefined && !pathlessTypes.test(type);
  const namesPath = takesText && pathWord.test(name) && !knownPathless.includes(name);
  if (!namesPath && !hostAccess.includes(name)) return undefined;
  return "is refused: it would reach files on the machine that runs the control plane. Remove it.";
}
