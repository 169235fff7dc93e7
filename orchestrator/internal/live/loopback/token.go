package loopback

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
)

// Token is the secret that a request needs to change anything. Every user of a machine can reach its loopback.
type Token string

// NewToken returns one that nobody can guess.
func NewToken() Token { return Token(rand.Text()) }

// URL returns the address to print for a server at a host and port. The page's script takes the token from it.
func (t Token) URL(address string) string { return "http://" + address + "/?token=" + string(t) }

// Guard lets anyone read. Any other request needs the token, and must come from the server's own page or from no page.
func (t Token) Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		switch {
		case r.Method == http.MethodGet || r.Method == http.MethodHead:
			next.ServeHTTP(w, r)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "another page may not change anything here: open the address that gselab printed", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+t)) != 1:
			http.Error(w, "the token is missing or out of date: open the whole address that gselab printed", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
