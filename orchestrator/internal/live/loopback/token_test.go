package loopback

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAChangeNeedsTheTokenAndThePagesOwnOrigin(t *testing.T) {
	token := NewToken()
	right := "Bearer " + string(token)
	for _, c := range []struct {
		name, method, authorization, origin string
		allowed                             bool
	}{
		{"reading", http.MethodGet, "", "", true},
		{"the page", http.MethodPost, right, "http://127.0.0.1:4000", true},
		{"a script", http.MethodPost, right, "", true},
		{"no token", http.MethodPost, "", "http://127.0.0.1:4000", false},
		{"an empty token", http.MethodDelete, "Bearer ", "", false},
		{"another server's token", http.MethodPut, "Bearer " + string(NewToken()), "", false},
		{"another port", http.MethodPost, right, "http://127.0.0.1:4001", false},
		{"another site", http.MethodPost, right, "http://example.com", false},
		{"a file or a sandbox", http.MethodPost, right, "null", false},
	} {
		request := httptest.NewRequestWithContext(t.Context(), c.method, "http://127.0.0.1:4000/", nil)
		request.Header.Set("Authorization", c.authorization)
		request.Header.Set("Origin", c.origin)
		reached, reply := false, httptest.NewRecorder()
		token.Guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached = true })).ServeHTTP(reply, request)
		if reached != c.allowed || (reply.Code == http.StatusOK) != c.allowed {
			t.Errorf("%s: reached %v with status %d, want %v", c.name, reached, reply.Code, c.allowed)
		}
	}
}
