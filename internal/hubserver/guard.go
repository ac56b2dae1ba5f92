package hubserver

import (
	"net/http"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"annals/internal/front/httpapi"
	"annals/internal/hub"
	"annals/internal/problem"
)

// scheme is a way of showing a token.
type scheme struct {
	challenge string
	token     func(*http.Request) string
}

var (
	bearer = scheme{"Bearer", bearerToken}
	// bearerOrPassword lets a browser ask for the token. A browser then adds it to whatever
	// another site has it request, so this is only for routes that change nothing.
	bearerOrPassword = scheme{`Basic realm="Annals hub: any name, and a token as the password"`, func(r *http.Request) string {
		if _, password, ok := r.BasicAuth(); ok {
			return password
		}
		return bearerToken(r)
	}}
)

func bearerToken(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// guard lets through requests that show a token, within its rate and for its repository.
// The token alone says which project a request is about.
func (s *Server) guard(by scheme, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		access, known, err := s.DB.Authenticate(r.Context(), by.token(r))
		exchangeOf(r).access = access
		switch {
		case err != nil:
			s.fail(w, r, err)
		case !known:
			w.Header().Set("WWW-Authenticate", by.challenge)
			httpapi.Refuse(w, http.StatusUnauthorized, problem.Forbidden("bad_token", "the token is missing, wrong or revoked").
				WithHint("ask whoever runs the hub for one from `annals-hub token add`"))
		case !s.limits.allow(access.Token):
			comeBack(w, http.StatusTooManyRequests, problem.Unavailable("too_many_requests", "this token has made more than %d requests a second", s.Rate).
				WithHint("try again later, or give machines tokens of their own"))
		default:
			if err := s.checkRepository(r, &access); err != nil {
				s.fail(w, r, err)
				return
			}
			next.ServeHTTP(w, r.WithContext(hub.WithAccess(r.Context(), access)))
		}
	})
}

// checkRepository keeps one token from mixing two repositories. The first that a writer names is the project's for good.
func (s *Server) checkRepository(r *http.Request, access *hub.Access) (err error) {
	const longest = 200
	named := r.Header.Get(hub.RepositoryHeader)
	switch {
	case !strings.HasPrefix(r.URL.Path, hub.RoutePrefix):
		return nil
	case named == "" || len(named) > longest || strings.ContainsFunc(named, func(r rune) bool { return r < ' ' || r > '~' }):
		return problem.Invalid("no_repository", "the request names no repository").
			WithHint("the header %s must give the repository_id of .annals/config.toml, which `annals init` writes", hub.RepositoryHeader)
	case access.Repository == "" && access.Write:
		access.Repository, err = s.DB.Bind(r.Context(), access.Project, named)
	}
	if err == nil && access.Repository != "" && access.Repository != named {
		return problem.Refused(hub.CodeWrongRepository, "the project %q holds the repository %s, and this is %s", access.Name, access.Repository, named).
			WithHint("use a token of this repository's own project; `annals-hub token add` makes one")
	}
	return err
}

// comeBack refuses a request that will succeed if it is made again later.
func comeBack(w http.ResponseWriter, status int, err error) {
	w.Header().Set("Retry-After", "1")
	httpapi.Refuse(w, status, err)
}

// limits bounds what clients can make one process do.
type limits struct {
	rate    int
	buckets *sync.Map // of *rate.Limiter, by the id of a token that exists
	// batches bounds memory, and reads keeps questions from crowding out syncs.
	batches, reads *slots
}

func newLimits(perSecond int) limits {
	return limits{rate: perSecond, buckets: new(sync.Map), batches: newSlots(128), reads: newSlots(2 * runtime.GOMAXPROCS(0))}
}

func (l limits) allow(token string) bool {
	if l.rate <= 0 {
		return true
	}
	bucket, ok := l.buckets.Load(token)
	if !ok {
		bucket, _ = l.buckets.LoadOrStore(token, rate.NewLimiter(rate.Limit(l.rate), 2*l.rate))
	}
	return bucket.(*rate.Limiter).Allow()
}
