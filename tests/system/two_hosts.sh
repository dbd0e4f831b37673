#!/usr/bin/env bash
# Two ranks on two hosts, joined by a network alone, train what two ranks on one host do.
# shellcheck source=tests/system/common.sh
source "$(dirname "$0")/common.sh"
mpirun=$2
PATH=$PATH:/usr/sbin:/sbin
[ -x "$mpirun" ] || skip "there is no MPI"
command -v ip >/dev/null || skip "there is no ip; install iproute2"

mount -t tmpfs tmpfs /run
ip link add wire1 type veth peer name wire2
for host in 1 2; do
  ip netns add "10.77.0.$host"
  ip link set "wire$host" netns "10.77.0.$host"
  ip -n "10.77.0.$host" address add "10.77.0.$host/24" dev "wire$host"
  ip -n "10.77.0.$host" link set "wire$host" up
  ip -n "10.77.0.$host" link set lo up
done
first=(ip netns exec 10.77.0.1)

# In place of ssh. The second host has its own name, and sees no run folder.
mkdir runs
cat >login <<'SCRIPT'
#!/usr/bin/env bash
while [[ $1 == -* ]]; do shift; done
host=$1
shift
[ "$host" = 10.77.0.2 ] || exec sh -c "$*"
exec ip netns exec "$host" unshare --uts sh -c "hostname second; mount -t tmpfs -r tmpfs runs; $*"
SCRIPT
chmod +x login

"${first[@]}" "$mpirun" -n 2 -localhost 127.0.0.1 "${train[@]}" --out one-host
# UCX would see that the two share a kernel, and use its memory.
UCX_TLS=tcp,self "${first[@]}" "$mpirun" -n 2 -hosts 10.77.0.1,10.77.0.2 -localhost 10.77.0.1 \
  -launcher ssh -launcher-exec "$PWD/login" "${train[@]}" --out runs/two-hosts

cmp one-host/model/model.safetensors runs/two-hosts/model/model.safetensors
received=$("${first[@]}" cat /sys/class/net/wire1/statistics/rx_bytes)
weights=$(stat -c %s one-host/model/model.safetensors)
((received > 30 * weights)) || fail "only $received bytes came over the network"
