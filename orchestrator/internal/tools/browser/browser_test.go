package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gselab/orchestrator/internal/tools/testkit"
)

const form = `<!doctype html><link rel="icon" href="data:,">
<input value="old"><select><option>a<option>b</select><p></p>
<button onclick="setTimeout(() => p.innerText = ` + "`${i.value}\u00a0${s.value}`" + `, 100)">Go</button>
<script>const [p, i, s] = ['p', 'input', 'select'].map(tag => document.querySelector(tag))</script>`

func serve(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			w.WriteHeader(http.StatusBadRequest)
		}
		fmt.Fprint(w, form)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestPageIsDrivenAndWatched(t *testing.T) {
	p := Open(t, serve(t), 800, 600)
	p.Type("input", "new")
	p.Choose("select", "b")
	p.Click("button")
	p.WaitText("p", "new b")
	p.WaitValue("innerWidth", "800")
	file := filepath.Join(t.TempDir(), "page.png")
	p.Screenshot(file)
	_, err := os.Stat(file)
	testkit.Must(t, err)

	p.AllowStatus(http.StatusBadRequest)
	other := serve(t)
	Evaluate[bool](p, `(async () => {
		await fetch('/allowed');
		await fetch('/refused');
		await fetch(`+Quote(other)+`, {mode: 'no-cors'});
		console.warn('careful');
		setTimeout(() => { throw new Error('broken'); });
		return true;
	})()`)
	want := []string{"/refused", other, "console.warn", "broken"}
	var got []string
	for deadline := time.Now().Add(patience); len(got) < len(want) && time.Now().Before(deadline); time.Sleep(pollInterval) {
		got = append(got, p.watcher.take()...)
	}
	for _, part := range want {
		if !strings.Contains(strings.Join(got, "\n"), part) || len(got) != len(want) {
			t.Errorf("want a complaint each about %q, got %q", want, got)
		}
	}
}
