package cli

import (
	"strings"
	"testing"

	"gselab/orchestrator/internal/view/dissector"
)

func TestExportOverwritesNothingUnasked(t *testing.T) {
	u := newUser(t)
	u.types("export dissector", statusDone)
	if u.stdout.String() != dissector.Lua {
		t.Errorf("printed %q", &u.stdout)
	}
	mine := strings.Repeat("mine\n", len(dissector.Lua))
	u.saves("gse.lua", mine)
	for line, want := range map[string]string{
		"export":                          "give a format: clab, dissector",
		"export wireshark":                `no format "wireshark"`,
		"export dissector -o gse.lua":     "--force",
		"export dissector -o .":           "is a folder",
		"export dissector -o no/such.lua": "cannot write no/such.lua",
	} {
		u.types(line, statusBadInput)
		u.sees(&u.stderr, want)
	}
	if read(t, "gse.lua") != mine {
		t.Error("the file was changed")
	}
	u.types("export dissector -o gse.lua --force", statusDone)
	if read(t, "gse.lua") != dissector.Lua {
		t.Error("--force did not replace the file")
	}
}

func TestSection3_1_3_TheDissectorReadsAFabricLinkWithEachPlacement(t *testing.T) {
	need(t, "tshark", "tshark", "--version")
	for _, placement := range []string{"after-mac", "outer", "in-mac", "after-ip"} {
		t.Run(placement, func(t *testing.T) {
			u := newUser(t)
			u.saves("lab.yaml", busyLab)
			u.types("export dissector -o gse.lua", statusDone)
			u.types("run lab.yaml -o out --scheme gse --set gse.header="+placement+" --capture "+fabricLink, statusDone)
			// An installed copy of the plug-in would clash with this one.
			t.Setenv("HOME", t.TempDir())
			lines := output(t, "tshark", "-X", "lua_script:gse.lua", "-r", "out/gse/"+fabricLink+".pcapng", "-o", "ip.check_checksum:TRUE",
				"-T", "fields", "-E", "separator=;", "-e", "gse.placement", "-e", "_ws.expert", "-e", "_ws.col.Info")
			data, grants := 0, 0
			for line := range strings.Lines(lines) {
				fields := strings.Split(line, ";")
				if fields[1] != "" || fields[0] != "" && fields[0] != placement {
					t.Fatalf("faulty, or with another placement: %s", line)
				}
				if fields[0] != "" && strings.Contains(fields[2], "RDMA Write") {
					data++
				}
				if strings.HasPrefix(fields[2], "Grant ") {
					grants++
				}
			}
			if want := sentOn(t, "gse", fabricLink, "tx_data_packets"); data != want || data == 0 || grants == 0 {
				t.Errorf("tshark finds %d grants and %d data packets, and ports.csv has %d of those", grants, data, want)
			}
		})
	}
}
