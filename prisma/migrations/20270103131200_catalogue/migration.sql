-- AlterTable
ALTER TABLE "ManifestBundle" ALTER COLUMN "organizationId" DROP NOT NULL;

-- CreateTable
CREATE TABLE "CatalogueEntry" (
    "name" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "cni" BOOLEAN NOT NULL,
    "policy" TEXT NOT NULL,
    "shipped" JSONB,
    "bundleId" TEXT,
    "fetchAt" TIMESTAMPTZ(3),
    "fetchAttempts" INTEGER NOT NULL DEFAULT 0,
    "fetchError" TEXT,

    CONSTRAINT "CatalogueEntry_pkey" PRIMARY KEY ("name")
);

-- CreateIndex
CREATE UNIQUE INDEX "CatalogueEntry_bundleId_key" ON "CatalogueEntry"("bundleId");

-- AddForeignKey
ALTER TABLE "CatalogueEntry" ADD CONSTRAINT "CatalogueEntry_bundleId_fkey" FOREIGN KEY ("bundleId") REFERENCES "ManifestBundle"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON "CatalogueEntry"
  FOR EACH ROW EXECUTE FUNCTION announce_change('name', 'organizationId');

-- Entries are shipped as rows, once, so that an upgrade undoes no operator's edit or deletion and changes no cluster.
INSERT INTO "CatalogueEntry" (name, title, description, cni, policy, shipped)
SELECT name, title, description, cni, 'optional',
  jsonb_build_object('url', url, 'version', version, 'namespace', namespace, 'values', "values")
FROM (VALUES
('flannel', 'Flannel', 'A simple overlay network, without NetworkPolicy.', true,
  'https://flannel-io.github.io/flannel/flannel', 'v0.28.9', 'kube-flannel',
'podCidr: <<cluster.podCidrIpv4>>
podCidrv6: <<cluster.podCidrIpv6>>
'),
('calico', 'Calico', 'A network with NetworkPolicy, run by the Tigera operator.', true,
  'https://docs.tigera.io/calico/charts/tigera-operator', 'v3.31.7', 'tigera-operator',
'# The operator reads the pod ranges from kube-system/kubeadm-config.
# A hosted control plane cannot reach the pod network, where Calico''s API server would run.
apiServer:
  enabled: false
# These two need that API server.
goldmane:
  enabled: false
whisker:
  enabled: false
'),
('cilium', 'Cilium', 'An eBPF network with NetworkPolicy. It takes kube-proxy''s place if that is off.', true,
  'https://helm.cilium.io/cilium', '1.19.6', 'kube-system',
'# The controller manager gives each node its part of the pod range.
ipam:
  mode: kubernetes
ipv4:
  enabled: <<cluster.hasIpv4>>
ipv6:
  enabled: <<cluster.hasIpv6>>
kubeProxyReplacement: <<cluster.noKubeProxy>>
k8sServiceHost: <<cluster.endpointHost>>
k8sServicePort: <<cluster.endpointPort>>
# Otherwise the pods would keep their old settings, as when kube-proxy is turned off.
rollOutCiliumPods: true
envoy:
  rollOutPods: true
operator:
  rollOutPods: true
  # A second would stay pending on a cluster of one node.
  replicas: 1
# Its certificates would be made by the chart, and expire after a year.
hubble:
  enabled: false
'),
('metrics-server', 'Metrics Server', 'CPU and memory of nodes and pods, for kubectl top and autoscaling.', false,
  'https://kubernetes-sigs.github.io/metrics-server/metrics-server', '3.13.1', 'kube-system',
'# A hosted control plane reaches nodes, but not the pod network. The kubelet has port 10250.
hostNetwork:
  enabled: true
containerPort: 10261
# On a single node, the old pod has to give up the port first.
updateStrategy:
  type: RollingUpdate
  rollingUpdate:
    maxSurge: 0
    maxUnavailable: 1
# Under kubeadm, kubelets sign their own serving certificates.
args:
  - --kubelet-insecure-tls
'),
('cert-manager', 'cert-manager', 'Issues and renews TLS certificates.', false,
  'https://charts.jetstack.io/cert-manager', 'v1.21.1', 'cert-manager',
'crds:
  enabled: true
webhook:
  # A hosted control plane reaches nodes, but not the pod network. The kubelet has port 10250.
  hostNetwork: true
  securePort: 10260
  # On a single node, the old pod has to give up the port first.
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
# Its Job cannot run before a node has joined.
startupapicheck:
  enabled: false
')) AS shipped (name, title, description, cni, url, version, namespace, "values");
