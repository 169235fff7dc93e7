package released

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/tools/testkit"
)

// commit is the latest release.
const commit = "688bb0541fb377d38dac2dfe2fda3cbebc496f8c"

var recording = flag.Bool("record", false, "make testdata anew from the released commit")

const (
	inputs = "testdata/inputs"

	// What record makes.
	recorded      = "testdata/recorded"
	apiFolder     = recorded + "/api"
	namesFile     = recorded + "/names.txt"
	labsFolder    = recorded + "/labs"
	runFolder     = recorded + "/run"
	campaignsRoot = recorded + "/campaigns"
)

// campaigns names files in inputs and folders in campaignsRoot, each with the pattern of its stored runs.
var campaigns = map[string]string{"sweep": "store/*.*.*.json", "tuned": "store/*/store/*.*.*.json"}

func TestRelease(t *testing.T) {
	root, err := filepath.Abs("../../../../..")
	testkit.Must(t, err)
	testkit.DependOnSources(t, root)
	if *recording {
		record(t, checkOut(t, root))
	}
	now := newTree(t, root, "now")
	t.Run("API", now.keepsTheAPI)
	t.Run("APICheckCanFail", findsALostDeclaration)
	t.Run("APICheckSeesThroughAliases", findsAChangeBehindAnAlias)
	t.Run("Names", now.keepsTheNames)
	t.Run("LabFiles", now.readsLabFiles)
	t.Run("RunFolder", now.opensTheRun)
	t.Run("CampaignFolders", now.opensTheCampaigns)
}

func checkOut(t *testing.T, root string) *tree {
	dir := t.TempDir()
	execute(t, root, "git", "archive", "-o", filepath.Join(dir, "tree.tar"), commit)
	execute(t, dir, "tar", "-xf", "tree.tar")
	return newTree(t, dir, commit)
}

func record(t *testing.T, release *tree) {
	testkit.Must(t, os.RemoveAll(recorded))
	writeAPI(t, release.api(t))
	save(t, namesFile, strings.Join(release.names(t, release.documentedMetrics(t)), "\n")+"\n")

	testkit.Must(t, os.Mkdir(labsFolder, 0o777))
	release.gselab(t, "init", filepath.Join(labsFolder, "starter.yaml"))
	presets := strings.Join(release.listed(t, "schemes"), ",")
	save(t, filepath.Join(labsFolder, "presets.yaml"), release.gselab(t, "validate", inputs+"/words.yaml", "--scheme", presets))

	// Reports are large, and are made from the other files.
	release.gselab(t, "run", inputs+"/lab.yaml", "-o", runFolder)
	testkit.Must(t, os.Remove(filepath.Join(runFolder, results.ReportFile)))
	for name := range campaigns {
		dir := filepath.Join(campaignsRoot, name)
		release.gselab(t, "campaign", filepath.Join(inputs, name+".yaml"), "-o", dir)
		testkit.Must(t, os.Remove(filepath.Join(dir, results.ReportFile)))
	}
}
