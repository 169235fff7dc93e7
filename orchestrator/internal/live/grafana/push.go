package grafana

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"time"

	"github.com/go-openapi/runtime"
	transport "github.com/go-openapi/runtime/client"
	"github.com/go-openapi/strfmt"
	boards "github.com/grafana/grafana-openapi-client-go/client/dashboards"
	"github.com/grafana/grafana-openapi-client-go/client/folders"
	"github.com/grafana/grafana-openapi-client-go/models"

	"gselab/dashboards"
)

// TokenVariable names the environment variable that holds a service account's token.
const TokenVariable = dashboards.GrafanaTokenVariable

const (
	// folder is the UID and the title of the dashboards' folder.
	folder         = "gselab"
	requestTimeout = 30 * time.Second
)

// Remote is a Grafana of the user's own.
type Remote struct {
	address *url.URL
	api     *transport.Runtime
}

// NewRemote checks the address and the token's presence, and sends nothing.
func NewRemote(address, token string) (*Remote, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.RawQuery != "":
		return nil, errors.New("--push needs the address of Grafana's front page, such as http://localhost:3000")
	case u.User != nil:
		return nil, fmt.Errorf("leave the user and password out of the address, and set %s", TokenVariable)
	case token == "":
		return nil, fmt.Errorf("set %s to the token of a Grafana service account with the role Editor", TokenVariable)
	}
	// A redirect would turn a POST into a GET, or take the token elsewhere.
	client := &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error {
		return errors.New("the server redirects there; give Grafana's own address")
	}}
	api := transport.NewWithClient(u.Host, path.Join("/", u.Path, "api"), []string{u.Scheme}, client)
	api.DefaultAuthentication = transport.BearerToken(token)
	// The library would print the token if the environment had DEBUG.
	api.Debug = false
	return &Remote{u, api}, nil
}

// Push saves the dashboards in a folder of their own, and calls saved with the address of each.
// Unless replace is set, it stops at one that exists.
func (r *Remote) Push(ctx context.Context, all []dashboards.GrafanaDashboard, replace bool, saved func(address string)) error {
	shelf := folders.New(r.api, strfmt.Default)
	_, err := shelf.GetFolderByUIDWithParams(folders.NewGetFolderByUIDParamsWithContext(ctx).WithFolderUID(folder))
	// Grafana forbids, rather than misses, a folder on which the account has no rights yet.
	if hasStatus(err, http.StatusNotFound, http.StatusForbidden) {
		_, err = shelf.CreateFolderWithParams(folders.NewCreateFolderParamsWithContext(ctx).WithBody(&models.CreateFolderCommand{UID: folder, Title: folder}))
	}
	if err != nil {
		return r.explain("make the folder "+folder, err)
	}
	for _, board := range all {
		command := &models.SaveDashboardCommand{Dashboard: json.RawMessage(board.JSON), FolderUID: folder, Overwrite: replace}
		_, err := boards.New(r.api, strfmt.Default).PostDashboardWithParams(boards.NewPostDashboardParamsWithContext(ctx).WithBody(command))
		if !replace && hasStatus(err, http.StatusPreconditionFailed, http.StatusConflict) {
			return fmt.Errorf("%s already has the dashboard %s; --force replaces it", r.address, board.UID)
		}
		if err != nil {
			return r.explain("save the dashboard "+board.UID, err)
		}
		saved(r.address.JoinPath("d", board.UID).String())
	}
	return nil
}

func (r *Remote) explain(action string, err error) error {
	if hasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
		return fmt.Errorf("%s does not let this token %s; set %s to that of a service account with the role Editor", r.address, action, TokenVariable)
	}
	return fmt.Errorf("cannot %s at %s: %w; check that Grafana runs at this address", action, r.address, err)
}

func hasStatus(err error, codes ...int) bool {
	var answer runtime.ClientResponseStatus
	if errors.As(err, &answer) {
		for _, code := range codes {
			if answer.IsCode(code) {
				return true
			}
		}
	}
	return false
}
