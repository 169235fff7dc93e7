package cli

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/softroce/rdma"
	"gselab/orchestrator/internal/spec/input"
)

// kernelVariable stands for --kernel.
const kernelVariable = "GSELAB_KERNEL"

func rdmaCommand(c console, deployed deployedLabs, containers *Containers) *cobra.Command {
	o := rdma.Options{Folder: deployed.dir, Version: programVersion(), Stdout: c.stdout, Stderr: c.stderr}
	var force, shell bool
	command := &cobra.Command{
		Use:   "rdma",
		Short: "Check the fabric and its NIC against Linux's Soft-RoCE, under QEMU",
		Long: `For each scheme, start a small real-time lab with two Linux guests. Run ibv_rc_pingpong,
rping and ib_write_bw between them, also while a link fails. Then have gselab's NIC and
Linux's write to each other while packets are lost. This shows function, not speed.
It needs Linux, Docker, root, QEMU and a kernel with rdma_rxe, and downloads nothing.`,
		Example: `  sudo gselab rdma
  sudo gselab rdma --scheme gse --kernel unpacked -o captures
  sudo gselab rdma --shell`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			switch {
			case strings.TrimSpace(o.Name) == "":
				return input.Bad(errors.New("--name is empty; give a name, or leave it out"))
			case len(o.Schemes) == 0 || len(slices.Compact(slices.Sorted(slices.Values(o.Schemes)))) < len(o.Schemes):
				return input.Bad(errors.New("--scheme must name each scheme once, as in gse,roce"))
			case shell && len(o.Schemes) > 1 && command.Flags().Changed("scheme"):
				return input.Bad(errors.New("--shell has one lab; give --scheme one name"))
			case shell:
				o.Shell, o.Schemes = os.Stdin, o.Schemes[:1]
			}
			if !command.Flags().Changed("kernel") {
				o.Kernel = os.Getenv(kernelVariable)
			}
			if o.Output != "" {
				if err := claimFolder(o.Output, force); err != nil {
					return input.Bad(err)
				}
			}
			return containers.RDMA(command.Context(), o)
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&o.Schemes, "scheme", []string{"gse", "roce"}, "try the schemes `A,B`, one after the other")
	flags.StringVarP(&o.Output, "output", "o", "", "keep captures of the links in a new or empty `DIR`")
	flags.BoolVar(&force, "force", false, "replace captures that DIR has")
	flags.StringVar(&o.Kernel, "kernel", "", "take the kernel from boot and lib/modules in `DIR` (default: $"+kernelVariable+", or /)")
	flags.StringVar(&o.Name, "name", "rdma", "call the lab `NAME`")
	flags.BoolVar(&shell, "shell", false, "run the commands of standard input in the guests, in place of the checks")
	return command
}
