// Package provision has the files and settings with which a Grafana starts on a lab's dashboards.
package provision

import (
	"fmt"
	"time"

	"gselab/dashboards"
)

const (
	// Dir is where the files are in the container.
	Dir       = "/etc/grafana/provisioning"
	boardsDir = Dir + "/json"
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

// Files returns what Grafana reads at its start, by path.
func Files(prometheusURL string, interval time.Duration, all []dashboards.GrafanaDashboard) map[string][]byte {
	files := map[string][]byte{
		Dir + "/datasources/gselab.yaml": fmt.Appendf(nil, dataSource, prometheusURL, max(1, int(interval/time.Second))),
		Dir + "/dashboards/gselab.yaml":  []byte(provider),
	}
	for _, board := range all {
		files[boardsDir+"/"+board.UID+".json"] = board.JSON
	}
	return files
}

// Settings make a Grafana that anyone who reaches it at domain can read, that nobody can log in to, and that
// asks nothing of the Internet. home is the UID of its first dashboard.
func Settings(domain, home string) []string {
	return []string{
		// A site that points its own name at loopback is redirected away from it.
		"GF_SERVER_DOMAIN=" + domain,
		"GF_SERVER_ENFORCE_DOMAIN=true",
		"GF_AUTH_ANONYMOUS_ENABLED=true",
		"GF_AUTH_ANONYMOUS_ORG_ROLE=Viewer",
		"GF_AUTH_DISABLE_LOGIN_FORM=true",
		"GF_AUTH_BASIC_ENABLED=false",
		"GF_SECURITY_DISABLE_GRAVATAR=true",
		"GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH=" + boardsDir + "/" + home + ".json",
		"GF_ANALYTICS_REPORTING_ENABLED=false",
		"GF_ANALYTICS_CHECK_FOR_UPDATES=false",
		"GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES=false",
		"GF_NEWS_NEWS_FEED_ENABLED=false",
		"GF_PLUGINS_PREINSTALL_DISABLED=true",
		"GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED=true",
		"GF_SNAPSHOTS_ENABLED=false",
	}
}
