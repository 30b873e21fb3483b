package connect

import (
	"context"
	"slices"
	"time"
)

// Session is one integration, for the length of one delivery or one run of a pull. It is not safe for concurrent use.
type Session struct {
	// ID is the integration's, and Name what its admin called it.
	ID, Name string
	// Values include the secrets.
	Values Values
	// Picked are the places that are followed. Everywhere says that an admin has never picked any.
	Picked     []Place
	Everywhere bool
	Network    *Network
	Now        func() time.Time
	// ReadNote returns what an earlier Batch kept under the key, or "". Verify cannot call it.
	ReadNote func(ctx context.Context, key string) (string, error)
	// LastHeard returns when the stored message with this id was said or last changed. It is zero if there is none.
	LastHeard func(ctx context.Context, messageID string) (time.Time, error)
	// Rotate stores a credential that the service has given in place of the one in Values.
	Rotate func(ctx context.Context, field, value string) error

	cache map[string]any
}

// Follows reports whether deliveries from a place are wanted. All are, until an admin picks some.
func (s *Session) Follows(placeID string) bool {
	return s.Everywhere || slices.ContainsFunc(s.Picked, func(place Place) bool { return place.ID == placeID })
}

const maxCached = 10000

// Cached spares a session from asking the service the same thing twice. Errors are not kept.
func Cached[T any](session *Session, key string, load func() (T, error)) (T, error) {
	if value, known := session.cache[key].(T); known {
		return value, nil
	}
	value, err := load()
	if err == nil {
		if session.cache == nil || len(session.cache) >= maxCached {
			session.cache = map[string]any{}
		}
		session.cache[key] = value
	}
	return value, err
}
