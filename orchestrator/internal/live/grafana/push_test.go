package grafana

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gselab/dashboards"
	"gselab/orchestrator/internal/tools/testkit"
)

func allBoards(t *testing.T) []dashboards.GrafanaDashboard {
	all, err := dashboards.GrafanaDashboards(dashboards.GrafanaView{})
	testkit.Must(t, err)
	return all
}

func push(t *testing.T, address, token string, replace bool) (saved []string, err error) {
	remote, err := NewRemote(address, token)
	if err == nil {
		err = remote.Push(t.Context(), allBoards(t), replace, func(address string) { saved = append(saved, address) })
	}
	return saved, err
}

// standIn answers as Grafana's HTTP API is documented to, under the path /sub.
func standIn(t *testing.T) (address string, stored map[string]map[string]any) {
	stored, folders := map[string]map[string]any{}, map[string]bool{}
	answer := func(w http.ResponseWriter, status int, body string) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
	routes := http.NewServeMux()
	routes.Handle("/moved/", http.RedirectHandler("/sub/", http.StatusFound))
	handle := func(pattern string, reply func(r *http.Request) (int, string)) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Header.Get("Authorization") != "Bearer secret":
				answer(w, http.StatusUnauthorized, `{"message": "Unauthorized"}`)
			case r.Method == http.MethodPost && r.Header.Get("Content-Type") != "application/json":
				answer(w, http.StatusBadRequest, `{"message": "not JSON"}`)
			default:
				status, body := reply(r)
				answer(w, status, body)
			}
		})
	}
	handle("GET /sub/api/folders/{uid}", func(r *http.Request) (int, string) {
		if !folders[r.PathValue("uid")] {
			return http.StatusNotFound, `{"message": "no folder"}`
		}
		return http.StatusOK, `{}`
	})
	handle("POST /sub/api/folders", func(r *http.Request) (int, string) {
		var body struct{ UID, Title string }
		if json.NewDecoder(r.Body).Decode(&body) != nil || body.Title == "" || folders[body.UID] {
			return http.StatusConflict, `{"message": "bad folder"}`
		}
		folders[body.UID] = true
		return http.StatusOK, `{}`
	})
	handle("POST /sub/api/dashboards/db", func(r *http.Request) (int, string) {
		var body struct {
			Dashboard map[string]any
			FolderUID string
			Overwrite bool
		}
		if json.NewDecoder(r.Body).Decode(&body) != nil || !folders[body.FolderUID] || body.Dashboard["id"] != nil {
			return http.StatusBadRequest, `{"message": "bad dashboard"}`
		}
		uid := fmt.Sprint(body.Dashboard["uid"])
		if stored[uid] != nil && !body.Overwrite {
			return http.StatusPreconditionFailed, `{"message": "changed", "status": "version-mismatch"}`
		}
		stored[uid] = body.Dashboard
		return http.StatusOK, `{"status": "success"}`
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL, stored
}

func TestPushSavesAllAndReplacesOnlyIfTold(t *testing.T) {
	address, stored := standIn(t)
	saved, err := push(t, address+"/sub/", "secret", false)
	testkit.Must(t, err)
	for _, board := range allBoards(t) {
		var want map[string]any
		testkit.Must(t, json.Unmarshal(board.JSON, &want))
		if !reflect.DeepEqual(stored[board.UID], want) || !slices.Contains(saved, address+"/sub/d/"+board.UID) {
			t.Errorf("%s is not as exported among %v, or not in %v", board.UID, slices.Collect(maps.Keys(stored)), saved)
		}
	}
	if _, err := push(t, address+"/sub", "secret", false); err == nil || !strings.Contains(err.Error(), "--force") {
		t.Errorf("a second push gives %v", err)
	}
	_, err = push(t, address+"/sub", "secret", true)
	testkit.Must(t, err)
}

func TestPushExplainsFailuresWithoutTheSecret(t *testing.T) {
	address, stored := standIn(t)
	for _, c := range []struct{ address, token, want string }{
		{address + "/sub", "", "set " + TokenVariable},
		{address + "/sub", "old-secret", "does not let this token"},
		{address + "/moved", "secret", "redirects"},
		{address + "/other", "secret", "check that Grafana runs"},
		{strings.TrimPrefix(address, "http://"), "secret", "such as http://"},
		{strings.Replace(address, "//", "//me:secret@", 1), "secret", "leave the user and password out"},
	} {
		if _, err := push(t, c.address, c.token, true); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v, want %q", c.address, err, c.want)
		}
	}
	if len(stored) > 0 {
		t.Error("something was saved")
	}
}

// This test skips under CI too, as no package installs Grafana there.
func TestARealGrafanaKeepsTheDashboards(t *testing.T) {
	address, token := os.Getenv("GSELAB_TEST_GRAFANA"), os.Getenv(TokenVariable)
	if address == "" {
		t.Skipf("needs a Grafana whose folder gselab it may overwrite: set GSELAB_TEST_GRAFANA to its address, and %s", TokenVariable)
	}
	_, err := push(t, address, token, true)
	testkit.Must(t, err)
	for _, board := range allBoards(t) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, strings.TrimSuffix(address, "/")+"/api/dashboards/uid/"+board.UID, nil)
		testkit.Must(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		testkit.Must(t, err)
		type panels struct {
			Panels []struct{ Targets []struct{ Expr string } }
		}
		var got struct{ Dashboard panels }
		var want panels
		testkit.Must(t, json.NewDecoder(response.Body).Decode(&got))
		testkit.Must(t, response.Body.Close())
		testkit.Must(t, json.Unmarshal(board.JSON, &want))
		if !reflect.DeepEqual(got.Dashboard, want) {
			t.Errorf("%s came back with %s and other queries", board.UID, response.Status)
		}
	}
}
