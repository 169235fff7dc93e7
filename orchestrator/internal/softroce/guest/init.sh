#!/bin/busybox sh
# A guest's first process. The kernel's command line gives it $address and $mtu.
# If it ends, the kernel panics and QEMU exits.
set -e
export PATH=/bin
/bin/busybox --install -s /bin
mkdir -p /dev /proc /sys /tmp
mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t tracefs trace /sys/kernel/tracing
for module in /modules/*; do
	insmod "$module"
done

ip link set lo up
ip link set eth0 mtu "$mtu" up
ip address add "$address" dev eth0
rdma link add rxe0 type rxe netdev eth0

# Soft-RoCE drops a packet with a wrong ICRC, and neither counts nor logs it. So the kernel traces what the check returns.
cd /sys/kernel/tracing
echo 'r:icrc rxe_icrc_check result=$retval:s32' >kprobe_events
echo 'result != 0' >events/kprobes/icrc/filter
echo 1 >events/kprobes/icrc/enable
cd /tmp

# A request is a number and a command. Its reply is one write, so that those of several commands do not mix.
set +e
stty raw -echo
answer() {
	sh -c "$(echo "$2" | base64 -d)" </dev/null >".$1" 2>&1
	echo "@reply $1 $? $(base64 -w 0 ".$1")"
	rm ".$1"
}
echo "@reply 0 0 "
# The reader must have no child left, nor adopt one as process 1 does, since the end of one makes it forget what it has of a line.
(
	while read -r number command; do
		(answer "$number" "$command" &)
	done
)
exit
