package httpapi

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"

	"annals/internal/app"
	"annals/internal/front/web"
	"annals/internal/hub"
	"annals/internal/problem"
)

// guard lets through only requests that hold the token and that no foreign web
// page can have sent: a Host that is not loopback means that someone's DNS name
// points here, and an Origin other than our own means another site's script.
func guard(token, cookie string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		Harden(w)
		given, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if !isBearer {
			given = r.URL.Query().Get("token")
		}
		// A browser has the token in the first URL, and in a cookie from then on. That opens the pages and not the API.
		inURL := !isBearer && given != ""
		if held, err := r.Cookie(cookie); err == nil && given == "" && isPage(r) {
			given, _ = url.QueryUnescape(held.Value) // one that is malformed is no token
		}
		// Another port of this machine is the same site, so the cookie goes with its pages' requests too.
		site := r.Header.Get("Sec-Fetch-Site")
		switch origin := r.Header.Get("Origin"); {
		case !hub.IsLoopback((&url.URL{Host: r.Host}).Hostname()):
			turnAway(w, r, http.StatusForbidden, problem.Forbidden("foreign_host", "the Host header does not name loopback").
				WithHint("use the URL that `annals serve` printed"),
				"Annals does not answer to this name", "Open the URL that `annals serve` printed.")
		case origin != "" && origin != "http://"+r.Host, !inURL && (site == "cross-site" || site == "same-site"):
			turnAway(w, r, http.StatusForbidden, problem.Forbidden("foreign_origin", "requests from other origins are refused").
				WithHint("call the API from a program, not from another site's page"),
				"Another site sent you here", "Annals takes no requests from other sites. If you meant to come, paste this address into a new tab.")
		case subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			turnAway(w, r, http.StatusUnauthorized, problem.Forbidden("bad_token", "the token is missing or wrong").
				WithHint("send the token from the URL that `annals serve` printed, as Authorization: Bearer TOKEN"),
				"This browser needs the token", "Open the whole URL that `annals serve` or `annals demo` printed in your terminal, with its `?token=…`. "+
					"The token is new at each start, unless `ANNALS_TOKEN` sets it.")
		default:
			if inURL && isPage(r) {
				http.SetCookie(w, &http.Cookie{Name: cookie, Value: url.QueryEscape(token), Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
			}
			next.ServeHTTP(w, r)
		}
	})
}

// turnAway refuses a program with an error, and a browser that asks for a page with words for a person.
func turnAway(w http.ResponseWriter, r *http.Request, status int, err error, why, advice string) {
	if isPage(r) && strings.Contains(r.Header.Get("Accept"), "text/html") {
		web.Refuse(w, status, why, advice)
		return
	}
	Refuse(w, status, err)
}

func isPage(r *http.Request) bool { return !strings.HasPrefix(r.URL.Path, app.RoutePrefix) }

// Harden sets the headers that keep a browser from storing, framing or running an answer.
func Harden(w http.ResponseWriter) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
	w.Header().Set("Referrer-Policy", "same-origin") // with none at all, a form is sent with no Origin either
	w.Header().Set("X-Content-Type-Options", "nosniff")
}

// cookieFor names the cookie after the port, so that two servers on one machine do not overwrite each other's.
func cookieFor(addr net.Addr) string {
	_, port, _ := net.SplitHostPort(addr.String())
	return "annals-" + port
}
