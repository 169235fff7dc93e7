package grafana

import (
	"fmt"
	"time"

	"gselab/dashboards"
)

// Where the files are in the container.
const (
	provisioningDir = "/etc/grafana/provisioning"
	boardsDir       = provisioningDir + "/json"
)

const dataSource = `apiVersion: 1
datasources:
  - name: gselab
    uid: gselab
    type: prometheus
    access: proxy
    url: %q
    isDefault: true
    editable: false
    jsonData: {timeInterval: %ds}
`

const provider = `apiVersion: 1
providers:
  - name: gselab
    type: file
    disableDeletion: true
    allowUiUpdates: false
    options: {path: ` + boardsDir + `}
`

// provisioning returns what Grafana reads at its start, by path.
func provisioning(prometheusURL string, interval time.Duration, all []dashboards.GrafanaDashboard) map[string][]byte {
	files := map[string][]byte{
		provisioningDir + "/datasources/gselab.yaml": fmt.Appendf(nil, dataSource, prometheusURL, max(1, int(interval/time.Second))),
		provisioningDir + "/dashboards/gselab.yaml":  []byte(provider),
	}
	for _, board := range all {
		files[boardsDir+"/"+board.UID+".json"] = board.JSON
	}
	return files
}
