package handlers

import (
	"hash/maphash"
	"net/http"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"stale/handlers/request"
	"stale/memory"
	"stale/memory/access"
	"stale/static"
)

const (
	// strangerRate and strangerBurst limit the requests from one network that were refused without a known caller.
	strangerRate  = 100
	strangerBurst = 1000
	// maxBuckets limits the memory used. Dropping all the buckets is safe: it only gives everyone a full allowance.
	maxBuckets = 50_000
)

// throttle limits request rates before any store is asked. A key or session gets its own allowance once it has been
// authenticated. Until then it uses its network's, so made-up keys gain nothing, and a flood from the same network
// cannot stop a caller who is already known.
type throttle struct {
	perSecond  int
	credential func(*http.Request) string

	callers, strangers *buckets
}

func limitRate(perSecond int, credential func(*http.Request) string) echo.MiddlewareFunc {
	t := &throttle{perSecond, credential, newBuckets(perSecond, perSecond), newBuckets(strangerRate, strangerBurst)}
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		if perSecond == 0 {
			return next
		}
		return func(c echo.Context) error { return t.serve(c, next) }
	}
}

func (t *throttle) serve(c echo.Context, next echo.HandlerFunc) error {
	if isProbe(c) || strings.HasPrefix(c.Path(), static.Prefix) {
		return next(c)
	}
	credential := t.credential(c.Request())
	if own := t.callers.find(credential); own != nil {
		if own.Allow() {
			return next(c)
		}
		refusal := memory.Errorf(
			memory.TooMany,
			"One key or session may send %s requests a second. Wait a second, then send this one again.",
			humanize.Comma(int64(t.perSecond)),
		)
		refusal.Details.Limit = t.perSecond
		return refusal
	}
	network := access.NetworkOf(c.RealIP())
	if shared := t.strangers.find(network); shared != nil && shared.Tokens() < 1 {
		return memory.Errorf(
			memory.TooMany,
			"Too many requests from your network have been turned away. Check your key or sign in, and wait a second.",
		)
	}
	err := next(c)
	_, signedIn := request.VisitorOf(c)
	switch admitted := signedIn || request.Caller(c).WorkspaceID != ""; {
	case admitted && credential != "":
		t.callers.spend(credential)
	case !admitted && turnedAway(c, err):
		t.strangers.spend(network)
	}
	return err
}

// turnedAway reports whether a request was refused or redirected. Stale's own faults do not count, since
// they are no reason to slow a caller down afterwards.
func turnedAway(c echo.Context, err error) bool {
	if err != nil {
		return request.Refuse(err).Code != memory.Unavailable
	}
	return c.Response().Status >= http.StatusMultipleChoices
}

// buckets holds allowances by a hash of their name, so that it keeps no secret.
type buckets struct {
	perSecond, burst int
	seed             maphash.Seed

	mu     sync.RWMutex
	byHash map[uint64]*rate.Limiter
}

func newBuckets(perSecond, burst int) *buckets {
	return &buckets{perSecond: perSecond, burst: burst, seed: maphash.MakeSeed(), byHash: map[uint64]*rate.Limiter{}}
}

func (b *buckets) find(name string) *rate.Limiter {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.byHash[maphash.String(b.seed, name)]
}

func (b *buckets) spend(name string) {
	hash := maphash.String(b.seed, name)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byHash[hash] == nil {
		if len(b.byHash) == maxBuckets {
			clear(b.byHash)
		}
		b.byHash[hash] = rate.NewLimiter(rate.Limit(b.perSecond), b.burst)
	}
	b.byHash[hash].Allow()
}
