// Package guest runs Linux with Soft-RoCE (rdma_rxe) under QEMU, on a tap.
//
// A guest has no disk. Its files are put together in memory from this machine's own packages:
//
//	kernel.go    the kernel is found, and the modules that it must load
//	programs.go  so are the programs, with their libraries
//	image.go     they are packed with init.sh into an initramfs
//	qemu.go      QEMU starts, as the user nobody, and dies with this process
//	guest.go     commands and their output pass over the serial console
//	counters.go  what Soft-RoCE has counted is read
package guest
