package httpapi

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"annals/internal/problem"
)

// guard lets through only requests that hold the token and that no foreign web
// page can have sent: a Host that is not loopback means that someone's DNS name
// points here, and an Origin other than our own means another site's script.
func guard(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		given, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if !isBearer {
			given = r.URL.Query().Get("token")
		}
		switch origin := r.Header.Get("Origin"); {
		case !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			refuse(w, http.StatusForbidden, problem.Forbidden("foreign_host", "the Host header does not name loopback").
				WithHint("use the URL that `annals serve` printed"))
		case origin != "" && origin != "http://"+r.Host:
			refuse(w, http.StatusForbidden, problem.Forbidden("foreign_origin", "requests from other origins are refused").
				WithHint("call the API from a program, not from another site's page"))
		case subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, problem.Forbidden("bad_token", "the token is missing or wrong").
				WithHint("send the token from the URL that `annals serve` printed, as Authorization: Bearer TOKEN"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && addr.IsLoopback()
}
