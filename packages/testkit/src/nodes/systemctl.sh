#!/bin/bash
# A node has no systemd. This gives kubeadm, and the commands that Airfield prints, the two services they expect.
verb=$1 unit=${2:-}
[ "$verb" = daemon-reload ] && exit 0
[ "$unit" = kubelet ] || [ "$unit" = containerd ] || { echo "Loaded: not-found"; exit 4; }
pidfile=/run/$unit.pid

active() { [ -e "$pidfile" ] && kill -0 "$(<"$pidfile")" 2>/dev/null; }

stop() {
  active && kill "$(<"$pidfile")"
  while active; do sleep 0.1; done
}

start() {
  active && return
  local arguments=()
  if [ "$unit" = kubelet ]; then
    source /var/lib/kubelet/kubeadm-flags.env
    # kubeadm's own unit, then what a kubelet needs in a user namespace.
    arguments=(
      --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf --kubeconfig=/etc/kubernetes/kubelet.conf
      --config=/var/lib/kubelet/config.yaml $KUBELET_KUBEADM_ARGS
      --feature-gates=KubeletInUserNamespace=true --cgroup-driver=cgroupfs --cgroups-per-qos=false
      --enforce-node-allocatable= --fail-swap-on=false --image-gc-high-threshold=100
      "--eviction-hard=nodefs.available<1Mi"
    )
  fi
  setsid "$unit" "${arguments[@]}" </dev/null >>"/var/log/$unit.log" 2>&1 &
  echo $! >"$pidfile"
}

case $verb in
  start) start ;;
  stop) stop ;;
  restart) stop; start ;;
  is-active) active && echo active ;;
  status | is-enabled) echo "Loaded: loaded" ;;
  *) echo "systemctl $verb is not available on a test node." >&2; exit 1 ;;
esac
